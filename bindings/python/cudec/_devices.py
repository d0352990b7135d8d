"""Where a call runs."""

import functools
import re

from . import _native

HOST = -1
ANY_GPU = -2


def cuda_available() -> bool:
    """Whether this process can use a GPU. Asking starts CUDA, so a child forked later cannot."""
    return _native.has_gpu()


def release_memory() -> None:
    """Gives the driver the GPU memory and the pinned memory that cudec keeps between calls."""
    _native.release_memory()


@functools.cache
def _parse(device: str) -> int:
    if found := re.fullmatch(r"cpu|cuda(?::(\d{1,4}))?", device):
        return HOST if device == "cpu" else int(found[1] or ANY_GPU)
    raise ValueError(f'the device {device!r} is unknown; pass "cuda", "cuda:N" or "cpu"')


def place_of(device: object) -> int:
    """A `torch.device` prints as its name."""
    return _parse(str(device))


def name_of(place: int) -> str:
    return "cpu" if place == HOST else f"cuda:{place}"


def handle_of(stream: object) -> int | None:
    if stream is None or isinstance(stream, int):
        return stream
    if hasattr(stream, "__cuda_stream__"):
        return int(stream.__cuda_stream__()[1])
    for name in ("cuda_stream", "ptr"):
        if hasattr(stream, name):
            return int(getattr(stream, name))
    raise TypeError(f"{type(stream).__name__} is no stream; pass PyTorch's or CuPy's, or a handle")
