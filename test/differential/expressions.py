"""Random expressions that are well defined whatever their variables hold.

Every real variable stays within LIMIT, every small integer within 0 to 7, and the
coordinates i, j and k far enough from the edges for any reading of an index macro.
"""

import math
import random
from dataclasses import dataclass, replace

LIMIT = 4


@dataclass(frozen=True)
class Variable:
    # Any expression without side effects or, for an action, lines of statements.
    name: str
    kind: str  # real, small, array or action
    writable: bool = True
    assigned: bool = True
    length: int = 0


class Expressions:
    def __init__(self, seed):
        self.shape = random.Random(seed)
        # Apart, so that a chunk can be repeated with other constants.
        self.constants = random.Random(f"{seed} constants")
        self.visible = {}
        self.has_wide_coordinates = False

    def chance(self, probability):
        return self.shape.random() < probability

    def pick(self, *options):
        return self.shape.choice(options)

    def one_of(self, *makers):
        """Calls the makers in a random order until one has something."""
        order = list(makers)
        self.shape.shuffle(order)
        return next(filter(None, (make() for make in order)))

    def variable(self, kind, to_write=False):
        found = [
            each
            for each in self.visible.values()
            if each.kind == kind and (each.writable if to_write else each.assigned)
        ]
        return self.shape.choice(found) if found else None

    def name_of(self, kind):
        found = self.variable(kind)
        return found and found.name

    def note_assigned(self, variable):
        self.visible[variable.name] = replace(variable, assigned=True)

    def near(self, coordinate):
        step = self.constants.randint(-2, 2)
        return f"{coordinate} {'+-'[step < 0]} {abs(step)}" if step else coordinate

    def index(self):
        i, j, k = self.near("i"), self.near("j"), self.near("k")
        return self.one_of(
            lambda: f"AT({i}, {j}, {k})",
            lambda: f"AT({i}, {j}, k)",
            lambda: f"BARE({i}, {j})",
            lambda: (
                f"FORTRAN({i}, {j}, {k}, nx, ny, {self.pick('1', '2 - 1', 'steps - 2')})"
            ),
            lambda: f"{i} + nx * ({j})",
            lambda: f"AT(i + {self.name_of('small') or 'steps'}, {j}, k)",
            lambda: self.chance(0.5) and self.awkward_index(i, j),
        )

    def awkward_index(self, i, j):
        """Right as written, and wrong once widened or regrouped."""
        return self.pick(
            f"({i} + 20) % nx + nx * ({j})",
            f"AT(unsigned({i}) - 40u, unsigned({j}), unsigned(k)) + 60u"
            if not self.has_wide_coordinates
            else f"AT({i}, {j}, k) / 2",
            f"(huge + int({i})) - (huge - int({j}) * 32)",
            f"(unsigned char)({i} + 245) + nx * ({j})",
            f"AT({i}, {j}, picks[tid] / 2)",
        )

    def small(self, depth=2):
        def inner():
            return self.small(depth - 1)

        return self.one_of(
            lambda: str(self.constants.randint(0, 7)),
            lambda: self.name_of("small"),
            lambda: self.name_of("small"),
            lambda: self.pick("(tid % 8)", "(tid / 8)", "steps", "p.shift"),
            lambda: depth and f"picks[{self.index()}]",
            lambda: (
                depth and f"(({inner()} * 3 + {inner()}) {self.pick('% 8', '& 7')})"
            ),
            lambda: depth and f"(7 - {inner()})",
        )

    def own_slot(self):
        """An element of `out` that no other thread touches."""
        row = self.small(0) if self.chance(0.3) else self.shape.randint(0, 2)
        return f"cell + CELLS * {row}"

    def element(self, array):
        return f"{array.name}[{self.small(1)} % {array.length}]"

    def load(self):
        return self.one_of(
            lambda: f"in[{self.index()}]",
            lambda: f"in[{self.index()}]",
            lambda: f"wide[{self.index()}]",
            lambda: f"FIELD({self.near('i')}, {self.near('j')})",
            lambda: f"{self.pick('view', 'also', 'out')}[{self.own_slot()}]",
        )

    def leaf(self):
        array = self.variable("array")
        return self.one_of(
            self.load,
            self.load,
            lambda: self.name_of("real"),
            lambda: self.name_of("real"),
            lambda: array and self.element(array),
            lambda: self.pick("alpha", "alpha * beta", "alpha / beta", "0.3f"),
            lambda: self.chance(0.3) and f"p.weights[{self.small(0)}]",
        )

    def bounded_real(self, depth):
        """The text, and a bound on its magnitude."""
        if not depth:
            return self.leaf(), LIMIT
        left, left_bound = self.bounded_real(depth - 1)
        right, right_bound = self.bounded_real(self.shape.randint(0, depth - 1))
        both = left_bound + right_bound
        return self.one_of(
            lambda: (f"({left} + {right})", both),
            lambda: (f"({left} - {right})", both),
            lambda: (f"({left} * 0.7f + {right})", both),
            lambda: (f"({left} * in[{self.index()}])", left_bound),
            lambda: (f"({left} / (2 + in[{self.index()}]))", left_bound),
            lambda: (f"({self.condition(0)} ? {left} : {right})", both),
            lambda: (
                f"({left} + {self.pick('exp', 'sin')}(wide[{self.index()}]))",
                both,
            ),
            lambda: (f"blend({left}, {right})", both),
        )

    def real(self):
        text, bound = self.bounded_real(self.pick(0, 0, 1, 1, 2))
        halvings = math.ceil(math.log2(bound / LIMIT))
        return f"{text} * {0.5**halvings}f" if halvings > 0 else text

    def uniform_condition(self):
        return self.pick("steps > 2", "steps > 5", "blockIdx.x == 0", "picks[3] > 3")

    def condition(self, depth=1):
        return self.one_of(
            lambda: f"{self.small(depth)} {self.pick('<', '>', '!=')} 3",
            lambda: f"tid % {self.shape.randint(2, 5)} == 1",
            lambda: depth and f"{self.leaf()} > 0",
            self.uniform_condition,
        )
