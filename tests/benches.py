"""Benches without a browser, random steps for them, and when two brains are equal."""

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st

from labile import LabileError
from labile.app.live.session import Session
from labile.runs.run import Run
from labile.scenarios import scenarios
from labile_core.steps import parse

SEEDED = settings(
    derandomize=True, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
LINES = [
    *["remind tone", "give anisomycin", "wait 1h", "wait 7h"] * 3,
    "remind light for 3min",
    "extinguish tone x18 in B",
    "train tone -> shock x3 every 5h chance 0.5",
    'train buzz -> shock x2 as "late"',
    "present buzz",
    "mix: tone -> shock x2, light x3",
    "study words 3 items x2",
    "recall words",
    "pair tone -> light x20",
    "give propranolol dose 0.5",
    "modify tone -> shock 0.3",
    "associate tone -> food 0.4 age 2d",
    "stimulus shock salience 0.5",
    "set window_h 3",
    "set window_h 9",
    "set decay exponential",
    "sleep 90min cue tone during sws",
    "wait 10min",
    "wait 2d",
    "wait 15h awake",
    'wait until 3d after "late"',
    'test tone as "probe"',
]
lines = st.lists(st.sampled_from(LINES), max_size=12)


def step(line):
    return parse(line)[0][1]


def start(steps="", title="Fear conditioning", **options):
    """Take steps that are set apart by semicolons."""
    session = Session(Run(scenarios()[title].setup), **options)
    for _, each in parse(steps.replace(";", "\n")):
        session.take(each)
    return session


def try_each(take, lines):
    """Take the lines that can be taken."""
    for line in lines:
        try:
            take(step(line))
        except LabileError:
            continue


def straight(setup, steps):
    """Run steps once from the start, with no sampling, checkpoint or copy."""
    engine = setup.engine()
    try_each(engine.apply, [each.text() for each in steps])
    return engine


def bits(engine):
    """All that can be seen of a brain, exactly."""
    readings = [engine.read(context=context).tolist() for context in "AB"]
    rows = engine.brain.log[: len(engine.log)]
    return engine.clock, list(engine.nodes), engine.values, readings, rows.tolist()


def texts(branch):
    return [each.text() for each in branch.steps]
