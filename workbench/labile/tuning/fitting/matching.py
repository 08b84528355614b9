"""Which of the protocol's groups, tests and trials each label in the data means."""

from collections.abc import Mapping
from dataclasses import dataclass

from labile.experiments.protocol import Protocol
from labile.files import naming
from labile.tuning.contrast import tests
from labile.tuning.fitting.data_files import FILE, HEADING, Columns, Sheet, Sheets
from labile.tuning.fitting.labels import named, trials
from labile_core import units
from labile_core.engine.program import Probe
from labile_core.errors import LabileError, LimitError, quote, unknown

# Several trials together, or one before the first.
MOST_LABELS = 1_000
ROLES = ("group", "test", "trial")
SUMMARIES = {"mean", "average", "avg", "median", "total", "sum", "sd", "sem", "se", "stdev", "n"}
# A name or a trial's number. None is left out, and an empty name has yet to be matched.
Target = str | int | None
Pairs = Mapping[str, Mapping[str, Target]]  # By role and label.


@dataclass(frozen=True)
class Matching:
    sheets: Sheets
    protocol: Protocol
    columns: Columns
    pairs: Pairs


def matched(sheets: Sheets, protocol: Protocol, columns: Columns, given: Pairs) -> Matching:
    """Take the pairs that are given, and guess the others."""
    names = {"group": list(protocol.groups), "test": list(tests(protocol)), "trial": []}
    pairs: dict[str, dict[str, Target]] = {}
    for role in ROLES:
        source = getattr(columns, role)
        found = _labels(sheets, protocol, columns, role)
        if role == "trial":
            is_shared = source in (HEADING, columns.test, columns.group)
            pairs[role] = {**trials(found, [*names["test"], *names["group"]] * is_shared)}
        else:
            within = source in (FILE, HEADING, columns.trial)
            pairs[role] = {label: _guess(label, source, names[role], within) for label in found}
            # Groups can be pooled, but different tests are seldom one.
            is_open = role == "group" or len(found) == 1
            if len(names[role]) == 1 and is_open and not any(pairs[role].values()):
                pairs[role] = {
                    k: v if v is None else names[role][0] for k, v in pairs[role].items()
                }
        changes = given.get(role, {})
        if not isinstance(changes, Mapping):
            raise LabileError(f"'{role}s' must be a dict of labels, not {quote(changes)}.")
        for label, target in changes.items():
            own = named(str(label), found)
            if own is None and label not in found:
                raise unknown(f"{role} in the data", label, found)
            pairs[role][own or label] = _checked(role, target, names[role])
    return Matching(sheets, protocol, columns, pairs)


def row_labels(sheet: Sheet, protocol: Protocol, source: str, role: str) -> list[str]:
    """Return each row's label. In Labile's own CSV, four columns together name a test."""
    texts = sheet.texts(source)
    if role != "test" or not all(map(sheet.find, Probe._fields[1:])):
        return texts
    known = {probe: label for label, probe in tests(protocol).items()}
    rows = zip(texts, *map(sheet.texts, Probe._fields[1:]), strict=True)
    probes = (Probe(*(cell.removeprefix("'") for cell in row)) for row in rows)
    return [known.get(probe, probe.test) for probe in probes]


def _labels(sheets: Sheets, protocol: Protocol, columns: Columns, role: str) -> list[str]:
    source = getattr(columns, role)
    if source in ("", HEADING):
        return list(columns.response) if source else []
    found: dict[str, None] = {}
    for sheet in sheets.each:
        with naming(sheet.name):
            found |= dict.fromkeys(row_labels(sheet, protocol, source, role))
    if len(found) > MOST_LABELS:
        raise LimitError(f"{quote(source)} has more than {MOST_LABELS:,} different {role}s.")
    return [label for label in found if label]


def _guess(label: str, source: str, known: list[str], within: bool) -> str | None:
    # Under the heading `Day`, 1 is `day 1`.
    name = named(label, known, within=within) or named(f"{source} {label}", known)
    return name or (None if label.casefold() in SUMMARIES else "")


def _checked(role: str, target: Target, known: list[str]) -> Target:
    if target is None or target == "":
        return None
    if role == "trial":
        return units.whole_number(target, "A trial's number", 1, 1_000_000)
    name = named(str(target), known)
    if name:
        return name
    raise unknown(role, target, known)
