import gc
import pickle
import weakref

import numpy as np
import pyarrow as pa
import pytest
from support import on_host

import cudec

VALUES = np.arange(24, dtype="f4")


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class OldDlpack(OnlyDlpack):
    def __init__(self, array):
        super().__init__(array)
        self.__dlpack__ = lambda stream: array.__dlpack__()


def copied(data, device="cpu", **options):
    return cudec.decompress(data, "copy", device=device, **options)


@pytest.mark.parametrize("wrap", [bytes, bytearray, memoryview, pa.py_buffer, OnlyDlpack, OldDlpack, copied])
def test_takes_each_protocol(wrap, device):
    assert bytes(copied(wrap(VALUES), device)) == VALUES.tobytes()


def test_dlpack_is_never_copied():
    out = np.zeros(48, "f4")
    copied(VALUES, out=OnlyDlpack(out[24:]))
    assert (out[24:] == VALUES).all()
    with pytest.raises(ValueError, match="contiguous"):
        copied(VALUES, out=OnlyDlpack(out[::2]))
    out.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        copied(VALUES, out=OnlyDlpack(out))


def test_views_share_memory_and_keep_it():
    buffer = copied(VALUES).view("f4", (2, -1, 4))
    views = [np.asarray(buffer), np.from_dlpack(buffer), np.asarray(memoryview(buffer))]
    copy = np.from_dlpack(buffer, copy=True)
    views[0][1, 2, 3] = -1
    del buffer
    gc.collect()
    for view in views:
        assert (view.dtype, view.shape, view[1, 2, 3], view[0, 0, 1]) == ("f4", (2, 3, 4), -1, 1)
    assert copy[1, 2, 3] == 23


def test_what_is_borrowed_is_kept_and_then_let_go():
    array = np.zeros(96, "u1")
    alive = weakref.ref(array)
    view = np.from_dlpack(copied(VALUES, out=array))
    del array
    assert alive() is not None
    del view
    assert alive() is None


def test_views_that_cannot_be(device):
    buffer = copied(VALUES, device)
    with pytest.raises(ValueError, match="no array of"):
        buffer.view("S5")
    with pytest.raises(ValueError, match="no array of"):
        buffer.view(object)
    with pytest.raises(ValueError, match="shape"):
        buffer.view("f4", (5, 5))
    with pytest.raises(BufferError, match="no type"):
        buffer.view(">f4").__dlpack__()


def test_it_computes_and_pickles_as_an_array(device):
    if device == "cuda":
        pytest.importorskip("cupy")
    buffer = pickle.loads(pickle.dumps(copied(VALUES, device).view("f4", (4, 6))))
    assert buffer.device.startswith(device)
    assert (on_host(buffer) == VALUES.reshape(4, 6)).all()
    assert float(np.sum(buffer)) == float(buffer.sum()) == 276
    assert (2 * buffer + buffer)[1].tolist() == [18, 21, 24, 27, 30, 33]
    assert buffer == VALUES.tobytes() and buffer != b"other"
    assert (int((buffer == 5).sum()), int((buffer != 5).sum())) == (1, 23)
    assert np.concatenate([buffer, buffer]).shape == (8, 6)


def test_chunks_are_a_sequence(device):
    chunks = cudec.Chunks(copied(b"..abcdef", device), np.array([2, 3, 3, 6, 8], "i4"))
    assert [bytes(each) for each in chunks] == [b"a", b"", b"bcd", b"ef"]
    assert bytes(chunks[-1]) == b"ef"
    assert [bytes(each) for each in chunks[::-2]] == [b"ef", b""]
    assert len(chunks[3:1]) == 0
    assert [bytes(each) for each in copied(pickle.loads(pickle.dumps(chunks[1:3])), device)] == [b"", b"bcd"]
    with pytest.raises(IndexError):
        chunks[4]


@pytest.mark.parametrize("offsets", [[], 1, [0, 9], [3, 2], [-1, 2], [0.0, 2.0], [[0, 1]]])
def test_bad_offsets(offsets):
    with pytest.raises(ValueError, match="offsets"):
        cudec.Chunks(bytes(8), offsets)


def test_chunks_on_the_host_need_no_gpu_and_keep_their_rights():
    with pytest.raises(ValueError, match="read-only"):
        copied([b"ab"], out=cudec.Chunks(bytes(2), [0, 2]))
    assert not np.asarray(cudec.Chunks(bytes(2), [0, 2])[0]).flags.writeable
