"""How the plain Python functions of this package come to run as machine code.

A function marked `@compilable` stays an ordinary function: call it, read it, edit it. When a
kernel calls it, Numba compiles that very source. Kernels are kept on disk between runs.
"""

import hashlib
import math
import os
import sys
import time
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import overload

Function = TypeVar("Function", bound=Callable[..., Any])

# Division by zero is guarded where it can happen, so Numba need not check each division.
# Inlining makes the small functions cost nothing.
OPTIONS: Any = {"error_model": "numpy", "forceinline": True}


def compile_as(function: Function, source: Callable[..., Any], makes_arrays: bool) -> Function:
    """Return `function`, which kernels will replace with the compiled `source`."""
    options: Any = OPTIONS | {"_nrt": makes_arrays}
    overload(function, jit_options=options, strict=False)(lambda *arguments: source)
    return function


def compilable(function: Function) -> Function:
    """Return `function` unchanged, and let kernels call it."""
    return compile_as(function, function, makes_arrays=True)


def inner_loop(function: Function) -> Function:
    """`compilable`, for a function that neither makes nor returns an array.

    Numba then need not count references to arrays, which would cost more than the arithmetic.
    """
    return compile_as(function, function, makes_arrays=False)


def _fingerprint() -> str:
    """A digest of the source files that hold compiled code."""
    package = Path(__file__).parent
    layers = ("measures", "nodes", "growing")
    sources = [
        path.read_bytes() for name in layers for path in sorted(package.glob(f"{name}/*.py"))
    ]
    compiled = [source for source in sources if b"dtlearn.compiling" in source]
    return hashlib.sha256(b"".join([Path(__file__).read_bytes(), *compiled])).hexdigest()[:10]


# Numba notices an edit only to a kernel's own file. Naming each kernel after all the source
# means that an edit to `entropy`, or to anything else it calls, is compiled afresh.
FINGERPRINT = _fingerprint()


def kernel(function: Function, variant: str = "") -> Function:
    """The compiled form of `function`; `variant` tells closures of one function apart."""
    assert isinstance(function, types.FunctionType)
    function.__qualname__ = f"{function.__name__}{variant}_{FINGERPRINT}"
    return cast(Function, numba.njit(function, cache=True, nogil=not variant, **OPTIONS))


class _CompilingNotice(event.Listener):
    """Says why the first tree of a kind takes a few seconds, unless DTLEARN_QUIET is set."""

    NOTICE = "Compiling dtlearn's inner loops for this kind of tree: a few seconds, this once."
    last_busy = -math.inf

    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__qualname__.endswith(FINGERPRINT):
            if time.monotonic() > self.last_busy + 10 and not os.environ.get("DTLEARN_QUIET"):
                # A notebook would show standard error in red, as if something were wrong.
                in_notebook = type(sys.stdout).__module__.startswith("ipykernel")
                print(self.NOTICE, file=sys.stdout if in_notebook else sys.stderr, flush=True)
            self.last_busy = time.monotonic()

    def on_end(self, ended: event.Event) -> None:
        """Nothing to say."""


event.register("numba:compile", _CompilingNotice())
