"""All on the bench that is looked at. It is built once, and a scene sends only what differs."""

import time
from collections.abc import Callable
from typing import Any

import panel as pn

from labile.app.live.frames import BenchFrame
from labile.app.live.layout import VisibleGraph
from labile_views.components.small import WIDE, Clickable, LiveHtml, Receipt
from labile_views.live.graph import GraphView
from labile_views.live.timeline import Timeline
from labile_views.live.timings import Timing, TimingsView
from labile_views.live.trajectory import TrajectoryView
from labile_views.palette import LIGHT, Palette

TIMINGS_EVERY = 10  # Frames, in playback.
_ROLES = {"error": "alert", "news": "status"}


class Display:
    """`on_node` and `on_edge` get rows of the whole graph. `parts` are those that a page has."""

    def __init__(
        self,
        on_node: Callable[[int], None],
        on_edge: Callable[[int], None],
        timeline: Timeline,
        parts: tuple[str, ...],
    ):
        self._timeline = timeline
        self._chart: VisibleGraph = None  # type: ignore[assignment]
        self.graph = GraphView(
            LIGHT,
            lambda node: on_node(int(self._chart.nodes[node])),
            lambda edge: on_edge(int(self._chart.edges[edge])),
        )
        self._trajectory = TrajectoryView(LIGHT)
        self._timings = TimingsView(LIGHT) if "timings" in parts else None
        self._texts: dict[str, Any] = {
            name: LiveHtml(role=_ROLES.get(name, ""), **WIDE) for name in parts if name != "timings"
        }
        self._texts["edges"] = Clickable(lambda key: on_edge(int(key)), **WIDE)
        self.receipt = Receipt(self._drawn)
        self._undrawn: dict[int, tuple[float, float, float]] = {}
        self._timings_at, self._playing = 0, False

    def _plots(self) -> dict[str, Any]:
        plots = {"graph": self.graph, "trajectory": self._trajectory, "timings": self._timings}
        return {name: view for name, view in plots.items() if view}

    def regions(self) -> dict[str, Any]:
        """Return the views by their places in the page's template."""
        panes = {
            name: pn.pane.Bokeh(view.figure, sizing_mode="stretch_both", margin=0)
            for name, view in self._plots().items()
        }
        return panes | self._texts | {"timeline": self._timeline, "receipt": self.receipt}

    def set_palette(self, palette: Palette) -> None:
        for view in self._plots().values():
            view.set_palette(palette)

    def draw(self, scene: BenchFrame, playing: bool, engine_s: float, began: float) -> None:
        """Draw a scene, on which work began at a time of the performance counter."""
        chart, frame = scene.chart, scene.trajectory
        if not chart.same_as(self._chart):
            self.graph.set_graph(chart.names, chart.positions, chart.ends, fanned=chart.nearby)
        self._chart = chart
        self.graph.draw(scene.graph)
        if scene.activation is not None:
            self.graph.ripple(scene.activation)
        self._trajectory.draw(frame)
        axis = self._trajectory.figure.x_range
        self._timeline.param.update(
            axis=[float(axis.start), float(axis.end)],
            extent=[float(frame.samples[0, 0]), frame.now[0], float(frame.samples[-1, 0])],
            marks=[hour for hour, _ in frame.marks],
            clock=scene.clock,
        )
        for name in scene.markup.keys() & self._texts.keys():
            self._texts[name].html = scene.markup[name]
        self._playing = playing
        self.receipt.frame += 1
        sent = time.perf_counter()
        self._undrawn[self.receipt.frame] = (engine_s, sent - began, sent)

    def _drawn(self, drawn: int) -> None:
        now = time.perf_counter()
        engine_s, frame_s, sent = self._undrawn.get(drawn, (0.0, 0.0, now))
        self._undrawn = {frame: each for frame, each in self._undrawn.items() if frame > drawn}
        if engine_s and self._timings:
            self._timings.add(Timing(engine_s * 1e3, frame_s * 1e3, (now - sent) * 1e3))
            if not self._playing or drawn - self._timings_at >= TIMINGS_EVERY:
                self._timings_at = drawn
                with pn.io.hold():
                    self._timings.draw()
