# shellcheck shell=bash
# A ROCm that compiles for AMD's GPUs on Debian 12, whose own is too old. It is for checks on a
# machine with no such GPU: its runtime library is Debian 12's, which is enough to link and to find none.

# lay_out_rocm FOLDER: from Debian 13's HIP 5.7 and rocThrust, Clang 19 and conda-forge's device
# libraries. Sets the variables by which ./run, CMake and Clang find it.
lay_out_rocm() {
  install_packages clang-19 clang-tools-19 lld-19 libclang-rt-19-dev libamdhip64-5 libfile-which-perl \
    liburi-encode-perl
  export ROCM_PATH=$1/usr HIP_PLATFORM=amd
  [[ ! -e $ROCM_PATH/amdgcn ]] || return 0

  echo "Unpacking Debian 13's HIP into $1"
  mkdir -p "$1/apt/partial"
  echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian trixie main" \
    >"$1/apt.list"
  local -ra apt=(apt-get -qq -o Dir::Etc::SourceList="$1/apt.list" -o Dir::Etc::SourceParts=/dev/null
    -o Dir::State::Lists="$1/apt" -o Dir::State::Status=/dev/null -o Dir::Cache="$1/apt" -o APT::Sandbox::User="$(id -un)")
  "${apt[@]}" update
  (cd "$1/apt" && "${apt[@]}" download hipcc libamdhip64-dev librocprim-dev librocthrust-dev)
  local name
  for name in "$1"/apt/*.deb; do dpkg --extract "$name" "$1"; done

  local -r libraries=$ROCM_PATH/lib/x86_64-linux-gnu
  sed -i "s|\"/usr|\"$ROCM_PATH|" "$libraries"/cmake/hip-lang/*.cmake
  name=$(grep -ohPm 1 'libamdhip64\.so[.\d]+' "$libraries"/cmake/hip-lang/*-release.cmake)
  ln -sf /usr/lib/x86_64-linux-gnu/libamdhip64.so.5 "$libraries/$name"
  ln -sf /usr/lib/x86_64-linux-gnu/libamdhip64.so.5 "$ROCM_PATH/lib/libamdhip64.so"
  mkdir -p "$ROCM_PATH/llvm/bin"
  for name in clang++ clang++-17 clang-17; do ln -sf /usr/bin/clang++-19 "$ROCM_PATH/llvm/bin/$name"; done
  install_from_conda "$1/conda" rocm-device-libs=6.4.3
  ln -s "$1/conda/lib/amdgcn" "$ROCM_PATH/amdgcn"
}
