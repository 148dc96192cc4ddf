"""Rewrites one generated program with forced passes, and runs it before and after."""

import json
import random
import re
import shlex
import subprocess
from collections import defaultdict
from dataclasses import dataclass, field

from programs import PRELUDE, program

# The generated kernels keep to what the passes behind --allow assumptions assume.
VARIANTS = {
    "restrict": ["all"],
    "specialise": ["all"],
    "reroll": ["all"],
    "scope": ["chunks"],
    "const": ["all"],
    "collapse-index": ["offset", "wrap", "horner", "pointer"],
    "unroll": ["arrays", "1", "2", "4"],
    "shared-dynamic": ["all", "half", "third"],
    "shared": ["all", "arrays", "uniform", "scalars"],
    "hoist": ["all"],
    "narrow": ["all"],
    "sink": ["declarations", "loads", "assignments"],
    "remat": ["by-2", "by-4", "by-8", "by-16"],
    "outline": ["double", "all", "helpers"],
    "params": ["grid-constant"],
    "align": ["16"],
    "split": ["chunks", "by-2", "by-4", "by-8", "by-16", "by-32", "by-64"],
    # With no variant, it caps the registers.
    "bounds": ["block", None],
}
COMMON_HELPERS = re.findall(r"__device__ .*? (\w+)\(", PRELUDE.read_text())


class Fault(Exception):
    pass


@dataclass
class Outcome:
    kernels: int
    sequence: list
    tried: set = field(default_factory=set)
    # The kernels whose own text each pass has rewritten.
    fired: dict = field(default_factory=lambda: defaultdict(set))
    withheld: list = field(default_factory=list)
    # The kernels that match their original only if ptxas does not optimise that.
    miscompiled: set = field(default_factory=set)
    fault: str = ""
    # The fault is in how the rewritten program runs, not in a tool or the original.
    is_wrong: bool = False

    @property
    def rewritten(self):
        return set().union(*self.fired.values())


def sequence_for(number, passes):
    """One run of `fix` applies its passes in table order, so there are several."""
    chooser = random.Random(f"passes {number}")
    # Each pass is in every so many programs, however few there are.
    names = [passes[number % len(passes)]]
    names += chooser.sample(passes, min(len(passes), chooser.randint(2, 5)))
    names = list(dict.fromkeys(names))
    chooser.shuffle(names)
    runs = [[] for _ in range(chooser.randint(1, 3))]
    for name in names:
        variant = chooser.choice(VARIANTS.get(name, [None]))
        chooser.choice(runs).append(f"{name}={variant}" if variant else name)
    if "split" in names and chooser.random() < 0.3:
        # This first takes the earlier guards out.
        runs.append([f"split={chooser.choice(VARIANTS['split'])}"])
    return [",".join(each) for each in runs if each]


def run(command):
    words = [str(each) for each in command]
    done = subprocess.run(words, capture_output=True, text=True, check=False)
    if done.returncode:
        said = (done.stderr + done.stdout)[:2000]
        raise Fault(f"{shlex.join(words)} exits with {done.returncode}:\n{said}")
    return done.stdout


def output_of(source, flags, options):
    if not options.gpu:
        return run([*shlex.split(options.cpu_run), *flags, source])
    binary = source.with_suffix("")
    run(["nvcc", "-arch=native", "-fmad=false", *flags, source, "-o", binary])
    return run([binary])


def differing(output, other):
    """The kernels whose hashes differ."""
    lines = set(output.splitlines()) ^ set(other.splitlines())
    return {line.split()[0] for line in lines}


def is_in_own_text(edit):
    """One edit to a helper of the prelude must not count once for every kernel."""
    places = (part.rpartition(" in ")[2] for part in edit["summary"].split("; "))
    return any(each not in COMMON_HELPERS for each in places)


def rewrite(source, passes, target, outcome, options):
    command = [options.regtrim, "fix", "--no-database", "--arch=sm_90", "-j1"]
    command += ["--force", "--allow=assumptions", f"--passes={passes}", "--format=json"]
    if "bounds" in passes.split(","):
        command += ["--max-regs=40", "--allow=spills"]
    else:
        # A budget that is met already spares the search for the best cap.
        command.append("--max-regs=255")
    # Forced passes do not need nvcc's best code, which takes most of the time.
    flags = ["-fmad=false", "--Ofast-compile=max"]
    report = json.loads(run([*command, source, "-o", target, "--", *flags]))
    # regtrim survives a crash of a pass, and only warns of it.
    if crashes := [each for each in report["warnings"] if "crashed" in each]:
        raise Fault(f"{passes}: {crashes[0]}")
    outcome.tried |= {each.partition("=")[0] for each in passes.split(",")}
    for kernel in report["kernels"]:
        for edit in filter(is_in_own_text, kernel["edits"]):
            outcome.fired[edit["pass"]].add(kernel["name"].partition("<")[0])
    outcome.withheld += [
        f"{each['file']}:{each['line']}: {each['pass']}: {each['reason']}"
        for each in report["refusals"]
        if "nvcc objects" in each["reason"]
    ]


def sanitize(binary):
    for tool in ("memcheck", "racecheck"):
        run(["compute-sanitizer", f"--tool={tool}", "--error-exitcode=1", binary])


def trial(number, folder, options):
    seeds = range(number * options.kernels, (number + 1) * options.kernels)
    outcome = Outcome(len(seeds), sequence_for(number, options.passes))
    source = folder / "0.cu"
    source.write_text(program(seeds))
    flags = random.Random(number).choice([[], ["-DOTHER_BUILD"]])
    try:
        before = output_of(source, flags, options)
        for step, passes in enumerate(outcome.sequence, 1):
            rewrite(source, passes, folder / f"{step}.cu", outcome, options)
            source = folder / f"{step}.cu"
    except Fault as problem:
        outcome.fault = str(problem)
    if outcome.fault or not outcome.fired:
        return outcome
    try:
        after = output_of(source, flags, options)
        changed = differing(before, after)
        if changed and options.gpu:
            # Now and then, it is the original that ptxas optimises wrongly.
            unoptimised = output_of(folder / "0.cu", [*flags, "-Xptxas=-O0"], options)
            outcome.miscompiled = changed - differing(unoptimised, after)
            changed -= outcome.miscompiled
        if changed:
            raise Fault(f"other output from {' '.join(sorted(changed) + flags)}")
        if options.sanitize and number % options.sanitize == 0:
            sanitize(source.with_suffix(""))
    except Fault as problem:
        outcome.fault, outcome.is_wrong = str(problem), True
    return outcome
