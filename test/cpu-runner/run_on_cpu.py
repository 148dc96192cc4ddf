"""Build a whole CUDA program for the CPU, run it, and pass on its output and status."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from driver.build import build_program
from driver.errors import BuildError

EXIT_TIMED_OUT = 124
EXIT_BUILD_FAILED = 125
EXIT_SIGNAL_BASE = 128


def parse_options(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="Arguments after -- go to the program."
    )
    parser.add_argument("--clang", default="clang++", help="Clang 22 C++ driver")
    parser.add_argument("--cache", type=Path, help="keeps the prebuilt runtime")
    parser.add_argument("-I", dest="includes", action="append", default=[])
    parser.add_argument("-isystem", action="append", default=[])
    parser.add_argument("-D", dest="defines", action="append", default=[])
    parser.add_argument("--std", default="c++17", help="c++17 or later")
    parser.add_argument("--timeout", type=float, default=120, help="seconds to run")
    parser.add_argument("source", type=Path, metavar="FILE.cu")
    options = parser.parse_args(arguments)
    clang = shutil.which(options.clang)
    if clang is None:
        parser.error(f"cannot find {options.clang}")
    options.clang = Path(clang).absolute()
    return options


def report(message: str) -> None:
    print(f"cpu-runner: error: {message}", file=sys.stderr)


def run_program(command: list[str], clang: Path, timeout: float) -> int:
    # Reports name source lines by way of the llvm-symbolizer on PATH.
    path = os.pathsep.join([str(clang.resolve().parent), *os.get_exec_path()])
    try:
        status = subprocess.run(
            command, env={**os.environ, "PATH": path}, timeout=timeout, check=False
        ).returncode
    except subprocess.TimeoutExpired:
        report(f"the program did not finish in {timeout:g} s")
        return EXIT_TIMED_OUT
    return status if status >= 0 else EXIT_SIGNAL_BASE - status


def main(arguments: list[str]) -> int:
    split = arguments.index("--") if "--" in arguments else len(arguments)
    options = parse_options(arguments[:split])
    flags = [f"-I{directory}" for directory in options.includes]
    flags += [f"-isystem{directory}" for directory in options.isystem]
    flags += [f"-D{macro}" for macro in options.defines]
    with tempfile.TemporaryDirectory(prefix="cpu-runner-") as scratch:
        try:
            program = build_program(
                options.source,
                flags,
                clang=options.clang,
                standard=options.std,
                cache=options.cache or Path(scratch),
                scratch=Path(scratch),
            )
        except BuildError as error:
            report(str(error))
            return EXIT_BUILD_FAILED
        command = [str(program), *arguments[split + 1 :]]
        return run_program(command, options.clang, options.timeout)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
