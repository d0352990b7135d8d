"""`decompress` and `compress`."""

from collections.abc import Sequence
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike

from . import _codecs
from ._buffers import Buffer, Chunks, Numbers, batch_of, is_batch, offsets_of, whole_numbers
from ._devices import handle_of, place_of
from ._errors import DecodeError
from ._native import Batch, Call, Memory, Results

AnyBatch = Chunks | list[Any] | tuple[Any, ...]


def _stated_sizes(sizes: ArrayLike, count: int) -> Numbers:
    numbers = whole_numbers(sizes, "sizes")
    if numbers.ndim == 1 and numbers.size != count:
        raise ValueError(f"there are {count} inputs and {numbers.size} sizes")
    stated = np.full(count, numbers)
    if stated.sum(dtype=np.float64) >= 1 << 62:
        raise MemoryError("the sizes add up to more bytes than any device has")
    return stated


def _end_to_end(call: Call, room: Memory | None, sizes: Numbers) -> Chunks:
    offsets = offsets_of(sizes)
    total = int(offsets[-1])
    if room is not None and room.nbytes < total:
        raise ValueError(f"out has {room.nbytes} bytes, and the batch decodes to {total}")
    return Chunks(call.allocate(total) if room is None else room._slice(0, total), offsets)


def _each_result(outputs: Batch, results: Results, causes: dict[int, str]) -> list[Buffer | DecodeError]:
    sizes = outputs.sizes if results.nbytes == outputs.nbytes else results.sizes()
    return [
        DecodeError(index, causes[index]) if index in causes else Buffer(outputs[index]._slice(0, size))
        for index, size in enumerate(sizes.tolist())
    ]


@overload
def decompress(  # type: ignore[overload-overlap]
    data: AnyBatch,
    codec: str | Sequence[str] | None = ...,
    *,
    out: object = ...,
    sizes: ArrayLike | None = ...,
    dictionary: bytes = ...,
    device: object = ...,
    stream: object = ...,
    errors: Literal["raise"] = ...,
    max_bytes: int | None = ...,
) -> Sequence[Buffer]: ...
@overload
def decompress(
    data: object,
    codec: str | None = ...,
    *,
    out: object = ...,
    sizes: int | None = ...,
    dictionary: bytes = ...,
    device: object = ...,
    stream: object = ...,
    errors: Literal["raise"] = ...,
    max_bytes: int | None = ...,
) -> Buffer: ...
@overload
def decompress(
    data: object,
    codec: str | Sequence[str] | None = ...,
    *,
    out: object = ...,
    sizes: ArrayLike | None = ...,
    dictionary: bytes = ...,
    device: object = ...,
    stream: object = ...,
    errors: Literal["return"],
    max_bytes: int | None = ...,
) -> Any: ...
def decompress(
    data: object,
    codec: str | Sequence[str] | None = None,
    *,
    out: object = None,
    sizes: ArrayLike | None = None,
    dictionary: bytes | None = None,
    device: object = "cuda",
    stream: object = None,
    errors: str = "raise",
    max_bytes: int | None = None,
) -> Any:
    """Decodes one buffer or a batch. It starts after the producers' streams, and returns when it is done.

    Args:
        data: Anything with DLPack, the CUDA array interface or the buffer protocol; or a list of those, or
            `Chunks`. It may be on the host, or on `device`.
        codec: A description such as "shuffle:4,zstd", or one for each chunk. By default the magic number tells.
        out: Where to decode to, on `device`: an output for each chunk, or one buffer to fill end to end.
        sizes: The exact decoded size of each chunk, or of all alike. With no outputs either, the data tells.
        dictionary: The one that the data was compressed with.
        device: "cuda", "cuda:N" or "cpu". The first is the GPU that holds a buffer, or else the current one.
        stream: A stream of PyTorch or CuPy, or a handle, to run on. By default cudec uses its own.
        errors: With "return", a bad chunk's place in the result holds its `DecodeError`.
        max_bytes: The most that the data may declare. The default is half the device's memory, and at most
            64 MiB more than 65,536 times the input.

    Returns:
        A `Buffer` for one input, and `Chunks` for a batch. It is a list if `out` is one, if a chunk leaves room
        in `out`, or if `errors` is "return".

    Raises:
        DecodeError: For the first bad chunk. The content of `out` is then unspecified.
    """
    if errors not in ("raise", "return"):
        raise ValueError(f'errors is {errors!r}; pass "raise" or "return"')
    history = b"" if dictionary is None else bytes(dictionary)
    is_many = is_batch(data)
    with Call(place_of(device), handle_of(stream)) as call:
        inputs = batch_of(call, data)
        outputs = batch_of(call, out, True) if out is not None else None
        if codec is None:
            chosen = _codecs.choose(*call.recognize(inputs, ""), history)
        else:
            chosen = _codecs.named(codec, len(inputs), history)

        stated = None if sizes is None else _stated_sizes(sizes, len(inputs))
        causes: dict[int, str] = {}
        whole = out
        if outputs is None or (is_many and not is_batch(out)):
            if stated is None:
                inputs = call.fetch(inputs)
                stated, causes = _codecs.declared_sizes(call, chosen, inputs, max_bytes)
                if errors == "raise" and 0 in causes:
                    _codecs.raise_first(causes)
            whole = _end_to_end(call, None if outputs is None else outputs[0], stated)
            outputs = whole._batch
        elif stated is not None:
            outputs = outputs.shortened(stated)
        results = call.decode(*chosen, inputs, outputs, stated is not None)

    causes = _codecs.decoding_causes(results, sizes is None and stated is not None) | causes
    if errors == "raise":
        _codecs.raise_first(causes)
    if not is_many:
        return DecodeError(0, causes[0]) if causes else Buffer(outputs[0]._slice(0, results.nbytes))
    if errors == "raise" and type(whole) is Chunks and results.nbytes == whole._batch.nbytes:
        return whole
    return _each_result(outputs, results, causes)


@overload
def compress(  # type: ignore[overload-overlap]
    data: AnyBatch,
    codec: str | Sequence[str],
    *,
    level: int = ...,
    dictionary: bytes = ...,
    checksum: bool = ...,
    device: object = ...,
    stream: object = ...,
) -> Chunks: ...
@overload
def compress(
    data: object,
    codec: str,
    *,
    level: int = ...,
    dictionary: bytes = ...,
    checksum: bool = ...,
    device: object = ...,
    stream: object = ...,
) -> Buffer: ...
def compress(
    data: object,
    codec: str | Sequence[str],
    *,
    level: int = 0,
    dictionary: bytes | None = None,
    checksum: bool = False,
    device: object = "cuda",
    stream: object = None,
) -> Buffer | Chunks:
    """Encodes one buffer to a `Buffer`, or a batch to `Chunks`. The other arguments are as for `decompress`.

    Args:
        level: From 1, the fastest, to 9, the smallest, or `ENTROPY_ONLY`. 0 stands for 1.
        dictionary: Bytes that matches may come from. Decoding then needs them.
        checksum: Whether a frame of LZ4 or Zstandard ends with one.
    """
    with Call(place_of(device), handle_of(stream)) as call:
        inputs = batch_of(call, data)
        chosen = _codecs.named(codec, len(inputs), b"" if dictionary is None else bytes(dictionary), checksum, level)
        packed, results = call.encode(*chosen, call.fetch(inputs))
    for index in results.failures:
        raise ValueError(f"chunk {index} cannot be encoded: {results.cause(index)}")
    return Chunks(packed, offsets_of(results.sizes())) if is_batch(data) else Buffer(packed)
