"""What `read_parquet` refuses, and how it says so."""

import base64
import pickle

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from parquet_tables import check_equals_pyarrow
from pyarrow.parquet import encryption

import cudec


@pytest.fixture
def path(tmp_path):
    return tmp_path / "a.parquet"


def test_the_other_columns_still_read(device, path):
    columns = {
        "map": pa.array([[("a", 1)]], pa.map_(pa.string(), pa.int8())),
        "deep": [[[1]]],
        "brotli": [1],
        "good": [2],
    }
    pq.write_table(pa.table(columns), path, compression={"brotli": "brotli"})
    for name, why in (("map", "a map"), ("deep", "a list in a list"), ("brotli", "row group 0: the codec BROTLI")):
        with pytest.raises(cudec.UnsupportedError, match=f"column {name}.*{why} is not supported"):
            cudec.read_parquet(path, columns=["good", name], device=device)
    check_equals_pyarrow(path, device, columns=["good"])


class KeysInTheClear(encryption.KmsClient):
    def __init__(self, _config):
        super().__init__()

    def wrap_key(self, key, _master):
        return base64.b64encode(key)


@pytest.mark.parametrize("has_plain_footer", [False, True])
def test_encryption_is_refused(path, has_plain_footer):
    chosen = encryption.EncryptionConfiguration("f", column_keys={"k": ["secret"]}, plaintext_footer=has_plain_footer)
    factory = encryption.CryptoFactory(KeysInTheClear)
    properties = factory.file_encryption_properties(encryption.KmsConnectionConfig(), chosen)
    pq.write_table(pa.table({"secret": [1], "good": [2]}), path, encryption_properties=properties)
    with pytest.raises(cudec.UnsupportedError, match="encryption is not supported"):
        cudec.read_parquet(path, device="cpu")
    if has_plain_footer:
        assert cudec.read_parquet(path, columns=["good"], device="cpu").to_pyarrow().to_pydict() == {"good": [2]}


def test_a_fault_names_its_place(device, path):
    table = pa.table({"a": np.arange(4000), "b": [{"c": row} for row in range(4000)]})
    pq.write_table(table, path, 1000, write_page_checksum=True)
    chunk = pq.read_metadata(path).row_group(2).column(1)
    content = bytearray(path.read_bytes())
    content[chunk.dictionary_page_offset + chunk.total_compressed_size - 1] ^= 1
    path.write_bytes(content)
    with pytest.raises(cudec.ParquetError) as caught:
        cudec.read_parquet(path, row_groups=[1, 2], device=device)
    error = pickle.loads(pickle.dumps(caught.value))
    assert str(error) == f"{path}: column b.c, row group 2, page 1: checksum_mismatch"
    assert (error.column, error.row_group, error.page, error.cause) == ("b.c", 2, 1, "checksum_mismatch")
    check_equals_pyarrow(path, device, columns=["a"])


def test_files_that_are_not_whole(path):
    pq.write_table(pa.table({"a": np.arange(4000)}), path)
    content = path.read_bytes()
    cases = [(b"", "unknown_magic"), (content[:-1], "unknown_magic"), (content[-20:], "truncated")]
    for damaged, cause in [*cases, (content[-2000:], "column a, row group 0: truncated")]:
        path.write_bytes(damaged)
        with pytest.raises(cudec.ParquetError, match=cause):
            cudec.read_parquet(path, device="cpu")
    with pytest.raises(FileNotFoundError):
        cudec.read_parquet(path.with_name("absent"), device="cpu")


@pytest.mark.parametrize("has_arrow_schema", [False, True])
def test_a_damaged_footer_raises_or_gives_valid_arrays(path, has_arrow_schema):
    table = pa.table({"a": [1, 2] * 5, "b": [b"x", None] * 5, "c": [[1.0]] * 10})
    pq.write_table(table, path, 5, store_schema=has_arrow_schema)
    content = path.read_bytes()
    random, refused = np.random.default_rng(0), 0
    for at in range(len(content) - 8 - int.from_bytes(content[-8:-4], "little"), len(content)):
        path.write_bytes(content[:at] + random.bytes(1) + content[at + 1 :])
        try:
            cudec.read_parquet(path, device="cpu").to_pyarrow().validate(full=True)
        except (cudec.ParquetError, cudec.UnsupportedError):
            refused += 1
    assert refused > 300


def test_it_keeps_to_max_bytes(device, path, monkeypatch):
    monkeypatch.setattr(cudec._parquet, "_STEP_BYTES", 1)
    monkeypatch.setattr(cudec._parquet, "_HOST_STEP_BYTES", 1)
    with pq.ParquetWriter(path, pa.schema({"a": pa.int64()}), compression="none") as writer:
        for rows in (1_000_000, 1000, 1000, 1000):
            writer.write_table(pa.table({"a": np.zeros(rows, np.int64)}))
    with pytest.raises(cudec.ParquetError, match="over_budget.*max_bytes"):
        cudec.read_parquet(path, device=device, max_bytes=8_000_000)
    assert cudec.read_parquet(path, device=device, max_bytes=8_500_000).nbytes == 8 * 1_003_000
