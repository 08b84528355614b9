"""The figures that a lesson can read off a brain: of an edge, a test, a list or text memories."""

from collections.abc import Sequence
from contextlib import suppress

import networkx as nx

from labile.teaching import text_readings
from labile.teaching.lesson import FlawError
from labile_core.engine.engine import Engine
from labile_core.errors import LabileError, quote, unknown
from labile_core.steps import parse
from labile_core.steps.measurement import Measure, Recall
from labile_core.steps.text import Ask

_OF_A_LIST = ("correct", "intrusions", "savings")
_OF_AN_EDGE = ("strength", "response", "state")


def edge_named(text: str) -> tuple[str, str]:
    """Read `tone -> shock`."""
    ((_, step),) = parse(f"test {text}")
    if not (isinstance(step, Measure) and step.outcome and len(step.cues) == 1):
        raise LabileError(f"Expected an edge, such as 'tone -> shock', not {text!r}.")
    return step.cues[0], step.outcome


def reading(engine: Engine, text: str, measure: str | None = None) -> float:
    """Read an edge or text memories, or take a `test` or a `recall`. What is not there reads 0."""
    of_text = text_readings.measures(text)
    if of_text:
        return text_readings.reading(engine, text, _choice(measure, of_text))
    if text.split(" ")[0] not in ("test", "recall"):
        ends, field = edge_named(text), _choice(measure, _OF_AN_EDGE)
        with suppress(LabileError):
            return float(engine.read([engine.find(*ends)])[field][0])
        return 0.0
    step = _measuring(text)
    measures = _OF_A_LIST if isinstance(step, Recall) else ("response",)
    place = measures.index(_choice(measure, measures))
    with suppress(LabileError):
        return engine.copy().measure(step)[place]
    return 0.0


def _measuring(text: str) -> Measure | Recall:
    ((_, step),) = parse(text)
    if isinstance(step, Ask):
        if step != Ask.of(step.query.text, name=step.name):
            raise LabileError(
                f'To read text memories, write test "…" expect "…", not {quote(text)}.'
            )
        return Recall.of(step.query.text, name=step.name)  # A list whose name needs quotes.
    assert isinstance(step, Measure | Recall)
    return step


def is_count(text: str | None, measure: str | None) -> bool:
    """Tell whether a reading is a whole number, and not a figure from 0 to 1."""
    of_text = text_readings.measures(text or "")
    return bool(of_text) and _choice(measure, of_text) in text_readings.COUNTS


def said(engine: Engine, text: str, measure: str | None) -> str:
    """Write a reading as a student would."""
    return f"{reading(engine, text, measure):.{0 if is_count(text, measure) else 2}f}"


def check_names(engine: Engine, text: str) -> None:
    """Refuse a reading of a node, an edge or a sentence that the brain does not have."""
    if text_readings.measures(text):
        text_readings.check_heard(engine, text)
    elif text.split(" ")[0] in ("test", "recall"):
        engine.copy().apply(step := _measuring(text))
        if isinstance(step, Measure) and step.outcome and len(step.cues) == 1:
            _check_linked(engine, step.cues[0], step.outcome)
    else:
        ends = edge_named(text)
        for name in ends:
            engine.nodes.row(name)  # Its error suggests a name, so it needs no hint.
        try:
            engine.find(*ends)
        except LabileError as error:
            raise FlawError(str(error)) from None


def _check_linked(engine: Engine, cue: str, outcome: str) -> None:
    """Refuse a test of an outcome that no chain of edges leads to."""
    graph = nx.DiGraph(engine.ends(edge) for edge in range(len(engine.read())))
    ends = [engine.nodes[engine.nodes.row(name)] for name in (cue, outcome)]
    graph.add_nodes_from(ends)
    if not nx.has_path(graph, *ends):
        raise FlawError(f"There is no edge {cue} → {outcome}, and no chain of edges.")


def _choice(measure: str | None, measures: Sequence[str]) -> str:
    if measure is not None and measure not in measures:
        raise unknown("measure", measure, measures)
    return measure or measures[0]
