"""An entry of a ZIP, which NumPy's .npz is too. `zipfile` reads the directory."""

import contextlib
import struct
import zipfile
import zlib
from collections.abc import Iterator
from typing import IO

from ._errors import DecodeError, UnsupportedError


@contextlib.contextmanager
def _damage_named(path: str, key: str | None) -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, EOFError, zlib.error, struct.error) as error:
        cause = "checksum_mismatch" if "CRC" in str(error) else "truncated"
        raise DecodeError(0, cause, path, key) from error


def files_in(path: str) -> dict[str, zipfile.ZipInfo]:
    """Folders hold nothing, and macOS adds a file of attributes for each true one."""
    with _damage_named(path, None), zipfile.ZipFile(path) as archive:
        entries = archive.infolist()
    return {each.filename: each for each in entries if not (each.is_dir() or each.filename.startswith("__MACOSX/"))}


class Entry:
    def __init__(self, path: str, info: zipfile.ZipInfo) -> None:
        if info.flag_bits & 1 or info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise UnsupportedError(
                f"{path}: {info.filename} is encrypted, or neither stored nor deflated; unpack it with unzip"
            )
        self.path, self.info = path, info
        self.is_stored = info.compress_type == zipfile.ZIP_STORED
        with _damage_named(path, info.filename), open(path, "rb") as file:
            file.seek(info.header_offset + 26)
            self.offset: int = info.header_offset + 30 + sum(struct.unpack("<HH", file.read(4)))
            if self.offset + info.compress_size > file.seek(0, 2):
                raise EOFError

    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _damage_named(self.path, self.info.filename), zipfile.ZipFile(self.path) as archive:
            with archive.open(self.info) as content:
                yield content

    def verify(self) -> None:
        """Holds a stored entry to its CRC, on the host."""
        with self.open() as content:
            while content.read(1 << 20):
                pass

    def as_gzip(self) -> bytearray:
        """A deflated entry as a member of gzip, whose decoder then checks the CRC and the size."""
        member = bytearray(10 + self.info.compress_size + 8)
        member[:3] = b"\x1f\x8b\x08"
        with open(self.path, "rb") as file:
            file.seek(self.offset)
            file.readinto(memoryview(member)[10:-8])
        member[-8:] = struct.pack("<II", self.info.CRC, self.info.file_size % 2**32)
        return member
