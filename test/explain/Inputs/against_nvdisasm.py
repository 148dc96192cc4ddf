"""Checks `explain --sass --format json`, on standard input, against nvdisasm's own counts.

The first argument is a cubin of the same source. With `--exact`, every count must be equal;
otherwise none may be higher in a kernel that makes no call.
"""

import json
import re
import subprocess
import sys

listing = subprocess.check_output(
    ["nvdisasm", "--print-code", "--life-range-mode=count", sys.argv[1]], text=True
)
counted = {
    section.split(",")[0]: {
        int(offset, 16): int(live)
        for offset, live in re.findall(r"/\*([0-9a-f]+)\*/.*// \| *(\d+)", section)
    }
    for section in listing.split("\t.section\t.text.")[1:]
}

for kernel in json.load(sys.stdin)["kernels"]:
    theirs, code, peak = counted[kernel["symbol"]], kernel["sass"], kernel["peak"]
    calls = any("CALL" in step["text"] for step in code)
    for step in code:
        if "--exact" in sys.argv:
            assert step["live"] == theirs[step["offset"]], step
        assert calls or step["live"] <= theirs[step["offset"]], step
    assert peak["live"] == max(step["live"] for step in code) <= kernel["registers"], (
        peak
    )
    assert peak["live"] == sum(len(value["registers"]) for value in peak["values"]), (
        peak
    )
    print(
        kernel["name"],
        kernel["arch"],
        kernel["registers"],
        peak["live"],
        max(theirs.values()),
    )
