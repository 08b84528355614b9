"""A class on one server: joining, and clicking beside heavy jobs."""

import asyncio
import random
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from functools import cache, partial
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np

from labile import machine
from labile.benchmarks import servers
from labile.benchmarks.client import Client
from labile.bundled import ASSETS
from labile.runs.run import Run
from labile.scenarios import scenarios
from labile.storage import links
from labile_core.errors import LabileError
from labile_core.steps import parse

Burden = Callable[[str], Awaitable[None]]
_NETWORK = "2,000-edge network"
TABS, SECONDS = 30, 10.0
BETWEEN_CLICKS_S = 3.0  # In each tab, on average.
LONGEST_S = 420


@asynccontextmanager
async def _tab(url: str, **query: str) -> AsyncIterator[Client]:
    await (tab := Client()).join(f"{url}?{urlencode(query)}", cached=True)
    try:
        yield tab
    finally:
        tab.close()


async def steps(url: str) -> None:
    """Type 10,000 cues on the 2,000-edge network."""
    async with _tab(url, scenario=_NETWORK) as tab:
        tab.set(tab.one(kind="TextAreaInput"), "value_input", 'present "hub 6" x10000')
        await asyncio.sleep(0.2)
        done = tab.change(lambda _, attribute, new: attribute == "marks" and new)
        tab.press("Run steps")
        await done


async def link(url: str) -> None:
    """Open a link to five branches of that network, each of 10,000 cues over four years."""
    run = Run(scenarios()[_NETWORK].setup)
    for wait in range(1, 6):
        text = f'wait {wait}s\npresent "hub 1" x10000 every 4h'
        run = run.forked("branch", tuple(step for _, step in parse(text)))
    async with _tab(url, link=links.pack(run)) as tab:
        if not tab.data(tab.one(class_name="Receipt")).get("frame"):
            await tab.change(lambda _, attribute, __: attribute == "frame")


@cache
def _edge_list() -> bytes:
    ends = np.random.default_rng(0).integers(5000, size=(60_000, 2))
    return "\n".join(f"word{cue},word{outcome}" for cue, outcome in ends).encode()


async def upload(url: str) -> None:
    """Upload a graph of 60,000 edges, and load it."""
    async with _tab(url) as tab:
        read = tab.text(" edges.")
        tab.press("Open")
        tab.upload("words.csv", _edge_list())
        await read
        loaded = tab.text("Showing ")
        tab.press("Load the graph")
        await loaded


async def cohort(url: str) -> None:
    """Run the first experiment with 20,000 subjects in each group."""
    text = (ASSETS / "protocols" / "first-experiment.toml").read_bytes()
    protocol = links.packed(text.replace(b"subjects = 12", b"subjects = 20000"))
    async with _tab(f"{url}experiments", protocol=protocol) as tab:
        done = tab.text("Done: 20,000")
        tab.press("Run")
        await done


async def findings(url: str) -> None:
    """Judge the catalogue at a threshold that no tab has tried."""
    threshold = np.random.default_rng().uniform(0.3, 0.5)
    async with _tab(f"{url}findings", set=f"threshold={threshold:.6f}") as tab:
        await tab.change(lambda _, __, new: "changed" in str(new) and "…" not in new)


async def export(tab: Client) -> None:
    """Download a slide, from a tab that has its Share dialog open."""
    done = tab.text(".png is among your downloads")
    tab.press("Slide PNG")
    await done


ONE_VISITOR: dict[str, Burden] = {
    each.__name__: each for each in (steps, link, upload, cohort, findings)
}


class Phase(NamedTuple):
    """Clicks while every tab plays. `job_ns` is the median of the heavy jobs that finished."""

    clicks: int
    ns: float
    p95_ns: float
    longest_ns: float
    frames_per_s: float
    job_ns: float | None


class Load(NamedTuple):
    tabs: int
    join_ns: int
    join_baseline_ns: int
    baseline: Phase
    phases: dict[str, Phase]

    def as_json(self) -> dict[str, Any]:
        def beside(ns: float, baseline_ns: float) -> dict[str, object]:
            ratio = ns / baseline_ns
            return {"ns": ns, "baseline": "one tab", "baseline_ns": baseline_ns, "ratio": ratio}

        clicks = {
            name: each._asdict() | beside(each.ns, self.baseline.ns)
            for name, each in {"one_tab": self.baseline, **self.phases}.items()
        }
        return {"join": {"tabs": self.tabs} | beside(self.join_ns, self.join_baseline_ns)} | clicks

    def table(self) -> str:
        lines = [
            f"{self.tabs} tabs joined in {self.join_ns / 1e9:.1f} s, "
            f"and one alone in {self.join_baseline_ns / 1e9:.2f} s.",
            f"{'click to update':<18}{'clicks':>7}{'median':>10}{'p95':>10}{'longest':>10}"
            f"{'frames/s':>10}{'heavy job':>11}",
        ]
        for name, each in {"one tab": self.baseline, **self.phases}.items():
            times = "".join(f"{ns / 1e6:>7.0f} ms" for ns in each[1:4])
            job = f"{each.job_ns / 1e9:>9.1f} s" if each.job_ns else ""
            lines.append(f"{name:<18}{each.clicks:>7}{times}{each.frames_per_s:>10.1f}{job}")
        return "\n".join(lines)


