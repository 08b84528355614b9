"""How the model is compiled.

Compiled code allocates nothing: `Engine` grows the tables between calls. It can therefore run
without numba's reference counting, which would otherwise touch every table on every call.
"""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

from labile_core import caching
from labile_core.linking import RuleCompiler

F = TypeVar("F", bound=Callable[..., Any])

_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_CONSTANTS = {
    "jit.py",
    "linking.py",
    "parameters.py",
    "pointers.py",
    "prefetching.py",
    "states.py",
    "store.py",
    "units.py",
}

# `int` leaves a 32-bit field at 32 bits, and numba compiles a rule again for each width.
wide = cast(Callable[[Any], int], numba.int64)


def source_digest(package: Path) -> str:
    """Hash every module that holds rules, or constants that are compiled into them."""
    digest = hashlib.sha256()
    for module in sorted(package.rglob("*.py")):
        source = module.read_bytes()
        if b"labile_core.jit" in source or module.name in _CONSTANTS:
            digest.update(source)
    return digest.hexdigest()[:12]


_DIGEST = source_digest(Path(__file__).parent)


def _compiled_in(function: F, **options: Any) -> F:
    usual = {"no_cfunc_wrapper": True, "pipeline_class": RuleCompiler, **_OPTIONS}
    return cast(F, register_jitable(**usual, **options)(function))


def rule(function: F) -> F:
    """Compile a function into the kernels that call it."""
    return _compiled_in(function)


def hot_rule(function: F) -> F:
    """Compile a rule into each place that calls it, where a call would cost more than the rule."""
    return _compiled_in(function, forceinline=True)


def summing_rule(function: F) -> F:
    """Compile a rule whose sums may be taken in any order, and so many terms at a time."""
    return _compiled_in(function, fastmath={"reassoc", "contract"})


def kernel(function: F) -> F:
    """Compile a function that Python calls, and cache it on disk where that is possible."""
    # numba names its cache files after the function, and misses changes to rules in other files.
    function.__qualname__ += f"_{_DIGEST}"
    options: dict[str, Any] = {"nogil": True, "no_cfunc_wrapper": True, **_OPTIONS}
    try:
        compiled = numba.njit(cache=True, **options)(function)
    except RuntimeError:  # No folder is writable.
        return cast(F, numba.njit(**options)(function))
    caching.guard(compiled)
    return cast(F, compiled)


def on_first_compile(announce: Callable[[], None]) -> None:
    """Call `announce` once, if any kernel turns out not to be in the cache."""
    waiting = [announce]

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            if waiting:
                waiting.pop()()

        def on_end(self, _: object) -> None:
            pass

    event.register("numba:compile", Listener())
