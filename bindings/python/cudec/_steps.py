"""`iter_read`: a stream of any length, a step at a time."""

import contextlib
import os
from collections.abc import Iterator
from typing import Protocol

from . import _codecs
from ._buffers import Buffer
from ._devices import place_of
from ._errors import DecodeError
from ._native import Batch, Call, Memory, Steps

_HEADER_BYTES = 16


class Readable(Protocol):
    def readinto(self, buffer: memoryview, /) -> int | None: ...


class _Source:
    """A file whose first bytes can be looked at, even in a pipe."""

    def __init__(self, file: Readable) -> None:
        self._file = file
        self.start = b""
        header = memoryview(bytearray(_HEADER_BYTES))
        held = 0
        while held < len(header) and (count := self.readinto(header[held:])):
            held += count
        self.start = bytes(header[:held])

    def readinto(self, room: memoryview) -> int:
        with room:  # the file must not keep it
            if self.start:
                given = min(len(room), len(self.start))
                room[:given], self.start = self.start[:given], self.start[given:]
                return given
            count = self._file.readinto(room)
        if count is None:
            raise BlockingIOError("the file has no bytes yet; open it in blocking mode")
        return count


def borrowed_steps(
    place: int, file: Readable, name: str | None, codec: str | None, dictionary: bytes, max_memory: int
) -> Iterator[Memory]:
    """Each step lasts until the next."""
    source = _Source(file)
    if not source.start and codec is None:
        raise DecodeError(0, "truncated", name)
    with Call(place) as call:
        place = call.place
        description = codec or call.recognize(Batch(call.borrow(source.start, False)), name or "")[0][0]
        if description == "zip":
            raise ValueError("a ZIP does not decode in steps; use read")
        steps = Steps(call, _codecs.named(description, 1, dictionary)[0], source.readinto, max_memory)
    while True:
        with Call(place) as call:
            step, cause, needed = steps.next(call)
        if cause == "over_budget":
            raise MemoryError(f"{name or 'the stream'} has a window that needs a max_memory of {needed}")
        if cause:
            raise DecodeError(0, cause, name)
        if step.nbytes == 0:
            return
        yield step


def iter_read(
    file: str | os.PathLike[str] | Readable,
    codec: str | None = None,
    *,
    dictionary: bytes | None = None,
    device: object = "cuda",
    max_memory: int = 4 << 30,
) -> Iterator[Buffer]:
    """Decodes a gzip, zlib, Deflate or Zstandard stream of any length, and yields it in steps.

    Each step is a new `Buffer`, of up to 128 MiB on a GPU. A checksum is only verified at the end of its
    frame, so the bytes are known to be right once the iterator is exhausted.

    Args:
        file: A path, or a binary file such as `sys.stdin.buffer`, which is left open.
        codec: Its name. By default the magic number tells, or else the suffix.
        dictionary: As for `decompress`, like `device`.
        max_memory: The most that the decoder holds, beside the steps that you keep.

    Raises:
        DecodeError: After the steps that come before the fault.
        MemoryError: If a frame's window does not fit in `max_memory`. It names the size that would do.
    """
    if max_memory <= 0:
        raise ValueError(f"max_memory is {max_memory}, and must be positive")
    with contextlib.ExitStack() as opened:
        name = None
        if isinstance(file, (str, os.PathLike)):
            name = os.fsdecode(file)
            file = opened.enter_context(open(name, "rb", buffering=0))
        for step in borrowed_steps(place_of(device), file, name, codec, bytes(dictionary or b""), max_memory):
            with Call(step._place) as call:
                own = call.allocate(step.nbytes)
                call.copy(step, own)
            yield Buffer(own)
