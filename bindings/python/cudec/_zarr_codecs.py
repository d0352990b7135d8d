"""Zarr's metadata of codecs, as a layout and a description."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ._chunked import Layout
from ._errors import UnsupportedError
from ._native import MAX_LEVEL

Json = Mapping[str, Any]

_PLAIN = {name: name for name in ("fletcher32", "gzip", "zlib", "zstd")} | {"lz4": "lz4-sized"}


@dataclass(frozen=True)
class Sharding:
    grid: tuple[int, ...]  # of the chunks in a shard
    index: "Encoding"
    is_index_last: bool

    @property
    def index_bytes(self) -> int:
        return self.index.layout.chunk_bytes + 4 * len(self.index.stages)


@dataclass(frozen=True)
class Encoding:
    layout: Layout
    stages: tuple[str, ...] = ()
    has_checksum: bool = False  # in each frame of Zstandard
    level: int = 0
    unwritable: str = ""  # what keeps cudec from writing as the metadata says
    sharding: Sharding | None = None

    @property
    def description(self) -> str:
        return ",".join(self.stages) or "copy"


def _with_blosc(encoding: Encoding, settings: Json) -> Encoding:
    """A chunk tells how to decode it, so the settings matter only for writing."""
    inner, shuffle = settings.get("cname", "lz4"), settings.get("shuffle", 1)
    width = 1 if shuffle in (0, "noshuffle") else settings.get("typesize") or encoding.layout.dtype.itemsize
    encoding = replace(encoding, stages=(*encoding.stages, f"blosc:{width}"))
    if inner not in ("lz4", "lz4hc"):
        return replace(encoding, unwritable=f"blosc with {inner}")
    if shuffle in (2, "bitshuffle") or (shuffle == -1 and width == 1):
        return replace(encoding, unwritable="blosc with a bit shuffle")
    return replace(encoding, level=settings.get("clevel", 5)) if inner == "lz4hc" else encoding


def _with_stage(encoding: Encoding, name: str, settings: Json) -> Encoding:
    name = name.removeprefix("numcodecs.")
    dtype = np.dtype(settings.get("dtype") or encoding.layout.dtype)
    keeps_type = np.dtype(settings.get("astype") or dtype) == dtype
    if name == "bitround" or (name == "quantize" and keeps_type and dtype == encoding.layout.dtype):
        return replace(encoding, unwritable="a lossy filter")  # it decodes as nothing
    if name == "blosc":
        return _with_blosc(encoding, settings)
    if name in _PLAIN:
        stage = _PLAIN[name]
        encoding = replace(encoding, level=max(encoding.level, min(settings.get("level") or 0, MAX_LEVEL)))
    elif name == "crc32c" and settings.get("location") in (None, "end"):
        stage = "crc32c"
    elif name == "shuffle":
        stage = f"shuffle:{max(1, settings.get('elementsize', 4))}"
    elif name == "delta" and dtype.kind in "iu" and dtype.isnative and keeps_type:
        stage = f"delta:u{8 * dtype.itemsize}"
    else:
        raise UnsupportedError(f"cudec has no decoder for the codec {name} with the settings {dict(settings)}")
    has_checksum = encoding.has_checksum or bool(settings.get("checksum"))
    return replace(encoding, stages=(*encoding.stages, stage), has_checksum=has_checksum)


def _sharded(shard: tuple[int, ...], dtype: np.dtype[Any], fill_value: Any, settings: Json) -> Encoding:
    chunks = tuple(settings["chunk_shape"])
    grid = tuple(outer // inner for outer, inner in zip(shard, chunks, strict=True))
    inner = parse_v3(settings["codecs"], chunks, dtype, fill_value)
    index = parse_v3(settings["index_codecs"], (math.prod(grid), 2), np.dtype("<u8"), None)
    if inner.sharding or index.layout.order != (0, 1) or set(index.stages) - {"crc32c"}:
        raise UnsupportedError("its shards are nested, or their index has other codecs than bytes and crc32c")
    return replace(inner, sharding=Sharding(grid, index, settings.get("index_location", "end") == "end"))


def parse_v3(codecs: Sequence[Json], chunks: tuple[int, ...], dtype: np.dtype[Any], fill_value: Any) -> Encoding:
    axes = tuple(range(len(chunks)))
    if [codec["name"] for codec in codecs] == ["sharding_indexed"]:
        return _sharded(chunks, dtype, fill_value, codecs[0]["configuration"])
    encoding = Encoding(Layout(chunks, dtype, axes, fill_value))
    follows_array_filter = False
    for codec in codecs:
        name, settings, layout = codec["name"], codec.get("configuration") or {}, encoding.layout
        if name == "transpose":
            layout = replace(layout, order=tuple(layout.order[axis] for axis in settings["order"]))
        elif name == "bytes":
            follows_array_filter = bool(encoding.stages)
            layout = replace(layout, dtype=dtype.newbyteorder(">" if settings.get("endian") == "big" else "<"))
        elif name == "sharding_indexed":
            raise UnsupportedError("it has other codecs around its shards")
        else:
            encoding = _with_stage(encoding, name, settings)
        encoding = replace(encoding, layout=layout)
    if follows_array_filter and (encoding.layout.order != axes or not encoding.layout.dtype.isnative):
        raise UnsupportedError("it has delta beside a transposition or big-endian bytes")
    return encoding


def parse_v2(
    codecs: Iterable[Any], chunks: tuple[int, ...], dtype: np.dtype[Any], order: str, fill_value: Any
) -> Encoding:
    """`codecs` are those of numcodecs: the filters, and then the compressor or None."""
    axes = tuple(range(len(chunks)))[:: -1 if order == "F" else 1]
    encoding = Encoding(Layout(chunks, dtype, axes, fill_value))
    for settings in (codec.get_config() for codec in codecs if codec is not None):
        encoding = _with_stage(encoding, settings["id"], settings)
    return encoding
