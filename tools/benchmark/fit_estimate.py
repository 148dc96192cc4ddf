"""Sets the estimate by which `fix` chooses without a GPU against timings.

Each argument is the JSON of one program's `fix --replay`, which lists every
build that was timed. This fits how much of the estimate comes true, and tries
that fit on each program in turn, with the program left out of it.
"""

import argparse
import json
import math
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from measure import Json

# These follow lib/Search/EstimateBenefit.cpp and its header.
SCARCE_OCCUPANCY, ENOUGH_OCCUPANCY = 0.25, 0.625
SCRATCH_WEIGHT, LEAST_CODE, HALVING_SHARED = 3, 0.9, 80 * 1024


@dataclass
class Choice:
    """The build of a kernel that the estimate puts first."""

    program: str
    kernel: str
    is_scarce: bool
    estimate: float
    speedup: float


def worth_of_warps(build: Json) -> float:
    share = build["occupancy"] / ENOUGH_OCCUPANCY
    return float(share ** (1.2 if share < 1 else 0.1))


def estimate(before: Json, after: Json) -> float:
    """0 for a build that `fix` would not take for its machine code."""

    def growth(key: str, scratch: int = 0) -> float:
        old, new = (
            each[key] + scratch * each["scratch_accesses"] + 1
            for each in (before, after)
        )
        return float(new / old)

    if (
        after["warps"] <= before["warps"]
        or not 0 <= after["spill_stores"] <= before["spill_stores"]
        or after["stack"] > before["stack"]
        or growth("instructions", -1) < LEAST_CODE
    ):
        return 0
    shared = after["blocks"] * max(0, after["shared"] - before["shared"])
    cost = growth("instructions", SCRATCH_WEIGHT) * max(1, growth("load_waits"))
    cost *= math.sqrt(max(1, growth("loads"))) * (1 + (shared / HALVING_SHARED) ** 2)
    return float(worth_of_warps(after) / worth_of_warps(before) / cost)


def read_choices(path: Path) -> list[Choice]:
    choices = []
    for kernel in json.loads(path.read_text("utf-8"))["kernels"]:
        tried = [e for e in kernel["replay"].get("tried", []) if "rough_speedup" in e]
        before = next((e for e in tried if kernel["before"].items() <= e.items()), None)
        if before:
            best = max((estimate(before, e), -e["rough_speedup"]) for e in tried)
            is_scarce = before["occupancy"] < SCARCE_OCCUPANCY
            choices.append(
                Choice(path.stem, kernel["name"], is_scarce, best[0], -best[1])
            )
    return [each for each in choices if each.estimate >= 1]


def fit(choices: list[Choice], is_scarce: bool) -> float:
    """The power of the estimate that is nearest to the speed-up."""
    pairs = [
        (math.log(each.estimate), math.log(each.speedup))
        for each in choices
        if each.is_scarce == is_scarce
    ]
    return sum(x * y for x, y in pairs) / (sum(x * x for x, _ in pairs) or 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path)
    choices = [c for each in parser.parse_args().reports for c in read_choices(each)]
    errors = []
    for each in choices:
        others = [c for c in choices if c.program != each.program]
        expected = each.estimate ** fit(others, each.is_scarce)
        errors.append(abs(expected / each.speedup - 1))
        print(
            f"{each.program} {each.kernel}: estimate {each.estimate:.2f}, "
            f"expected {expected:.2f}, measured {each.speedup:.2f}"
        )
    print(f"power below 25% occupancy: {fit(choices, is_scarce=True):.2f}")
    print(f"power from there on: {fit(choices, is_scarce=False):.2f}")
    print(f"median error with the program left out: {median(errors):.0%}")
    harmless = sum(each.speedup >= 0.98 for each in choices)
    print(f"{harmless} of {len(choices)} choices ran at 0.98x or better")


if __name__ == "__main__":
    main()
