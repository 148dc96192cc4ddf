"""Replaces the few supported inline PTX statements with equivalent IR."""

from __future__ import annotations

import re

from .errors import BuildError
from .ir_text import FUNCTION, split_outside_brackets

ASM_CALL = re.compile(
    r'^  (?:(?P<result>%\S+) = )?call [^"\n]* asm (?:\w+ )*'
    r'"(?P<text>[^"]*)", "(?P<constraints>[^"]*)"'
    r"\((?P<inputs>.*?)\)(?: #\d+)?(?:, !.*)?$",
    re.MULTILINE,
)
INSTRUCTION = re.compile(r"([\w.]+) ?([^;]*);")

# Defined in runtime/DeviceCalls.cpp.
DECLARATIONS = """
declare void @cpuRunnerExit()
declare i32 @cpuRunnerSpecialRegister(i32)
"""
# In the order that cpuRunnerSpecialRegister numbers them.
SPECIAL_REGISTERS = ["%tid.x", "%tid.y", "%tid.z", "%laneid"]

# These write their first operand; {0} and {1} are the others.
WITH_RESULT = {
    "brev.b32": "call i32 @llvm.bitreverse.i32(i32 {0})",
    "popc.b32": "call i32 @llvm.ctpop.i32(i32 {0})",
    "mov.b32": "freeze i32 {0}",
    "mov.u32": "freeze i32 {0}",
    "add.u32": "add i32 {0}, {1}",
    "sub.u32": "sub i32 {0}, {1}",
    "mul.lo.u32": "mul i32 {0}, {1}",
    "xor.b32": "xor i32 {0}, {1}",
    "ld.f32": "load float, ptr {0}, align 4",
}
WITHOUT_RESULT = {
    "st.f32": "store float {1}, ptr {0}, align 4",
    "exit": "call void @cpuRunnerExit()",
}


def operand_values(call: re.Match[str]) -> dict[str, str]:
    """Return the IR value that each `$N` has on entry."""
    constraints = [c for c in call["constraints"].split(",") if c and c[0] not in "~="]
    first_input = call["constraints"].count("=")
    inputs = split_outside_brackets(call["inputs"], ",")
    return {
        f"${tie if tie.isdigit() else number}": value.split(" ", 1)[1]
        for number, (tie, value) in enumerate(zip(constraints, inputs), first_input)
    }


def lower_instruction(text: str, call: re.Match[str], in_kernel: bool) -> str | None:
    instruction = INSTRUCTION.fullmatch(text)
    if not instruction or call["constraints"].count("=") > 1:
        return None
    name = instruction[1]
    operands = [each.strip(" []") for each in instruction[2].split(",") if each]
    # Elsewhere, what it returns from depends on inlining.
    if name == "ret" and in_kernel:
        name = "exit"
    if call["result"] and operands[:1] != ["$0"]:
        return None
    read = operands[1:] if call["result"] else operands
    if name == "mov.u32" and len(read) == 1 and read[0] in SPECIAL_REGISTERS:
        number = SPECIAL_REGISTERS.index(read[0])
        return f"call i32 @cpuRunnerSpecialRegister(i32 {number})"
    values = operand_values(call)
    lowering = (WITH_RESULT if call["result"] else WITHOUT_RESULT).get(name)
    if not lowering or lowering.count("{") != len(read):
        return None
    if not all(each in values or each.isdigit() for each in read):
        return None
    return lowering.format(*(values.get(each, each) for each in read))


def gather(result: str, inputs: list[str]) -> str:
    """Return IR that makes `result` a struct of the typed values `inputs`."""
    struct = "{ " + ", ".join(each.split(" ", 1)[0] for each in inputs) + " }"
    parts = [f"%asm.{result[1:]}.{number}" for number in range(1, len(inputs))]
    steps = zip([*parts, result], ["poison", *parts], inputs)
    return "\n".join(
        f"  {name} = insertvalue {struct} {earlier}, {value}, {number}"
        for number, (name, earlier, value) in enumerate(steps)
    )


def lower_statement(call: re.Match[str], in_kernel: bool) -> str:
    # IR writes tabs and newlines as hexadecimal escapes.
    text = " ".join(re.sub(r"\\0[9A]", " ", call["text"]).split())
    operands = [c for c in call["constraints"].split(",") if not c.startswith("~")]
    result = call["result"]

    # An empty statement only constrains the optimiser.
    if not text and not result:
        return ""
    if not text and operands[1:] == ["0"]:
        return f"  {result} = freeze {call['inputs']}"
    outputs = call["constraints"].count("=")
    if not text and operands[outputs:] == [str(each) for each in range(outputs)]:
        return gather(result, split_outside_brackets(call["inputs"], ","))

    if lowered := lower_instruction(text, call, in_kernel):
        return f"  {result} = {lowered}" if result else f"  {lowered}"
    raise BuildError(
        f'unsupported inline PTX "{text}" with constraints "{call["constraints"]}"'
    )


def lower_function(function: re.Match[str]) -> str:
    in_kernel = " ptx_kernel " in function[0].partition("\n")[0]
    return ASM_CALL.sub(lambda call: lower_statement(call, in_kernel), function[0])


def lower_inline_ptx(module: str) -> str:
    return FUNCTION.sub(lower_function, module) + DECLARATIONS
