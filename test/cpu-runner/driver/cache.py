"""Keeps build products that many runs, possibly concurrent ones, share."""

from __future__ import annotations

import fcntl
import hashlib
from collections.abc import Callable, Iterable
from pathlib import Path


def fingerprint(files: Iterable[Path]) -> str:
    """Cover paths and times, because Clang checks those of a precompiled header."""
    stamps = [(str(file), file.stat().st_mtime_ns) for file in sorted(files)]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]


def build_once(product: Path, build: Callable[[Path], None]) -> Path:
    """Return `product`, first calling `build` to write it if no run has yet."""
    product.parent.mkdir(parents=True, exist_ok=True)
    with Path(f"{product}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not product.exists():
            # An interrupted build must not leave something that looks finished.
            partial = Path(f"{product}.partial")
            build(partial)
            partial.rename(product)
    return product
