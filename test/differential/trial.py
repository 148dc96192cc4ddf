"""Rewrites one generated program with forced passes, and runs it before and after."""

import json
import os
import random
import re
import shlex
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from programs import PRELUDE, marker, write_program

sys.path.append(str(Path(__file__).resolve().parents[1] / "Inputs"))
from known_passes import known_passes

COMMON_HELPERS = re.findall(r"__device__ .*? (\w+)\(", PRELUDE.read_text())
STAND_IN = Path(__file__).resolve().parent / "Inputs" / "stand-in"
# Only a wrong rewrite can run this long.
GPU_SECONDS = 60
MISSED = '"budget_met": false'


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
    # What is wrong with each such kernel, by seed.
    wrong: dict = field(default_factory=dict)

    @property
    def rewritten(self):
        return set().union(*self.fired.values())

    def passes_on(self, seed):
        return [name for name, each in self.fired.items() if f"kernel_{seed}" in each]


def variants_of(regtrim):
    """The passes that must keep the output, each with the variants to choose from."""
    # The generated kernels keep to what the passes behind --allow assumptions assume.
    variants = {
        name: [variant for variant in each.variants if variant != "remove"]
        for name, each in known_passes(regtrim).items()
        if each.safety != "rounding"
    }
    # With no variant, it caps the registers.
    variants["bounds"].append(None)
    return variants


def sequence_for(number, passes, variants):
    """One run of `fix` applies its passes in table order, so there are several."""
    chooser = random.Random(f"passes {number}")
    # Each pass is in every so many programs, however few there are.
    names = [passes[number % len(passes)]]
    names += chooser.sample(passes, min(len(passes), chooser.randint(2, 5)))
    names = list(dict.fromkeys(names))
    chooser.shuffle(names)
    runs = [[] for _ in range(chooser.randint(1, 3))]
    for name in names:
        variant = chooser.choice(variants.get(name, [None]))
        chooser.choice(runs).append(f"{name}={variant}" if variant else name)
    if "split" in names and chooser.random() < 0.3:
        # This first takes the earlier guards out.
        runs.append([f"split={chooser.choice(variants['split'])}"])
    return [",".join(each) for each in runs if each]


def execute(command, **variables):
    words = [str(each) for each in command]
    environment = os.environ | variables
    return subprocess.run(
        words, capture_output=True, text=True, check=False, env=environment
    )


def run(command, **variables):
    done = execute(command, **variables)
    if done.returncode:
        raise failure(done)
    return done.stdout


def failure(done):
    lines = (done.stderr + done.stdout).splitlines()
    said = "\n".join([each for each in lines if "error" in each.lower()] or lines)
    return Fault(
        f"{shlex.join(done.args)} exits with {done.returncode}:\n{said[:2000]}"
    )


def seed_named_by(error, source):
    """The kernel that a compiler's error is about, if any."""
    if place := re.search(rf"{re.escape(source.name)}[(:](\d+)", error):
        above = source.read_text().splitlines()[: int(place[1])]
        seeds = re.findall(marker(r"(\d+)"), "\n".join(above))
    else:
        seeds = re.findall(r"kernel_(\d+)", error)
    return int(seeds[-1]) if seeds else None


def results_of(source, flags, options):
    """What each kernel prints, by seed. After one that dies, the rest still run."""
    if options.gpu:
        binary = source.with_suffix("")
        run(["nvcc", "-arch=native", "-fmad=false", "-w", *flags, source, "-o", binary])
        command = ["timeout", GPU_SECONDS, binary]
    else:
        command = [*shlex.split(options.cpu_run), *flags, source, "--"]
    results = defaultdict(list)
    while True:
        done = execute([*command, max(results, default=-1) + 1])
        lines = re.findall(r"^(\d+) (.*)", done.stdout, re.MULTILINE)
        for seed, line in lines:
            results[int(seed)].append(line)
        if not done.returncode:
            return results
        if not lines:
            raise failure(done)
        said = re.findall(
            r"^(?:SUMMARY|cpu-runner: error): .*", done.stderr, re.MULTILINE
        )
        reason = said[0] if said else done.stdout.splitlines()[-1]
        results[max(results)].append(f"dies with status {done.returncode}: {reason}")


