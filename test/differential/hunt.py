"""Hunts wrong rewrites: random kernels, random forced passes, and the same output.

The exit status is 1 after a fault, whose files stay in FOLDER, or if a pass
hardly ever fired.
"""

import argparse
import os
import shlex
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from trial import trial, variants_of

LEAST_SHARE = 0.05
RUNNER = Path(__file__).resolve().parents[1] / "cpu-runner" / "run_on_cpu.py"


def parse_options(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--first", type=int, default=0, help="program to start from")
    parser.add_argument("--programs", type=int, default=20)
    parser.add_argument("--kernels", type=int, default=20, help="in each program")
    parser.add_argument(
        "--passes",
        type=lambda text: text.split(","),
        help="to choose from, each as NAME or NAME=VARIANT",
    )
    parser.add_argument(
        "--build",
        choices=["seen", "other"],
        help="run only the build that regtrim sees, or only the other",
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    parser.add_argument("--regtrim", default="regtrim")
    parser.add_argument("--cpu-run", help="the command that runs a program on the CPU")
    parser.add_argument("--gpu", action="store_true", help="run on the GPU instead")
    parser.add_argument(
        "--sanitize", type=int, metavar="N", help="compute-sanitizer on one in N"
    )
    options = parser.parse_args(arguments)
    if options.sanitize and not options.gpu:
        parser.error("--sanitize needs --gpu")
    options.variants = variants_of(options.regtrim)
    options.passes = options.passes or list(options.variants)
    own = [sys.executable, str(RUNNER), f"--cache={options.folder}/cache"]
    options.cpu_run = options.cpu_run or shlex.join(own)
    return options


def attempt(number, options):
    folder = options.folder / str(number)
    folder.mkdir(parents=True, exist_ok=True)
    outcome = trial(number, folder, options)
    status = outcome.fault or f"{len(outcome.rewritten)} kernels rewritten"
    lines = [f"{number}: {' then '.join(outcome.sequence)}: {status}"]
    lines += [
        f"kernel_{seed}, after {','.join(outcome.passes_on(seed)) or 'a shared edit'}: {what}"
        for seed, what in outcome.wrong.items()
    ]
    lines += [f"withheld: {each}" for each in outcome.withheld]
    lines += [
        f"ptxas miscompiles the original kernel_{each}" for each in outcome.miscompiled
    ]
    print("\n  ".join(lines), flush=True)
    if not (outcome.fault or outcome.withheld or outcome.miscompiled):
        shutil.rmtree(folder)
    return outcome


def summarise(outcomes):
    """Returns the passes that fired too seldom to count as tested."""
    tried, fired = Counter(), Counter()
    for each in outcomes:
        tried.update(dict.fromkeys(each.tried, each.kernels))
        fired.update({name: len(each.fired[name]) for name in each.tried})
    print(f"\n{'pass':16}{'tried on':>9}{'rewrote':>9}")
    for name in sorted(tried):
        print(
            f"{name:16}{tried[name]:9}{fired[name]:9}{fired[name] / tried[name]:6.0%}"
        )
    print(
        f"{sum(len(each.rewritten) for each in outcomes)} kernels rewritten, "
        f"{sum(len(each.withheld) for each in outcomes)} edits withheld by nvcc, "
        f"{sum(len(each.wrong) for each in outcomes)} wrong kernels, "
        f"{sum(bool(each.fault) for each in outcomes)} programs with a fault"
    )
    return [name for name in tried if fired[name] < LEAST_SHARE * tried[name]]


def main():
    options = parse_options()
    numbers = range(options.first, options.first + options.programs)
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = list(pool.map(lambda number: attempt(number, options), numbers))
    if idle := summarise(outcomes):
        sys.exit(f"hardly tested: {', '.join(idle)}")
    sys.exit(any(each.fault for each in outcomes))


if __name__ == "__main__":
    main()
