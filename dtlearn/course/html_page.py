"""The shell of every HTML file that the course writes."""

from collections.abc import Iterable
from html import escape

ALLOWED = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def html_page(title: str, style: str, parts: Iterable[str]) -> bytes:
    """A page that needs no other file, and on which no script can run."""
    head = (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        f'<meta http-equiv="Content-Security-Policy" content="{ALLOWED}">'
        f"<title>{escape(title)}</title><style>{style}</style>"
    )
    return "\n".join([head, *parts, "</html>\n"]).encode("utf-8", errors="replace")
