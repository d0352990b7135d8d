"""Each producer keeps its stream busy before it writes, so a call that did not wait would read zeros."""

import os

import numpy as np
import pytest
from support import text

import cudec

os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")

PLAIN = text(1 << 20)
STREAM = np.frombuffer(bytes(cudec.compress(PLAIN, "lz4-block", device="cpu")), "u1").copy()
CYCLES = 400_000_000


class Only:
    """Offers one protocol of an array's."""

    def __init__(self, array, *names):
        self.array, self.names = array, names

    def __getattr__(self, name):
        if name not in self.names:
            raise AttributeError(name)
        return getattr(self.array, name)


def only_dlpack(array):
    return Only(array, "__dlpack__", "__dlpack_device__")


def only_interface(array):
    return Only(array, "__cuda_array_interface__")


def decoded(data, **options):
    return cudec.decompress(data, "lz4-block", **options)


@pytest.fixture(autouse=True)
def warm(gpu):
    """Loading a kernel may wait for the whole GPU, and would hide a missing order."""
    there = cudec.decompress(STREAM, "copy")
    decoded(there, out=decoded(there))


@pytest.fixture
def torch():
    module = pytest.importorskip("torch")
    module.cuda._sleep(1)
    module.zeros(STREAM.size, dtype=module.uint8, device="cuda").fill_(1).clone()
    module.cuda.synchronize()
    return module


@pytest.fixture
def cupy():
    return pytest.importorskip("cupy")


@pytest.mark.parametrize("wrap", [lambda each: each, only_dlpack, lambda each: [each], "chunks", "buffer"])
def test_it_follows_torch(torch, wrap):
    source = torch.from_numpy(STREAM).cuda()
    own = cudec.decompress(bytes(STREAM.size), "copy")
    late = torch.from_dlpack(own)
    data = own if wrap == "buffer" else cudec.Chunks(late, [0, STREAM.size]) if wrap == "chunks" else wrap(late)
    torch.cuda.synchronize()
    with torch.cuda.stream(side := torch.cuda.Stream()):
        torch.cuda._sleep(CYCLES)
        late.copy_(source)
        assert not side.query()
        result = decoded(data)
        tensor = torch.from_dlpack(result if isinstance(result, cudec.Buffer) else result[0])
        assert tensor.cpu().numpy().tobytes() == PLAIN


@pytest.mark.parametrize("data", ["host", "device"])
def test_out_is_written_after_torch_has_done_with_it(torch, data):
    stream = STREAM if data == "host" else cudec.decompress(STREAM, "copy")
    out = torch.zeros(len(PLAIN), dtype=torch.uint8, device="cuda")
    decoded(stream, out=out)
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(CYCLES)
        out.fill_(1)
        decoded(stream, out=out)
    torch.cuda.synchronize()
    assert out.cpu().numpy().tobytes() == PLAIN


def test_memory_is_not_reused_while_a_consumer_reads_it(torch):
    ones = cudec.decompress(b"\1" * len(PLAIN), "copy")
    tensor = torch.from_dlpack(decoded(STREAM))
    kept = torch.empty_like(tensor)
    with torch.cuda.stream(side := torch.cuda.Stream()):
        torch.cuda._sleep(CYCLES)
        kept.copy_(tensor)
    del tensor
    assert not side.query()
    others = [cudec.decompress(ones, "copy") for _ in range(8)]
    torch.cuda.synchronize()
    assert kept.cpu().numpy().tobytes() == PLAIN != bytes(others[0])


@pytest.mark.parametrize("wrap", [lambda each: each, only_interface, "stream"])
def test_it_follows_cupy(cupy, wrap):
    spin = cupy.RawKernel(
        'extern "C" __global__ void spin(long long n) { for (auto t = clock64(); clock64() - t < n;); }', "spin"
    )
    source, late = cupy.asarray(STREAM), cupy.zeros(STREAM.size, "u1")
    unordered = type("Unordered", (), {"__cuda_array_interface__": late.__cuda_array_interface__ | {"stream": None}})
    spin((1,), (1,), (np.int64(1),))
    cupy.cuda.Device().synchronize()
    with cupy.cuda.Stream(non_blocking=True) as side:
        spin((1,), (1,), (np.int64(CYCLES),))
        late.data.copy_from_async(source.data, source.nbytes, side)
        assert not side.done
        result = decoded(unordered(), stream=side) if wrap == "stream" else decoded(wrap(late))
        views = [cupy.from_dlpack(result), cupy.asarray(result)]
        assert views[0].data.ptr == views[1].data.ptr
        assert views[0].get().tobytes() == PLAIN


def test_it_follows_jax():
    jax = pytest.importorskip("jax")

    @jax.jit
    def late(stream, matrix):
        for _ in range(12):
            matrix = jax.numpy.tanh(matrix @ matrix)
        return stream ^ (matrix[0, 0] * 90).astype("uint8")

    matrix = jax.numpy.ones((8192, 8192))
    late(jax.numpy.zeros(STREAM.size, "uint8"), matrix).block_until_ready()
    data = late(jax.numpy.asarray(STREAM ^ 90), matrix)
    assert not data.is_ready()
    assert np.asarray(jax.numpy.from_dlpack(decoded(data))).tobytes() == PLAIN
    with pytest.raises(ValueError, match="read-only"):
        decoded(data, out=jax.numpy.zeros(len(PLAIN), "uint8"))


def test_typed_views_and_offsets_on_the_gpu(torch):
    values = torch.arange(1 << 12, dtype=torch.float32, device="cuda")
    packed = cudec.compress(cudec.Chunks(values, torch.tensor([0, 8, 1 << 14], device="cuda")), "shuffle:4,zstd")
    plain = cudec.decompress(packed, "shuffle:4,zstd", device=values.device)
    assert torch.equal(torch.from_dlpack(plain.data.view("float32", (64, 64))), values.reshape(64, 64))
    assert (np.from_dlpack(plain[0], device="cpu").view("f4") == [0, 1]).all()
    with pytest.raises(ValueError, match="aligned"):
        cudec.Chunks(values, [1, 5])[0].view("float32")


def test_the_wrong_device_says_what_to_do(torch):
    there = torch.zeros(16, dtype=torch.uint8, device="cuda")
    failures = [
        (ValueError, 'out is on cpu.*device="cpu"', {"data": there, "out": bytearray(16)}),
        (ValueError, 'an input is on cuda:0.*device="cuda:0"', {"data": there, "device": "cpu"}),
        (ValueError, "out is on cuda:0", {"data": bytes(16), "out": there, "device": "cpu"}),
        (ValueError, "some inputs", {"data": [there, bytes(16)]}),
        (ValueError, "contiguous", {"data": bytes(8), "out": there[::2]}),
        (cudec.CudaError, "there is no cuda:99", {"data": bytes(16), "device": "cuda:99"}),
    ]
    for kind, message, arguments in failures:
        with pytest.raises(kind, match=message):
            cudec.decompress(codec="copy", **arguments)
    with pytest.raises(BufferError, match="bytes"):
        np.asarray(cudec.decompress(there, "copy"))
