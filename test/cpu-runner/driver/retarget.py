"""Rewrites the unoptimised NVPTX IR of a program's device side as IR for the CPU."""

from __future__ import annotations

import re

from .access_hooks import add_access_hooks
from .errors import BuildError
from .inline_ptx import lower_inline_ptx
from .ir_text import GLOBAL_NAME, NAME
from .module_tables import describe_module

# The address of SharedArena::Data in runtime/SharedMemory.cpp.
SHARED_ARENA = "@CpuRunnerSharedArena"
DYNAMIC_SHARED = f"getelementptr (i8, ptr {SHARED_ARENA}, i64 4096)"
LINKAGE = r"(?:(?:linkonce_odr|weak_odr|weak|internal|dso_local|hidden|protected) )*"


def merge_dynamic_shared(module: str) -> str:
    """Make every `extern __shared__` array name the runtime's one buffer."""
    declaration = re.compile(
        rf"^(@{NAME}) = external .*addrspace\(3\).*$", re.MULTILINE
    )
    names = set(declaration.findall(module))
    module = GLOBAL_NAME.sub(
        lambda name: DYNAMIC_SHARED if name[0] in names else name[0],
        declaration.sub("", module),
    )
    return f"{module}{SHARED_ARENA} = external global [0 x i8]\n"


def internalize(module: str) -> str:
    """Keep the two versions of a `__host__ __device__` function apart."""
    module = re.sub(
        rf"^define {LINKAGE}", "define internal ", module, flags=re.MULTILINE
    )
    variable = rf"^(@(?!llvm\.){NAME} = )(?!external|private){LINKAGE}"
    module = re.sub(variable, r"\1internal ", module, flags=re.MULTILINE)
    module = re.sub(r"^\$.* = comdat .*$", "", module, flags=re.MULTILINE)
    return re.sub(
        r"^((?:define |@).*?),? comdat(?:\([^)]*\))?(?=,? (?:align|!dbg|\{)|$)",
        r"\1",
        module,
        flags=re.MULTILINE,
    )


def drop_gpu_details(module: str) -> str:
    replacements = [
        (r"^target (?:datalayout|triple) = .*$", ""),
        (r' "target-(?:cpu|features)"="[^"]*"', ""),
        (r"^(define .*?)ptx_kernel ", r"\1"),
        # The host writes __constant__ variables.
        (r"externally_initialized constant", "externally_initialized global"),
        (r" addrspace\(\d+\)", ""),
        (r"\baddrspacecast\b", "bitcast"),
        # These are defined in libraries that may be shared ones.
        (r"^declare dso_local", "declare"),
    ]
    for pattern, replacement in replacements:
        module = re.sub(pattern, replacement, module, flags=re.MULTILINE)
    return module


def retarget_to_cpu(module: str) -> str:
    if intrinsic := re.search(r"@(llvm\.nvvm\.[\w.]+)", module):
        raise BuildError(f"unsupported GPU intrinsic: {intrinsic[1]}")
    tables = describe_module(module)
    module = internalize(merge_dynamic_shared(lower_inline_ptx(module)))
    return add_access_hooks(drop_gpu_details(module)) + tables
