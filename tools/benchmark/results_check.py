"""Measures the check of results on a folder of patched programs.

Each folder in it holds one file's builds:

  before.ptx, before.cubin   the original, compiled with -lineinfo
  after.ptx, after.cubin     the same after `regtrim fix --force`
  original/, patched/        the sources of the two
  recording/                 from `regtrim record`; only the `gpu` step needs it
  check.json                 such as {"file": "main.cu", "flags": ["-DN=8"]}

check.json may add "program", a name that several folders share, and "blocks",
the shapes of each kernel's blocks by its symbol, such as {"step": [[32, 4, 1]]}.
A kernel counts if it has more than 40 registers and the patch changed its
machine code. A program gives at most 12.

The steps, which add to one JSON file and so can run on different machines:

  gpu       Replays each patch, and mutants of it, on the recorded launches.
  patches   Checks each patch on the CPU.
  cost      Does the same beside `nvcc -c` of the file, and compares the times.
  mutants   Checks, against the original, the mutants that were wrong on the GPU.

A mutant changes one line of the patched PTX. It is wrong if it faults, or if it
writes other bytes than the patched kernel when ptxas fuses nothing in either.
Needs nvcc, ptxas, nvdisasm and GNU time on PATH, and for `gpu`, regtrim.
"""

import argparse
import json
import random
import shlex
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TypeVar

from checked_program import Program, choose_kernels
from gpu_verdicts import OnGpu
from mutants import Mutation
from replay_client import Json, Replayer, ReplayTools
from results_summary import counted_mutants, summary
from watchdog import MayHang

Item = TypeVar("Item")


class Benchmark:
    def __init__(self, given: argparse.Namespace, scratch: Path) -> None:
        self.given, self.scratch = given, scratch
        self.checker = shlex.split(given.checker)
        found = sorted(each.parent for each in given.folder.glob("*/check.json"))
        if not found:
            raise ValueError(f"there is no */check.json in {given.folder}")
        self.programs = {each.name: Program(each) for each in found}
        earlier = json.loads(given.json.read_text()) if given.json.exists() else []
        known = {(each["folder"], each["kernel"]): each for each in earlier}
        self.kernels: list[Json] = []
        for program, kernel, registers in choose_kernels(list(self.programs.values())):
            folder = next(n for n, p in self.programs.items() if p is program)
            entry = known.pop((folder, kernel), {"folder": folder, "kernel": kernel})
            self.kernels.append(
                entry | {"program": program.name, "registers": registers}
            )
        if known:
            raise ValueError(f"{given.json} has kernels that are not in {given.folder}")

    def save(self) -> None:
        partial = self.given.json.with_suffix(".partial")
        partial.write_text(json.dumps(self.kernels, indent=1))
        partial.replace(self.given.json)

    def for_each(self, work: Callable[[Item], None], items: Iterable[Item]) -> None:
        """Saves what was found even if it is interrupted."""
        pool = ThreadPoolExecutor(self.given.at_once)
        try:
            list(pool.map(work, items))
        finally:
            pool.shutdown(cancel_futures=True)
            self.save()

    def gpu(self) -> None:
        regtrim = shutil.which("regtrim")
        if not regtrim:
            raise ValueError("regtrim is not on PATH")
        architecture = next(iter(self.programs.values())).architecture
        prefix = Path(regtrim).resolve().parents[1]
        tools = ReplayTools.build(prefix, architecture, self.scratch)

        def judge(entry: Json) -> None:
            program = self.programs[entry["folder"]]
            replayer = Replayer(tools, program.folder / "recording", entry["kernel"])
            with closing(replayer), tempfile.TemporaryDirectory() as scratch:
                on_gpu = OnGpu(program, replayer, Path(scratch))
                entry["gpu"], entry["mutants"] = on_gpu.judge_patch(), []
                entry["shapes"] = [each["Shape"] for each in on_gpu.launches]
                try:
                    if entry["gpu"] in ("same", "contraction"):
                        count, seed = self.given.mutants, self.given.seed
                        entry["mutants"] = on_gpu.judge_mutants(count, seed)
                except MayHang as reason:
                    entry["why_no_mutants"] = str(reason)

        def length(entry: Json) -> int:
            code = self.programs[entry["folder"]].patched.code_of(entry["kernel"])
            return sum(len(each.instructions) for each in code)

        self.for_each(judge, sorted(self.kernels, key=length, reverse=True))

    def check_patch(self, entry: Json) -> None:
        program = self.programs[entry["folder"]]
        stems = program.folder / "before", program.folder / "after"
        entry["check"] = asdict(program.check(self.checker, entry["kernel"], *stems))
        entry.pop("nvcc_seconds", None)

    def patches(self) -> None:
        self.for_each(self.check_patch, self.kernels)

    def cost(self) -> None:
        def measure(folder: str) -> None:
            output = f"-o={self.scratch / folder}.o"
            seconds = self.programs[folder].compile("original", "-c", output).seconds
            for entry in self.kernels:
                if entry["folder"] == folder:
                    self.check_patch(entry)
                    entry["nvcc_seconds"] = seconds

        self.for_each(measure, sorted({each["folder"] for each in self.kernels}))

    def mutants(self) -> None:
        def check(item: tuple[Json, Json]) -> None:
            entry, mutant = item
            program, kernel = self.programs[entry["folder"]], entry["kernel"]
            with tempfile.TemporaryDirectory() as scratch:
                stems = program.folder / "before", Path(scratch) / "after"
                program.write_mutant(kernel, Mutation(**mutant["change"]), stems[1])
                mutant["check"] = asdict(program.check(self.checker, kernel, *stems))

        items = [(k, each) for k in self.kernels for each in counted_mutants(k)]
        for _, mutant in items:
            mutant.pop("check", None)
        # A run that is interrupted has then checked a fair sample.
        random.Random(self.given.seed).shuffle(items)
        self.for_each(check, items)


STEPS = {
    "gpu": Benchmark.gpu,
    "patches": Benchmark.patches,
    "cost": Benchmark.cost,
    "mutants": Benchmark.mutants,
}


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("json", type=Path, help="the results so far, and the new ones")
    parser.add_argument(
        "--step", action="append", choices=STEPS, default=[], help="repeatable"
    )
    parser.add_argument(
        "--checker", default="regtrim-emulate", help="the command, with any options"
    )
    parser.add_argument("--mutants", type=int, default=25, help="to try for a kernel")
    parser.add_argument("--seed", type=int, default=1, help="chooses the mutants")
    parser.add_argument("--at-once", type=int, default=1, help="jobs to run together")
    return parser.parse_args()


def main() -> None:
    given = parse_arguments()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            benchmark = Benchmark(given, Path(scratch))
            try:
                for name in given.step:
                    STEPS[name](benchmark)
            except KeyboardInterrupt:
                print(f"Interrupted in the step `{name}`, so the figures are partial.")
        except (OSError, RuntimeError, KeyError, ValueError) as problem:
            sys.exit(f"cannot measure {given.folder}: {problem!r}")
    print(summary(benchmark.kernels))


if __name__ == "__main__":
    main()
