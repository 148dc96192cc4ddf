from scene import edited, named, refactorings, start, until, write

text = "__global__ void k(float *o) {\n  float x = o[0];\n  o[1] = x * GAIN;\n}\n"
file = write("k.cu", text)
write(".regtrim.yaml", "flags: [-DGAIN=2]\npasses: [const]\n")


def methods(editor):
    return {each.get("method") for each in editor.unclaimed}


# It refuses each token for progress, shows plain text, and takes only commands.
plain = {
    "window": {"workDoneProgress": True},
    "textDocument": {"hover": {"contentFormat": ["plaintext", "markdown"]}},
}
editor = start("--no-auto-search", capabilities=plain)
editor.refuses_requests = True
editor.open(file)
assert editor.about("codeLens", file)
assert editor.about("codeLens", file.with_name("closed.cu")) is None
editor.about("inlayHint", file, 0, 9)
hover = until(lambda: editor.about("hover", file))["contents"]
assert hover["kind"] == "plaintext" and "registers" in hover["value"], hover
assert "**" not in hover["value"] and "&#" not in hover["value"], hover
commands = refactorings(editor, file, "void k")
assert all(isinstance(each["command"], str) for each in commands), commands
command = named(commands, "Put const")
assert editor.response(editor.run(command["command"], *command["arguments"]))["result"]
assert "error" in editor.response(editor.run("regtrim.apply", *command["arguments"]))
assert editor.quit() == 0
assert "window/workDoneProgress/create" in methods(editor)
assert not methods(editor) & {"$/progress", "workspace/applyEdit"}, editor.unclaimed

# It takes actions, but neither resolves them nor lets a server apply edits.
literals = {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}
editor = start(
    "--no-auto-search", capabilities={"textDocument": {"codeAction": literals}}
)
editor.open(file)
action = named(refactorings(editor, file, "void k"), "Put const")
assert "isPreferred" not in action and "command" not in action, action
(edits,) = action["edit"]["changes"].values()
assert "const float x" in edited(text, edits), edits
assert editor.quit() == 0
