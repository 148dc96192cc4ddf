"""Has Clang check the syntax of a CUDA file, as the device and as the host.

Usage: clang_check.py COMMAND ARGUMENTS...
COMMAND ends with the -include of CUDA's headers. Reading those is nearly all of the
work, so they are precompiled once for each run of the tests.
"""

import os
import shlex
import subprocess
import sys
from pathlib import Path

command, arguments = shlex.split(sys.argv[1]), sys.argv[2:]
folder = Path(os.environ["REGTRIM_PRECOMPILED_DIR"], "clang-check")
folder.mkdir(exist_ok=True)
sides = ["--cuda-device-only", "--cuda-host-only"]
for side in [each for each in sides if each in arguments] or sides:
    # One side has no use for some flags of the other.
    flags = [side, "-Qunused-arguments"]
    header = folder / f"{side.strip('-')}.pch"
    if not header.exists():
        # Clang renames its output into place, so two tests may do this at once.
        precompile = ["-S", "-Xclang", "-emit-pch", os.devnull, "-o", header]
        subprocess.run([*command, *flags, *precompile], check=True)
    check = [*flags, "-include-pch", header, "-fsyntax-only", *arguments]
    if subprocess.run([*command[:-2], *check], check=False).returncode:
        sys.exit(1)
