"""Runs cubins on a recording's launches, through regtrim's replayer process."""

import ctypes
import json
import socket
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cubin import Cubin

Json = dict[str, Any]

# From include/regtrim/Recording/Protocol.h.
COMPARE = 1
ADDRESSES_TAKEN = 3
MOST_STARTS = 8
SECONDS_PER_RUN = 3
LARGEST_BLOB = 64 << 20
# How the driver reports a bad access. A trap is reported in other words.
FAULTS = ("illegal memory access", "misaligned address", "address space")


@dataclass(frozen=True)
class ReplayTools:
    replayer: Path
    helper_cubin: Path

    @staticmethod
    def build(prefix: Path, architecture: str, scratch: Path) -> "ReplayTools":
        """Finds the replayer of the regtrim under `prefix`, and compiles its kernels."""
        sources, cubin = prefix / "share/regtrim/replay", scratch / "helper.cubin"
        options = [f"-arch={architecture}", "-cubin", f"-I{sources}", f"-o={cubin}"]
        subprocess.run(["nvcc", *options, sources / "Kernels.cu"], check=True)
        return ReplayTools(prefix / "lib/regtrim/regtrim-replayer", cubin)


def launches_of(recording: Path, kernel: str) -> list[Json]:
    manifest = recording / "regtrim-recording.json"
    if not manifest.exists():
        return []
    kernels = json.loads(manifest.read_text())["contents"]["Kernels"]
    return [one for k in kernels if k["Symbol"] == kernel for one in k["Launches"]]


def read_capture(recording: Path, name: str) -> Json:
    packed = (recording / "data" / f"{name}.zst").read_bytes()
    text = ctypes.create_string_buffer(LARGEST_BLOB)
    size = ctypes.CDLL("libzstd.so.1").ZSTD_decompress(
        text, ctypes.c_size_t(LARGEST_BLOB), packed, ctypes.c_size_t(len(packed))
    )
    capture: Json = json.loads(ctypes.string_at(text, max(size, 0)))
    return capture


class Replayer:
    """One process at a time. A kernel that faults ends it, and another is started."""

    def __init__(self, tools: ReplayTools, recording: Path, kernel: str) -> None:
        self.tools, self.recording, self.kernel = tools, recording, kernel
        self.running: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self.buffers = {
            each["CaptureId"]: read_capture(recording, each["CaptureId"])["Buffers"]
            for each in launches_of(recording, kernel)
        }

    def close(self) -> None:
        if self.running:
            process, channel = self.running
            channel.close()
            process.wait()
        self.running = None

    def exchange(self, request: Json) -> Json:
        if not self.running:
            ours, theirs = socket.socketpair()
            command = [self.tools.replayer, self.recording, self.tools.helper_cubin]
            with theirs:
                process = subprocess.Popen(
                    command, stdin=theirs.fileno(), stdout=subprocess.DEVNULL
                )
            self.running = process, ours
        with self.running[1].makefile("rb") as replies:
            self.running[1].sendall(json.dumps(request).encode() + b"\n")
            reply: Json = json.loads(replies.readline())
        if reply["Failed"]:
            self.close()
        return reply

    def image(self, cubin: Path, capture: str) -> Json:
        symbols = set(Cubin(cubin).symbols) - {""}
        variables = [
            {"Symbol": name, "IsConstant": False, "RecordedAt": each["Address"]}
            for each in self.buffers[capture]
            if (name := each["Variable"]) in symbols
        ]
        return {
            "CubinPath": str(cubin),
            "Symbol": self.kernel,
            "Variables": variables,
            "AddedDynamicShared": 0,
        }

    def compare(
        self, capture: str, first: Path, second: Path, *, as_recorded: bool = False
    ) -> str:
        """Returns `same`, `differs`, `faults`, or why the GPU gave no verdict.

        With `as_recorded`, the first must also write what the program wrote.
        """
        request = {
            "Does": COMPARE,
            "CaptureId": capture,
            "Images": [self.image(first, capture), self.image(second, capture)],
            "SecondsPerRun": SECONDS_PER_RUN,
            "Regions": [],
            "Allowed": {"Relative": 0, "Absolute": 0},
            "ChecksRecording": as_recorded,
            "Repeats": 0,
        }
        for _ in range(MOST_STARTS):
            try:
                reply = self.exchange(request)
            except (OSError, json.JSONDecodeError):
                self.close()
                return "the replayer stopped answering"
            if reply["Failed"] != ADDRESSES_TAKEN:
                break
        if reply["Failed"]:
            message = str(reply["Message"])
            return "faults" if any(each in message for each in FAULTS) else message
        if reply["Differences"]:
            return "differs"
        if as_recorded and not reply["MatchesRecording"]:
            return "it does not write what the recorded program wrote"
        return "same"
