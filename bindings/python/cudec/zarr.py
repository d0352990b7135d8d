"""A codec pipeline for zarr-python, which existing programs switch to by one setting:

    zarr.config.set({"codec_pipeline.path": "cudec.zarr.Pipeline"})

It runs on the GPU, unless "codec_pipeline.device" names another device.
"""

import asyncio
import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import zarr
from zarr.core.buffer import cpu
from zarr.core.codec_pipeline import BatchedCodecPipeline
from zarr.registry import register_pipeline
from zarr.storage import StorePath

from ._buffers import Buffer, Chunks, Numbers, to_host
from ._chunked import Layout, Stored, read_boxes
from ._coding import compress, decompress
from ._devices import HOST, place_of
from ._errors import UnsupportedError
from ._native import Call
from ._selection import Boxes, split
from ._zarr_codecs import Encoding, parse_v2, parse_v3
from ._zarr_stores import Runner, locate

__all__ = ["Pipeline"]

_BATCH_BYTES = 256 << 20


def _device() -> str:
    return str(zarr.config.get("codec_pipeline.device", "cuda"))


def _warn(reason: str) -> None:
    warnings.warn(f"zarr-python's own codecs take this array on the CPU: {reason}", stacklevel=2)


@dataclass(frozen=True)
class _Requested:
    """The objects that zarr-python has asked for, as a `Source`."""

    encoding: Encoding
    getters: Sequence[StorePath]
    run: Runner

    @property
    def path(self) -> str:
        return str(self.getters[0].store)

    @property
    def layout(self) -> Layout:
        return self.encoding.layout

    def locate(self, call: Call, boxes: Boxes) -> Stored:
        owners, which = np.unique(boxes.owners, return_inverse=True)
        keys = [self.getters[owner].path for owner in owners.tolist()]
        return locate(call, self.encoding, self.getters[0].store, self.run, keys, which, boxes.coords)


def _boxes_of(batch: Sequence[Any], layout: Layout, out: Any) -> Boxes | None:
    """None unless each item is integers and slices, and together they fill the output."""
    kept = [isinstance(each, slice) for each in batch[0][2]]
    starts, counts, corners = [], [], []
    for _, _, in_chunk, in_out, *_ in batch:
        if not isinstance(in_out, tuple) or not all(isinstance(each, slice) for each in in_out):
            return None
        if not all(isinstance(each, (slice, int)) for each in in_chunk) or len(in_out) != sum(kept):
            return None
        parts = [
            range(each.start, each.stop, each.step or 1) if isinstance(each, slice) else (each,) for each in in_chunk
        ]
        starts.append([part[0] if part else 0 for part in parts])
        counts.append([len(part) for part in parts])
        corners.append([each.start for each in in_out])
    lengths: Numbers = np.array(counts, np.int64)
    if lengths.prod(axis=1).sum() != out.size or not lengths.all():
        return None
    strides = iter(out.strides)
    return split(
        np.array(starts, np.int64),
        lengths,
        np.array(corners, np.int64) @ np.array(out.strides, np.int64),
        [each.step or 1 if isinstance(each, slice) else 1 for each in batch[0][2]],
        [next(strides) if is_kept else 0 for is_kept in kept],
        layout.chunks,
    )


def _read_into(source: _Requested, boxes: Boxes, out: Any) -> list[dict[str, str]]:
    flat = out if out.flags.c_contiguous else out.T
    place = place_of(_device())
    with Call(place) as call:
        if place != HOST and isinstance(out, np.ndarray):
            there = call.allocate(out.nbytes)
            were_present = read_boxes(call, source, boxes, there, out.dtype)
            call.copy(there, call.borrow(flat, False))
        else:
            were_present = read_boxes(call, source, boxes, call.borrow(flat, True), out.dtype)
    found = np.bincount(boxes.owners, were_present)
    return [{"status": "present" if count else "missing"} for count in found.tolist()]


def _parts(chunks: Chunks, spec: Any) -> Iterator[Any]:
    """Each chunk's bytes, in the kind of array that zarr-python is set to use."""
    data = chunks.data
    on_host = issubclass(spec.prototype.buffer, cpu.Buffer)
    whole = (Buffer(to_host(data)) if on_host else data)[:]
    offsets = chunks.offsets.tolist()
    return (whole[start:end] for start, end in zip(offsets, offsets[1:], strict=False))


