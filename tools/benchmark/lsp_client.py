"""A small editor, which the language server's benchmark and tests drive."""

import json
import queue
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Message = dict[str, Any]

# What VS Code and Neovim have in common.
MODERN: Message = {
    "workspace": {
        "applyEdit": True,
        "codeLens": {"refreshSupport": True},
        "inlayHint": {"refreshSupport": True},
        "workspaceEdit": {"documentChanges": True},
    },
    "window": {"workDoneProgress": True, "showDocument": {"support": True}},
    "textDocument": {
        "codeAction": {
            "codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}},
            "isPreferredSupport": True,
            "dataSupport": True,
            "disabledSupport": True,
            "resolveSupport": {"properties": ["edit"]},
        },
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "publishDiagnostics": {"versionSupport": True},
    },
}
PATIENCE_SECONDS = 900


class Editor:
    def __init__(self, command: list[str], folder: Path, capabilities: Message) -> None:
        self.server = subprocess.Popen(
            command, cwd=folder, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.texts: dict[Path, str] = {}
        self.versions: dict[Path, int] = {}
        self.unclaimed: list[Message] = []
        self.inbox: queue.Queue[Message | None] = queue.Queue()
        self.count = 0
        self.refuses_requests = False
        threading.Thread(target=self.listen, daemon=True).start()
        self.ask("initialize", {"capabilities": capabilities})
        self.notify("initialized", {})

    def listen(self) -> None:
        assert self.server.stdout
        while header := self.server.stdout.readline():
            self.server.stdout.readline()
            body = self.server.stdout.read(int(header.split(b":")[1]))
            self.inbox.put(json.loads(body))
        self.inbox.put(None)

    def write(self, data: bytes) -> None:
        assert self.server.stdin
        self.server.stdin.write(data)
        self.server.stdin.flush()

    def send(self, message: Message) -> None:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))

    def notify(self, method: str, params: Message) -> None:
        self.send({"method": method, "params": params})

    def begin(self, method: str, params: Message) -> int:
        self.count += 1
        self.send({"id": self.count, "method": method, "params": params})
        return self.count

    def claim(self, wanted: Callable[[Message], bool]) -> Message:
        """Takes the first such message that has come, or waits for one."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        found = next(filter(wanted, self.unclaimed), None)
        while found is None:
            message = self.inbox.get(timeout=max(deadline - time.monotonic(), 0))
            if message is None:
                raise EOFError("the server has ended")
            if message.get("method", "").endswith(("/refresh", "/create")):
                refusal = {"error": {"code": -32603, "message": "refused"}}
                answer = refusal if self.refuses_requests else {"result": None}
                self.send({"id": message["id"], **answer})
            self.unclaimed.append(message)
            found = message if wanted(message) else None
        self.unclaimed.remove(found)
        return found

    def response(self, number: int | None) -> Message:
        return self.claim(lambda each: "method" not in each and each["id"] == number)

    def ask(self, method: str, params: Message) -> Any:
        response = self.response(self.begin(method, params))
        if "error" in response:
            raise RuntimeError(response["error"]["message"])
        return response["result"]

    def progress(self, kind: str, words: str = "") -> str:
        """Waits for such a report, and returns its token."""
        report = self.claim(
            lambda each: (
                each.get("method") == "$/progress"
                and each["params"]["value"]["kind"] == kind
                and words in json.dumps(each["params"])
            )
        )
        return str(report["params"]["token"])

    def open(self, file: Path, text: str | None = None) -> None:
        self.texts[file] = file.read_bytes().decode() if text is None else text
        self.versions[file] = 1
        item = {"uri": file.as_uri(), "version": 1, "text": self.texts[file]}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def change(self, file: Path, text: str) -> None:
        self.texts[file] = text
        self.versions[file] += 1
        item = {"uri": file.as_uri(), "version": self.versions[file]}
        self.notify(
            "textDocument/didChange",
            {"textDocument": item, "contentChanges": [{"text": text}]},
        )

    def line_of(self, file: Path, words: str) -> int:
        return self.texts[file][: self.texts[file].index(words)].count("\n")

    def about(self, topic: str, file: Path, line: int = 0, last: int = 0) -> Any:
        start = {"line": line, "character": 0}
        end = {"line": max(line, last), "character": 0}
        return self.ask(
            f"textDocument/{topic}",
            {
                "textDocument": {"uri": file.as_uri()},
                "position": start,
                "range": {"start": start, "end": end},
                "context": {"diagnostics": []},
            },
        )

    def run(self, command: str, argument: Message) -> int:
        return self.begin(
            "workspace/executeCommand", {"command": command, "arguments": [argument]}
        )

    def quit(self) -> int:
        self.ask("shutdown", {})
        self.notify("exit", {})
        return self.server.wait()
