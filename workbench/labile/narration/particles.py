"""Sentences about the particle field: one for each event, and its summary."""

from collections.abc import Iterable

import numpy as np

from labile.narration.phrases import compared, count
from labile_core.particles import events, retrieval
from labile_core.particles.field import ParticleType
from labile_core.particles.system import FieldContext
from labile_core.units import say_ago

MOST_TOLD = 3
MOST_CONSTRAINTS = 12
_OCCASIONS = {
    "sleep": "Sleep consolidated",
    "budget": "A full budget consolidated",
    "": "Consolidated",
}
SUMMARIES: dict[type, str] = {
    events.Explored: "episodes followed",
    events.Consolidated: "consolidations followed",
}


def say_point(point: Iterable[float]) -> str:
    coordinates = [f"{each:.2f}" if abs(each) < 1000 else f"{each:.3g}" for each in point]
    if len(coordinates) > 4:
        coordinates[4:] = ["…"]
    return f"({', '.join(coordinates)})"


def sentence(event: events.ParticleEvent) -> str:
    match event:
        case events.Experienced():
            return _experienced(event)
        case events.Placed():
            return _placed(event)
        case events.Unconstrained() if event.found:
            return "The constraint is released."
        case events.Unconstrained():
            return "There is no constraint near there."
        case events.Probed():
            return f"The value there is {event.value:.2f}."
        case events.Explored():
            end = "reached the goal in" if event.reached else "gave up after"
            moves = count(event.moves, "move")
            mud = f", {event.muddy_moves} of them in the mud" if event.muddy_moves else ""
            return f"The agent {end} {moves}{mud}. Its reward was {event.reward:.2f}."
        case events.Consolidated():
            return (
                f"{_OCCASIONS[event.occasion]} {count(event.before, 'experience')} into "
                f"{event.after:,} by {event.method}, and pruned {event.pruned:,}. "
                f"The field changed by {event.error:.1%} of its range."
            )


def _experienced(event: events.Experienced) -> str:
    formation = event.formation
    if formation is None:
        return "Particles are off, so nothing is stored."
    novelty = compared(formation.novelty, formation.novelty_needed)
    surprise = compared(formation.surprise, formation.surprise_needed)
    how = "made a new particle"
    if formation.neighbours:
        how = f"updated {count(formation.neighbours, 'neighbour')}"
    return f"A target of {event.target:.2f} {how}: novelty {novelty}, surprise {surprise}."


def _placed(event: events.Placed) -> str:
    if event.particle_type == ParticleType.EXPERIENTIAL:
        what = "The particle is in place"
    elif not event.types_are_on:
        what = "With memory types off, it is one more experience"
    elif event.particle_type == ParticleType.FACTUAL:
        what = "The constraint is a fact"
    else:
        what = "The context is an overlay, and fades in minutes"
    return f"{what}. The value there is {event.value:.2f}."


def summary(context: FieldContext) -> list[str]:
    """Tell what matters in the field. Nothing keeps or reads these sentences."""
    field, particles = context.field, context.field.particles
    if not particles:
        return ["The field is empty."]
    found = retrieval.concepts(field, round(context.p.concepts))
    lines = [
        f"Concept: {count(len(each.rows), 'particle')} around {say_point(each.centre)}, "
        f"worth {each.mean_value:+.2f}."
        for each in sorted(found, key=lambda each: -abs(each.mean_value))[:MOST_TOLD]
    ]
    facts = np.flatnonzero(particles.types == ParticleType.FACTUAL.value)
    lines += [
        f"Constraint: {say_point(particles.points[row])} is held at {particles.weights[row]:+.2f}."
        for row in facts[-MOST_CONSTRAINTS:]
    ]
    if len(facts) > MOST_CONSTRAINTS:
        lines.append(f"Constraint: {len(facts) - MOST_CONSTRAINTS:,} more.")
    weights = field.weights(particles.types == ParticleType.WORKING.value)
    working = int((np.abs(weights) > context.p.faintest_weight).sum())
    if working:
        lines.append(f"Context: {count(working, 'working particle')}, soon to fade.")
    surprising = np.flatnonzero(particles.surprises > context.p.surprise_threshold)
    return lines + [
        f"Surprise: off by {particles.surprises[row]:.2f} at {say_point(particles.points[row])}, "
        f"{say_ago(context.now - particles.times[row])}."
        for row in surprising[np.argsort(-particles.times[surprising], kind="stable")[:MOST_TOLD]]
    ]
