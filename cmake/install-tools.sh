# shellcheck shell=bash
# Functions that install a tool if it is missing, and say so first.

# install_packages NAME...: from the distribution, at the versions that its release fixes. A * in
# a name accepts any version that is already there.
install_packages() {
  local -a missing=() as_root=()
  local name
  for name in "$@"; do
    [[ $(dpkg-query -Wf '${db:Status-Status} ' "$name" 2>/dev/null) =~ (^| )installed ]] ||
      missing+=("${name/\*/}")
  done
  ((${#missing[@]})) || return 0
  echo "Installing with apt-get: ${missing[*]}"
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qqy --no-install-recommends "${missing[@]}" >/dev/null
}

# install_cuda FOLDER: puts an nvcc of 12.4 or later on the PATH.
install_cuda() {
  local -r toolkit=$1/nvidia/cu13
  local -ra wheels=(nvidia-cuda-nvcc==13.0.88 nvidia-cuda-crt==13.0.88 nvidia-nvvm==13.0.88
    nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85)
  local release
  PATH=$PATH:/usr/local/cuda/bin
  release=$(nvcc --version 2>/dev/null | grep -oP 'release \K[0-9.]+') || release=0
  dpkg --compare-versions "$release" lt 12.4 || return 0

  if [[ ! -e $toolkit/lib64 ]]; then
    install_packages python3-pip
    echo "Installing with pip, into $1: ${wheels[*]}"
    python3 -m pip install --quiet --no-deps --upgrade --target "$1" "${wheels[@]}"
    ln -s lib "$toolkit/lib64" # where nvcc looks
  fi
  PATH=$toolkit/bin:$PATH
}

# install_zstd FOLDER: libzstd 1.5.7 or later, from conda-forge if the distribution's is older.
install_zstd() {
  export PKG_CONFIG_PATH=$1/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
  if ! command -v micromamba >/dev/null; then
    install_packages libzstd-dev
  elif ! pkg-config --atleast-version=1.5.7 libzstd; then
    echo "Installing with micromamba, into $1: zstd=1.5.7"
    micromamba create --quiet --yes --prefix "$1" --channel conda-forge --no-deps zstd=1.5.7
  fi
}

# install_catch2 FOLDER: a binary, if micromamba is at hand. Otherwise CMake fetches the source.
install_catch2() {
  if [[ -d $1/lib/cmake/Catch2 ]] || ! command -v micromamba >/dev/null; then return 0; fi
  echo "Installing with micromamba, into $1: catch2=3.6.0"
  micromamba create --quiet --yes --prefix "$1" --channel conda-forge --no-deps catch2=3.6.0
}

# install_arrow FOLDER: Apache Arrow's C++ library and headers, as its Python wheel holds them.
install_arrow() {
  [[ ! -d $1/pyarrow/include ]] || return 0
  install_packages python3-pip
  echo "Installing with pip, into $1: pyarrow==21.0.0"
  python3 -m pip install --quiet --no-deps --upgrade --target "$1" pyarrow==21.0.0
}
