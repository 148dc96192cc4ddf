"""Shows that the hunt bites: builds regtrim without one legality check at a time.

Each such build must be caught. The sources and the build are left as they are.
"""

import argparse
import json
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import hunt
from trial import trial

LIB = Path(__file__).resolve().parents[2] / "lib"


class Change(NamedTuple):
    file: str
    check: str
    instead: str

    def text(self):
        original = (LIB / self.file).read_text()
        if original.count(self.check) != 1:
            sys.exit(f"{self.file} no longer has exactly one {self.check!r}")
        return original.replace(self.check, self.instead)


class Mutant(NamedTuple):
    name: str
    passes: str
    changes: list


# The check of edits would make up for what some mutants lack.
UNCHECKED = Change("Optimize/ConfirmEdits.cpp", "!Next->second.IsAnnotation", "false")
# fmt: off
MUTANTS = [
    Mutant("sink-past-operand", "sink=assignments", [Change("Passes/Sink.cpp", 'return refused("a change to one of its operands");', "{}")]),
    Mutant("sink-past-store", "sink=assignments", [Change("Passes/Sink.cpp", 'return refused("a store, a barrier or a call, as it loads");', "{}")]),
    Mutant("const-overload", "const", [Change("Passes/Const.cpp", "Ctx.Function.checkQualifiers(Variable)", "legal()"), UNCHECKED]),
    Mutant("scope-aliased", "scope", [Change("Passes/Scope.cpp", "Ctx.refuseIfUntracked(Variable)", "false"), UNCHECKED]),
    Mutant("hoist-changed", "hoist", [Change("Passes/Hoist/Hoist.cpp", "if (!isInvariant(", "if (false && !isInvariant(")]),
    Mutant("hoist-trap", "hoist", [Change("Passes/Hoist/Hoist.cpp", "!Each.Value.MayFail ||", "true ||")]),
    Mutant("collapse-changed", "collapse-index=offset", [Change("Passes/CollapseIndex/CollapseIndex.cpp", "return isInvariant(", "return true || isInvariant(")]),
    Mutant("collapse-unsigned", "collapse-index=offset", [Change("Passes/CollapseIndex/CollapseIndex.cpp", "Narrow && IndexType->isSignedIntegerType() &&", "Narrow &&")]),
    Mutant("shared-not-uniform", "shared=uniform", [Change("Analysis/Uniformity.cpp", "!Value.ReadsThread &&", "")]),
    Mutant("shared-initialiser", "shared=arrays", [Change("Passes/Shared/SharedValues.cpp", "!isAllZero(*Decl.getInit(), Function)", "false")]),
    Mutant("shared-overload", "shared=scalars", [Change("Passes/Shared/SharedValues.cpp", "return Function.firstQualifierSensitiveUse(Variable);", "return nullptr;"), UNCHECKED]),
    Mutant("split-overload", "split=by-4", [Change("Passes/Split/SplitGroups.cpp", "Function.firstQualifierSensitiveUse(Variable) ||", ""), UNCHECKED]),
]
# fmt: on


def compile_with(change, build, folder):
    path = LIB / change.file
    source = folder / path.name
    source.write_text(change.text())
    entries = json.loads((build / "compile_commands.json").read_text())
    (entry,) = [each for each in entries if each["file"] == str(path)]
    words = shlex.split(entry["command"])
    changed = source.with_suffix(".o")
    words[words.index("-o") :] = ["-w", f"-I{path.parent}", "-o", changed, "-c", source]
    subprocess.run(words, cwd=entry["directory"], check=True)
    return changed


def build_with(mutant, build, folder):
    """Returns a regtrim whose objects for the changed files hide the libraries'."""
    program = folder / "bin" / "regtrim"
    program.parent.mkdir(parents=True)
    (folder / "share").symlink_to(build / "share")
    objects = [compile_with(each, build, folder) for each in mutant.changes]
    steps = ["ninja", "-C", build, "-t", "commands", "-s", "bin/regtrim"]
    words = shlex.split(subprocess.check_output(steps, text=True).split("&&")[1])
    output = words.index("-o")
    words[output : output + 2] = [*objects, "-o", program]
    subprocess.run(words, cwd=build, check=True)
    return program


def is_caught(mutant, given):
    folder = (given.folder / mutant.name).resolve()
    program = build_with(mutant, given.build.resolve(), folder)
    options = hunt.parse_options(
        [str(given.folder), f"--regtrim={program}", f"--passes={mutant.passes}"]
    )
    for number in range(given.programs):
        outcome = trial(number, folder, options)
        if outcome.is_wrong:
            print(f"{mutant.name}: caught by program {number}", flush=True)
            return True
        if outcome.fault:
            print(f"{mutant.name}: program {number} was not tried: {outcome.fault}")
    print(f"{mutant.name}: NOT CAUGHT", flush=True)
    return False


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="made with Ninja, and up to date")
    parser.add_argument("folder", type=Path, help="for the builds; new or empty")
    names = [each.name for each in MUTANTS]
    parser.add_argument("--only", action="append", choices=names)
    parser.add_argument("--programs", type=int, default=12, help="to try on each")
    given = parser.parse_args()
    for each in MUTANTS:
        for change in each.changes:
            change.text()
    chosen = [each for each in MUTANTS if each.name in (given.only or names)]
    with ThreadPoolExecutor(2) as pool:
        sys.exit(not all(list(pool.map(lambda each: is_caught(each, given), chosen))))


if __name__ == "__main__":
    main()
