"""Arrays at known places in one file, and the simplest of them: one that has no chunks."""

import math
import os
from typing import Any

import numpy as np

from . import _codecs, _native
from ._buffers import Numbers
from ._chunked import Layout, Stored
from ._native import Batch, Call
from ._selection import Boxes, strides_of

_PIECE_BYTES = 1 << 19


class OpenedFile:
    """Offsets that were read from a file hold only while it does not change."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._stamp = self._current_stamp()

    def _current_stamp(self) -> tuple[int, int, int]:
        status = os.stat(self.path)
        return status.st_ino, status.st_size, status.st_mtime_ns

    def require_unchanged(self) -> None:
        if self._current_stamp() != self._stamp:
            raise OSError(f"{self.path} has changed since it was opened; open it again")

    def ranges(self, offsets: Numbers, sizes: Numbers) -> Batch:
        """What lies past the end is left out, and a decoder then finds its input short."""
        whole, _, lengths = _native.open_files([self.path], True)
        self.require_unchanged()
        starts = np.clip(offsets, 0, lengths[0])
        return Batch(whole, starts, np.clip(sizes, 0, lengths[0] - starts))


class FlatSource:
    """It is read in pieces that stand for chunks. With no `offset`, it holds only the fill value."""

    def __init__(
        self,
        file: OpenedFile,
        offset: int | None,
        shape: tuple[int, ...],
        dtype: np.dtype[Any],
        order: tuple[int, ...],
        fill_value: Any = None,
    ) -> None:
        chunks = [1] * len(shape)
        self._cut_axis = None  # the one along which a last piece is short
        for axis in reversed(order):
            chunks[axis] = max(1, min(shape[axis], _PIECE_BYTES // max(1, dtype.itemsize * math.prod(chunks))))
            if chunks[axis] < shape[axis]:
                self._cut_axis = axis
                break
        self.path, self.shape = file.path, shape
        self.layout = Layout(tuple(chunks), dtype, order, fill_value)
        self._file, self._offset = file, offset

    def locate(self, call: Call, boxes: Boxes) -> Stored:
        layout = self.layout
        is_present = np.full(len(boxes), self._offset is not None)
        corners = boxes.coords[is_present] * np.array(layout.chunks, np.int64)
        strides = np.array(strides_of(self.shape, layout.order, layout.dtype.itemsize), np.int64)
        sizes = np.full(len(corners), layout.chunk_bytes)
        if (axis := self._cut_axis) is not None:
            sizes = np.minimum(sizes, (self.shape[axis] - corners[:, axis]) * strides[axis])
        inputs = self._file.ranges((self._offset or 0) + corners @ strides, sizes)
        return Stored(is_present, inputs, _codecs.choose([]), lambda box: str(tuple(corners[box].tolist())), sizes)
