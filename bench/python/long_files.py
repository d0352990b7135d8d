"""Times `cudec -t` on one long gzip member and one long Zstandard frame, beside `gzip`, rapidgzip and `zstd`.

docs/performance/streams.md gives the method.
"""

import argparse
import os
import struct
import subprocess
import tempfile
import time
import zlib
from pathlib import Path


def write_gzip(path: Path, unit: bytes, copies: int) -> None:
    """Each copy ends with a flush, so that zlib need only compress one."""
    packer = zlib.compressobj(6, wbits=-15, memLevel=9)
    blocks = packer.compress(unit) + packer.flush(zlib.Z_SYNC_FLUSH)
    checksum = 0
    with path.open("wb") as file:
        file.write(bytes([0x1F, 0x8B, 8, 0, 0, 0, 0, 0, 0, 3]))
        for _ in range(copies):
            file.write(blocks)
            checksum = zlib.crc32(unit, checksum)
        file.write(packer.flush() + struct.pack("<II", checksum, len(unit) * copies % 2**32))


def write_zstd(path: Path, unit: bytes, copies: int) -> None:
    with subprocess.Popen(["zstd", "-q", "-3", "-T0", "-o", path], stdin=subprocess.PIPE) as packer:
        assert packer.stdin is not None
        packer.stdin.writelines([unit] * copies)
    if packer.returncode != 0:
        raise subprocess.CalledProcessError(packer.returncode, packer.args)


def report(command: list[str], path: Path) -> None:
    start = time.perf_counter()
    subprocess.run([*command, path], check=True, stdout=subprocess.DEVNULL)
    print(f"{time.perf_counter() - start:6.2f} s ", *command, path.name, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of uncompressed files")
    parser.add_argument("--gibibytes", type=int, default=8, help="the least that each file decodes to")
    chosen = parser.parse_args()
    unit = b"".join(path.read_bytes() for path in sorted(chosen.corpus.iterdir()))
    copies = -(-(chosen.gibibytes << 30) // len(unit))
    ours = ["cudec", "-t", "-q", "--memory", "2GiB"]
    rapidgzip = ["rapidgzip", "-t", "--verify", "-P", str(len(os.sched_getaffinity(0)))]
    with tempfile.TemporaryDirectory() as folder:
        gzip, zstd = Path(folder, "long.gz"), Path(folder, "long.zst")
        write_gzip(gzip, unit, copies)
        write_zstd(zstd, unit, copies)
        for command, path in [(ours, gzip), (ours, zstd), (rapidgzip, gzip), (["zstd", "-tq"], zstd)]:
            report(command, path)
        report(["gzip", "-t"], gzip)


if __name__ == "__main__":
    main()
