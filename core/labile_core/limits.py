"""How far a run may go. All but its memory is known from its steps before any of them runs."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar

from labile_core import footprint
from labile_core.errors import LabileError, LimitError
from labile_core.footprint import MEGABYTE, Footprint
from labile_core.names import Names
from labile_core.operations import Op
from labile_core.particles.parameters import MOST_PARTICLES
from labile_core.steps.conditioning import HOME
from labile_core.steps.program import Program, Step
from labile_core.tissue import Tissue
from labile_core.units import LONGEST_RUN, YEAR

MOST_CONTEXTS = 1000
_TRIALS = (Op.TRIAL, Op.STUDY, Op.PAIR, Op.CALL)
_ROOM_OVER_NEED = 2  # An operation asks for room for the most that it could make.


@dataclass(frozen=True)
class Limits:
    """A server sets lower ones than these, since its tabs share one process."""

    years: int = LONGEST_RUN // YEAR
    nodes: int = 50_000_000
    associations: int = 2**31
    trials: int = 2**31
    particles: int = MOST_PARTICLES
    # For one brain with its log. A step that passes it is stopped partway, which spoils the brain.
    megabytes: int | None = None
    # A server sets this, which then holds instead, for every brain and cohort in its process.
    megabytes_for_all: ClassVar[int | None] = None

    @property
    def memory(self) -> int | None:
        """The megabytes that are in force."""
        return self.megabytes_for_all or self.megabytes

    def names(self) -> tuple[Names, Names]:
        """Return a new brain's nodes and contexts."""
        return Names("node", self.nodes), Names("context", MOST_CONTEXTS, [HOME])

    def check(self, now: int, counts: Counter[Op]) -> None:
        """Refuse a run of this length, with so many operations of each kind."""
        if now > self.years * YEAR:
            raise LimitError(f"This run cannot last more than {self.years} years.")
        if sum(counts[op] for op in _TRIALS) > self.trials:
            raise LimitError(f"This run cannot have more than {self.trials:,} trials.")
        if counts[Op.ASSOCIATE] > self.associations:
            raise LimitError(f"This run cannot have more than {self.associations:,} associations.")

    def check_memory(self, size: Footprint) -> None:
        """Refuse a brain that has grown too large."""
        if self.memory is not None and sum(size) > self.memory * MEGABYTE:
            raise self._too_large(size)

    def check_growth(self, tissue: Tissue) -> None:
        """Refuse room to a brain that is too large, or that one operation may make far larger."""
        if self.memory is not None:
            self.check_memory(footprint.of_tissue(tissue))
            wanted = footprint.of_wanted_edges(tissue)
            if sum(wanted) > _ROOM_OVER_NEED * self.memory * MEGABYTE:
                raise self._too_large(wanted)

    def check_results(self, measurements: int, size: int) -> None:
        """Refuse to make so many measurements of a cohort at once, which take so many bytes."""
        if self.memory is not None and size > self.memory * MEGABYTE:
            raise LimitError(
                f"{measurements:,} measurements need more than the limit of {self.memory:,} MB "
                "of memory. Use fewer subjects or tests, or run it in Python."
            )

    def check_steps(self, steps: Iterable[Step]) -> None:
        """Refuse a whole run at the first step that goes too far. Other faults can wait."""
        program = Program(0, *self.names(), {})
        for step in steps:
            try:
                program.add(step)
            except LimitError:
                raise
            except LabileError:
                continue
            self.check(program.now, program.counts)

    def _too_large(self, size: Footprint) -> LimitError:
        return LimitError(
            f"This run needs more than the limit of {self.memory:,} MB of memory. "
            f"{size.cause}, or run it in Python. The server's --memory option raises the limit."
        )


USUAL_LIMITS = Limits()
