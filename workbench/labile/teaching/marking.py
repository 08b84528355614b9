"""A student's work at each stage, judged again from the steps and answers themselves.

Where the lesson has changed since, what was right at the time stays right, with a note.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from labile.teaching.lesson import Do, Explain, Labs, Mystery, Observe, Predict, Stage
from labile.teaching.progress import Work
from labile.teaching.sitting import Sitting
from labile_core import units

CHANGED = "The lesson has changed since. This is the mark that the page gave at the time."
UNJUDGED = "The lesson has changed since, so this could not be marked."
DISPUTED = "The page accepted this. Either the lesson or the hand-in has been changed since."
GONE = "The lesson no longer has this stage."
UNFINISHED = "No final answer was given."
NO_SECRET = "Not marked, for want of the server's secret."
OTHER_SUBJECT = "Not marked: the experiments do not fit this secret and this lesson."


class Mark(NamedTuple):
    stage: str
    phase: str
    question: str
    answer: str
    first_answer: str
    tries: int
    hints: int
    correct: str  # "yes", "no", or empty where only a teacher can say.
    expected: str
    experiments: str = ""
    note: str = ""


class Verdict(NamedTuple):
    right: bool | None
    expected: str = ""
    note: str = ""


def marks(sitting: Sitting) -> Iterator[Mark]:
    """Mark each stage that has been worked on."""
    for stage in sitting.lesson.stages:
        work = sitting.work(stage)
        tries = _tries(sitting, stage)
        if not (tries or work.trials):
            continue
        verdict = judge(sitting, stage)
        is_mystery = isinstance(stage, Mystery)
        yield Mark(
            stage=stage.id,
            phase=stage.phase,
            question=" ".join(stage.text.replace("**", "").split()),
            answer=tries[-1] if tries else "",
            first_answer=tries[0] if tries else "",
            tries=len(work.trials if is_mystery else tries),
            hints=work.hints,
            correct={True: "yes", False: "no", None: ""}[verdict.right],
            expected=verdict.expected,
            experiments=_experiments(work) if is_mystery else "",
            note=verdict.note,
        )
    for stage_id, work in sitting.strays().items():
        tries = work.answers or ["; ".join(work.steps or ())]
        yield Mark(
            stage_id, "", "", tries[-1], tries[0], len(tries), work.hints, "", "",
            _experiments(work), GONE,
        )  # fmt: skip


def judge(sitting: Sitting, stage: Stage) -> Verdict:
    if isinstance(stage, Explain):
        return Verdict(None, " ".join(stage.answer.split()))
    if isinstance(stage, Mystery):
        return _judge_mystery(sitting, stage)
    was_right, changed = sitting.was_right(stage), sitting.has_changed(stage)
    if changed and not sitting.fits(stage):
        return Verdict(was_right, note=UNJUDGED if was_right is None else CHANGED)
    right, expected = sitting.fits(stage) and sitting.passes(stage), _expected(sitting, stage)
    is_choice = isinstance(stage, Predict | Observe) and bool(stage.choices)
    if right or not was_right or (is_choice and sitting.fits(stage)):  # A key may be corrected.
        return Verdict(right, expected)
    return Verdict(True, note=CHANGED) if changed else Verdict(False, expected, DISPUTED)


def _judge_mystery(sitting: Sitting, stage: Mystery) -> Verdict:
    answers, hidden = sitting.work(stage).answers, sitting.hidden(stage)
    if hidden is None:
        return Verdict(None, note=NO_SECRET)
    if not sitting.has_same_subject(stage):
        return Verdict(None, note=OTHER_SUBJECT)
    if not answers:
        return Verdict(None, f"{hidden:.3f}", UNFINISHED)
    estimate = units.number(answers[-1], "The estimate", -math.inf, math.inf)
    return Verdict(abs(estimate - hidden) <= stage.tolerance, f"{hidden:.3f}")


def _expected(sitting: Sitting, stage: Do | Labs | Predict | Observe) -> str:
    if isinstance(stage, Do | Labs):
        return ""
    if isinstance(stage, Observe) and stage.read is not None:
        return sitting.expected(stage)
    return stage.answer or ""


def _tries(sitting: Sitting, stage: Stage) -> list[str]:
    work = sitting.work(stage)
    if isinstance(stage, Do):
        steps = sitting.own_steps(stage)
        return ["; ".join(steps)] if steps else []
    if isinstance(stage, Labs):
        return [f"{size:.0f} a group: found by {found:.0f} labs" for size, found in work.trials]
    return work.answers


def _experiments(work: Work) -> str:
    return "; ".join(f"{setting:g} gave {result:.2f}" for setting, result in work.trials)
