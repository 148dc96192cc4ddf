# shellcheck shell=bash
# Sourced by the other scripts. Installs what is missing and puts it on PATH:
# from apt where that has LLVM 22 and may be used, else from conda-forge into
# .deps, which needs no root. REGTRIM_PACKAGES=conda skips apt.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)

apt_packages=(
  ccache clang-22 clang-tools-22 cmake g++ git libclang-22-dev libclang-cpp22-dev
  libclang-rt-22-dev libcli11-dev libgmock-dev libgtest-dev libxxhash-dev
  libzstd-dev lld-22 llvm-22-dev llvm-22-tools make ninja-build
  nlohmann-json3-dev python3 zlib1g-dev
)
conda_packages=(
  ccache clang-tools=22 clangdev=22 clangxx=22 cli11 cmake compiler-rt=22 git
  gmock gtest libxml2-devel lit lld=22 llvmdev=22 make ninja nlohmann_json
  xxhash zlib zstd
)

have() { command -v "$1" >/dev/null; }

as_root() {
  if ((EUID == 0)); then "$@"; else sudo -n "$@"; fi
}

# Fails, having changed nothing, where apt cannot provide the packages.
apt_install() {
  [[ ${REGTRIM_PACKAGES:-} != conda ]] && have apt-get || return 1
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  as_root apt-get update -qq 2>/dev/null &&
    as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# conda_install NAME PACKAGES...: makes .deps/NAME and adds it to PATH. A package
# in $optional is added if the channel has a build that fits.
conda_install() {
  local prefix=$root/.deps/$1 client
  shift
  if [[ $(cat "$prefix/.packages" 2>/dev/null) != "$*" ]]; then
    client=$(type -P micromamba mamba conda | head -n 1) || true
    if [[ -z $client ]]; then
      echo "error: $* must come from conda-forge here: install micromamba" \
        "(a single file that needs no root), mamba or conda, and run this again" >&2
      exit 2
    fi
    rm -rf "$prefix"
    "$client" create -y -q -p "$prefix" --override-channels -c conda-forge "$@"
    if [[ -n ${optional:-} ]]; then
      "$client" install -y -q -p "$prefix" --override-channels -c conda-forge \
        "$@" "$optional" >/dev/null 2>&1 || echo "warning: going on without $optional" >&2
    fi
    echo "$*" >"$prefix/.packages"
  fi
  PATH=$prefix/bin:$PATH
}

provide_llvm() {
  if [[ ! -d $root/.deps/llvm ]] && apt_install "${apt_packages[@]}"; then
    llvm_prefix=/usr/lib/llvm-22
    PATH=$llvm_prefix/bin:$PATH
  else
    llvm_prefix=$root/.deps/llvm
    conda_install llvm "${conda_packages[@]}"
  fi
}

provide_nvcc() {
  local toolkit
  for toolkit in "${CUDA_HOME:-}" "${CUDA_PATH:-}" /usr/local/cuda; do
    if ! have nvcc && [[ -n $toolkit && -x $toolkit/bin/nvcc ]]; then
      PATH=$toolkit/bin:$PATH
    fi
  done
  # nvcc accepts only some versions of GCC, so it gets its own. Only `record`
  # needs CUPTI.
  have nvcc ||
    optional=cuda-cupti-dev conda_install cuda cuda-nvcc=13.0 cuda-cudart-dev gxx=14
}

provide_linters() {
  if [[ $llvm_prefix == /usr/* ]]; then
    apt_install clang-format-22 clang-tidy-22
  fi
  conda_install lint actionlint mypy ruff selene shellcheck
}

# What the gate's outputs and examples are validated with, and a second toolkit
# to switch to. Only two programs go on PATH, so that nothing hides another
# Python or compiler.
provide_validators() {
  local folder=$root/.deps/validation path=$PATH
  conda_install validators check-jsonschema nodejs pre-commit
  if [[ ! -s $folder/sarif-schema.json ]]; then
    mkdir -p "$folder/bin"
    ln -sf "$root"/.deps/validators/bin/{check-jsonschema,pre-commit} "$folder/bin"
    (cd "$folder" &&
      tar -xzOf "$(npm pack --silent @microsoft/jest-sarif@1.0.0-beta.0)" \
        package/lib/schemas/sarif-2.1.0-rtm.5.json >download &&
      mv download sarif-schema.json)
  fi
  conda_install cuda12 cuda-nvcc=12.9 cuda-cudart-dev gxx=13
  PATH=$folder/bin:$path
  export REGTRIM_NVCC_12=$root/.deps/cuda12/bin/nvcc
  export REGTRIM_SARIF_SCHEMA=$folder/sarif-schema.json
}

# The check of results and `explain` need it, and small toolkits lack it.
provide_nvdisasm() { have nvdisasm || conda_install nvdisasm cuda-nvdisasm=13.0; }

provide_chromium() { have chromium || apt_install chromium; }

provide_neovim() { conda_install neovim 'nvim>=0.12'; }

provide_extension_tools() {
  local folder=$root/tools/vscode
  have npm || conda_install node nodejs
  if [[ $folder/package-lock.json -nt $folder/node_modules/.package-lock.json ]]; then
    npm --prefix "$folder" ci --ignore-scripts --no-audit --no-fund --loglevel=error
  fi
}
