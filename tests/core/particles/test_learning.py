"""What the field learns, and what it must not forget."""

import math
import random

import numpy as np
import pytest

from labile import Brain, ParticleType
from labile_core.parameters.particles import METHODS


@pytest.mark.parametrize("discount", [0, 0.5, 0.9])
def test_a_state_that_leads_to_itself_is_worth_the_geometric_series(discount):
    brain = Brain(parameters={"discount": discount})
    for _ in range(250):
        brain.field.experience([0.5], 1, following=[[0.5]])
    assert brain.field.value([0.5]) == pytest.approx(1 / (1 - discount), abs=1e-3)
    assert len(brain.field.particles()) == 1


def test_q_converges_on_a_corridor_whose_states_overlap():
    """Five states a bandwidth and a bit apart, and two moves. Leaving at the right gives 1."""
    field = Brain().field
    for _ in range(120):
        for state in range(5):
            for move in (-1, 1):
                end = max(state + move, 0)
                following = [[end / 10, each] for each in (-1, 1)] * (end < 5)
                field.experience([state / 10, move], float(end == 5), following=following)
    along = np.arange(5) / 10
    assert field.projection([0, 1], 0, along) == pytest.approx(
        [0.9**4, 0.9**3, 0.9**2, 0.9, 1], abs=1e-3
    )
    assert field.projection([0, -1], 0, along) == pytest.approx(
        [0.9**5, 0.9**5, 0.9**4, 0.9**3, 0.9**2], abs=1e-3
    )


def random_walk(random):
    """The task of docs/reference/particle-model.md. Return an episode's reward and success."""

    def in_goal(z):
        return abs(z - (0.82 + 0.8j)) <= 0.11

    def in_mud(z):
        return abs(z - (0.5 + 0.48j)) <= 0.16

    while in_goal(z := complex(random.random(), random.random())) or in_mud(z):
        pass
    total, clean = 0, True
    for _ in range(40):
        ends = [z + 0.08 * 1j ** (turn / 2) for turn in range(8)]
        z = random.choice([end for end in ends if 0 <= end.real <= 1 and 0 <= end.imag <= 1])
        if in_goal(z):
            return total + 1, clean
        total, clean = total + (-0.6 if in_mud(z) else -0.02), clean and not in_mud(z)
    return total, False


@pytest.fixture(scope="module")
def at_random():
    generator = random.Random(0)
    return np.array([random_walk(generator) for _ in range(1500)], float)


def scores(episodes):
    return np.array([(each.reward, each.reached and not each.muddy_moves) for each in episodes])


def test_the_agent_beats_a_random_policy_with_each_of_ten_seeds_after_merging(at_random):
    reward, success = at_random.mean(axis=0)
    found = []
    for seed in range(10):
        field = Brain(seed).field
        field.explore(60)
        field.consolidate()
        found.append(scores(field.explore(20)).mean(axis=0))
    rewards, successes = np.transpose(found)
    assert rewards.min() > reward + 1
    assert successes.min() > 2 * success
    assert successes.mean() > 0.75


def test_without_particles_the_agent_is_that_random_policy(at_random):
    brain = Brain(parameters={"particles": "off"})
    gaps = scores(brain.field.explore(300)).mean(axis=0) - at_random.mean(axis=0)
    assert (np.abs(gaps) < 3 * at_random.std(axis=0) * math.sqrt(1 / 300 + 1 / 1500)).all()
    assert brain.field.particles() == []


def test_a_constraint_survives_ten_thousand_updates_every_method_and_a_year():
    brain, random = Brain(parameters={"particle_budget": 150}), np.random.default_rng(0)
    brain.field.constrain([0.5, 0.5], -10)
    brain.field.constrain([3, 3], 1e-9)  # Far fainter than what is pruned.
    facts = brain.field.particles()
    points = random.normal(0.5, 0.1, (10_000, 2))
    points[::10] = 0.5
    for method, batch in zip(METHODS, np.array_split(points, len(METHODS)), strict=True):
        for point in batch:
            brain.field.experience(point, 5)
        assert brain.field.value([0.5, 0.5]) == -10
        done = brain.field.consolidate(method)
        assert done.after < done.before
        assert brain.field.value([0.5, 0.5]) == -10
    brain.wait("365d")
    assert brain.field.value([0.5, 0.5]) == -10
    assert [each for each in brain.field.particles() if each.type == ParticleType.FACTUAL] == facts


def test_releasing_a_constraint_shows_what_was_learned_beneath_it():
    field = Brain().field
    field.constrain([0.5], -1)
    field.constrain([0.5], -2)
    for _ in range(30):
        field.experience([0.5], 5)
    assert (field.value([0.5]), field.release([0.8])) == (-2, False)
    assert (field.release([0.52]), field.release([0.52])) == (True, False)
    assert field.value([0.5]) == pytest.approx(5)


@pytest.mark.parametrize("types", ["on", "off"])
def test_context_erodes_a_constraint_only_without_memory_types(types):
    brain = Brain(parameters={"particle_types": types})
    brain.field.constrain([0.3, 0.7], -1)
    assert brain.field.value([0.3, 0.7]) == -1
    beside = brain.field.value([0.4, 0.7])
    for offset in np.random.default_rng(0).normal(0, 0.035, (30, 2)):
        brain.field.suppose(offset + np.array([0.3, 0.7]), 1)
        brain.wait("1min")
    brain.wait("1h")
    if types == "on":
        assert brain.field.value([0.3, 0.7]) == -1
        assert brain.field.value([0.4, 0.7]) == pytest.approx(beside)
    else:
        assert brain.field.value([0.3, 0.7]) > 0.5
