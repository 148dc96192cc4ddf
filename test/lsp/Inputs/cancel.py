import os
import shlex
import shutil
import signal
from pathlib import Path

from scene import counts, faults, folder, heavy, start, until, write

# While `hang` exists, this nvcc starts a child that never ends.
hang, pids = folder / "hang", folder / "pids"
nvcc = write(
    "bin/nvcc",
    f"#!/bin/sh\nif [ -e {shlex.quote(str(hang))} ]; then\n"
    f"  sleep 3600 & echo $PPID $$ $! > {shlex.quote(str(pids))}; wait\nfi\n"
    f'exec {shlex.quote(shutil.which("nvcc"))} "$@"\n',
)
nvcc.chmod(0o755)
os.environ["TMPDIR"] = str(folder.parent / "tmp")
os.mkdir(os.environ["TMPDIR"])
file = write("slow.cu", heavy("slow", 48))


def stuck():
    """The worker, the compiler and its child."""
    found = until(lambda: pids.exists() and pids.read_text().split())
    pids.unlink()
    return found


def have_ended(processes):
    def has_ended(number):
        try:
            return (
                Path(f"/proc/{number}/stat").read_text().rpartition(") ")[2][0] == "Z"
            )
        except (FileNotFoundError, ProcessLookupError):
            return True

    return until(lambda: all(map(has_ended, processes)))


editor = start("--nvcc", str(nvcc), "--no-auto-search", "--no-cache")
editor.open(file)
figures = counts(editor, file)
editor.progress("end", editor.progress("begin", "Tracing") + '"')
hang.touch()
where = {"uri": file.as_uri(), "line": 0}

# By the request, while others are answered.
search = editor.run("regtrim.search", where)
processes = stuck()
assert editor.about("hover", file) and editor.about("codeAction", file)
editor.notify("$/cancelRequest", {"id": search})
assert editor.response(search)["error"]["code"] == -32800
assert have_ended(processes)
editor.progress("end", editor.progress("begin", "Searching") + '"')

# By the button of its progress.
search = editor.run("regtrim.search", where)
processes = stuck()
token = editor.progress("begin", "Searching")
editor.notify("window/workDoneProgress/cancel", {"token": token})
assert editor.response(search)["error"]["code"] == -32800
assert have_ended(processes)

# By typing.
search = editor.run("regtrim.search", where)
processes = stuck()
editor.change(file, "\n" + editor.texts[file])
assert editor.response(search)["error"]["code"] == -32801
assert have_ended(processes)

# A worker that dies costs one answer.
processes = stuck()
os.kill(int(processes[0]), signal.SIGKILL)
assert "crashed or was killed" in faults(editor, file)[0]["message"]
assert have_ended(processes)
hang.unlink()
editor.change(file, editor.texts[file] + "\n")
assert counts(editor, file) == figures
assert editor.quit() == 0
assert not os.listdir(os.environ["TMPDIR"])

# Nothing outlives the server, however it ends.
hang.touch()
for ends in (lambda server: server.stdin.close(), lambda server: server.kill()):
    editor = start("--nvcc", str(nvcc), "--no-cache")
    editor.open(file)
    processes = stuck()
    ends(editor.server)
    assert editor.server.wait() != 0
    assert have_ended(processes)
