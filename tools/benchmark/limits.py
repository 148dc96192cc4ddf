"""Times regtrim on very large sources, at a tenth of each size and at the whole."""

import argparse
import resource
import tempfile
from collections.abc import Callable
from pathlib import Path

from project_scale import Cost, run

# A named variant is applied once, which keeps the slow compiles few.
PASSES = (
    *("reroll=all", "scope=chunks", "const=all", "collapse-index=offset", "unroll=1"),
    *("shared=uniform", "hoist=all", "sink=loads", "remat=by-4", "outline=double"),
    "split=by-8",
)


def kernel(body: list[str], head: str = "") -> str:
    lines = [
        "#define AT(i, j) ((i) + nx * (j))",
        f"{head}__global__ void large(const double *in, double *out, int nx) {{",
        "  const int i = threadIdx.x + blockIdx.x * blockDim.x;",
        *body,
        "}",
    ]
    return "\n".join(lines) + "\n"


def long_kernel(lines: int) -> str:
    """As a code generator writes it: every value is a new temporary."""
    body = ["  double t0 = in[i], t1 = in[i + nx];"]
    for n in range(2, lines * 9 // 10):
        value = f"t{n - 1} * in[AT(i + {n % 7}, {n % 41})] + t{max(n - 2 - n % 30, 0)}"
        body.append(f"  double t{n} = {value};")
        if n % 9 == 0:
            body.append(f"  out[AT(i, {n // 9})] = t{n};")
    # Passes follow the operands of such math back to the start.
    body.append(f"  out[i] = exp(t{n}) + exp(t{n - 1});")
    return kernel(body)


def long_expression(terms: int) -> str:
    parts = (f"{n % 9 + 1}.5 * in[AT(i + {n % 50}, {n // 50})]" for n in range(terms))
    return kernel(["  out[i] = " + "\n    + ".join(parts) + ";"])


# One helper is instantiated with each kernel, and all of them share the other.
HELPERS = """__device__ double decay(double x) { return exp(-x); }
template <int N> __device__ double rate(const double *in, int i, int nx) {
  double sum = 0;
  for (int k = 0; k < nx; ++k)
    sum += in[i + k * nx] * N;
  return decay(sum);
}
"""


def many_instances(count: int) -> str:
    body = [
        "  double x = decay(in[AT(i, N)]);",
        "  out[AT(i, 1)] = x * x + in[AT(i, 2)] * rate<N>(in, i, nx);",
    ]
    instances = (
        f"template __global__ void large<{n}>(const double *, double *, int);\n"
        for n in range(count)
    )
    return HELPERS + kernel(body, "template <int N>\n") + "".join(instances)


SHAPES: dict[str, tuple[Callable[[int], str], int]] = {
    "lines": (long_kernel, 20_000),
    "terms": (long_expression, 5_000),
    "instantiations": (many_instances, 2_000),
}


def measure(source: str, regtrim: Path, flags: list[str]) -> Cost:
    command = [str(regtrim), "fix", "--diff", "--force", "--no-cache", "large.cu"]
    command.append(f"--passes={','.join(PASSES)}")
    # A budget that is met already spares the search for the best cap.
    command += ["--arch=sm_90", "--block-size=128", "--max-regs=255", "--", *flags]
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "large.cu").write_text(source)
        return run(command, Path(folder))


def main() -> None:
    default = Path(__file__).resolve().parents[2] / "build/bin/regtrim"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--regtrim", type=Path, default=default)
    parser.add_argument(
        "--shape", action="append", choices=SHAPES, help="all by default"
    )
    parser.add_argument("flags", nargs="*", help="for nvcc, after --")
    options = parser.parse_args()
    for shape in options.shape or SHAPES:
        write, size = SHAPES[shape]
        costs = []
        for count in (size // 10, size):
            cost = measure(write(count), options.regtrim.resolve(), options.flags)
            print(f"{count:6} {shape:15}{cost} {cost.own_seconds:8.2f} s its own")
            costs.append(cost)
        small, large = costs
        print(
            f"  {large.over(small)}, "
            f"{large.own_seconds / small.own_seconds:.1f}x its own CPU, "
            f"{large.mebibytes / small.mebibytes:.1f}x its memory",
            flush=True,
        )
    largest = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"The largest process, compilers included: {largest:.0f} MiB")


if __name__ == "__main__":
    main()
