import gzip
import io
import os
import struct
import zipfile
import zlib

import pyarrow as pa
import pytest
from isal import igzip
from support import text
from zlib_ng import gzip_ng

import cudec

PLAIN = text(3_000_000)
PARTS = [PLAIN[at : at + 60_000] for at in range(0, len(PLAIN), 60_000)]


def frame(plain):
    return pa.compress(plain, "zstd", asbytes=True)


def unsized_frame(plain):
    sink = pa.BufferOutputStream()
    with pa.CompressedOutputStream(sink, "zstd") as stream:
        stream.write(plain)
    return sink.getvalue().to_pybytes()


def bgzf_member(plain):
    body = zlib.compress(plain, wbits=-15)
    header = b"\x1f\x8b\x08\x04\0\0\0\0\0\xff\x06\0BC\x02\0" + struct.pack("<H", len(body) + 25)
    return header + body + struct.pack("<II", zlib.crc32(plain), len(plain))


def zipped(method, names=("folder/", "folder/a")):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name in names:
            archive.writestr(name, b"" if name.endswith("/") else PLAIN)
    return content.getvalue()


SKIPPABLE = struct.pack("<II4s", 0x184D2A50, 4, b"size")
FILES = {
    "one.zst": lambda: frame(PLAIN),
    "frames.zst": lambda: b"".join(map(frame, PARTS)),
    "unsized.zst": lambda: b"".join(map(unsized_frame, PARTS)),
    "skippable.zst": lambda: b"".join(SKIPPABLE + frame(part) for part in PARTS),
    "frame.lz4": lambda: SKIPPABLE + pa.compress(PLAIN, "lz4", asbytes=True),
    # Each of these two writes one huge block.
    "igzip.gz": lambda: igzip.compress(PLAIN, 0),
    "zlib-ng.gz": lambda: gzip_ng.compress(PLAIN, 1),
    "members.gz": lambda: b"".join(map(gzip.compress, PARTS)),
    "blocked.gz": lambda: b"".join(map(bgzf_member, [*PARTS, b""])),
    "mixed.gz": lambda: b"".join(map(bgzf_member, PARTS[:-1])) + gzip.compress(PARTS[-1]) + bytes(99),
    "raw.snappy": lambda: pa.compress(PLAIN, "snappy", asbytes=True),
    "stored.zip": lambda: zipped(zipfile.ZIP_STORED),
    "deflated.zip": lambda: zipped(zipfile.ZIP_DEFLATED),
    os.fsdecode(b"\xff no suffix"): lambda: zlib.compress(PLAIN),
}


@pytest.mark.parametrize("name", FILES, ids=ascii)
def test_reads_a_file_and_refuses_a_cut_one(name, device, tmp_path):
    content = FILES[name]()
    (path := tmp_path / name).write_bytes(content)
    assert bytes(cudec.read(path, device=device)) == PLAIN
    with pytest.raises(cudec.DecodeError, match="over_budget"):
        cudec.read(path, device=device, max_bytes=len(PLAIN) - 1)
    path.write_bytes(content[:-1000])
    with pytest.raises(cudec.DecodeError) as caught:
        cudec.read(path, device=device)
    assert caught.value.path == str(path)


def test_a_named_codec(device, tmp_path):
    (path := tmp_path / "block").write_bytes(pa.compress(PLAIN, "lz4_raw", asbytes=True))
    assert bytes(cudec.read(path, "lz4-block", device=device)) == PLAIN
    assert bytes(cudec.read(path, "copy", device=device)) == path.read_bytes()
    with pytest.raises(cudec.DecodeError, match="unknown_magic"):
        cudec.read(path, device=device)


def test_damage_names_its_frame(device, tmp_path):
    members = [bytearray(bgzf_member(part)) for part in PARTS]
    members[7][-5] ^= 1
    (path := tmp_path / "a.gz").write_bytes(b"".join(members))
    with pytest.raises(cudec.DecodeError, match="a.gz: chunk 7: checksum_mismatch"):
        cudec.read(path, device=device)
    path.write_bytes(zipped(zipfile.ZIP_STORED).replace(PARTS[3], PARTS[4]))
    with pytest.raises(cudec.DecodeError, match="checksum_mismatch"):
        cudec.read(path, device=device)


def test_what_is_no_compressed_file(device, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "empty.gz").touch()
    (tmp_path / "two.zip").write_bytes(zipped(zipfile.ZIP_STORED, "ab"))
    (tmp_path / "bzip2.zip").write_bytes(zipped(zipfile.ZIP_BZIP2))
    failures = {
        "missing": (FileNotFoundError, "missing"),
        ".": (IsADirectoryError, None),
        "pipe": (OSError, "pipe"),
        "empty.gz": (cudec.DecodeError, "truncated"),
        "two.zip": (ValueError, "2 entries"),
        "bzip2.zip": (cudec.UnsupportedError, "unzip"),
    }
    for name, (kind, message) in failures.items():
        with pytest.raises(kind, match=message):
            cudec.read(tmp_path / name, device=device)
