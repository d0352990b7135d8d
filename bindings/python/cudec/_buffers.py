"""Memory that other libraries take with no copy, and batches in it."""

import importlib
import math
import operator
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any, overload

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._devices import ANY_GPU, HOST, name_of
from ._native import Batch, Call, Memory

Numbers = NDArray[np.int64]

_BYTE = np.dtype(np.uint8)
_DLPACK_CODES = {"i": 0, "u": 1, "f": 2, "c": 5, "b": 6}


class Buffer(Memory):
    """A C-contiguous array on a GPU or the host. It holds bytes until `view` gives it a type.

    It offers DLPack, and the CUDA array interface or the buffer protocol, with no copy. `bytes()` copies it to
    the host. Indexing, arithmetic and NumPy's functions act on a view of it in CuPy, or on the host in NumPy.

    Attributes:
        shape: Its length along each axis.
        dtype: The type of its elements.
    """

    def __init__(self, memory: Memory, dtype: np.dtype[Any] = _BYTE, shape: tuple[int, ...] | None = None) -> None:
        Memory.__init__(self, memory)
        self.dtype = dtype
        self.shape = (memory.nbytes,) if shape is None else shape

    @property
    def device(self) -> str:
        """Either "cpu" or "cuda:N"."""
        return name_of(self._place)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def view(self, dtype: DTypeLike, shape: int | Sequence[int] = -1) -> "Buffer":
        """The same memory with another type and shape, in which one length may be -1."""
        element = np.dtype(dtype)
        if element.hasobject or element.itemsize == 0 or self.nbytes % element.itemsize != 0:
            raise ValueError(f"{self.nbytes} bytes are no array of {element}")
        if self._place != HOST and self._address % element.alignment != 0:
            raise ValueError(f"the buffer is not aligned for {element}; decode it into an `out` that is")
        lengths = np.broadcast_to(0, self.nbytes // element.itemsize).reshape(shape).shape
        return Buffer(self, element, lengths)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a Buffer of no axes has no length")
        return self.shape[0]

    def __repr__(self) -> str:
        return f"cudec.Buffer(shape={self.shape}, dtype={self.dtype}, device={self.device!r})"

    def __bytes__(self) -> bytes:
        return to_numpy(self).tobytes()

    def __eq__(self, other: object) -> Any:
        """With `bytes`, whether it holds those. With all else, element by element."""
        return bytes(self) == other if isinstance(other, bytes) else np.equal(self, other)  # type: ignore[call-overload]

    def __ne__(self, other: object) -> Any:
        return bytes(self) != other if isinstance(other, bytes) else np.not_equal(self, other)  # type: ignore[call-overload]

    def __int__(self) -> int:
        return int(to_numpy(self).item())

    def __float__(self) -> float:
        return float(to_numpy(self).item())

    def __reduce__(self) -> tuple[Callable[..., "Buffer"], tuple[object, ...]]:
        return _restore, (bytes(self), self.dtype, self.shape, HOST if self._place == HOST else ANY_GPU)

    def __dlpack_device__(self) -> tuple[int, int]:
        return (1, 0) if self._place == HOST else (2, self._place)

    def __dlpack__(
        self,
        *,
        stream: int | None = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Its bytes are complete, so the consumer's stream has nothing to wait for."""
        if self.dtype.kind not in _DLPACK_CODES or not self.dtype.isnative or self.dtype.char in "gG":
            raise BufferError(f"DLPack has no type {self.dtype}; take a view of another")
        memory: Memory = self
        if dl_device not in (None, self.__dlpack_device__()):
            if dl_device != (1, 0) or copy is False:
                raise BufferError(f"the buffer is on {self.device}")
            memory = to_host(self)
        elif copy:
            with Call(self._place) as call:
                memory = call.allocate(self.nbytes)
                call.copy(call.borrow(self, False), memory)
        is_versioned = max_version is not None and max_version[0] >= 1
        return memory._dlpack(_DLPACK_CODES[self.dtype.kind], 8 * self.dtype.itemsize, self.shape, is_versioned)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if self._place == HOST:
            raise AttributeError("the buffer is on the host")
        self._share()
        return {
            "version": 3,
            "shape": self.shape,
            "typestr": self.dtype.str,
            "descr": self.dtype.descr,
            "data": (self._address if self.nbytes else 0, self._is_read_only),
            "strides": None,
            "stream": None,
        }

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._on_host(), dtype, copy=copy)

    def _on_host(self) -> NDArray[Any]:
        if self._place != HOST:
            raise BufferError(f"the buffer is on {self.device}; bytes() copies it to the host")
        fields = {
            "version": 3,
            "shape": (self.nbytes,),
            "typestr": "|u1",
            "data": (self._address or 1, self._is_read_only),
        }
        flat = np.asarray(SimpleNamespace(__array_interface__=fields, owner=self))
        return flat.view(self.dtype).reshape(self.shape)

    # With these, Dask computes on it as on any other array.

    def __getitem__(self, index: Any) -> Any:
        return _unwrapped(self)[index]

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"a Buffer has no attribute {name!r}")
        return getattr(_unwrapped(self), name)

    def __array_function__(self, function: Callable[..., Any], _types: object, args: Any, kwargs: Any) -> Any:
        return function(*_unwrapped(args), **_unwrapped(kwargs))

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *args: Any, **kwargs: Any) -> Any:
        return getattr(ufunc, method)(*_unwrapped(args), **_unwrapped(kwargs))


