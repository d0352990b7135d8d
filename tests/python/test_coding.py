import gzip
import pickle
import struct
import zlib
from concurrent.futures import ThreadPoolExecutor

import numcodecs
import numpy as np
import pyarrow as pa
import pytest
from support import text

import cudec


def arrow(name):
    return (
        lambda plain: pa.compress(plain, name, asbytes=True),
        lambda stream, size: pa.decompress(stream, size, name, asbytes=True),
    )


LIBRARIES = {
    "zstd": arrow("zstd"),
    "lz4-frame": arrow("lz4"),
    "lz4-block": arrow("lz4_raw"),
    "snappy-raw": arrow("snappy"),
    "lz4-sized": (numcodecs.LZ4().encode, lambda stream, _: bytes(numcodecs.LZ4().decode(stream))),
    "gzip": (gzip.compress, lambda stream, _: gzip.decompress(stream)),
    "zlib": (zlib.compress, lambda stream, _: zlib.decompress(stream)),
    "blosc": (numcodecs.Blosc().encode, None),
}
WITH_MAGIC = ["zstd", "lz4-frame", "gzip", "zlib", "blosc"]
PLAINS = [text(size, size) for size in (1, 100, 70_001, 4096, 1_500_000, 13)]


def uploaded(streams, device):
    return cudec.decompress(streams, "copy", device=device)


def contents(batch):
    return [bytes(chunk) for chunk in batch]


@pytest.mark.parametrize("codec", LIBRARIES)
def test_decodes_what_libraries_write(codec, device):
    streams = [LIBRARIES[codec][0](plain) for plain in PLAINS]
    there = uploaded(streams, device)
    for data in (streams, there, list(there)):
        assert contents(cudec.decompress(data, codec, device=device)) == PLAINS
        assert contents(cudec.decompress(data, codec, sizes=list(map(len, PLAINS)), device=device)) == PLAINS
    assert bytes(cudec.decompress(streams[2], codec, device=device)) == PLAINS[2]


@pytest.mark.parametrize("codec", [name for name, (_, decode) in LIBRARIES.items() if decode])
def test_libraries_decode_what_it_writes(codec, device):
    streams = contents(cudec.compress(PLAINS, codec, device=device))
    assert [LIBRARIES[codec][1](stream, len(plain)) for stream, plain in zip(streams, PLAINS, strict=True)] == PLAINS
    assert len(streams[4]) < len(PLAINS[4]) * 0.7


def test_a_chain_is_its_stages(device):
    values = np.arange(50_000, dtype="u4") * 3
    stream = bytes(cudec.compress(values, "delta:u32,shuffle:4,zstd", device=device))
    for stage in (numcodecs.Zstd(), numcodecs.Shuffle(4), numcodecs.Delta("u4")):
        stream = stage.decode(stream)
    assert stream.tobytes() == values.tobytes()


def test_a_codec_for_each_chunk_by_name_or_by_magic(device):
    streams = [LIBRARIES[codec][0](plain) for codec, plain in zip(WITH_MAGIC, PLAINS, strict=False)]
    streams[1] = struct.pack("<II3s", 0x184D2A53, 3, b"abc") + streams[1]
    for data in (streams, uploaded(streams, device)):
        assert contents(cudec.decompress(data, WITH_MAGIC, device=device)) == PLAINS[:5]
        assert contents(cudec.decompress(data, device=device)) == PLAINS[:5]
    with pytest.raises(cudec.DecodeError, match="chunk 1: unknown_magic.*must name"):
        cudec.decompress([streams[0], b"no format's magic"], device=device)
    mixed = ["copy", "zstd", "copy"]
    assert (
        contents(cudec.decompress(cudec.compress(PLAINS[:3], mixed, device=device), mixed, device=device)) == PLAINS[:3]
    )


