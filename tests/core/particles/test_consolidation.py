"""Merging and pruning: by each method, under a budget and in sleep."""

from functools import cache

import numpy as np
import pytest

from labile import Brain, LabileError, ParticleType
from labile_core.parameters.particles import METHODS, ParticleParameters
from labile_core.particles.consolidation import COMPARED_SETTINGS, compare_methods
from labile_core.particles.system import FieldContext

every_method = pytest.mark.parametrize("method", METHODS)
AXIS = np.linspace(0, 0.5, 26)


def placed(pairs, **parameters):
    brain = Brain(parameters=parameters)
    for point, weight in pairs:
        brain.field.place(np.atleast_1d(point), weight)
    return brain


@cache
def _hills():
    points = 0.5 * np.random.default_rng(0).random((150, 2))
    return placed(zip(points, np.sin(9 * points[:, 0]) * np.cos(7 * points[:, 1]), strict=True))


@pytest.fixture
def hills():
    return _hills().fork()


def on_grid(brain):
    return np.array([brain.field.projection([x, 0], 1, AXIS) for x in AXIS])


def consolidations(brain):
    return [line for line in brain.log if "consolidated" in line.lower() and " into " in line]


@every_method
def test_each_method_shrinks_the_field_keeps_its_shape_and_reports_the_change(hills, method):
    before = on_grid(hills)
    done = hills.field.consolidate(method)
    error = np.sqrt(np.mean((on_grid(hills) - before) ** 2)) / np.ptp(before)
    assert (done.before, done.after) == (150, len(hills.field.particles()))
    assert done.after < 75
    assert error < 0.05
    assert error / 2 < done.error < 2 * error


def test_each_methods_parameter_trades_size_against_error(hills):
    for method, (name, values) in COMPARED_SETTINGS.items():
        if method == "surprise":  # Placed particles have none.
            continue
        ends = [hills.fork(), hills.fork()]
        for brain, value in zip(ends, (values[0], values[-1]), strict=True):
            brain.set(name, value)
        gentle, harsh = (brain.field.consolidate(method) for brain in ends)
        assert gentle.after > 1.5 * harsh.after, method
        assert gentle.error < harsh.error, method


def test_the_comparison_is_what_consolidating_gives():
    brain = placed([(0, 1), (0.01, 1), (0.5, 1), (0.51, 1)])
    context = FieldContext(brain._engine)
    found = {each.setting: each for each in compare_methods(context.field, context.p)}
    assert {each.method for each in found.values()} == set(METHODS)
    assert (found["top_k 1"].kept, found["inducing_share 0.12"].kept) == (0.5, 0.25)
    assert found["top_k 1"].error < 0.001 < 0.1 < found["inducing_share 0.12"].error


@pytest.mark.parametrize(("share", "after"), [(0.99, 2), (1.01, 1)])
def test_mdl_merges_just_when_a_particle_costs_more_than_the_error(share, after):
    points, weights = np.array([0, 0.07, 0.0175]), np.array([3.0, 1, 0])  # The last is the centre.
    k = np.exp(-(np.subtract.outer(points, points) ** 2) / (2 * 0.07**2))
    weights[2] = -k[2] @ weights
    line = np.linspace(-0.1, 0.2, 1000)
    span = (np.exp(-(np.subtract.outer(line, points[:2]) ** 2) / (2 * 0.07**2)) @ [3, 1]).max()
    brain = placed([(0, 3), (0.07, 1)], mdl_cost=share * (weights @ k @ weights) / span**2)
    assert brain.field.consolidate("mdl").after == after


def test_top_k_has_a_threshold_for_each_density():
    """The sparse pair is farther apart than the two dense pairs are from each other."""
    brain = placed([(x, 1) for x in (0, 0.005, 0.04, 0.045, 1, 1.08)], top_k=1)
    brain.field.consolidate("top-k")
    points = sorted(each.point[0] for each in brain.field.particles())
    assert points == pytest.approx([0.0025, 0.0425, 1.04], abs=0.005)


@pytest.mark.parametrize(("guard", "after"), [(0, 2), (1000, 3)])
def test_a_surprising_particle_is_kept_apart(guard, after):
    brain = placed([(0, 1), (0.01, 1), (1, 1)], surprise_guard=guard)
    brain.field.experience([1.01], 3)
    assert brain.field.consolidate("surprise").after == after


@pytest.mark.parametrize("method", ["dirichlet", "soft", "mdl"])
@pytest.mark.parametrize("clumps", [2, 5])
def test_the_number_of_clumps_is_found(method, clumps):
    points = np.arange(40) % clumps + np.random.default_rng(0).normal(0, 0.005, 40)
    assert placed((x, 1) for x in points).field.consolidate(method).after == clumps


@every_method
@pytest.mark.parametrize("gap", [0, 0.05])
def test_opposite_weights_neither_blow_up_nor_merge(method, gap):
    brain = placed([(0.5, 1), (0.5 + gap, -1)], inducing_share=1)
    before = brain.field.projection([0], 0, 2 * AXIS)
    done = brain.field.consolidate(method)
    assert brain.field.projection([0], 0, 2 * AXIS) == pytest.approx(before, abs=1e-9)
    assert done.after == (1 if (method, gap) == ("inducing", 0) else 2)
    assert done.error < 1e-6


