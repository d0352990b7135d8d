"""`read_parquet` gives what pyarrow does, from the files of four writers."""

import base64
import ctypes
import datetime
import decimal
import pickle

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parquet_tables import check_equals_pyarrow, write_random_file

import cudec


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.parquet"


def test_random_files(device, path):
    for seed in range(150):
        print("seed", seed)
        write_random_file(path, seed)
        check_equals_pyarrow(path, device)


def orders(rows=130_000):
    """More rows than DuckDB has in a row group, and more strings than a dictionary takes."""
    random = np.random.default_rng(0)
    some = random.random(rows) < 0.1
    numbers = random.integers(0, 1 << 40, rows)
    sizes = random.integers(0, 4, rows) * ~some
    tokens = pa.ListArray.from_arrays(
        np.cumsum([0, *sizes]), np.arange(sizes.sum(), dtype=np.int32), mask=pa.array(some)
    )
    return pa.table(
        {
            "id": np.arange(rows),
            "small": pa.array(numbers.astype(np.int16), mask=some),
            "price": pa.array(numbers / 7, mask=some[::-1]),
            "paid": numbers % 3 == 0,
            "mode": pa.array(["air", "", None, "ship"]).take(numbers % 4),
            "note": pa.array(numbers, mask=some).cast(pa.string()),
            "time": pa.array(numbers, pa.timestamp("us")),
            "nothing": pa.nulls(rows, pa.string()),
            "day": pa.array([datetime.date(2020, 1, 1), None]).take(numbers % 2),
            "tax": pa.array([decimal.Decimal("-1.25"), decimal.Decimal("12345678901234567890.50")]).take(numbers % 2),
            "tokens": tokens,
            "place": pa.StructArray.from_arrays([numbers % 90, tokens], ["x", "y"], mask=pa.array(some[::-1])),
        }
    )


def write_by_duckdb(table, path, options=""):
    pytest.importorskip("duckdb").connect().register("source", table).execute(f"COPY source TO '{path}' {options}")


def write_by_fastparquet(table, path, **options):
    frame = table.select(range(8)).to_pandas()
    pytest.importorskip("fastparquet").write(str(path), frame.assign(kind=frame["mode"].astype("category")), **options)


WRITERS = {
    "pyarrow": pq.write_table,
    "DuckDB": write_by_duckdb,
    "DuckDB, version 2": lambda table, path: write_by_duckdb(table, path, "(PARQUET_VERSION V2, COMPRESSION LZ4_RAW)"),
    "Polars": lambda table, path: pytest.importorskip("polars").from_arrow(table).write_parquet(path),
    "fastparquet": write_by_fastparquet,
    "fastparquet, as of old": lambda table, path: write_by_fastparquet(table, path, compression="LZ4", times="int96"),
}


@pytest.mark.parametrize("writer", WRITERS)
def test_each_writer(device, path, writer):
    if writer.startswith("fastparquet"):
        pytest.importorskip("pandas")
    WRITERS[writer](orders(), path)
    assert len(check_equals_pyarrow(path, device)) == 130_000


def test_the_types_that_arrow_stores_beside_the_columns(device, path):
    vectors = pa.FixedShapeTensorArray.from_numpy_ndarray(np.arange(12, dtype=np.float32).reshape(3, 2, 2))
    columns = {
        "category": pa.array(["a", None, "a"]).dictionary_encode(),
        "view": pa.array(["a", None, "long enough to be out of line"], pa.string_view()),
        "vectors": vectors,
        "uuid": pa.array([bytes(16), None, b"x" * 16], pa.uuid()),
        "date": pa.array([0, None, 86_400_000], pa.date64()),
        "second": pa.array([1, None, 2], pa.time32("s")),
    }
    pq.write_table(pa.table(columns, metadata={"a": "b"}), path)
    ours = check_equals_pyarrow(path, device)
    assert (ours["category"].type, ours["vectors"].type) == (pa.string(), vectors.type)
    assert ours.schema.metadata == {b"a": b"b"}


def test_null_lists_of_a_fixed_size(device, path):
    """They are written as plain lists, since not every pyarrow can write them."""
    rows = [["a", "b"], None, [None, "c"], None]
    fixed = pa.schema({"a": pa.list_(pa.string(), 2)})
    with pq.ParquetWriter(path, pa.schema({"a": pa.list_(pa.string())}), store_schema=False) as writer:
        writer.write_table(pa.table({"a": rows}))
        writer.add_key_value_metadata({"ARROW:schema": base64.b64encode(fixed.serialize())})
    column = cudec.read_parquet(path, device=device)["a"].to_pyarrow()
    column.validate(full=True)
    assert (column.type.list_size, column.to_pylist()) == (2, rows)


