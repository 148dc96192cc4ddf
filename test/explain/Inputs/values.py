"""Prints the peak of each kernel in the JSON on standard input, a value to a line."""

import json
import os
import sys


def chain(place):
    frames = [place, *place["called_from"]] if place["line"] else []
    return " < ".join(
        f"{os.path.basename(each['file'])}:{each['line']}" for each in frames
    )


for kernel in json.load(sys.stdin)["kernels"]:
    print(kernel["name"], "peaks at", chain(kernel["peak"]))
    for value in kernel["peak"]["values"]:
        guess = value["inferred"]
        flags = [key for key in ("wide", "loop_invariant", "is_variable") if guess[key]]
        words = [
            len(value["registers"]),
            guess["kind"],
            *flags,
            f"'{guess['name']}'",
            chain(value),
        ]
        print(" ", *words)
