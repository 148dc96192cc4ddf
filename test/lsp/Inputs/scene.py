"""What the language server's tests share. Each gets an empty folder as its argument."""

import atexit
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path
from urllib.parse import unquote, urlparse

from lsp_client import MODERN, PATIENCE_SECONDS, Editor

folder = Path(sys.argv[1]).resolve() / "a b é"
shutil.rmtree(sys.argv[1], ignore_errors=True)
folder.mkdir(parents=True)


def write(name, text):
    file = folder / name
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text if isinstance(text, bytes) else text.encode())
    return file


def start(*options, capabilities=MODERN, database=False):
    command = ["regtrim", "lsp", "--arch", "sm_90", "-j1", "--delay", "0"]
    command += [] if database else ["--no-database"]
    editor = Editor([*command, *options], folder, capabilities)
    atexit.register(editor.server.terminate)
    return editor


def heavy(name, values):
    """A kernel that holds this many values across a barrier."""
    loads = "".join(f"  float v{i} = p[i + {i} * n];\n" for i in range(values))
    stores = "".join(f"  p[i + {i} * n] = v{values - 1 - i};\n" for i in range(values))
    return (
        f"__global__ void {name}(float *p, int n) {{\n  int i = threadIdx.x;\n"
        f"{loads}  __syncthreads();\n{stores}}}\n"
    )


def registers_by_nvcc(file, *flags):
    command = ["nvcc", "-arch=sm_90", "-cubin", "-Xptxas=-v", "-o", f"{file}.cubin"]
    log = subprocess.run([*command, *flags, file], capture_output=True, check=True)
    return int(re.search(rb"Used (\d+) registers", log.stderr)[1])


def until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


def faults(editor, file):
    """The next diagnostics of the present version, which come with its lenses."""
    return editor.claim(
        lambda each: (
            each.get("method") == "textDocument/publishDiagnostics"
            and each["params"]["uri"] == file.as_uri()
            and each["params"]["version"] == editor.versions[file]
        )
    )["params"]["diagnostics"]


def titles(editor, file):
    return [each["command"]["title"] for each in editor.about("codeLens", file)]


def counts(editor, file):
    found = faults(editor, file)
    assert all(each["code"] != "not-measured" for each in found), found
    return [int(re.search(r"(\d+) reg", each)[1]) for each in titles(editor, file)]


def refactorings(editor, file, words):
    line = editor.line_of(file, words)
    done = editor.run("regtrim.refactor", {"uri": file.as_uri(), "line": line})
    assert "error" not in (response := editor.response(done)), response
    return editor.about("codeAction", file, line)


def named(actions, words):
    found = [each for each in actions if each["title"].startswith(words)]
    assert len(found) == 1, actions
    return found[0]


def path_of(uri):
    return Path(unquote(urlparse(uri).path))


def edited(text, edits):
    """Counts in UTF-16, as the protocol does."""
    lines = [each.encode("utf-16-le") for each in re.split("(?<=\n)", text)]
    units = b"".join(lines)

    def offset(place):
        return sum(map(len, lines[: place["line"]])) + 2 * place["character"]

    for each in reversed(edits):
        begin, end = offset(each["range"]["start"]), offset(each["range"]["end"])
        units = units[:begin] + each["newText"].encode("utf-16-le") + units[end:]
    return units.decode("utf-16-le")
