"""Open a notebook in JupyterLab on a 1280-pixel screen, run it, and save screenshots of it all."""

import argparse
from pathlib import Path

from browser import open_notebook


def main() -> None:
    """Save the screenshots that the command line asks for, and print their paths."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebook", type=Path)
    parser.add_argument("folder", type=Path, help="where the screenshots go")
    parser.add_argument("--dark", action="store_true", help="use the dark theme")
    parser.add_argument("--no-run", action="store_true", help="show it as a fresh clone does")
    args = parser.parse_args()
    with open_notebook(args.notebook, dark=args.dark, run=not args.no_run) as lab:
        print(*lab.screenshots(args.folder, args.notebook.stem), sep="\n")


if __name__ == "__main__":
    main()
