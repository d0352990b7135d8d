"""Arrays of Zarr 2 and 3. zarr-python reads their metadata."""

from typing import Any

import numpy as np
import zarr
from zarr.core.sync import sync

from ._chunked import Stored
from ._native import Call
from ._selection import Boxes
from ._zarr_codecs import parse_v2, parse_v3
from ._zarr_stores import locate


def _array_in(store: Any, name: str | None) -> Any:
    node = store if isinstance(store, (zarr.Array, zarr.Group)) else zarr.open(store, mode="r")
    if isinstance(node, zarr.Array):
        if name is not None:
            raise KeyError(f"{node.store_path} is one array, so it takes no name")
        return node
    if name is not None and isinstance(found := node.get(name), zarr.Array):
        return found
    arrays = {key: each for key, each in node.members(max_depth=None) if isinstance(each, zarr.Array)}
    if name is None and len(arrays) == 1:
        return arrays.popitem()[1]
    raise KeyError(f"{node.store_path}: name one of its arrays: {', '.join(sorted(arrays))}")


class ZarrSource:
    def __init__(self, store: Any, name: str | None) -> None:
        array = _array_in(store, name)
        metadata = array.metadata
        if metadata.zarr_format == 2:
            codecs = [*(metadata.filters or ()), metadata.compressor]
            fill_value = metadata.dtype.default_scalar() if array.fill_value is None else array.fill_value
            self._encoding = parse_v2(codecs, array.chunks, array.dtype, metadata.order, fill_value)
        else:
            codecs = [codec.to_dict() for codec in metadata.codecs]
            self._encoding = parse_v3(codecs, metadata.chunk_grid.chunk_shape, array.dtype, array.fill_value)
        self.path: str = str(array.store_path)
        self.shape: tuple[int, ...] = array.shape
        self.layout = self._encoding.layout
        self._array = array

    def locate(self, call: Call, boxes: Boxes) -> Stored:
        objects, inner, which = boxes.coords, boxes.coords, np.arange(len(boxes))
        if sharding := self._encoding.sharding:
            objects, inner = np.divmod(boxes.coords, np.array(sharding.grid, np.int64))
            objects, which = np.unique(objects, axis=0, return_inverse=True)
        store_path, key_of = self._array.store_path, self._array.metadata.encode_chunk_key
        prefix = f"{store_path.path}/" if store_path.path else ""
        keys = [prefix + key_of(tuple(coords)) for coords in objects.tolist()]
        return locate(call, self._encoding, store_path.store, sync, keys, which.ravel(), inner)
