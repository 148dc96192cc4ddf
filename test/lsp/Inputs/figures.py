from scene import counts, faults, heavy, registers_by_nvcc, start, titles, until, write

text = "/* é𝛼 */ " + heavy("wide", 80) + "void go() { wide<<<1, 1024>>>(0, 1); }\n"
file = write("wide.cu", text)
editor = start("--no-auto-search")
editor.open(file)

# A launch that cannot start is marked on the name, in UTF-16 columns.
(launch,) = faults(editor, file)
assert (launch["code"], launch["severity"]) == ("launch", 1), launch
assert launch["range"]["start"] == {"line": 0, "character": 26}, launch
assert launch["range"]["end"] == {"line": 0, "character": 30}, launch
registers = registers_by_nvcc(file)
(title,) = titles(editor, file)
assert title.startswith(f"{registers} registers, occupancy"), title
assert str(registers) in editor.about("hover", file)["contents"]["value"]

# Half-typed: the error is on its line, and the lens moves and claims nothing.
editor.change(file, "\n\n" + text.replace("__syncthreads();", "__syncthreads(;"))
(error,) = faults(editor, file)
assert error["code"] == "not-measured" and "tree" not in error["message"], error
assert error["range"]["start"]["line"] == editor.line_of(file, "__sync"), error
assert titles(editor, file) == ["out of date: " + title]
assert editor.about("hover", file, 2) is None
editor.change(file, '#include "\n' + text)
assert faults(editor, file)[0]["code"] == "not-measured"

# Unsaved text is what counts.
editor.change(file, text.replace("void wide", "void __launch_bounds__(1024) wide"))
found = {each["code"]: each for each in faults(editor, file)}
assert found.keys() == {"spills", "stack"} and found["spills"]["severity"] == 2, found
assert titles(editor, file)[0].startswith("64 registers, occupancy 50%, ")
assert file.read_text() == text

# The settings are seen to change on disk.
write(
    ".regtrim.yaml",
    "kernels:\n  wide:\n    max-regs: 40\ncheck:\n  rules:\n    stack: off\n",
)
found = {each["code"]: each["message"] for each in faults(editor, file)}
assert found.keys() == {"spills", "budget"}, found
assert "64 registers, over its budget of 40" in found["budget"]

# A worker has nothing to do for plain C++, or for a buffer that has no file.
plain = write("plain.cpp", "int main() {}\n")
editor.open(plain)
new = file.with_name("new.cu")
editor.open(new, heavy("fresh", 4))
assert "save the file once" in faults(editor, new)[0]["message"]
new.write_text(editor.texts[new])
editor.notify("textDocument/didSave", {"textDocument": {"uri": new.as_uri()}})
assert counts(editor, new) == [registers_by_nvcc(new)]
assert titles(editor, plain) == []

editor.notify("textDocument/didClose", {"textDocument": {"uri": file.as_uri()}})
until(lambda: faults(editor, file) == [])
assert editor.quit() == 0
