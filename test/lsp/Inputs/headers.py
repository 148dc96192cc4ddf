import json

from scene import (
    counts,
    faults,
    folder,
    heavy,
    registers_by_nvcc,
    start,
    titles,
    until,
    write,
)

small, large = heavy("step", 8), heavy("step", 48)
header = write("include/step.cuh", small)
# Reached through `..` from a directory that holds nothing unsaved.
write("include/detail/all.h", '#include "../step.cuh"\n')
main = write("src/main.cu", '#include "detail/all.h"\n')
write("src/more.cuh", heavy("more", 2))
write(
    "src/launch.cu",
    "__global__ void step(float *, int);\nvoid go() { step<<<1, 96>>>(0, 1); }\n",
)
commands = [
    {
        "directory": str(folder / "src"),
        "file": name,
        "arguments": ["nvcc", "-I../include", "-c", name],
    }
    for name in ("main.cu", "launch.cu")
]
write("build/compile_commands.json", json.dumps(commands))
expected = [registers_by_nvcc(write("alone.cu", each)) for each in (small, large)]
assert expected[0] < expected[1]

editor = start("--no-auto-search", database=True)
editor.open(header)
assert counts(editor, header) == expected[:1]
editor.change(header, large)
assert counts(editor, header) == expected[1:]
# The first figures are of its own unit. The launch is in another.
faults(editor, header)
assert "assuming" not in titles(editor, header)[0]

# An unsaved #include finds a file that the saved text does not read.
own = '#include "more.cuh"\n__global__ void own(float *p) { p[SLOT] = 1; }\n'
editor.open(main, main.read_text() + own)
assert "SLOT" in faults(editor, main)[0]["message"]
editor.change(header, "#define SLOT 1\n" + large)
assert len(counts(editor, main)) == 1

# Closing the header gives up its unsaved text.
editor.notify("textDocument/didClose", {"textDocument": {"uri": header.as_uri()}})
until(lambda: "SLOT" in str(faults(editor, main)))
header.write_text("#define SLOT 2\n")
assert len(counts(editor, main)) == 1

# An absolute path would give the saved text's figures.
editor.open(header, "#define SLOT 3\n")
editor.change(main, f'#include "{header}"\n' + own)
assert "save '" in faults(editor, main)[0]["message"]
assert editor.quit() == 0

# With no database, a template is compiled through the sources beside it.
header = write(
    "loose/fill.h", "template <class T> __global__ void fill(T *p) { *p = 1; }\n"
)
write(
    "loose/use.cu",
    '#include "fill.h"\nvoid go(int *i, char *c) { fill<<<1, 1>>>(i); fill<<<1, 1>>>(c); }\n',
)
editor = start("--no-auto-search")
editor.open(header)
assert faults(editor, header) == []
assert sorted(each.split(":")[0] for each in titles(editor, header)) == [
    "fill<char>",
    "fill<int>",
]
assert editor.quit() == 0
