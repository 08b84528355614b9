"""Sentences about the particle field: one for each note, and its summary."""

from collections.abc import Callable, Iterable

import numpy as np

from labile.narration.phrases import compared, count
from labile_core.particles import retrieval
from labile_core.particles.field import ParticleType
from labile_core.particles.system import FieldContext
from labile_core.text.events import Note, Topic
from labile_core.units import say_ago

MOST_TOLD = 3
_OCCASIONS = {
    "sleep": "Sleep consolidated",
    "budget": "A full budget consolidated",
    "": "Consolidated",
}


def say_point(point: Iterable[float]) -> str:
    coordinates = [f"{each:.2f}" if abs(each) < 1000 else f"{each:.3g}" for each in point]
    return f"({', '.join(coordinates[:4] + ['…'] * (len(coordinates) > 4))})"


def _experienced(note: Note) -> str:
    if not note.figures:
        return "Particles are off, so nothing is stored."
    target, neighbours, novelty, novelty_needed, surprise, surprise_needed = note.figures
    tests = f"novelty {compared(novelty, novelty_needed)}, "
    tests += f"surprise {compared(surprise, surprise_needed)}"
    how = f"updated {count(neighbours, 'neighbour')}" if neighbours else "made a new particle"
    return f"A target of {target:.2f} {how}: {tests}."


def _placed(note: Note) -> str:
    kind, typed, value = note.figures
    what = {
        ParticleType.FACTUAL: "The constraint is a fact",
        ParticleType.WORKING: "The context is an overlay, and fades in minutes",
        ParticleType.EXPERIENTIAL: "The particle is in place",
    }[ParticleType(int(kind))]
    if not typed and kind != ParticleType.EXPERIENTIAL:
        what = "With memory types off, it is one more experience"
    return f"{what}. The value there is {value:.2f}."


def _explored(note: Note) -> str:
    moves, reward, reached, muddy, _ = note.figures
    end = "reached the goal in" if reached else "gave up after"
    mud = f", {muddy:.0f} of them in the mud" * bool(muddy)
    return f"The agent {end} {count(moves, 'move')}{mud}. Its reward was {reward:.2f}."


def _consolidated(note: Note) -> str:
    (method, why), (before, after, pruned, error) = note.texts, note.figures
    return (
        f"{_OCCASIONS[why]} {count(before, 'experience')} into {after:,.0f} by {method}, "
        f"and pruned {pruned:,.0f}. The field changed by {error:.1%} of its range."
    )


SENTENCES: dict[Topic, Callable[[Note], str]] = {
    Topic.EXPERIENCED: _experienced,
    Topic.PLACED: _placed,
    Topic.UNCONSTRAINED: lambda note: (
        "The constraint is released." if note.figures[0] else "There is no constraint near there."
    ),
    Topic.PROBED: lambda note: f"The value there is {note.figures[0]:.2f}.",
    Topic.EXPLORED: _explored,
    Topic.CONSOLIDATED: _consolidated,
}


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
        for row in facts[-4 * MOST_TOLD :]
    ]
    if (untold := len(facts) - 4 * MOST_TOLD) > 0:
        lines.append(f"Constraint: {untold:,} more.")
    context = field.weights(particles.types == ParticleType.WORKING.value)
    if working := int((np.abs(context) > context.p.faintest_weight).sum()):
        lines.append(f"Context: {count(working, 'working particle')}, soon to fade.")
    surprising = np.flatnonzero(particles.surprises > context.p.surprise_threshold)
    return lines + [
        f"Surprise: off by {particles.surprises[row]:.2f} at {say_point(particles.points[row])}, "
        f"{say_ago(context.now - particles.times[row])}."
        for row in surprising[np.argsort(-particles.times[surprising], kind="stable")[:MOST_TOLD]]
    ]
