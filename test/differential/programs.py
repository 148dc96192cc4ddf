"""Writes a program of random kernels, each of which depends on its own seed alone.

`programs.py FOLDER SEED...` writes one, and prints the flags of its two builds.
"""

import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

from assembly import Assembly
from calls import Calls
from independent import IndependentKernel
from launches import Launches
from objects import Objects, struct
from statements import INTEGER_TYPES, REAL_TYPES, braced

PRELUDE = Path(__file__).parent / "Inputs" / "prelude.cuh"
ARGUMENTS = "in, wide, picks, out, also, view, counts, p, nx, ny, steps, none, huge, alpha, beta"
# Most are names that passes give to variables of their own.
MEMBERS = ("gain", "slot", "chunk", "in_base", "stride_nx", "di")
# Passes refuse much of what is tricky, and have to fire often enough to be tested.
TRICKY_SHARE = 0.6
LAUNCH_STYLES = ("plain",) * 7 + ("spelled", "spelled", "hidden")


class Function(Objects, Calls, Assembly, Launches):
    def __init__(self, seed):
        super().__init__(seed)
        self.launch_style = self.pick(*LAUNCH_STYLES)
        self.is_tricky = self.chance(TRICKY_SHARE)
        if self.is_tricky:
            tricky = self.object_constructs() + self.call_constructs()
            tricky += self.assembly_constructs() + self.build_constructs()
            self.menu += self.shape.sample(tricky, self.shape.randint(1, 3)) * 2

    def temporaries(self):
        """Declared at the top and used again and again, as in ported Fortran."""
        lines = []
        for kind, types in (("real", REAL_TYPES), ("small", INTEGER_TYPES)):
            count = self.shape.randint(0, 3)
            names = [self.add("t", kind, assigned=False) for _ in range(count)]
            lines += [f"{self.pick(*types)} {', '.join(names)};"] * bool(names)
        return lines

    def opening(self):
        """Only before any barrier or jump can one thread compute a value for all."""
        if self.chance(0.6):
            return []
        if not self.is_tricky:
            return self.uniform()
        return self.one_of(
            *(self.uniform, self.thread_reader, self.thread_reader),
            *(self.special_register, self.library_state),
            lambda: self.early_end(has_stored=False),
            # Reading CUB's header is slow.
            lambda: self.chance(0.3) and self.cub(),
        )

    def work(self, count):
        lines = ["real sum = 0;", "unsigned mark = 1;", *self.temporaries()]
        lines += self.block(count, self.opening)
        if any("tile[" in each for each in lines):
            # The other build may leave no room for more shared memory.
            length = self.setting("TILE", 64, 12280) if self.chance(0.2) else "THREADS"
            lines.insert(0, f"__shared__ float tile[{length}];")
        return [each.replace("ARGUMENTS", ARGUMENTS) for each in lines]

    def helper(self, name):
        self.all_arrive, self.in_helper = False, True
        self.leave = "return sum + mark % 64;"
        kind = self.pick("static", "inline", "__forceinline__", "static __noinline__")
        place = "int i, int j, int k, int tid, int cell"
        head = f"__device__ {kind} float {name}({self.parameters('int', 'const Settings &')}, {place})"
        return braced(head, [*self.work(self.shape.randint(2, 5)), self.leave])

    def whole_work(self, stride):
        """All that a thread does."""
        self.leave = "FINISH;"
        coordinate = self.pick("int", "int", "int", "unsigned", "long long", "size_t")
        self.has_wide_coordinates = not {coordinate, stride} <= {"int", "unsigned"}
        fixed = "" if self.may_move or self.chance(0.5) else "const "
        return [
            "const int tid = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);",
            "const int cell = blockIdx.x * THREADS + tid;",
            f"{fixed}{coordinate} i = 8 + tid % 8;",
            f"{fixed}{coordinate} j = 8 + tid / 8;",
            f"{fixed}{coordinate} k = 3 + blockIdx.x;",
            *self.work(self.shape.randint(5, 12)),
            "FINISH;",
        ]

    def work_in_method(self, parameters, stride):
        """Returns a class that does the work, and the body of a kernel that calls it."""
        self.in_method = True
        self.members = self.shape.sample(MEMBERS, 3)
        self.menu += [self.hide]
        const = self.pick("", "", " const")
        for each in self.members:
            self.expose(each, "real", writable=not const)
        fields = [f"float {each} = {n}.25f;" for n, each in enumerate(self.members)]
        arguments = ARGUMENTS
        if not const and self.chance(0.5):
            # The stride is a member, and changes where its name does not show.
            parameters = parameters.replace(f"{stride} nx, ", "")
            arguments = arguments.replace("nx, ", "")
            fields += [
                f"{stride} nx = 32;",
                "__device__ void resize() { nx = 63 - nx; }",
            ]
            self.defer("resize();")
        name, base = f"Work_{self.tag}", f"Fields_{self.tag}"
        method = self.pick("run", "run", "operator()")
        signature = f"void {method}({parameters}){const}"
        body = braced(f"__device__ {signature}", self.whole_work(stride))
        way = self.pick("own", "own", "inherited", "virtual")
        if way == "virtual":
            fields += [f"__device__ virtual {signature} {{}}"]
        if way == "own":
            lines = struct(name, fields + body)
        else:
            lines = struct(base, fields) + struct(name, body, base)
        callee = f"static_cast<{base} &>(work)" if way == "virtual" else "work"
        return lines, [f"{name} work;", f"{callee}.{method}({arguments});"]

    def kernel(self, name):
        """Returns its text, and the statements of each launch."""
        stride = self.pick("int", "int", "int", "unsigned", "long long")
        parameters = self.parameters(stride, "Settings")
        bound = "__launch_bounds__(64) " if self.chance(0.05) else ""
        head = f"__global__ void {bound}{name}({parameters})"
        lines, instances = [], [name]
        if self.chance(0.15):
            lines, body = self.work_in_method(parameters, stride)
        else:
            body = self.whole_work(stride)
            if self.chance(0.2):
                head = f"template <typename real>\n{head}"
                instances = [f"{name}<float>", f"{name}<double>"]
        # nvcc 13.0 miscompiles `c ? in[a] : view[b]` if only `in` is restricted.
        view = "in" if "__restrict__" in head else self.pick("out", "out", "in")
        launches = [
            launch for each in instances for launch in self.launches(each, stride, view)
        ]
        return lines + braced(head, body), launches


