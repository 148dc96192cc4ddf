"""Times the gate on a one-file change in a large project, against compiling that file."""

import argparse
import os
import statistics
import subprocess
import tempfile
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
    costs: dict[str, list[Cost]] = {"compile": [], "check": [], "no change": []}
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder) / "project"
        commands = generate(root, options.files)
        print(f"{'cold':12}{timed([*check, '--update-baseline'], root)}", flush=True)
        for number in range(options.rounds):
            command = commands[number % len(commands)]
            # New machine code each time, so that no cached result stands for it.
            source = root / command[-1]
            source.write_text(source.read_text().replace("] *= by", "] *= by * by"))
            costs["compile"].append(timed(command, root))
            costs["check"].append(timed(check, root))
            costs["no change"].append(timed(check, root))

    compiled = median(costs["compile"])
    for name, each in costs.items():
        print(f"{name:12}{median(each)}  {median(each).over(compiled)}")


if __name__ == "__main__":
    main()