@dataclass(frozen=True)
class Pipeline(BatchedCodecPipeline):
    """Decodes and encodes a selection's chunks as batches.

    Codecs that cudec lacks, or only decodes, are left to zarr-python, with a warning.
    """

    def _encoding(self, specs: Sequence[Any]) -> Encoding | None:
        spec = specs[0]
        dtype = spec.dtype.to_native_dtype()
        fill_value = spec.dtype.default_scalar() if spec.fill_value is None else spec.fill_value
        serializer: Any = self.array_bytes_codec
        try:
            if any(each.shape != spec.shape for each in specs):
                raise UnsupportedError("its chunks differ in shape")
            if hasattr(serializer, "compressor"):
                codecs = [*(serializer.filters or ()), serializer.compressor]
                return parse_v2(codecs, spec.shape, dtype, spec.order, fill_value)
            return parse_v3([codec.to_dict() for codec in self], spec.shape, dtype, fill_value)
        except UnsupportedError as error:
            _warn(str(error))
            return None

    def _in_batches(self, batch: Sequence[Any]) -> Iterator[tuple["Pipeline", Sequence[Any]]]:
        spec = batch[0][1]
        count = max(1, _BATCH_BYTES // max(1, math.prod(spec.shape) * spec.dtype.to_native_dtype().itemsize))
        wide = replace(self, batch_size=min(count, len(batch)))
        return ((wide, batch[first : first + count]) for first in range(0, len(batch), count))

    async def read(self, batch_info: Iterable[Any], out: Any, drop_axes: tuple[int, ...] = ()) -> Any:
        if not (batch := list(batch_info)):
            return ()
        getters = [item[0] for item in batch]
        array = out.as_ndarray_like()
        encoding = self._encoding([item[1] for item in batch])
        if (
            encoding is not None
            and not drop_axes
            and all(type(each) is StorePath for each in getters)
            and (array.flags.c_contiguous or array.flags.f_contiguous)
            and array.dtype in (encoding.layout.dtype, encoding.layout.native_dtype)
            and (boxes := _boxes_of(batch, encoding.layout, array)) is not None
        ):
            loop = asyncio.get_running_loop()
            source = _Requested(encoding, getters, lambda get: asyncio.run_coroutine_threadsafe(get, loop).result())
            return tuple(await asyncio.to_thread(_read_into, source, boxes, array))
        results: list[Any] = []
        for wide, some in self._in_batches(batch):
            outcome: Any = await wide.read_batch(some, out, drop_axes)  # type: ignore[func-returns-value, unused-ignore]
            results.extend(outcome or ())
        return tuple(results)

    async def write(self, batch_info: Iterable[Any], value: Any, drop_axes: tuple[int, ...] = ()) -> None:
        if batch := list(batch_info):
            for wide, some in self._in_batches(batch):
                await wide.write_batch(some, value, drop_axes)

    async def decode_batch(self, chunk_bytes_and_specs: Iterable[Any]) -> Iterable[Any]:
        batch = list(chunk_bytes_and_specs)
        present = [(data, spec) for data, spec in batch if data is not None]
        if not present:
            return [None] * len(batch)
        encoding = self._encoding([spec for _, spec in present])
        if encoding is None or not encoding.stages or encoding.sharding:
            return await super().decode_batch(batch)
        layout, spec = encoding.layout, present[0][1]

        def decode() -> list[Any]:
            inputs = [data.as_array_like() for data, _ in present]
            chunks: Any = decompress(inputs, encoding.description, sizes=layout.chunk_bytes, device=_device())
            stored_shape = [layout.chunks[axis] for axis in layout.order]
            axes = np.argsort(layout.order).tolist()
            return [part.view(layout.dtype).reshape(stored_shape).transpose(axes) for part in _parts(chunks, spec)]

        arrays = iter(await asyncio.to_thread(decode))
        return [None if data is None else spec.prototype.nd_buffer.from_ndarray_like(next(arrays)) for data, _ in batch]

    async def encode_batch(self, chunk_arrays_and_specs: Iterable[Any]) -> Iterable[Any]:
        batch = list(chunk_arrays_and_specs)
        present = [(array, spec) for array, spec in batch if array is not None]
        if not present:
            return [None] * len(batch)
        encoding = self._encoding([spec for _, spec in present])
        if encoding is None or not encoding.stages or encoding.sharding:
            return await super().encode_batch(batch)
        if encoding.unwritable:
            _warn(f"cudec does not write {encoding.unwritable}")
            return await super().encode_batch(batch)
        layout, spec = encoding.layout, present[0][1]

        def encode() -> list[Any]:
            arrays = (array.as_ndarray_like().transpose(layout.order) for array, _ in present)
            inputs = [array.astype(layout.dtype, order="C", copy=False) for array in arrays]
            chunks = compress(
                inputs, encoding.description, level=encoding.level, checksum=encoding.has_checksum, device=_device()
            )
            return list(_parts(chunks, spec))

        streams = iter(await asyncio.to_thread(encode))
        return [None if array is None else spec.prototype.buffer.from_array_like(next(streams)) for array, _ in batch]


register_pipeline(Pipeline)
