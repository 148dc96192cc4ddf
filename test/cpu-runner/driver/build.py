"""The Clang commands that build the runtime and both sides of a CUDA program."""

from __future__ import annotations

import subprocess
from pathlib import Path

from .cache import build_once, fingerprint
from .errors import BuildError
from .retarget import retarget_to_cpu

ROOT = Path(__file__).resolve().parent.parent
INCLUDE = ROOT / "include"
RUNTIME = ROOT / "runtime"


def frontend(*flags: str) -> list[str]:
    return [word for flag in flags for word in ("-Xclang", flag)]


CUDA_FLAGS = [
    "-xcuda",
    "--cuda-gpu-arch=sm_90",
    "-nocudainc",
    "-nocudalib",
    # A directory without a toolkit, so that an installed one changes nothing.
    f"--cuda-path={INCLUDE}",
    # Makes <<<>>> go through cudaLaunchKernel.
    *frontend("-target-sdk-version=12.0"),
    f"-I{INCLUDE}",
    "-ffp-contract=off",
    "-ftrivial-auto-var-init=pattern",
    "-gline-tables-only",
]

SANITIZER_FLAGS = [
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover=all",
    # This check would allocate a second stack for every GPU thread.
    "-fsanitize-address-use-after-return=never",
]

DEVICE_CHECKS = [
    "address",
    "alignment",
    "array-bounds",
    "bool",
    "builtin",
    "float-cast-overflow",
    "integer-divide-by-zero",
    "null",
    "return",
    "shift-exponent",
    "signed-integer-overflow",
    "unreachable",
]

SIDE_FLAGS = {
    "host": ["--cuda-host-only", *SANITIZER_FLAGS],
    "device": [
        "--cuda-device-only",
        "--cuda-feature=+ptx80",
        # The caps that regtrim writes are for nvcc alone.
        "-D__NVCC__",
        # Keeps printf an ordinary variadic call.
        "-fno-builtin-printf",
        "-fno-discard-value-names",
        # The driver drops sanitizers for a GPU target; the frontend does not.
        # The AddressSanitizer pass runs later, on the retargeted module.
        *frontend(
            f"-fsanitize={','.join(DEVICE_CHECKS)}",
            "-fsanitize-address-use-after-scope",
            "-disable-llvm-passes",
        ),
    ],
}


def run_clang(clang: Path, step: str, *arguments: str | Path) -> None:
    if subprocess.run([clang, *arguments], check=False).returncode != 0:
        raise BuildError(f"{clang} failed to {step}")


def build_runtime(clang: Path, output: Path) -> None:
    # Frame pointers let the runtime tell one call path to a barrier from another.
    flags = ["-std=c++20", "-O1", "-fPIC", "-fno-omit-frame-pointer", f"-I{INCLUDE}"]
    sources = sorted(RUNTIME.glob("*.cpp"))
    run_clang(clang, "build the runtime", *flags, "-r", *sources, "-o", output)


def side_flags(clang: Path, side: str, standard: str, cache: Path) -> list[str]:
    """Return the flags for one side, including its precompiled header."""
    flags = [*CUDA_FLAGS, *SIDE_FLAGS[side], f"-std={standard}"]

    def precompile(output: Path) -> None:
        header = INCLUDE / "cpu-runner" / "Precompiled.h"
        action = ["-S", *frontend("-emit-pch")]
        run_clang(clang, "precompile headers", *flags, *action, header, "-o", output)

    header = build_once(cache / f"{side}-{standard}.pch", precompile)
    return [*flags, "-include-pch", str(header)]


def build_program(
    source: Path,
    user_flags: list[str],
    *,
    clang: Path,
    standard: str,
    cache: Path,
    scratch: Path,
) -> Path:
    """Build `source` in `scratch` and return the executable."""
    inputs = [clang, Path(__file__).resolve(), *INCLUDE.rglob("*"), *RUNTIME.iterdir()]
    cache = cache.absolute() / fingerprint(inputs)

    def compile_side(side: str, output: Path, *action: str) -> None:
        flags = [*side_flags(clang, side, standard, cache), *user_flags, *action]
        run_clang(clang, f"compile the {side} side", *flags, source, "-o", output)

    device = scratch / "device.ll"
    compile_side("device", device, "-S", "-emit-llvm")
    device.write_text(retarget_to_cpu(device.read_text()))

    # Clang registers kernels and variables only when it has a GPU binary to embed.
    gpu_binary = scratch / "empty.fatbin"
    gpu_binary.touch()
    host = scratch / "host.o"
    embed = frontend("-fcuda-include-gpubinary", str(gpu_binary))
    compile_side("host", host, "-c", *embed)

    runtime = build_once(cache / "runtime.o", lambda out: build_runtime(clang, out))
    program = scratch / "program"
    flags = [*SANITIZER_FLAGS, "-Wno-override-module"]
    run_clang(clang, "link", *flags, device, host, runtime, "-o", program)
    return program