@every_method
def test_duplicates_become_one_particle_of_their_whole_weight(method):
    brain = placed([([0.5, 0.25], 0.5)] * 40)
    assert brain.field.consolidate(method).error < 1e-9
    (one,) = brain.field.particles()
    assert (*one.point, one.weight) == pytest.approx((0.5, 0.25, 20))


@every_method
def test_an_empty_field_and_one_of_facts_and_context_are_left_as_they_are(method):
    field = Brain().field
    for _ in range(2):
        before, done = field.particles(), field.consolidate(method)
        assert (done.before, done.after, done.pruned, done.error) == (0, 0, 0, 0)
        assert field.particles() == before
        for x in (0, 0.02):
            field.constrain([x], 1)
            field.suppose([x], 1)


def test_pruning_goes_by_magnitude_and_spares_facts():
    brain = placed([(0, 0.001), (1, -0.001), (2, -5), (3, 5)])
    brain.field.constrain([4], 0)
    brain.field.suppose([5], 1)
    brain.wait("20min")
    assert brain.field.consolidate().pruned == 3
    assert sorted(each.point[0] for each in brain.field.particles()) == [2, 3, 4]


@every_method
def test_a_budget_is_kept_lazily(method):
    brain = Brain(parameters={"particle_budget": 20, "merge_method": method})
    brain.field.constrain([9, 9], 1)  # It does not count.
    sizes = []
    for point in np.random.default_rng(0).random((40, 2)):
        brain.field.place(point, 1)
        sizes.append(len(brain.field.particles()) - 1)
    assert sizes[:20] == list(range(1, 21))
    assert sizes[20] <= 15
    assert max(sizes) == 20
    assert f"A full budget consolidated 21 experiences into {sizes[20]} by " in "".join(brain.log)


def test_a_lowered_budget_holds_at_once_unless_merging_is_off(hills):
    hills.set("merging", "off")
    hills.set("particle_budget", 8)
    hills.wait("1d")
    assert len(hills.field.particles()) == 150
    hills.set("merging", "on")
    assert len(hills.field.particles()) <= 6


def test_sleep_consolidates_once_for_what_was_learned(hills):
    hills.set("merge_method", "top-k")
    hills.wait("1d", awake=True)
    hills.sleep("20min")  # It ends before REM.
    assert consolidations(hills) == []
    hills.wait("3d")
    (line,) = consolidations(hills)
    assert (
        f"Sleep consolidated 150 experiences into {len(hills.field.particles())} by top-k" in line
    )
    hills.field.experience([0.2, 0.2], 1)
    hills.sleep("8h")
    assert len(consolidations(hills)) == 2


def test_a_day_in_pieces_is_a_day_at_once(hills):
    pieces = hills.fork()
    hills.wait("1d")
    for _ in range(16):
        pieces.wait("90min")
        pieces.field.value([0, 0])
    assert pieces.field.particles() == hills.field.particles()
    assert len(hills.field.particles()) < 150


def bounds():
    methods = {name: method for method, (name, _) in COMPARED_SETTINGS.items()}
    for name, declared in ParticleParameters.param.objects().items():
        for value in getattr(declared, "bounds", None) or ():
            for method in METHODS if name == "bandwidth" else [methods.get(name, "mdl")]:
                yield name, value, method


@pytest.mark.parametrize(("name", "value", "method"), list(bounds()))
def test_every_parameter_works_at_its_bounds(name, value, method):
    brain = Brain(parameters={name: value, "merge_method": method})
    brain.field.constrain([5e5, -1e6], -1e6)
    brain.field.suppose([0.3, 0.3], 1)
    brain.field.explore(2)
    brain.field.experience([0.2, 0.2], 1e6, following=[[0.2, 0.2]])
    brain.wait("1d")
    assert consolidations(brain)
    assert brain.field.value([5e5, -1e6]) == -1e6
    figures = [brain.field.value([0.2, 0.2])]
    figures += [each.value for each in brain.field.concepts([0.2, 0.2])]
    figures += [x for each in brain.field.particles() for x in (*each.point, each.weight)]
    assert np.abs(figures).max() < 1e8
    assert "nan" not in " ".join(brain.field.summary() + brain.log).split()
    with pytest.raises(LabileError, match="must be"):
        brain.set(name, 2e9 if value > 0.5 else -1)


@every_method
def test_a_field_that_has_faded_to_nothing_can_be_consolidated(method):
    brain = placed([(x, 1) for x in AXIS], merging="off", faintest_weight=0, experience_decay=0.999)
    for _ in range(3):  # To 1e-150, 1e-300 and 0.
        brain.wait("50d")
        assert 0 <= brain.field.consolidate(method).error < 1
        assert abs(brain.field.value([0.2])) < 1e-140
    assert {each.type for each in brain.field.particles()} == {ParticleType.EXPERIENTIAL}


@every_method
def test_the_last_bits_in_which_processors_differ_stay_the_last(method):
    def consolidated(factor):
        brain = placed((each.point, factor * each.weight) for each in _hills().field.particles())
        brain.field.consolidate(method)
        return np.array([(*each.point, each.weight) for each in brain.field.particles()])

    assert consolidated(1 + 2**-52) == pytest.approx(consolidated(1), rel=0, abs=1e-10)
