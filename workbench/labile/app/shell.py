"""The frame around every page: its template, its header, and the choice of light or dark."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Protocol
from urllib.parse import urlencode

import panel as pn
from bokeh.models import CustomJS

from labile.app.trouble import alert_of
from labile.bundled import ASSETS
from labile_core import parameters
from labile_core.errors import LabileError
from labile_core.parameters import Value
from labile_views.live import NavigationLinks, ThemeSwitch
from labile_views.palette import DARK, LIGHT, Palette, page_css


def assignments(values: Mapping[str, Value]) -> list[tuple[str, str]]:
    """Write, for an address, the values that differ from the defaults."""
    return [("set", f"{name}={each}") for name, each in parameters.changed(values).items()]


class Query:
    """What a page's address asks for. Its `set=NAME=VALUE`s go with the tab from page to page."""

    def __init__(self, arguments: Mapping[str, list[bytes]]):
        given = {
            key: [each.decode(errors="replace") for each in arguments[key]] for key in arguments
        }
        self.run, self.link, self.scenario, self.finding, self.protocol, self.id = (
            given.get(key, [""])[0]
            for key in ("run", "link", "scenario", "finding", "protocol", "id")
        )
        self.system = given.get("system", [""])[0]
        self.values: dict[str, Value] = {}
        self.problem = ""
        self.links = NavigationLinks()
        try:
            self.values = dict(map(parameters.assigned, given.get("set", [])))
        except LabileError as error:
            self.problem = f"The parameters in this page's address were ignored. {error}"
        self.carry(self.values)

    def carry(self, values: Mapping[str, Value]) -> None:
        """Make the header's links keep the values that differ from the defaults."""
        self.links.query = urlencode(assignments(values))

    def text(self, joiner: str) -> str:
        return joiner + self.links.query if self.links.query else ""


class Page(Protocol):
    def regions(self) -> dict[str, Any]: ...

    def set_palette(self, palette: Palette) -> None: ...


def framed(name: str, build: Callable[[Any, Query], Page]) -> Any:
    """Build a page for the tab that is connecting, in the template `assets/pages/NAME.html`.

    Panel's own templates fetch fonts from other hosts, or redraw in every tab when one is busy.
    """
    document: Any = pn.state.curdoc
    query = Query(pn.state.session_args)
    page = build(document, query)
    document.js_on_event("connection_lost", CustomJS(code="reconnect()"))
    switch = ThemeSwitch(margin=0)
    switch.param.watch(lambda event: page.set_palette(DARK if event.new else LIGHT), "dark")
    template = _Frame(_compiled(name))
    for variable, value in {"palette": page_css(), "page": name, "problem": query.problem}.items():
        template.add_variable(variable, value)
    shared = {"theme": switch, "links": query.links, "alert": alert_of(document)}
    for region, view in (page.regions() | shared).items():
        template.add_panel(region, view)
    return template


class _Frame(pn.Template):
    """Panel's template, without two habits that took half of the time to build a page."""

    def __repr__(self) -> str:
        return "Frame"  # Panel writes out every region anew, each time that one is added.

    def _init_doc(self, doc: Any = None, *args: Any, **options: Any) -> Any:
        # Or Bokeh walks through all the models for each region, and Panel through its options.
        with doc.models.freeze(), pn.config.set(design=self.design):
            return super()._init_doc(doc, *args, **options)


@cache
def _compiled(name: str) -> Any:
    return pn.Template(_template("shell").replace("<!-- page -->", _template(name))).template


@cache
def _template(name: str) -> str:
    """Read a template, with the parts that it shares with others put in."""
    text = (ASSETS / "pages" / f"{name}.html").read_text("utf-8")
    return re.sub(r"<!-- (parts/\w+) -->", lambda part: _template(part[1]), text)