def test_it_selects_columns_and_row_groups(device, path):
    table = orders(1000)
    pq.write_table(table, path, row_group_size=300)
    chosen = cudec.read_parquet(path, columns=["tokens", "id"], row_groups=[3, 1], device=device)
    assert chosen.to_pyarrow() == pq.ParquetFile(path).read_row_groups([3, 1], ["tokens", "id"])
    assert (len(chosen), chosen.column_names, chosen.device[:3]) == (400, ["tokens", "id"], device[:3])
    assert len(cudec.read_parquet(path, columns=[], device=device).to_pyarrow()) == 1000
    assert cudec.read_parquet(path, row_groups=[], device=device).to_pyarrow() == pq.read_table(path)[:0]
    with pytest.raises(KeyError, match="no columns named 'absent'"):
        cudec.read_parquet(path, columns=["absent"], device=device)
    with pytest.raises(IndexError, match="4 row groups"):
        cudec.read_parquet(path, row_groups=[4], device=device)


@pytest.fixture
def in_steps(monkeypatch):
    monkeypatch.setattr(cudec._parquet, "_STEP_BYTES", 1)
    monkeypatch.setattr(cudec._parquet, "_HOST_STEP_BYTES", 1)


def test_numbers_with_no_nulls_offer_dlpack(device, path, in_steps):
    values = np.arange(3000, dtype=np.float32)
    vectors = pa.FixedSizeListArray.from_arrays(values, 3)
    pq.write_table(orders(1000).append_column("vectors", vectors), path, row_group_size=300)
    table = cudec.read_parquet(path, device=device)
    assert [len(batch) for batch in table.batches] == [300, 300, 300, 100]
    assert np.from_dlpack(table["id"], device="cpu").tolist() == list(range(1000))
    assert np.from_dlpack(table.batches[3]["id"], device="cpu").tolist() == list(range(900, 1000))
    np.testing.assert_array_equal(np.from_dlpack(table["vectors"], device="cpu"), values.reshape(-1, 3))
    for name, why in (("price", "has nulls"), ("note", "not numbers")):
        with pytest.raises(BufferError, match=why):
            np.from_dlpack(table[name])


def test_arrow_libraries_take_it_on_the_host(path, in_steps):
    pq.write_table(orders(1000), path, row_group_size=300)
    table, expected = cudec.read_parquet(path, device="cpu"), pq.read_table(path)
    assert pa.table(table) == expected
    assert pa.chunked_array(table["place"]) == expected["place"]
    assert not hasattr(table, "__arrow_c_device_array__")
    last = pa.RecordBatch._import_from_c_device_capsule(*table.batches[3].__arrow_c_device_array__())
    del table
    assert pa.table(last) == expected[900:]


def test_the_device_stream_gives_each_batch(device, path, in_steps):
    pq.write_table(orders(1000), path, row_group_size=300)
    table = cudec.read_parquet(path, columns=["id"], device=device)
    assert hasattr(table, "__arrow_c_stream__") == (device == "cpu")
    capsule = table.__arrow_c_device_stream__()
    del table
    find = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    stream = find(capsule, b"arrow_device_array_stream")
    step = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)
    get_schema, get_next = map(step, (ctypes.c_void_p * 2).from_address(stream + 8))
    words = np.zeros(16, np.int64)  # an ArrowDeviceArray, or an ArrowSchema
    assert get_schema(stream, words.ctypes.data) == 0
    assert pa.Schema._import_from_c(words.ctypes.data).names == ["id"]
    batches = []
    while get_next(stream, words.ctypes.data) == 0 and words[8] != 0:
        batches.append((words[0], words[11] & 0xFF))
        ctypes.CFUNCTYPE(None, ctypes.c_void_p)(int(words[8]))(words.ctypes.data)
    assert batches == [(rows, 1 if device == "cpu" else 2) for rows in (300, 300, 300, 100)]


def test_a_table_and_a_column_pickle(device, path):
    pq.write_table(orders(1000), path)
    table = cudec.read_parquet(path, device=device)
    copy, column = pickle.loads(pickle.dumps((table, table["tokens"])))
    assert (copy.device, copy.nbytes) == (table.device, table.nbytes)
    assert copy.to_pyarrow() == pq.read_table(path)
    assert column.to_pyarrow() == pq.read_table(path)["tokens"]


@pytest.mark.parametrize("rows_in_group, kind", [(1100, pa.string()), (2200, pa.large_string())])
def test_strings_past_2_gib(device, path, rows_in_group, kind):
    words = ["a" * (1 << 20), "b" * (1 << 20)]
    coded = pa.DictionaryArray.from_arrays(np.arange(2200, dtype=np.int32) % 2, words)
    options = {"dictionary_pagesize_limit": 1 << 30, "write_statistics": False, "store_schema": False}
    pq.write_table(pa.table({"a": coded}), path, rows_in_group, **options)
    column = cudec.read_parquet(path, device=device)["a"].to_pyarrow()
    assert (column.type, len(column)) == (kind, 2200)
    assert [column[row].as_py() for row in (0, 1099, 2047, 2048, 2199)] == [words[row] for row in (0, 1, 1, 0, 1)]
