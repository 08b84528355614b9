"""Sweeps of Nader's four groups, and a slider on the Tune page."""

from functools import partial

import numpy as np
from bokeh.document import Document

from labile.app.page import Query
from labile.app.pages.tune.page import Tune
from labile.benchmarks.timing import Figures, Options, Timing, timed
from labile.experiments import experiment
from labile.experiments.catalogue import examples
from labile.experiments.protocol import Protocol
from labile.reports import experiment_report
from labile.tuning.sweeps import Grid
from labile.tuning.workers import Workers
from labile_views.palette import LIGHT
from labile_views.results.cohorts import figures

SWEEPS = {
    "sweep_parameters": {"window_h": "1:10", "threshold": "0.3:1"},
    "sweep_mixed": {"delay": "0h:8h", "window_h": "1:10"},
    "sweep_variables": {"delay": "0h:8h", "dose": "0:1.5"},
}
_CELLS_RUN_SINGLY = 40


def measure(options: Options, side: int = 50, repeats: int = 5) -> Figures:
    """Time sweeps of `side` by `side` cells, checks included, and a slider's moves."""
    nader = examples()["nader"]
    experiment.run(nader)  # So that compiling is not timed.
    for name, vary in SWEEPS.items():
        times = [timed(partial(_sweep, nader, vary, side)) for _ in range(repeats)]
        grid = Grid(nader, vary, count=side)
        cells = np.linspace(0, grid.cells - 1, _CELLS_RUN_SINGLY).astype(int).tolist()
        singly = [timed(partial(_run_cell, grid, cell)) * grid.cells for cell in cells]
        yield name, Timing.of(times, "an experiment for each cell, scaled up", singly)
    state = Tune(Document(), Query({})).state
    state.set_values({})  # The first time, scipy loads.
    shares = np.linspace(0.1, 0.9, 10 * repeats).tolist()
    moves = [timed(partial(state.set_values, {"risk_share": share})) for share in shares]
    redraws = [timed(partial(_redraw, nader)) for _ in range(repeats)]
    yield "slider", Timing.of(moves, "the experiment and its HoloViews figure", redraws)


def _sweep(protocol: Protocol, vary: dict[str, str], side: int) -> None:
    for _ in Grid(protocol, vary, count=side).fill(Workers()):
        pass


def _run_cell(grid: Grid, cell: int) -> None:
    experiment.run(grid.protocol.changed(values=grid.setting(cell)))


def _redraw(protocol: Protocol) -> None:
    figures(experiment_report.drawn(experiment.run(protocol)), LIGHT)
