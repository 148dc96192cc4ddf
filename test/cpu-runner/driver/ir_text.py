"""Small pieces of LLVM's textual IR syntax."""

from __future__ import annotations

import re

NAME = r'(?:"[^"]*"|[-\w$.]+)'
GLOBAL_NAME = re.compile(f"@{NAME}")
FUNCTION = re.compile(rf"^define .*?(@{NAME})\(.*\n(?:.*\n)*?\}}$", re.MULTILINE)


def split_outside_brackets(text: str, separator: str) -> list[str]:
    """Split at each `separator` character that no bracket or quote encloses."""
    parts = []
    depth = start = 0
    for token in re.finditer(rf'"[^"]*"|[][(){{}}<>{separator}]', text):
        if token[0] in "([{<":
            depth += 1
        elif token[0] in ")]}>":
            depth -= 1
        elif token[0] == separator and depth == 0:
            parts.append(text[start : token.start()].strip())
            start = token.end()
    return [*parts, text[start:].strip()]


def leading_type(text: str) -> str:
    return split_outside_brackets(text, " ")[0]


def size_of(type_name: str) -> str:
    """Return an i64 operand, leaving the layout arithmetic to LLVM."""
    return f"i64 ptrtoint (ptr getelementptr ({type_name}, ptr null, i32 1) to i64)"
