"""Asks the GPU whether a kernel's patch, and mutants of it, change what it writes."""

from dataclasses import asdict
from pathlib import Path

from checked_program import Program
from mutants import Mutation, choose
from replay_client import Json, Replayer, launches_of
from watchdog import MayHang, with_watchdog

# A kernel that depends on the order of its threads may agree with itself once.
SELF_CHECKS = 3
# The launches that mutants run on: the first of the main shape, and a later one.
MUTANT_LAUNCHES = 2
LONGEST_NANOSECONDS = 100_000_000
# The watchdog allows a thread about 20 times the whole launch's time, and 10 ms.
CYCLES_PER_NANOSECOND = 40
LEAST_CYCLES = 20_000_000
WRONG = ("differs", "faults")


class OnGpu:
    def __init__(self, program: Program, replayer: Replayer, scratch: Path) -> None:
        self.program, self.replayer, self.scratch = program, replayer, scratch
        self.kernel = replayer.kernel
        self.launches = launches_of(replayer.recording, self.kernel)
        self.captures: list[str] = [each["CaptureId"] for each in self.launches]
        self.longest: int = max(
            (each["LongestNanoseconds"] for each in self.launches), default=0
        )

    def compare(self, first: Path, second: Path, *, as_recorded: bool = False) -> str:
        """The first verdict on a launch that is not `same`."""
        for capture in self.captures:
            found = self.replayer.compare(
                capture, first, second, as_recorded=as_recorded
            )
            if found != "same":
                return found
        return "same"

    def disagreement_with_itself(self, cubin: Path, *, as_recorded: bool) -> str:
        for capture in self.captures:
            for _ in range(SELF_CHECKS):
                found = self.replayer.compare(
                    capture, cubin, cubin, as_recorded=as_recorded
                )
                if found != "same":
                    return found
        return ""

    def judge_patch(self) -> str:
        """Returns `same`, `contraction`, `differs`, `faults`, or `unknown:` and why."""
        if not self.launches:
            return "unknown: no launch was recorded"
        before, after = (
            self.program.folder / f"{side}.cubin" for side in ("before", "after")
        )
        if problem := self.disagreement_with_itself(before, as_recorded=True):
            return f"unknown: the original against itself: {problem}"
        found = self.compare(before, after)
        if found == "differs":
            unfused = [self.scratch / f"{s}.cubin" for s in ("original", "patched")]
            for each in unfused:
                self.program.compile(each.stem, "-cubin", "-fmad=false", f"-o={each}")
            # Such a build may have too many registers for the recorded block.
            found = self.compare(*unfused)
            if found == "same":
                return "contraction"
        return found if found in ("same", *WRONG) else f"unknown: {found}"

    def assemble_watched(self, lines: list[str], name: str) -> Path:
        cycles = LEAST_CYCLES + CYCLES_PER_NANOSECOND * self.longest
        ptx = with_watchdog(self.program.patched, self.kernel, lines, cycles)
        stem = self.scratch / name
        return self.program.assemble(ptx, self.kernel, stem, "-fmad=false")

    def judge_mutants(self, count: int, seed: int) -> list[Json]:
        """Raises MayHang if the kernel is not fit for mutants."""
        if self.longest > LONGEST_NANOSECONDS:
            raise MayHang("its launch is too long to tell from a hang")
        module = self.program.patched
        mutations = choose(module, self.kernel, count, seed)
        self.captures = self.captures[:MUTANT_LAUNCHES]
        reference = self.assemble_watched(module.lines, "reference")
        if problem := self.disagreement_with_itself(reference, as_recorded=False):
            raise MayHang(f"the watched build against itself: {problem}")

        verdicts: dict[Mutation, str] = {}
        cubins: dict[Mutation, Path] = {}
        for number, each in enumerate(mutations):
            try:
                cubins[each] = self.assemble_watched(
                    each.apply(module.lines), f"mutant{number}"
                )
                verdicts[each] = "same"
            except RuntimeError:
                verdicts[each] = "ptxas refuses it"
        # Loading a launch costs more than running on it.
        for capture in self.captures:
            for each, cubin in cubins.items():
                if verdicts[each] == "same":
                    verdicts[each] = self.replayer.compare(capture, reference, cubin)
        return [{"change": asdict(each), "gpu": verdicts[each]} for each in mutations]
