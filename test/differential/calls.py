"""Random calls: overloads, lambdas, function pointers, libraries and the toolkit."""

from dataclasses import replace

from statements import Statements, braced

# For a library, which is not told where the calling thread is.
OWN_CELL = (
    "blockIdx.x * THREADS + threadIdx.x + "
    "blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)"
)


class Calls(Statements):
    def call_constructs(self):
        return [
            *(self.overloads, self.overloads, self.method_overloads),
            *(self.closure, self.closure, self.function_pointer),
            *(self.thread_reader, self.thread_reader, self.library_state),
            *(self.toolkit, self.cub),
        ]

    def overloads(self):
        """Tells apart its argument's qualifiers and value category."""
        spelled, which = self.pick("float", "int"), self.outer_name("which")
        bindings = self.pick(
            *(["T &"], ["T &"], ["volatile T &"], ["const T &"], ["T &&"]),
            *(["const volatile T &"], ["T &", "const T &"], ["const T &", "T &&"]),
            ["T &", "const T &", "volatile T &", "T &&"],
        )
        parameters = ["double", *(each.replace("T", spelled) for each in bindings)]
        self.define(
            [
                f"__device__ inline unsigned {which}({each}) {{ return {number}; }}"
                for number, each in enumerate(parameters, 1)
            ]
        )
        if spelled == "float":
            kind, given = "real", self.pick("alpha", "alpha * beta")
            value = self.pick(self.real(), self.real(), "0.25f")
        else:
            kind, given = "small", self.pick("tid", "cell", "steps", "steps * tid")
            value = self.pick(self.small(), self.small(), "3")
        lines = []
        if self.chance(0.65):
            given = self.add("probed", kind, writable=False)
            lines = [f"{self.pick('const ', '')}{spelled} {given} = {value};"]
            lines += self.use(self.visible[given])
        probe = f"mark = mark * 5u + {which}({given});"
        self.defer(probe)
        return [*lines, *self.consume(), *[probe] * self.chance(0.4)]

    def method_overloads(self):
        spelled, name = self.outer_name("Probe"), self.fresh("probe")
        qualifiers = self.pick(("", " const"), (" &", " const &", " &&"))
        members = [
            f"__device__ unsigned which(){each} {{ return {number}; }}"
            for number, each in enumerate(qualifiers, 1)
        ]
        self.define([f"struct {spelled} {{ float value;", *members, "};"])
        start = f"{{float({self.real()})}}"
        self.expose(f"{name}.value", "real", writable=False)
        self.defer(f"mark = mark * 5u + {name}.which();")
        return [f"{self.pick('const ', '')}{spelled} {name} = {start};"]

    def closure(self):
        return self.one_of(
            self.closure_of_statements, self.closure_of_value, self.closure_of_one
        )

    def closure_of_statements(self):
        if not self.can_nest():
            return None
        name, could_leave = self.fresh("work"), self.may_leave
        with self.scope(diverges=True, in_loop=False):
            self.may_leave = False
            # It may be called in a loop, whose counter it must not change.
            self.visible = {
                key: replace(each, writable=each.writable and each.kind != "small")
                for key, each in self.visible.items()
            }
            lines = self.block(self.shape.randint(1, 2))
        self.may_leave = could_leave
        if self.chance(0.25):
            return [*braced("[&]", lines)[:-1], "}();"]
        self.defer(f"{name}();")
        return [*braced(f"auto {name} = [&]", lines)[:-1], "};"]

    def closure_of_value(self):
        """Reads the variables as they were when it was made, or as they are."""
        name = self.fresh("value")
        captures = ["=", "&", *["=, *this", "&, this"] * self.in_method]
        result = f"return float({self.real()} * x);"
        head = f"[{self.pick(*captures)}]({self.pick('float', 'auto')} x)"
        self.expose(f"{name}(alpha)", "real", writable=False)
        return [f"{self.pick('const ', '')}auto {name} = {head} {{ {result} }};"]

    def closure_of_one(self):
        name, held = self.fresh("step"), self.fresh("held")
        made = f"float {held} = {self.real()};"
        capture, place = self.pick(
            *((held, held), (f"&{held}", held), (f"own = {held}", "own")),
            *((f"&own = {held}", "own"), (f"at = &{held}", "*at")),
        )
        self.expose(held, "real")
        self.defer(f"sum += {name}();")
        body = f"{{ return {place} = 1 - {place} * 0.5f; }}"
        return [made, f"auto {name} = [{capture}]() mutable {body};"]

    def function_pointer(self):
        one, other = self.outer_name("keep"), self.outer_name("change")
        effect = self.pick("x = -x;", "x = (threadIdx.x % 4) * 0.5f;")
        self.define(
            [
                f"__device__ inline void {one}(float &) {{}}",
                f"__device__ inline void {other}(float &x) {{ {effect} }}",
            ]
        )
        name, held = self.fresh("apply"), self.fresh("held")
        made, callee = self.pick(
            (f"void (*{name})(float &) = {other};", name),
            (f"void (&{name})(float &) = {other};", name),
            (f"auto {name} = {self.condition()} ? {one} : {other};", f"(*{name})"),
            (f"void (*{name}[])(float &) = {{{one}, {other}}};", f"{name}[tid % 2]"),
        )
        lines = [f"float {held} = {self.real()};", made]
        self.expose(held, "real", writable=False)
        self.defer(f"{callee}({held});", f"sum += {held};")
        return lines

    def thread_reader(self):
        """Takes nothing that differs by thread, and returns something that does."""
        space = self.outer_name("where")
        # A function is not the toolkit's for having the name of one.
        name = self.pick("rank", "abs", "min", "sqrt")
        own = self.pick("threadIdx.x % 8", "(threadIdx.x + threadIdx.y) % 8")
        head = f"__device__ inline int {name}"
        lines = self.pick(
            [f"{head}(int) {{ return {own}; }}"],
            [f"{head}(int, int own = {own}) {{ return own; }}"],
            [f"template <typename T> {head}(T) {{ return {own}; }}"],
            [
                f"struct Place {{ unsigned own = {own}; }};",
                f"{head}(int) {{ return Place().own; }}",
            ],
            [
                f"struct Place {{ __device__ operator int() const {{ return {own}; }} }};",
                f"{head}(int) {{ return Place(); }}",
            ],
            [
                f"{head}(int) {{",
                "  unsigned lane;",
                '  asm("mov.u32 %0, %%laneid;" : "=r"(lane));',
                "  return lane % 8;",
                "}",
            ],
        )
        self.define(braced(f"namespace {space}", lines), in_library=0.8)
        reading = f"{space}::{name}({self.pick('steps', '2')})"
        self.expose(reading, "small", writable=False)
        return self.seemingly_uniform(reading)

    def library_state(self):
        """Keeps a count for each thread, or an address that it was given."""
        space = self.outer_name("state")
        if self.chance(0.6):
            lines = [
                "static __device__ unsigned counts[CELLS];",
                f"__device__ inline int peek() {{ return counts[{OWN_CELL}] % 8; }}",
                f"__device__ inline int next() {{ return ++counts[{OWN_CELL}] % 8; }}",
            ]
            self.define(braced(f"namespace {space}", lines), in_library=0.8)
            self.expose(f"{space}::peek()", "small", writable=False)
            early = f"int {self.add('s', 'small')} = {space}::peek();"
            return [early, *self.impure_uses(f"{space}::next()")]
        lines = [
            "static __device__ float *kept[CELLS];",
            f"__device__ inline void keep(const float &x) {{ kept[{OWN_CELL}] = (float *)&x; }}",
            f"__device__ inline void halve() {{ *kept[{OWN_CELL}] *= 0.5f; }}",
        ]
        self.define(braced(f"namespace {space}", lines), in_library=0.8)
        held = self.fresh("held")
        lines = [f"float {held} = {self.real()};", f"{space}::keep({held});"]
        self.expose(held, "real", writable=False)
        self.defer(f"{space}::halve();", f"sum += {held};")
        return lines

    def toolkit(self):
        """Some of these store through a pointer, or wait for other threads."""
        name, value = self.fresh("part"), f"float({self.real()})"
        calls = [
            f"{name} = __ldg(&in[{self.index()}]);",
            f"{name} = fminf({value}, __fmul_rn(alpha, beta));",
            f"{name} = __popc(__float_as_uint({value})) / 8;",
            f"sum += modff({value}, &{name});",
            f"memcpy(&{name}, &in[{self.index()}], sizeof(float));",
            f"{name} = atomicExch(&out[{self.own_slot()}], {value});",
        ]
        if self.all_arrive:
            calls += [
                f"{name} = __syncthreads_count({self.condition()}) / 16;",
                f"{name} = __any_sync(~0u, {self.condition()});",
                f"{name} = __shfl_sync(~0u, {value}, steps);",
            ]
        lines = [f"float {name} = 0.5f;", *self.consume(), self.pick(*calls)]
        self.expose(name, "real")
        return lines

    def cub(self):
        self.needs_cub = True
        if self.may_end_thread() and self.chance(0.25):
            return self.end_thread("cub::ThreadExit();")
        if self.all_arrive and self.chance(0.3):
            value = f"cub::ShuffleIndex<32>(float({self.real()}), steps, ~0u)"
            return [f"const float {self.add('r', 'real', writable=False)} = {value};"]
        reading = (
            f"(cub::RowMajorTid({self.pick('8, 4, 2', '32, 2, 1', '64, 1, 1')}) % 8)"
        )
        self.expose(reading, "small", writable=False)
        return self.seemingly_uniform(reading)
