# shellcheck shell=bash
# Sourced by the other scripts: `build TARGET...` leaves its results in build/,
# optimised and with assertions.

# shellcheck source=tools/scripts/dependencies.sh
source "$(dirname "${BASH_SOURCE[0]}")/dependencies.sh"

build() {
  provide_llvm
  provide_nvcc
  provide_nvdisasm
  # What ccache needs to see through precompiled headers.
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
  if [[ ! -f $root/build/build.ninja ]]; then
    cmake -S "$root" -B "$root/build" -G Ninja --log-level=WARNING \
      -DCMAKE_BUILD_TYPE=Release \
      -DCMAKE_CXX_FLAGS_RELEASE="-O1" \
      -DCMAKE_C_COMPILER="$llvm_prefix/bin/clang" \
      -DCMAKE_CXX_COMPILER="$llvm_prefix/bin/clang++" \
      -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
      -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld \
      -DCMAKE_PREFIX_PATH="$llvm_prefix"
  fi
  # So that build/bin/regtrim finds it when it is run without these scripts.
  mkdir -p "$root/build/lib/regtrim"
  ln -sf "$(command -v nvdisasm)" "$root/build/lib/regtrim/nvdisasm"
  # Ninja prints these two lines even when there is nothing to build.
  cmake --build "$root/build" --parallel "$(nproc)" --target "$@" |
    sed -u -e '/Re-checking globbed directories/d' -e '/^ninja: no work to do/d'
}

# stage NAME COMMAND...: runs the command, and says how long it took.
stage() {
  local start=$SECONDS
  "${@:2}"
  echo "== $1: $((SECONDS - start)) s"
}
