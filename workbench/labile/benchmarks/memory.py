"""The bytes that an edge takes, and the peak memory of a process that runs a very large graph."""

import multiprocessing
import os
from concurrent.futures import ProcessPoolExecutor, wait

import psutil

from labile.benchmarks import graphs
from labile.benchmarks.timing import Amount, Figures, Options, expect
from labile_core.edges.storage import records

HUGE, REMINDERS = 10_000_000, 300
_GLANCE_S = 0.002


def rows(_: Options) -> Figures:
    when_open = records.TrialHistory.DTYPE.itemsize + records.LabilePart.DTYPE.itemsize
    window, links = records.Window.DTYPE, ("opened_at", "next", "queue")
    resting = records.Edge.DTYPE.itemsize + records.Trace.DTYPE.itemsize + window.itemsize
    amounts = {
        "state_bytes": Amount(window.itemsize, "bytes", "an edge's state", most=24, quoted=24),
        "event_bytes": Amount(
            sum(window[field].itemsize for field in links), "bytes",
            "a scheduled event, which is part of that state", most=24, quoted=24,
        ),
        "edge_bytes": Amount(resting, "bytes", "a whole edge at rest"),
        "open_edge_bytes": Amount(
            resting + when_open, "bytes",
            "a whole edge that has been tried, and is open",
        ),
        "log_row_bytes": Amount(records.LogRow.DTYPE.itemsize, "bytes", "a row of the log"),
    }  # fmt: skip
    yield from amounts.items()


def peak(_: Options, edges: int = HUGE) -> Figures:
    """Watch the resident memory of a new process, from its start to its end."""
    _run(graphs.FEWEST_EDGES)  # So that it has nothing to compile.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        process = psutil.Process(pool.submit(os.getpid).result())
        run, used = pool.submit(_run, edges), 0
        while wait([run], _GLANCE_S).not_done:
            used = max(used, process.memory_info().rss)
        run.result()
    about = f"a process that loads {edges:,} edges, reminds them, and waits a month"
    yield "peak_memory", Amount(used / 1e9, "GB", about, most=2)


def _run(edges: int) -> None:
    brain = graphs.brain(edges)
    cues = range(0, edges // graphs.DEGREE, -(-edges // graphs.DEGREE // REMINDERS))
    for cue in cues:
        brain.present(str(cue))
    brain.give("anisomycin")
    expect(brain._engine.labile_count > 0, True, "the open edges")
    brain.wait("30d")
