"""`open_array`: stored arrays whose selections decode to the GPU."""

import math
import os
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _codecs, _npz, _selection, _zip
from ._buffers import Buffer
from ._chunked import ShapedSource, read_boxes
from ._devices import place_of
from ._errors import UnsupportedError
from ._native import Call

_ZARR_METADATA = {"zarr.json", ".zarray", ".zgroup"}


def _open_source(path: object, name: str | None) -> ShapedSource:
    """It imports only the library that the format needs."""
    if isinstance(path, str) and "://" not in path and not os.path.isdir(path):
        with open(path, "rb") as file:
            magic = file.read(6)
        if magic == b"\x93NUMPY":
            return _npz.open_npy(path)
        if not magic.startswith((b"PK\3\4", b"PK\5\6")):
            from ._hdf5 import open_hdf5

            return open_hdf5(path, name)
        if _ZARR_METADATA.isdisjoint(_zip.files_in(path)):
            return _npz.open_npz(path, name)
        from zarr.storage import ZipStore

        path = ZipStore(path, mode="r")
    from ._zarr_arrays import ZarrSource

    return ZarrSource(path, name)


class Array:
    """A stored array, from `open_array`. Indexing it with integers, slices, `...` and `None` gives a `Buffer`.

    Threads may share it. It pickles as its path, and is opened again where it is loaded.

    Attributes:
        shape: Its length along each axis.
        dtype: The type of a selection, in this machine's byte order.
        chunks: The shape of what is decoded as a whole. In a shard, that is an inner chunk.
        device: Where selections go.
    """

    def __init__(self, path: object, name: str | None, device: object, max_bytes: int | None) -> None:
        if isinstance(path, (str, os.PathLike)):
            path = os.fsdecode(path)
            path = path if "://" in path else os.path.abspath(path)
        self._place = place_of(device)
        try:
            self._source = _open_source(path, name)
        except UnsupportedError as error:
            raise UnsupportedError(f"{path}: {error}; read it with the library that wrote it") from None
        self._arguments = (path, name, str(device), max_bytes)
        self._max_bytes = max_bytes
        self.shape: tuple[int, ...] = self._source.shape
        self.dtype: np.dtype[Any] = self._source.layout.native_dtype
        self.chunks: tuple[int, ...] = self._source.layout.chunks
        self.device: str = str(device)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.size * self.dtype.itemsize

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array of no axes has no length")
        return self.shape[0]

    def __repr__(self) -> str:
        return f"cudec.Array({self._source.path!r}, shape={self.shape}, dtype={self.dtype}, device={self.device!r})"

    def __reduce__(self) -> tuple[Callable[..., "Array"], tuple[object, ...]]:
        return Array, self._arguments

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return self[...].__array__(dtype)

    def __getitem__(self, index: object) -> Buffer:
        ranges, shape = _selection.parse(index, self.shape)
        size = math.prod(shape) * self.dtype.itemsize
        with Call(self._place) as call:
            if size > (limit := _codecs.memory_limit(call, self._max_bytes, size)):
                raise MemoryError(f"the selection has {size} bytes; take less than {limit}, or raise max_bytes")
            out = call.allocate(size)
            if size != 0:
                boxes = _selection.cover(ranges, self.chunks, self.dtype.itemsize)
                read_boxes(call, self._source, boxes, out, self.dtype, self._max_bytes)
        return Buffer(out, self.dtype, shape)


def open_array(
    path: object, name: str | None = None, *, device: object = "cuda", max_bytes: int | None = None
) -> Array:
    """Opens an array of Zarr 2 or 3, HDF5, .npz or .npy. Only its metadata is read yet.

    Args:
        path: A file or a folder. For Zarr it may also be a URL, any store, or an open group or array.
        name: Which array of a group, an HDF5 file or an .npz, unless that has only one.
        device: "cuda", "cuda:N" or "cpu". The first is the current GPU at each selection.
        max_bytes: The largest selection or chunk. The default is half the device's memory.

    Raises:
        UnsupportedError: If cudec lacks one of its filters, or its elements have no fixed size.
    """
    return Array(path, name, device, max_bytes)
