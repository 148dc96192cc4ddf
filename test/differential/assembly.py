"""Random inline PTX, within what the CPU runner can run."""

from statements import Statements


class Assembly(Statements):
    def assembly_constructs(self):
        return [self.special_register, self.arithmetic, self.access, self.early_end]

    def special_register(self):
        name = self.fresh("own")
        register = self.pick("tid.x", "tid.x", "tid.y", "laneid")
        read = f'asm{self.pick("", " volatile")}("mov.u32 %0, %%{register};" : "=r"({name}));'
        self.expose(f"({name} % 8)", "small", writable=False)
        return [f"unsigned {name};", read, *self.seemingly_uniform(f"({name} % 8)")]

    def arithmetic(self):
        name = self.fresh("bits")
        operation = self.pick("add.u32", "sub.u32", "xor.b32", "mul.lo.u32")
        operands = self.pick(
            f'%0, %0, %1;" : "+r"({name}) : "r"(tid)',
            f'%0, %1, %2;" : "=r"({name}) : "r"({name}), "r"(steps)',
            f'%0, %0, 5;" : "+r"({name})',
        )
        lines = [f"unsigned {name} = {self.small()};"]
        self.expose(f"({name} % 8)", "small", writable=False)
        self.defer(f'asm("{operation} {operands});', f"mark += {name};")
        return lines

    def access(self):
        """Loads or stores an output or a local, which other code reads as usual."""
        name, lines = self.fresh("moved"), []
        if self.chance(0.3):
            lines = [f"float {name} = {self.real()};"]
            self.expose(name, "real", writable=False)
            place = name
        else:
            place = f"out[cell + CELLS * {self.shape.randint(0, 2)}]"
        if self.chance(0.5):
            operands = f'"l"(&{place}), "f"(float({self.real()}))'
            early = f"float {self.add('r', 'real')} = {place};"
            store = f'asm volatile("st.f32 [%0], %1;" : : {operands} : "memory");'
            return [*lines, early, store]
        operands = f'"=f"({(loaded := self.fresh("r"))}) : "l"(&{place})'
        load = f'asm volatile("ld.f32 %0, [%1];" : {operands} : "memory");'
        lines += [f"float {loaded};", *self.store(), load, *self.store()]
        self.expose(loaded, "real")
        return lines

    def early_end(self, has_stored=True):
        if not self.may_end_thread():
            return None
        # What `ret` leaves in another function depends on whether that is inlined.
        instruction = "exit" if self.in_method else self.pick("exit", "ret")
        # Without this, the compiler may move an earlier store below it.
        clobber = ' : : : "memory"' if has_stored else ""
        statement = f'asm volatile("{instruction};"{clobber});'
        if instruction == "exit" and self.chance(0.5):
            name = self.outer_name("stop")
            self.define([f"__device__ inline void {name}() {{ {statement} }}"])
            statement = f"{name}();"
        return self.end_thread(statement)
