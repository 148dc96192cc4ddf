"""Describes a device module's kernels and variables, as runtime/Module.h expects."""

from __future__ import annotations

import re
from collections import defaultdict

from .ir_text import (
    FUNCTION,
    GLOBAL_NAME,
    NAME,
    leading_type,
    size_of,
    split_outside_brackets,
)

KERNEL = re.compile(
    rf"^define .*ptx_kernel void (@{NAME})\((.*)\) (#\d+)", re.MULTILINE
)
GLOBAL = re.compile(rf"^(@{NAME}) = (.*)", re.MULTILINE)
VARIABLE = re.compile(
    rf"^(@{NAME}) = (?!external).*?addrspace\((\d)\) .*?(?:global|constant) (.*)",
    re.MULTILINE,
)
LAUNCH_BOUND = re.compile(
    r'^attributes (#\d+) = .*"nvvm\.maxntid"="(\d+)"', re.MULTILINE
)
SHARED_ADDRESS_SPACE = "3"

VARIABLE_ROW = "{ ptr, ptr, i64 }"
KERNEL_ROW = "{ ptr, ptr, ptr, i64 }"
MAX_BLOCK_THREADS = "1024"


def reachable_from(root: str, references: dict[str, set[str]]) -> set[str]:
    reached = {root}
    pending = [root]
    while pending:
        found = references[pending.pop()] - reached
        reached |= found
        pending += found
    return reached


def name_constant(label: str, symbol: str) -> str:
    name = symbol[1:].strip('"')
    return f'{label} = private constant [{len(name) + 1} x i8] c"{name}\\00"'


def table(label: str, row_type: str, rows: list[str]) -> str:
    values = [*(f"{{ {row} }}" for row in rows), "zeroinitializer"]
    elements = ", ".join(f"{row_type} {value}" for value in values)
    return f"{label} = constant [{len(values)} x {row_type}] [{elements}]"


def entry_function(label: str, kernel: str, parameters: str) -> str:
    """Return a function that calls `kernel` with cudaLaunchKernel's argument array."""
    lines = [f'define internal void {label}(ptr %array) "frame-pointer"="all" {{']
    arguments = []
    for index, parameter in enumerate(split_outside_brackets(parameters, ",")):
        if not parameter:
            continue
        lines.append(f"  %slot{index} = getelementptr ptr, ptr %array, i64 {index}")
        value = f"%address{index}"
        lines.append(f"  {value} = load ptr, ptr %slot{index}")
        if "byval(" not in parameter:
            load = f"load {leading_type(parameter)}, ptr {value}"
            value = f"%value{index}"
            lines.append(f"  {value} = {load}")
        type_and_attributes = split_outside_brackets(parameter, " ")[:-1]
        arguments.append(" ".join([*type_and_attributes, value]))
    lines += [f"  call void {kernel}({', '.join(arguments)})", "  ret void", "}"]
    return "\n".join(lines)


def describe_module(module: str) -> str:
    """Return IR that defines CpuRunnerVariables and CpuRunnerKernels."""
    lines = []
    shared_rows = {}
    other_rows = []
    for index, (name, space, rest) in enumerate(VARIABLE.findall(module)):
        label = f"@variable.{index}.name"
        lines.append(name_constant(label, name))
        row = f"ptr {label}, ptr {name}, {size_of(leading_type(rest))}"
        if space == SHARED_ADDRESS_SPACE:
            shared_rows[name] = row
        else:
            other_rows.append(row)
    lines.append(table("@CpuRunnerVariables", VARIABLE_ROW, other_rows))

    references: dict[str, set[str]] = defaultdict(set)
    for definition in (*FUNCTION.finditer(module), *GLOBAL.finditer(module)):
        references[definition[1]] = set(GLOBAL_NAME.findall(definition[0]))

    bounds = dict(LAUNCH_BOUND.findall(module))
    kernel_rows = []
    for index, (name, parameters, attributes) in enumerate(KERNEL.findall(module)):
        label = f"@kernel.{index}"
        reached = reachable_from(name, references)
        shared = [row for variable, row in shared_rows.items() if variable in reached]
        lines.append(name_constant(f"{label}.name", name))
        lines.append(entry_function(f"{label}.entry", name, parameters))
        lines.append(table(f"{label}.shared", VARIABLE_ROW, shared))
        bound = bounds.get(attributes, MAX_BLOCK_THREADS)
        kernel_rows.append(
            f"ptr {label}.name, ptr {label}.entry, ptr {label}.shared, i64 {bound}"
        )
    lines.append(table("@CpuRunnerKernels", KERNEL_ROW, kernel_rows))
    return "\n".join(lines) + "\n"