def test_nothing_is_a_batch_too(device):
    assert len(cudec.decompress([], device=device)) == len(cudec.compress([], "zstd", device=device)) == 0
    assert contents(cudec.decompress([b"", b""], "zstd", device=device)) == [b"", b""]
    assert bytes(cudec.decompress(cudec.compress(b"", "zstd", device=device), device=device)) == b""


def test_a_dictionary(device):
    writer = zlib.compressobj(zdict=PLAINS[3])
    stream = writer.compress(PLAINS[3][::2]) + writer.flush()
    assert bytes(cudec.decompress(stream, dictionary=PLAINS[3], device=device)) == PLAINS[3][::2]
    with pytest.raises(cudec.DecodeError, match="missing_dictionary"):
        cudec.decompress(stream, device=device)


def test_a_checksum_is_written_if_asked_for(device):
    stream = bytearray(bytes(cudec.compress(PLAINS[2], "zstd", checksum=True, device=device)))
    assert len(stream) == cudec.compress(PLAINS[2], "zstd", device=device).nbytes + 4
    stream[-1] ^= 1
    with pytest.raises(cudec.DecodeError, match="checksum_mismatch"):
        cudec.decompress(stream, device=device)


def test_each_kind_of_out(device):
    streams = cudec.compress(PLAINS, "lz4-block", device=device)
    for data in (streams, contents(streams)):
        out = uploaded([bytes(len(plain)) for plain in PLAINS], device)
        assert cudec.decompress(data, "lz4-block", out=out, device=device) is out
        assert contents(out) == PLAINS

        roomy = list(uploaded([b"." * (len(plain) + 2) for plain in PLAINS], device))
        assert contents(cudec.decompress(data, "lz4-block", out=roomy, device=device)) == PLAINS
        assert contents(roomy) == [plain + b".." for plain in PLAINS]

        whole = uploaded(b"." * (out.data.nbytes + 1), device)
        assert contents(cudec.decompress(data, "lz4-block", out=whole, device=device)) == PLAINS
        assert bytes(whole) == b"".join(PLAINS) + b"."
    assert bytes(cudec.decompress(streams[1], "lz4-block", out=whole, device=device)) == PLAINS[1]


def test_long_chunks_serve_again_with_new_content(device):
    data, out = (uploaded([bytes(4)] * 3000, device) for _ in range(2))
    for seed in range(3):
        cudec.decompress(plain := text(12_000, seed), "copy", out=data.data, device=device)
        assert bytes(cudec.decompress(data, "copy", out=out, device=device).data) == plain


def test_bad_chunks_are_named_or_returned(device):
    good = zlib.compress(PLAINS[1])
    streams = [good, good[:-1] + b"?", good, good[:20]]
    with pytest.raises(cudec.DecodeError) as caught:
        cudec.decompress(streams, "zlib", device=device)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.index, error.cause) == (1, "checksum_mismatch")
    results = cudec.decompress(streams, "zlib", errors="return", device=device)
    assert contents(results[::2]) == [PLAINS[1]] * 2
    assert [(each.index, each.cause) for each in results[1::2]] == [(1, "checksum_mismatch"), (3, "truncated")]
    assert cudec.decompress(good[:20], "zlib", errors="return", device=device).cause == "truncated"
    for size, cause in ((99, "output_full"), (101, "size_mismatch")):
        assert cudec.decompress(good, "zlib", sizes=size, errors="return", device=device).cause == cause


def test_declared_sizes_are_held_to_a_limit(device):
    liar = b"\xff\xff\xff\xff\x07\x00a"
    good = pa.compress(PLAINS[1], "snappy", asbytes=True)
    results = cudec.decompress([liar, good, liar], "snappy-raw", errors="return", device=device)
    assert (results[0].cause, bytes(results[1]), results[2].cause) == ("over_budget", PLAINS[1], "over_budget")
    with pytest.raises(cudec.DecodeError, match="over_budget.*max_bytes"):
        cudec.decompress(good, "snappy-raw", max_bytes=99, device=device)
    zeros = pa.compress(bytes(100 << 20), "zstd", asbytes=True)
    assert cudec.decompress(zeros, device=device).nbytes == 100 << 20


