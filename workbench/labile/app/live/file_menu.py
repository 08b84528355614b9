"""Open, Save and Share in a page's header, and the Share dialog."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import panel as pn

from labile.app.live import plot
from labile.app.live.history import RunAddress
from labile.app.live.open_dialog import OpenDialog
from labile.app.live.session import Session
from labile.app.scheduling.threads import SupersededError, Worker
from labile.files import slug
from labile.narration.phrases import count
from labile.reports import exports
from labile.runs.replay import ReplayCache
from labile.runs.run import Run
from labile.storage import file, links
from labile_core import revision
from labile_core.errors import LabileError, LimitError
from labile_views.components.browser import DialogOpener, Downloads, LinkField
from labile_views.components.small import UNSEEN, WIDE, Clickable, LiveHtml
from labile_views.components.widgets import WRAP, button, column, row, snug_row
from labile_views.live.figures import shortened
from labile_views.markup import experiments, inspector

_ABOUT = "They see what you see as you work, and can change nothing."
_FOLLOW_LINK_IS_LOCAL = (
    "This address works on this machine only. "
    "For a class, open the bench at an address that a classroom server prints."
)
Job = Callable[[], bytes]  # It runs in a thread, so it must not touch the session.
_LOCAL = (
    "This link works on this machine only. For anyone else, send the file, or put the address of "
    "a Labile that they can reach in place of what comes before the “?”."
)


def tally(session: Session) -> str:
    """Say how much of a run is in the journal, and how much of it a new follower must replay."""
    entry, snapshot_writer = session.run_history.home.entry, session.run_history.snapshot_writer
    steps = sum(len(branch.steps) for branch in entry.run.branches) if entry else 0
    journalled = f"{count(steps, 'step')} in the journal"
    if not snapshot_writer:
        return f"{journalled}. Snapshots are taken only while others may follow."
    if snapshot_writer.problem:
        return (
            f"{journalled}. Followers replay them: a snapshot failed ({snapshot_writer.problem})."
        )
    latest = (
        (f", the last after {count(snapshot_writer.steps, 'step')}")
        if (snapshot_writer.steps)
        else ""
    )
    return f"{journalled}. {count(snapshot_writer.taken, 'snapshot')} taken{latest}."


class FollowSwitch:
    """Put `layout` on a live page, pass its `turn`, and call `show` after each turn."""

    def __init__(self, session: Session, turn: Callable[..., None]):
        self._session, self._turn, self._error, self._on = session, turn, "", False
        self._switch = Clickable(self._flip, **WIDE)
        self._link = LinkField(
            label="Address for followers", copy_label="Copy the address for followers",
            if_local=_FOLLOW_LINK_IS_LOCAL, **WIDE,
        )  # fmt: skip
        self._figure = LiveHtml(**WIDE)
        self.layout = column(self._switch, self._link, self._figure)
        self.show()

    def show(self) -> None:
        broadcast = self._session.run_history.broadcast
        self._on = bool(broadcast)
        self._link.address = f"follow?id={broadcast}" if self._on else ""
        self._switch.html = experiments.switches(
            [("follow", "Let others follow", _ABOUT, self._on)]
        )
        self._figure.html = (
            inspector.sentences([self._error], "error")
            if self._error
            else inspector.sentences([tally(self._session)], "help")
        )

    def _flip(self, _: str) -> None:
        wanted = not self._on

        def work() -> None:
            try:
                self._session.let_follow(wanted)
                self._error = ""
            except LabileError as error:  # Said here, since a dialog may hide the page's own.
                self._error = str(error)

        self._turn(work, then=self.show)


def link_to(run: Run) -> tuple[str, str]:
    """Return the query that opens a run, if one fits, and what to say of it."""
    recorded = (
        (" A link holds no record, so its steps are run again.")
        if (any(branch.record for branch in run.branches))
        else ""
    )
    whole = "It opens a copy of this run, at this moment."
    one = "All the branches are too much for a link, so this has only the one in view."
    for shared, about in ((run, whole), (run.alone(), f"{one} The file has them all.")):
        try:
            return f"link={links.pack(shared)}", about + recorded
        except LimitError as error:
            cause = str(error)
    return "", f"This run is too large for a link. {cause} Send the file instead."


class ShareDialog:
    def __init__(self, session: Session, turn: Callable[..., None]):
        self._session, self._query, self._note, self._experiment = session, "", "", ""
        self._workers: dict[str, Worker] = defaultdict(lambda: Worker(pn.state.curdoc))
        self._door, self._downloads = DialogOpener(dialog="share", **UNSEEN), Downloads(**UNSEEN)
        self.save = button("Save", on_click=partial(self._download, file.ENDING, self._file))
        self.share = button("Share", on_click=lambda _: turn(self._prepare, then=self._open))
        self._broadcast = FollowSwitch(session, turn)
        self.layout = column(self._door, self._downloads)
        self._link, self._about, self._cohort, self._status = (
            LinkField(if_local=_LOCAL, **WIDE),
            LiveHtml(**WIDE),
            LiveHtml(**WIDE),
            LiveHtml(role="status", **WIDE),
        )

    def show(self) -> None:
        """After a turn: let the button tell a teacher that others may be watching."""
        live = bool(self._session.run_history.broadcast)
        self.share.param.update(
            label="Share · live" if live else "Share", css_classes=(["move"] if live else [])
        )

    def _prepare(self) -> None:
        self._session.run_history.check_broadcast()
        self._query, self._note = link_to(self._session.run)
        self._experiment = ""
        with suppress(LabileError):  # The protocol's own button says why there is none.
            self._experiment = f"experiments?protocol={links.packed(self._protocol()())}"

    def _open(self) -> None:
        self._link.address, self._status.html = self._query and f"?{self._query}", ""
        self._about.html = experiments.paragraph(
            self._note, "aside" if self._query else "contested"
        )
        cohort = experiments.aside_link(self._experiment, "Run these branches on a cohort")
        self._cohort.html = cohort * bool(self._experiment)
        self._reveal()

    def _reveal(self) -> None:
        if self._link not in self.layout.objects:  # Most tabs never open the dialog.
            self._build()
        self._broadcast.show()
        for each in self._of_edges:
            each.visible = self._session.selected is not None
        self._door.open = True

    def _build(self) -> None:
        def offer(label: str, ending: str, prepare: Callable[[], Job]) -> Any:
            return button(
                label, on_click=partial(self._download, ending, prepare), min_width=96, **WIDE
            )

        self._of_edges = [
            offer("CSV", ".csv", self._csv),
            offer("Slide PNG", ".png", partial(self._slide, "png")),
            offer("Slide SVG", ".svg", partial(self._slide, "svg")),
        ]
        self.layout.extend(
            [
                self._link,
                self._about,
                LiveHtml(html=experiments.subheading("Show it live"), **WIDE),
                self._broadcast.layout,
                LiveHtml(html=experiments.subheading("Take it with you"), **WIDE),
                row(
                    offer("Labile file", file.ENDING, self._file),
                    offer("Protocol", ".toml", self._protocol),
                    *self._of_edges,
                    styles=WRAP,
                ),
                self._cohort,
                self._status,
            ]
        )

    async def _download(self, ending: str, prepare: Callable[[], Job], _: object) -> None:
        stem = slug(self._session.run.setup.title)[:60]
        name = (stem or "run") + ending
        self._status.html = experiments.paragraph(f"Making {name}…", "aside")
        try:
            job = prepare()
            self._downloads.send(name, await self._workers[ending].run(lambda _: job()))
            self._status.html = experiments.paragraph(f"{name} is among your downloads.", "aside")
        except LabileError as error:
            self._status.html = inspector.sentences([str(error)], "error")
            self._reveal()  # Save has nowhere else to say so.
        except SupersededError:
            pass

    def _file(self) -> Job:
        return partial(file.dumped, self._session.run)

    def _csv(self) -> Job:
        run = self._session.run
        return lambda: exports.as_csv(run).encode("utf-8-sig")

    def _protocol(self) -> Job:
        session = self._session
        run, edge = session.run, None if session.selected is None else session.ends
        return lambda: exports.as_protocol(run, edge).encode()

    def _slide(self, kind: str) -> Job:
        session = self._session
        title, frame, setup = (
            " → ".join(session.ends),
            plot.trajectory(session),
            session.run.setup,
        )
        model = session.record.revision if session.record else revision.REVISION
        caption = (
            f"{shortened(setup.title, 30)}, simulated with Labile "
            f"(revision {model}, seed {setup.seed}). "
            "Bands: labile (orange), reconsolidating (blue), asleep."
        )

        def draw() -> bytes:
            from labile_views.results.slide import slide  # Matplotlib takes a second to load.

            return slide(frame, title, caption, kind)

        return draw


class FileMenu:
    """`turn` is its page's. `on_open` gets a run that has been read, to `begin` it in a turn."""

    def __init__(
        self,
        document: Any,
        session: Session,
        turn: Callable[..., None],
        on_open: Callable[[Run, ReplayCache], None],
    ):
        self._session = session
        self.sharing = ShareDialog(session, turn)
        self._opening = OpenDialog(document, turn, on_open)

    def regions(self) -> dict[str, Any]:
        sharing, opening = self.sharing, self._opening
        return {
            "files": snug_row(opening.button, sharing.save, sharing.share),
            "opening": opening.layout,
            "sharing": sharing.layout,
        }

    def show(self) -> None:
        self.sharing.show()

    def begin(self, run: Run, replays: ReplayCache) -> None:
        try:
            self._session.begin(run, RunAddress(), replays)
        except LabileError:  # The journal is full. The file can still be looked at.
            self._session.begin(run, RunAddress(query=""), replays)
