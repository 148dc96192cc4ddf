"""One program of the results benchmark, and what the CPU's check says of it."""

import json
import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from cubin import Cubin
from mutants import Mutation
from ptx import Module

LEAST_REGISTERS = 41
MOST_KERNELS = 12
MOST_CHECK_SECONDS = 60


@dataclass(frozen=True)
class Usage:
    output: str
    seconds: float  # Of processor time, with that of its children.
    mebibytes: float


def measured(command: list[str | Path], folder: Path | None = None) -> Usage:
    """Runs it under GNU time, since a child of Python inherits Python's peak memory."""
    with tempfile.NamedTemporaryFile("r") as report:
        done = subprocess.run(
            ["time", "--quiet", "--format=%U %S %M", "-o", report.name, *command],
            cwd=folder,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            check=False,
        )
        user, system, kibibytes = map(float, report.read().split())
    if done.returncode:
        raise RuntimeError(f"exit status {done.returncode}: {done.stdout[-300:]}")
    return Usage(done.stdout, user + system, kibibytes / 1024)


@dataclass(frozen=True)
class Verdict:
    name: str  # `crashed` if the check gave none.
    detail: str
    seconds: float = 0
    mebibytes: float = 0


class Program:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        described = json.loads((folder / "check.json").read_text("utf-8-sig"))
        self.file: str = described["file"]
        self.flags: list[str] = described.get("flags", [])
        self.blocks: dict[str, list[list[int]]] = described.get("blocks", {})
        self.name: str = described.get("program", folder.name)
        self.patched = Module((folder / "after.ptx").read_text())
        target = re.search(r"\.target (\w+)", "\n".join(self.patched.lines))
        if not target:
            raise ValueError("after.ptx names no target")
        self.architecture = target[1]

    def kernels(self) -> dict[str, int]:
        """Those above 40 registers whose machine code changed, with their counts."""
        before, after = (Cubin(self.folder / f"{s}.cubin") for s in ("before", "after"))
        return {
            kernel: count
            for kernel, count in before.registers().items()
            if count >= LEAST_REGISTERS
            and after.code(kernel) not in (None, before.code(kernel))
        }

    def compile(self, sources: str, *options: str) -> Usage:
        flags = [f"-arch={self.architecture}", *self.flags, *options]
        return measured(["nvcc", *flags, self.file], self.folder / sources)

    def assemble(self, ptx: str, kernel: str, stem: Path, *options: str) -> Path:
        source, cubin = stem.with_suffix(".ptx"), stem.with_suffix(".cubin")
        source.write_text(ptx)
        chosen = [f"-arch={self.architecture}", f"--entry={kernel}", *options]
        measured(["ptxas", *chosen, source, "-o", cubin])
        return cubin

    def write_mutant(self, kernel: str, mutation: Mutation, stem: Path) -> None:
        ptx = "\n".join(mutation.apply(self.patched.lines))
        self.assemble(ptx, kernel, stem, "-lineinfo")

    def check(
        self, checker: list[str], kernel: str, before: Path, after: Path
    ) -> Verdict:
        options = ["--kernel", kernel]
        for block in self.blocks.get(kernel, []):
            options += ["--block", ",".join(map(str, block))]
        limit = ["timeout", str(MOST_CHECK_SECONDS)]
        try:
            used = measured([*limit, *checker, *options, before, after])
        except RuntimeError as problem:
            return Verdict("crashed", str(problem))
        name, _, detail = used.output.strip().split(" ", 2)
        return Verdict(name, detail, used.seconds, used.mebibytes)


def choose_kernels(programs: list[Program]) -> list[tuple[Program, str, int]]:
    """Of a program with too many, takes kernels spread evenly over its register counts."""
    candidates: dict[str, list[tuple[Program, str, int]]] = {}
    for each in programs:
        found = [(each, kernel, count) for kernel, count in each.kernels().items()]
        candidates.setdefault(each.name, []).extend(found)
    chosen = []
    for found in candidates.values():
        found.sort(key=lambda one: (-one[2], one[1]))
        kept = min(len(found), MOST_KERNELS)
        chosen += [found[index * len(found) // kept] for index in range(kept)]
    return chosen
