"""Runs clang-tidy on sources of a build, a module at a time.

Nearly all of its time goes to LLVM's headers, so the sources of a module are joined, and
read those once. A source with a finding, or with a name that clashes, is then checked
alone, which gives the verdict and the true line numbers.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CONFIGURATION = ROOT / ".clang-tidy"


def clang_tidy(*arguments: str | Path) -> str:
    """What it finds, or nothing."""
    command = ["clang-tidy", "--quiet", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return f"{done.stdout}{done.stderr}clang-tidy failed\n" if done.returncode else ""


def check_joined(sources: list[Path], flags: tuple[str, ...]) -> tuple[str, set[Path]]:
    """What clang-tidy finds, and the sources that its findings are in."""
    texts = [each.read_text().splitlines() for each in sources]
    owners = [each for each, lines in zip(sources, texts) for _ in lines]
    with tempfile.NamedTemporaryFile("w", suffix=".cpp") as joined:
        joined.writelines(f"{line}\n" for lines in texts for line in lines)
        joined.flush()
        found = clang_tidy(
            f"--config-file={CONFIGURATION}",
            joined.name,
            "--",
            *flags,
            *sorted({f"-iquote{each.parent}" for each in sources}),
            "-ferror-limit=0",
        )
    place = rf"^{re.escape(joined.name)}:(\d+):\d+: error"
    lines = re.findall(place, found, re.MULTILINE)
    return found, {owners[int(line) - 1] for line in lines}


def check(sources: list[Path], flags: tuple[str, ...], build: Path) -> str:
    if len(sources) <= 1:
        return "".join(clang_tidy("-p", build, each) for each in sources)
    found, suspects = check_joined(sources, flags)
    parts = [[each] for each in sorted(suspects)]
    # Code that does not compile can hide findings in the rest.
    if "[clang-diagnostic-error]" in found:
        rest = [each for each in sources if each not in suspects]
        parts += [rest] if suspects else [rest[::2], rest[1::2]]
    elif re.search(r"\.h:\d+:\d+: error", found) or not suspects:
        # A header's finding may be that of any source, or come from joining them.
        parts = [sources[::2], sources[1::2]] if found else []
    return "".join(check(each, flags, build) for each in parts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="with its precompiled headers built")
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--alone", action="store_true", help="join no sources")
    options = parser.parse_args()
    entries = json.loads((options.build / "compile_commands.json").read_text())
    commands = {Path(each["file"]).resolve(): each["command"] for each in entries}
    groups = defaultdict(list)
    for source in map(Path.resolve, options.sources):
        if source not in commands:
            sys.exit(f"{source} is not in the build")
        words = shlex.split(commands[source])
        flags = tuple(words[1 : words.index("-o")])
        module = Path(*source.relative_to(ROOT).parts[:2])
        groups[source if options.alone else module, flags].append(source)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        largest_first = sorted(groups.items(), key=lambda each: -len(each[1]))
        jobs = [
            pool.submit(check, sources, flags, options.build)
            for (_, flags), sources in largest_first
        ]
    sys.exit("".join(each.result() for each in jobs) or None)


if __name__ == "__main__":
    main()
