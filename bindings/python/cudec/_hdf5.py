"""HDF5's datasets. h5py finds the chunks, and is then closed."""

import os
import re
from collections.abc import Sequence
from typing import Any

import h5py
import numpy as np
from numpy.typing import NDArray

from . import _codecs
from ._buffers import Numbers
from ._chunked import Layout, ShapedSource, Stored
from ._errors import UnsupportedError
from ._flat import FlatSource, OpenedFile
from ._native import Batch, Call
from ._selection import Boxes, strides_of

_PLAIN_FILTERS = {1: "zlib", 3: "fletcher32", 32001: "blosc", 32015: "zstd"}
_SHUFFLE = 2
_BITSHUFFLE = 32008

# Which chunks are present, and the bytes and the filter masks of those.
_Found = tuple[NDArray[np.bool_], Batch, Numbers]


def _stage(number: int, values: Sequence[int], name: bytes, item_bytes: int) -> str:
    if number in _PLAIN_FILTERS:
        return _PLAIN_FILTERS[number]
    if number == _SHUFFLE:
        return f"shuffle:{values[0] if values else item_bytes}"
    if number == _BITSHUFFLE:
        width, block, inner = [*values[2:], 0, 0, 0][:3]
        if inner in (0, 2):
            return f"bitshuffle-lz4:{width}" if inner else f"bitshuffle:{width}:{block}"
    label = name.decode(errors="replace").split(";")[0]
    raise UnsupportedError(f"cudec has no decoder for the filter {number} ({label}) as it is set")


