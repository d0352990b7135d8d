import os
import re
import threading
import zlib
from pathlib import Path

import pytest
from support import run_python

import cudec

ROOT = Path(__file__).resolve().parents[2]


def test_the_example_runs():
    assert run_python((ROOT / "examples/round_trip.py").read_text()) == "chunk 1: truncated\n"


def test_no_gpu_says_what_to_do_and_extras_stay_unloaded():
    printed = run_python(
        """
import sys, cudec
assert not cudec.cuda_available()
assert not {"zarr", "h5py", "pyarrow", "dask", "cupy"} & set(sys.modules)
try:
    cudec.decompress(b"a", "copy")
except cudec.CudaError as error:
    print(error)
""",
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
    )
    assert re.match('no GPU was found.*device="cpu"', printed)


def test_a_forked_child_raises_or_goes_on(device):
    printed = run_python(f"""
import os, cudec
plains = [bytes(1 << 20)] * 16
streams = cudec.compress(plains, "zstd", device={device!r})
if os.fork() == 0:
    del streams
    try:
        cudec.compress(plains, "zstd", device={device!r})
    except cudec.CudaError as error:
        print(error)
    print(len(cudec.compress(plains, "zstd", device="cpu")))
    raise SystemExit
assert os.wait()[1] == 0
assert bytes(cudec.decompress(streams, device={device!r})[15]) == plains[0]
""")
    assert printed.endswith("16\n")
    assert ("spawn" in printed) == (device == "cuda")


def test_it_goes_on_after_running_out_of_memory(device):
    with pytest.raises(MemoryError):
        cudec.decompress(b"a", "copy", sizes=1 << 50, device=device)
    cudec.release_memory()
    assert bytes(cudec.decompress(b"a", "copy", device=device)) == b"a"


def test_it_goes_on_after_an_interrupt(device):
    run_python(f"""
import os, signal, threading, cudec
signal.signal(signal.SIGINT, signal.default_int_handler)
streams = [bytes(cudec.compress(os.urandom(1 << 20), "lz4-block", device="cpu"))] * 64
expected = bytes(cudec.decompress(streams, "lz4-block", device={device!r}).data)
try:
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    while True:
        cudec.decompress(streams, "lz4-block", device={device!r})
except KeyboardInterrupt:
    assert bytes(cudec.decompress(streams, "lz4-block", device={device!r}).data) == expected
""")


def test_other_threads_run_during_a_call():
    """Only a thread that runs meanwhile can see the output begun and not finished."""
    # With no matches, the call outlasts a time slice even where both threads share a core.
    packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
    stream = packer.compress(b"\1" * (32 << 20)) + packer.flush()
    for _ in range(20):
        out = bytearray(32 << 20)
        worker = threading.Thread(target=cudec.decompress, args=(stream, "zlib"), kwargs={"out": out, "device": "cpu"})
        worker.start()
        seen = set()
        while worker.is_alive():
            seen.add(bytes(out[:: len(out) - 1]))
        if b"\1\0" in seen:
            return
    pytest.fail("the call held the GIL")
