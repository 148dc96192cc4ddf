"""Ends regtrim while nvcc's own child is running, and looks at what is left."""

import os
import select
import signal
import subprocess
from pathlib import Path

TEMPORARY = Path("tmp").resolve()
os.environ["TMPDIR"] = str(TEMPORARY)
REPORT = ["regtrim", "report", "--arch", "sm_90", "--no-cache", "kernel.cu"]


class Stalled:
    """A run whose host compiler has stopped, and holds a pipe while it lives."""

    def __init__(self, *launcher: str) -> None:
        self.run = subprocess.Popen(
            [*launcher, *REPORT, "--", "-ccbin", os.path.abspath("stall/g++")],
            stdout=subprocess.DEVNULL,
        )
        self.pipe = os.open("alive", os.O_RDONLY | os.O_NONBLOCK)
        while not select.select([self.pipe], [], [], 0.1)[0]:
            assert self.run.poll() is None
        assert os.read(self.pipe, 1)
        assert list(TEMPORARY.rglob("tmpxft*")), "nvcc has made no file"

    def compiler_ends(self, seconds: float) -> bool:
        ended = bool(select.select([self.pipe], [], [], seconds)[0])
        os.close(self.pipe)
        return ended


def left() -> list[str]:
    return os.listdir(TEMPORARY)


TEMPORARY.mkdir()
os.mkfifo("alive")

for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
    # Whatever runs the tests may ignore it.
    signal.signal(number, signal.SIG_DFL)
    stalled = Stalled()
    stalled.run.send_signal(number)
    assert stalled.run.wait() == -number
    assert stalled.compiler_ends(0) and not left(), number

reader, writer = os.pipe()
os.close(reader)
assert subprocess.call(REPORT, stdout=writer) != 0
assert not left(), "closed pipe"

# Neither a hang-up under nohup nor another run harms a run.
stalled = Stalled("nohup")
stalled.run.send_signal(signal.SIGHUP)
in_use = set(TEMPORARY.rglob("*"))
subprocess.check_call(REPORT)
assert set(TEMPORARY.rglob("*")) == in_use and stalled.run.poll() is None

stalled.run.kill()
stalled.run.wait()
assert stalled.compiler_ends(600) and left()
(TEMPORARY / "regtrim-notes").mkdir()
subprocess.check_call(REPORT)
assert left() == ["regtrim-notes"]
