"""`read`: a whole file, decoded."""

import os

import numpy as np

from . import _codecs, _native, _steps, _zip
from ._buffers import Buffer, Numbers, offsets_of
from ._devices import HOST, place_of
from ._errors import DecodeError
from ._native import Batch, Call, Memory

_HAS_CHECKSUM = 4
_LONG_FRAME_BYTES = 256 << 20


def _entry_of(call: Call, path: str, file: Memory) -> tuple[str, Batch, Numbers]:
    files = _zip.files_in(path)
    if len(files) != 1:
        raise ValueError(f"{path} has {len(files)} entries; read takes one, and open_array one of an .npz")
    entry = _zip.Entry(path, *files.values())
    sizes = np.array([entry.info.file_size], np.uint64).view(np.int64)
    if not entry.is_stored:
        return "gzip", Batch(call.borrow(entry.as_gzip(), False)), sizes
    entry.verify()
    return "copy", Batch(file._slice(entry.offset, entry.info.compress_size)), sizes


def _hashes_on_host(call: Call, path: str, sizes: Numbers) -> bool:
    """Whether the Zstandard file is one long frame with a checksum, at which a CPU is faster than a warp."""
    if call.place == HOST or len(sizes) != 1 or sizes[0] < _LONG_FRAME_BYTES:
        return False
    with open(path, "rb") as file:
        return bool(file.read(5)[-1] & _HAS_CHECKSUM)


def _fill_in_steps(call: Call, path: str, dictionary: bytes, decoded: Memory) -> None:
    at = 0
    with open(path, "rb", buffering=0) as file:
        for step in _steps.borrowed_steps(call.place, file, path, "zstd", dictionary, call.total_memory()):
            call.copy(step, decoded._slice(at, step.nbytes))
            at += step.nbytes
    if at != decoded.nbytes:
        raise OSError(f"{path} changed while it was read; read it again")


def read(
    path: str | os.PathLike[str],
    codec: str | None = None,
    *,
    dictionary: bytes | None = None,
    device: object = "cuda",
    max_bytes: int | None = None,
) -> Buffer:
    """Decodes a whole file. Several threads read it, while earlier parts upload.

    The frames of Zstandard and the members of BGZF decode side by side, and as they arrive if they declare
    their sizes.

    Args:
        path: A regular file. A ZIP must have one entry.
        codec: Its description. By default the magic number tells, or else the suffix.
        dictionary: As for `decompress`, like `device` and `max_bytes`.

    Raises:
        DecodeError: With the path, and the number of the frame.
    """
    name = os.fsdecode(path)
    whole, _, lengths = _native.open_files([name], True)
    file = whole._slice(0, int(lengths[0]))
    if file.nbytes == 0 and codec is None:
        raise DecodeError(0, "truncated", name)
    with Call(place_of(device)) as call:
        description = codec or call.recognize(Batch(file), name)[0][0]
        if description == "zip":
            description, inputs, sizes = _entry_of(call, name, file)
        else:
            starts, sizes = _native.find_frames(Batch(file), description)
            inputs = Batch(file, starts, np.diff(starts, append=file.nbytes))
        chosen = _codecs.named(description, len(inputs), bytes(dictionary or b""))
        if description == "copy":  # it uploads in pieces, where a decoder would need room for the whole
            _codecs.raise_first(_codecs.over_limit(call, inputs, inputs.sizes, max_bytes), name)
            return Buffer(call.fetch(inputs)[0])
        if (sizes < 0).any():
            inputs = call.fetch(inputs)
            sizes, causes = _codecs.declared_sizes(call, chosen, inputs, max_bytes)
        else:
            causes = _codecs.over_limit(call, inputs, sizes, max_bytes)
        _codecs.raise_first(causes, name)
        offsets = offsets_of(sizes)
        decoded = call.allocate(int(offsets[-1]))
        if description == "zstd" and _hashes_on_host(call, name, sizes):
            _fill_in_steps(call, name, bytes(dictionary or b""), decoded)
            return Buffer(decoded)
        results = call.decode(*chosen, inputs, Batch(decoded, offsets[:-1], sizes), True)
    _codecs.raise_first(_codecs.decoding_causes(results, True), name)
    return Buffer(decoded)
