"""NumPy's .npy and .npz."""

import math
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from . import _codecs, _zip
from ._chunked import Layout, ShapedSource, Stored
from ._errors import DecodeError, UnsupportedError
from ._flat import FlatSource, OpenedFile
from ._native import Batch, Call
from ._selection import Boxes


def _read_header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype[Any], tuple[int, ...]]:
    version = npy.read_magic(file)
    if version[0] > 2:
        raise UnsupportedError(f"the array has version {version[0]} of the format")
    shape, is_fortran, dtype = (npy.read_array_header_1_0 if version[0] == 1 else npy.read_array_header_2_0)(file)
    if min(shape, default=0) < 0:
        raise ValueError(f"an array cannot have the shape {shape}")
    return shape, dtype, tuple(range(len(shape)))[:: -1 if is_fortran else 1]


class _StoredEntry(FlatSource):
    unverified: _zip.Entry | None = None

    def locate(self, call: Call, boxes: Boxes) -> Stored:
        stored = super().locate(call, boxes)
        if (entry := self.unverified) is not None:
            entry.verify()
            self.unverified = None
        return stored


class _DeflatedEntry:
    """It is one chunk."""

    def __init__(self, file: OpenedFile, entry: _zip.Entry, shape: tuple[int, ...], layout: Layout) -> None:
        self.path, self.shape, self.layout = file.path, shape, layout
        self._file, self._entry = file, entry

    def locate(self, call: Call, boxes: Boxes) -> Stored:
        inputs = Batch(call.borrow(self._entry.as_gzip(), False))
        self._file.require_unchanged()
        return Stored(np.ones(1, np.bool_), inputs, _codecs.choose(["gzip"]), lambda _: self._entry.info.filename)


def open_npy(path: str) -> ShapedSource:
    opened = OpenedFile(path)
    with open(path, "rb") as file:
        shape, dtype, order = _read_header(file)
        return FlatSource(opened, file.tell(), shape, dtype, order)


def open_npz(path: str, name: str | None) -> ShapedSource:
    opened = OpenedFile(path)
    arrays = {key.removesuffix(".npy"): info for key, info in _zip.files_in(path).items()}
    if name is None and len(arrays) == 1:
        (name,) = arrays
    if name is None or (info := arrays.get(name, arrays.get(name.removesuffix(".npy")))) is None:
        raise KeyError(f"{path}: name one of its arrays: {', '.join(arrays)}")
    entry = _zip.Entry(path, info)
    with entry.open() as file:
        shape, dtype, order = _read_header(file)
        header_bytes = file.tell()
    if not dtype.hasobject and header_bytes + math.prod(shape) * dtype.itemsize != info.file_size:
        raise DecodeError(0, "size_mismatch", path, info.filename)
    if not entry.is_stored:
        chunks = tuple(max(1, length) for length in shape)
        return _DeflatedEntry(opened, entry, shape, Layout(chunks, dtype, order, None, header_bytes))
    source = _StoredEntry(opened, entry.offset + header_bytes, shape, dtype, order)
    source.unverified = entry
    return source
