"""Prospective memory and metamemory."""

import math

import numpy as np
import pytest
from scipy.optimize import minimize

from labile_core.text import metamemory
from text_memories import brain, context_of, events, texts


def test_each_intention_comes_once_and_on_time_also_across_a_jump():
    made = brain()
    for text, delay in (("Call", "2h"), ("Call", "2h"), ("Pay", "17h"), ("Now", "0s")):
        made.intend(text, after=delay)
    made.do("wait 1y\nwait 1y")
    found = [(each.text, each.time_h) for each in made.due_intentions]
    assert found == [("Now", 0), ("Call", 2), ("Call", 2), ("Pay", 17)]


@pytest.mark.parametrize(
    "step",
    ['remember "I passed two post offices"', 'recall "post office"', 'train "post office" -> x'],
)
def test_a_cue_brings_its_intention_to_mind_once(step):
    made = brain()
    made.intend("Buy stamps", cue="post office")
    made.remember("The office was shut")
    made.search("post office")
    assert not made.due_intentions
    made.do([step, step])
    assert [(each.text, each.cue) for each in made.due_intentions] == [
        ("Buy stamps", "post office")
    ]


def test_without_prospective_memory_intentions_wait():
    made = brain("prospective")
    made.do('intend "Call" after 1h\nintend "Buy" cue shop\nremember "A shop"\nwait 1d')
    assert not made.due_intentions
    made.set("prospective", "on")
    assert texts(made.due_intentions) == ["Call"]


def test_confidence_is_a_logistic_function_of_the_evidence():
    made = brain()
    made.remember("Anna teaches music", age="40d")
    answer = made.search("Anna teaches where in Leeds?")
    evidence = [1, answer[0].factors["similarity"], 2 / 3, 1, 0.6 * 41**-0.4, 1, 1]
    logit = np.dot([*metamemory.PRIOR.values()], evidence)
    assert answer.confidence == pytest.approx(1 / (1 + math.exp(-logit)))
    assert (answer.gaps, answer.stale) == (("Leeds",), True)
    made.recall("Anna teaches music")
    assert not made.search("Anna").stale
    assert made.search("volcano").confidence == 0


def test_feedback_moves_the_weights_to_the_most_probable_ones(monkeypatch):
    monkeypatch.setattr(metamemory, "MOST_OUTCOMES", 30)
    made = brain()
    made.remember("Anna teaches music")
    before = made.search("Anna teaches music").confidence
    for number in range(40):
        made.recall(("Anna teaches music", "Anna sings", "music")[number % 3])
        made.feedback(number % 4 == 0)
    outcomes, prior = context_of(made).state.outcomes, np.array([*metamemory.PRIOR.values()])
    evidence, signs = np.array([n.evidence for n in outcomes]), [2 * n.right - 1 for n in outcomes]

    def cost(weights):
        misfit = np.logaddexp(0, -(evidence @ weights) * signs).sum()
        return misfit + ((weights - prior) ** 2).sum() / (2 * 4**2)

    assert len(outcomes) == 30
    assert context_of(made).state.weights == pytest.approx(minimize(cost, prior).x, abs=0.01)
    assert made.search("Anna teaches music").confidence < 0.5 < before


def test_the_calibration_error_is_the_mean_gap_over_bins():
    bins = metamemory.reliability([0.11, 0.19, 0.9, 1.0], [False, True, True, True])
    assert np.array(bins) == pytest.approx(np.array([(0.15, 0.5, 2), (0.95, 1, 2)]))
    assert metamemory.calibration_error(bins) == pytest.approx((0.35 + 0.05) / 2)


def test_without_metamemory_an_answer_is_not_judged():
    made = brain("metamemory")
    made.remember("Anna teaches music", age="40d")
    answer = made.recall("Anna in Leeds", expect="music")
    assert (len(answer), answer.confidence, answer.stale, answer.gaps) == (1, None, False, ())
    judged = events(made, "judged")[0]
    assert (judged.right, judged.learned_from) == (True, False)