def measure(
    tabs: int = TABS,
    seconds: float = SECONDS,
    heavy: Mapping[str, Burden] = ONE_VISITOR,
) -> Load:
    """Each phase lasts `seconds`, or until its heavy job has finished once."""
    machine.raise_file_limit()  # This process holds every tab's connections.
    with servers.lab("--classroom") as url:
        try:
            return asyncio.run(asyncio.wait_for(load(url, tabs, seconds, heavy), LONGEST_S))
        except (TimeoutError, ExceptionGroup) as error:
            if isinstance(error, ExceptionGroup) and not error.subgroup(TimeoutError):
                raise
            raise LabileError("The benchmark gave up: the server took too long.") from None


async def load(url: str, tabs: int, seconds: float, heavy: Mapping[str, Burden]) -> Load:
    alone, one_join = await _join(url, 1)
    await _play(alone[0])
    baseline = await _phase(alone, seconds / 2, between_s=0.2)
    alone[0].close()
    room, all_join = await _join(url, tabs)
    await asyncio.gather(*map(_play, room))
    phases = {"playing": await _phase(room, seconds)}
    for name, burden in heavy.items():
        phases[f"with_{name}"] = await _phase(room, seconds, partial(burden, url))
    await asyncio.gather(*map(_open_share, room))

    async def all_export() -> None:
        await asyncio.gather(*map(export, room))

    phases["with_exports"] = await _phase(room, seconds, all_export)
    for tab in room:
        tab.close()
    return Load(tabs, all_join, one_join, baseline, phases)


async def _join(url: str, count: int) -> tuple[list[Client], int]:
    tabs, began = [Client() for _ in range(count)], time.perf_counter_ns()
    await asyncio.gather(*(tab.join(url) for tab in tabs))
    return tabs, time.perf_counter_ns() - began


async def _play(tab: Client) -> None:
    tab.set(tab.one(kind="CheckboxGroup"), "active", [0])  # Not "Pause when one opens".
    playing = tab.change(lambda _, __, new: new == "Pause")
    tab.press("Play")
    await playing


async def _open_share(tab: Client) -> None:
    opened = tab.change(lambda _, attribute, new: attribute == "open" and new)
    tab.press("Share")
    await opened
    await _play(tab)


async def _phase(
    tabs: list[Client],
    seconds: float,
    job: Callable[[], Awaitable[None]] | None = None,
    between_s: float = BETWEEN_CLICKS_S,
) -> Phase:
    clicks: list[int] = []
    jobs: list[int] = []
    began, frames, over = time.monotonic(), sum(tab.frames for tab in tabs), asyncio.Event()

    async def click_on(tab: Client, chance: random.Random) -> None:
        while not (over.is_set() and clicks):
            await asyncio.sleep(chance.uniform(0, min(2 * between_s, seconds)))
            if not (over.is_set() and clicks):
                clicks.append(await _timed(partial(_click, tab, chance.choice(_BUTTONS))))

    async with asyncio.TaskGroup() as group:
        for seed, tab in enumerate(tabs):
            group.create_task(click_on(tab, random.Random(seed)))
        while time.monotonic() - began < seconds:
            if job:
                jobs.append(await _timed(job))
            else:
                await asyncio.sleep(seconds)
        over.set()
        rate = (sum(tab.frames for tab in tabs) - frames) / (time.monotonic() - began) / len(tabs)
    median, p95, longest = np.percentile(clicks, (50, 95, 100)).tolist()
    return Phase(len(clicks), median, p95, longest, rate, float(np.median(jobs)) if jobs else None)


_BUTTONS = ("Remind", "Give", "Test", "Train")


async def _click(tab: Client, label: str) -> None:
    """Wait for the step's mark on the timeline, which no frame of playback would bring."""
    marked = tab.change(lambda _, attribute, __: attribute == "marks")
    tab.press(label)
    await marked


async def _timed(work: Callable[[], Awaitable[None]]) -> int:
    began = time.perf_counter_ns()
    await work()
    return time.perf_counter_ns() - began
