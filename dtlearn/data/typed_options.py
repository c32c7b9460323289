"""Reading options as a person types them into a box: `decimal=",", missing=["-999"]`."""

import ast
import re
from dataclasses import fields
from typing import Any

from dtlearn.data.options import Options, listed, quoted

NAMES = [field.name for field in fields(Options) if field.name != "like"]
EXAMPLE = 'Write options as in Python, such as decimal=",", missing=["-999"].'


def parse_options(text: str) -> dict[str, Any]:
    """The options in the text. Values are literals: nothing is run."""
    try:
        call = ast.parse(f"read({text.strip().strip('`')})", mode="eval").body
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name) or call.args:
            raise ValueError(text)
        pairs = [(str(word.arg), ast.literal_eval(word.value)) for word in call.keywords]
    except (SyntaxError, ValueError, TypeError):
        raise ValueError(f"{quoted(text)} is not a list of options. {EXAMPLE}") from None
    options: dict[str, Any] = {}
    for name, value in pairs:
        if name not in NAMES:
            raise ValueError(f"There is no option {name!r}. Choose from {listed(NAMES, most=20)}.")
        if isinstance(value, list) and isinstance(options.get(name), list):
            value = options[name] + [each for each in value if each not in options[name]]
        options[name] = value  # given twice, lists add up and otherwise the later one holds
    return options


def written_options(options: dict[str, Any]) -> str:
    """The options as text that `parse_options` and Python both read."""
    return ", ".join(f"{name}={value!r}" for name, value in options.items())


def options_named_in(message: str) -> list[str]:
    """Each option that a message offers, once."""
    return list(dict.fromkeys(re.findall(rf"`((?:{'|'.join(NAMES)})=[^`]+)`", message)))
