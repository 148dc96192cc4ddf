"""Checks that the manual's links lead somewhere, and that each pass has its page."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from known_passes import known_passes


def prose_of(page: Path) -> str:
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def anchors_of(page: Path) -> list[str]:
    """The anchors that GitHub makes of the page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose_of(page))
    return [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]


def broken_links(page: Path) -> Iterator[str]:
    text = re.sub(r"`[^`]*`", "", prose_of(page))
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", text):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            yield f"{page}: the link to {link} leads nowhere"


def gaps_in_pass_pages(folder: Path) -> Iterator[str]:
    passes = list(known_passes())
    index = folder / "README.md"
    if re.findall(r"(?m)^\| \[`.*?`\]\((.*?)\.md\)", prose_of(index)) != passes:
        yield f"{index}: the table must list, in this order: {', '.join(passes)}"
    for name in passes:
        page = folder / f"{name}.md"
        if not page.exists():
            yield f"{page}: the pass has no page"
            continue
        for variant in known_passes()[name].variants:
            if f"`{variant}`" not in prose_of(page):
                yield f"{page}: the variant `{variant}` is not described"


root = Path(sys.argv[1]).resolve()
pages = [*root.glob("*.md"), *root.glob("docs/**/*.md")]
pages += [*root.glob("test/*/README.md"), *root.glob("tools/*/README.md")]
problems = {each for page in pages for each in broken_links(page)}
problems.update(gaps_in_pass_pages(root / "docs/passes"))
if problems:
    sys.exit("\n".join(sorted(problems)))
