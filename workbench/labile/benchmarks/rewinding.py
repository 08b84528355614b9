"""Rewinding and forking a long run on a real bench: the journal, the model, and the frame drawn."""

import gc
import tempfile
from contextlib import closing
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
from bokeh.document import Document

from labile.app.live.session import prepared
from labile.app.page import Query
from labile.app.pages.bench.page import Bench
from labile.benchmarks.timing import Figures, Options, Timing, timed
from labile.runs.run import Run
from labile.storage.journal import Journal
from labile_core.steps import parse
from labile_core.units import HOUR

STEPS = 1000
_BASELINE = "playing the run from its start"
_ROUND = """
remind "{cue}"
give anisomycin dose 0.2
wait 5h
train "{cue}" -> "{outcome}" x3
wait 19h
extinguish "{cue}" x10 in B
wait 3h
test "{cue}"
"""


def measure(options: Options, steps: int = STEPS, repeats: int = 50) -> Figures:
    """Time a drag to a random moment, and a press of Give there, in two scenarios."""
    gc.freeze()  # As the server does.
    for title, ending in (("Fear conditioning", ""), ("2,000-edge network", "_network")):
        with tempfile.TemporaryDirectory() as folder, closing(Journal(Path(folder))) as journal:
            bench = Bench(Document(), Query({"scenario": [title.encode()]}), journal)
            run = _long_run(bench, steps)
            baseline = [timed(partial(prepared, run)) for _ in range(3)]
            bench.open(run, prepared(run))
            rewinds, forks = _rewind_and_fork(bench, repeats)
        yield "rewind" + ending, Timing.of(rewinds, _BASELINE, baseline)
        yield "fork" + ending, Timing.of(forks, _BASELINE, baseline)


def _long_run(bench: Bench, steps: int) -> Run:
    cue, outcome = bench.session.ends
    one_round = [step for _, step in parse(_ROUND.format(cue=cue, outcome=outcome))]
    return bench.session.run.continued(tuple(islice(cycle(one_round), steps)))


def _rewind_and_fork(bench: Bench, repeats: int) -> tuple[list[int], list[int]]:
    session, rewinds, forks = bench.session, [], []

    def press(button: Any) -> None:
        button.clicks += 1

    for time in np.random.default_rng(0).uniform(0, session.played.last.time, repeats):
        rewinds.append(timed(partial(bench.drag, (session.start + time) / HOUR, 0)))
        forks.append(timed(partial(press, bench.actions.give)))
        if len(session.run.branches) != 2:
            raise RuntimeError("The press of Give made no branch.")
        press(bench.undo)
    return rewinds, forks
