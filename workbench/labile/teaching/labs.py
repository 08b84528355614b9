"""One experiment, run by many labs, each with subjects of its own."""

from functools import cache, lru_cache

from labile.experiments import catalogue, experiment, protocol, statistics
from labile.experiments.protocol import Protocol
from labile.experiments.statistics import Difference
from labile.teaching.lesson import Labs
from labile_core import units
from labile_core.errors import unknown

MOST_SUBJECTS = 300
SIGNIFICANT = 0.05


@cache
def _protocol(source: str) -> Protocol:
    if "\n" in source:
        return protocol.read(source)
    if source not in catalogue.catalogue():
        raise unknown("finding", source, catalogue.catalogue())
    return catalogue.catalogue()[source].protocol


def results(stage: Labs, subjects: object) -> list[Difference]:
    """Return each lab's difference between the two groups."""
    size = units.whole_number(subjects, "The number of subjects", 2, MOST_SUBJECTS)
    return _results(stage.protocol, stage.groups, stage.test, stage.labs, size)


@lru_cache(maxsize=512)  # A class tries the same few sizes.
def _results(
    source: str, groups: tuple[str, str], test: str, labs: int, size: int
) -> list[Difference]:
    checked = _protocol(source).changed(subjects=labs * size)
    series = {
        (each.group, each.probe.test): each.responses[:, -1].reshape(labs, size)
        for each in reversed(experiment.series_of(experiment.run(checked)))
    }
    for group in groups:
        if (group, test) not in series:
            raise unknown("group and test", f"{group}: {test}", [f"{g}: {t}" for g, t in series])
    pairs = zip(*(series[group, test] for group in groups), strict=True)
    return [statistics.compare(first, second, paired=False, margin=0) for first, second in pairs]


def found(differences: list[Difference]) -> int:
    """Count the labs that would report a difference."""
    return sum(each.p < SIGNIFICANT for each in differences)


def shortfall(stage: Labs, size: float, detected: float) -> str:
    """Say why a run of the labs does not complete the stage. Nothing, if it does."""
    (smallest, largest), (fewest, most) = stage.subjects, stage.found
    if smallest == largest != size:
        return f"You ran {size:.0f} in each group, and this stage asks for {smallest}."
    if size < smallest:
        return f"You ran {size:.0f} in each group, and this stage asks for at least {smallest}."
    if size > largest:
        return f"You ran {size:.0f} in each group, and this stage allows at most {largest}."
    result = f"With {size:.0f} a group, {detected:.0f} of {stage.labs} labs detect it"
    if detected < fewest:
        return f"{result}, and at least {fewest} must."
    if detected > most:
        return f"{result}, and at most {most} may."
    return ""
