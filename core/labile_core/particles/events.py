"""What particle memory reports. labile/narration/particles.py has a sentence for each."""

from labile_core.engine.systems import SystemEvent
from labile_core.particles.field import ParticleType
from labile_core.particles.formation import Formation


class Experienced(SystemEvent, frozen=True):
    target: float
    formation: Formation | None  # None if particles are off.


class Placed(SystemEvent, frozen=True):
    particle_type: ParticleType
    types_are_on: bool
    value: float


class Unconstrained(SystemEvent, frozen=True):
    found: bool


class Probed(SystemEvent, frozen=True):
    value: float


class Explored(SystemEvent, frozen=True):
    moves: int
    reward: float
    reached: bool
    muddy_moves: int
    particles: int

    @property
    def succeeded(self) -> bool:
        return self.reached and not self.muddy_moves


class Consolidated(SystemEvent, frozen=True):
    method: str
    occasion: str  # "sleep", "budget", or nothing for a step.
    before: int
    after: int
    pruned: int
    error: float


ParticleEvent = Experienced | Placed | Unconstrained | Probed | Explored | Consolidated
