"""Arrow columns in batches, on a GPU or the host."""

import abc
import functools
from collections.abc import Callable
from typing import Any, NamedTuple, Self

import numpy as np

from . import _native
from ._buffers import Buffer, to_numpy
from ._devices import ANY_GPU, HOST, name_of
from ._native import Call, Columns, Memory


class Node(NamedTuple):
    """An Arrow array with no offset. Its buffers are as the C interface lists them."""

    length: int
    null_count: int
    buffers: list[Buffer | None]
    children: list["Node"]

    @property
    def nbytes(self) -> int:
        own = sum(buffer.nbytes for buffer in self.buffers if buffer is not None)
        return own + sum(child.nbytes for child in self.children)


def storage_of(kind: Any) -> Any:
    return getattr(kind, "storage_type", kind)


def child_types(kind: Any) -> list[Any]:
    return [storage_of(kind).field(index).type for index in range(storage_of(kind).num_fields)]


def node_of(columns: Columns, kind: Any, described: Any) -> Node:
    """Gives each buffer its size, which Arrow's interface leaves to the type."""
    import pyarrow as pa

    length, null_count, addresses, children = described
    kind = storage_of(kind)
    is_large = kind in (pa.large_string(), pa.large_binary()) or pa.types.is_large_list(kind)
    offset = np.dtype(np.int64 if is_large else np.int32)
    sizes = [-(-length // 8)]
    if len(addresses) == 2 and not children:
        sizes.append(-(-length * kind.bit_width // 8))
    elif len(addresses) >= 2:
        sizes.append((length + 1) * offset.itemsize)
    if len(addresses) == 3:
        last = columns.memory(addresses[1] + length * offset.itemsize, offset.itemsize)
        sizes.append(int(Buffer(last).view(offset)))
    buffers = [Buffer(columns.memory(at, size)) if at else None for at, size in zip(addresses, sizes, strict=False)]
    below = [node_of(columns, *each) for each in zip(child_types(kind), children, strict=True)]
    return Node(length, null_count, buffers, below)


def _to_pyarrow(node: Node, kind: Any) -> Any:
    import pyarrow as pa

    buffers = [None if each is None else pa.py_buffer(to_numpy(each)) for each in node.buffers]
    children = [_to_pyarrow(*each) for each in zip(node.children, child_types(kind), strict=True)]
    storage = storage_of(kind)
    array = pa.Array.from_buffers(storage, node.length, buffers or [None], node.null_count, 0, children or None)
    return array if storage is kind else kind.wrap_array(array)


def refuse_unknown(arguments: dict[str, object]) -> None:
    if unknown := [name for name, value in arguments.items() if value is not None]:
        raise NotImplementedError(f"cudec does not know the arguments {unknown}")


class _Batches(abc.ABC):
    """What a table and a column share. `described` is a `pyarrow.Schema` or a `pyarrow.Field`."""

    def __init__(self, described: Any, nodes: list[Node], place: int) -> None:
        self._described, self._nodes, self._place = described, nodes, place

    def __reduce__(self) -> tuple[Callable[..., Self], tuple[object, ...]]:
        return self._restore, (self._described, self._nodes, self._place == HOST)

    @classmethod
    def _restore(cls, described: Any, nodes: list[Node], is_on_host: bool) -> Self:
        """A buffer from a GPU is on the current one by now."""
        with Call(HOST if is_on_host else ANY_GPU) as call:
            return cls(described, nodes, call.place)

    @property
    def device(self) -> str:
        """Either "cpu" or "cuda:N"."""
        return name_of(self._place)

    @property
    def nbytes(self) -> int:
        return sum(node.nbytes for node in self._nodes)

    @property
    def batches(self) -> list[Self]:
        """Its parts in order. Each is one Arrow array, and so offers `__arrow_c_device_array__`."""
        return [type(self)(self._described, [node], self._place) for node in self._nodes]

    def __len__(self) -> int:
        return sum(node.length for node in self._nodes)

    @abc.abstractmethod
    def to_pyarrow(self) -> Any: ...

    def __arrow_c_schema__(self) -> object:
        return self._described.__arrow_c_schema__()

    def __arrow_c_device_stream__(self, requested_schema: object = None, **kwargs: object) -> object:
        refuse_unknown(kwargs)
        return _native.export_stream(self._described, self._nodes, self._place)

    @property
    def __arrow_c_stream__(self) -> Any:
        if self._place != HOST:
            raise AttributeError(f"it is on {self.device}; to_pyarrow() copies it to the host")
        return self.to_pyarrow().__arrow_c_stream__

    @property
    def __arrow_c_device_array__(self) -> Callable[..., tuple[object, object]]:
        if len(self._nodes) != 1:
            raise AttributeError("it has several batches; take it as a stream, or each of its batches")

        def export(requested_schema: object = None, **kwargs: object) -> tuple[object, object]:
            refuse_unknown(kwargs)
            return self.__arrow_c_schema__(), _native.export_array(self._nodes[0], self._place)

        return export


class Column(_Batches):
    """One column of a `Table`. Any library takes it by Arrow's PyCapsule interface.

    Numbers with no nulls offer DLPack too, and so do lists of a fixed size of those, with a second axis.
    """

    @property
    def type(self) -> Any:
        """A `pyarrow.DataType`."""
        return self._described.type

    @property
    def null_count(self) -> int:
        return sum(node.null_count for node in self._nodes)

    def __repr__(self) -> str:
        return f"cudec.Column({self._described.name!r}, type={self.type}, rows={len(self)}, device={self.device!r})"

    def to_pyarrow(self) -> Any:
        """A `pyarrow.ChunkedArray`. From a GPU, it is a copy."""
        import pyarrow as pa

        return pa.chunked_array([_to_pyarrow(node, self.type) for node in self._nodes], self.type)

    @functools.cached_property
    def values(self) -> Buffer:
        """Its numbers, as one array. That is a copy if it has several batches."""
        import pyarrow as pa

        kind, nodes, nulls = storage_of(self.type), self._nodes, self.null_count
        shape = [len(self)]
        if pa.types.is_fixed_size_list(kind):
            shape.append(kind.list_size)
            kind, nodes = kind.value_type, [node.children[0] for node in nodes]
            nulls += sum(node.null_count for node in nodes)
        if not pa.types.is_integer(kind) and not pa.types.is_floating(kind):
            raise BufferError(f"the column {self._described.name} holds {self.type}, and not numbers")
        if nulls:
            raise BufferError(f"the column {self._described.name} has nulls; take it by Arrow's interface")
        letter = "f" if pa.types.is_floating(kind) else "i" if pa.types.is_signed_integer(kind) else "u"
        parts = [node.buffers[1] for node in nodes if node.buffers[1] is not None]
        return Buffer(_joined(parts, self._place), np.dtype(f"{letter}{kind.byte_width}"), tuple(shape))

    def __dlpack_device__(self) -> tuple[int, int]:
        return self.values.__dlpack_device__()

    def __dlpack__(self, **options: Any) -> object:
        return self.values.__dlpack__(**options)


def _joined(parts: list[Buffer], place: int) -> Memory:
    if len(parts) == 1:
        return parts[0]
    with Call(place) as call:
        whole, at = call.allocate(sum(part.nbytes for part in parts)), 0
        for part in parts:
            call.copy(call.borrow(part, False), whole._slice(at, part.nbytes))
            at += part.nbytes
    return whole


class Table(_Batches):
    """Arrow columns, in one or more batches of rows. Any library takes it by Arrow's PyCapsule interface.

    Only on the host does it offer `__arrow_c_stream__`. A name or a number selects a `Column`.
    """

    @property
    def schema(self) -> Any:
        """A `pyarrow.Schema`."""
        return self._described

    @property
    def column_names(self) -> list[str]:
        return list(self.schema.names)

    def __repr__(self) -> str:
        return f"cudec.Table(columns={self.column_names}, rows={len(self)}, device={self.device!r})"

    def __getitem__(self, key: str | int) -> Column:
        field = self.schema.field(key)
        index = self.schema.get_field_index(key) if isinstance(key, str) else key
        return Column(field, [node.children[index] for node in self._nodes], self._place)

    def to_pyarrow(self) -> Any:
        """A `pyarrow.Table`. From a GPU, it is a copy."""
        import pyarrow as pa

        rows = [pa.RecordBatch.from_struct_array(_to_pyarrow(node, pa.struct(self.schema))) for node in self._nodes]
        return pa.Table.from_batches(rows, self.schema)
