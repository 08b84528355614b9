"""Why one edge is as it is now: its latest news, and what a drug has meant for it."""

from contextlib import suppress

from labile.narration.events import measured, sentence, worth_telling
from labile.narration.phrases import VISIBLE, capital
from labile_core.edges import events
from labile_core.edges.storage.records import Dose
from labile_core.engine.engine import Engine
from labile_core.engine.readout import EdgeReading
from labile_core.errors import LabileError
from labile_core.rules.drugs import DRUGS
from labile_core.rules.states import Opening, State
from labile_core.steps.measurement import Measure, Recall
from labile_core.steps.time import Wait
from labile_core.units import DAY, say_ago, say_duration

RECENT = 3 * DAY  # After this long, a dose no longer explains anything that the page shows.
NEGLIGIBLE_EFFECT = 0.05


def explain(engine: Engine, edge: int, reading: EdgeReading) -> list[str]:
    """Return a few sentences, the most general first."""
    sentences = _last_test(engine) or _latest_news(engine, edge, reading)
    drug_news = "" if reading.pruned else _DrugNews(engine, edge, reading).sentence()
    return [*sentences, drug_news] if drug_news else sentences


def _last_test(engine: Engine) -> list[str]:
    """Tell the result of the last step, if that was a test."""
    if not engine.history:
        return []
    last = engine.history[-1]
    test = last.step
    if not isinstance(test, Measure | Recall):
        return []
    values = [event.value for _, event in engine.log_of(last).of(events.Measured)]
    results = " ".join(map(measured, last.probes, values))
    if isinstance(test, Recall):
        return [results]
    outcome = f" → {test.outcome}" if test.outcome else ""
    return [f"Tested {' + '.join(test.cues)}{outcome}. {results}"]


def _latest_news(engine: Engine, edge: int, reading: EdgeReading) -> list[str]:
    label = engine.label(edge)
    if reading.pruned:
        return [f"Sleep pruned {label}. Training can bring it back."]
    latest = _latest_events(engine, edge)
    if not latest:
        return [f"{label} is consolidated, and nothing has reminded the brain of it."]
    last = latest[-1]
    if (
        isinstance(last, events.Stabilized)
        and reading.state == State.STABLE
        and abs(last.after - reading.strength) >= VISIBLE
    ):
        opened = say_ago(engine.now - reading.opened_at)
        return [
            f"{label} is stable, at {reading.strength:.2f}. "
            f"It had {last.before:.2f} when it opened, {opened}."
        ]
    return [sentence(engine, event) for event in latest[:2]]


def _latest_events(engine: Engine, edge: int) -> list[events.AboutEdge]:
    """Return the events of the last moment at which an edge had any that are worth telling."""
    latest: list[events.AboutEdge] = []
    moment = None
    for time, event in reversed(engine.log.about(edge)):
        if latest and time != moment:
            break
        if worth_telling(event) and not isinstance(event, events.Pruned):
            latest.insert(0, event)
            moment = time
    return latest


