"""Asks regtrim for its passes, so that no script keeps a list of its own."""

import subprocess
from functools import cache
from typing import NamedTuple


class Pass(NamedTuple):
    safety: str
    variants: list[str]


@cache
def known_passes(regtrim="regtrim"):
    """By name, in the order in which they are applied."""
    listing = subprocess.check_output([regtrim, "fix", "--list-passes"], text=True)
    rows = map(str.split, listing.splitlines())
    return {name: Pass(safety, variants) for name, safety, *variants in rows}
