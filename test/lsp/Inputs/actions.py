import re

from scene import (
    edited,
    named,
    path_of,
    refactorings,
    registers_by_nvcc,
    start,
    until,
    write,
)

write(".regtrim.yaml", "passes: [const, restrict, bounds]\n")
helper = "__device__ float twice(float x) {\n  float y = x + x; // é𝛼\n  return y;\n}\n"
header = write("twice.cuh", helper)
text = (
    '#include "twice.cuh"\r\n'
    "__global__ void first(float *p) {\r\n"
    "  /* 𝛼 */ int i = threadIdx.x;\r\n"
    "  p[i] = twice(p[i]);\r\n"
    "}\r\n"
    "__global__ void second(float *p, int *q) { int j = blockIdx.x; p[j] = *q; }"
)
file = write("two.cu", "")
editor = start("--no-auto-search")
editor.open(file, text)


def is_refused(action):
    response = editor.response(editor.begin("codeAction/resolve", action))
    return "have changed" in response.get("error", {}).get("message", "")


# A pass edits the function at the cursor alone, and the title is nvcc's count.
actions = refactorings(editor, file, "p[i] =")
assert not any("restrict" in each["title"] for each in actions), actions
action = named(actions, "Put const")
assert "edit" not in action
(change,) = editor.ask("codeAction/resolve", action)["edit"]["documentChanges"]
assert change["textDocument"] == {"uri": file.as_uri(), "version": 1}
after = edited(text, change["edits"])
assert after == text.replace("int i", "const int i"), after
only_first = write("after.cu", after.split("__global__ void second")[0])
assert int(re.search(r"-> (\d+) reg", action["title"])[1]) == registers_by_nvcc(
    only_first
)
only_first.unlink()
assert editor.about("codeAction", file, 0) == []

# Any editor gets a preview: a diff to open, and a question.
preview = named(actions, "Preview: Put const")["command"]
editor.run(preview["command"], preview["arguments"][0])
shown = editor.claim(lambda each: each.get("method") == "window/showDocument")
assert "+  /* 𝛼 */ const int i" in path_of(shown["params"]["uri"]).read_text()
question = editor.claim(lambda each: each.get("method") == "window/showMessageRequest")
editor.send({"id": question["id"], "result": {"title": "Apply"}})
applied = editor.claim(lambda each: each.get("method") == "workspace/applyEdit")
assert applied["params"]["edit"]["documentChanges"] == [change]

# No edit is given for an older version, even when the text is back.
editor.change(file, text + "\n")
editor.change(file, text)
assert is_refused(action)
assert "error" in editor.response(editor.run("regtrim.apply", action["data"]))

# Nor after a header has changed on disk, or in another buffer.
action = named(refactorings(editor, file, "p[i] ="), "Put const")
header.write_text(helper + "\n")
assert is_refused(action)
action = named(refactorings(editor, file, "p[i] ="), "Put const")
editor.open(header, helper)
assert is_refused(action)
assert editor.quit() == 0

# A helper in a header is measured in the kernels that run it. Asking starts that.
file.write_text(text)
editor = start(
    "--allow", "assumptions", capabilities={"workspace": {"applyEdit": True}}
)
editor.open(header, helper)
until(lambda: "Put const" in str(editor.about("codeAction", header, 1)))
command = named(editor.about("codeAction", header, 1), "Put const")
editor.run(command["command"], command["arguments"][0])
applied = editor.claim(lambda each: each.get("method") == "workspace/applyEdit")
(edits,) = applied["params"]["edit"]["changes"].values()
assert edited(helper, edits) == helper.replace("float y", "const float y").replace(
    "(float x", "(const float x"
), edits
editor.open(file)
assert named(refactorings(editor, file, "second"), "Put __restrict__")[
    "title"
].endswith("rests on assumptions")
assert editor.quit() == 0
