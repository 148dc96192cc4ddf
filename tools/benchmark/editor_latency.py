"""Times the language server: lenses against one compile, and requests during a search."""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from lsp_client import MODERN, Editor
from project_scale import generate

ROOT = Path(__file__).resolve().parents[2]
TOPICS = ["codeLens", "inlayHint", "hover", "codeAction"]


def seconds_to_run(command: list[str], folder: Path) -> float:
    start = time.monotonic()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return time.monotonic() - start


def seconds_to_lens(editor: Editor, file: Path, start: float) -> float:
    while True:
        editor.claim(lambda each: each.get("method") == "workspace/codeLens/refresh")
        lenses = editor.about("codeLens", file)
        if lenses and "out of date" not in lenses[0]["command"]["title"]:
            return time.monotonic() - start


def time_lenses(
    server: list[str], folder: Path, command: list[str], rounds: int
) -> None:
    """Each round has an empty cache and a new server, whose start counts."""
    file = folder / command[-1]
    times: dict[str, list[float]] = defaultdict(list)
    for _ in range(rounds):
        shutil.rmtree(os.environ["REGTRIM_CACHE_DIR"], ignore_errors=True)
        times["one compile"].append(seconds_to_run(command, folder))
        device_only = ["-cubin" if word == "-c" else word for word in command]
        times["its device code alone"].append(seconds_to_run(device_only, folder))
        start = time.monotonic()
        editor = Editor(server, folder, MODERN)
        editor.open(file)
        times["lens after opening"].append(seconds_to_lens(editor, file, start))
        for name in ("first", "later"):
            start = time.monotonic()
            added = f"__global__ void {name}(float *p) {{ *p += 1; }}\n"
            editor.change(file, editor.texts[file] + added)
            times[f"lens after a {name} edit"].append(
                seconds_to_lens(editor, file, start)
            )
        editor.quit()
    for name, each in times.items():
        ratios = [own / base for own, base in zip(each, times["one compile"])]
        print(
            f"  {name:26}{statistics.median(each):6.2f} s"
            f"{statistics.median(ratios):6.2f}x ({min(ratios):.2f} to {max(ratios):.2f})",
            flush=True,
        )


def time_requests(server: list[str], file: Path) -> None:
    shutil.rmtree(os.environ["REGTRIM_CACHE_DIR"], ignore_errors=True)
    editor = Editor(server, file.parent, MODERN)
    editor.open(file)
    line = editor.line_of(file, "__global__")
    editor.progress("end", editor.progress("begin", "Tracing") + '"')
    search = editor.run("regtrim.search", {"uri": file.as_uri(), "line": line})
    editor.progress("begin", "Searching")
    start = time.monotonic()
    times: dict[str, list[float]] = defaultdict(list)
    while not any(
        "result" in each and each["id"] == search for each in editor.unclaimed
    ):
        for topic in TOPICS:
            asked = time.monotonic()
            if not editor.about(topic, file, line, 10**6):
                raise SystemExit(f"{topic} gave nothing")
            times[topic].append(1000 * (time.monotonic() - asked))
            time.sleep(0.02)
    print(f"during a search of {time.monotonic() - start:.0f} s")
    editor.quit()
    for topic, each in times.items():
        print(
            f"  {topic:12}{len(each):5} requests, median "
            f"{statistics.median(each):.1f} ms, slowest {max(each):.1f} ms"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--regtrim", type=Path, default=ROOT / "build/bin/regtrim")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--files", type=int, default=100)
    options = parser.parse_args()
    if min(options.rounds, options.files) < 1:
        parser.error("--rounds and --files must be at least 1")

    server = [str(options.regtrim.resolve()), "lsp", "--no-auto-search"]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["REGTRIM_CACHE_DIR"] = f"{scratch}/cache"
        example = Path(scratch) / "example"
        shutil.copytree(ROOT / "docs/examples", example)
        alone = [*server, "--arch", "sm_90"]
        print("flux.cu")
        compile_flux = ["nvcc", "-arch=sm_90", "-c", "flux.cu"]
        time_lenses(alone, example, compile_flux, options.rounds)
        print(f"one of {options.files} files in a database")
        project = Path(scratch) / "project"
        time_lenses(
            server, project, generate(project, options.files)[0], options.rounds
        )
        time_requests(alone, example / "flux.cu")


if __name__ == "__main__":
    main()
