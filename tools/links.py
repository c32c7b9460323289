"""Find the links that lead nowhere, in Markdown files, notebooks and web pages."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

import mistune
import nbformat
from bs4 import BeautifulSoup

PAGES = (".html", ".md", ".ipynb")


class Page(NamedTuple):
    """Where a page's links and pictures point, and the anchors that it offers."""

    links: list[str]
    anchors: set[str]


def heading_anchors(headings: Iterable[str]) -> Iterator[str]:
    """The anchors that GitHub gives to a file's headings."""
    seen: Counter[str] = Counter()
    for heading in headings:
        anchor = re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def read_page(path: Path) -> Page:
    """The links and anchors of a web page, a Markdown file, or a notebook's text cells."""
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".ipynb":
        cells = nbformat.reads(text, as_version=4).cells
        text = "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    is_html = path.suffix == ".html"
    soup = BeautifulSoup(text if is_html else str(mistune.html(text)), "html.parser")
    anchors = {str(tag["id"]) for tag in soup.select("[id]")}
    if not is_html:
        anchors.update(heading_anchors(tag.text for tag in soup.select("h1, h2, h3, h4, h5, h6")))
    links = [str(tag[key]) for key in ("href", "src") for tag in soup.select(f"[{key}]")]
    return Page(links, anchors)


def broken_links(pages: Iterable[Path], root: Path) -> list[str]:
    """A line for each link of the pages that finds no file within root, or no such anchor."""
    read, root = cache(read_page), root.resolve()
    faults = []
    for page in map(Path.resolve, pages):
        for link in dict.fromkeys(read(page).links):
            url = urlsplit(link)
            if url.scheme or url.netloc:
                continue
            target = (page.parent / unquote(url.path)).resolve() if url.path else page
            anchor = unquote(url.fragment)
            if not (target.is_relative_to(root) and target.exists()):
                faults.append(f"{page.relative_to(root).as_posix()}: no file for {link}")
            elif anchor and target.suffix in PAGES and anchor not in read(target).anchors:
                faults.append(f"{page.relative_to(root).as_posix()}: no anchor for {link}")
    return faults
