"""Measures the replay itself, on a kernel of about 1 ms over 1 GiB of buffers.

Prints its time beside Nsight Compute's, what 20 comparisons with itself claim,
what judging a variant costs, and the host memory for a large recording. Needs a
GPU to itself, and regtrim, nvcc and ncu on PATH.
"""

import csv
import json
import resource
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().with_name("stream.cu")
COMPARISONS = 20
LARGE_MIB = 2048


def run(folder: str, *command: str | Path) -> str:
    done = subprocess.run(
        command, cwd=folder, stdout=subprocess.PIPE, text=True, check=True
    )
    return done.stdout


def compare_with_itself(folder: str, recording: str) -> dict[str, Any]:
    options = ["--replay", recording, "--format", "json"]
    report = json.loads(run(folder, "regtrim", "verify", SOURCE, SOURCE, *options))
    replay: dict[str, Any] = report["kernels"][0]["replay"]
    return replay


def profiled_microseconds(folder: str, *program: str) -> float:
    options = ["--clock-control=none", "--metrics=gpu__time_duration.sum", "--csv"]
    lines = run(folder, "ncu", *options, "--print-units=base", *program).splitlines()
    row = next(csv.DictReader(line for line in lines if line.startswith('"')))
    return float(row["Metric Value"].replace(",", "")) / 1000


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        run(folder, "nvcc", "-arch=native", SOURCE, "-o", "app")
        run(folder, "regtrim", "record", "-o", "large", "--", "./app", str(LARGE_MIB))
        compare_with_itself(folder, "large")
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
        print(f"largest process, with {2 * LARGE_MIB} MiB recorded: {peak:.0f} MiB")

        run(folder, "regtrim", "record", "-o", "usual", "--", "./app", "512")
        runs = [compare_with_itself(folder, "usual") for _ in range(COMPARISONS)]
        replayed = statistics.median(each["time_us"] for each in runs)
        profiled = profiled_microseconds(folder, "./app", "512")
        print(f"replay {replayed:.1f} us, Nsight Compute {profiled:.1f} us")
        claims = [each["after"]["speed"] for each in runs]
        speedups = [each["after"]["speedup"] for each in runs]
        print(
            f"against itself: {claims.count('faster')} faster and "
            f"{claims.count('slower')} slower of {COMPARISONS}, "
            f"{min(speedups):.4f}x to {max(speedups):.4f}x"
        )
        seconds = [each["after"]["judging_seconds"] for each in runs]
        print(
            f"judging: median {statistics.median(seconds):.3f} s, most {max(seconds):.3f} s"
        )


if __name__ == "__main__":
    main()
