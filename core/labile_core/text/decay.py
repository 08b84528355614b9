"""A text memory's trace: its strength, times what forgetting has left of it.

It follows the curves of rules/forgetting.py. Its power law has the exponent `text_exponent`, and a
time scale of one day.

Stability is a product: of spaced recalls, of arousal, and of the semantic tier. A trace depends on
the time alone, so no amount of sleeping or looking can decay it twice.
"""

from labile_core._numba import rule
from labile_core.parameters import Parameters
from labile_core.rules import forgetting
from labile_core.text.store import Flag, Header, Tier
from labile_core.units import DAY

STRONGEST_FEELING = 128


@rule
def arousal(p: Parameters, header: Header) -> float:
    """Return how strong a memory's feeling is, of either sign. A flashbulb's is the strongest."""
    if p.dopamine and header.flags & Flag.FLASHBULB.value:
        return 1.0
    return abs(float(header.valence)) / STRONGEST_FEELING if p.amygdala else 0.0


@rule
def retention(p: Parameters, age: float, recalls: float, stability: float) -> float:
    """Return the share that is left at an age. `stability` is that from all but recalls."""
    if p.decay == forgetting.BUCKETS:
        return forgetting.bucket_factor(age / stability, recalls)
    stability *= forgetting.stability(p, recalls)
    if p.decay == forgetting.EXPONENTIAL:
        return forgetting.exponential(p, age, stability)
    return float((1 + age / DAY) ** (-p.text_exponent / stability))


@rule
def trace(p: Parameters, header: Header, now: int) -> float:
    tier = header.tier if p.cortex else Tier.EPISODIC.value
    if not p.text_decay or tier == Tier.PROCEDURAL or header.flags & Flag.PINNED.value:
        return float(header.strength)
    stability = 1 + p.arousal_stability * arousal(p, header)
    stability *= p.semantic_stability if tier == Tier.SEMANTIC else 1.0
    recalls = float(header.recalls) if p.text_spacing else 0.0
    return float(header.strength) * retention(p, float(now - header.formed_at), recalls, stability)
