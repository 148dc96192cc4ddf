"""Measures what an untimed `fix` of one file costs, in compiles of that file.

Run it under `taskset -c 0,1` for the figures of a two-core machine.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "flux.cu"


def seconds_of(command: list[str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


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
            start = time.perf_counter()
            peak = peak_mebibytes(subprocess.Popen(fix, stdout=output))
            seconds = time.perf_counter() - start
            output.seek(0)
            judged = json.load(output)["candidates_judged"]

    print(f"fix on {cores} cores: {seconds / whole:.1f} times one nvcc -c")
    rate = judged * cubin / seconds / cores
    print(f"{judged} candidates: {rate:.1f} per core in the time of one nvcc -cubin")
    print(f"peak memory of regtrim itself: {peak:.0f} MiB")


if __name__ == "__main__":
    main()
