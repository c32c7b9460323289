"""Finding each student's files in a folder or a zip. Nothing is unpacked, and nothing changed."""

import contextlib
import io
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple, NoReturn

MAX_MEGABYTES = 20  # in one notebook, or one student's zip
MAX_NOTEBOOKS = 100  # from one student
HANDED_IN = (".zip", ".pdf", ".html", ".py", ".doc", ".docx")  # if not a notebook, still a student
CLUTTER = (".", "__MACOSX", "__pycache__")
UNREADABLE = (OSError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)


class Unmarkable(Exception):
    """A submission that gets a status and no score."""

    def __init__(self, status: str, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class File(NamedTuple):
    """A file in a folder or in a zip."""

    path: PurePosixPath
    open: Callable[[], Any]  # gives a stream of bytes

    def read(self) -> bytes:
        try:
            with self.open() as stream:
                content = stream.read((MAX_MEGABYTES << 20) + 1)
        except UNREADABLE as error:
            raise Unmarkable("corrupt", f"{self.path.name} cannot be read: {error}") from None
        if len(content) > MAX_MEGABYTES << 20:
            reason = f"{self.path.name} is over {MAX_MEGABYTES} MB. Clear its outputs."
            raise Unmarkable("too_large", reason)
        return content

    @property
    def is_notebook(self) -> bool:
        """Browsers and mail programs add to a notebook's name, or change its ending."""
        return ".ipynb" in self.path.name.lower() or self.path.suffix.lower() in ("", ".json")


def is_clutter(path: PurePosixPath) -> bool:
    """Was this left by Jupyter or by an operating system?"""
    return not path.parts or any(p.startswith(CLUTTER) and p != ".." for p in path.parts)


def printable(name: str) -> PurePosixPath:
    """A path that can be written to any report, whatever bytes its name had."""
    text = "".join(letter if letter.isprintable() else "_" for letter in name.replace("\xa0", " "))
    return PurePosixPath(text.replace("\\", "/").lstrip("/"))


def in_zip(archive: zipfile.ZipFile) -> list[File]:
    entries = [entry for entry in archive.infolist() if not entry.is_dir()]
    files = [File(printable(entry.filename), partial(archive.open, entry)) for entry in entries]
    return [file for file in files if not is_clutter(file.path)]


def refuse_link() -> NoReturn:
    raise OSError("it is a link or a device, not an ordinary file")


def in_folder(folder: Path, paths: Iterator[Path]) -> list[File]:
    """The files at these paths. A link is not followed: it could lead to the solutions."""
    files = []
    for path in sorted(paths):
        name = printable(path.relative_to(folder).as_posix())
        if path.is_symlink() or not (path.is_file() or path.is_dir()):
            files.append(File(name, refuse_link))
        elif path.is_file():
            files.append(File(name, partial(path.open, "rb")))
        elif not any(path.iterdir()):  # a student's folder with nothing in it
            files.append(File(name / "nothing.txt", io.BytesIO))
    return [file for file in files if not is_clutter(file.path)]


def unwrapped(files: list[File], *, zipped: bool) -> list[File]:
    """The files without any folder that wraps the whole export, as opposed to one student's."""
    while len({file.path.parts[0] for file in files}) == 1:
        depth = min(len(file.path.parts) for file in files)
        alone = sum(file.is_notebook for file in files) < 2 and (depth == 2 or not zipped)
        if depth == 1 or alone or any(file.path.parts[1] == "exercises" for file in files):
            break
        files = [file._replace(path=PurePosixPath(*file.path.parts[1:])) for file in files]
    return files


@contextlib.contextmanager
def opened(place: Path) -> Iterator[list[File]]:
    """The files in a folder or a zip, or the one notebook at `place`."""
    if place.is_dir():
        yield unwrapped(in_folder(place, place.rglob("*")), zipped=False)
    elif not place.exists():
        raise ValueError(f"There is no folder or zip called {place}.")
    elif place.suffix.lower() == ".ipynb":
        yield in_folder(place.parent, iter([place]))
    else:
        try:
            archive = zipfile.ZipFile(place)
        except zipfile.BadZipFile:
            raise ValueError(f"{place} is not a folder, a zip or a notebook.") from None
        with archive:
            yield unwrapped(in_zip(archive), zipped=True)


def by_student(files: list[File]) -> tuple[dict[str, list[File]], list[str]]:
    """Each student's files, and the names of the loose files that are no one's work."""
    students, ignored = defaultdict(list), []
    for file in files:
        name = file.path.name
        if len(file.path.parts) > 1:
            students[file.path.parts[0]].append(file)
        elif (end := name.lower().find(".ipynb")) > 0:
            students[name[:end]].append(file)
        elif name != "index.html" and (file.is_notebook or file.path.suffix.lower() in HANDED_IN):
            students[file.path.stem].append(file)
        else:
            ignored.append(name)
    return dict(sorted(students.items())), ignored


def notebooks_among(files: list[File]) -> list[File]:
    """A student's notebooks, with those in the student's own zip."""
    found = list(files)
    for file in files:
        if file.path.suffix.lower() == ".zip":
            try:
                found += in_zip(zipfile.ZipFile(io.BytesIO(file.read())))
            except UNREADABLE as error:
                raise Unmarkable("corrupt", f"{file.path.name} cannot be opened: {error}") from None
    notebooks = [file for file in found if file.is_notebook and file.path.suffix.lower() != ".zip"]
    if not notebooks:
        raise Unmarkable("no_notebook", "No notebook (.ipynb) was handed in.")
    if len(notebooks) > MAX_NOTEBOOKS:
        raise Unmarkable("too_large", f"More than {MAX_NOTEBOOKS} notebooks were handed in.")
    return notebooks
