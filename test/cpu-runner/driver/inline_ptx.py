"""Replaces the few supported inline PTX statements with equivalent IR."""

from __future__ import annotations

import re

from .errors import BuildError

ASM_CALL = re.compile(
    r'^  (?:(?P<result>%\S+) = )?call [^"\n]* asm (?:\w+ )*'
    r'"(?P<text>[^"]*)", "(?P<constraints>[^"]*)"'
    r"\((?P<inputs>.*?)\)(?: #\d+)?(?:, !.*)?$",
    re.MULTILINE,
)
UNARY_INSTRUCTION = re.compile(r"([\w.]+) \$0 ?, ?\$([01]) ?;")
UNARY_LOWERINGS = {
    "brev.b32": "call i32 @llvm.bitreverse.i32({})",
    "popc.b32": "call i32 @llvm.ctpop.i32({})",
    "mov.b32": "freeze {}",
    "mov.u32": "freeze {}",
}


def lower_statement(call: re.Match[str]) -> str:
    # IR writes tabs and newlines as hexadecimal escapes.
    text = " ".join(re.sub(r"\\0[9A]", " ", call["text"]).split())
    operands = [c for c in call["constraints"].split(",") if not c.startswith("~")]
    tied = operands[1:] == ["0"]
    result, inputs = call["result"], call["inputs"]

    # An empty statement only constrains the optimiser.
    if not text and not result:
        return ""
    if not text and tied:
        return f"  {result} = freeze {inputs}"

    unary = UNARY_INSTRUCTION.fullmatch(text)
    if unary and unary[1] in UNARY_LOWERINGS:
        reads_its_input = tied or unary[2] == "1"
        if operands in (["=r", "0"], ["=r", "r"]) and reads_its_input:
            return f"  {result} = {UNARY_LOWERINGS[unary[1]].format(inputs)}"
    raise BuildError(
        f'unsupported inline PTX "{text}" with constraints "{call["constraints"]}"'
    )


def lower_inline_ptx(module: str) -> str:
    return ASM_CALL.sub(lower_statement, module)
