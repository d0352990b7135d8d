"""Compresses an array and a batch, decodes both, and meets a bad chunk. It runs with no GPU too."""

import numpy as np

import cudec

device = "cuda" if cudec.cuda_available() else "cpu"
values = np.arange(1 << 18, dtype=np.float32)

packed = cudec.compress(values, "shuffle:4,zstd", device=device)
plain = cudec.decompress(packed, "shuffle:4,zstd", device=device)
assert bytes(plain) == values.tobytes()  # bytes() copies to the host
tensor = plain.view("float32", shape=(512, 512))  # for torch.from_dlpack(tensor)

batch = cudec.compress([b"one", b"", b"three"], "lz4-block", device=device)
assert [bytes(chunk) for chunk in cudec.decompress(batch, "lz4-block", device=device)] == [b"one", b"", b"three"]

try:
    cudec.decompress([bytes(batch[0]), b"\xff"], "lz4-block", device=device)
except cudec.DecodeError as error:
    print(error)
