import pickle
import zlib

import h5py
import numpy as np
import pytest
from support import check_selections, on_host, random_index, random_values

import cudec

DTYPES = ["u1", "?", "<i2", ">i2", "f2", ">f4", "<f4", ">u8", "f8", ">c8", "S5", [("a", "<i4"), ("b", ">f8")]]


@pytest.mark.parametrize("seed", range(100))
def test_selections_are_those_of_h5py(seed, device, tmp_path):
    random = np.random.default_rng(seed)
    shape = tuple(random.integers(1, 40, random.integers(0, 4)).tolist())
    dtype = np.dtype(DTYPES[seed % len(DTYPES)])
    settings = {"fillvalue": random_values(random, (), dtype)} if random.integers(2) and dtype.kind in "iuf" else {}
    if shape and random.integers(4):
        settings |= {
            "chunks": tuple(int(random.integers(max(1, length // 4), length + 1)) for length in shape),
            "maxshape": tuple([None, length, length, length + 50][random.integers(4)] for length in shape),
            "compression": [None, "gzip", "gzip"][random.integers(3)],
            "shuffle": bool(random.integers(2)),
            "fletcher32": bool(random.integers(2)),
        }
    path = tmp_path / "a.h5"
    versions = ["earliest", "latest"][random.integers(2)]
    with h5py.File(path, "w", libver=versions, userblock_size=[0, 0, 0, 1024][random.integers(4)]) as file:
        dataset = file.create_dataset("group/a", shape, dtype, **settings)
        for index in (random_index(random, shape, is_plain=True) for _ in range(random.integers(4))):
            dataset[index] = random_values(random, np.empty(shape)[index].shape, dtype)
    with h5py.File(path) as file:
        check_selections(random, cudec.open_array(path, device=device), file["group/a"], 4)


def test_each_chunk_has_its_own_filter_mask(device, tmp_path):
    values = np.arange(400, dtype="u4").reshape(4, 100)
    with h5py.File(tmp_path / "a.h5", "w") as file:
        dataset = file.create_dataset("a", (4, 100), "u4", chunks=(1, 100), compression="gzip", shuffle=True)
        for mask, row in enumerate(values):
            content = (row if mask & 1 else row.view("u1").reshape(-1, 4).T).tobytes()
            dataset.id.write_direct_chunk((mask, 0), content if mask & 2 else zlib.compress(content), mask)
    with h5py.File(tmp_path / "a.h5") as file:
        assert (file["a"][...] == values).all()
    assert (on_host(cudec.open_array(tmp_path / "a.h5", "a", device=device)[...]) == values).all()


def test_the_filters_of_plugins(device, tmp_path):
    plugins = pytest.importorskip("hdf5plugin")
    filters = [
        plugins.Blosc(),
        plugins.Zstd(),
        plugins.Bitshuffle(),
        plugins.Bitshuffle(16, "none"),
        plugins.Bitshuffle(0, "none"),
    ]
    values = np.arange(30_011, dtype="f4")
    for number, each in enumerate(filters):
        with h5py.File(path := tmp_path / f"{number}.h5", "w") as file:
            file.create_dataset("a", data=values, chunks=(5003,), **each)
        assert (on_host(cudec.open_array(path, device=device)[...]) == values).all()


def test_datasets_that_have_no_chunks(device, tmp_path):
    random = np.random.default_rng(0)
    values = random_values(random, (3, 333, 517), ">i4")
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file["large"] = values
        file["empty"] = np.zeros((0, 3))
        layout = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
        layout.set_layout(h5py.h5d.COMPACT)
        file.create_dataset("compact", data=values[0, :9], dcpl=layout)
        file["link"] = h5py.ExternalLink("other.h5", "a")
        with h5py.File(tmp_path / "other.h5", "w") as other:
            other["a"] = values[1]
    with h5py.File(path) as file:
        for name in file:
            check_selections(
                random, pickle.loads(pickle.dumps(cudec.open_array(path, name, device=device))), file[name], 3
            )


def test_what_is_unsupported_is_named(tmp_path):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        file.create_dataset("lzf", data=np.arange(9), compression="lzf")
        file["text"] = ["a", "bc"]
        narrow = h5py.h5t.STD_I32LE.copy()
        narrow.set_precision(24)
        h5py.h5d.create(file.id, b"narrow", narrow, h5py.h5s.create_simple((9,)))
    for name, message in {"lzf": r"32000 \(lzf\)", "text": "object", "narrow": "int32"}.items():
        with pytest.raises(cudec.UnsupportedError, match=f"a.h5.*{message}"):
            cudec.open_array(path, name, device="cpu")
    with pytest.raises(cudec.UnsupportedError, match="test_hdf5.py: it is neither HDF5"):
        cudec.open_array(__file__, device="cpu")
    with pytest.raises(KeyError, match="lzf, narrow, text"):
        cudec.open_array(path, device="cpu")


def test_damage_names_the_file_and_the_chunk(device, tmp_path):
    with h5py.File(path := tmp_path / "a.h5", "w") as file:
        dataset = file.create_dataset("a", data=np.arange(900).reshape(9, 100), chunks=(3, 50), fletcher32=True)
        offset = dataset.id.get_chunk_info_by_coord((3, 50)).byte_offset
    before = cudec.open_array(path, device=device)
    content = path.read_bytes()
    path.write_bytes(content[:offset] + b"?" + content[offset + 1 :] + b"\0")
    with pytest.raises(OSError, match="open it again"):
        before[0]
    with pytest.raises(cudec.DecodeError, match=r"a.h5: chunk \(3, 50\): checksum_mismatch"):
        cudec.open_array(path, device=device)[...]
