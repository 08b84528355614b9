"""A month's wait, nights included, with ten open edges in a large graph and in a small one."""

from functools import partial

from labile.api.brain import Brain
from labile.benchmarks import graphs
from labile.benchmarks.timing import Figures, Options, Timing, expect, timed

SMALL, OPEN = 10_000, graphs.DEGREE


def _month(brain: Brain, cue: int) -> int:
    brain.present(str(cue))
    expect(brain._engine.labile_count, OPEN, "the open edges")
    return timed(partial(brain.wait, "30d"))


def measure(options: Options, months: int = 20) -> Figures:
    # At the usual threshold, age would keep the later months' reminders from opening anything.
    made = partial(graphs.brain, mismatch_threshold=0.01)
    small = made(SMALL)
    for edges in graphs.sizes(options.edges):
        large = made(edges)
        times = [[_month(each, cue) for each in (large, small.fork())] for cue in range(months + 1)]
        own, others = zip(*times[1:], strict=True)
        baseline = f"the same among {SMALL:,} edges"
        yield "month", Timing.of(own, baseline, others, target=2, edges=edges)
