"""Times the gate on a one-file change in a large project, against compiling that file."""

import argparse
import os
import statistics
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

from project_scale import Cost, clocks, cost_since, generate


def timed(command: list[str], root: Path) -> Cost:
    environment = {**os.environ, "REGTRIM_CACHE_DIR": str(root.parent / "cache")}
    start = clocks()
    result = subprocess.run(
        command, cwd=root, env=environment, capture_output=True, text=True, check=False
    )
    cost = cost_since(start)
    if result.returncode:
        raise SystemExit(result.stdout + result.stderr)
    return cost


def median(costs: list[Cost]) -> Cost:
    return Cost(
        statistics.median(each.seconds for each in costs),
        statistics.median(each.processor_seconds for each in costs),
    )


def edit(source: Path) -> None:
    """Gives new machine code each time, so that no cached result stands for it."""
    source.write_text(source.read_text().replace("] *= by", "] *= by * by"))


def commit(root: Path) -> None:
    author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid"]
    timed(["git", "add", "*.cu", "*.cuh"], root)
    timed(["git", *author, "commit", "--no-gpg-sign", "-m", "edit"], root)


def main() -> None:
    default = Path(__file__).resolve().parents[2] / "build/bin/regtrim"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--regtrim", type=Path, default=default)
    parser.add_argument("--files", type=int, default=100)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=2)
    options = parser.parse_args()
    if min(options.files, options.rounds, options.jobs) < 1:
        parser.error("--files, --rounds and --jobs must be at least 1")

    check = [str(options.regtrim.resolve()), "check", "-p", ".", f"-j{options.jobs}"]
    check_base = [*check, "--base", "HEAD"]
    costs: dict[str, list[Cost]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder) / "project"
        commands = generate(root, options.files)
        timed(["git", "init"], root)
        commit(root)
        print(f"{'cold':24}{timed([*check, '--update-baseline'], root)}", flush=True)
        print(f"{'first --base':24}{timed(check_base, root)}", flush=True)
        for number in range(options.rounds):
            command = commands[number % len(commands)]
            source = root / command[-1]
            edit(source)
            costs["compile"].append(timed(command, root))
            costs["baseline"].append(timed(check, root))
            costs["baseline, no change"].append(timed(check, root))
            edit(source)
            costs["--base"].append(timed(check_base, root))
            commit(root)
            edit(source)
            costs["--base, a new revision"].append(timed(check_base, root))

    compiled = median(costs["compile"])
    for name, each in costs.items():
        print(f"{name:24}{median(each)}  {median(each).over(compiled)}")


if __name__ == "__main__":
    main()
