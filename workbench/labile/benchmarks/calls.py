"""What one call from Python costs."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial

from labile.benchmarks import graphs, loops
from labile.benchmarks.timing import Figures, Options, Timing, expect, timed
from labile.results.enums import State


def measure(options: Options, repeats: int = 300) -> Figures:
    """Take one cue's edges after another through a window, by the public methods."""
    brain = graphs.brain(options.edges, mismatch_threshold=0.01, hop=0)
    engine, times = brain._engine, defaultdict[str, list[int]](list)
    for row in range(1 + min(repeats, options.edges // graphs.DEGREE - 1)):
        cue, outcome = engine.ends(row * graphs.DEGREE)
        calls: dict[str, Callable[[], object]] = {
            "present": partial(brain.present, cue),
            "edge": partial(brain.edge, cue, outcome),
            "modify": partial(brain.modify, cue, outcome, 0.5),
            "test": partial(brain.test, cue),
            "wait": partial(brain.wait, "8h", awake=True),
            "kernel": partial(loops.advance, engine.brain, 0),
        }
        for name, call in calls.items():
            times[name].append(timed(call))
        expect(brain.edge(cue, outcome).state, State.STABLE, "an edge after its window")
    empty = times.pop("kernel")[1:]
    for name, each in times.items():
        yield f"call_{name}", Timing.of(each[1:], "entering a kernel", empty, edges=options.edges)
