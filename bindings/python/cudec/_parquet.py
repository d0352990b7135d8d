"""`read_parquet`: a file's columns, as Arrow arrays."""

import operator
import os
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from . import _codecs, _native
from ._devices import HOST, place_of
from ._errors import ParquetError, UnsupportedError, place_in_parquet
from ._footer import Footer, readable
from ._native import Batch, Call
from ._tables import Node, Table, node_of

# The uncompressed pages of a step. It must fill a GPU, and on the host one thread takes it.
_STEP_BYTES = 128 << 20
_HOST_STEP_BYTES = 4 << 20

# While one step decodes, the others read the file.
_GPU_THREADS = 3


def _steps_of(footer: Footer, groups: list[int], most_bytes: int) -> Iterator[list[int]]:
    """There is at least one, so that a table always has a batch."""
    step: list[int] = []
    held = 0
    for group in groups:
        size = sum(footer.chunks["uncompressed_size"][group].tolist())
        if step and held + size > most_bytes:
            yield step
            step, held = [], 0
        step.append(group)
        held += size
    yield step


def _bytes_of(nodes: list[Node]) -> int:
    return sum(node.nbytes for node in nodes)


class _Reader:
    def __init__(self, footer: Footer, schema: Any, place: int) -> None:
        import pyarrow as pa

        self._footer, self._place = footer, place
        self._compiled, self._type = footer.compile(schema), pa.struct(schema)

    def read_all(self, steps: list[list[int]], limit: int) -> list[Node]:
        """Steps run side by side, each in a share of what is left of the limit. Those that need more then run alone."""
        idle = min(len(steps), (os.cpu_count() or 1) if self._place == HOST else _GPU_THREADS)
        lock, left = threading.Lock(), limit

        def try_step(groups: list[int]) -> list[Node]:
            nonlocal idle, left
            with lock:
                share = left // idle
                idle, left = idle - 1, left - share
            nodes = []
            try:
                nodes = self._read(groups, share)
            except ParquetError as error:
                if error.cause != "over_budget" or share == limit:
                    raise
            finally:
                with lock:
                    idle, left = idle + 1, left + share - _bytes_of(nodes)
            return nodes

        with ThreadPoolExecutor(idle) as pool:
            done = list(pool.map(try_step, steps))
        for groups, nodes in zip(steps, done, strict=True):
            if not nodes:
                nodes += self._read(groups, left)
                left -= _bytes_of(nodes)
        return [node for nodes in done for node in nodes]

    def _read(self, groups: list[int], budget: int) -> list[Node]:
        """One batch, unless its offsets would overflow."""
        try:
            return [self._read_batch(groups, budget)]
        except ParquetError as error:
            if error.cause != "size_limit" or len(groups) == 1:
                raise
        first = self._read(groups[: len(groups) // 2], budget)
        return first + self._read(groups[len(groups) // 2 :], budget - _bytes_of(first))

    def _read_batch(self, groups: list[int], budget: int) -> Node:
        footer = self._footer
        chunks = footer.chunks[groups].ravel()
        budget -= sum(chunks["size"].tolist())
        if budget <= 0:
            raise ParquetError("over_budget", footer.path)
        with Call(self._place) as call:
            stored = call.fetch(Batch(footer.file, chunks["offset"].copy(), chunks["size"].copy()))
            counts, codecs = chunks["num_values"].tolist(), chunks["codec"].tolist()
            columns, cause, refused, column, index, page = _native.read_chunks(
                call, self._compiled, footer.rows[groups].tolist(), stored, counts, codecs, budget
            )
        if columns is not None:
            return node_of(columns, self._type, columns.describe())
        group = None if index is None else groups[index]
        if refused:
            raise UnsupportedError(
                f"{footer.path}: {place_in_parquet(column, group, page)}: {refused} is not supported"
            )
        raise ParquetError(cause, footer.path, column or None, group, page)


def _widened(schema: Any, path: str) -> Any:
    """With 64-bit offsets in the column that has that path."""
    for index, field in enumerate(schema):
        if f"{path}.".startswith(f"{field.name}."):
            schema = schema.set(index, readable(field, is_large=True))
    return schema


def read_parquet(
    path: str | os.PathLike[str],
    *,
    columns: Sequence[str] | None = None,
    row_groups: Iterable[int] | None = None,
    device: object = "cuda",
    max_bytes: int | None = None,
) -> Table:
    """Reads a Parquet file to Arrow columns. It needs pyarrow, which gives their types.

    It takes a few row groups at a time, and reads the next ones from the file while those decode.

    Args:
        path: A regular file.
        columns: The names of top-level columns, in the order wanted. By default it reads all.
        row_groups: Their numbers, in the order wanted. By default it reads all.
        device: "cuda", "cuda:N" or "cpu".
        max_bytes: The most memory that it may hold, the table included. The default is half the device's.

    Raises:
        ParquetError: With the column, the row group, the page and the cause.
        UnsupportedError: For a map, a list in a list, encryption, Brotli or LZO. The other columns still read.
    """
    footer = Footer(os.fspath(path), [columns] if isinstance(columns, str) else columns)
    count = len(footer.rows)
    groups = list(range(count) if row_groups is None else map(operator.index, row_groups))
    if outside := [group for group in groups if not 0 <= group < count]:
        raise IndexError(f"{footer.path} has {count} row groups, and so none with the number {outside[0]}")
    footer.check(groups)
    with Call(place_of(device)) as call:
        place, limit = call.place, _codecs.memory_limit(call, max_bytes, float("inf"))
    steps = list(_steps_of(footer, groups, _HOST_STEP_BYTES if place == HOST else _STEP_BYTES))

    schema = footer.schema
    while True:
        try:
            return Table(schema, _Reader(footer, schema, place).read_all(steps, limit), place)
        except ParquetError as error:
            narrow, schema = schema, _widened(schema, error.column or "")
            if error.cause != "size_limit" or schema == narrow:
                raise
