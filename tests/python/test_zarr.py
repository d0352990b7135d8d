import asyncio
import itertools
import pickle

import numcodecs
import numpy as np
import pytest
import zarr
from support import check_selections, on_host, random_index, random_values
from zarr import codecs
from zarr.codecs import numcodecs as wrapped
from zarr.storage import LocalStore, MemoryStore, ZipStore

import cudec
import cudec.zarr

pytestmark = [
    pytest.mark.filterwarnings("ignore:.*(Numcodecs codecs|Zarr V3 specification)"),
    pytest.mark.filterwarnings("error:zarr-python's own codecs"),
]

DTYPES = ["u1", "?", "i2", "f2", "u4", "f4", "i8", "f8", "c8", "c16", "M8[s]", "U3", "S5"]


def pick(random, choices):
    return choices[random.integers(len(choices))]


def random_settings(random, encodable=False):
    shape = tuple(random.integers(1, 30, random.integers(0, 4)).tolist())
    chunks = tuple(int(random.integers(max(1, length // 4), length + 4)) for length in shape)
    dtype = np.dtype(pick(random, DTYPES))
    fill_value = pick(random, [None, random_values(random, (), dtype)[()]])
    settings = {"shape": shape, "chunks": chunks, "dtype": dtype, "fill_value": fill_value}
    if random.integers(2):
        dtype = dtype.newbyteorder(pick(random, "<>"))
        compressors = [None, numcodecs.Zstd(checksum=True), numcodecs.LZ4()]
        if not encodable:
            blosc = numcodecs.Blosc(pick(random, ["lz4", "zstd", "blosclz"]), 5, int(random.integers(3)))
            compressors += [blosc, blosc, numcodecs.Zlib(), numcodecs.GZip()]
        filters = [numcodecs.Shuffle(dtype.itemsize)] * int(random.integers(2))
        if dtype.kind in "iu" and dtype.isnative:
            filters.insert(0, numcodecs.Delta(dtype.str))
        return settings | {
            "zarr_format": 2,
            "dtype": dtype,
            "order": pick(random, "CF"),
            "filters": filters or None,
            "compressors": pick(random, compressors),
        }
    compressors = [[], [codecs.ZstdCodec()], [wrapped.Shuffle(elementsize=1), codecs.ZstdCodec(), codecs.Crc32cCodec()]]
    if not encodable:
        compressors += [[codecs.BloscCodec(shuffle="bitshuffle")], [codecs.GzipCodec()]]
    if shape and random.integers(2):
        shard = tuple(each * int(random.integers(1, 4)) for each in chunks)
        settings["shards"] = {"shape": shard, "index_location": pick(random, ["start", "end"])}
    return settings | {
        "filters": [codecs.TransposeCodec(order=random.permutation(len(shape)).tolist())] * int(random.integers(2)),
        "serializer": codecs.BytesCodec(endian=pick(random, ["little", "big"])),
        "compressors": pick(random, compressors),
    }


def write_some(random, array):
    """Some chunks and shards are left missing."""
    for index in (random_index(random, array.shape, is_plain=True) for _ in range(3)):
        shape = np.empty(array.shape)[index].shape
        array[index] = random_values(random, shape, array.dtype)


def with_pipeline(device):
    return zarr.config.set({"codec_pipeline.path": "cudec.zarr.Pipeline", "codec_pipeline.device": device})


@pytest.mark.parametrize("seed", range(60))
def test_selections_are_those_of_zarr_python(seed, device, tmp_path):
    random = np.random.default_rng(seed)
    store = MemoryStore() if seed % 3 == 0 else tmp_path
    theirs = zarr.create_array(store, name="group/a", **random_settings(random))
    write_some(random, theirs)
    check_selections(random, cudec.open_array(store, "group/a", device=device), theirs, 4)


@pytest.mark.parametrize("seed", range(40))
def test_the_pipeline_reads_and_writes_as_zarr_python_does(seed, device, tmp_path):
    random = np.random.default_rng(seed)
    settings = random_settings(random, encodable=True)
    store = MemoryStore() if seed % 3 == 0 else tmp_path
    theirs = zarr.create_array(MemoryStore(), **settings)
    write_some(np.random.default_rng(seed), theirs)
    with with_pipeline(device):
        ours = zarr.create_array(store, **settings)
        assert isinstance(ours._async_array.codec_pipeline, cudec.zarr.Pipeline)
        write_some(np.random.default_rng(seed), ours)
        for index in (..., *(random_index(random, ours.shape, is_plain=True) for _ in range(4))):
            np.testing.assert_array_equal(ours[index], theirs[index])
        if ours.ndim:
            points = tuple(random.integers(0, length, 5) for length in ours.shape)
            np.testing.assert_array_equal(ours.vindex[points], theirs.vindex[points])
            np.testing.assert_array_equal(ours.oindex[points], theirs.oindex[points])
    np.testing.assert_array_equal(zarr.open_array(store)[...], theirs[...])


def test_the_pipeline_itself_decodes_and_encodes(device, monkeypatch):
    for method in ("decode", "encode"):
        monkeypatch.setattr(codecs.ZstdCodec, method, None)
    values = np.arange(1000)

    async def on_another_loop(store):
        return await (await zarr.api.asynchronous.open_array(store=store)).getitem(slice(None))

    with with_pipeline(device):
        for shards in (None, (500,)):
            array = zarr.create_array(store := MemoryStore(), data=values, chunks=(100,), shards=shards)
            assert array[[1, 777]].tolist() == [1, 777]
            assert (asyncio.run(on_another_loop(store)) == values).all()


@pytest.mark.parametrize("shuffle", ["noshuffle", "shuffle"])
def test_the_pipeline_writes_blosc_that_zarr_python_reads(device, shuffle, monkeypatch):
    values = np.arange(50_000) // 3
    with monkeypatch.context() as patched, with_pipeline(device):
        patched.setattr(codecs.BloscCodec, "encode", None)
        compressor = codecs.BloscCodec(cname="lz4hc", shuffle=shuffle)
        zarr.create_array(store := MemoryStore(), data=values, chunks=(20_000,), compressors=compressor)
    np.testing.assert_array_equal(zarr.open_array(store)[...], values)


def test_the_pipeline_warns_of_what_it_leaves_to_zarr_python(device):
    with with_pipeline(device):
        with pytest.warns(match="own codecs.*no fixed size"):
            assert zarr.create_array({}, data=np.array(["a", "bc"], "T"))[:].tolist() == ["a", "bc"]
        with pytest.warns(match="does not write blosc"):
            array = zarr.create_array({}, data=np.arange(9), compressors=codecs.BloscCodec())
        assert array[:].tolist() == list(range(9))
        with pytest.warns(match="lossy"):
            array = zarr.create_array({}, data=np.array([1.001]), filters=wrapped.BitRound(keepbits=3))
        assert array[0] == cudec.open_array(array, device="cpu")[0] == 1


def test_the_pipeline_fills_cupy_arrays(gpu, tmp_path):
    cupy = pytest.importorskip("cupy")
    values = np.arange(6000, dtype="f4").reshape(60, 100)
    zarr.create_array(tmp_path / "sharded", data=values, chunks=(7, 9), shards=(21, 27))
    with with_pipeline(gpu), zarr.config.enable_gpu():
        array = zarr.create_array(tmp_path / "plain", shape=values.shape, dtype="f4", chunks=(16, 32))
        array[:] = cupy.asarray(values)
        for found in (array[3:, ::2], zarr.open_array(tmp_path / "sharded")[3:, ::2]):
            assert isinstance(found, cupy.ndarray)
            assert (found.get() == values[3:, ::2]).all()
    assert (zarr.open_array(tmp_path / "plain")[:] == values).all()


def test_large_chunks_in_several_batches(device, tmp_path):
    values = np.random.default_rng(1).integers(0, 1 << 20, (1500, 2100), "u4")
    zarr.create_array(tmp_path, data=values, chunks=(700, 1024))
    array = cudec.open_array(tmp_path, device=device, max_bytes=values.nbytes)
    assert (on_host(array[...]) == values).all()


def test_paths_names_and_pickles(device, tmp_path, monkeypatch):
    with ZipStore(tmp_path / "a.zip", mode="w") as store:
        zarr.create_array(store, data=np.arange(9), chunks=(2,))
    for name in ("one", "deep/two"):
        zarr.create_array(LocalStore(tmp_path / "group"), name=name, data=np.arange(9), chunks=(2,))
    monkeypatch.chdir(tmp_path)
    places = [("a.zip", None), ("group/one", None), ("group", "deep/two"), (zarr.open_group("group"), "one")]
    for place in places:
        assert on_host(pickle.loads(pickle.dumps(cudec.open_array(*place, device=device)))[7:]).tolist() == [7, 8]
    with pytest.raises(KeyError, match="deep/two, one"):
        cudec.open_array("group", "three", device=device)
    with pytest.raises(FileNotFoundError):
        cudec.open_array("missing", device=device)


@pytest.mark.parametrize("index", [9, -10, (0, 0), (..., ...), [1], True, 1.0])
def test_bad_indexes(index):
    with pytest.raises(IndexError):
        cudec.open_array(zarr.array(np.arange(9)), device="cpu")[index]


def test_what_is_unsupported_is_named(tmp_path):
    cases = {
        "bz2": {"data": np.arange(9), "zarr_format": 2, "compressors": numcodecs.BZ2()},
        "delta": {"data": np.arange(9.0), "zarr_format": 2, "filters": [numcodecs.Delta("f8")]},
        "no fixed size": {"data": np.array(["a"], "T")},
    }
    for message, settings in cases.items():
        with pytest.raises(cudec.UnsupportedError, match=message):
            cudec.open_array(zarr.create_array({}, **settings), device="cpu")
    with pytest.raises(MemoryError, match="max_bytes"):
        cudec.open_array(zarr.create_array({}, shape=(2**25, 2**25), chunks=(9, 9), dtype="f8"), device="cpu")[...]


@pytest.mark.parametrize(("shards", "is_local"), list(itertools.product([None, (400,)], [True, False])))
def test_damage_names_the_store_and_the_key(shards, is_local, device, tmp_path):
    settings = {"chunks": (100,), "shards": shards, "compressors": codecs.ZstdCodec(checksum=True)}
    zarr.create_array(tmp_path, data=np.arange(1200), **settings)
    store = LocalStore(tmp_path) if is_local else zarr.storage.WrapperStore(LocalStore(tmp_path))
    (tmp_path / "c/0").unlink()
    whole = (path := tmp_path / "c/2").read_bytes()
    array = cudec.open_array(store, device=device)
    for content in (whole[:-3], whole[:30] + b"?" + whole[31:], b""):
        path.write_bytes(content)
        with pytest.raises(cudec.DecodeError) as caught:
            array[:]
        assert str(tmp_path) in caught.value.path
        assert caught.value.key.startswith("c/2")
        assert int(array[401]) == float(array[401]) == 401
        with with_pipeline(device), pytest.raises(cudec.DecodeError, match="c/2"):
            zarr.open_array(store, mode="r")[:]
