"""Asserts Python expressions about regtrim's JSON on standard input.

`report` is the whole document, `kernels` its list and `k` the first of them.
"""

import json
import sys

report = json.load(sys.stdin)
names = {"report": report, "kernels": report["kernels"], "k": report["kernels"][0]}
for claim in sys.argv[1:]:
    if not eval(claim, names):
        sys.exit(f"false: {claim}\n{json.dumps(report['kernels'], indent=1)}")
