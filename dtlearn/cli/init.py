"""Copy the workbook to a folder.

Files that are already there are never overwritten. To get a fresh copy of one, rename or delete it
and run this again.
"""

import argparse
from collections.abc import Mapping
from pathlib import Path

from dtlearn import workbook
from dtlearn.drawing.wording import plural


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the command's arguments."""
    parser.add_argument("folder", metavar="DIR", type=Path, help="made if it does not exist")


def copy_workbook(folder: Path, extra: Mapping[Path, bytes] | None = None) -> None:
    """Hand out the workbook into folder, and say what was added and what was kept."""
    handout = workbook.hand_out(folder, extra)
    print(f"The workbook is in {folder}: {plural(len(handout.added), 'file')} added.")
    for name in handout.edited:
        print(f"Kept your version of {name.as_posix()}")


def run(args: argparse.Namespace) -> None:
    """Copy the workbook."""
    copy_workbook(args.folder.expanduser())
