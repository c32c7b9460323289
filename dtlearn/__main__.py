"""Make `python -m dtlearn` the same as the `dtlearn` command."""

import sys

from dtlearn.cli import main

if __name__ == "__main__":
    sys.exit(main())
