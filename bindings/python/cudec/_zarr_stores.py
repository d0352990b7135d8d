"""Finds chunks in a Zarr store, and in its shards."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import Any, Protocol

import numpy as np
import zarr
from numpy.typing import NDArray
from zarr.abc.store import ByteRequest, RangeByteRequest, Store, SuffixByteRequest
from zarr.core.buffer import cpu
from zarr.storage import LocalStore

from . import _codecs, _native
from ._buffers import Buffer, Numbers, offsets_of, to_numpy
from ._chunked import Stored
from ._errors import DecodeError
from ._native import Batch, Call
from ._selection import strides_of
from ._zarr_codecs import Encoding, Sharding

Flags = NDArray[np.bool_]
Runner = Callable[[Coroutine[Any, Any, Any]], Any]  # on the store's event loop


class _Objects(Protocol):
    """Some objects of a store. Bytes past the end of one are left out."""

    def each(self, size: int | None = None, from_end: bool = False) -> tuple[Flags, Batch]:
        """Which are there, and all or an edge of those."""

    def ranges(self, which: Numbers, offsets: Numbers, sizes: Numbers) -> Batch: ...


class _Files:
    """The threads that upload them read them."""

    def __init__(self, root: str, keys: Sequence[str]) -> None:
        self._whole, self._starts, self._sizes = _native.open_files([f"{root}/{key}" for key in keys], False)

    def each(self, size: int | None = None, from_end: bool = False) -> tuple[Flags, Batch]:
        is_there = self._sizes >= 0
        starts, whole = self._starts[is_there], self._sizes[is_there]
        sizes = whole if size is None else np.minimum(whole, size)
        return is_there, Batch(self._whole, starts + (whole - sizes) * from_end, sizes)

    def ranges(self, which: Numbers, offsets: Numbers, sizes: Numbers) -> Batch:
        offsets = np.minimum(offsets, self._sizes[which])
        return Batch(self._whole, self._starts[which] + offsets, np.minimum(sizes, self._sizes[which] - offsets))


class _AnyStore:
    def __init__(self, call: Call, store: Store, keys: Sequence[str], run: Runner) -> None:
        self._call, self._store, self._keys, self._run = call, store, keys, run

    async def _get(self, requests: Sequence[tuple[str, ByteRequest | None]]) -> list[Any]:
        contents: list[Any] = [None] * len(requests)
        waiting = iter(enumerate(requests))

        async def work() -> None:
            for index, (key, request) in waiting:
                found = await self._store.get(key, cpu.buffer_prototype, request)
                contents[index] = None if found is None else found.as_array_like()

        await asyncio.gather(*(work() for _ in range(zarr.config.get("async.concurrency") or len(requests))))
        return contents

    def each(self, size: int | None = None, from_end: bool = False) -> tuple[Flags, Batch]:
        request = None if size is None else SuffixByteRequest(size) if from_end else RangeByteRequest(0, size)
        contents = self._run(self._get([(key, request) for key in self._keys]))
        is_there = np.array([each is not None for each in contents], np.bool_)
        return is_there, self._call.borrow_all([each for each in contents if each is not None], False)

    def ranges(self, which: Numbers, offsets: Numbers, sizes: Numbers) -> Batch:
        """Those that adjoin share a request."""
        runs: list[list[int]] = []  # an object, a start and an end
        places = [(0, 0, 0)] * len(which)
        for row in np.lexsort((offsets, which)).tolist():
            owner, start, size = int(which[row]), int(offsets[row]), int(sizes[row])
            if not runs or runs[-1][0] != owner or runs[-1][2] < start:
                runs.append([owner, start, start])
            runs[-1][2] = max(runs[-1][2], start + size)
            places[row] = (len(runs) - 1, start - runs[-1][1], size)
        contents = self._run(self._get([(self._keys[owner], RangeByteRequest(*span)) for owner, *span in runs]))
        parts = [b"" if contents[run] is None else contents[run][at : at + size] for run, at, size in places]
        return self._call.borrow_all(parts, False)


def _read_indexes(
    call: Call, objects: _Objects, sharding: Sharding, name_of: Callable[[int], tuple[str, str]]
) -> tuple[Flags, NDArray[np.uint64]]:
    """Which shards are there, and an offset and a size for each chunk of those."""
    layout = sharding.index.layout
    is_there, inputs = objects.each(sharding.index_bytes, sharding.is_index_last)

    def refuse(causes: dict[int, str]) -> None:
        for index, cause in causes.items():
            raise DecodeError(index, cause, *name_of(int(np.flatnonzero(is_there)[index])))

    refuse(dict.fromkeys(np.flatnonzero(inputs.sizes != sharding.index_bytes).tolist(), "truncated"))
    sizes = np.full(len(inputs), layout.chunk_bytes)
    offsets = offsets_of(sizes)
    decoded = call.allocate(int(offsets[-1]))
    outputs = Batch(decoded, offsets[:-1], sizes)
    results = call.decode(*_codecs.choose([sharding.index.description]), inputs, outputs, True)
    refuse(_codecs.decoding_causes(results, True))
    return is_there, to_numpy(Buffer(decoded)).view(layout.dtype).reshape(-1, *layout.chunks)


def locate(
    call: Call, encoding: Encoding, store: Store, run: Runner, keys: Sequence[str], which: Numbers, coords: Numbers
) -> Stored:
    """Box i lies in the object `keys[which[i]]`, and if that is a shard, in its chunk at `coords[i]`.

    With no shards, each box has the key of its own number.
    """
    objects: _Objects = (
        _Files(str(store.root), keys) if type(store) is LocalStore else _AnyStore(call, store, keys, run)
    )
    codec = _codecs.choose([encoding.description])
    if (sharding := encoding.sharding) is None:
        return Stored(*objects.each(), codec, keys.__getitem__)

    is_there, indexes = _read_indexes(call, objects, sharding, lambda at: (str(store), f"{keys[at]} (its index)"))
    is_present = is_there[which]
    numbers = coords[is_present] @ np.array(strides_of(sharding.grid, range(len(sharding.grid)), 1), np.int64)
    entries = indexes[(np.cumsum(is_there) - 1)[which[is_present]], numbers]
    is_written = (entries != np.iinfo(np.uint64).max).any(axis=1)
    is_present[is_present.copy()] = is_written
    offsets, sizes = np.minimum(entries[is_written], 1 << 60).astype(np.int64).T
    inputs = objects.ranges(which[is_present], offsets, sizes)
    return Stored(is_present, inputs, codec, lambda box: f"{keys[which[box]]} {tuple(coords[box].tolist())}")
