#!/usr/bin/env bash
# fuzz.sh FOLDER [libFuzzer's options]: fuzzes each parser in turn, starting from real inputs.
# Needs both fuzzers, nvcc and nvdisasm on PATH. What makes a parser fail is left in FOLDER.
set -euo pipefail
tests=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$1"
cd "$1"
shift
mkdir -p command log baseline settings recording ptx sass cubin

cp "$tests"/fuzz/Inputs/*.command command
cp "$tests"/fuzz/Inputs/settings.yaml settings
cp "$tests"/gate/Inputs/baseline-v1.json baseline
cp "$tests"/replay/Inputs/recording/{regtrim-recording.json,data/*} "$tests"/fuzz/Inputs/capture.json recording
nvcc --dryrun -cubin a.cu 2>command/dry-run
nvcc -arch=sm_90 -rdc=true -cubin -Xptxas -v "$tests"/../docs/examples/flux.cu -o flux.cubin 2>log/flux
nvcc -arch=sm_90 -dlink -cubin -Xnvlink -v flux.cubin -o linked.cubin 2>>log/flux

nvcc -arch=sm_90 -lineinfo -ptx "$tests"/fuzz/Inputs/kernel.cu -o seed.ptx
ptxas -arch=sm_90 -lineinfo seed.ptx -o seed.cubin
nvdisasm --print-code --print-line-info-inline seed.cubin >seed.sass

# LLVM's allocator poisons memory where it is instrumented, and its libraries are not.
export ASAN_OPTIONS=allow_user_poisoning=0
for parser in command log baseline settings recording; do
  REGTRIM_PARSER=$parser regtrim-fuzzer -max_len=4096 -timeout=60 "$@" $parser
done
for parser in ptx sass cubin; do
  cp seed.$parser $parser
  REGTRIM_PARSER=$parser regtrim-code-fuzzer -timeout=60 "$@" $parser
done
