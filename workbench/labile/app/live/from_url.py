"""The run that a tab's address asks for."""

from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import urlencode

from msgspec import UNSET

from labile.app.live.history import RunAddress, State
from labile.app.live.session import BOUNDS, Session
from labile.app.page import Query, assignments
from labile.runs.run import Run
from labile.scenarios import scenarios
from labile.storage import links
from labile.storage.broadcasts import Listener
from labile.storage.journal import Journal
from labile_core import revision
from labile_core.errors import LabileError, unknown
from labile_core.parameters import DEFAULTS, Value, changed
from labile_core.steps.interventions import Set


def fresh(title: str | None, values: Mapping[str, Value]) -> State:
    """Start a scenario, by default the first. Until it has a step, its address is all it needs."""
    first = next(iter(scenarios()))
    title = title or first
    if title not in scenarios():
        raise unknown("scenario", title, scenarios())
    setup = replace(scenarios()[title].setup, values={**DEFAULTS, **values})
    scenario = [] if title == first else [("scenario", title)]
    return Run(setup), RunAddress(urlencode([*scenario, *assignments(changed(values))]))


def again(session: Session) -> State:
    """Start a run's setup anew, with the parameters and the context as they now are."""
    run, home = Run(replace(session.run.setup, values=session.values)), RunAddress()
    if session.scenario and (usual := fresh(run.setup.title, session.values))[0] == run:
        run, home = usual
    return run.looking(context=session.context), home


def named(query: Query, journal: Journal) -> tuple[State, int] | None:
    """Read the run that an address names, and the revision of the model that last played it."""
    if query.run:
        entry, played_by = journal.read(query.run, BOUNDS)
        return (entry.run, RunAddress(entry=entry)), played_by
    if query.link:
        run, played_by = links.unpack(query.link, BOUNDS)
        return (run, RunAddress(urlencode({"link": query.link}))), played_by
    if query.scenario:
        return fresh(query.scenario, query.values), revision.REVISION
    return None


def arrive(session: Session, query: Query, journal: Journal) -> str:
    """Take a new session to the run that its address names, and return a notice if there is one."""
    if query.id:
        run = Listener(journal.path.parent, query.id, BOUNDS).run.looking(preview=UNSET)
        session.resume(run, RunAddress(entry=journal.write(run, None)))
        return "This is your own copy of the teacher's run. Nothing here changes theirs."
    found = named(query, journal)
    if not found:
        return ""
    state, played_by = found
    session.resume(*state)
    notices = [_bring_parameters(session, query)]
    if played_by != revision.REVISION:
        notices.append(
            f"This run was made with revision {played_by} of the model. Its steps have been run "
            f"again with revision {revision.REVISION}, so results may differ."
        )
    return " ".join(filter(None, notices))


def _bring_parameters(session: Session, query: Query) -> str:
    """Give the run the parameters that were chosen on another page, and say so."""
    wanted = {**DEFAULTS, **query.values} if query.whole else query.values
    values = session.values
    sets = [Set(name, value) for name, value in wanted.items() if values[name] != value]
    if not sets:
        return ""
    rewound = session.rewound
    try:
        session.take(*sets)
    except LabileError as error:
        return f"This run keeps its own parameters, and not those from the other page. {error}"
    listed = ", ".join(each.parameter for each in sets[:3])
    if len(sets) > 3:
        listed += f" and {len(sets) - 3} more"
    where = " on a new branch, since the run was rewound" if rewound else ""
    return f"Your parameters came along, and changed {listed}{where}. Undo takes that back."