class _DrugNews:
    """What the recent doses mean for one edge, and why, where they mean nothing."""

    def __init__(self, engine: Engine, edge: int, reading: EdgeReading):
        self._engine, self._edge, self._reading = engine, edge, reading
        self._salience = engine.outcome_salience(edge)
        self._log = engine.log.about(edge)
        openings = self._log.of(events.Opened)
        self._has_opened = bool(openings)
        # Its last labile period. An edge that has never opened has one that no dose meets.
        self._opened_at = self._closed_at = -1
        if openings:
            self._opened_at, opened = openings[-1]
            self._closed_at = self._opened_at + opened.labile_ms

    def sentence(self) -> str:
        """Return one sentence, or nothing."""
        since = self._engine.now - RECENT
        doses = [dose for dose in self._engine.doses(since) if dose.start > since]
        if not doses:
            return ""
        restored = self._reading.response - self._reading.strength
        if restored >= VISIBLE:
            return f"Under the drug that it was lost to, {restored:.2f} of it answers again."
        potent = [dose for dose in doses if self._protein_effect(dose) >= NEGLIGIBLE_EFFECT]
        effect = self._effect(potent) if potent else ""
        return effect or self._why_no_effect(doses[-1])

    def _protein_effect(self, dose: Dose) -> float:
        return abs(dose.protein) * (self._salience if dose.salient_only else 1)

    def _effect(self, doses: list[Dose]) -> str:
        """Tell what doses do to the last window or to the extinction, if they meet either."""
        during = [d for d in doses if d.start < self._closed_at and d.end > self._opened_at]
        meant = during or doses
        names = capital(" and ".join(dict.fromkeys(DRUGS[dose.drug].name for dose in meant)))
        loss, lost_extinction = self._losses(min(dose.start for dose in meant))
        if lost_extinction >= max(4 * VISIBLE, loss):
            lost = f"{lost_extinction:.2f} of the extinction goes unsaved"
            return f"{names}: {lost}, so fear comes back."
        if not during:
            return ""
        if loss <= -VISIBLE and any(dose.protein > 0 for dose in during):
            return f"{names}: this window saves {-loss:.2f} more than was at risk."
        if loss < VISIBLE:
            return self._why_harmless(names)
        reading = self._reading
        if reading.state != State.LABILE:
            left = f" {reading.fading:.2f} has yet to fade." if reading.fading >= VISIBLE else ""
            return f"{names} kept {loss:.2f} of it from being saved.{left}"
        if reading.unsaved < VISIBLE:
            return f"{names} came in time: {reading.at_risk:.2f} of this edge has yet to be saved."
        return (
            f"{names}: {reading.unsaved:.2f} unsaved so far, {reading.at_risk:.2f} still at risk. "
            "The unsaved part answers until the window closes."
        )

    def _losses(self, since: int) -> tuple[float, float]:
        """Return what the association and its extinction lose in windows that close after a time.

        Windows that are still open are run to their end on a copy.
        """
        engine = self._engine
        if engine.labile_count:
            engine = engine.copy()
            with suppress(LabileError):  # The run may be at its limit.
                engine.apply(Wait(engine.longest_window()))
        closings = engine.log.after(since).of(events.Closed)
        last = closings.about(self._edge).of(events.Closed).last()
        loss = max(last.unsaved, last.strength - 1) if last else 0.0
        extinctions = closings.about_extinction(self._edge).of(events.Closed)
        return loss, max([0.0, *(event.unsaved for _, event in extinctions)])

    def _why_harmless(self, names: str) -> str:
        since_opening = self._log.after(self._opened_at - 1)
        if since_opening.of(events.Shielded):
            return f"{names} cannot harm it: a second cue, after a pause, has shielded it."
        if since_opening.of(events.Overexposed):
            return f"{names} cannot harm it: so many cues undid the opening."
        return f"{names} changes nothing that shows: too little is at risk."

    def _why_no_effect(self, dose: Dose) -> str:
        drug = DRUGS[dose.drug]
        name = capital(drug.name)
        if not drug.protein and not drug.opening:
            return f"{name} does nothing: it is the control."
        if abs(dose.protein + dose.opening) < NEGLIGIBLE_EFFECT:
            return f"{name} does nothing that shows: the dose is too small."
        if drug.salient_only and self._protein_effect(dose) < NEGLIGIBLE_EFFECT:
            why = "it acts on emotional memories, and this one is neutral"
            return f"{name} does nothing here: {why}."
        if dose.end <= self._opened_at:
            return f"{name} had worn off before this edge opened."
        if drug.opening:
            if self._opened_at <= dose.start < self._closed_at:
                return f"{name} only keeps edges from opening, and this one was open already."
            return f"{name} {drug.about} while it lasts." if self._engine.now < dose.end else ""
        attempt = self._log.after(self._opened_at).of(events.Attempt).last()
        if attempt and attempt.result != Opening.ALREADY_OPEN:
            return f"{name} does nothing here: the last reminder did not open the edge."
        if self._has_opened:
            delay, window = dose.start - self._opened_at, self._closed_at - self._opened_at
            return (
                f"{name} came too late, {say_duration(delay)} after the opening. "
                f"The window closed at {say_duration(window)}, so the drug does nothing."
            )
        return f"{name} does nothing here: without a reminder the edge is not open."
