"""Set-up shared by every test."""

import shutil

import pytest


def pytest_runtest_setup(item):
    """Skip a test marked `needs("program")` where that program is not installed."""
    for marker in item.iter_markers("needs"):
        for program in marker.args:
            if shutil.which(program) is None:
                pytest.skip(f"needs the program {program}, which is not on the PATH")
