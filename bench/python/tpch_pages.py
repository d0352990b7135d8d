"""Writes a corpus of real Parquet pages: a file of 4 MiB for each large column of TPC-H's `lineitem`.

It needs tpchgen-cli and pyarrow. docs/performance/method.md gives the method.
"""

import argparse
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from pyarrow import parquet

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder to create")
    corpus: Path = parser.parse_args().corpus
    corpus.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as folder:
        options = ["--scale-factor=1", "--tables=lineitem", "--compression=UNCOMPRESSED", "--row-group-bytes=128MB"]
        subprocess.run(["tpchgen-cli", "parquet", *options, "--output-dir", folder], check=True)
        for name, pages in pages_by_column(Path(folder, "lineitem.parquet")).items():
            if len(pages) >= FILE_BYTES:
                (corpus / name).write_bytes(pages[:FILE_BYTES])


if __name__ == "__main__":
    main()
