"""How often Chromium draws 2,000 edges, alone and on the bench, beside a HoloViews redraw."""

from itertools import pairwise
from statistics import fmean
from typing import Any

from labile.benchmarks import servers
from labile.benchmarks.timing import Amount, Figures, Options, Timing

# Frames that arrive between two paints count as one.
_PAINTS = """async (seconds) => {
  const models = [...Bokeh.documents[0].all_models]
  const receipt = models.find((each) => each.class_name == "Receipt").data
  const times = [], end = performance.now() + 1000 * seconds
  for (let last = receipt.frame; performance.now() < end || times.length < 3; ) {
    await new Promise(requestAnimationFrame)
    if (receipt.frame !== last) times.push(performance.now())
    if (performance.now() > end + 60000) throw Error("No frames are drawn.")
    last = receipt.frame
  }
  return times
}"""


def _gaps(page: Any, seconds: float) -> list[float]:
    page.evaluate(_PAINTS, 1)  # The first frames are slower.
    return [1e6 * (after - before) for before, after in pairwise(page.evaluate(_PAINTS, seconds))]


def _play(page: Any) -> None:
    """Open a hub's edges under a drug, and play inside their window."""
    for label in ("Remind", "Give", "Play"):
        page.get_by_role("button", name=label, exact=True).click()


def _timing(gaps: list[float], redrawn: list[float], target: float | None = None) -> Timing:
    """Take the mean for the median, since paints fall on the screen's refreshes."""
    timing = Timing.of(gaps, "a HoloViews redraw", [fmean(redrawn)], target=target)
    return timing._replace(ns=fmean(gaps))


def _rate(frame: Timing, about: str) -> Amount:
    return Amount(1e9 / frame.ns, "a second", about, least=20)


def measure(options: Options, seconds: float = 5) -> Figures:
    with servers.browser() as chromium:
        with servers.module(f"{__package__}.graph_server") as url:
            with servers.tab(chromium, url + "holoviews") as page:
                redrawn = _gaps(page, seconds)
            with servers.tab(chromium, url + "own") as page:
                alone = _timing(_gaps(page, seconds), redrawn, 1 / 3)
        yield "graph_frame", alone
        yield "graph_frames", _rate(alone, "the graph alone")
        with (
            servers.lab("--classroom") as url,  # Or it would still be getting ready as it plays.
            servers.tab(chromium, f"{url}?scenario=2,000-edge network") as page,
        ):
            _play(page)
            whole = _timing(_gaps(page, seconds), redrawn)
    yield "bench_frame", whole
    yield "bench_frames", _rate(whole, "the whole bench, playing")
