import ctypes
import gc

import numpy as np
import pyarrow as pa
import pytest
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format

import cudec

DESCRIPTORS = text_format.Parse(
    """file { name: "shop.proto" package: "shop" syntax: "proto3"
      enum_type { name: "State" value { name: "NEW" number: 0 } value { name: "PAID" number: 1 } }
      message_type { name: "Line"
        field { name: "name" number: 1 type: TYPE_STRING }
        field { name: "price" number: 2 type: TYPE_DOUBLE } }
      message_type { name: "Order"
        field { name: "id" number: 1 type: TYPE_SINT64 }
        field { name: "note" number: 2 type: TYPE_BYTES }
        field { name: "state" number: 3 type: TYPE_ENUM type_name: ".shop.State" }
        field { name: "codes" number: 4 type: TYPE_UINT32 label: LABEL_REPEATED }
        field { name: "lines" number: 5 type: TYPE_MESSAGE label: LABEL_REPEATED type_name: ".shop.Line" }
        field { name: "gift" number: 6 type: TYPE_MESSAGE type_name: ".shop.Line" } } }""",
    descriptor_pb2.FileDescriptorSet(),
)
POOL = descriptor_pool.DescriptorPool()
POOL.Add(DESCRIPTORS.file[0])
Order = message_factory.GetMessageClass(POOL.FindMessageTypeByName("shop.Order"))


def random_message(random):
    def line():
        return {"name": "é" * int(random.integers(9)), "price": float(random.random())}

    order = Order(
        id=int(random.integers(-(2**62), 2**62)),
        note=random.bytes(int(random.integers(20))),
        state=int(random.integers(2)),
        codes=random.integers(0, 2**32, random.integers(5)).tolist(),
        lines=[line() for _ in range(random.integers(3))],
        gift=line() if random.integers(2) else None,
    )
    return order.SerializeToString() + (random_message(random) if random.integers(9) == 0 else b"")


def as_row(message):
    if message is None:
        return None
    order = Order.FromString(message)
    lines = [{"name": each.name, "price": each.price} for each in [*order.lines, order.gift]]
    gift = lines[-1] if order.HasField("gift") else None
    return {
        "id": order.id,
        "note": order.note,
        "state": order.state,
        "codes": order.codes,
        "lines": lines[:-1],
        "gift": gift,
    }


class ArrowArray(ctypes.Structure):
    pass


ArrowArray._fields_ = [
    ("length", ctypes.c_int64),
    ("counts", ctypes.c_int64 * 4),
    ("buffers", ctypes.POINTER(ctypes.c_void_p)),
    ("children", ctypes.POINTER(ctypes.POINTER(ArrowArray))),
]


def download(array, kind):
    """PyArrow's wheels cannot reach a GPU."""

    def buffer(index, size):
        if not array.buffers[index]:
            return None
        fields = {"version": 3, "shape": (size,), "typestr": "|u1", "data": (array.buffers[index], True)}
        there = type("There", (), {"__cuda_array_interface__": fields})()
        return pa.py_buffer(bytes(cudec.decompress(there, "copy")))

    buffers = [buffer(0, (array.length + 7) // 8)]
    if kind in (pa.utf8(), pa.binary()) or pa.types.is_list(kind):
        buffers.append(buffer(1, 4 * array.length + 4))
        if not pa.types.is_list(kind):
            buffers.append(buffer(2, int(np.frombuffer(buffers[1], "i4")[-1])))
    elif not pa.types.is_struct(kind):
        buffers.append(buffer(1, array.length * kind.byte_width))
    children = [download(array.children[i][0], kind.field(i).type) for i in range(kind.num_fields)]
    return pa.Array.from_buffers(kind, array.length, buffers, children=children or None)


def rows_of(records):
    if records.device == "cpu":
        array = pa.array(records)
        array.validate(full=True)
        return array.to_pylist()
    assert not hasattr(records, "__arrow_c_array__")
    _, capsule = records.__arrow_c_device_array__()
    pointer_of = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    return download(
        ArrowArray.from_address(pointer_of(capsule, b"arrow_device_array")), pa.field(records).type
    ).to_pylist()


def decode(messages, device, **options):
    return cudec.decode_protobuf(messages, DESCRIPTORS, "shop.Order", device=device, **options)


@pytest.mark.parametrize("seed", range(5))
def test_rows_are_those_of_protobuf(seed, device):
    random = np.random.default_rng(seed)
    messages = [random_message(random) for _ in range(seed * 150)]
    for given in (messages, cudec.decompress(messages, "copy", device=device)):
        assert rows_of(decode(given, device)) == list(map(as_row, messages))
    messages[3::7] = [None] * len(messages[3::7])
    for kind in (pa.binary(), pa.large_binary()):
        assert rows_of(decode(pa.array(messages, kind)[11:], device)) == list(map(as_row, messages[11:]))


def test_options(device):
    message = Order(id=5, state=1, gift={"name": "a"}).SerializeToString()
    records = decode([message], device, fields=["state", "gift.name"], enums_as_names=True)
    assert rows_of(records) == [{"state": "PAID", "gift": {"name": "a"}}]
    assert pa.field(decode([], device, large_offsets=True)).type["note"].type == pa.large_binary()
    assert pa.types.is_list(pa.field(decode([], device, bytes_and_maps_as_lists=True)).type["note"].type)
    records = decode([b"\0\0\0\1\2\2\2" + message], device, confluent_header=True, fields="id")
    assert (rows_of(records), bytes(records.schema_ids)) == ([{"id": 5}], b"\2\1\0\0")


def test_bad_input(device):
    with pytest.raises(cudec.DecodeError, match="chunk 1: truncated"):
        decode([b"", b"\x12\x05a"], device)
    records = decode([b"\x08\x02", b"\x12\x05a"], device, errors="null", fields=["id"])
    assert (rows_of(records), records.bad_rows) == ([{"id": 1}, None], 1)
    with pytest.raises(cudec.DecodeError, match="over_budget"):
        decode([b"\x08\x02"] * 1000, device, max_bytes=1000)
    with pytest.raises(ValueError, match="shop.Nothing"):
        cudec.decode_protobuf([], DESCRIPTORS, "shop.Nothing", device=device)
    for messages in (pa.array([1]), pa.chunked_array([[b""]])):
        with pytest.raises(TypeError):
            decode(messages, device)


def test_a_column_outlives_the_rest():
    records = decode([Order(note=b"kept").SerializeToString()] * 999, "cpu")
    tables = [pa.table(records), pa.record_batch(records)]
    column = tables[0]["note"]
    del records, tables
    gc.collect()
    decode([Order(note=b"lost").SerializeToString()] * 999, "cpu")
    assert set(column.to_pylist()) == {b"kept"}
