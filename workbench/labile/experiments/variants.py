"""Rival models and single mechanisms, which are all values of parameters."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache

from labile.bundled import ASSETS
from labile_core.errors import unknown
from labile_core.parameters import Value

OWN = "labile"


@dataclass(frozen=True)
class Variant:
    """A change to the model."""

    title: str
    about: str
    values: Mapping[str, Value]
    lacks: tuple[str, ...] = ()  # The mechanisms that a model does without.


@cache
def _file() -> dict[str, dict[str, Variant]]:
    tables = tomllib.loads((ASSETS / "models.toml").read_text("utf-8"))
    off = {
        name: Variant(each["title"], each["about"], each["off"])
        for name, each in tables["mechanisms"].items()
    }
    rivals = {}
    for name, each in tables["models"].items():
        lacks = tuple(other for other in off if other not in each.get("keeps", off))
        dropped = [off[other].values for other in lacks]
        values = {
            key: value
            for table in (*dropped, each.get("values", {}))
            for key, value in table.items()
        }
        rivals[name] = Variant(each["title"], each["about"], values, lacks)
    return {"mechanisms": off, "models": rivals}


def models() -> dict[str, Variant]:
    return _file()["models"]


def mechanisms() -> dict[str, Variant]:
    """Return each mechanism, with the values that switch it off."""
    return _file()["mechanisms"]


def values_of(model: str = OWN, without: Iterable[str] = ()) -> dict[str, Value]:
    """Return the parameters of a model, less some mechanisms."""
    values: dict[str, Value] = {}
    for kind, known, names in (("model", models(), [model]), ("mechanism", mechanisms(), without)):
        for name in names:
            if name.casefold() not in known:
                raise unknown(kind, name, known)
            values |= known[name.casefold()].values
    return values
