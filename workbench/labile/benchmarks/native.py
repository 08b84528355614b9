"""The design that Labile is measured against: atomic fields on each edge, and a heap of deadlines.

It has no mismatch, protein, forgetting or log. `Design` is compiled here by numba, so that every
machine has it, and `Program` runs a native build of the same design.
"""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numba.extending import intrinsic

from labile.benchmarks.timing import expect, timed
from labile_core._numba.compiling import hot_rule, kernel
from labile_core.arrays import Array
from labile_core.errors import LabileError
from labile_core.units import HOUR

PASSES = ("labilize", "state_check", "modify", "restabilize")
_STABLE, _LABILE, _SETTLING = range(3)
_STATE, _STRENGTH, _BEFORE, _EDITS, _OPENED = range(5)  # An edge is six 32-bit words.
_PATIENCE_S = 600


def _word(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    words = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    given = zip(arguments[2:], signature.args[2:], strict=True)
    values = (context.cast(builder, *each, signature.args[0].dtype) for each in given)
    return builder.gep(words, [arguments[1]]), *values


@intrinsic  # type: ignore[untyped-decorator]
def _compare_and_swap(typing: Any, words: Any, place: Any, old: Any, new: Any) -> Any:
    def generate(context: Any, builder: Any, *call: Any) -> Any:
        swapped = builder.cmpxchg(*_word(context, builder, *call), "acq_rel", "acquire")
        return builder.extract_value(swapped, 0)

    return words.dtype(words, place, old, new), generate


def _atomic(operation: str) -> Any:
    @intrinsic  # type: ignore[untyped-decorator]
    def change(typing: Any, words: Any, place: Any, value: Any) -> Any:
        def generate(context: Any, builder: Any, *call: Any) -> Any:
            return builder.atomic_rmw(operation, *_word(context, builder, *call), "acq_rel")

        return words.dtype(words, place, value), generate

    return change


_swap, _add = _atomic("xchg"), _atomic("add")


@hot_rule
def _moved(words: Array, edge: int, old: int, new: int) -> bool:
    return bool(_compare_and_swap(words, 6 * edge + _STATE, old, new) == old)


@hot_rule
def _rise(heap: Array, place: int, due: int, edge: int) -> None:
    while place:
        parent = (place - 1) >> 1
        if heap[parent, 0] <= due:
            break
        heap[place, 0], heap[place, 1], place = heap[parent, 0], heap[parent, 1], parent
    heap[place, 0], heap[place, 1] = due, edge


@hot_rule
def _take_first(heap: Array, left: int) -> None:
    """Sink the hole to the bottom, and let the last entry rise from there."""
    hole = 0
    while 2 * hole + 1 < left:
        child = 2 * hole + 1
        child += child + 1 < left and heap[child + 1, 0] < heap[child, 0]
        heap[hole, 0], heap[hole, 1], hole = heap[child, 0], heap[child, 1], child
    _rise(heap, hole, heap[left, 0], heap[left, 1])


@kernel
def _labilize(words: Array, heap: Array, order: Array, activation: float) -> int:
    waiting = 0
    for place in range(len(order)):
        edge = order[place]
        if activation >= 0.7 and _moved(words, edge, _STABLE, _LABILE):
            words[6 * edge + _OPENED] = place
            words[6 * edge + _BEFORE] = words[6 * edge + _STRENGTH]
            _rise(heap, waiting, place + 6 * HOUR * 10**6, edge)
            waiting += 1
    return waiting


@kernel
def _check(words: Array, order: Array) -> int:
    labile = 0
    for place in range(len(order)):
        labile += words[np.uint64(6 * order[place])] == _LABILE
    return labile


@kernel
def _modify(words: Array, order: Array, now: int) -> int:
    modified = 0
    for place in range(len(order)):
        at = 6 * order[place]
        if words[at + _STATE] == _LABILE and now - words[at + _OPENED] < 6 * HOUR * 10**6:
            _swap(words, at + _STRENGTH, 3)
            _add(words, at + _EDITS, 1)
            modified += 1
    return modified


@kernel
def _restabilize(words: Array, heap: Array) -> int:
    waiting, stable = len(heap), 0
    while waiting:
        due, edge = heap[0, 0], heap[0, 1]
        waiting -= 1
        _take_first(heap, waiting)
        if _moved(words, edge, _LABILE, _SETTLING):
            _rise(heap, waiting, due + HOUR * 10**6, edge)
            waiting += 1
        else:
            stable += _moved(words, edge, _SETTLING, _STABLE)
    return stable


class Design:
    name = "the native design"

    def __init__(self, edges: int):
        self._words, self._heap = np.zeros(6 * edges, np.int32), np.zeros((edges, 2), np.int64)

    def round(self, order: Array) -> dict[str, float]:
        """Take every edge through one window, and return each pass's nanoseconds an edge."""
        words, heap, counts = self._words, self._heap, []
        passes = (
            partial(_labilize, words, heap, order, 0.9),
            partial(_check, words, order),
            partial(_modify, words, order, HOUR * 10**6),
            partial(_restabilize, words, heap),
        )
        times = [timed(lambda: counts.append(each())) / len(order) for each in passes]  # noqa: B023
        expect(counts, [len(order)] * len(passes), "the baseline's transitions")
        return dict(zip(PASSES, times, strict=True))


class Program:
    """One that takes a number of edges, and prints the nanoseconds of `PASSES` as JSON."""

    def __init__(self, path: Path, name: str):
        self._path, self.name = path, name

    def run(self, edges: int) -> dict[str, float]:
        printed = _output([str(self._path), str(edges)], f"The baseline {self.name}")
        try:
            times = {name: float(json.loads(printed)[name]) for name in PASSES}
        except (ValueError, LookupError, TypeError):
            times = {}
        if not times or not all(0 < time < np.inf for time in times.values()):
            raise LabileError(
                f"The baseline {self.name} must print a JSON object with a time for each of "
                f"{', '.join(PASSES)}."
            )
        return times


@contextmanager
def program(path: Path) -> Iterator[Program]:
    """Open a program, and first compile it if it is Rust source."""
    if not path.is_file():
        raise LabileError(f"The baseline {path} is not a file.")
    if path.suffix != ".rs":
        yield Program(path.resolve(), path.name)
        return
    compiler = shutil.which("rustc")
    if not compiler:
        raise LabileError(f"{path.name} is Rust source, and rustc is not installed.")
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder) / "baseline.exe"
        _output([compiler, "-O", str(path.resolve()), "-o", str(built)], "rustc")
        yield Program(built, path.name)


def _output(command: list[str], who: str) -> str:
    try:
        done = subprocess.run(
            command, capture_output=True, encoding="utf-8", errors="replace", timeout=_PATIENCE_S
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise LabileError(f"{who} did not run: {error}") from None
    if done.returncode:
        raise LabileError(f"{who} failed with code {done.returncode}. {done.stderr.strip()[:500]}")
    return done.stdout
