"""Seeded Arrow tables, and the ways in which pyarrow can write them."""

import decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import cudec

INTEGERS = [pa.int8(), pa.uint8(), pa.int16(), pa.uint16(), pa.int32(), pa.uint32(), pa.int64(), pa.uint64()]
TIMES = [pa.date32(), pa.time32("ms"), pa.time64("us"), pa.duration("s"), pa.timestamp("ns"), pa.timestamp("s", "UTC")]
DECIMALS = [pa.decimal128(7, 2), pa.decimal128(15, 2), pa.decimal128(38, 9), pa.decimal256(60, 5), pa.decimal64(12, 1)]
STRINGS = [pa.string(), pa.binary(), pa.large_string(), pa.large_binary()]
LEAVES = [*INTEGERS, *TIMES, *DECIMALS, *STRINGS, pa.bool_(), pa.binary(3), pa.binary(16), pa.null()]
LEAVES += [pa.float16(), pa.float32(), pa.float64()]
ENCODINGS = {
    "BOOLEAN": ["PLAIN", "RLE"],
    "INT32": ["PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "INT64": ["PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "INT96": ["PLAIN"],
    "FLOAT": ["PLAIN", "BYTE_STREAM_SPLIT"],
    "DOUBLE": ["PLAIN", "BYTE_STREAM_SPLIT"],
    "BYTE_ARRAY": ["PLAIN", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY"],
    "FIXED_LEN_BYTE_ARRAY": ["PLAIN", "DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"],
}


def pick(random, choices):
    return choices[random.integers(len(choices))]


def distinct_values(random, kind, count):
    if kind == pa.null():
        return pa.nulls(count)
    if kind == pa.bool_():
        return pa.array(random.random(count) < 0.3)
    if kind in STRINGS:
        letters = random.integers(97, 101, 400, np.uint8).tobytes()
        longest = pick(random, [3, 40, 300])
        return pa.array([letters[at : at + size] for at, size in random.integers(0, [9, longest], (count, 2))], kind)
    if kind in DECIMALS:
        digits = ["".join(map(str, each)) for each in random.integers(0, 10, (count, kind.precision))]
        texts = [f"{pick(random, '+-')}{each[random.integers(len(each)) :]}E-{kind.scale}" for each in digits]
        return pa.array(map(decimal.Decimal, texts), kind)
    if pa.types.is_floating(kind):
        return pa.array(random.normal(size=count).astype(f"f{kind.byte_width}"))
    if kind in TIMES:
        return pa.array(random.integers(0, 80_000, count).astype(f"i{kind.byte_width}")).view(kind)
    return pa.Array.from_buffers(kind, count, [None, pa.py_buffer(random.bytes(count * kind.byte_width))])


def random_array(random, rows, null_rate, depth=0, is_in_list=False):
    """Returns it with whether its field is nullable."""
    is_nullable = bool(random.integers(4))
    mask = random.random(rows) < null_rate * is_nullable
    shape = random.integers(8) if depth < 2 else 7
    if shape == 0:
        arrays, nullables = zip(
            *(random_array(random, rows, null_rate, depth + 1, is_in_list) for _ in "ab"), strict=True
        )
        fields = [pa.field(name, each.type, can) for name, each, can in zip("ab", arrays, nullables, strict=True)]
        return pa.StructArray.from_arrays(arrays, fields=fields, mask=pa.array(mask)), is_nullable
    if shape == 1 and not is_in_list:
        offsets = np.cumsum([0, *(random.integers(0, 6, rows) * ~mask)])
        items, can = random_array(random, offsets[-1], null_rate, depth + 1, True)
        make, kind = pick(random, [(pa.ListArray, pa.list_), (pa.LargeListArray, pa.large_list)])
        return make.from_arrays(
            offsets, items, kind(pa.field("element", items.type, can)), mask=pa.array(mask)
        ), is_nullable
    if shape == 2 and depth == 0:
        items, can = random_array(random, 3 * rows, null_rate, depth + 1, True)
        kind = pa.list_(pa.field("element", items.type, can), 3)
        return pa.FixedSizeListArray.from_arrays(items, type=kind), is_nullable
    values = distinct_values(random, pick(random, LEAVES), pick(random, [1, 7, 700]))
    codes = pa.array(random.integers(0, len(values), rows), mask=mask)
    return values.take(codes), is_nullable or values.type == pa.null()


def write_random_file(path, seed):
    random = np.random.default_rng(seed)
    rows, null_rate = pick(random, [0, 1, 100, 3000, 3000]), pick(random, [0, 0.01, 0.5, 1])
    arrays, nullables = zip(*(random_array(random, rows, null_rate) for _ in range(6)), strict=True)
    fields = [pa.field(f"c{index}", each.type, nullables[index]) for index, each in enumerate(arrays)]
    table = pa.Table.from_arrays(arrays, schema=pa.schema(fields))
    types = {
        "use_deprecated_int96_timestamps": bool(random.integers(3) == 0),
        "store_decimal_as_integer": bool(random.integers(2) == 0),
        "store_schema": bool(random.integers(4) != 0),
    }
    pq.write_table(table[:0], path, **types)
    leaves = list(pq.read_metadata(path).schema)
    coded = [leaf.path for leaf in leaves if random.integers(2)]
    pq.write_table(
        table,
        path,
        use_dictionary=coded,
        column_encoding={
            leaf.path: pick(random, ENCODINGS[leaf.physical_type]) for leaf in leaves if leaf.path not in coded
        },
        compression={leaf.path: pick(random, ["none", "snappy", "gzip", "lz4", "zstd"]) for leaf in leaves},
        data_page_version=pick(random, ["1.0", "2.0"]),
        data_page_size=pick(random, [200, 1 << 20]),
        dictionary_pagesize_limit=pick(random, [300, 1 << 20]),
        write_batch_size=pick(random, [77, 1024]),
        row_group_size=pick(random, [1100, 1 << 20]),
        write_page_checksum=bool(random.integers(2) == 0),
        **types,
    )


def check_equals_pyarrow(path, device, **options):
    """cudec gives a dictionary's values, and the plain form of a view."""
    ours = cudec.read_parquet(path, device=device, **options).to_pyarrow()
    ours.validate(full=True)
    theirs = pq.ParquetFile(path).read(**options)
    assert ours.column_names == theirs.column_names
    for name, one, other in zip(ours.column_names, ours.columns, theirs.columns, strict=True):
        if "dictionary" in str(other.type) or "view" in str(other.type):
            other = other.cast(one.type)
        assert one.type == other.type, name
        assert one.equals(other), name
    return ours
