"""mutate.py PTX KERNEL WATCHED: lists the kernel's mutants, and adds its watchdog."""

import sys
from pathlib import Path

from mutants import choose
from ptx import Module
from watchdog import MayHang, with_watchdog

source, kernel, watched = sys.argv[1:]
module = Module(Path(source).read_text())
try:
    for each in choose(module, kernel, count=1000, seed=1):
        print(each.kind, each.old)
    Path(watched).write_text(with_watchdog(module, kernel, module.lines, cycles=1000))
except MayHang as reason:
    print("refused:", reason)
