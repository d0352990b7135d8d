"""Codecs by their descriptions, and the sizes that their data declares."""

import functools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ._buffers import Numbers
from ._errors import DecodeError
from ._native import Batch, Call, Codec, Results

Choices = NDArray[np.uint32] | None
ChosenCodec = tuple[Codec, Choices]

# No format expands by as much. A run in Zstandard comes closest, with half of it.
_MOST_EXPANSION = 1 << 16
_ALWAYS_ALLOWED = 64 << 20


@functools.lru_cache(maxsize=64)
def _codec(descriptions: tuple[str, ...], dictionary: bytes, checksum: bool, level: int) -> Codec:
    return Codec(descriptions, dictionary, checksum, level)


def choose(
    descriptions: Sequence[str],
    choices: Choices = None,
    dictionary: bytes = b"",
    checksum: bool = False,
    level: int = 0,
) -> ChosenCodec:
    if len(descriptions) > 1:
        return _codec(tuple(descriptions), dictionary, checksum, level), choices
    return _codec(tuple(descriptions) or ("copy",), dictionary, checksum, level), None


def named(
    codec: str | Sequence[str], count: int, dictionary: bytes, checksum: bool = False, level: int = 0
) -> ChosenCodec:
    if isinstance(codec, str):
        return _codec((codec,), dictionary, checksum, level), None
    if not isinstance(codec, (list, tuple)):
        raise TypeError(f'the codec is {codec!r}; pass a description such as "zstd", or a list of them')
    if len(codec) != count:
        raise ValueError(f"there are {count} inputs and {len(codec)} codecs")
    numbers = {description: number for number, description in enumerate(dict.fromkeys(codec))}
    return choose(list(numbers), np.fromiter(map(numbers.__getitem__, codec), np.uint32), dictionary, checksum, level)


def memory_limit(call: Call, max_bytes: int | None, wanted: float) -> int:
    """Half the device's memory by default. It is slow to ask for, so a small call does not."""
    if max_bytes is not None:
        return max_bytes
    return _ALWAYS_ALLOWED if wanted <= _ALWAYS_ALLOWED else call.total_memory() // 2


def decoded_limit(call: Call, inputs: Batch, max_bytes: int | None, wanted: float) -> int:
    limit = memory_limit(call, max_bytes, wanted)
    return limit if max_bytes is not None else min(limit, _ALWAYS_ALLOWED + _MOST_EXPANSION * inputs.nbytes)


def over_limit(call: Call, inputs: Batch, sizes: Numbers, max_bytes: int | None) -> dict[int, str]:
    """The causes of the chunks that must be left out, the largest first, for the rest to fit."""
    claimed = sizes.view(np.uint64).astype(np.float64)  # their sum may pass 64 bits
    limit = decoded_limit(call, inputs, max_bytes, claimed.sum())
    if claimed.sum() <= limit:
        return {}
    ascending = np.argsort(claimed, kind="stable")
    return dict.fromkeys(sorted(ascending[np.cumsum(claimed[ascending]) > limit].tolist()), "over_budget")


def measure(call: Call, codec: ChosenCodec, inputs: Batch, max_bytes: int | None) -> Results:
    """Some chains need scratch by the size that is being asked for, and a long stream is faster with it."""
    most = max(4 * int(inputs.sizes.max(initial=0)), 1 << 20)
    while True:
        results = call.measure(*codec, inputs, most)
        is_cramped = any(results.cause(index) == "scratch_too_small" for index in results.failures)
        if not is_cramped or most >= (limit := decoded_limit(call, inputs, max_bytes, 4 * most)):
            return results
        most = min(4 * most, limit)


def declared_sizes(
    call: Call, codec: ChosenCodec, inputs: Batch, max_bytes: int | None
) -> tuple[Numbers, dict[int, str]]:
    """The sizes to allocate, and the causes of the chunks that get none. The inputs have been fetched."""
    results = measure(call, codec, inputs, max_bytes)
    causes = {index: results.cause(index).replace("scratch_too_small", "over_budget") for index in results.failures}
    sizes = results.sizes()
    causes |= over_limit(call, inputs, sizes, max_bytes)
    sizes[list(causes)] = 0
    return sizes, causes


def decoding_causes(results: Results, trusts_data: bool) -> dict[int, str]:
    """An output is too small for no fault of the caller's if the data has declared its size."""
    causes = {index: results.cause(index) for index in results.failures}
    if trusts_data:
        causes.update({index: "size_mismatch" for index, cause in causes.items() if cause == "output_full"})
    return causes


def raise_first(causes: dict[int, str], path: str | None = None) -> None:
    if causes:
        raise DecodeError(min(causes), causes[min(causes)], path)
