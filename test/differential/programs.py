"""Writes a program of random kernels, each of which depends on its own seed alone.

`programs.py SEED...` prints one.
"""

import sys
from pathlib import Path

from statements import INTEGER_TYPES, REAL_TYPES, Statements, braced

PRELUDE = Path(__file__).parent / "Inputs" / "prelude.cuh"
ARGUMENTS = "in, wide, picks, out, also, view, counts, p, nx, ny, steps, none, huge, alpha, beta"
SHAPES = ("THREADS", "dim3(32, 2)", "dim3(8, 4, 2)")


class Function(Statements):
    def parameters(self, stride, struct):
        restrict = self.pick("", "__restrict__ ")
        return (
            f"const float *{restrict}in, const double *{restrict}wide, const int *picks, "
            f"float *out, float *also, const float *view, unsigned *counts, {struct} p, "
            f"{stride} nx, {stride} ny, int steps, int none, int huge, float alpha, float beta"
        )

    def temporaries(self):
        """Declared at the top and used again and again, as in ported Fortran."""
        lines = []
        for kind, types in (("real", REAL_TYPES), ("small", INTEGER_TYPES)):
            count = self.shape.randint(0, 3)
            names = [self.add("t", kind, assigned=False) for _ in range(count)]
            lines += [f"{self.pick(*types)} {', '.join(names)};"] * bool(names)
        return lines

    def work(self, count):
        lines = ["real sum = 0;", "unsigned mark = 1;", *self.temporaries()]
        lines += self.block(count)
        if any("tile[" in each for each in lines):
            lines.insert(0, "__shared__ float tile[THREADS];")
        return [each.replace("ARGUMENTS", ARGUMENTS) for each in lines]

    def helper(self, name):
        self.all_arrive = False
        self.leave = "return sum + mark % 64;"
        kind = self.pick("static", "inline", "__forceinline__", "static __noinline__")
        place = "int i, int j, int k, int tid, int cell"
        head = f"__device__ {kind} float {name}({self.parameters('int', 'const Settings &')}, {place})"
        return braced(head, [*self.work(self.shape.randint(2, 5)), self.leave])

    def kernel(self, name):
        """Returns its text, and the statements that launch it."""
        self.leave = "FINISH;"
        coordinate = self.pick("int", "int", "int", "unsigned", "long long", "size_t")
        stride = self.pick("int", "int", "int", "unsigned", "long long")
        self.has_wide_coordinates = not {coordinate, stride} <= {"int", "unsigned"}
        fixed = "" if self.may_move or self.chance(0.5) else "const "
        lines = [
            "const int tid = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);",
            "const int cell = blockIdx.x * THREADS + tid;",
            f"{fixed}{coordinate} i = 8 + tid % 8;",
            f"{fixed}{coordinate} j = 8 + tid / 8;",
            f"{fixed}{coordinate} k = 3 + blockIdx.x;",
            *self.work(self.shape.randint(5, 12)),
            "FINISH;",
        ]
        head = f"__global__ void {name}({self.parameters(stride, 'Settings')})"
        instances = [name]
        if self.chance(0.2):
            head = f"template <typename real>\n{head}"
            instances = [f"{name}<float>", f"{name}<double>"]
        # nvcc 13.0 miscompiles `c ? in[a] : view[b]` if only `in` is restricted.
        view = "in" if "__restrict__" in head else self.pick("out", "out", "in")
        buffers = f"out, {self.pick('out', 'spare')}, {view}"
        launches = [
            f"{each}<<<BLOCKS, {self.pick(*SHAPES)}>>>(in, wide, picks, {buffers}, counts, "
            "settings, 32, 32, 3, 0, 2147483600, 0.75f, -1.25f);"
            for each in instances
        ]
        return braced(head, lines), launches


def program(seeds):
    """It prints a hash for each launch, beside its kernel's name."""
    lines, main = [PRELUDE.read_text()], ["SET_UP;"]
    for seed in seeds:
        kernel = Function(seed)
        if kernel.call in kernel.menu:
            kernel.helpers = [f"helper_{seed}"]
            lines += [*Function(f"{seed} helper").helper(f"helper_{seed}"), ""]
        text, launches = kernel.kernel(f"kernel_{seed}")
        lines += [*text, ""]
        for launch in launches:
            main += ["RESET;", launch, f'PRINT_HASH("kernel_{seed}");']
    return "\n".join([*lines, *braced("int main()", main), ""])


if __name__ == "__main__":
    print(program(map(int, sys.argv[1:])), end="")
