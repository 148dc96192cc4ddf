from scene import faults, start, write

editor = start("--nvcc", "/nonexistent/nvcc")


def framed(body, length=None):
    editor.write(b"Content-Length: %d\r\n\r\n%s" % (length or len(body), body))


def code_of(method, params):
    return editor.response(editor.begin(method, params))["error"]["code"]


for body, length, code in [
    (b"{", None, -32700),
    (b"\xff\xfe", None, -32700),
    (b"[" * 5_000_000, None, -32700),
    (b'{"id":1,"method":"shutdown"}', 9, -32700),
    (b'{"id":1,', 10**12, -32700),
    (b"[]", None, -32600),
    (b"null", None, -32600),
    (b'{"id":{},"method":"shutdown"}', None, -32600),
    (b'{"method":7}', None, -32600),
]:
    framed(body, length)
    assert code_of("no/such", {}) == -32601
    assert editor.response(None)["error"]["code"] == code, body[:40]
editor.write(b"stray output\r\n\r\nContent-Length: -5\r\n\r\n")
framed(b'{"id":"unasked","result":1}')
assert code_of("initialize", {}) == -32600

file = write("k.cu", "__global__ void k() {}\n")
item = {"uri": file.as_uri()}
assert editor.about("codeLens", file) is None
editor.open(file)
assert "/nonexistent/nvcc" in faults(editor, file)[0]["message"]
for junk in (None, 5, [], {"textDocument": 1}, {"textDocument": {"uri": 1, "text": 2}}):
    for method in ("didOpen", "didChange", "didSave", "didClose"):
        editor.notify(f"textDocument/{method}", junk)
    editor.notify("$/cancelRequest", junk)
    assert code_of("textDocument/hover", junk) == -32602
    assert code_of("workspace/executeCommand", junk) == -32602
backwards = {"start": {"line": 1, "character": 0}, "end": {"line": -4, "character": 0}}
for changes in (
    3,
    [3],
    [{"text": "x", "range": 1}],
    [{"text": "x", "range": backwards}],
):
    editor.notify(
        "textDocument/didChange", {"textDocument": item, "contentChanges": changes}
    )
assert code_of("textDocument/codeAction", {"textDocument": item}) == -32602
assert editor.about("hover", file, 2**31 - 1) is None
assert editor.about("codeAction", file, -1) == []
search = editor.run("regtrim.search", {**item, "line": 0})
assert "could not be measured" in editor.response(search)["error"]["message"]
for uri in ("untitled:1", "file:", "file:///%00%zz", "file:///"):
    other = {"uri": uri, "languageId": "cuda", "text": "x"}
    editor.notify("textDocument/didOpen", {"textDocument": other})
    assert editor.ask("textDocument/codeLens", {"textDocument": other}) == []

editor.ask("shutdown", {})
assert code_of("textDocument/codeLens", {"textDocument": item}) == -32600
editor.notify("exit", {})
assert editor.server.wait() == 0
