"""Sets regtrim against the compiler's best on a folder of recorded programs.

Each folder in it holds sources, a `recording`, and a benchmark.json such as
{"files": ["main.cu"], "flags": ["-DN=8"], "kernels": ["step"]}.
The first file is the one that compiles the kernels.
"""

import argparse
import json
import sys
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict
from pathlib import Path

from measure import MEASURES, Program, Result
from present import plot, table


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--measure", action="append", choices=MEASURES, help="all by default"
    )
    parser.add_argument(
        "--at-once", type=int, default=1, help="programs to measure together"
    )
    parser.add_argument("--json", type=Path, help="keep the results here, as they come")
    parser.add_argument("--plot", type=Path, help="write an SVG here")
    parser.add_argument("--option", action="append", default=[], help="for regtrim fix")
    return parser.parse_args()


def main() -> None:
    given = parse_arguments()
    measures = given.measure or list(MEASURES)
    folders = sorted(each.parent for each in given.folder.glob("*/benchmark.json"))
    if not folders:
        sys.exit(f"there is no */benchmark.json in {given.folder}")

    def measure(folder: Path) -> list[Result]:
        try:
            return Program(folder, given.option).measure(measures)
        except (RuntimeError, KeyError, ValueError) as problem:
            sys.exit(f"cannot measure {folder}: {problem!r}")

    results: list[Result] = []
    with ThreadPoolExecutor(given.at_once) as pool:
        for done in as_completed(pool.submit(measure, each) for each in folders):
            results = sorted(
                results + done.result(), key=lambda r: (r.program, r.kernel)
            )
            if given.json:
                given.json.write_text(
                    json.dumps([asdict(r) for r in results], indent=1)
                )
    print(table(results, measures))
    if given.plot:
        given.plot.write_text(plot(results), "utf-8")


if __name__ == "__main__":
    main()