def failure_in(lines):
    return next((each for each in lines if each.startswith(("cannot", "dies"))), None)


def differing(results, other):
    return {seed for seed in results if results[seed] != other[seed]}


def is_in_own_text(edit):
    """One edit to a helper of the prelude must not count once for every kernel."""
    places = (part.rpartition(" in ")[2] for part in edit["summary"].split("; "))
    return any(each not in COMMON_HELPERS for each in places)


def may_differ(warning):
    """Whether a right edit can get this `differs` on made-up inputs."""
    # That variable holds a local's address, which moves with the stack frame.
    return warning.endswith("::kept)")


def rewrite(source, flags, passes, target, outcome, options):
    command = [options.regtrim, "fix", "--no-database", "--arch=sm_90", "-j1"]
    command += ["--force", "--allow=assumptions", f"--passes={passes}", "--format=json"]
    if "bounds" in passes.split(","):
        command += ["--max-regs=40", "--allow=spills"]
    else:
        # A budget that is met already spares the search for the best cap.
        command.append("--max-regs=255")
    # Forced passes do not need nvcc's best code, which takes most of the time.
    flags = [*flags, "-fmad=false", "--Ofast-compile=max"]
    command += [source, "-o", target, "--", *flags]
    # The runs on one program read the CUDA headers once.
    done = execute(command, REGTRIM_PRECOMPILED_DIR=str(source.parent.resolve()))
    # A kernel that calls through a pointer takes no cap, and misses the budget.
    if done.returncode and (done.returncode != 1 or MISSED not in done.stdout):
        raise failure(done)
    report = json.loads(done.stdout)
    # regtrim survives a crash of a pass, drops a wrong edit, and only warns of either.
    for warning in report["warnings"]:
        is_wrong = "a fault in regtrim" in warning and not may_differ(warning)
        if is_wrong or "crashed" in warning:
            raise Fault(f"{passes}: {warning}")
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


def compare(original, before, source, flags, outcome, options):
    """Notes each kernel of the rewritten `source` that does not do as `before`."""
    try:
        after = results_of(source, flags, options)
    except Fault as problem:
        for error in str(problem).splitlines()[1:]:
            if (seed := seed_named_by(error, source)) is not None:
                outcome.wrong.setdefault(seed, f"does not compile: {error}")
        raise
    changed = differing(before, after)
    if changed and options.gpu:
        # Now and then, it is the original that ptxas optimises wrongly.
        unoptimised = results_of(original, [*flags, "-Xptxas=-O0"], options)
        outcome.miscompiled = changed - differing(unoptimised, after)
        changed -= outcome.miscompiled
    for seed in sorted(changed):
        outcome.wrong[seed] = failure_in(after[seed]) or "prints other hashes"
    if changed:
        raise Fault(f"wrong with {shlex.join(flags)}")


def trial(number, folder, options):
    seeds = range(number * options.kernels, (number + 1) * options.kernels)
    outcome = Outcome(
        len(seeds), sequence_for(number, options.passes, options.variants)
    )
    program = write_program(seeds, folder)
    source = program.source
    cub = [] if options.gpu else ["-isystem", str(STAND_IN)]
    builds = {"seen": program.seen_flags + cub, "other": program.other_flags + cub}
    flags = builds[options.build or random.Random(number).choice(list(builds))]
    try:
        before = results_of(source, flags, options)
        for seed, lines in before.items():
            if problem := failure_in(lines):
                raise Fault(f"the original kernel_{seed} {problem}")
        for step, passes in enumerate(outcome.sequence, 1):
            target = folder / f"{step}.cu"
            rewrite(source, builds["seen"], passes, target, outcome, options)
            source = target
    except Fault as problem:
        outcome.fault = str(problem)
    if outcome.fault or not outcome.fired:
        return outcome
    try:
        compare(program.source, before, source, flags, outcome, options)
        if options.sanitize and number % options.sanitize == 0:
            sanitize(source.with_suffix(""))
    except Fault as problem:
        outcome.fault, outcome.is_wrong = str(problem), True
    return outcome
