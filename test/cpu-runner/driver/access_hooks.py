"""Makes device code tell the race detector about each memory access."""

from __future__ import annotations

import re

from .ir_text import leading_type, size_of, split_outside_brackets

# Defined in runtime/DeviceCalls.cpp.
READ_HOOK = "@cpuRunnerDidRead"
WRITE_HOOK = "@cpuRunnerDidWrite"

ALLOCA = re.compile(r"  (%\S+) = alloca ")
LOAD_OR_STORE = re.compile(r"  (?:%\S+ = )?(load|store) (?!atomic)(?:volatile )?(.*)")
BULK_ACCESS = re.compile(r"  call void @llvm\.mem(cpy|move|set)\.[\w.]+\((.*), i1 ")
POINTER_ATTRIBUTES = re.compile(r"^ptr (?:align \d+ )?")
DEBUG_LOCATION = re.compile(r", !dbg !\d+")
INDEX_VARIABLE = re.compile(r"@(?:threadIdx|blockIdx|blockDim|gridDim)\b")


def accesses(instruction: str) -> list[tuple[str, str, str]]:
    """Return the hook, address and size operand for each access made."""
    if match := LOAD_OR_STORE.match(instruction):
        value, address, *_ = split_outside_brackets(match[2], ",")
        hook = READ_HOOK if match[1] == "load" else WRITE_HOOK
        return [(hook, address, size_of(leading_type(value)))]
    if match := BULK_ACCESS.match(instruction):
        target, source, size = split_outside_brackets(match[2], ",")
        reads = [] if match[1] == "set" else [(READ_HOOK, source, size)]
        return [*reads, (WRITE_HOOK, target, size)]
    return []


def add_access_hooks(module: str) -> str:
    """Hooks follow the access, so that AddressSanitizer has vetted the address."""
    lines = []
    local_variables: set[str] = set()
    for line in module.split("\n"):
        lines.append(line)
        if line.startswith("define "):
            local_variables.clear()
        elif alloca := ALLOCA.match(line):
            local_variables.add(alloca[1])
        for hook, operand, size in accesses(line):
            address = POINTER_ATTRIBUTES.sub("", operand)
            if address not in local_variables and not INDEX_VARIABLE.search(address):
                location = "".join(DEBUG_LOCATION.findall(line))
                lines.append(f"  call void {hook}(ptr {address}, {size}){location}")
    lines += [f"declare void {hook}(ptr, i64)" for hook in (READ_HOOK, WRITE_HOOK)]
    return "\n".join(lines) + "\n"
