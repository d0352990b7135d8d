"""`decode_protobuf`: messages to Arrow columns."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _codecs, _native
from ._buffers import Buffer, batch_of, is_batch
from ._devices import HOST, name_of, place_of
from ._errors import DecodeError
from ._native import Call, Columns, Messages, Schema
from ._tables import refuse_unknown

# As in cudec.h, where the schema's five come first.
_NULL_BAD_ROWS = 32
_CONFLUENT_HEADER = 64


class Records:
    """One Arrow struct array, with a row for each message. Any library takes it by Arrow's PyCapsule interface.

    Attributes:
        device: "cpu" or "cuda:N". Only on the host does it offer `__arrow_c_array__`.
        bad_rows: How many rows are null because they are bad.
        schema_ids: With Confluent's headers, each row's ID as `int32`, or -1 if it has none.
    """

    def __init__(
        self, schema: Schema, columns: Columns, count: int, device: str, bad_rows: int, schema_ids: Buffer | None
    ) -> None:
        self._schema, self._columns, self._count = schema, columns, count
        self.device, self.bad_rows, self.schema_ids = device, bad_rows, schema_ids

    def __len__(self) -> int:
        return self._count

    def __repr__(self) -> str:
        return f"cudec.Records(rows={self._count}, device={self.device!r})"

    def __arrow_c_schema__(self) -> object:
        return self._schema.to_arrow()

    def __arrow_c_device_array__(self, requested_schema: object = None, **kwargs: object) -> tuple[object, object]:
        refuse_unknown(kwargs)
        return self._schema.to_arrow(), self._columns.to_arrow(True)


class _HostRecords(Records):
    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        return self._schema.to_arrow(), self._columns.to_arrow(False)


_schema = functools.lru_cache(maxsize=16)(Schema)


def _messages(call: Call, messages: Any) -> Messages:
    if is_batch(messages):
        return Messages.from_chunks(call, batch_of(call, messages))
    for method in ("__arrow_c_device_array__", "__arrow_c_array__"):
        if hasattr(messages, method):
            return Messages.from_arrow(call, *getattr(messages, method)())
    raise TypeError(
        f"{type(messages).__name__} is neither a list of messages nor one Arrow array; "
        "for a chunked array, call combine_chunks()"
    )


def decode_protobuf(
    messages: object,
    descriptor_set: Any,
    type_name: str,
    *,
    device: object = "cuda",
    fields: Sequence[str] = (),
    errors: str = "raise",
    confluent_header: bool = False,
    max_recursion: int = 0,
    enums_as_names: bool = False,
    fill_defaults: bool = False,
    check_all_strings: bool = False,
    large_offsets: bool = False,
    bytes_and_maps_as_lists: bool = False,
    max_bytes: int | None = None,
) -> Records:
    """Decodes protobuf messages of one type to Arrow columns.

    Args:
        messages: An Arrow array of `binary` or `large_binary`, whose null rows stay null; or a list of buffers,
            or `Chunks`. They may be on the host, or on `device`.
        descriptor_set: A `FileDescriptorSet` with the type's imports, or its bytes.
        type_name: The type's full name, such as "shop.Order".
        device: "cuda", "cuda:N" or "cpu".
        fields: The paths to keep, such as "lines.price". By default all are kept.
        errors: With "null", a bad row becomes null.
        confluent_header: Whether each message begins with the header of Confluent's schema registry.
        max_recursion: How often one type may occur on a path. With 0, a recursive type is refused.
        enums_as_names: Whether enums become strings.
        fill_defaults: Whether absent numbers, enums and strings take their defaults, and are not null.
        check_all_strings: Whether the strings of proto2 must be UTF-8 too.
        large_offsets: Whether strings and lists get 64-bit offsets.
        bytes_and_maps_as_lists: Whether `binary` and `map` become lists, as cuDF needs.
        max_bytes: The most memory that it may hold. The default is half the device's.

    Raises:
        DecodeError: With the first bad row as its `index`.
    """
    if errors not in ("raise", "null"):
        raise ValueError(f'errors is {errors!r}; pass "raise" or "null"')
    if hasattr(descriptor_set, "SerializeToString"):
        descriptor_set = descriptor_set.SerializeToString()
    options = [enums_as_names, fill_defaults, check_all_strings, large_offsets, bytes_and_maps_as_lists]
    paths = (fields,) if isinstance(fields, str) else tuple(fields)
    schema_flags = sum(bool(is_set) << bit for bit, is_set in enumerate(options))
    schema = _schema(bytes(descriptor_set), type_name, paths, max_recursion, schema_flags)
    flags = _NULL_BAD_ROWS * (errors == "null") | _CONFLUENT_HEADER * bool(confluent_header)

    with Call(place_of(device)) as call:
        rows = _messages(call, messages)
        ids = Buffer(call.allocate(4 * len(rows))).view(np.int32) if confluent_header else None
        budget = max(1, _codecs.memory_limit(call, max_bytes, np.inf))
        columns, bad_rows, first_bad_row, cause = _native.decode_rows(call, schema, rows, flags, budget, ids)
        place = call.place
    if columns is None:
        raise DecodeError(first_bad_row if bad_rows else 0, cause)
    return (_HostRecords if place == HOST else Records)(schema, columns, len(rows), name_of(place), bad_rows, ids)