def test_a_chain_whose_size_query_needs_much_scratch(device):
    values = np.arange(9_000_000, dtype="u4")
    stream = cudec.compress(values, "leb128:u32,lz4-frame", device=device)
    assert bytes(cudec.decompress(stream, "leb128:u32,lz4-frame", device=device)) == values.tobytes()


@pytest.mark.parametrize(
    ("arguments", "kind", "message"),
    [
        ({"codec": "zsdt"}, ValueError, "zsdt.*zstd"),
        ({"codec": ["zstd"] * 3}, ValueError, "2 inputs and 3 codecs"),
        ({"sizes": [1, 2, 3]}, ValueError, "2 inputs and 3 sizes"),
        ({"codec": 3}, TypeError, "description"),
        ({"sizes": -1}, ValueError, "not negative"),
        ({"sizes": [2**62, 2**62]}, MemoryError, "bytes"),
        ({"out": [bytearray(9)]}, ValueError, "2 inputs and 1 outputs"),
        ({"out": [bytearray(3)] * 2, "sizes": 4}, ValueError, "smaller"),
        ({"out": bytearray(7)}, ValueError, "out has 7 bytes"),
        ({"out": bytes(8)}, ValueError, "read-only"),
        ({"out": np.zeros(16, "u1")[::2]}, ValueError, "contiguous"),
        ({"out": np.zeros((2, 4), "u1").T}, ValueError, "contiguous"),
        ({"out": np.empty(8, object)}, TypeError, "objects"),
        ({"data": ["text", "text"]}, TypeError, "str is no buffer"),
        ({"device": "gpu"}, ValueError, "cuda:N"),
        ({"errors": "ignore"}, ValueError, "return"),
        ({"stream": 7}, ValueError, "no stream"),
    ],
)
def test_bad_arguments(arguments, kind, message):
    with pytest.raises(kind, match=message):
        cudec.decompress(**{"data": [b"abcd"] * 2, "codec": "copy", "device": "cpu"} | arguments)


def test_levels_and_dictionaries(device):
    plain = b" ".join(str(number * number % 1009).encode() for number in range(5000)) + bytes(text(30_000))
    sizes = []
    for level in (cudec.ENTROPY_ONLY, 0, 9):
        stream = cudec.compress(plain, "shuffle:1,zlib", level=level, device=device).tobytes()
        assert zlib.decompress(stream) == plain
        sizes.append(len(stream))
    assert sizes[0] > sizes[1] > sizes[2]
    known = plain[:2000]
    stream = cudec.compress(known[:900], "zlib", dictionary=known, device=device).tobytes()
    assert len(stream) < 100
    assert zlib.decompressobj(zdict=known).decompress(stream) == known[:900]


def test_what_cannot_be_coded(device):
    with pytest.raises(ValueError, match="level is 10"):
        cudec.compress(b"abc", "zstd", level=10, device=device)
    with pytest.raises(ValueError, match="takes no level"):
        cudec.compress(b"abc", "vbyte", level=2, device=device)
    with pytest.raises(ValueError, match="invalid_parameter"):
        cudec.compress(b"abc", "lz4-block", level=cudec.ENTROPY_ONLY, device=device)
    with pytest.raises(ValueError, match="only decodes"):
        cudec.compress(b"abc", "lz4-parquet", device=device)
    with pytest.raises(ValueError, match="chunk 1.*partial_element"):
        cudec.compress([b"abcd", b"abc"], "delta:u32", device=device)
    both = uploaded(b"abcd", device)
    with pytest.raises(ValueError, match="overlaps"):
        cudec.decompress(both, "copy", out=both, device=device)


def test_threads_share_it(device):
    def round_trip(seed):
        plains = [text(3000 * seed, seed + i) for i in range(9)]
        return contents(cudec.decompress(cudec.compress(plains, "zstd", device=device), device=device)) == plains

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(round_trip, range(30)))
