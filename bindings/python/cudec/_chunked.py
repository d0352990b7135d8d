"""Decodes the chunks of an array as batches, and puts their boxes in place."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from . import _codecs
from ._buffers import Numbers
from ._devices import HOST
from ._errors import DecodeError, UnsupportedError
from ._native import Batch, Call, Memory
from ._selection import Boxes, strides_of

# A batch decodes to scratch of at most so many bytes, unless one chunk is larger.
_GPU_BATCH_BYTES = 1 << 30
_HOST_BATCH_BYTES = 64 << 20
_BATCH_CHUNKS = 1 << 16


@dataclass(frozen=True)
class Layout:
    """What a chunk decodes to."""

    chunks: tuple[int, ...]
    dtype: np.dtype[Any]  # in the stored byte order
    order: tuple[int, ...]  # the axes, from the slowest to the fastest
    fill_value: Any = None  # or else zeros
    header_bytes: int = 0

    def __post_init__(self) -> None:
        if self.dtype.hasobject or self.dtype.itemsize == 0:
            raise UnsupportedError(f"the elements of {self.dtype} have no fixed size")
        if self.chunk_bytes >= 1 << 32:
            raise UnsupportedError("a chunk holds 4 GiB or more")

    @property
    def chunk_bytes(self) -> int:
        return self.header_bytes + math.prod(self.chunks) * self.dtype.itemsize

    @property
    def native_dtype(self) -> np.dtype[Any]:
        """A record keeps the byte order of its fields."""
        return self.dtype if self.dtype.fields else self.dtype.newbyteorder("=")


@dataclass(frozen=True)
class Stored:
    """The chunks of some boxes. The inputs are of those that are present."""

    is_present: NDArray[np.bool_]
    inputs: Batch
    codec: _codecs.ChosenCodec
    key_of: Callable[[int], str]  # by the box
    decoded_sizes: Numbers | None = None  # unless all are whole


class Source(Protocol):
    """A stored array."""

    @property
    def path(self) -> str: ...
    @property
    def layout(self) -> Layout: ...
    def locate(self, call: Call, boxes: Boxes) -> Stored: ...


class ShapedSource(Source, Protocol):
    @property
    def shape(self) -> tuple[int, ...]: ...


def _decode(call: Call, source: Source, stored: Stored, max_bytes: int | None) -> tuple[Memory, Numbers]:
    """Returns the scratch, and where each chunk that is present lies in it."""
    count = len(stored.inputs)
    slot = -(-source.layout.chunk_bytes // 16) * 16
    sizes = np.full(count, source.layout.chunk_bytes) if stored.decoded_sizes is None else stored.decoded_sizes
    starts = np.arange(count, dtype=np.int64) * slot

    def refuse(causes: dict[int, str]) -> None:
        for index, cause in causes.items():
            box = int(np.flatnonzero(stored.is_present)[index])
            raise DecodeError(box, cause, source.path, stored.key_of(box))

    refuse(_codecs.over_limit(call, stored.inputs, sizes, max_bytes))
    scratch = call.allocate(count * slot)
    results = call.decode(*stored.codec, stored.inputs, Batch(scratch, starts, sizes), True)
    refuse(_codecs.decoding_causes(results, True))
    return scratch, starts


def read_boxes(
    call: Call, source: Source, boxes: Boxes, out: Memory, dtype: np.dtype[Any], max_bytes: int | None = None
) -> NDArray[np.bool_]:
    """`dtype` is the output's, and may differ from the stored one in byte order. Returns which were present."""
    layout = source.layout
    strides = strides_of(layout.chunks, layout.order, dtype.itemsize)
    stepped = [stride * step for stride, step in zip(strides, boxes.steps, strict=True)]
    swapped_bytes = 0 if dtype == layout.dtype else {"c": dtype.itemsize // 2, "U": 4}.get(dtype.kind, dtype.itemsize)
    fill = np.zeros((), dtype)
    if layout.fill_value is not None:
        fill[()] = layout.fill_value

    most_bytes = _HOST_BATCH_BYTES if call.place == HOST else _GPU_BATCH_BYTES
    most_bytes = min(most_bytes, _codecs.memory_limit(call, max_bytes, len(boxes) * layout.chunk_bytes))
    count = max(1, min(_BATCH_CHUNKS, most_bytes // layout.chunk_bytes))
    were_present = []
    for first in range(0, len(boxes), count):
        some = boxes[first : first + count]
        stored = source.locate(call, some)
        scratch, starts = _decode(call, source, stored, max_bytes)
        sources = np.full(len(some), -1, np.int64)
        in_chunk = some.firsts[stored.is_present] @ np.array(strides, np.int64)
        sources[stored.is_present] = starts + layout.header_bytes + in_chunk
        rows = np.column_stack([sources, some.targets, some.counts])
        call.place_boxes(scratch, out, rows, stepped, some.target_strides, fill.tobytes(), swapped_bytes)
        were_present.append(stored.is_present)
        del scratch
    return np.concatenate(were_present)
