"""Compressed data straight into GPU memory, for PyTorch, CuPy, JAX and Arrow."""

from . import _native
from ._arrays import Array, open_array
from ._buffers import Buffer, Chunks
from ._coding import compress, decompress
from ._devices import cuda_available, release_memory
from ._errors import CudaError, DecodeError, ParquetError, UnsupportedError
from ._files import read
from ._native import ENTROPY_ONLY
from ._parquet import read_parquet
from ._protobuf import Records, decode_protobuf
from ._steps import iter_read
from ._tables import Column, Table

__version__ = f"{_native.VERSION // 10_000}.{_native.VERSION // 100 % 100}.{_native.VERSION % 100}"
__all__ = [
    "ENTROPY_ONLY",
    "Array",
    "Buffer",
    "Chunks",
    "Column",
    "CudaError",
    "DecodeError",
    "ParquetError",
    "Records",
    "Table",
    "UnsupportedError",
    "compress",
    "cuda_available",
    "decode_protobuf",
    "decompress",
    "iter_read",
    "open_array",
    "read",
    "read_parquet",
    "release_memory",
]
