"""A small live plot of what each frame cost."""

import statistics
from collections import deque
from typing import NamedTuple

from bokeh.core.properties import value
from bokeh.models import CustomJSTickFormatter, FixedTicker

from labile_views.live.figures import bare_figure, colour_axes, source
from labile_views.palette import FONT, Palette

FRAMES_SHOWN = 80


class Timing(NamedTuple):
    """One frame, in milliseconds."""

    engine: float  # Running the step.
    frame: float  # Working out what to show, on the server.
    browser: float  # From there until the browser had drawn it.


class TimingsView:
    """Three lines on a logarithmic axis, each labelled with its median."""

    def __init__(self, palette: Palette):
        self._recent: deque[Timing] = deque(maxlen=FRAMES_SHOWN)
        self._lines = source("frame times", "place", *Timing._fields)
        self._labels = source("timing labels", "y", "text", "colour")
        plot = self.figure = bare_figure(
            "timings plot", x_range=(-FRAMES_SHOWN, 76), y_range=(0.02, 1500),
            y_axis_type="log", x_axis_type=None, min_border=2,
        )  # fmt: skip
        plot.yaxis.ticker = plot.ygrid.ticker = FixedTicker(ticks=[0.1, 1, 10, 100, 1000])
        plot.yaxis.formatter = CustomJSTickFormatter(code="return String(tick)")
        self._glyphs = [
            plot.line("place", name, line_width=1.5, source=self._lines).glyph
            for name in Timing._fields
        ]
        plot.text(
            4, "y", text="text", color="colour", anchor="left", text_font=value(FONT),
            text_font_size="11px", source=self._labels,
        )  # fmt: skip
        self.set_palette(palette)

    def set_palette(self, palette: Palette) -> None:
        colour_axes(self.figure, palette)
        self._colours = [palette.accent, palette.ink, palette.reconsolidating]
        for glyph, colour in zip(self._glyphs, self._colours, strict=True):
            glyph.line_color = colour
        self.draw()

    def add(self, timing: Timing) -> None:
        """Keep a frame's figures, to be shown by the next `draw`."""
        self._recent.append(timing)

    def draw(self) -> None:
        if not self._recent:
            return
        columns = dict(zip(Timing._fields, map(list, zip(*self._recent, strict=True)), strict=True))
        self._lines.data = {"place": list(range(1 - len(self._recent), 1)), **columns}
        medians = [statistics.median(column) for column in columns.values()]
        heights = [max(medians[0], 0.05)]
        for median in medians[1:]:
            heights.append(max(median, heights[-1] * 3.5))
        texts = [
            f"{name} {median:.{0 if median >= 10 else 1 if median >= 1 else 2}f}"
            for name, median in zip(columns, medians, strict=True)
        ]
        self._labels.data = {"y": heights, "text": texts, "colour": self._colours}
