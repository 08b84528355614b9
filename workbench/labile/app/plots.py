"""A page's figures of a cohort. HoloViews takes too long over them for the loop."""

from collections.abc import Callable
from typing import Any

import panel as pn

from labile.app.background import SupersededError, Worker
from labile.app.trouble import FaultError
from labile.lab.experiment import Results
from labile.reports import parts
from labile_views.live import WIDE
from labile_views.palette import LIGHT, Palette
from labile_views.results import figures


class Plots:
    """`place` is given the panes, each time that there are new ones."""

    def __init__(self, document: Any, place: Callable[[list[Any]], None]):
        self._worker, self._place, self._palette = Worker(document), place, LIGHT
        self._results: Results | None = None
        self._along_with: Callable[[], None] = lambda: None

    def set_palette(self, palette: Palette) -> None:
        self._palette = palette
        pn.state.execute(self._draw)

    def forget(self) -> None:
        """Stop drawing results that newer ones are about to replace."""
        self._results = None
        self._worker.stop()

    async def show(self, results: Results, along_with: Callable[[], None]) -> None:
        """Draw some results. `along_with` shows their text, so that the page changes as one."""
        self._results, self._along_with = results, along_with
        await self._draw()

    async def _draw(self) -> None:
        if results := self._results:
            try:
                plots = await self._worker.run(
                    lambda _: figures(parts.drawn(results), self._palette)
                )
            except SupersededError:
                return
            except FaultError:  # It has been reported. The text is still worth showing.
                plots = []
            along_with, self._along_with = self._along_with, lambda: None
            along_with()
            self._place([pn.pane.Bokeh(plot, **WIDE) for plot in plots])
