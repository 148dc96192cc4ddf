"""The measurements of one program, each made by running regtrim."""

import json
import shutil
import subprocess
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Json = dict[str, Any]

# The register counts at which occupancy can change.
STEPS = (32, 40, 48, 56, 64, 72, 80, 96, 128, 168)


@dataclass
class Speedups:
    """Over the default build. What could not be measured counts as no change."""

    compiler: float = 1
    regtrim: float = 1
    edits: list[str] = field(default_factory=list)


@dataclass
class UntimedPatch:
    """What `fix` chooses without a GPU, and how that does on one."""

    speedup: float = 1
    edits: list[str] = field(default_factory=list)
    output: str = ""  # The replay's verdict, such as `identical`.


@dataclass
class Result:
    program: str
    kernel: str
    registers: int
    microseconds: float | None = None
    free: Speedups = field(default_factory=Speedups)
    budget: int | None = None
    held: Speedups = field(default_factory=Speedups)
    # The lowest spill-free counts, where there are any.
    compiler_registers: int | None = None
    regtrim_registers: int | None = None
    untimed: UntimedPatch = field(default_factory=UntimedPatch)
    # The same, whatever the check of results says.
    unchecked: UntimedPatch = field(default_factory=UntimedPatch)
    problems: list[str] = field(default_factory=list)


class Program:
    """A folder of sources, with a benchmark.json and a recording."""

    def __init__(self, folder: Path, options: list[str]) -> None:
        self.folder = folder.resolve()
        described = json.loads((folder / "benchmark.json").read_text("utf-8-sig"))
        self.files: list[str] = described["files"]
        self.flags: list[str] = described.get("flags", [])
        self.options: list[str] = options + described.get("options", [])
        self.replay = ["--replay", str(self.folder / "recording")]
        self.results: dict[str, Result] = {}
        for each in self.regtrim(["report", *self.files], described["kernels"]):
            name = each["name"]
            self.results[name] = Result(folder.name, name, each["registers"])
            self.results[name].budget = budget_for(each)

    def regtrim(
        self, command: list[str], kernels: list[str], folder: Path | None = None
    ) -> list[Json]:
        chosen = [f"--kernel={name}" for name in kernels]
        done = subprocess.run(
            ["regtrim", *command, *chosen, "--format=json", "--", *self.flags],
            cwd=folder or self.folder,
            capture_output=True,
            text=True,
            errors="replace",
            check=False,
        )
        if not done.stdout:
            raise RuntimeError(done.stderr.strip())
        found: list[Json] = json.loads(done.stdout)["kernels"]
        return found

    def fix(self, options: list[str], kernels: list[str], copy: Path) -> list[Json]:
        """Patches a copy, so that every measurement starts from the same source."""
        ignored = shutil.ignore_patterns("recording")
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(self.folder, copy, ignore=ignored)
        return self.regtrim(
            ["fix", *self.files, *self.options, *options], kernels, copy
        )

    def measure_free(self, copy: Path) -> None:
        for each in self.fix([*self.replay, "--sweep"], list(self.results), copy):
            result = self.results[each["name"]]
            result.microseconds = each["replay"].get("time_us")
            result.free = speedups_of(each)
            if result.microseconds is None:
                result.problems.append(each["replay"]["reason"])

    def measure_held(self, copy: Path) -> None:
        for budget in sorted(
            {each.budget or 0 for each in self.results.values()} - {0}
        ):
            names = [n for n, each in self.results.items() if each.budget == budget]
            options = [*self.replay, "--sweep", f"--max-regs={budget}"]
            for each in self.fix(options, names, copy):
                result = self.results[each["name"]]
                if each["budget_met"] and each["compiler_only"]["registers"] <= budget:
                    result.held = speedups_of(each)
                else:
                    result.problems.append(f"one side has no build within {budget}")

    def measure_registers(self, copy: Path) -> None:
        """Lowers the budget until a kernel misses two steps in a row."""
        misses = dict.fromkeys(self.results, 0)
        for step in reversed(STEPS):
            names = [
                name
                for name, each in self.results.items()
                if step < each.registers and misses[name] < 2
            ]
            # The spilling pragma came with CUDA 13.
            options = ["--min-cuda=12.9", f"--max-regs={step}"]
            for each in self.fix(options, names, copy) if names else []:
                result, name = self.results[each["name"]], each["name"]
                result.compiler_registers = lowest_spill_free(
                    result.compiler_registers, each["before"], each["compiler_only"]
                )
                result.regtrim_registers = lowest_spill_free(
                    result.regtrim_registers, each["before"], each["after"]
                )
                misses[name] = 0 if each["budget_met"] else misses[name] + 1

    def untimed_patches(
        self, options: list[str], copy: Path
    ) -> dict[str, UntimedPatch]:
        edits = {
            each["name"]: edits_of(each)
            for each in self.fix(options, list(self.results), copy)
            if each["edits"]
        }
        command = ["verify", self.files[0], str(copy / self.files[0]), *self.replay]
        return {
            each["name"]: UntimedPatch(
                speedup_of(each, "after"),
                edits[each["name"]],
                each["replay"].get("after", {}).get("output", "not replayed"),
            )
            for each in (self.regtrim(command, list(edits)) if edits else [])
        }

    def measure_untimed(self, copy: Path) -> None:
        for name, patch in self.untimed_patches([], copy).items():
            self.results[name].untimed = patch
            if patch.output != "identical":
                self.results[name].problems.append(f"its output: {patch.output}")

    def measure_unchecked(self, copy: Path) -> None:
        options = ["--allow=contraction,unchecked"]
        for name, patch in self.untimed_patches(options, copy).items():
            self.results[name].unchecked = patch

    def measure(self, names: list[str]) -> list[Result]:
        with tempfile.TemporaryDirectory() as scratch:
            for name in names:
                try:
                    MEASURES[name](self, Path(scratch) / "copy")
                except RuntimeError as problem:
                    for result in self.results.values():
                        result.problems.append(f"{name}: {problem}")
        return list(self.results.values())


MEASURES = {
    "free": Program.measure_free,
    "held": Program.measure_held,
    "registers": Program.measure_registers,
    "untimed": Program.measure_untimed,
    "unchecked": Program.measure_unchecked,
}


def budget_for(kernel: Json) -> int | None:
    """The largest occupancy step within 75% of the default registers."""
    return max((s for s in STEPS if 4 * s <= 3 * kernel["registers"]), default=None)


def speedup_of(kernel: Json, build: str) -> float:
    return float(kernel["replay"].get(build, {}).get("speedup", 1))


def edits_of(kernel: Json) -> list[str]:
    return [f"{each['pass']}={each['variant']}" for each in kernel["edits"]]


def speedups_of(kernel: Json) -> Speedups:
    return Speedups(
        speedup_of(kernel, "compiler_only"),
        speedup_of(kernel, "after"),
        edits_of(kernel),
    )


def lowest_spill_free(known: int | None, *builds: Json) -> int | None:
    counts = [
        int(each["registers"])
        for each in builds
        if max(each["spill_stores"], each["callee_spill_stores"]) <= 0
    ]
    return min(counts + ([known] if known else []), default=None)
