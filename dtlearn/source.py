"""Show the source of the functions that a chapter teaches."""

import inspect
import textwrap
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

PACKAGE = Path(__file__).resolve().parent
# An untrusted notebook drops style sheets, and the theme may be dark: so every colour is inline.
BOX = "border:1px solid #d0d7de; border-radius:4px; margin:4px 0; background-color:#ffffff"
TITLE = "padding:3px 10px; font-size:13px; color:#4b5560; background-color:#eef1f4"
CODE = "margin:0; padding:8px 10px; font-size:13px; color:#1f2328; background-color:#ffffff"


def home_of(function: Callable[..., Any]) -> str:
    """The file that defines function, as a path from the package's parent folder."""
    path = Path(inspect.getfile(function)).resolve()
    if path.is_relative_to(PACKAGE):
        return path.relative_to(PACKAGE.parent).as_posix()
    return "your own code" if function.__module__ == "__main__" else function.__module__


@dataclass(frozen=True, repr=False)
class Listing:
    """Source code by the file that it comes from. It displays itself in a notebook."""

    files: dict[str, str]

    def __repr__(self) -> str:
        return "\n\n".join(f"# {path}\n{code}" for path, code in self.files.items())

    def _repr_html_(self) -> str:
        formatter = HtmlFormatter(noclasses=True, nowrap=True, style="xcode")
        return "".join(
            f'<div style="{BOX}"><div style="{TITLE}">{escape(path)}</div>'
            f'<pre style="{CODE}">{highlight(code, PythonLexer(), formatter)}</pre></div>'
            for path, code in self.files.items()
        )


def show_source(*functions: Callable[..., Any]) -> Listing:
    """The source of functions (or classes), exactly as it runs. Make it a cell's last line."""
    if not functions:
        raise ValueError("show_source needs a function to show, as in show_source(entropy)")
    files: dict[str, list[str]] = {}
    for function in functions:
        try:
            plain = inspect.unwrap(function)  # a compiled kernel wraps its Python source
            code = textwrap.dedent(inspect.getsource(plain)).rstrip()
        except (TypeError, OSError) as error:
            raise ValueError(f"{function!r} is not a function with Python source") from error
        files.setdefault(home_of(plain), []).append(code)
    return Listing({path: "\n\n\n".join(codes) for path, codes in files.items()})
