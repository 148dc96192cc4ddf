"""Random statements: what the passes rewrite, among what should stop them.

Results go into `sum` and `mark`, so that a wrong value anywhere changes the output.
"""

import re
from contextlib import contextmanager

from expressions import Expressions, Variable

REAL_TYPES = ("float", "float", "double", "real")
INTEGER_TYPES = ("int", "int", "unsigned", "short", "long long", "size_t")


def indented(lines):
    return [each if each.startswith("#") else f"  {each}" for each in lines]


def braced(head, lines):
    return [f"{head} {{".lstrip(), *indented(lines), "}"]


class Statements(Expressions):
    def __init__(self, seed):
        super().__init__(seed)
        self.tag = str(seed).replace(" ", "_")
        self.names = 0
        # What the function needs above it, in the system header and in the two builds.
        self.outside, self.library = [], []
        self.seen_flags, self.other_flags = [], []
        self.needs_cub = False
        self.depth = 0
        # Every thread of the block is here, so it may wait for the others.
        self.all_arrive = True
        self.has_left = False
        self.may_leave = True
        self.may_move = self.chance(0.3)
        self.in_loop = False
        self.leave = "return;"
        self.helpers = []
        self.in_helper = self.in_method = False
        # Those that no local hides yet.
        self.members = []
        # Each function has some constructs only: with all, every pass refuses.
        self.menu = [self.declare, self.assign, self.assign, self.consume, self.store]
        self.menu += [self.act]
        self.menu += self.shape.sample(self.constructs(), self.shape.randint(3, 8))
        self.menu += [self.large_array] * (4 if self.constants.random() < 0.5 else 0)

    def constructs(self):
        return [
            *(self.branch, self.loop, self.loop, self.chunk, self.chunk, self.switch),
            *(self.repeats, self.repeats, self.private_array, self.private_array),
            *(self.exchange, self.warp, self.atomic, self.jump, self.alias),
            *(self.other_build, self.move, self.guarded, self.uniform, self.constant),
            *(self.type_probe, self.type_probe, self.call, self.skip, self.shadow),
            *(self.rates, self.rates, self.outdate, self.wrap_around),
        ]

    def fresh(self, stem):
        self.names += 1
        return f"{stem}{self.names}"

    def add(self, stem, kind, **facts):
        name = self.fresh(stem)
        self.expose(name, kind, **facts)
        return name

    def expose(self, name, kind, **facts):
        self.visible[name] = Variable(name, kind, **facts)

    def defer(self, *lines):
        """Statements for anywhere later in this scope, and for its end."""
        self.expose("\n".join(lines), "action", writable=False)

    def outer_name(self, stem):
        return f"{self.fresh(stem)}_{self.tag}"

    def define(self, lines, in_library=0.25):
        (self.library if self.chance(in_library) else self.outside).extend(lines)

    def forget(self, name):
        """Drops all that mentions a name, which is about to mean something else."""
        self.visible = {
            key: each
            for key, each in self.visible.items()
            if name not in re.findall(r"\w+", key)
        }

    def assigned_real(self):
        found = self.variable("real", to_write=True)
        return found.name if found and found.assigned else None

    @contextmanager
    def scope(self, diverges=False, in_loop=None):
        """What is declared or assigned inside does not count afterwards."""
        saved = dict(self.visible), self.in_loop
        arrived = self.all_arrive
        self.all_arrive &= not diverges
        self.in_loop = self.in_loop if in_loop is None else in_loop
        self.depth += 1
        yield
        self.depth -= 1
        self.visible, self.in_loop = saved
        if diverges:
            self.all_arrive = arrived and not self.has_left

    def statement(self):
        return self.one_of(*self.menu)

    def block(self, count, opening=list):
        before = dict(self.visible)
        lines = opening()
        lines += [line for _ in range(count) for line in self.statement()]
        for each in self.visible.values():
            if before.get(each.name) != each and each.assigned:
                lines += self.use(each)
        return lines

    def body(self, **how):
        with self.scope(**how):
            return self.block(self.shape.randint(1, 3))

    def can_nest(self):
        return self.depth < 2

    def use(self, variable):
        if variable.kind == "action":
            return variable.name.split("\n")
        if variable.kind == "small":
            return [f"mark = mark * 31u + {variable.name};"]
        if variable.kind == "real":
            return [f"sum += {variable.name};"]
        step = self.fresh("m")
        head = f"for (int {step} = 0; {step} < {variable.length}; {step}++)"
        return [head, f"  sum += {variable.name}[{step}] * ({step} + 1);"]

    def act(self):
        action = self.variable("action")
        return action and self.use(action)

    def seemingly_uniform(self, number):
        """A costly value, which is the same in the whole block only if `number` is."""
        value = self.pick(
            f"in[steps + int({number} + 4)] / (2 + alpha)",
            f"sqrtf({number} + 4.5f)",
            f"{number} / (2 + in[steps]) * 0.5f",
        )
        return [f"const float {self.add('r', 'real', writable=False)} = {value};"]

    def impure_uses(self, number):
        """Tempts passes to merge, move or drop the reads of a `number` that changes."""
        use = self.pick(
            f"mark = mark * 3u + {number} * steps * tid;",
            f"sum += in[AT(i + {number}, j, k)];",
        )
        self.defer(use)
        return [f"int {self.add('s', 'small')} = {number};", use, use]

    def may_end_thread(self):
        """A helper's caller would not know to stay clear of barriers afterwards."""
        return self.may_leave and not self.in_helper

    def end_thread(self, statement):
        self.has_left, self.all_arrive = True, False
        leaving = f"if (tid % 16 == {self.pick(0, 0, 5)}) {statement}"
        return [leaving, *self.seemingly_uniform("steps")]

    def declare(self):
        kind = self.pick("real", "real", "small")
        value = self.real() if kind == "real" else self.small()
        spelled = self.pick(*(REAL_TYPES if kind == "real" else INTEGER_TYPES))
        writable = self.chance(0.7)
        name = self.add(kind[0], kind, writable=writable)
        rest = self.pick(";", ";", ";", "; // kept", "")
        if not rest:
            rest = f", {self.add(kind[0], kind, writable=writable)} = {name};"
        return [f"{'' if writable else 'const '}{spelled} {name} = {value}{rest}"]

    def assign(self):
        kind = self.pick("real", "real", "small")
        target = self.variable(kind, to_write=True)
        if not target:
            return None
        line = f"{target.name} = {self.real() if kind == 'real' else self.small()};"
        if target.assigned and self.chance(0.25):
            return [f"if ({self.condition()}) {line}"]
        self.note_assigned(target)
        return [line]

    def consume(self):
        return [f"sum += {self.real()};"]

    def store(self):
        return [f"{self.pick('out', 'also')}[{self.own_slot()}] = {self.real()};"]

    def chunk(self):
        return self.can_nest() and braced("", self.body())

    def branch(self):
        if not self.can_nest():
            return None
        diverges = self.chance(0.6)
        test = self.condition() if diverges else self.uniform_condition()
        lines = braced(f"if ({test})", self.body(diverges=diverges))
        if self.chance(0.4):
            lines += braced("else", self.body(diverges=diverges))
        return lines

    def switch(self):
        if not self.can_nest():
            return None
        head, cases = f"switch ({self.small()})", []
        for label in ("case 1:", "case 4:", "default:"):
            cases += braced(label, self.body(diverges=True))
            cases += ["break;"] * self.chance(0.7)
        return braced(head, cases)

    def loop(self):
        if not self.can_nest():
            return None
        bound = self.pick("3", "6", "8", "steps", "steps + 2", "none", "tid % 4")
        counter = self.variable("small", to_write=True) if self.chance(0.3) else None
        # A thread that leaves must not miss a barrier of the next iteration.
        diverges = "tid" in bound or self.chance(0.5)
        if counter:
            name, start = counter.name, f"{counter.name} = 0"
            bound = "7" if bound == "8" else bound
        else:
            name = self.fresh("n")
            start = f"{self.pick('int', 'int', 'unsigned', 'size_t')} {name} = 0"
        with self.scope(diverges=diverges, in_loop=diverges):
            self.visible[name] = Variable(name, "small", writable=False)
            self.may_leave, could_leave = self.may_leave and diverges, self.may_leave
            lines = [f"sum += in[AT(i + {name}, j, k)];"]
            lines += self.block(self.shape.randint(1, 3))
            self.may_leave = could_leave
        if counter:
            self.note_assigned(counter)
        return braced(f"for ({start}; {name} < {bound}; {name}++)", lines)

    def jump(self):
        if self.in_loop:
            return [f"if ({self.condition()}) {self.pick('break;', 'continue;')}"]
        if not self.may_leave:
            return None
        self.has_left, self.all_arrive = True, False
        return braced(f"if (tid % 16 == {self.shape.randint(0, 15)})", [self.leave])

    def skip(self):
        if not self.can_nest() or self.chance(0.7):
            return None
        label = self.fresh("past")
        lines = [f"if ({self.condition()}) goto {label};"]
        return [*lines, *braced("", self.body(diverges=True)), f"{label}:;"]

    def repeats(self):
        """Chunks that differ in their constants, and sometimes in one operator."""
        state, before, lines = self.shape.getstate(), dict(self.visible), []
        count = self.constants.randint(3, 5)
        for _ in range(count):
            self.shape.setstate(state)
            self.visible = dict(before)
            chunk = self.assign() or []
            chunk += [f"sum += {self.real()} * in[{self.index()}];"]
            chunk += self.store() if self.chance(0.3) else []
            if self.constants.random() < 0.08:
                chunk = [each.replace("sum +=", "sum -=") for each in chunk]
            lines += [*chunk, ""]
        return lines

    def private_array(self):
        array = self.variable("array")
        if array and self.chance(0.7):
            if self.chance(0.2):
                return [f"rotate({array.name}, {array.length});"]
            if self.chance(0.3):
                return [f"{self.element(array)} *= in[{self.index()}];"]
            return [f"{self.element(array)} = {self.real()};"]
        length, spelled = self.pick(3, 4, 8), self.pick("float", "double")
        step, index = self.fresh("m"), self.index()
        name = self.add("table", "array", length=length)
        if self.chance(0.5):
            start = self.pick("{0}", "{}", "{1}", "{0, 2}")
            lines = [f"{spelled} {name}[{length}] = {start};"]
            return [*lines, f"{self.element(self.visible[name])} = {self.real()};"]
        return [
            f"{spelled} {name}[{length}];",
            f"for (int {step} = 0; {step} < {length}; {step}++)",
            f"  {name}[{step}] = in[{index} + {step}];",
        ]

    def large_array(self):
        """With a copy for each thread, too much for static shared memory."""
        self.menu = [each for each in self.menu if each != self.large_array]
        length, spelled = self.pick((200, "float"), (104, "double"))
        place = f"({self.small()} * 29 + tid) % {length}"
        value = self.real()
        name = self.add("table", "array", length=length)
        return [f"{spelled} {name}[{length}] = {{0}};", f"{name}[{place}] = {value};"]

    def exchange(self):
        if not self.all_arrive:
            return None
        wait = self.pick("__syncthreads();", "__syncthreads();", "wait_for_all();")
        lines = [f"tile[tid] = {self.real()};", wait]
        lines += [
            f"float {self.add('r', 'real')} = tile[(tid + 37) % BLOCK_SIZE];",
            wait,
        ]
        return lines

    def warp(self):
        if not self.all_arrive:
            return None
        if self.chance(0.3):
            return [f"mark += __ballot_sync(~0u, {self.condition()});"]
        value = f"__shfl_xor_sync(~0u, float({self.real()}), {self.pick(1, 5, 16)})"
        return [f"float {self.add('r', 'real')} = {value};"]

    def atomic(self):
        if self.chance(0.5):
            return [f"atomicAdd(&counts[CELLS + {self.small()}], 1u + tid);"]
        value = self.pick("atomicAdd(&counts[cell], 3u)", "counts[cell]")
        return [f"unsigned {self.add('s', 'small')} = {value} % 8;"]

    def alias(self):
        """Changes a variable where its name does not show it."""
        name = self.assigned_real()
        if not name:
            return None
        other = self.fresh("via")
        way = self.pick("reference", "pointer", "call", "lambda", "macro")
        if way == "reference":
            self.visible[other] = Variable(other, "real")
            return [f"auto &{other} = {name};"]
        if way == "pointer":
            self.note_assigned(Variable(f"(*{other})", "real"))
            return [f"auto *{other} = &{name};"]
        if way == "lambda":
            made = f"auto {other} = [&] {{ {name} = -{name}; }};"
            return [made, *self.consume(), f"{other}();"]
        return [f"{'negate' if way == 'call' else 'NEGATE'}({name});"]

    def other_build(self):
        """Half the programs are run with OTHER_BUILD, which regtrim never sees."""
        before, lines = dict(self.visible), ["#ifdef OTHER_BUILD"]
        makers = (self.assign, self.assign, self.consume, self.store, self.move)
        makers += (self.act,)
        lines += self.one_of(*makers)
        self.visible = dict(before)
        if self.chance(0.4):
            lines += ["#else", *self.one_of(*makers)]
            self.visible = before
        return [*lines, "#endif"]

    def move(self):
        name = self.pick("i", "j")
        return self.may_move and [f"{name} = 8 + ({name} + {self.small(0)}) % 8;"]

    def guarded(self):
        """Faults if any of it is computed early."""
        return self.pick(
            ["if (none != 0)", "  mark += nx / none + ny * (nx / none);"],
            ["if (none != 0)", "  mark += huge * steps + (huge * steps) / 3;"],
            [
                "if (steps > 5)",
                "  sum += in[AT(i, j, k + 9000)] + in[AT(i + 1, j, k + 9000)];",
            ],
        )

    def uniform(self):
        value = self.pick(
            "in[blockIdx.x + steps] / (2 + alpha)",
            "exp(wide[steps])",
            "in[threadIdx.y + threadIdx.z]",
        )
        return [f"const float {self.add('r', 'real', writable=False)} = {value};"]

    def rates(self):
        """Long math, often enough to be worth calling out of line."""
        one, other = (f"wide[{self.index()}]" for _ in range(2))
        return [f"sum += {name}({one}) - {name}({other});" for name in ("exp", "rate")]

    def constant(self):
        value = self.pick("0.25f", "1.0f / 3", "2.0 / 7")
        return [f"{self.pick(*REAL_TYPES)} {self.add('r', 'real')} = {value};"]

    def outdate(self):
        """Changes a variable between a value made from it and that value's use."""
        source = self.assigned_real()
        if not source:
            return None
        guard = self.pick("", f"if ({self.condition()}) ")
        change = f"{guard}{source} = {self.real()};"
        return [f"float {self.add('r', 'real')} = {source} * alpha;", change]

    def wrap_around(self):
        """Steps back by adding, which works only in 32 bits."""
        if self.has_wide_coordinates:
            return None
        back = self.fresh("back")
        loads = (f"in[AT(i + {back}, {self.near('j')}, k)]" for _ in range(3))
        return [f"const unsigned {back} = -steps;", f"sum += {' + '.join(loads)};"]

    def type_probe(self):
        """Sees a qualifier or a reference that a pass has added."""
        name = self.name_of("real")
        if self.chance(0.5):
            name = self.fresh("probed")
            lines = [f"float {name} = {self.real()};", *self.consume(), *self.store()]
            probe = self.pick("qualifiers", "by_value")
            return [*lines, *self.consume(), f"sum += {name} * {probe}({name});"]
        probe = self.pick(f"qualifiers({name})", f"sizeof({name})", "sizeof(i + nx)")
        return name and [f"mark = mark * 5u + {probe};"]

    def shadow(self):
        hidden = self.variable("real", to_write=True)
        if not hidden or not hidden.name.isalnum() or not self.can_nest():
            return None
        self.members = [each for each in self.members if each != hidden.name]
        with self.scope():
            self.forget(hidden.name)
            lines = [f"double {hidden.name} = {self.real()};"]
            self.note_assigned(hidden)
            return braced("", lines + self.block(2) + self.use(hidden))

    def call(self):
        if not self.helpers:
            return None
        return [f"sum += {self.pick(*self.helpers)}(ARGUMENTS, i, j, k, tid, cell);"]
