"""Writes a corpus from TPC-H's `lineitem`: 4 MiB of each large column's Parquet pages, or of its values.

It needs tpchgen-cli and pyarrow. docs/performance/method.md gives the method.
"""

import argparse
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from pyarrow import parquet, string, string_view

FILE_BYTES = 4 << 20


def pages_by_column(path: Path) -> dict[str, bytearray]:
    """Each column's chunks in a row, with their dictionaries and page headers."""
    pages: dict[str, bytearray] = defaultdict(bytearray)
    metadata = parquet.read_metadata(path)
    with path.open("rb") as file:
        for group in map(metadata.row_group, range(metadata.num_row_groups)):
            for chunk in map(group.column, range(group.num_columns)):
                if len(pages[chunk.path_in_schema]) < FILE_BYTES:
                    file.seek(chunk.dictionary_page_offset or chunk.data_page_offset)
                    pages[chunk.path_in_schema] += file.read(chunk.total_compressed_size)
    return pages


def values_by_column(path: Path) -> dict[str, bytearray]:
    """Each column as Arrow holds it. Strings are joined, with no offsets."""
    table = parquet.read_table(path)
    columns = (each.cast(string()) if each.type == string_view() else each for each in table.columns)
    buffers = (each.combine_chunks().buffers()[-1] for each in columns)
    return {name: bytearray(each[:FILE_BYTES]) for name, each in zip(table.column_names, buffers, strict=True)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder to create")
    parser.add_argument("--values", action="store_true", help="write plain values, and not pages")
    chosen = parser.parse_args()
    corpus: Path = chosen.corpus
    read = values_by_column if chosen.values else pages_by_column
    corpus.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as folder:
        options = ["--scale-factor=1", "--tables=lineitem", "--compression=UNCOMPRESSED", "--row-group-bytes=128MB"]
        subprocess.run(["tpchgen-cli", "parquet", *options, "--output-dir", folder], check=True)
        for name, pages in read(Path(folder, "lineitem.parquet")).items():
            if len(pages) >= FILE_BYTES:
                (corpus / name).write_bytes(pages[:FILE_BYTES])


if __name__ == "__main__":
    main()
