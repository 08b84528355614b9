"""What programs may rely on. `python tests/released_interface.py FILE` records it for a release."""

import argparse
import dataclasses
import inspect
import json
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import labile
from labile.app.server import site
from labile.cli import main
from labile.storage.journal import Journal
from labile_core.parameters import DECLARED
from labile_core.steps import VERBS


def _public():
    """Yield each public name with what it stands for, and each class's members too."""
    for name in labile.__all__:
        yield name, (found := getattr(labile, name))
        if inspect.isclass(found) and not issubclass(found, Exception):
            fields = dataclasses.fields(found) if dataclasses.is_dataclass(found) else ()
            members = {*vars(found), *getattr(found, "__members__", ()), *(f.name for f in fields)}
            for member in sorted(members):
                if member == "__init__" or not member.startswith("_"):
                    yield f"{name}.{member}", getattr(found, member, None)


def _arguments(function):
    """List the ways in which each argument can be given, or left out."""
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD, each.VAR_POSITIONAL):
            yield f"{each.name} at {place}"
        if each.kind in (each.KEYWORD_ONLY, each.POSITIONAL_OR_KEYWORD, each.VAR_KEYWORD):
            yield f"{each.name} by name"
        if each.default is not each.empty:
            yield f"{each.name} optional"


def interface():
    """Return lists of names. A later release may add to each list, and takes nothing from it."""
    found = {"names": [name for name, _ in _public()]}
    for name, each in _public():
        if inspect.isfunction(each) and (name == "Brain.__init__" or "__init__" not in name):
            found[f"labile.{name}"] = list(_arguments(each))
    actions = main._parser()._actions
    (commands,) = (each for each in actions if isinstance(each, argparse._SubParsersAction))
    for name, parser in commands.choices.items():
        found[f"labile {name}"] = [flag for each in parser._actions for flag in each.option_strings]
    with tempfile.TemporaryDirectory() as folder, closing(Journal(Path(folder))) as journal:
        found["routes"] = list(site.pages(journal, None, classroom=False))
    return found | {"steps": list(VERBS), "parameters": list(DECLARED)}


if __name__ == "__main__":
    lines = (f"{json.dumps(key)}: {json.dumps(names)}" for key, names in interface().items())
    with Path(sys.argv[1]).open("x", encoding="utf-8") as file:
        file.write("{\n" + ",\n".join(lines) + "\n}\n")
