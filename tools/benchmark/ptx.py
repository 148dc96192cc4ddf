"""Splits nvcc's PTX into functions and instructions, each with its line."""

import re
from dataclasses import dataclass, field

HEADING = re.compile(r"[.\w ]*\.(?:entry|func)\s+(?:\([^)]*\)\s*)?([\w$]+)")
LABEL = re.compile(r"\s*([\w$]+):")
INSTRUCTION = re.compile(r"[\s{]*(@!?[%\w]+\s+)?([a-z][\w.:]*)\s*([^;]*)")
NAME = re.compile(r"[%$A-Za-z_][\w$]*")


@dataclass(frozen=True)
class Instruction:
    line: int  # From 0.
    guard: str
    opcode: str
    operands: str
    alone: bool  # Whether it is all that its line holds.

    @property
    def base(self) -> str:
        return self.opcode.split(".")[0]

    def written(self) -> set[str]:
        if self.operands.startswith("[") or self.base in ("bra", "bar", "barrier"):
            return set()
        first = re.match(r"\{[^}]*\}|[^,]*", self.operands)
        return set(NAME.findall(first[0])) if first else set()

    def mentioned(self) -> set[str]:
        return set(NAME.findall(f"{self.guard} {self.operands}"))


@dataclass
class Function:
    first_line: int  # That of its opening brace.
    instructions: list[Instruction] = field(default_factory=list)
    # The index of the instruction that follows each label.
    labels: dict[str, int] = field(default_factory=dict)

    def add(self, number: int, line: str) -> None:
        if label := LABEL.match(line):
            self.labels[label[1]] = len(self.instructions)
            line = line[label.end() :]
        for statement in line.split(";"):
            if found := INSTRUCTION.match(statement):
                alone = line.strip() == f"{found[0].strip(' {').strip()};"
                self.instructions.append(
                    Instruction(
                        number, found[1] or "", found[2], found[3].strip(), alone
                    )
                )


class Module:
    def __init__(self, text: str) -> None:
        self.lines = text.split("\n")
        self.functions: dict[str, Function] = {}
        name, depth, call = "", 0, ""
        for number, whole in enumerate(self.lines):
            line = whole.split("//")[0]
            if not depth and (heading := HEADING.match(line)):
                name = heading[1]
            elif not depth and line.strip() == ";":
                name = ""
            elif not depth and name and line.strip() == "{":
                self.functions[name], depth = Function(number), 1
            elif depth:
                depth += line.count("{") - line.count("}")
                # Only a call spans several lines.
                if call or re.match(r"\s*(@\S+\s+)?call\b", line):
                    call += line
                    line, call = (call, "") if ";" in line else ("", call)
                self.functions[name].add(number, line)
                name = name if depth else ""

    def callee(self, call: Instruction) -> str:
        return re.sub(r"^\([^)]*\)\s*,\s*", "", call.operands).split(",")[0].strip()

    def callees(self, name: str) -> set[str]:
        """What it calls, directly or not. Some may have no body here."""
        found: set[str] = set()
        pending = [name]
        while pending:
            function = self.functions.get(pending.pop())
            for each in function.instructions if function else []:
                if each.base == "call" and self.callee(each) not in found:
                    found.add(self.callee(each))
                    pending.append(self.callee(each))
        return found

    def code_of(self, kernel: str) -> list[Function]:
        """The kernel, and then the functions that it may call."""
        names = [kernel, *sorted(self.callees(kernel) & self.functions.keys())]
        return [self.functions[name] for name in names]
