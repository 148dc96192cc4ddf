"""Rewrites a trap program with its own pass and with all, and checks every result.

Each must compile without warnings and print the hash in hashes.txt.
"""

import argparse
import shlex
import subprocess
import sys
from pathlib import Path

from known_passes import known_passes

# A trap is rewritten by the pass that it is named after, or by these variants of it.
VARIANTS = {
    "unroll": ["unroll=arrays", "unroll=2"],
    "sink": ["sink=declarations", "sink=loads", "sink=assignments"],
}


def run(command):
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(f"{shlex.join(map(str, command))}\n{done.stdout}{done.stderr}")
    return done.stdout


def force(passes, source, output, include):
    summary = run(
        ["regtrim", "fix", "--arch", "sm_90", "-j1", "--force", "--passes", passes]
        + [source, "-o", output, "--", include]
    )
    if "nvcc objects" in summary:
        sys.exit(f"{passes} wrote code that nvcc objects to:\n{summary}")
    return output.read_text()


def check(program, expected, include, options):
    binary = program.with_suffix("")
    nvcc = ["nvcc", "-arch=sm_90", "-Werror", "all-warnings", include, program]
    run(nvcc + ["-o", binary] + ([] if options.gpu else ["-cubin"]))
    if options.clang:
        strict = ["-Wall", "-Werror", "-Wno-unused-but-set-variable"]
        run(shlex.split(options.clang) + strict + [include, program])
    runners = [[binary]] if options.gpu else []
    if options.cpu_run:
        runners.append(shlex.split(options.cpu_run) + [include, program])
    for runner in runners:
        printed = run(runner).strip()
        if printed != expected:
            sys.exit(f"{program} printed {printed}, not {expected}")


def runs_for(trap):
    """Names and pass lists; the last holds every pass."""
    safe = [name for name, each in known_passes().items() if each.safety == "safe"]
    (own,) = [name for name in safe if trap.name.startswith(f"{name}-")]
    alone = VARIANTS.get(own, [own])
    together = ("all", ",".join(safe))
    return [(each.replace("=", "-"), each) for each in alone] + [together]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trap", type=Path)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--cpu-run", help="the command that runs a program on the CPU")
    parser.add_argument("--clang", help="the command that checks CUDA with Clang")
    parser.add_argument("--gpu", action="store_true", help="also run on the GPU")
    options = parser.parse_args()
    if not options.gpu and not options.cpu_run:
        parser.error("nothing would run: give --gpu or --cpu-run")

    hashes = (options.trap.parent / "hashes.txt").read_text().splitlines()
    expected = dict(line.split() for line in hashes)[options.trap.name]
    include = f"-I{options.trap.parent}"
    options.scratch.mkdir(parents=True, exist_ok=True)
    original = options.trap.read_text()
    checked = set()
    for name, passes in runs_for(options.trap):
        output = options.scratch / f"{name}.cu"
        text = force(passes, options.trap, output, include)
        print(f"{name}: {'unchanged' if text == original else 'rewritten'}")
        if text not in checked:
            check(output, expected, include, options)
            checked.add(text)
    if force(passes, output, options.scratch / "again.cu", include) != text:
        sys.exit(f"a second run changed {output}")


main()
