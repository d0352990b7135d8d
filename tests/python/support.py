import subprocess
import sys

import numpy as np


def text(size, seed=0):
    """Bytes that compress, and that differ by the seed."""
    random = np.random.default_rng(seed)
    words = random.integers(97, 123, (64, 8), np.uint8)
    return words[random.integers(0, 64, size // 8 + 1)].tobytes()[:size]


def on_host(buffer):
    return np.frombuffer(bytes(buffer), buffer.dtype).reshape(buffer.shape)


def random_values(random, shape, dtype):
    dtype = np.dtype(dtype)
    if dtype.fields:
        values = np.zeros(shape, dtype)
        for name in dtype.names:
            values[name] = random_values(random, shape, dtype[name])
        return values
    values = np.asarray(random.integers(0, 30_000, shape))
    if dtype.kind == "c":
        values = values + 1j * random.integers(0, 99, shape)
    return np.asarray(values % 2 if dtype.kind == "b" else values).astype(dtype)


def random_index(random, shape, is_plain=False):
    """A plain one has what zarr-python and h5py take: no negative step, and no new axis."""
    items = []
    for length in shape:
        kind = random.integers(5)
        if kind == 0 and length:
            items.append(int(random.integers(-length, length)))
        elif kind == 1:
            items.append(slice(None))
        else:
            start, stop = sorted(random.integers(0, length + 2, 2).tolist())
            step = int(random.choice([1, 1, 1, 2, 3, 7, 40]))
            is_reversed = not is_plain and random.integers(4) == 0
            items.append(slice(stop, start, -step) if is_reversed else slice(start, stop + 1, step))
    if items and random.integers(4) == 0:
        items[int(random.integers(len(items)))] = ...
    if not is_plain and random.integers(4) == 0:
        items.insert(int(random.integers(len(items) + 1)), None)
    return tuple(items)


def check_selections(random, ours, theirs, count=8):
    """Compares with the library's own selections, and for the rest with NumPy's."""
    whole = np.asarray(theirs[...])
    assert ours.shape == whole.shape
    assert ours.dtype == (whole.dtype if whole.dtype.fields else whole.dtype.newbyteorder("="))
    np.testing.assert_array_equal(on_host(ours[...]), whole)
    for _ in range(count):
        index = random_index(random, ours.shape, is_plain=True)
        np.testing.assert_array_equal(on_host(ours[index]), np.asarray(theirs[index]), str(index))
        index = random_index(random, ours.shape)
        assert ours[index].shape == whole[index].shape
        np.testing.assert_array_equal(on_host(ours[index]), whole[index], str(index))


def run_python(program, **options):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=120, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout
