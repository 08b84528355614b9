"""The particle field as a heat map, with its particles, the task, and what has just happened."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from bokeh.core.properties import value
from bokeh.models import LinearColorMapper

from labile_core.arrays import Array
from labile_core.particles import task
from labile_views.live.figures import bare_figure, send_changes, source, watch_clicks
from labile_views.palette import FONT, Palette

MARKERS = ("square", "circle", "triangle")  # By type.
_SHADES = 61


class FieldFrame(NamedTuple):
    """Points are rows of x and y, and segments rows of both their ends."""

    values: Array  # By y and x, over the unit square.
    points: Array
    types: Array
    weights: Array
    path: Array
    merges: Array
    pruned: Array
    explained: Array  # Segments to the place that is being explained.


def empty_frame() -> FieldFrame:
    points, numbers, segments = np.zeros((0, 2)), np.zeros(0, int), np.zeros((0, 4))
    return FieldFrame(
        np.zeros((2, 2)), points, numbers, numbers, points, segments, points, segments
    )


def _ramp(colours: Sequence[str]) -> list[str]:
    stops = np.array([list(bytes.fromhex(colour[1:])) for colour in colours])
    places = np.linspace(0, len(stops) - 1, _SHADES)
    shades = np.column_stack([np.interp(places, range(len(stops)), each) for each in stops.T])
    return [f"#{bytes(shade.tolist()).hex()}" for shade in shades.round().astype(np.uint8)]


class FieldView:
    """Blue is −1 or less, and orange 1 or more. `on_click` gets a place in the square."""

    def __init__(self, palette: Palette, on_click: Callable[[float, float], None]):
        plot = self.figure = bare_figure(
            "field plot", x_range=(0, 1), y_range=(0, 1), x_axis_type=None, y_axis_type=None,
            min_border=0,
        )  # fmt: skip
        self._colours = LinearColorMapper(low=-1, high=1, palette=["#000000"])
        self._image, self._particles = (
            source("field", "image"),
            source("particles", "x", "y", "marker", "size"),
        )
        self._path, self._pruned = source("path", "x", "y"), source("pruned", "x", "y")
        ends = "x0", "y0", "x1", "y1"
        self._merges, self._explained = source("merges", *ends), source("explained", *ends)
        plot.image("image", 0, 0, 1, 1, source=self._image, color_mapper=self._colours)
        discs = task.GOAL, task.MUD
        x, y, radii = ([disc[place] for disc in discs] for place in range(3))
        widths = [2 * radius for radius in radii]
        self._inked: list[Any] = [
            plot.ellipse(x, y, widths, widths, fill_color=None, line_dash="dashed", line_width=1.5),
            plot.segment(*ends, source=self._merges, line_width=1.5, line_alpha=0.55),
            plot.scatter(source=self._pruned, marker="x", size=9, line_width=1.5),
            plot.segment(*ends, source=self._explained, line_width=2, line_dash="dotted"),
            plot.line(source=self._path, line_width=3, line_join="round", line_cap="round"),
        ]
        self._dots = plot.scatter(
            source=self._particles, marker="marker", size="size", fill_alpha=0.75
        ).glyph
        self._names = plot.text(
            x, [each.y + each.radius for each in discs], text=["goal", "mud"],
            anchor="bottom_center", text_font=value(FONT), text_font_size="13px",
            text_font_style="bold", padding=2, border_radius=4, background_fill_alpha=0.8,
        ).glyph  # fmt: skip

        def tapped(event: Any) -> None:
            if all(isinstance(each, int | float) and 0 <= each <= 1 for each in (event.x, event.y)):
                on_click(round(event.x, 3), round(event.y, 3))

        watch_clicks(plot, tapped)
        self.set_palette(palette)

    def set_palette(self, palette: Palette) -> None:
        self._colours.palette = _ramp([palette.reconsolidating, palette.well, palette.labile])
        for renderer in self._inked:
            renderer.glyph.line_color = palette.ink
        self._dots.update(fill_color=palette.ink, line_color=palette.card)
        self._names.update(text_color=palette.ink, background_fill_color=palette.card)

    def draw(self, frame: FieldFrame) -> None:
        send_changes(self._image, {"image": [frame.values.astype(np.float32)]})
        sizes = np.where(frame.types == 1, 3.5, 8) + 8 * np.sqrt(
            np.minimum(np.abs(frame.weights), 1)
        )
        markers = [MARKERS[each] for each in frame.types.tolist()]
        for table, rows, more in (
            (self._particles, frame.points, {"marker": markers, "size": sizes.round(1)}),
            (self._path, frame.path, {}),
            (self._pruned, frame.pruned, {}),
            (self._merges, frame.merges, {}),
            (self._explained, frame.explained, {}),
        ):
            send_changes(
                table, dict(zip(table.data, rows.T.astype(np.float32), strict=False)) | more
            )
