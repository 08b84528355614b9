"""A small task in the unit square, and an agent that learns it: reach the goal, and avoid the mud.

A move is a stride in one of eight directions. The field holds the value of arriving at a place, so
the value of a move is that of where it leads. The agent mostly takes the move of highest value.
"""

from typing import NamedTuple

import numpy as np

from labile_core.arrays import Array
from labile_core.particles import events
from labile_core.particles.system import FieldContext, as_points
from labile_core.rng import Stream


class Disc(NamedTuple):
    x: float
    y: float
    radius: float
    reward: float

    def holds(self, point: Array) -> bool:
        return bool((point[0] - self.x) ** 2 + (point[1] - self.y) ** 2 <= self.radius**2)


GOAL = Disc(0.82, 0.8, 0.11, 1.0)
MUD = Disc(0.5, 0.48, 0.16, -0.6)
MOVE_REWARD = -0.02
STRIDE = 0.08
MOST_MOVES = 40
_ANGLES = np.arange(8) * np.pi / 4
_MOVES = STRIDE * np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def start(random: np.random.Generator) -> Array:
    while True:
        point = random.random(2)
        if not (GOAL.holds(point) or MUD.holds(point)):
            return point


def moves_from(point: Array) -> Array:
    """Return where each move that stays inside the square leads."""
    ends = point + _MOVES
    inside: Array = ends[((ends >= 0) & (ends <= 1)).all(axis=1)]
    return inside


def reward_at(point: Array) -> float:
    return next((disc.reward for disc in (GOAL, MUD) if disc.holds(point)), MOVE_REWARD)


def run_episode(context: FieldContext, room_for: int) -> events.Explored:
    """Let the agent try once. First refuse, if there is no room for so many episodes."""
    p, state = context.p, context.state
    most = room_for * MOST_MOVES
    context.admit(2, min(most, round(p.particle_budget)) if p.merging else most)
    random = context.random(Stream.EXPLORING, state.episodes)
    path = [start(random)]
    total = 0.0
    options = moves_from(path[0])
    values = context.field.values(options)
    while len(path) <= MOST_MOVES and not GOAL.holds(path[-1]):
        best = np.flatnonzero(values >= values.max() - 1e-12)
        choices = np.arange(len(options)) if random.random() < p.exploration else best
        point = options[choices[random.integers(len(choices))]]
        path.append(point)
        options = moves_from(point)
        layers = context.field.layers(options)
        # Kernels overshoot, and taking the best of them again and again would feed on that.
        ahead = 0.0 if GOAL.holds(point) else min(float(layers.long_term.max()), GOAL.reward)
        context.learn(point, reward_at(point) + p.discount * ahead, p.field_rate)
        values = layers.total
        total += reward_at(point)
    state.episodes += 1
    state.path = as_points(np.array(path))
    muddy_moves, particles = sum(map(MUD.holds, path)), len(context.field.particles)
    episode = events.Explored(len(path) - 1, total, GOAL.holds(path[-1]), muddy_moves, particles)
    context.engine.report(episode)
    return episode
