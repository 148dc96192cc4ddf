"""Times a cold run on one file of a generated project, against that file alone."""

import argparse
import shutil
import tempfile
from pathlib import Path

from project_scale import Cost, generate, run


def cold(command: list[str], root: Path) -> Cost:
    shutil.rmtree(root / "cache", ignore_errors=True)
    return run(command, root)


def main() -> None:
    default = Path(__file__).resolve().parents[2] / "build/bin/regtrim"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--regtrim", type=Path, default=default)
    parser.add_argument("--files", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=3, help="the median is shown")
    options = parser.parse_args()
    if min(options.files, options.repeats) < 1:
        parser.error("--files and --repeats must be at least 1")

    steps = (["report"], ["explain", "--no-search"], ["fix", "--diff", "--effort=low"])
    with tempfile.TemporaryDirectory() as folder:
        roots = [Path(folder) / name for name in ("alone", "project")]
        for root, files in zip(roots, (1, options.files)):
            generate(root, files)
        for words in steps:
            command = [str(options.regtrim.resolve()), *words, "-j2", "step_0.cu"]
            pairs = [
                [cold(command, root) for root in roots] for _ in range(options.repeats)
            ]
            pairs.sort(key=lambda pair: pair[1].seconds / pair[0].seconds)
            alone, among = pairs[len(pairs) // 2]
            print(f"{words[0]:8}{alone} alone\n{'':8}{among} of {options.files}")
            print(f"{'':8}{among.over(alone)}", flush=True)


if __name__ == "__main__":
    main()
