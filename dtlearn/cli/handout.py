"""Make the students' copy of a sheet that you have edited or written.

The master is tried first: its solutions must get full marks, and a blank copy none.
"""

import argparse
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("master", type=Path, metavar="MASTER", help="the notebook with answers")
    parser.add_argument("--out", type=Path, required=True, metavar="FILE", help="a new notebook")


def run(args: argparse.Namespace) -> None:
    from dtlearn.course.audit import write_handout

    if args.out.exists():
        raise ValueError(f"{args.out} already exists. Delete it, or choose another name.")
    print(f"Wrote {args.out}: {write_handout(args.master, args.out)}.")
