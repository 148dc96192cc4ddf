"""The benchmark's results as a Markdown table and as a plot."""

import math
from collections.abc import Callable
from html import escape
from statistics import geometric_mean

from measure import Result, Speedups


def register_ratio(result: Result) -> float:
    if result.compiler_registers and result.regtrim_registers:
        return result.regtrim_registers / result.compiler_registers
    return 1


def table(results: list[Result], measures: list[str]) -> str:
    def mean(value: Callable[[Result], float]) -> str:
        return f"{geometric_mean(map(value, results)):.2f}"

    def ratio(title: str, value: Callable[[Result], float]) -> list[str]:
        return [title, *(f"{value(each):.2f}" for each in results), mean(value)]

    def plain(title: str, value: Callable[[Result], object]) -> list[str]:
        return [title, *(str(value(each) or "-") for each in results), ""]

    def sides(label: str, pick: Callable[[Result], Speedups]) -> list[list[str]]:
        return [
            ratio(f"{label}: compiler", lambda r: pick(r).compiler),
            ratio("regtrim", lambda r: pick(r).regtrim),
            ratio("ratio", lambda r: pick(r).regtrim / pick(r).compiler),
        ]

    def name(result: Result) -> str:
        return escape(f"{result.program} {result.kernel}").replace("|", "&#124;")

    columns = [plain("Kernel", name), plain("Registers", lambda r: r.registers)]
    columns[0][-1] = "geometric mean"
    if "free" in measures:
        columns.append(plain("us", lambda r: round(r.microseconds or 0)))
        columns += sides("No budget", lambda r: r.free)
    if "held" in measures:
        columns.append(plain("Budget", lambda r: r.budget))
        columns += sides("Held", lambda r: r.held)
    if "registers" in measures:
        columns.append(plain("Spill-free: compiler", lambda r: r.compiler_registers))
        columns.append(plain("regtrim", lambda r: r.regtrim_registers))
        columns.append(ratio("ratio", register_ratio))
    if "untimed" in measures:
        columns.append(ratio("Untimed fix", lambda r: r.untimed.speedup))
    if "unchecked" in measures:
        columns.append(ratio("with no check", lambda r: r.unchecked.speedup))
    rows = ["| " + " | ".join(row) + " |" for row in zip(*columns)]
    rows.insert(1, "|" + "---|" * len(columns))
    notes = [f"- {name(r)}: {escape(text)}" for r in results for text in r.problems]
    return "\n".join(rows + ([""] + notes if notes else []))


def plot(results: list[Result]) -> str:
    """For each kernel, both sides' speed-ups with no budget, on a log scale."""
    left, width, row = 380, 360, 20
    top = max(2.0, *(max(r.free.compiler, r.free.regtrim) for r in results))
    height = row * (len(results) + 3)

    def x(speedup: float) -> float:
        return round(left + width * math.log(speedup) / math.log(top), 1)

    def text(
        at_x: float, at_y: int, words: str, anchor: str, fill: str = "#222"
    ) -> str:
        place = f'x="{at_x}" y="{at_y}" text-anchor="{anchor}" fill="{fill}"'
        return f"<text {place}>{escape(words)}</text>"

    def dot(speedup: float, at_y: int, radius: int, fill: str) -> str:
        return f'<circle cx="{x(speedup)}" cy="{at_y}" r="{radius}" fill="{fill}"/>'

    parts = ['<rect width="100%" height="100%" fill="white"/>']
    parts.append(text(left, 14, "\u25cf best compiler-only", "start", "#888"))
    parts.append(text(left + 150, 14, "\u25cf regtrim", "start", "#06c"))
    for tick in (each for each in (1, 1.25, 1.5, 2, 3, 4, 8) if each <= top):
        parts.append(f'<path d="M{x(tick)} {row}V{height - row}" stroke="#ddd"/>')
        parts.append(text(x(tick), height - 6, f"{tick}x", "middle"))
    for place, each in enumerate(sorted(results, key=lambda r: -r.free.regtrim), 2):
        label = f"{each.program} {each.kernel}"[:52]
        parts.append(text(left - 14, place * row + 4, label, "end"))
        parts.append(dot(each.free.compiler, place * row, 6, "#aaa"))
        parts.append(dot(each.free.regtrim, place * row, 4, "#06c"))
    size = f'width="{left + width + 30}" height="{height}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([opening, *parts, "</svg>\n"])
