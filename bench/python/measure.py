"""Times the Python package beside the C++ call, nvCOMP, zarr-python, TensorStore and h5py, and checks every byte.

docs/performance/python.md gives the method.
"""

import argparse
import csv
import functools
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import h5py
import numcodecs
import numpy as np
import pyarrow as pa
import tensorstore
import torch
import zarr

import cudec
import cudec.zarr

CHUNK_BYTES = 1 << 16
BULK = 16_384
TILE = 512  # of four-byte elements, so 1 MiB
TILES = 64  # along each axis
WRITERS: dict[str, tuple[str, Callable[[bytes], bytes]]] = {
    "lz4": ("lz4-block", lambda plain: pa.compress(plain, "lz4_raw", asbytes=True)),
    "snappy": ("snappy-raw", lambda plain: pa.compress(plain, "snappy", asbytes=True)),
    "zstd": ("zstd", lambda plain: pa.Codec("zstd", 3).compress(plain, asbytes=True)),
}


def seconds(work: Callable[[], object], runs: int, warms_up: bool = True) -> float:
    """The median. Freeing a result is not timed."""
    times = []
    for _ in range(runs + warms_up):
        start = time.perf_counter()
        result = work()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - start)
        del result
    return statistics.median(times[warms_up:])


def report(what: str, **figures: float) -> None:
    print(f"{what:34}", *(f"{name} {value:.4g}" for name, value in figures.items()), sep="  ", flush=True)


def upload(data: bytes) -> Any:
    return torch.frombuffer(bytearray(data), dtype=torch.uint8).cuda()


class Bulk:
    """A file's chunks of 64 KiB, repeated to make 1 GiB."""

    def __init__(self, file: Path, writer: str) -> None:
        plain = file.read_bytes()[: 4 << 20]
        self.codec, encode = WRITERS[writer]
        streams = [encode(plain[at : at + CHUNK_BYTES]) for at in range(0, len(plain), CHUNK_BYTES)]
        self.copies = BULK // len(streams)
        self.sizes = [len(each) for each in streams] * self.copies
        self.offsets = np.cumsum([0, *self.sizes])
        self.data = upload(b"".join(streams)).repeat(self.copies)
        self.plain = upload(plain)
        self.out = torch.zeros(BULK * CHUNK_BYTES, dtype=torch.uint8, device="cuda")

    def check(self, decoded: Any) -> None:
        if not (decoded.view(self.copies, -1) == self.plain).all():
            raise RuntimeError("the output is wrong")

    def into_out(self, data: Any, runs: int) -> float:
        inputs = cudec.Chunks(data, self.offsets)
        outputs = cudec.Chunks(self.out.zero_(), np.arange(BULK + 1) * CHUNK_BYTES)
        taken = seconds(lambda: cudec.decompress(inputs, self.codec, out=outputs), runs)
        self.check(self.out)
        return taken


def cpp_speeds(program: Path, corpus: Path) -> dict[tuple[str, str], float]:
    with tempfile.NamedTemporaryFile("r") as figures:
        options = ["--codecs", ",".join(WRITERS), "--shapes", "bulk", "--no-peer", "--csv", figures.name]
        subprocess.run([program, corpus, *options], check=True, stdout=subprocess.DEVNULL)
        rows = [row for row in csv.DictReader(figures) if row["measure"] == "cudec"]
    return {(row["codec"], row["data"]): float(row["value"]) for row in rows}


def time_batches(chosen: argparse.Namespace) -> None:
    cpp = cpp_speeds(chosen.cpp, chosen.corpus)
    for writer in WRITERS:
        ours, shares, pageable = [], [], []
        for file in sorted(chosen.corpus.iterdir()):
            bulk = Bulk(file, writer)
            ours.append(BULK * CHUNK_BYTES / 1e9 / bulk.into_out(bulk.data, chosen.runs))
            shares.append(100 * ours[-1] / cpp[writer, file.name])
            if writer == "lz4":
                pageable.append(len(bulk.data) / 1e9 / bulk.into_out(bulk.data.cpu().numpy(), chosen.runs))
        mean = statistics.geometric_mean
        report(f"{writer}, Chunks into out", gb_s=mean(ours), percent_of_cpp=mean(shares), least=min(shares))
        if pageable:
            report("lz4, from pageable memory", compressed_gb_s=mean(pageable), least=min(pageable))


def time_lists(chosen: argparse.Namespace) -> None:
    """Both find the sizes and allocate the outputs."""
    from nvidia import nvcomp

    bulk = Bulk(min(chosen.corpus.iterdir()), "lz4")
    tensors = [part.clone() for part in bulk.data.split(bulk.sizes)]
    own = list(cudec.Chunks(bulk.data, bulk.offsets))
    peer = nvcomp.Codec(algorithm="LZ4", bitstream_kind=nvcomp.BitstreamKind.RAW)
    theirs = nvcomp.as_arrays(tensors)
    decode = functools.partial(cudec.decompress, codec=bulk.codec)
    bulk.check(torch.cat([torch.from_dlpack(each) for each in decode(tensors)]))
    bulk.check(torch.cat([torch.from_dlpack(each).view(torch.uint8) for each in peer.decode(theirs)]))
    report(
        "lz4, a list of 16,384, in ms",
        tensors=1e3 * seconds(functools.partial(decode, tensors), chosen.runs),
        buffers=1e3 * seconds(functools.partial(decode, own), chosen.runs),
        nvcomp_arrays=1e3 * seconds(functools.partial(peer.decode, theirs), chosen.runs),
    )


