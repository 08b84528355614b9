"""Doing ahead of the first visitor what is slow only the first time."""

from collections.abc import Callable, Iterable
from typing import Any

from bokeh.document import Document
from panel.io.state import set_curdoc

from labile.app import scoring
from labile.experiments import variants
from labile.experiments.catalogue import catalogue, evaluate
from labile.scenarios import scenarios


def bench() -> None:
    """Compile or load the bench's kernels, so that no click has to wait for one."""
    engine = next(iter(scenarios().values())).setup.engine()
    engine.read()
    engine.activation(0, 1)
    engine.next_event()
    engine.find(*engine.ends(0))


def cohorts() -> None:
    evaluate(next(iter(catalogue().values())), {})


def everything(pages: Iterable[Callable[[], Any]]) -> None:
    import labile_views.results.slide  # noqa: F401  Matplotlib, which at first also lists the fonts.

    cohorts()
    for model in variants.models():
        scoring.verdicts(variants.values_of(model), lambda: None)
    for scenario in scenarios().values():
        scenario.setup.engine()
    for page in pages:
        document = Document()
        with set_curdoc(document):
            page().server_doc(document)
        document.to_json()
