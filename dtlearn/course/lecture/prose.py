"""Sorting a chapter's Markdown into what the class sees and what the lecturer says."""

import re
from collections.abc import Iterator

BLOCK = re.compile(
    r"^```.*?^```|^<details.*?</details>|^\$\$.*?\$\$[^\n]*|^#+ [^\n]*|\S.*?(?=\n\s*\n|\n#+ |\Z)",
    re.M | re.S,
)
STARTS = {
    "heading": r"#+ ",
    "formula": r"\$\$",
    "table": r"\|",
    "quote": r">",
    "code": r"```",
    "answer": r"<details",
    "picture": r"!\[|<img",
    "question": r"\*\*\d+\.",
    "list": r"[-*] |\d+\. ",
}
SHORT, SHORT_ITEM = 130, 230  # the longest paragraph, and item of a list, that a slide takes


def kind_of(block: str) -> str:
    """A key of STARTS, or "paragraph"."""
    return next((kind for kind, start in STARTS.items() if re.match(start, block)), "paragraph")


def as_read(markdown: str) -> str:
    """Roughly the characters that a reader sees."""
    text = re.sub(r"\]\([^)]*\)|</?(details|summary)>", "", markdown)
    return re.sub(r"[*`$>{}\[_^]", "", re.sub(r"\\(text|[a-z]?frac)|\\([a-zA-Z])+", r"\2", text))


def blocks_of(markdown: str) -> list[str]:
    """The headings, paragraphs, tables and so on. A question and its answer are one block."""
    blocks: list[str] = []
    for block in BLOCK.findall(markdown.strip()):
        asking = blocks and kind_of(blocks[-1]) == "question" and "</details>" not in blocks[-1]
        if blocks and kind_of(block) != "heading" and (asking or kind_of(block) == "answer"):
            blocks[-1] += f"\n\n{block}"
        else:
            blocks.append(block)
    return blocks


def is_long(block: str) -> bool:
    """Is this prose too long to be read from a slide?"""
    if "<details" in block:
        return False
    if kind_of(block) == "list":
        return any(len(as_read(item)) > SHORT_ITEM for item in block.splitlines())
    return kind_of(block) == "paragraph" and len(as_read(block)) > SHORT


def sorted_blocks(markdown: str) -> Iterator[tuple[str, bool]]:
    """Each block, and whether it is a note. Words that lead into a formula or a list stay by it."""
    blocks = blocks_of(markdown)
    for block, following in zip(blocks, [*blocks[1:], ""]):
        *said, last = re.split(r"(?<=[.?]) (?=[A-Z])", block)
        leads = kind_of(following) in ("formula", "list", "table") and not last.endswith(".")
        whole = all(last.count(mark) % 2 == 0 for mark in ("$", "**", "`"))
        if is_long(block) and leads and whole and not is_long(last) and not is_long(following):
            yield from ((" ".join(said), True), (last, False))
        else:
            yield block, is_long(block)
