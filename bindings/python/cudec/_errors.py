"""The package's exceptions."""

from typing import Any, Self

from ._native import CudaError as CudaError

_ADVICE = {
    "over_budget": "it would pass the limit on decoded bytes, so raise max_bytes if you trust it",
    "output_full": "it decodes to more than its output holds",
    "size_mismatch": "it does not decode to the size that was stated",
    "unknown_magic": "other bytes follow the data, or it is of another format; you must name one that has no magic",
    "missing_dictionary": "pass the dictionary that it was compressed with",
    "wrong_dictionary": "pass the dictionary that it was compressed with",
    "size_limit": "it passes a limit, such as 2 GiB for one block or column",
    "blosc2_format": "only Blosc 1 is supported",
}


class DecodeError(ValueError):
    """A chunk, or a protobuf row, cannot be decoded.

    Attributes:
        index: Its place in the batch.
        cause: The rule that it breaks, such as "truncated".
        path: Its file or store, if it has one.
        key: Its key there, if it belongs to an array.
    """

    def __init__(self, index: int, cause: str, path: str | None = None, key: str | None = None) -> None:
        self.index, self.cause, self.path, self.key = index, cause, path, key
        chunk = f"chunk {index if key is None else key}"
        super().__init__(": ".join(filter(None, [path, chunk, cause, _ADVICE.get(cause)])))

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), (self.index, self.cause, self.path, self.key)


class ParquetError(DecodeError):
    """A Parquet file cannot be decoded. Its `index` is the row group, or 0.

    Attributes:
        column: The path of the column with the fault, if one has it.
        row_group: Its number in the file, if one has it.
        page: Its place in the column chunk, from 0, if one has it.
    """

    def __init__(
        self, cause: str, path: str, column: str | None = None, row_group: int | None = None, page: int | None = None
    ) -> None:
        super().__init__(row_group or 0, cause, path)
        self.column, self.row_group, self.page = column, row_group, page
        self.args = (
            ": ".join(filter(None, [path, place_in_parquet(column, row_group, page), cause, _ADVICE.get(cause)])),
        )

    def __reduce__(self) -> tuple[type[Self], tuple[Any, ...]]:
        return type(self), (self.cause, self.path, self.column, self.row_group, self.page)


def place_in_parquet(column: str | None, row_group: int | None, page: int | None) -> str:
    parts = {"column": column, "row group": row_group, "page": page}
    return ", ".join(f"{name} {value}" for name, value in parts.items() if value is not None)


class UnsupportedError(ValueError):
    """The data is stored with a filter, a type or a layout that cudec does not read."""
