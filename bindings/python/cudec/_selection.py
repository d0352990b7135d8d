"""Divides a selection into boxes, each of which lies in one chunk."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._buffers import Numbers


def strides_of(shape: Sequence[int], order: Sequence[int], item_bytes: int) -> list[int]:
    """In bytes. `order` lists the axes from the slowest to the fastest."""
    strides = [0] * len(shape)
    for place, axis in enumerate(order):
        strides[axis] = item_bytes * math.prod(shape[faster] for faster in order[place + 1 :])
    return strides


def parse(index: object, shape: tuple[int, ...]) -> tuple[list[range], tuple[int, ...]]:
    """NumPy's basic indexing, as a range for each axis and the shape of the result."""
    items: list[Any] = list(index) if isinstance(index, tuple) else [index]
    ellipses = [place for place, item in enumerate(items) if item is ...]
    named = sum(item is not None for item in items) - len(ellipses)
    if len(ellipses) > 1 or named > len(shape):
        raise IndexError(f"there are too many indices for an array of {len(shape)} axes")
    at = ellipses[0] if ellipses else len(items)
    items[at : at + 1] = [slice(None)] * (len(shape) - named)

    ranges: list[range] = []
    result = []
    for item in items:
        if item is None:
            result.append(1)
            continue
        axis = range(shape[len(ranges)])
        if isinstance(item, slice):
            ranges.append(axis[item])
            result.append(len(axis[item]))
            continue
        if isinstance(item, bool) or not isinstance(item, (int, np.integer)):
            raise IndexError(f"an index is a {type(item).__name__}; only integers, slices, ... and None select")
        if not -len(axis) <= operator.index(item) < len(axis):
            raise IndexError(f"the index {item} is outside axis {len(ranges)}, of length {len(axis)}")
        ranges.append(range(axis[item], axis[item] + 1))
    return ranges, tuple(result)


@dataclass(frozen=True)
class Boxes:
    """The arrays have a row for each box, and but for the first two a column for each axis."""

    owners: Numbers  # the row that `split` made it from
    targets: Numbers  # the byte of the output that its first element goes to
    coords: Numbers  # of its chunk
    firsts: Numbers  # in its chunk
    counts: Numbers
    steps: Sequence[int]
    target_strides: Sequence[int]

    def __len__(self) -> int:
        return len(self.owners)

    def __getitem__(self, rows: slice) -> "Boxes":
        arrays = (self.owners, self.targets, self.coords, self.firsts, self.counts)
        owners, targets, coords, firsts, counts = (array[rows] for array in arrays)
        return Boxes(owners, targets, coords, firsts, counts, self.steps, self.target_strides)


def split(
    starts: Numbers,
    counts: Numbers,
    targets: Numbers,
    steps: Sequence[int],
    target_strides: Sequence[int],
    chunks: Sequence[int],
) -> Boxes:
    """Cuts boxes, none of them empty, at the edges of chunks. The steps are positive."""
    owners = np.arange(len(targets), dtype=np.int64)
    for axis, (step, length) in enumerate(zip(steps, chunks, strict=True)):
        start, count = starts[:, axis], counts[:, axis]
        pieces = count if step >= length else (start + (count - 1) * step) // length - start // length + 1
        rows = np.repeat(np.arange(len(pieces)), pieces)
        piece = np.arange(len(rows)) - (np.cumsum(pieces) - pieces)[rows]
        start, count = start[rows], count[rows]
        if step >= length:
            begin, end = piece, piece + 1
        else:
            edge = (start // length + piece) * length - start
            begin, end = np.maximum(0, -(-edge // step)), np.minimum(count, -(-(edge + length) // step))
        owners, starts, counts = owners[rows], starts[rows], counts[rows]
        targets = targets[rows] + begin * target_strides[axis]
        starts[:, axis], counts[:, axis] = start + begin * step, end - begin
    coords, firsts = np.divmod(starts, np.array(chunks, np.int64))
    # A step that leaves the chunk is never taken, and its stride might overflow.
    return Boxes(owners, targets, coords, firsts, counts, list(map(min, steps, chunks)), target_strides)


def cover(ranges: Sequence[range], chunks: Sequence[int], item_bytes: int) -> Boxes:
    """The boxes of a selection that is not empty, for an output in C order."""
    counts = [len(each) for each in ranges]
    strides = strides_of(counts, range(len(ranges)), item_bytes)
    target = 0
    for axis, each in enumerate(ranges):
        if each.step < 0:
            target += (len(each) - 1) * strides[axis]
            strides[axis] *= -1
    return split(
        np.array([[min(each[0], each[-1]) for each in ranges]], np.int64),
        np.array([counts], np.int64),
        np.array([target], np.int64),
        [abs(each.step) if len(each) > 1 else 1 for each in ranges],
        strides,
        chunks,
    )
