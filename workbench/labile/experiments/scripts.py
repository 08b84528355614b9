"""A group's steps as they are written, with their variables still to be filled in."""

import re
from collections.abc import Mapping
from functools import lru_cache

from labile.experiments.document import Section
from labile_core.engine.cohort import Plan
from labile_core.engine.program import Step
from labile_core.errors import on_line, unknown
from labile_core.steps import parse

Script = tuple[tuple[int, str], ...]  # Each line, with its number in the file.

_VARIABLE = re.compile(r"(?<!\\)\{\s*([^{}]*?)\s*\}")


def script(section: Section, key: str) -> Script:
    text, lines = section.values.get(key), section.lines(key)
    if isinstance(text, list) and all(isinstance(line, str) for line in text):
        text, lines = "\n".join(text), lines[:1]
    else:
        text = section.get(key, str, "")
        # TOML drops a line break that comes straight after the opening quotes.
        lines = lines[len(lines) > text.count("\n") + 1 :]
    return tuple(
        (lines[min(offset, len(lines) - 1)], line)
        for offset, line in enumerate(text.split("\n"))
        if line.strip() and not line.lstrip().startswith("#")
    )


def written(step: Step) -> str:
    """Write a step for a protocol, in which a bare brace would begin a variable."""
    return step.text().replace("{", "\\{")


def variables_in(lines: Script) -> list[str]:
    return sorted({name.casefold() for _, line in lines for name in _VARIABLE.findall(line)})


def planned(lines: Script, variables: Mapping[str, str]) -> Plan:
    def fill(match: re.Match[str]) -> str:
        if match[1].casefold() not in variables:
            raise unknown("variable", match[1], variables)
        return variables[match[1].casefold()]

    steps: list[tuple[int, Step]] = []
    for number, line in lines:
        if "{" in line:
            with on_line(number):
                line = _VARIABLE.sub(fill, line)
        steps += _parsed(line, number)
    return Plan.of(steps)


_parsed = lru_cache(maxsize=4096)(parse)  # A sweep fills in the same few lines again and again.