# A class of nanobind's can have only one base.
for _name, _method in vars(NDArrayOperatorsMixin).items():
    if callable(_method) and _name not in vars(Buffer):
        setattr(Buffer, _name, _method)


def _unwrapped(value: Any) -> Any:
    if isinstance(value, Buffer):
        return value._on_host() if value._place == HOST else importlib.import_module("cupy").asarray(value)
    if isinstance(value, dict):
        return {key: _unwrapped(each) for key, each in value.items()}
    return type(value)(map(_unwrapped, value)) if type(value) in (list, tuple) else value


def _restore(content: bytes, dtype: np.dtype[Any], shape: tuple[int, ...], place: int) -> Buffer:
    with Call(place) as call:
        memory = call.allocate(len(content))
        call.copy(call.borrow(content, False), memory)
    return Buffer(memory, dtype, shape)


def to_host(memory: Memory) -> Memory:
    if memory._place == HOST:
        return memory
    copy = Call(HOST).allocate(memory.nbytes)
    with Call(memory._place) as call:
        call.copy(call.borrow(memory, False), copy)
    return copy


def to_numpy(buffer: Buffer) -> NDArray[Any]:
    return Buffer(to_host(buffer), buffer.dtype, buffer.shape)._on_host()


def _borrow(buffer: object) -> Memory:
    with Call(ANY_GPU) as call:
        return call.borrow(buffer, False)


def whole_numbers(values: ArrayLike, name: str) -> Numbers:
    numbers = np.asarray(values)
    if numbers.ndim > 1 or (numbers.size and (numbers.dtype.kind not in "iu" or numbers.astype(np.int64).min() < 0)):
        raise ValueError(f"{name} must be whole numbers that are not negative")
    return numbers.astype(np.int64)


def offsets_of(sizes: Numbers) -> Numbers:
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(sizes)])


class Chunks(Sequence[Buffer]):
    """A batch in one buffer, as a sequence of `Buffer`. A call on it runs no Python for each chunk.

    Args:
        data: Any buffer, on a GPU or the host. It is not copied.
        offsets: Chunk i is the bytes from `offsets[i]` to `offsets[i + 1]`. They are copied to the host.
    """

    def __init__(self, data: object, offsets: ArrayLike) -> None:
        memory = _borrow(data)
        if fields := getattr(offsets, "__cuda_array_interface__", None):
            offsets = to_numpy(Buffer(_borrow(offsets)).view(fields["typestr"]))
        bounds = whole_numbers(offsets, "offsets")
        if bounds.size == 0 or bounds.ndim == 0 or bounds[-1] > memory.nbytes or (np.diff(bounds) < 0).any():
            raise ValueError(f"offsets must ascend, and lie within the data's {memory.nbytes} bytes")
        bounds.flags.writeable = False
        self._source = data
        self._memory = memory
        self._offsets = bounds
        self._batch = Batch(memory, bounds[:-1], np.diff(bounds))

    @property
    def data(self) -> Buffer:
        return Buffer(self._memory)

    @property
    def offsets(self) -> Numbers:
        return self._offsets

    def __len__(self) -> int:
        return len(self._batch)

    @overload
    def __getitem__(self, index: int) -> Buffer: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Buffer]: ...
    def __getitem__(self, index: int | slice) -> Buffer | Sequence[Buffer]:
        if not isinstance(index, slice):
            at = range(len(self))[operator.index(index)]
            return Buffer(self._memory._slice(int(self._offsets[at]), int(self._offsets[at + 1] - self._offsets[at])))
        chosen = range(len(self))[index]
        if chosen.step != 1:
            return [self[at] for at in chosen]
        return Chunks(self._source, self._offsets[chosen.start : chosen.start + len(chosen) + 1])

    def __repr__(self) -> str:
        return f"cudec.Chunks(count={len(self)}, nbytes={self._batch.nbytes}, device={self.data.device!r})"

    def __reduce__(self) -> tuple[type["Chunks"], tuple[Buffer, Numbers]]:
        return Chunks, (self.data, self._offsets)


def is_batch(data: object) -> bool:
    return isinstance(data, (list, tuple)) or type(data) is Chunks


def batch_of(call: Call, data: object, is_output: bool = False) -> Batch:
    """Borrows anew for each call, which orders that after the producer's latest work."""
    if type(data) is Chunks:
        now = call.borrow(data._source, is_output)
        if now._address != data._memory._address or now.nbytes < data._memory.nbytes:
            raise ValueError("the data of the Chunks has moved or shrunk; make them again")
        call.keep_arrays_on_gpu(data._batch)
        return data._batch
    if isinstance(data, (list, tuple)):
        return call.borrow_all(data, is_output)
    return Batch(call.borrow(data, is_output))
