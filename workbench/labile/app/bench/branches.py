"""The widgets for a run's branches: choosing one, naming it, and comparing it with another."""

from collections.abc import Callable, Iterable

import panel as pn

from labile.app.bench.rig import Work
from labile.app.bench.session import Session
from labile.app.kept import Kept
from labile.runs import differences
from labile.runs.run import Branch
from labile_views import direction, inspector
from labile_views.live import WIDE, LiveHtml
from labile_views.widgets import Inputs, button, column, field, row

MOST_REFUSALS = 3
_ALONE = (
    "This run has one branch. To make another, drag the timeline back and act there, "
    "or press What if…?"
)


def comparison(session: Session, other: Branch) -> str:
    """Tabulate how the branch in view differs from another, as far as both have come."""
    here, there = session.played, session.play(other)
    time = min(session.moment.time, there.last.time)
    own = session.moment if time == session.moment.time else here.moment_at(time)
    theirs = there.last if time == there.last.time else there.moment_at(time)
    table = inspector.differences(
        session.run.branch.name,
        other.name,
        {
            "Steps": differences.in_steps(here, there, session.start),
            f"Strengths on {session.clock(time)}": differences.in_edges(
                here.snapshot(own), there.snapshot(theirs)
            ),
            "Tests": differences.in_tests(here, there),
        },
    )
    refused = [
        f"Not taken: {here.steps[place].text()}. {cause}" for place, cause in here.refusals.items()
    ]
    if len(refused) > MOST_REFUSALS:
        refused[MOST_REFUSALS:] = [
            f"Steps not taken besides these: {len(refused) - MOST_REFUSALS}."
        ]
    same = inspector.sentences(["Nothing differs."], "help")
    return (table or same) + inspector.sentences(refused, "error")


def menu(branches: Iterable[Branch]) -> dict[str, str]:
    """Return a menu's options: each branch's name, by how it is shown."""
    return {direction.line(each.name): each.name for each in branches}


class Branches:
    def __init__(self, session: Session, act: Callable[[Work], None], kept: Kept):
        self._session, self._act, self._inputs = session, act, Inputs()
        self.chooser = pn.widgets.Select(
            label="Branch", width=190, margin=0, visible=False, css_classes=["bare", "small"]
        )
        self._name = field("Name", css_classes=["inline"])
        self._other = pn.widgets.Select(label="against", css_classes=["inline"], **WIDE)
        self._delete = button("Delete", "once", on_click=lambda _: act(self._remove))
        self._table, self._html = LiveHtml(**WIDE), ""
        self._against: str | None = None
        self.layout = column(row(self._name, self._other, self._delete), self._table)
        self._watch(self.chooser, lambda name: session.look(branch=name, moment=None))
        self._watch(self._name, lambda name: session.change(session.run.renamed(name)))
        self._watch(self._other, lambda _: None)
        kept.widgets("branches", against=self._other)

    def prepare(self, hurried: bool) -> None:
        """Compare with the chosen branch. That rewinds it, which is too slow for every frame."""
        run = self._session.run
        others = [each.name for each in run.others]
        kept = self.chooser.value == run.branch.name and self._other.value in others
        self._against = self._other.value if kept else next(iter(others), None)
        if self._against is None:
            self._html = inspector.sentences([_ALONE], "help")
        elif not hurried:
            self._html = comparison(self._session, run.named(self._against))

    def show(self) -> None:
        run = self._session.run
        names, others = menu(run.branches), menu(run.others)
        self._inputs.set(self.chooser, options=names, value=run.branch.name, visible=bool(others))
        self._inputs.set(self._other, options=others, value=self._against, visible=bool(others))
        self._inputs.set(self._name, value=run.branch.name)
        self._delete.visible, self._table.html = bool(others), self._html

    def _watch(self, widget: pn.widgets.Widget, respond: Callable[[str], None]) -> None:
        self._inputs.watch(widget, lambda value: self._act(lambda: respond(value)))

    def _remove(self) -> None:
        self._session.change(self._session.run.without_branch())
