import numpy as np
import pytest
from support import check_selections, random_values

import cudec


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_selections_are_those_of_numpy(save, device, tmp_path):
    random = np.random.default_rng(0)
    arrays = {
        "large": random_values(random, (5, 301, 203), "f4"),
        "fortran": np.asfortranarray(random_values(random, (401, 3, 211), ">i4")),
        "records": random_values(random, (50,), [("a", "u1"), ("b", "f8")]),
        "scalar": np.array(2.5),
        "empty": np.zeros((3, 0)),
    }
    save(tmp_path / "a.npz", **arrays)
    for name, values in arrays.items():
        check_selections(random, cudec.open_array(tmp_path / "a.npz", name, device=device), values, 2)
    np.save(tmp_path / "a.npy", arrays["fortran"])
    check_selections(random, cudec.open_array(tmp_path / "a.npy", device=device), arrays["fortran"], 2)
    with pytest.raises(KeyError, match="large, fortran"):
        cudec.open_array(tmp_path / "a.npz", device=device)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_damage_is_found(save, device, tmp_path):
    save(path := tmp_path / "a.npz", a=np.random.default_rng(0).random(50_000))
    content = bytearray(path.read_bytes())
    content[200_000] ^= 1
    path.write_bytes(content)
    with pytest.raises(cudec.DecodeError, match="a.npz: chunk a.npy"):
        cudec.open_array(path, device=device)[:10]


def test_a_cut_file_and_objects_are_refused(device, tmp_path):
    np.save(path := tmp_path / "a.npy", np.arange(100))
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(cudec.DecodeError, match="size_mismatch"):
        cudec.open_array(path, device=device)[...]
    np.savez(tmp_path / "b.npz", a=np.array([{}]))
    with pytest.raises(cudec.UnsupportedError, match="object"):
        cudec.open_array(tmp_path / "b.npz", device=device)