def time_latency(chosen: argparse.Namespace) -> None:
    medians = []
    for file in sorted(chosen.corpus.iterdir()):
        plain = file.read_bytes()[:4096]
        stream, out = upload(WRITERS["lz4"][1](plain)), upload(bytes(4096))
        times = []
        for _ in range(1000):
            start = time.perf_counter()
            cudec.decompress(stream, "lz4-block", out=out)
            times.append(time.perf_counter() - start)
        if not torch.equal(out, upload(plain)):
            raise RuntimeError("the output is wrong")
        medians.append(1e6 * statistics.median(times))
    report("one chunk of 4 KiB, in us", mean=statistics.geometric_mean(medians), most=max(medians))


def tiles_of(corpus: Path) -> Any:
    content = b"".join(file.read_bytes()[: 4 << 20] for file in sorted(corpus.iterdir()))
    return np.frombuffer(content, np.int32).reshape(-1, TILE, TILE)


def places(tiles: Any) -> Iterator[tuple[int, int, int]]:
    """Each chunk's row and column, and the tile that it holds."""
    return ((at // TILES, at % TILES, at % len(tiles)) for at in range(TILES * TILES))


def write_zarr(folder: Path, tiles: Any, **settings: Any) -> None:
    shape = (TILES * TILE, TILES * TILE)
    array = zarr.create_array(folder, shape=shape, chunks=(TILE, TILE), dtype="i4", fill_value=0, **settings)
    streams: list[bytes] = []
    for row, column, tile in places(tiles):
        path = folder / array.metadata.encode_chunk_key((row, column))
        if len(streams) == tile:
            array.blocks[row, column] = tiles[tile]
            streams.append(path.read_bytes())
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(streams[tile])


def write_hdf5(path: Path, tiles: Any) -> None:
    with h5py.File(path, "w") as file:
        settings = {"chunks": (TILE, TILE), "shuffle": True, "compression": "gzip"}
        array = file.create_dataset("a", (TILES * TILE, TILES * TILE), "i4", **settings)
        streams: list[bytes] = []
        for row, column, tile in places(tiles):
            corner = (row * TILE, column * TILE)
            if len(streams) == tile:
                array[corner[0] : corner[0] + TILE, corner[1] : corner[1] + TILE] = tiles[tile]
                streams.append(array.id.read_direct_chunk(corner)[1])
            else:
                array.id.write_direct_chunk(corner, streams[tile])


def on_gpu(read: Callable[[Path], Any], path: Path) -> Any:
    return torch.as_tensor(read(path), device="cuda")


def compare(name: str, path: Path, tiles: Any, runs: int, **peers: Callable[[Path], Any]) -> None:
    """Each opens the array and reads it to a CUDA tensor. A peer's slow runs need no warm-up."""

    def ours() -> Any:
        return torch.from_dlpack(cudec.open_array(path)[...])

    first = seconds(ours, 1, warms_up=False)
    expected = torch.from_numpy(tiles.copy()).cuda()[[tile for _, _, tile in places(tiles)]]
    if not torch.equal(ours().view(TILES, TILE, TILES, TILE).transpose(1, 2), expected.view(TILES, TILES, TILE, TILE)):
        raise RuntimeError("the output is wrong")
    taken = seconds(ours, runs)
    figures = {"first_s": first, "s": taken}
    for peer, read in peers.items():
        figures[f"{peer}_s"] = seconds(functools.partial(on_gpu, read, path), 1 if peer == "h5py" else 3, False)
        figures[f"times_{peer}"] = figures[f"{peer}_s"] / taken
    report(name, **figures)


def through_pipeline(folder: Path) -> Any:
    with zarr.config.set({"codec_pipeline.path": "cudec.zarr.Pipeline"}), zarr.config.enable_gpu():
        return zarr.open_array(folder)[...]


def through_tensorstore(folder: Path, driver: str) -> Any:
    return tensorstore.open({"driver": driver, "kvstore": f"file://{folder}"}).result().read().result()


def time_zarr(chosen: argparse.Namespace) -> None:
    tiles = tiles_of(chosen.corpus)
    kinds: dict[str, tuple[str, dict[str, Any]]] = {
        "Zarr 3, Zstandard": ("zarr3", {}),
        "Zarr 2, Blosc LZ4": ("zarr", {"zarr_format": 2, "compressors": numcodecs.Blosc()}),
    }
    for name, (driver, settings) in kinds.items():
        with tempfile.TemporaryDirectory() as work:
            write_zarr(folder := Path(work), tiles, **settings)
            compare(
                name,
                folder,
                tiles,
                chosen.runs,
                zarr=lambda path: zarr.open_array(path)[...],
                tensorstore=functools.partial(through_tensorstore, driver=driver),
                pipeline=through_pipeline,
            )


def time_hdf5(chosen: argparse.Namespace) -> None:
    tiles = tiles_of(chosen.corpus)
    with tempfile.TemporaryDirectory() as work:
        write_hdf5(path := Path(work, "a.h5"), tiles)
        compare("HDF5, shuffle and gzip", path, tiles, chosen.runs, h5py=lambda path: h5py.File(path)["a"][...])


def main() -> None:
    suites = {
        "batches": time_batches,
        "lists": time_lists,
        "latency": time_latency,
        "zarr": time_zarr,
        "hdf5": time_hdf5,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of uncompressed files, 4 MiB or more each")
    parser.add_argument("--cpp", type=Path, default=Path("build/test/bin/cudec_bench"), help="the C++ benchmark")
    parser.add_argument("--suites", nargs="+", choices=suites, default=list(suites))
    parser.add_argument("--runs", type=int, default=5)
    chosen = parser.parse_args()
    print(torch.cuda.get_device_name())
    for name in chosen.suites:
        suites[name](chosen)


if __name__ == "__main__":
    main()
