import os
import signal

import dask.array
import distributed
import h5py
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zarr

import cudec

VALUES = np.random.default_rng(0).integers(0, 1000, (240, 300))


@pytest.fixture(scope="module")
def client():
    settings = {"n_workers": 2, "threads_per_worker": 2, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.LocalCluster(**settings) as cluster, distributed.Client(cluster) as made:
        yield made


def lazily(path, device):
    if device == "cuda":
        pytest.importorskip("cupy")
    return dask.array.from_array(cudec.open_array(path, device=device), chunks=(60, 100))


def test_workers_read_the_row_groups_of_a_parquet_file(client, device, tmp_path):
    expected = pa.table({"a": VALUES.ravel()})
    pq.write_table(expected, tmp_path / "a.parquet", 30_000)
    read = dask.delayed(cudec.read_parquet)
    parts = client.compute([read(tmp_path / "a.parquet", row_groups=[group], device=device) for group in range(3)])
    assert pa.concat_tables(part.to_pyarrow() for part in client.gather(parts)) == expected


def test_a_cluster_computes_on_it(client, device, tmp_path):
    zarr.create_array(tmp_path / "a.zarr", data=VALUES, chunks=(30, 50), shards=(120, 100))
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("a", data=VALUES, chunks=(30, 50), compression="gzip")
    one, other = lazily(tmp_path / "a.zarr", device), lazily(tmp_path / "a.h5", device)
    assert int(one.sum().compute()) == VALUES.sum()
    assert one[50:130, ::7].compute().tolist() == VALUES[50:130, ::7].tolist()
    assert (one * 2 - other).max(axis=0).compute().tolist() == VALUES.max(axis=0).tolist()
    places = client.gather(client.compute([part.device for part in one.to_delayed().ravel()]))
    assert {place[: len(device)] for place in places} == {device}


def test_a_worker_is_killed_midway(client, device, tmp_path):
    zarr.create_array(tmp_path / "a.zarr", data=VALUES, chunks=(30, 50))
    marker = tmp_path / "killed"

    def die_once(block, block_id=None):
        if block_id == (2, 1) and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    array = lazily(tmp_path / "a.zarr", device)
    assert int(array.map_blocks(die_once, meta=array._meta).sum().compute()) == VALUES.sum()
    assert marker.exists()
