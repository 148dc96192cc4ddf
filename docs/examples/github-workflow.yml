# For a CMake project that has regtrim as the submodule third_party/regtrim, on a
# runner that has the CUDA toolkit. It needs no GPU.
name: Registers

on:
  pull_request:
  push:
    branches: [main]

permissions:
  actions: read # upload-sarif needs this in a private repository
  contents: read
  security-events: write

jobs:
  check:
    runs-on: [self-hosted, linux]
    env:
      REGTRIM_CACHE_DIR: ${{ github.workspace }}/build/regtrim-cache
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: actions/cache@v4
        with:
          path: ${{ env.REGTRIM_CACHE_DIR }}
          key: regtrim-${{ github.sha }}
          restore-keys: regtrim-
      - run: cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
      - id: regtrim
        uses: ./third_party/regtrim/tools/action
        with:
          build-directory: build
      - if: ${{ !cancelled() && contains(fromJSON('["passed", "failed"]'), steps.regtrim.outputs.status) }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: ${{ steps.regtrim.outputs.sarif }}
          category: regtrim
