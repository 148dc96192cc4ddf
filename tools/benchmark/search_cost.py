"""Measures the CPU time of an untimed `fix` of one file, in compiles of that file."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "flux.cu"


def cpu_seconds() -> float:
    """Of the commands that have ended, and of all that they started."""
    times = os.times()
    return times.children_user + times.children_system


def seconds_of(command: list[str]) -> float:
    start = cpu_seconds()
    subprocess.run(command, check=True, capture_output=True)
    return cpu_seconds() - start


def peak_mebibytes(running: subprocess.Popen[bytes]) -> float:
    """Waits for the process, whose children are not counted."""
    peak = 0
    while running.poll() is None:
        for line in Path(f"/proc/{running.pid}/status").read_text().splitlines():
            if line.startswith(("VmHWM:", "VmRSS:")):
                peak = max(peak, int(line.split()[1]))
        time.sleep(0.05)
    return peak / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", nargs="?", default=str(EXAMPLE))
    parser.add_argument("--arch", default="sm_90")
    given = parser.parse_args()
    cores = len(os.sched_getaffinity(0))

    with tempfile.TemporaryDirectory() as scratch:
        nvcc = ["nvcc", f"-arch={given.arch}", given.file, "-o", f"{scratch}/out"]
        whole = median(seconds_of([*nvcc, "-c"]) for _ in range(3))
        cubin = median(seconds_of([*nvcc, "-cubin"]) for _ in range(3))
        fix = ["regtrim", "fix", given.file, "--arch", given.arch, f"-j{cores}"]
        fix += ["--no-cache", "--format=json", "-o", f"{scratch}/fixed.cu"]
        with tempfile.TemporaryFile() as output:
            start = cpu_seconds()
            peak = peak_mebibytes(subprocess.Popen(fix, stdout=output))
            seconds = cpu_seconds() - start
            output.seek(0)
            judged = json.load(output)["candidates_judged"]

    print(f"fix: {seconds / whole:.1f} times the CPU of one nvcc -c")
    rate = judged * cubin / seconds
    print(f"{judged} candidates: {rate:.1f} per core in the time of one nvcc -cubin")
    print(f"peak memory of regtrim itself: {peak:.0f} MiB")


if __name__ == "__main__":
    main()
