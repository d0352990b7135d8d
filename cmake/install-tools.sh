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

# install_wheels FOLDER PIP_ARGUMENT...
install_wheels() {
  install_packages python3-pip
  echo "Installing with pip, into $1: ${*:2}"
  PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --no-deps --only-binary :all: \
    --upgrade --target "$@"
}

# install_from_conda FOLDER [--with-dependencies] NAME=VERSION...: needs no conda program.
install_from_conda() {
  local -r rattler=$(dirname "$1")/rattler
  [[ -d $rattler ]] || install_wheels "$rattler" py-rattler==0.23.2
  echo "Installing from conda-forge, into $1: ${*:2}"
  PYTHONPATH=$rattler python3 "$(dirname "${BASH_SOURCE[0]}")/install-from-conda" "$@"
}

# install_cuda FOLDER: puts an nvcc of 12.4 or later on the PATH.
install_cuda() {
  local -r toolkit=$1/nvidia/cu13
  local release
  PATH=$PATH:/usr/local/cuda/bin
  release=$(nvcc --version 2>/dev/null | grep -oP 'release \K[0-9.]+') || release=0
  dpkg --compare-versions "$release" lt 12.4 || return 0

  if [[ ! -e $toolkit/lib64/libcudart.so ]]; then
    install_wheels "$1" --requirement "$(dirname "${BASH_SOURCE[0]}")/nvcc-wheels.txt"
    # Wheels hold no links. nvcc looks for the first of these, and CMake for the second.
    ln -s lib "$toolkit/lib64"
    ln -s libcudart.so.13 "$toolkit/lib/libcudart.so"
  fi
  PATH=$toolkit/bin:$PATH
}

# install_zstd FOLDER: libzstd 1.5.7 or later, which few distributions have.
install_zstd() {
  export PKG_CONFIG_PATH=$1/lib/pkgconfig${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
  pkg-config --atleast-version=1.5.7 libzstd || install_from_conda "$1" zstd=1.5.7
}

# install_catch2 FOLDER
install_catch2() {
  [[ -d $1/lib/cmake/Catch2 ]] || install_from_conda "$1" catch2=3.6.0
}

# install_arrow FOLDER: Apache Arrow's C++ library and nanoarrow's headers, as their Python wheels
# hold them. Later wheels of nanoarrow have no headers.
install_arrow() {
  [[ -d $1/pyarrow/include && -d $1/nanoarrow ]] ||
    install_wheels "$1" --python-version 3.11 pyarrow==21.0.0 nanoarrow==0.4.0
}

# install_python FOLDER REQUIREMENTS: a virtual environment with the packages in that file.
install_python() {
  cmp --silent "$2" "$1/requirements.txt" && return
  install_packages python3-dev python3-venv
  echo "Installing with pip, into $1: $(xargs <"$2")"
  python3 -m venv "$1"
  "$1/bin/pip" install --quiet --disable-pip-version-check --only-binary :all: --requirement "$2"
  cp "$2" "$1/requirements.txt"
}

# install_cmake FOLDER: puts a CMake of 3.28 or later on the PATH.
install_cmake() {
  dpkg --compare-versions "$(cmake --version | grep -oP 'version \K[0-9.]+')" lt 3.28 || return 0
  [[ -d $1/cmake ]] || install_wheels "$1" cmake==3.31.6
  PATH=$1/cmake/data/bin:$PATH
}
