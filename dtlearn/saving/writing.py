"""Putting a tree on disk without ever leaving half a file."""

import os
import shutil
import uuid
from pathlib import Path

from dtlearn.saving.document import Parts, read, written


def save(parts: Parts, path: str | os.PathLike[str]) -> None:
    """Write a tree to `path`. An old file is only replaced by one that is known to load."""
    content = written(parts)
    read(content, "The tree cannot be saved: its file")
    write_atomically(content, Path(path).expanduser().resolve())


def write_atomically(content: bytes, path: Path) -> None:
    """Write a draft beside `path`, then rename it: a reader sees the old file or the new one."""
    if not path.parent.is_dir():
        raise FileNotFoundError(f"There is no folder {path.parent} to save {path.name} in.")
    if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
        raise PermissionError(f"{path} is a folder or a read-only file. Choose another name.")
    draft = path.with_name(f".dtlearn-{uuid.uuid4().hex}.tmp")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
