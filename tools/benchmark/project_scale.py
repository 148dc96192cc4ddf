"""Times regtrim on generated projects of two sizes, against building their objects."""

import argparse
import json
import os
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

HEADER = """#pragma once
struct Grid {
  int nx, ny;
};
"""

# The first kernel is held back by its registers, so `fix` has work in each file.
SOURCE = """#include "grid.cuh"
#include <cstdio>
#include <vector>

__global__ void smooth_@N(Grid grid, const float *in, float *out) {
  const int cell = blockIdx.x * blockDim.x + threadIdx.x;
  float kept[28], sum = @N;
#pragma unroll
  for (int k = 0; k < 28; ++k)
    sum += kept[k] = in[cell + k * grid.nx];
#pragma unroll
  for (int k = 0; k < 28; ++k)
    sum = sum * sum + kept[k];
  out[cell] = sum;
}

template <class T> __global__ void scale_@N(T *data, T by) {
  data[blockIdx.x * blockDim.x + threadIdx.x] *= by;
}

void step_@N(Grid grid, float *in, float *out, std::vector<float> &host) {
  smooth_@N<<<grid.ny, 128>>>(grid, in, out);
  scale_@N<<<grid.ny, 128>>>(out, 0.5f);
  host.resize(grid.nx * grid.ny);
  if (cudaMemcpy(host.data(), out, host.size() * sizeof(float), cudaMemcpyDefault))
    std::puts("step_@N failed");
}
"""


@dataclass
class Cost:
    seconds: float
    processor_seconds: float
    # These two leave out the compilers.
    mebibytes: float = 0
    own_seconds: float = 0

    def __str__(self) -> str:
        memory = f"{self.mebibytes:6.0f} MiB" if self.mebibytes else ""
        return f"{self.seconds:8.2f} s {self.processor_seconds:8.2f} s CPU {memory}"

    def over(self, other: "Cost") -> str:
        return (
            f"{self.seconds / other.seconds:.3f}x the time, "
            f"{self.processor_seconds / other.processor_seconds:.3f}x the CPU"
        )


def generate(root: Path, files: int) -> list[list[str]]:
    """Writes a project and its database, and returns the compile commands."""
    root.mkdir()
    (root / "grid.cuh").write_text(HEADER)
    names = [f"step_{number}.cu" for number in range(files)]
    for number, name in enumerate(names):
        (root / name).write_text(SOURCE.replace("@N", str(number)))
    commands = [["nvcc", "-O3", "-arch=sm_90", "-c", name] for name in names]
    entries = [
        {"directory": str(root), "file": words[-1], "arguments": words}
        for words in commands
    ]
    (root / "compile_commands.json").write_text(json.dumps(entries))
    return commands


def clocks() -> tuple[float, float]:
    times = os.times()
    return time.monotonic(), times.children_user + times.children_system


def cost_since(start: tuple[float, float]) -> Cost:
    now = clocks()
    return Cost(now[0] - start[0], now[1] - start[1])


def build(root: Path, commands: list[list[str]], jobs: int) -> Cost:
    start = clocks()
    with ThreadPoolExecutor(jobs) as pool:
        list(pool.map(lambda words: subprocess.check_call(words, cwd=root), commands))
    return cost_since(start)


def peak_mebibytes(process: int) -> float:
    """Of the process alone: its compilers need the same whatever the project's size."""
    status = Path(f"/proc/{process}/status").read_text()
    return float(status.partition("VmHWM:")[2].partition("kB")[0] or 0) / 1024


def own_seconds(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    user, system = map(int, fields[11:13])
    return (user + system) / os.sysconf("SC_CLK_TCK")


def run(command: list[str], root: Path) -> Cost:
    environment = {**os.environ, "REGTRIM_CACHE_DIR": str(root / "cache")}
    start = clocks()
    peak = own = 0.0
    with (
        open(root / "log", "w") as log,
        subprocess.Popen(
            command, cwd=root, env=environment, stdout=log, stderr=log
        ) as process,
    ):
        while process.poll() is None:
            peak = max(peak, peak_mebibytes(process.pid))
            own = own_seconds(process.pid)
            time.sleep(0.02)
    if process.returncode:
        raise SystemExit((root / "log").read_text())
    cost = cost_since(start)
    cost.mebibytes, cost.own_seconds = peak, own
    return cost


def main() -> None:
    default = Path(__file__).resolve().parents[2] / "build/bin/regtrim"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--regtrim", type=Path, default=default)
    parser.add_argument("--files", type=int, default=10, help="in the smaller project")
    parser.add_argument("--factor", type=int, default=10, help="for the larger one")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--fix", action="store_true", help="also time fix --diff")
    options = parser.parse_args()
    if min(options.files, options.factor, options.jobs) < 1:
        parser.error("--files, --factor and --jobs must be at least 1")

    regtrim = str(options.regtrim.resolve())
    common = ["-p", ".", "-j", str(options.jobs)]
    steps = {"cold report": ["report"], "warm report": ["report"]}
    if options.fix:
        steps["fix"] = ["fix", "--diff", "--effort", "low"]
    results: list[dict[str, Cost]] = []
    for files in (options.files, options.files * options.factor):
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder) / "project"
            built = build(root, generate(root, files), options.jobs)
            print(f"{files} files\n  {'build':12}{built}", flush=True)
            results.append({})
            for name, words in steps.items():
                cost = results[-1][name] = run([regtrim, *words, *common], root)
                print(f"  {name:12}{cost}  {cost.over(built)}", flush=True)

    print(f"{options.factor} times the files")
    for name in steps:
        small, large = (each[name] for each in results)
        memory = large.mebibytes / small.mebibytes
        print(f"  {name:12}{large.over(small)}, {memory:.2f}x the memory")


if __name__ == "__main__":
    main()
