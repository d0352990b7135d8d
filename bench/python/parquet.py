"""Times the Parquet reader on TPC-H's `lineitem`, beside pyarrow, and checks every column.

It needs tpchgen-cli, pyarrow and CuPy. docs/performance/parquet.md gives the method.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import cudec
from cudec import _native
from cudec._footer import Footer


def seconds(work: Callable[[], object], runs: int) -> float:
    """The median, after a warm-up. Freeing a result is not timed."""
    times = []
    for _ in range(runs + 1):
        cupy.cuda.runtime.deviceSynchronize()
        start = time.perf_counter()
        result = work()
        cupy.cuda.runtime.deviceSynchronize()
        times.append(time.perf_counter() - start)
        del result
    return statistics.median(times[1:])


def from_device_memory(path: Path, runs: int) -> float:
    """One call of `cudec_parquet_read` on all row groups, with a pool that keeps its memory."""
    footer = Footer(str(path), None)
    schema, chunks = footer.compile(footer.schema), footer.chunks.ravel()
    rows, counts, codecs = footer.rows.tolist(), chunks["num_values"].tolist(), chunks["codec"].tolist()
    runtime = cupy.cuda.runtime
    pool, threshold = runtime.deviceGetMemPool(0), runtime.cudaMemPoolAttrReleaseThreshold
    with _native.Call(0) as call:
        stored = call.fetch(_native.Batch(footer.file, chunks["offset"].copy(), chunks["size"].copy()))

        def read() -> object:
            columns, cause, *_ = _native.read_chunks(call, schema, rows, stored, counts, codecs, 0)
            if columns is None:
                raise RuntimeError(cause)
            return columns

        before = runtime.memPoolGetAttribute(pool, threshold)
        runtime.memPoolSetAttribute(pool, threshold, 1 << 40)
        taken = seconds(read, runs)
        runtime.memPoolSetAttribute(pool, threshold, before)
    return taken


def upload_seconds(size: int, runs: int) -> float:
    """At best: one copy, from pinned memory."""
    source = np.frombuffer(cupy.cuda.alloc_pinned_memory(size), np.uint8, size)
    target = cupy.empty(size, np.uint8)
    return seconds(lambda: target.set(source), runs)


def measure(name: str, path: Path, runs: int) -> Any:
    """Returns the file's table."""
    ours = cudec.read_parquet(path)
    size, schema = ours.nbytes, ours.schema
    expected = pq.read_table(path, schema=schema)
    if ours.to_pyarrow() != expected:
        raise RuntimeError(f"{name} is read wrongly")
    del ours
    on_host = seconds(lambda: pq.read_table(path, schema=schema), runs)
    figures = {
        "from device memory": from_device_memory(path, runs),
        "read_parquet": seconds(lambda: cudec.read_parquet(path), runs),
        "pyarrow": on_host,
        "pyarrow and an upload": on_host + upload_seconds(size, runs),
    }
    speeds = (f"{what} {size / taken / 1e9:.3g}" for what, taken in figures.items())
    print(f"{name}, {path.stat().st_size / 1e9:.2f} to {size / 1e9:.2f} GB:", *speeds, sep="  ", flush=True)
    return expected


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", default="2.5", help="TPC-H's scale factor")
    parser.add_argument("--runs", type=int, default=5, help="timed calls per figure")
    chosen = parser.parse_args()
    print(f"GB/s of Arrow output. pyarrow {pa.__version__} has {pa.cpu_count()} threads.")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "lineitem.parquet")
        for codec, option in (("snappy", "SNAPPY"), ("zstd", "ZSTD(1)")):
            options = [f"--scale-factor={chosen.scale}", "--tables=lineitem", f"--compression={option}"]
            subprocess.run(["tpchgen-cli", "parquet", *options, "--output-dir", folder], check=True)
            table = measure(f"tpchgen-cli, {codec}", path, chosen.runs)
            pq.write_table(table, path, compression=codec)
            measure(f"pyarrow, {codec}", path, chosen.runs)
            path.unlink()


if __name__ == "__main__":
    main()
