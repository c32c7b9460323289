"""The bytes and the text of a file, from a path, an open file or an upload."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from dtlearn.data import limits
from dtlearn.data.options import option


def name_and_bytes(source: Any) -> tuple[str, bytes]:
    """The name (it may be empty) and the contents of a path, open file, upload or bytes."""
    if isinstance(source, str | os.PathLike):
        if "://" in str(source):
            raise ValueError(f"{source} is a web address. Download the file, then give its path.")
        with Path(source).expanduser().open("rb") as file:
            limits.check_bytes(os.fstat(file.fileno()).st_size)
            return name_and_bytes(file)
    if isinstance(source, Mapping) and "content" in source:  # one file of a FileUpload's value
        name, content = source.get("name", ""), source["content"]
    elif isinstance(source, bytes | bytearray | memoryview):
        name, content = "", source
    elif hasattr(source, "read"):
        name, content = getattr(source, "name", ""), _read_to_limit(source)
    else:
        raise TypeError(
            f"Give a path, an open file, bytes or one uploaded file, not {type(source).__name__}."
        )
    limits.check_bytes(len(content))
    return Path(str(name)).name, bytes(content)


def decoded(content: bytes, encoding: str | None, notes: list[str]) -> str:
    """The text in `content`, with Unix line ends."""
    import chardet

    era = chardet.EncodingEra.MODERN_WEB  # DOS and old Mac code pages only add wrong guesses
    found = (
        encoding
        or chardet.detect(content, encoding_era=era, max_bytes=limits.MAX_BYTES)["encoding"]
    )
    if found is None:
        raise ValueError(
            "This is not a CSV, TSV, Excel or ARFF file. If it is packed, unpack it; if it is "
            f"text after all, name its encoding, as in {option('encoding', 'utf-8')}."
        )
    try:
        text = content.decode(found)
    except LookupError:
        raise ValueError(f"There is no encoding called {found!r}.") from None
    except UnicodeError:
        raise ValueError(
            f"The text is not {found}. Name its encoding, as in {option('encoding', 'cp1250')}."
        ) from None
    if not encoding and not found.lower().startswith(("ascii", "utf")):
        notes.append(
            f"The encoding was guessed to be {found}. If letters look wrong, "
            f"name the right one, as in {option('encoding', 'cp1250')}."
        )
    return text.lstrip("\ufeff").replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def _read_to_limit(file: Any) -> bytes:
    """Read in pieces, as a pipe does not tell its size."""
    pieces, size = [], 0
    while piece := file.read(1 << 24):
        pieces.append(piece.encode("utf-8") if isinstance(piece, str) else piece)
        size += len(piece)
        limits.check_bytes(size)
    return b"".join(pieces)
