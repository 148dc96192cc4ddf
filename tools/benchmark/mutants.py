"""Makes wrong versions of a kernel, each by changing one line of its PTX."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass

from ptx import Instruction, Module
from watchdog import changeable, is_barrier

# The opcodes and operands that may stand in for an instruction's.
Versions = list[tuple[str, str]]

OTHER_OPERATORS = {
    "add": ["sub"],
    "sub": ["add"],
    "mul": ["add"],
    "div": ["mul"],
    "min": ["max"],
    "max": ["min"],
    "and": ["or"],
    "or": ["and", "xor"],
    "xor": ["or"],
    "neg": ["abs"],
    "abs": ["neg"],
    "sqrt": ["rcp"],
    "sin": ["cos"],
    "cos": ["sin"],
}
OTHER_CONDITIONS = {
    "lt": ["le", "ge"],
    "le": ["lt", "gt"],
    "gt": ["ge", "le"],
    "ge": ["gt", "lt"],
    "eq": ["ne"],
    "ne": ["eq"],
}
INTEGER = re.compile(r"(?<=, )-?\d+(?=,|$)")


@dataclass(frozen=True)
class Mutation:
    kind: str
    line: int  # From 0.
    old: str
    new: str

    def apply(self, lines: list[str]) -> list[str]:
        if lines[self.line].strip() != self.old:
            raise ValueError(f"line {self.line + 1} of the PTX is not '{self.old}'")
        return [*lines[: self.line], f"\t{self.new}", *lines[self.line + 1 :]]


def replaced(each: Instruction, found: re.Match[str], text: str) -> tuple[str, str]:
    operands = each.operands
    return each.opcode, operands[: found.start()] + text + operands[found.end() :]


def off_by_one(each: Instruction) -> Versions:
    return [
        replaced(each, found, str(int(found[0]) + step))
        for found in INTEGER.finditer(each.operands)
        for step in (-1, 1)
    ]


def is_access(each: Instruction) -> bool:
    return each.base in ("ld", "st", "atom", "red") and ".param" not in each.opcode


def wrong_index(each: Instruction) -> Versions:
    if re.fullmatch(r"(add|mad\.lo|mul\.lo)\.s32", each.opcode):
        return off_by_one(each)
    address = re.search(r"\[([%\w$]+)(?:\+(-?\d+))?\]", each.operands)
    shape = re.search(r"(?:\.v(\d))?\.[bsuf](\d+)$", each.opcode)
    if not (is_access(each) and address and shape):
        return []
    width = int(shape[1] or 1) * int(shape[2]) // 8
    return [
        replaced(each, address, f"[{address[1]}+{int(address[2] or 0) + step}]")
        for step in (-width, width)
    ]


def wrong_constant(each: Instruction) -> Versions:
    if each.base in ("and", "or", "xor", "shl", "shr", "mov", "selp", "min", "max"):
        versions = [] if each.opcode.endswith(".pred") else off_by_one(each)
    else:
        versions = []
    for found in re.finditer(r"\b0([fd])([0-9A-F]+)\b", each.operands):
        digits, fraction = (8, 23) if found[1] == "f" else (16, 52)
        # The last bit, a middle one, the exponent's lowest, and the sign.
        for bit in (0, fraction // 2, fraction, 4 * digits - 1):
            value = int(found[2], 16) ^ 1 << bit
            versions.append(replaced(each, found, f"0{found[1]}{value:0{digits}X}"))
    return versions


def wrong_operator(each: Instruction) -> Versions:
    operands = each.operands.split(", ")
    if each.base in ("fma", "mad") and ".wide" not in each.opcode:
        result, left, right, added = operands
        return [(each.opcode, f"{result}, {left}, {added}, {right}")]
    # Only these forms exist for both operators of each pair.
    forms = (
        r"\w+(\.rn)?(\.ftz)?\.f(32|64)|(sin|cos)\..*"
        r"|(add|sub|min|max)\.[su]32|(and|or|xor)\.\w+"
    )
    if not re.fullmatch(forms, each.opcode):
        return []
    return [
        (other + each.opcode.removeprefix(each.base), each.operands)
        for other in OTHER_OPERATORS.get(each.base, [])
    ]


def wrong_condition(each: Instruction) -> Versions:
    found = re.fullmatch(r"setp\.(\w\w)(u?\.[suf]\w+|u?\.ftz\.f32)", each.opcode)
    return [
        (f"setp.{other}{found[2]}", each.operands)
        for other in (OTHER_CONDITIONS.get(found[1], []) if found else [])
        if found
    ]


def dropped_store(each: Instruction) -> Versions:
    return [("", "")] if each.base in ("st", "red") and is_access(each) else []


def dropped_barrier(each: Instruction) -> Versions:
    return [("", "")] if is_barrier(each) else []


KINDS: dict[str, Callable[[Instruction], Versions]] = {
    "index": wrong_index,
    "constant": wrong_constant,
    "operator": wrong_operator,
    "condition": wrong_condition,
    "store": dropped_store,
    "barrier": dropped_barrier,
}


def choose(module: Module, kernel: str, count: int, seed: int) -> list[Mutation]:
    """Takes the kinds in turns, and for each an instruction that it has not had."""
    chance = random.Random(f"{seed} {kernel}")
    code = changeable(module, kernel)
    places = {kind: list(filter(versions, code)) for kind, versions in KINDS.items()}
    chosen: list[Mutation] = []
    while len(chosen) < count and any(places.values()):
        for kind in chance.sample(list(KINDS), len(KINDS)):
            if places[kind]:
                each = places[kind].pop(chance.randrange(len(places[kind])))
                opcode, operands = chance.choice(KINDS[kind](each))
                new = f"{each.guard}{opcode} {operands};" if opcode else ""
                old = module.lines[each.line].strip()
                chosen.append(Mutation(kind, each.line, old, new))
    return chosen[:count]
