"""Accuracy on the generated streams, and the effect of reactivation."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from labile.evaluation.script import Event, Script
from labile.evaluation.stores import BASELINES, OWN, STORES, Past, Settings, best
from labile.evaluation.streams import FIRST_NEWS, STREAMS, USES, script
from labile.experiments import statistics

CONTROL = "correction-unprompted"
REACTIVATED = ("correction-inside", "correction-outside")

Marks = dict[str, NDArray[np.bool_]]  # By store: a row for each subject, a column for each fact.
_Answers = dict[str, list[str | None]]


@dataclass(frozen=True)
class Estimate:
    """A mean over subjects, and its 95% interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Accuracy:
    stores: dict[str, Estimate]
    gains: dict[str, Estimate]  # The brain less each baseline, paired by subject.
    beats_all: bool
    by_use: dict[str, float]  # The brain's, by how often a fact had been recalled.


@dataclass(frozen=True, kw_only=True)
class Effect:
    """The share of new values returned after a reactivation, less that with none."""

    stream: str
    store: str
    difference: Estimate
    g: float | None  # None if the subjects do not vary.


def marked(
    names: Sequence[str], subjects: int, settings: Settings, progress: Callable[[], object]
) -> dict[str, Marks]:
    """Say of every answer in these streams whether it was right."""
    rows: dict[str, dict[str, list[list[bool]]]] = {
        name: {store: [] for store in STORES} for name in names
    }
    for subject in range(subjects):
        scripts = [script(STREAMS[name], settings.seed, subject) for name in names]
        for name, each, answers in zip(names, scripts, _answers(scripts, settings), strict=True):
            for label, texts in answers.items():
                pairs = zip(each.probes, texts, strict=True)
                rows[name][label].append([probe.answered_by(text) for probe, text in pairs])
            progress()
    return {name: {store: np.array(rows[name][store]) for store in STORES} for name in names}


def _answers(scripts: Sequence[Script], settings: Settings) -> Iterator[_Answers]:
    """Streams share their first days, and a correction and misinformation share them all."""
    pasts: dict[tuple[Event, ...], Past] = {}
    known: dict[tuple[Event, ...], _Answers] = {}
    for each in scripts:
        if each.events not in known:
            early = tuple(event for event in each.events if event.time < FIRST_NEWS)
            if early not in pasts:
                pasts[early] = Past(early, settings)
            stores = pasts[early].stores(each.events[len(early) :], each.end)
            known[each.events] = {
                label: [best(store, probe.question) for probe in each.probes]
                for label, store in stores.items()
            }
        yield known[each.events]


def accuracy(name: str, marks: Marks) -> Accuracy:
    shares = {store: marks[store].mean(axis=1) for store in STORES}
    gains = {store: _estimate(shares[OWN] - shares[store], least=-1) for store in BASELINES}
    uses = np.array([probe.use for probe in script(STREAMS[name], 0, 0).probes])
    return Accuracy(
        stores={store: _estimate(shares[store], least=0) for store in STORES},
        gains=gains,
        beats_all=all(gain.low > 0 for gain in gains.values()),
        by_use={use: float(marks[OWN][:, uses == use].mean()) for use in USES},
    )


def effects(marks: dict[str, Marks]) -> list[Effect]:
    """Compare with the control each stream that was run beside it."""
    found = []
    for name in (name for name in REACTIVATED if {name, CONTROL} <= marks.keys()):
        for store in STORES:
            treated, control = (marks[each][store].mean(axis=1) for each in (name, CONTROL))
            # The human studies compare groups, so g is over the groups' spread.
            g = statistics.compare(treated, control, paired=False, margin=0).g
            difference = _estimate(treated - control, least=-1)
            found.append(
                Effect(
                    stream=name, store=store, difference=difference, g=None if math.isnan(g) else g
                )
            )
    return found


def _estimate(shares: statistics.Sample, *, least: float) -> Estimate:
    return Estimate(*np.clip(statistics.mean_interval(shares), least, 1).tolist())