class _Indexed:
    """Chunks that are read from where HDF5's index says that they lie."""

    def __init__(self, file: OpenedFile, dataset: Any) -> None:
        found: list[Any] = []
        dataset.id.chunk_iter(found.append)
        grid = [-(-length // each) for length, each in zip(dataset.shape, dataset.chunks, strict=True)]
        self._file, self._chunks = file, dataset.chunks
        self._grid_strides = np.array(strides_of(grid, range(dataset.ndim), 1), np.int64)
        corners = np.array([each.chunk_offset for each in found], np.int64).reshape(-1, dataset.ndim)
        table = np.array([(each.byte_offset, each.size, each.filter_mask) for each in found], np.uint64)
        numbers = corners // dataset.chunks @ self._grid_strides
        inside = np.flatnonzero((corners < dataset.shape).all(axis=1))
        ascending = inside[np.argsort(numbers[inside])]
        self._numbers = np.append(numbers[ascending], np.iinfo(np.int64).max)
        self._table = table.view(np.int64).reshape(-1, 3)[ascending]

    def find(self, call: Call, corners: Numbers) -> _Found:
        wanted = corners // self._chunks @ self._grid_strides
        rows = np.searchsorted(self._numbers, wanted)
        is_present = self._numbers[rows] == wanted
        offsets, sizes, masks = self._table[rows[is_present]].T
        return is_present, self._file.ranges(offsets, sizes), masks


class _Direct:
    """Chunks that h5py reads, undecoded, where HDF5 would misreport their places."""

    def __init__(self, file: OpenedFile, dataset: Any) -> None:
        self._file, self._name, self._is_empty = file, dataset.name, dataset.id.get_storage_size() == 0

    @staticmethod
    def is_needed(dataset: Any) -> bool:
        """Coordinates are wrong if one axis is unlimited and not the first, even in HDF5 2.0. Whether an offset
        counts the user block depends on the version."""
        limits = dataset.maxshape
        return bool(dataset.file.userblock_size) or (limits.count(None) == 1 and limits[0] is not None)

    def find(self, call: Call, corners: Numbers) -> _Found:
        is_present = np.zeros(len(corners), np.bool_)
        found = []
        with h5py.File(self._file.path, "r") as file:
            dataset = file[self._name].id
            for box, corner in enumerate([] if self._is_empty else corners.tolist()):
                try:
                    found.append(dataset.read_direct_chunk(tuple(corner)))
                    is_present[box] = True
                except (RuntimeError, OSError) as error:  # only the words tell a chunk that was never written
                    if not re.search("storage is not allocated|address isn't defined", str(error)):
                        raise
        self._file.require_unchanged()
        masks = np.array([mask for mask, _ in found], np.int64)
        return is_present, call.borrow_all([content for _, content in found], False), masks


class _Chunked:
    def __init__(self, file: OpenedFile, dataset: Any) -> None:
        self.path, self.shape = file.path, dataset.shape
        self.layout = Layout(dataset.chunks, dataset.dtype, tuple(range(dataset.ndim)), dataset.fillvalue)
        creation = dataset.id.get_create_plist()
        filters = map(creation.get_filter, range(creation.get_nfilters()))
        self._stages = [_stage(number, values, name, dataset.dtype.itemsize) for number, _, values, name in filters]
        self._chunks = _Direct(file, dataset) if _Direct.is_needed(dataset) else _Indexed(file, dataset)

    def _description(self, mask: int) -> str:
        return ",".join(stage for place, stage in enumerate(self._stages) if not mask >> place & 1) or "copy"

    def locate(self, call: Call, boxes: Boxes) -> Stored:
        corners = boxes.coords * self.layout.chunks
        is_present, inputs, masks = self._chunks.find(call, corners)
        kinds, choices = np.unique(masks & ((1 << len(self._stages)) - 1), return_inverse=True)
        codec = _codecs.choose([self._description(mask) for mask in kinds.tolist()], choices.astype(np.uint32))
        return Stored(is_present, inputs, codec, lambda box: str(tuple(corners[box].tolist())))


class _Compact:
    """Its few bytes lie among the metadata."""

    def __init__(self, path: str, dataset: Any) -> None:
        self.path, self.shape = path, dataset.shape
        self.layout = Layout(tuple(max(1, each) for each in self.shape), dataset.dtype, tuple(range(dataset.ndim)))
        self._content = dataset[...].tobytes()

    def locate(self, call: Call, boxes: Boxes) -> Stored:
        return Stored(np.ones(1, np.bool_), Batch(call.borrow(self._content, False)), _codecs.choose([]), str)


def _dataset_in(file: Any, name: str | None) -> Any:
    if name is not None and isinstance(file.get(name), h5py.Dataset):
        return file[name]
    names: list[str] = []
    file.visititems(lambda key, item: names.append(key) if isinstance(item, h5py.Dataset) else None)
    if name is None and len(names) == 1:
        return file[names[0]]
    raise KeyError(f"{file.filename}: name one of its datasets: {', '.join(names)}")


def _is_as_in_memory(stored: Any, dtype: np.dtype[Any]) -> bool:
    """Whether HDF5 would hand over these bytes unconverted."""
    if stored.get_size() != dtype.itemsize:
        return False
    if isinstance(stored, h5py.h5t.TypeStringID):
        return bool(stored.get_strpad() != h5py.h5t.STR_SPACEPAD)
    if isinstance(stored, h5py.h5t.TypeCompoundID) and dtype.names:
        return all(_is_as_in_memory(stored.get_member_type(i), dtype[i]) for i in range(len(dtype.names)))
    # A byte has no order, but HDF5 records one.
    return dtype.itemsize == 1 and dtype.kind in "biu" or bool(stored == h5py.h5t.py_create(dtype, logical=True))


def open_hdf5(path: str, name: str | None) -> ShapedSource:
    if not h5py.is_hdf5(path):
        raise UnsupportedError("it is neither HDF5, .npz, .npy nor a ZIP of Zarr")
    with h5py.File(path, "r") as file:
        dataset = _dataset_in(file, name)
        if dataset.shape is None or dataset.is_virtual or dataset.external:
            raise UnsupportedError(f"{dataset.name} is empty, virtual or external")
        if (
            dataset.dtype.hasobject
            or dataset.dtype.subdtype
            or not _is_as_in_memory(dataset.id.get_type(), dataset.dtype)
        ):
            raise UnsupportedError(f"{dataset.name} is not stored as NumPy holds {dataset.dtype}")
        dataset.file.flush()  # this process may have it open for writing too
        opened = OpenedFile(os.path.abspath(dataset.file.filename))
        if dataset.chunks:
            return _Chunked(opened, dataset)
        if dataset.id.get_create_plist().get_layout() == h5py.h5d.COMPACT:
            return _Compact(opened.path, dataset)
        offset = dataset.id.get_offset() if dataset.id.get_storage_size() else None
        return FlatSource(opened, offset, dataset.shape, dataset.dtype, tuple(range(dataset.ndim)), dataset.fillvalue)
