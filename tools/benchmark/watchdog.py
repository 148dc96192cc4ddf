"""Keeps a changed kernel from hanging the GPU.

A kernel can run for ever in a loop, or wait for ever for other threads. Loops
get a watchdog. Of the ways to wait, only a whole block's barrier is accepted,
and nothing may be changed that decides which threads come to one.
"""

import re

from ptx import Function, Instruction, Module

# Instructions that never wait for another thread.
NEVER_WAITS = frozenset(
    re.findall(
        r"\w+",
        """abs add addc and atom bfe bfi bfind bra brev call clz cnot copysign cos
        cvt cvta div dp2a dp4a ex2 exit fma ld lg2 lop3 mad mad24 madc max min mov
        mul mul24 neg not or popc prmt rcp red rem ret rsqrt sad selp set setp shf
        shl shr sin slct sqrt st sub subc tanh testp xor""",
    )
)
# The accesses of which a lock or a spin wait is made. Those of the `shared` pass
# are let through: a loop around one still has its watchdog.
MAY_SPIN = re.compile(r"\.(volatile(?!\.shared)|acquire|relaxed|cas|exch|cv)\b")


class MayHang(Exception):
    """No change to the kernel is known to be safe to run."""


def is_barrier(each: Instruction) -> bool:
    return each.opcode == "bar.sync" and each.operands == "0" and not each.guard


def successors(function: Function) -> list[list[int]]:
    """Of each instruction. The index after the last stands for the exit."""
    end, found = len(function.instructions), []
    for index, each in enumerate(function.instructions):
        if each.base in ("bra", "ret", "exit"):
            target = function.labels[each.operands] if each.base == "bra" else end
            found.append([target, index + 1] if each.guard else [target])
        else:
            found.append([index + 1])
    return found


def post_dominators(following: list[list[int]]) -> list[int]:
    """For each instruction, as a bit set, those on every path from it to the exit."""
    sets, changed = [-1] * len(following) + [0], True
    while changed:
        changed = False
        for index in reversed(range(len(following))):
            common = -1
            for successor in following[index]:
                common &= sets[successor]
            common |= 1 << index
            changed |= common != sets[index]
            sets[index] = common
    return sets


def barrier_guards(function: Function) -> set[str]:
    """The predicates of the branches that a barrier depends on."""
    code, following = function.instructions, successors(function)
    barriers = sum(1 << index for index, each in enumerate(code) if is_barrier(each))
    joins, guards = post_dominators(following), set()
    for index, each in enumerate(code):
        if len(following[index]) < 2:
            continue
        rejoined = joins[following[index][0]] & joins[following[index][1]]
        pending, seen = list(following[index]), 0
        while pending:
            step = pending.pop()
            if step < len(code) and not (seen | rejoined) >> step & 1:
                seen |= 1 << step
                pending += following[step]
        if seen & barriers:
            guards.add(each.guard.strip("@! \t"))
    return guards


def lines_that_steer_barriers(kernel: Function) -> set[int]:
    if not any(map(is_barrier, kernel.instructions)):
        return set()
    writers: dict[str, list[Instruction]] = {}
    for each in kernel.instructions:
        for name in each.written():
            writers.setdefault(name, []).append(each)
    lines, pending = set(), list(barrier_guards(kernel))
    while pending:
        for each in writers.pop(pending.pop(), []):
            is_fixed = re.match(r"ld\.(const|param)", each.opcode)
            if each.base in ("ld", "atom") and (
                not is_fixed or "retval" in each.operands
            ):
                raise MayHang("a barrier depends on memory")
            lines.add(each.line)
            pending += each.mentioned()
    return lines


def changeable(module: Module, kernel: str) -> list[Instruction]:
    """The instructions of which a wrong version cannot make the kernel wait."""
    for name in module.callees(kernel):
        if name not in module.functions or name in module.callees(name):
            raise MayHang("a call is external, indirect or recursive")
    entry, *called = module.code_of(kernel)
    for function in (entry, *called):
        for each in function.instructions:
            never_waits = each.base in NEVER_WAITS and not MAY_SPIN.search(each.opcode)
            if not never_waits and not (function is entry and is_barrier(each)):
                raise MayHang(f"it has {each.opcode}")
            if each.base == "bra" and not each.alone:
                raise MayHang("inline assembly has a branch")
    kept = lines_that_steer_barriers(entry)
    return [
        each
        for function in (entry, *called)
        for each in function.instructions
        if each.alone and each.line not in kept
    ]


def with_watchdog(module: Module, kernel: str, lines: list[str], cycles: int) -> str:
    """Makes `lines`, a version of the module's, trap in a loop that lasts too long.

    A trap ends all the threads, so none is left at a barrier.
    """
    start = (
        "{ .reg .b64 %watch_start, %watch_spent; .reg .pred %watch_over;"
        " mov.u64 %watch_start, %clock64;"
    )
    check = (
        "mov.u64 %watch_spent, %clock64;"
        " sub.u64 %watch_spent, %watch_spent, %watch_start;"
        f" setp.gt.u64 %watch_over, %watch_spent, {cycles}; @%watch_over trap;"
    )
    watched = list(lines)
    for function in module.code_of(kernel):
        for index, each in enumerate(function.instructions):
            if each.base == "bra" and function.labels[each.operands] <= index:
                watched[function.first_line] = start
                watched[each.line] = check + lines[each.line]
    return "\n".join(watched)