@dataclass
class Program:
    source: Path
    # For regtrim, and for the build that it does not see.
    seen_flags: list
    other_flags: list


def marker(seed):
    """Opens each stretch of the source that belongs to one kernel."""
    return f"// Seed {seed}"


def write_program(seeds, folder):
    """It prints hashes for each launch, from the seed in its first argument on."""
    lines, functions = [], []
    main = ["const int first_seed = argc > 1 ? atoi(argv[1]) : 0;", "SET_UP;"]
    for seed in seeds:
        kernel = IndependentKernel(seed) if seed % 4 == 3 else Function(seed)
        lines += [marker(seed), ""]
        if kernel.call in kernel.menu:
            kernel.helpers = [f"helper_{seed}"]
            helper = Function(f"{seed} helper")
            text = helper.helper(f"helper_{seed}")
            lines += [*helper.outside, *text, ""]
            functions.append(helper)
        text, launches = kernel.kernel(f"kernel_{seed}")
        lines += [*kernel.outside, *text, ""]
        functions.append(kernel)
        steps = [
            line
            for launch in launches
            for line in ("RESET;", *launch, f"PRINT_HASH({seed});")
        ]
        main += [marker(seed), *braced(f"if (starts({seed}, first_seed))", steps)]

    system = folder.resolve() / "system"
    system.mkdir(parents=True, exist_ok=True)
    library = [line for each in functions for line in each.library]
    (system / "library.cuh").write_text("\n".join([*library, ""]))
    head = [PRELUDE.read_text(), "#include <library.cuh>"]
    head += ["#include <cub/util_ptx.cuh>"] * any(each.needs_cub for each in functions)
    source = folder / "0.cu"
    main = braced("int main(int argc, char **argv)", main)
    source.write_text("\n".join([*head, "", *lines, *main, ""]))
    common = ["-isystem", str(system)]
    return Program(
        source,
        seen_flags=common + [flag for each in functions for flag in each.seen_flags],
        other_flags=[*common, "-DOTHER_BUILD"]
        + [flag for each in functions for flag in each.other_flags],
    )


if __name__ == "__main__":
    written = write_program(map(int, sys.argv[2:]), Path(sys.argv[1]))
    print(shlex.join(written.seen_flags), shlex.join(written.other_flags), sep="\n")
