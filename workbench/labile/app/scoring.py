"""The catalogue's verdicts at some parameters. Tabs often ask for the same ones."""

from collections.abc import Callable, Mapping
from functools import lru_cache

from labile.experiments import catalogue
from labile_core.parameters import Value

Verdicts = dict[str, bool]


def verdicts(values: Mapping[str, Value], check: Callable[[], None]) -> Verdicts:
    found, key = {}, tuple(sorted(values.items()))
    for name in catalogue.catalogue():
        check()
        found[name] = reproduced(name, key)
    return found


@lru_cache(maxsize=20_000)
def reproduced(name: str, values: tuple[tuple[str, Value], ...]) -> bool:
    return catalogue.reproduced(name, dict(values))
