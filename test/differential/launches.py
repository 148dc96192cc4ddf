"""Random spellings of a launch and of its block size.

A block has 32 or 64 threads. The tricky spellings look like 32 or fewer and are 64, in
this build or in the other one, so that a bound from the wrong size stops the launch.
"""

from builds import Builds
from statements import braced

PARAMETERS = (
    "const float *, const double *, const int *, float *, float *, const float *, "
    "unsigned *, Settings, STRIDE, STRIDE, int, int, int, float, float"
)


class Launches(Builds):
    # A size is the statements that it needs, and its text.

    def plain_size(self):
        shape = self.pick("THREADS", "64", "dim3(32, 2)", "dim3(8, 4, 2)", "32")
        if self.chance(0.7):
            return [], shape
        name = self.fresh("block")
        return [f"{self.pick('const ', '')}dim3 {name} = {shape};"], name

    def converted_size(self):
        name = self.outer_name("Shape")
        lines, size = self.pick(
            (
                [f"struct {name} : dim3 {{ {name}(unsigned n) : dim3(n, 2) {{}} }};"],
                "(32)",
            ),
            (
                [f"struct {name} : dim3 {{ {name}(unsigned n) : dim3(n, n) {{}} }};"],
                "{8}",
            ),
            (
                [f"struct {name} : dim3 {{ {name}(int n) : dim3(n) {{ z = 2; }} }};"],
                "(32)",
            ),
            (
                [
                    f"struct {name} {{ int n; operator dim3() const {{ return 2 * n; }} }};"
                ],
                "{32}",
            ),
            (
                [
                    f"constexpr dim3 {name}(unsigned n, unsigned m = 4) {{ return {{n, m}}; }}"
                ],
                "(16)",
            ),
        )
        self.define(lines)
        if self.chance(0.3):
            block = self.fresh("block")
            return [f"const {self.pick('auto', 'dim3')} {block} = {name}{size};"], block
        return [], name + size

    def modified_size(self):
        name = self.fresh("block")
        change = self.pick(
            *(f"{name}.y = 2;", f"{name} = dim3(64);", f"*&{name}.x *= 2;"),
            *(f"[&] {{ {name}.z++; }}();", f"{{ auto &same = {name}; same.x = 64; }}"),
            f"\n#ifdef OTHER_BUILD\n{name}.y = 2;\n#endif",
        )
        return [f"dim3 {name}(32);", *change.strip().split("\n")], name

    def configured_size(self):
        size = self.setting("BLOCK", 32, 64)
        name = self.outer_name("width")
        lines = self.pick(
            *([], [], [f"constexpr int {name} = {size};"]),
            [f"enum {{ {name} = {size} }};"],
        )
        self.outside += lines
        size = name if lines else size
        return [], self.pick(size, size, f"dim3({size} / 4, 4)")

    def size_from_type(self):
        number, name = (
            self.configured_alias("double", "float"),
            self.outer_name("Tuning"),
        )
        if self.chance(0.5):
            return [], f"256 / {self.pick('sizeof', 'alignof')}({number})"
        self.define(
            [
                f"template <typename> struct {name} {{ static constexpr int threads = 32; }};",
                f"template <> struct {name}<float> {{ static constexpr int threads = 64; }};",
            ]
        )
        return [], f"{name}<{number}>::threads"

    # These launch 64 threads where a search for `kernel<<<` in active code finds nothing.

    def by_wrapper(self, kernel, arguments, _):
        name = self.outer_name(self.pick("launch", "cudaFuncLaunch"))
        head, call = self.pick(
            ("typename Kernel, typename... Given> void {}(Kernel kernel, ", "{}({}, "),
            ("auto kernel, typename... Given> void {}(", "{}<{}>("),
        )
        head = f"template <{head.format(name)}Given... given)"
        self.define(braced(head, ["kernel<<<BLOCKS, 64>>>(given...);"]))
        return [f"{call.format(name, kernel)}{arguments});"]

    def by_pointer(self, kernel, arguments, _):
        name = self.fresh("chosen")
        return [f"auto *{name} = {kernel};", f"{name}<<<BLOCKS, 64>>>({arguments});"]

    def by_lambda(self, kernel, arguments, _):
        launch = f"{kernel}<<<BLOCKS, size>>>({arguments});"
        return [f"[=]({self.pick('auto', 'int')} size) {{ {launch} }}(64);"]

    def by_runtime(self, kernel, arguments, stride):
        types = PARAMETERS.replace("STRIDE", stride).split(", ")
        lines = [
            f"{spelled} given{n} = {value};"
            for n, (spelled, value) in enumerate(zip(types, arguments.split(", ")))
        ]
        addresses = ", ".join(f"&given{n}" for n in range(len(types)))
        cast = self.pick("(const void *)", "")
        launch = f"cudaLaunchKernel({cast}{kernel}, BLOCKS, 64, given, 0, 0);"
        return braced("", [*lines, f"void *given[] = {{{addresses}}};", launch])

    def by_pasted_name(self, kernel, arguments, _):
        name = self.outer_name("KERNEL")
        self.outside += [f"#define {name}(number) kernel_##number"]
        pasted = kernel.replace(f"kernel_{self.tag}", f"{name}({self.tag})")
        launch = f"{pasted}<<<BLOCKS, 64>>>({arguments});"
        return self.pick([launch], ["#ifdef OTHER_BUILD", launch, "#endif"])

    def by_other_build(self, kernel, arguments, _):
        launch = f"{kernel}<<<BLOCKS, 64>>>({arguments});"
        return self.one_of(
            lambda: ["#ifdef OTHER_BUILD", launch, "#endif"],
            lambda: [f"{self.dropping_macro()}({launch})"],
            lambda: [f"if constexpr ({self.setting('WIDE', 0, 1)})", f"  {launch}"],
        )

    def parameters(self, stride, settings):
        restrict = self.pick("", "__restrict__ ")
        return (
            f"const float *{restrict}in, const double *{restrict}wide, const int *picks, "
            f"float *out, float *also, const float *view, unsigned *counts, {settings} p, "
            f"{stride} nx, {stride} ny, int steps, int none, int huge, float alpha, float beta"
        )

    def arguments(self, buffers, steps):
        return (
            f"in, wide, picks, {buffers}, counts, settings, "
            f"32, 32, {steps}, 0, 2147483600, 0.75f, -1.25f"
        )

    def launches(self, kernel, stride, view):
        """The statements of each launch. `view` is the buffer that the kernel only reads."""
        steps = self.setting("STEPS", 3, 4) if self.chance(0.08) else 3
        if self.launch_style == "hidden":
            # `restrict` assumes that launches which it cannot see pass no buffer twice.
            seen, unseen = (self.arguments("out, spare, in", n) for n in (steps, 4))
            way = self.pick(
                *(self.by_wrapper, self.by_wrapper, self.by_pointer, self.by_lambda),
                *(self.by_runtime, self.by_pasted_name, self.by_other_build),
            )
            return [[f"{kernel}<<<BLOCKS, 32>>>({seen});"], way(kernel, unseen, stride)]
        arguments = self.arguments(f"out, {self.pick('out', 'spare')}, {view}", steps)
        lines, size = (
            self.plain_size()
            if self.launch_style == "plain"
            else self.one_of(
                *(self.converted_size, self.modified_size, self.size_from_type),
                *(self.configured_size, self.configured_size),
            )
        )
        return [[*lines, f"{kernel}<<<BLOCKS, {size}>>>({arguments});"]]
