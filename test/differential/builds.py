"""Random text whose meaning depends on the build, or on where and when it is read."""

from statements import Statements, braced, indented


class Builds(Statements):
    def build_constructs(self):
        return [
            *(self.configured_value, self.configured_type, self.dropped_argument),
            *(self.constant_evaluation, self.counter, self.line_numbers),
            *(self.other_head, self.other_tail, self.other_else, self.optional_shadow),
        ]

    def setting(self, stem, seen, other):
        """A macro that is `seen` for regtrim, and `other` in the other build."""
        name = self.outer_name(stem)
        default, changed = f"#define {name} {seen}", f"#define {name} {other}"
        unset = self.pick(
            *(
                [f"#ifndef {name}"],
                [f"#if !defined({name})"],
                [f"#if ! defined {name}"],
            ),
            *([f"#if !(defined {name})"], [f"#if defined({name}) == 0"]),
            *([f"#ifdef {name}", "#else"], ["#if 0", f"#elif !defined({name})"]),
            *(
                ["# /* unless tuned */ ifndef \\", f"    {name}"],
                [f"#ifndef {name}_SET"],
            ),
        )
        way = self.pick(*["default"] * 5, "command", "branch", "again", "indirect")
        if way == "default":
            self.outside += [*unset, default, "#endif"]
            self.other_flags += [f"-D{name}={other}", f"-D{name}_SET"]
        elif way == "command":
            self.seen_flags += [f"-D{name}={seen}"]
            self.other_flags += [f"-D{name}={other}"]
        elif way == "branch":
            self.outside += ["#ifdef OTHER_BUILD", changed, "#else", default, "#endif"]
        elif way == "again":
            self.outside += [
                default,
                "#if OTHER_BUILD",
                f"#undef {name}",
                changed,
                "#endif",
            ]
        else:
            self.outside += [f"#define {name} {self.setting(stem, seen, other)}"]
        return name

    def configured_alias(self, seen, other):
        name, chosen = self.outer_name("Number"), self.setting("TYPE", seen, other)
        self.outside += [
            self.pick(f"typedef {chosen} {name};", f"using {name} = {chosen};")
        ]
        return name

    def configured_value(self):
        if self.chance(0.5):
            value = self.setting("VALUE", 2, 5)
            self.expose(value, "small", writable=False)
            return [f"int {self.add('s', 'small')} = {value};"]
        length, name = self.setting("LENGTH", 3, 7), self.fresh("table")
        step = self.fresh("m")
        lines = [
            f"float {name}[{length}];",
            f"for (int {step} = 0; {step} < {length}; {step}++)",
            f"  {name}[{step}] = in[{self.index()} + {step}];",
        ]
        self.expose(f"{name}[tid % {length}]", "real")
        return lines

    def configured_type(self):
        kind, seen, other = self.pick(
            *(("real", "float", "double"), ("real", "double", "float")),
            *(("small", "int", "size_t"), ("small", "int", "short")),
        )
        spelled = self.configured_alias(seen, other)
        value = self.real() if kind == "real" else self.small()
        return [f"{spelled} {self.add(kind[0], kind)} = {value};"]

    def dropping_macro(self):
        """Its argument is code in the other build alone."""
        name = self.outer_name("TRACE")
        self.outside += ["#ifdef OTHER_BUILD", f"#define {name}(...) __VA_ARGS__"]
        self.outside += ["#else", f"#define {name}(...)", "#endif"]
        return name

    def dropped_argument(self):
        target = self.assigned_real()
        return target and [f"{self.dropping_macro()}({target} = {self.real()});"]

    def by_build(self, seen, other):
        if self.chance(0.5):
            return ["#ifdef OTHER_BUILD", *other, "#else", *seen, "#endif"]
        return ["#ifndef OTHER_BUILD", *seen, "#else", *other, "#endif"]

    def body_for_any_head(self):
        """It has no `break`, which would mean something else in each build."""
        return indented(self.body(diverges=True, in_loop=False))

    def other_head(self):
        """A block that is a loop in one build may be an `if` in the other."""
        if not self.can_nest():
            return None
        name = self.fresh("n")
        loop = f"for (int {name} = 0; {name} < steps; {name}++)"
        test = f"if ({self.condition()})"
        heads = self.shape.sample([loop, test, f"{test} {loop}"], 2)
        if self.chance(0.3):
            opening = [*self.by_build([heads[0]], [heads[1]]), "{"]
        else:
            opening = self.by_build([f"{heads[0]} {{"], [f"{heads[1]} {{"])
        return [*opening, *self.body_for_any_head(), "}"]

    def other_tail(self):
        if not self.can_nest():
            return None
        name = self.fresh("n")
        tails = self.shape.sample(["0", f"++{name} < 3", f"++{name} < tid % 4"], 2)
        body = self.body_for_any_head()
        closing = self.by_build(*([f"}} while ({each});"] for each in tails))
        return [f"int {name} = 0;", "do {", *body, *closing, f"mark += {name};"]

    def other_else(self):
        if not self.can_nest():
            return None
        lines = braced(f"if ({self.condition()})", self.body(diverges=True))
        with self.scope(diverges=True):
            otherwise = braced("else", self.one_of(self.assign, self.consume))
        return [*lines, "#ifdef OTHER_BUILD", *otherwise, "#endif"]

    def optional_shadow(self):
        """The other build writes to the variable that this one hides."""
        name = self.assigned_real()
        if not name or not name.isalnum():
            return None
        hiding = self.by_build([f"float {name} = 2;"], [])
        return braced("", [*hiding, f"{name} += 1;", f"sum += {name};"])

    def constant_evaluation(self):
        """Gives another value once its variable is const or constexpr."""
        call = "__builtin_is_constant_evaluated()"
        value = self.pick(f"{call} ? 2 : 5", f"1 + 2 * {call}")
        if self.chance(0.7):
            name = self.outer_name("mode")
            self.define(
                [f"__host__ __device__ constexpr int {name}() {{ return {value}; }}"]
            )
            value = f"{name}()"
        if self.chance(0.3):
            return [f"float {self.add('r', 'real')} = ({value}) * 0.5f;"]
        return [f"{self.pick('int', 'unsigned')} {self.add('s', 'small')} = {value};"]

    def counter(self):
        """Counts from its own start, so that a fault does not show in later kernels."""
        start = self.outer_name("start")
        self.outside += [f"constexpr int {start} = __COUNTER__;"]
        count = "__COUNTER__"
        if self.chance(0.5):
            count = self.outer_name("NEXT")
            self.outside += [f"#define {count} __COUNTER__"]
        use = self.pick(
            f"mark = mark * 3u + {count} * steps * tid - {start} * steps * tid;",
            f"sum += in[AT(i, j, k) + {count} - {start}];",
        )
        self.defer(use)
        return [use] * self.shape.randint(1, 3)

    def line_numbers(self):
        """Any edit moves lines, so only their order goes into the output."""
        one, other = self.fresh("line"), self.fresh("line")
        # A product would overflow on the large arguments that regtrim's check makes up.
        value = self.pick("__LINE__", "__LINE__ + (steps & 7)", "__builtin_LINE()")
        lines = [f"int {one} = {value};", *self.consume(), f"int {other} = {value};"]
        self.defer(f"mark = mark * 3u + ({other} > {one});")
        return [*lines, f"mark += {other} > 0;"]
