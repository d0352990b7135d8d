"""What a Parquet file's footer says. pyarrow gives the types.

The library finds the column chunks, since pyarrow ends the process if it is asked for an encrypted or a damaged one.
"""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np

from . import _native
from ._buffers import Buffer
from ._devices import HOST
from ._errors import ParquetError, UnsupportedError
from ._native import Batch, Call, Memory, ParquetSchema
from ._tables import child_types, storage_of

# As `Type` in parquet.thrift, and as in cudec.h.
_PHYSICAL_TYPES = ["BOOLEAN", "INT32", "INT64", "INT96", "FLOAT", "DOUBLE", "BYTE_ARRAY", "FIXED_LEN_BYTE_ARRAY"]
_LOCATION = np.dtype(
    [(name, np.int64) for name in ("offset", "size", "uncompressed_size", "num_values")]
    + [(name, np.int32) for name in ("codec", "storage")]
)
_STORAGES = {1: "encryption", 2: "a chunk in another file"}


def _leaf_count(kind: Any) -> int:
    return max(1, sum(map(_leaf_count, child_types(kind))))


def readable(field: Any, is_large: bool = False) -> Any:
    """The field as cudec gives it: with no dictionaries and no views. `is_large` makes all offsets 64 bits wide."""
    import pyarrow as pa

    kind, types = storage_of(field.type), pa.types
    if types.is_dictionary(kind):
        return readable(field.with_type(kind.value_type), is_large)
    if kind in (pa.string(), pa.string_view()):
        kind = pa.large_string() if is_large else pa.string()
    elif kind in (pa.binary(), pa.binary_view()):
        kind = pa.large_binary() if is_large else pa.binary()
    elif types.is_struct(kind):
        kind = pa.struct([readable(child, is_large) for child in kind])
    elif types.is_fixed_size_list(kind):
        kind = pa.list_(readable(kind.value_field, is_large), kind.list_size)
    elif types.is_large_list(kind) or types.is_large_list_view(kind):
        kind = pa.large_list(readable(kind.value_field, is_large))
    elif types.is_list(kind) or types.is_list_view(kind):
        kind = (pa.large_list if is_large else pa.list_)(readable(kind.value_field, is_large))
    return field if kind == storage_of(field.type) else field.with_type(kind)


def _end_of(file: Memory, size: int) -> bytes:
    return bytes(Buffer(Call(HOST).fetch(Batch(file._slice(file.nbytes - size, size)))[0]))


class Footer:
    """Of the columns that are `names`, or of all.

    Attributes:
        file: All its bytes, which a call can fetch.
        schema: Of those columns.
        rows: Of each row group.
        chunks: The location of each of their leaves, in each row group.
    """

    def __init__(self, path: str, names: Sequence[str] | None) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        whole, _, (size,) = _native.open_files([path], True)
        self.path, self.file = path, whole._slice(0, size)
        tail = self._read_tail()
        try:
            parsed = pq.ParquetFile(pa.BufferReader(b"PAR1" + tail))
            stored, metadata = parsed.schema_arrow, parsed.metadata
            fields = list(stored)
            columns = [metadata.schema.column(index) for index in range(metadata.num_columns)]
            self._paths = [column.path for column in columns]
        except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
            raise ParquetError("invalid_metadata", path) from error

        chosen = range(len(fields)) if names is None else [self._index_of(stored, name) for name in names]
        starts = [0, *itertools.accumulate(_leaf_count(field.type) for field in fields)]
        if starts[-1] != len(columns) or metadata.num_row_groups * len(columns) > len(tail):
            raise ParquetError("invalid_metadata", path)
        self._indexes = [leaf for index in chosen for leaf in range(starts[index], starts[index + 1])]
        self.schema = pa.schema([readable(fields[index]) for index in chosen], stored.metadata)
        self._leaves = [
            (
                _PHYSICAL_TYPES.index(each.physical_type),
                each.length,
                each.max_definition_level,
                each.max_repetition_level,
            )
            for each in (columns[leaf] for leaf in self._indexes)
        ]

        self.rows = np.empty(metadata.num_row_groups, np.int64)
        chunks = np.empty((len(self.rows), len(columns)), _LOCATION)
        if cause := _native.locate_chunks(tail[:-8], len(columns), self.rows, chunks.reshape(-1).view(np.uint8)):
            raise ParquetError(cause, path)
        self.chunks = chunks[:, self._indexes]

    def compile(self, schema: Any) -> ParquetSchema:
        """For its own schema, or one with wider offsets."""
        try:
            return ParquetSchema(schema.__arrow_c_schema__(), self._leaves)
        except ValueError as error:
            raise UnsupportedError(f"{self.path}: {error}; pass columns= to read the others") from None

    def check(self, groups: Sequence[int]) -> None:
        """That their chunks are in the file, and in the clear."""
        chunks = self.chunks[groups]
        is_outside = chunks["size"] > self.file.nbytes - chunks["offset"]
        for index, leaf in np.argwhere(is_outside | (chunks["storage"] != 0))[:1]:
            column = self._paths[self._indexes[leaf]]
            if refused := _STORAGES.get(chunks["storage"][index, leaf]):
                raise UnsupportedError(f"{self.path}: column {column}: {refused} is not supported")
            raise ParquetError("truncated", self.path, column, groups[index])

    def _read_tail(self) -> bytes:
        """The footer, its size and the magic number."""
        last = _end_of(self.file, min(8, self.file.nbytes))
        if last[4:] == b"PARE":
            raise UnsupportedError(f"{self.path}: encryption is not supported")
        if last[4:] != b"PAR1":
            raise ParquetError("unknown_magic", self.path)
        size = int.from_bytes(last[:4], "little") + 8
        if size > self.file.nbytes:
            raise ParquetError("truncated", self.path)
        return _end_of(self.file, size)

    def _index_of(self, stored: Any, name: str) -> int:
        indexes: list[int] = stored.get_all_field_indices(name)
        if len(indexes) != 1:
            raise KeyError(f"{self.path} has {len(indexes) or 'no'} columns named {name!r}; it has {stored.names}")
        return indexes[0]
