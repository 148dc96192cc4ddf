"""Random classes and their objects: aggregates, constructors, inheritance and operators.

Each construct defines its own types, and leaves members, readings and actions behind,
which the ordinary statements then use.
"""

from statements import Statements, braced


def struct(name, members, base=None):
    head = f"struct {name} : {base}" if base else f"struct {name}"
    return [*braced(head, members)[:-1], "};"]


class Objects(Statements):
    def object_constructs(self):
        return [
            *(self.aggregate, self.aggregate, self.extended_temporary, self.destructor),
            *(self.kept_address, self.copies, self.inheritance, self.operators),
            *(self.conversion, self.hide, self.compound),
        ]

    def aggregate(self):
        element = self.pick("float", "double")
        name, spelled = self.fresh("pair"), self.outer_name("Pair")
        first, second = (f"{element}({self.real()})" for _ in range(2))
        shape = self.pick("vector", "struct", "default", "derived", "array")
        parts = [f"{name}.x", f"{name}.y"]
        declarator = f"{spelled} {name}"
        if shape == "vector":
            declarator = f"{element}2 {name}"
        elif shape == "array":
            declarator, parts = f"{element} {name}[2]", [f"{name}[0]", f"{name}[1]"]
        elif shape == "derived":
            base = struct(f"{spelled}Base", [f"{element} x;"])
            self.define(base + struct(spelled, [f"{element} y;"], f"{spelled}Base"))
            first = f"{{{first}}}"
        else:
            default = " = -x" if shape == "default" else ""
            self.define(struct(spelled, [f"{element} x;", f"{element} y{default};"]))
        rest = self.pick(f", {second}", f", {parts[0]} * 0.5f", f", -{parts[0]}", "")
        writable = self.chance(0.8)
        for each in parts:
            self.expose(each, "real", writable=writable)
        if writable and shape in ("vector", "struct") and self.chance(0.4):
            self.defer(f"{name} = {{{parts[1]}, {parts[0]}}};")
        elif self.chance(0.2) and shape != "derived":
            bound = f"auto {self.pick('', '&')}[former, latter] = {name};"
            self.defer(*braced("", [bound, "sum += former - latter;"]))
        start = f"{self.pick(' = ', '')}{{{first}{rest}}}"
        return [f"{'' if writable else 'const '}{declarator}{start};"]

    def extended_temporary(self):
        """It lives as long as a reference, whose name may not be used again."""
        name, spelled = self.fresh("held"), self.outer_name("Holder")
        value = f"float({self.real()} * 0.5f)"
        way = self.pick("member", "member", "reference", "subobject")
        if way == "reference":
            line = f"{self.pick('const float &', 'auto &&')}{name} = {value};"
            reading, address = name, f"&{name}"
        elif way == "subobject":
            line = f"const float &{name} = float2{{0.5f, {value}}}.y;"
            reading, address = name, f"&{name}"
        else:
            getter = self.outer_name("address")
            self.define(
                struct(spelled, ["const float &value;"])
                + [
                    (
                        f"__device__ inline const float *{getter}({spelled} holder) "
                        "{ return &holder.value; }"
                    )
                ]
            )
            line = f"{spelled} {name}{self.pick(' = ', '')}{{{value}}};"
            reading = f"{name}.value"
            address = self.pick(f"&{reading}", f"{getter}({name})", f"{getter}({name})")
        if self.chance(0.3):
            self.expose(reading, "real", writable=False)
            return [line]
        pointer = self.fresh("at")
        lines = [f"const float *{pointer};", *self.consume(), line]
        self.expose(f"(*{pointer})", "real", writable=False)
        return [*lines, f"{pointer} = {address};"]

    def destructor(self):
        """Changes a variable or an output when its scope ends."""
        target = self.assigned_real()
        if not target or self.chance(0.4):
            target = f"out[{self.own_slot()}]"
        spelled, name = self.outer_name("Restore"), self.fresh("restore")
        change = self.pick("*at = -*at;", "*at = *at * 0.5f + 1;", "*at = before;")
        members = [
            "T *at;",
            "T before;",
            f"__device__ {spelled}(T &value) : at(&value), before(value) {{}}",
            f"__device__ ~{spelled}() {{ {change} }}",
        ]
        self.define(["template <typename T>", *struct(spelled, members)])
        if self.chance(0.2):
            return [f"(void){spelled}({target});"]
        made = f"{spelled} {name}({target});"
        if not self.can_nest() or self.chance(0.5):
            return [made]
        return [*braced("", [made, *self.body()]), f"sum += {target};"]

    def kept_address(self):
        """A constructor remembers its argument, or hands out its own object."""
        spelled, name = self.outer_name("Keeper"), self.fresh("keeper")
        way = self.pick("argument", "object", "itself")
        value = self.real()
        if way == "argument":
            held, start = self.pick(("*at", "&value"), ("&at", "value"))
            place = "*at" if "*" in held else "at"
            members = [
                f"float {held};",
                f"__device__ {spelled}(float &value) : at({start}) {{}}",
                f"__device__ void flip() const {{ {place} = -{place}; }}",
            ]
            self.define(struct(spelled, members))
            kept = self.add("kept", "real", writable=False)
            self.defer(f"{name}.flip();", f"sum += {kept};")
            made = self.pick(f"({kept})", f"{{{kept}}}", f" = {kept}")
            return [f"float {kept} = {value};", f"{spelled} {name}{made};"]
        if way == "itself":
            self.define(struct(spelled, ["float value;", "float *self = &value;"]))
            self.expose(f"{name}.value", "real")
            self.expose(f"(*{name}.self)", "real")
            return [f"{spelled} {name} = {{float({value})}};"]
        made = f"{spelled}(float start, float *&at) : value(start) {{ at = &value; }}"
        self.define(struct(spelled, ["float value;", f"__device__ {made}"]))
        pointer = self.fresh("at")
        self.expose(f"(*{pointer})", "real")
        return [f"float *{pointer};", f"{spelled} {name}({value}, {pointer});"]

    def copies(self):
        """Constructing, copying and assigning each leave another value."""
        spelled, name = self.outer_name("Fading"), self.fresh("fading")
        members = [
            "float value;",
            f"__device__ {spelled}(float start = 1) : value(start) {{}}",
            f"__device__ {spelled}(const {spelled} &other) : value(other.value * 0.5f) {{}}",
            f"__device__ void operator=(const {spelled} &other) {{ value = -other.value; }}",
        ]
        self.define(struct(spelled, members))
        start = self.pick(" = {}", "({})", "{{float({})}}").format(self.real())
        copy = self.fresh("fading")
        for each in (name, copy):
            self.expose(f"{each}.value", "real")
        if self.chance(0.5):
            self.defer(f"{name} = {copy};")
        return [f"{spelled} {name}{start};", f"{spelled} {copy} = {name};"]

    def inheritance(self):
        """The base class's methods are harmless, and what overrides them is not."""
        base, derived = self.outer_name("Base"), self.outer_name("Derived")
        virtual = self.pick("virtual ", "virtual ", "")
        own = self.pick("(threadIdx.x % 4) * 0.5f", "-level")
        base_members = [
            "float level = 0.5f;",
            f"__device__ {virtual}float get() const {{ return level; }}",
            f"__device__ {virtual}void visit(float &) {{}}",
            "__device__ float quarter() const { return get() * 0.25f; }",
        ]
        change = self.pick("value = -value;", "level = value;")
        derived_members = [
            f"__device__ float get() const {{ return {own}; }}",
            f"__device__ void visit(float &value) {{ {change} }}",
        ]
        self.define(struct(base, base_members) + struct(derived, derived_members, base))
        one, other, name = (self.fresh(each) for each in ("base", "derived", "either"))
        chosen = self.pick(f"&{other}", f"{self.condition()} ? &{one} : &{other}")
        lines = [f"{base} {one};", f"{derived} {other};", f"{base} *{name} = {chosen};"]
        lines += [f"float {(seen := self.fresh('seen'))} = {self.real()};"]
        self.expose(seen, "real", writable=False)
        self.defer(f"{self.pick(f'{name}->', f'{other}.')}visit({seen});")
        reading = f"{name}->{self.pick('get', 'quarter')}()"
        self.expose(reading, "real", writable=False)
        return [*lines, *self.seemingly_uniform(reading)]

    def operators(self):
        """`x -= u + v` is neither `x = x - u + v` nor, always, `x = x - (u + v)`."""
        spelled = self.outer_name("Vector")
        outer, inner = self.pick(*"+-*/"), self.pick(*"+-*")
        lines = struct(spelled, ["float x, y;"]) + [
            (
                f"__device__ inline {spelled} operator{outer}(float s, {spelled} v) "
                "{ return {s * 0.25f + v.x, v.y}; }"
            ),
            (
                f"__device__ inline float operator{inner}({spelled} a, {spelled} b) "
                "{ return 1 + (a.x * b.y - a.y * b.x) / 256; }"
            ),
            (
                f"__device__ inline void operator{outer}=(float &s, {spelled} v) "
                "{ s = s * 0.5f + v.y; }"
            ),
        ]
        self.define(lines)
        u, v, total = self.fresh("u"), self.fresh("v"), self.fresh("total")
        lines = [f"float {total} = {self.real()};"]
        for each in (u, v):
            start = f"{{float({self.real()}), float({self.real()})}}"
            lines += [f"{self.pick('const ', '')}{spelled} {each} = {start};"]
        right = self.pick(f"{u} {inner} {v}", f"{u} {inner} {v}", u)
        self.defer(f"{total} {outer}= {right};", f"sum += {total};")
        return lines

    def conversion(self):
        """Looks like a plain number or array, and counts how often it is read."""
        spelled, name = self.outer_name("Ticket"), self.fresh("ticket")
        head, reading = self.pick(
            ("operator int()", name),
            ("int operator[](int)", f"{name}[steps]"),
            ("int operator()()", f"{name}()"),
            ("int operator*()", f"(*{name})"),
        )
        mutable, const = self.pick(("", ""), ("mutable ", " const"))
        members = [
            f"{mutable}unsigned count;",
            f"__device__ {head}{const} {{ return count++ % 8; }}",
        ]
        self.define(struct(spelled, members))
        made = f"{spelled} {name} = {{unsigned({self.small()})}};"
        return [made, *self.impure_uses(reading)]

    def compound(self):
        """Built-in compound assignments, whose right side binds more loosely."""
        name, a, b = self.fresh("total"), self.real(), self.real()
        if self.chance(0.5):
            right = self.pick(f"{a} - {b}", f"tid > 9 ? {a} : {b}", f"-{name} + {a}")
            change = f"{name} {self.pick('-=', '+=')} {right};"
            lines = [f"float {name} = {self.real()};", *self.consume(), change]
        else:
            spelled = self.pick("unsigned", "unsigned char", "unsigned short")
            change = self.pick(
                "*= ONE_AND_TWO", "<<= 1 | 2", "-= tid - 70", "^= 3 & tid"
            )
            lines = [f"{spelled} {name} = {self.small()} + 250;"]
            self.defer(f"{name} {change};", f"mark += {name}{self.pick('++', '--')};")
        self.defer(f"sum += {name};")
        return lines

    def hide(self):
        """Declares a local with the name of a member or a global that was just read."""
        if self.members and self.chance(0.8):
            name = self.members.pop(self.shape.randrange(len(self.members)))
        else:
            name = self.outer_name("level")
            space = self.pick("__device__", "__constant__", "constexpr", "const")
            self.define([f"{space} {'float' if '__' in space else 'int'} {name} = 2;"])
        lines = [f"sum += {name} * {self.real()};", *self.store()]
        self.forget(name)
        lines += [f"{self.pick('float', 'double')} {name} = {self.real()};"]
        self.expose(name, "real")
        self.defer(f"sum -= {name} * 0.5f;")
        return lines
