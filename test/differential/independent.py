"""Random kernels whose threads do not work together, with tables and long sums.

Only such a kernel can be launched in smaller blocks or in several parts.
"""

from launches import Launches
from statements import braced

X = "blockIdx.x * blockDim.x + threadIdx.x"
Y = "blockIdx.y * blockDim.y + threadIdx.y"
# Each has 512 threads, of which every fourth does the work of a cell.
SHAPES = (
    ("1, 512", X),
    ("dim3(1), dim3(512)", X),
    ("dim3(1, 1), dim3(32, 16)", f"{X} + 32 * ({Y})"),
    ("dim3(2, 1), dim3(64, 4)", f"{X} + 128 * ({Y})"),
)


class IndependentKernel(Launches):
    def __init__(self, seed):
        super().__init__(seed)
        self.may_move = False
        self.reads_outputs = self.chance(0.3)
        self.menu = [self.declare, self.assign, self.consume, self.store, self.store]
        self.menu += [self.literal_table, self.private_array, self.long_sum]
        usual = (self.branch, self.loop, self.chunk, self.jump, self.alias)
        self.menu += self.shape.sample(usual, 2)
        if self.chance(0.3):
            self.menu += [self.pick(self.uniform, self.atomic, self.other_build)]

    def load(self):
        """Outputs that are computed from each other cannot be parted."""
        return super().load() if self.reads_outputs else f"in[{self.index()}]"

    def literal_table(self):
        """It is sometimes written later, and must then stay private."""
        length = self.pick(3, 8, 12)
        values = ", ".join(f"{self.shape.uniform(-1, 1):.3f}f" for _ in range(length))
        name = self.add("table", "array", length=length, writable=self.chance(0.3))
        table = self.visible[name]
        lines = [f"float {name}[{length}] = {{{values}}};"]
        lines += [f"sum += {self.element(table)};"]
        if not table.writable:
            del self.visible[name]
        return lines

    def long_sum(self):
        text = self.leaf()
        for _ in range(self.pick(12, 30)):
            text += f" {self.pick('+', '-')} {self.leaf()} * {self.leaf()}"
        return [f"sum += alpha * ({text});"]

    def kernel(self, name):
        """Returns its text, and the statements of each launch."""
        shape, thread = self.pick(*SHAPES)
        body = [
            f"const int thread = {thread};",
            "if (thread % 4 != 0) return;",
            "const int cell = thread / 4, tid = cell % THREADS;",
            "const int i = 8 + tid % 8, j = 8 + tid / 8, k = 3 + cell / THREADS;",
            "real sum = 0;",
            "unsigned mark = 1;",
            *self.block(self.shape.randint(5, 12)),
            "out[cell + 8 * CELLS] = sum;",
            "counts[cell] += mark;",
        ]
        parameters = self.parameters("int", "Settings")
        launch = f"{name}<<<{shape}>>>({self.arguments('out, spare, in', 3)});"
        return braced(f"__global__ void {name}({parameters})", body), [[launch]]
