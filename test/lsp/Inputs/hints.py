from scene import heavy, start, write

file = write("hints.cu", heavy("wide", 4))
# This editor cannot be told to ask again, so its answers wait.
editor = start(capabilities={})
editor.open(file, "\n\n" + heavy("wide", 40).replace(";\n", "; // 𝛼\n"))
hints = {
    each["position"]["line"]: each for each in editor.about("inlayHint", file, 0, 999)
}
(peak,) = [each for each in hints.values() if "peak" in each["label"]]
assert int(peak["label"].split()[0]) > 40, peak
line = peak["position"]["line"]
assert editor.line_of(file, "v0 =") <= line <= editor.line_of(file, "= v39;"), peak
assert peak["position"]["character"] == len(editor.texts[file].split("\n")[line]) + 1
assert int(hints[max(hints)]["label"].split()[0]) < 10, hints
assert "live" in editor.about("hover", file, 2)["contents"]["value"]
assert len(editor.about("inlayHint", file, line, line)) == 1
assert editor.quit() == 0
