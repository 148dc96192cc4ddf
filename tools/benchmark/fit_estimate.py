"""Sets the estimate by which `fix` chooses without a GPU against timings.

Each argument is the JSON of a `verify --replay` of one patch, in a file whose
name up to the first dot is the program's. This fits how much of the estimate
from executed counts comes true, and tries that fit on each program in turn,
with the program left out of it.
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
SCRATCH_WEIGHT, GLOBAL_WEIGHT, HALVING_SHARED = 3, 12, 80 * 1024


@dataclass(frozen=True)
class TimedPatch:
    program: str
    kernel: str
    is_scarce: bool
    estimate: float
    speedup: float


def worth_of_warps(build: Json) -> float:
    share = build["occupancy"] / ENOUGH_OCCUPANCY
    return float(share ** (1.2 if share < 1 else 0.1))


def weighted_instructions(work: Json) -> float:
    did = work["executed"]
    accesses = GLOBAL_WEIGHT * (did["global_accesses"] + did["local_accesses"])
    scratch = SCRATCH_WEIGHT * did["shared_accesses"]
    return float(did["instructions"] + accesses + scratch)


def waits_for_a_load(work: Json) -> float:
    return float(max(work["load_waits"], 1) / max(work["loads"], 1))


def estimate(kernel: Json) -> float:
    before, after = kernel["before"], kernel["after"]
    old, new = kernel["work"]["before"], kernel["work"]["after"]
    loads = (new["executed"]["global_accesses"] + 1) / (
        old["executed"]["global_accesses"] + 1
    )
    waits = loads * waits_for_a_load(new) / waits_for_a_load(old)
    shared = after["blocks"] * max(0, after["shared"] - before["shared"])
    cost = weighted_instructions(new) / weighted_instructions(old) * max(1, waits)
    cost *= math.sqrt(max(1, loads)) * (1 + (shared / HALVING_SHARED) ** 2)
    return float(worth_of_warps(after) / worth_of_warps(before) / cost)


def read_patches(path: Path) -> list[TimedPatch]:
    return [
        TimedPatch(
            path.name.split(".")[0],
            kernel["name"],
            kernel["before"]["occupancy"] < SCARCE_OCCUPANCY,
            estimate(kernel),
            kernel["replay"]["after"]["speedup"],
        )
        for kernel in json.loads(path.read_text("utf-8"))["kernels"]
        if "work" in kernel and "speedup" in kernel["replay"].get("after", {})
    ]


def fit(patches: list[TimedPatch], is_scarce: bool) -> float:
    """The power of the estimate that is nearest to the speed-up."""
    pairs = [
        (math.log(each.estimate), math.log(each.speedup))
        for each in patches
        if each.is_scarce == is_scarce
    ]
    return sum(x * y for x, y in pairs) / (sum(x * x for x, _ in pairs) or 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path)
    found = [p for each in parser.parse_args().reports for p in read_patches(each)]
    # Two searches may have written one patch.
    patches = list({(p.program, p.kernel, p.estimate): p for p in found}.values())
    gaining = [each for each in patches if each.estimate >= 1]
    errors = []
    for each in gaining:
        others = [p for p in gaining if p.program != each.program]
        expected = each.estimate ** fit(others, each.is_scarce)
        errors.append(abs(expected / each.speedup - 1))
        print(
            f"{each.program} {each.kernel}: estimate {each.estimate:.2f}, "
            f"expected {expected:.2f}, measured {each.speedup:.2f}"
        )
    print(f"power below 25% occupancy: {fit(gaining, is_scarce=True):.2f}")
    print(f"power from there on: {fit(gaining, is_scarce=False):.2f}")
    print(f"median error with the program left out: {median(errors):.0%}")
    losing = [each for each in patches if each.estimate < 1]
    for label, group in (("a gain", gaining), ("a loss", losing)):
        harmless = sum(each.speedup >= 0.98 for each in group)
        print(f"of {len(group)} estimated as {label}, {harmless} ran at 0.98x or more")


if __name__ == "__main__":
    main()
