"""Every benchmark by name. Each loads only when it is run."""

from collections.abc import Iterable, Iterator
from pkgutil import resolve_name
from typing import NamedTuple

from labile.benchmarks.timing import Figure, Options


class Suite(NamedTuple):
    about: str
    function: str  # In `labile.benchmarks`. It takes `Options`, and yields `Figures`.
    usual: bool = False  # Whether it runs when none is named.
    note: str = ""  # What to know before choosing it, such as "slow" or "needs a browser".
    classroom: bool = True  # Whether a class's server offers it.


SUITES = {
    "kernels": Suite("The state machine, beside the native design", "kernels:measure", True),
    "calls": Suite("One call from Python", "calls:measure", True),
    "bytes": Suite("What an edge takes", "memory:rows", True),
    "month": Suite("A month's wait with ten open edges", "waiting:measure", True),
    "spreading": Suite("Spreading activation", "spreading:measure", True, "slow in a large graph"),
    "cohort": Suite("A cohort of the Nader experiment", "cohorts:measure", True),
    "huge": Suite(
        "Ten million edges", "memory:peak", note="slow, and takes up to 2 GB", classroom=False
    ),
    "graph": Suite("The live graph", "frames:measure", note="needs a browser", classroom=False),
    "start": Suite("The first page", "starting:measure", note="needs a browser", classroom=False),
    "rewind": Suite("Rewinding and forking 1,000 steps", "rewinding:measure", note="slow"),
    "tuning": Suite("Sweeps, and a slider", "tuning:measure", note="slow"),
    "recall": Suite("Recall among 100,000 sentences", "recall:measure", note="slow"),
    "particles": Suite("Merging and querying the particle field", "particles:measure", note="slow"),
}
USUAL = [name for name, suite in SUITES.items() if suite.usual]


def run(names: Iterable[str], options: Options) -> Iterator[tuple[str, str, Figure]]:
    """Yield each figure as it is ready, after its suite's name and its own."""
    for suite in names:
        for name, figure in resolve_name(f"{__package__}.{SUITES[suite].function}")(options):
            yield suite, name, figure
