"""scikit-build-core, after fetching what the machine lacks: nvcc, and the tool's CLI11 and libzip."""

import importlib.metadata
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from scikit_build_core import build
from scikit_build_core.build import build_sdist, get_requires_for_build_sdist, prepare_metadata_for_build_wheel

__all__ = [
    "build_sdist",
    "build_wheel",
    "get_requires_for_build_sdist",
    "get_requires_for_build_wheel",
    "prepare_metadata_for_build_wheel",
]

ROOT = Path(__file__).resolve().parents[2]


def output_of(*command: str) -> str:
    """Nothing if it fails or is missing."""
    try:
        return subprocess.run(command, input="", capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return ""


def installed_nvcc() -> str | None:
    nvcc = os.getenv("CUDACXX") or shutil.which("nvcc") or "/usr/local/cuda/bin/nvcc"
    release = re.search(r"release (\d+)\.(\d+)", output_of(nvcc, "--version"))
    return nvcc if release and (int(release[1]), int(release[2])) >= (12, 4) else None


def fetched_nvcc() -> str:
    toolkit = Path(str(importlib.metadata.distribution("nvidia-cuda-nvcc").locate_file("nvidia/cu13")))
    # Wheels hold no links. nvcc looks for the first of these, and CMake for the second.
    for link, target in {"lib64": "lib", "lib/libcudart.so": "libcudart.so.13"}.items():
        if not (toolkit / link).exists():
            (toolkit / link).symlink_to(target)
    return str(toolkit / "bin/nvcc")


def has_tool_libraries() -> bool:
    compiler = os.getenv("CXX", "c++")
    return bool(output_of(compiler, "-M", "-x", "c++", "-include", "CLI/CLI.hpp", "-include", "zip.h", "-"))


def architectures(nvcc: str) -> str:
    """For each of this machine's GPUs, the newest target that it runs. With no GPU, sm_90."""
    targets = [int(each) for each in re.findall(r"compute_(\d+)", output_of(nvcc, "--list-gpu-arch"))]
    listing = output_of("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader")
    gpus = [int(major + minor) for major, minor in re.findall(r"(\d+)\.(\d)", listing)] or [90]
    return ";".join(sorted({str(max([75, *(each for each in targets if each <= gpu)])) for gpu in gpus}))


def get_requires_for_build_wheel(config_settings: Any = None) -> list[str]:
    requires = build.get_requires_for_build_wheel(config_settings)
    if installed_nvcc() is None:
        requires += (ROOT / "cmake/nvcc-wheels.txt").read_text().split()
    return requires if has_tool_libraries() else [*requires, "py-rattler==0.23.2"]


def build_wheel(wheel_directory: str, config_settings: Any = None, metadata_directory: str | None = None) -> str:
    os.environ["CUDACXX"] = nvcc = installed_nvcc() or fetched_nvcc()
    os.environ.setdefault("CUDAARCHS", architectures(nvcc))
    with tempfile.TemporaryDirectory() as prefix:
        if not has_tool_libraries():
            install = [sys.executable, str(ROOT / "cmake/install-from-conda"), "--with-dependencies"]
            subprocess.run([*install, prefix, "cli11=2.5.0", "libzip=1.11.2"], check=True)
            os.environ["CMAKE_PREFIX_PATH"] = os.pathsep.join(filter(None, [prefix, os.getenv("CMAKE_PREFIX_PATH")]))
        return build.build_wheel(wheel_directory, config_settings, metadata_directory)
