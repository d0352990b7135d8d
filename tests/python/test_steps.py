import gzip
import io
import subprocess
import zlib

import pytest
from support import text

import cudec

PLAIN = text(3_000_000) * 4


def with_zstd(plain, *flags):
    return subprocess.run(["zstd", "-qc", *flags], input=plain, capture_output=True, check=True).stdout


STREAMS = {
    "a.gz": lambda: gzip.compress(PLAIN, 1),
    "members.gz": lambda: b"".join(gzip.compress(PLAIN[at : at + 60_000], 1) for at in range(0, len(PLAIN), 60_000)),
    "a.zz": lambda: zlib.compress(PLAIN, 1),
    "a.deflate": lambda: zlib.compress(PLAIN, 1, wbits=-15),
    "a.zst": lambda: with_zstd(PLAIN),
}


@pytest.mark.parametrize("name", STREAMS)
def test_a_file_comes_in_steps_that_each_keep_their_bytes(device, tmp_path, name):
    (tmp_path / name).write_bytes(STREAMS[name]())
    steps = list(cudec.iter_read(tmp_path / name, device=device, max_memory=9 << 20))
    assert len(steps) > 1
    assert all(step.device.startswith(device) for step in steps)
    assert b"".join(map(bytes, steps)) == PLAIN


def test_a_pipe_is_read_and_left_open(device, tmp_path):
    (tmp_path / "plain").write_bytes(PLAIN)
    with subprocess.Popen(["gzip", "-1c", tmp_path / "plain"], stdout=subprocess.PIPE, bufsize=0) as writer:
        assert b"".join(map(bytes, cudec.iter_read(writer.stdout, device=device))) == PLAIN
        assert not writer.stdout.closed


def test_a_fault_is_raised_after_the_steps_before_it(device):
    steps = cudec.iter_read(io.BytesIO(STREAMS["a.gz"]()[:-100]), device=device, max_memory=9 << 20)
    assert PLAIN.startswith(bytes(next(steps)))
    with pytest.raises(cudec.DecodeError, match="truncated"):
        list(steps)


def test_a_window_that_does_not_fit_names_the_memory_that_it_needs(device):
    frame = with_zstd(PLAIN, "--long=25", f"--stream-size={len(PLAIN)}")
    with pytest.raises(MemoryError, match=r"max_memory of \d+") as refusal:
        list(cudec.iter_read(io.BytesIO(frame), device=device, max_memory=9 << 20))
    needed = int(str(refusal.value).split()[-1])
    assert b"".join(map(bytes, cudec.iter_read(io.BytesIO(frame), device=device, max_memory=needed))) == PLAIN


def test_the_error_of_a_file_passes_through(device):
    class Failing(io.BytesIO):
        def readinto(self, room):
            if self.tell() > 0:
                raise TimeoutError("the line is down")
            return super().readinto(room)

    with pytest.raises(TimeoutError, match="the line is down"):
        list(cudec.iter_read(Failing(STREAMS["a.gz"]()), device=device))


def test_other_codecs_are_refused(device):
    with pytest.raises(ValueError, match="only deflate, zlib, gzip and zstd"):
        list(cudec.iter_read(io.BytesIO(b"abc"), "lz4-frame", device=device))


@pytest.mark.skipif(not cudec.cuda_available(), reason="the host hashes it anyway")
def test_read_holds_a_long_frame_to_its_checksum(tmp_path):
    plain = PLAIN * 23
    frame = with_zstd(plain, "-1", f"--stream-size={len(plain)}")
    (tmp_path / "a.zst").write_bytes(frame)
    assert cudec.read(tmp_path / "a.zst") == plain
    (tmp_path / "a.zst").write_bytes(frame[:-1] + bytes([frame[-1] ^ 1]))
    with pytest.raises(cudec.DecodeError, match="checksum_mismatch"):
        cudec.read(tmp_path / "a.zst")
