"""Which columns of a table hold the cues, the outcomes and the weights."""

import re
from collections.abc import Iterable

from labile.importers import numerals
from labile.importers.table import Table, unnamed

# The likeliest first.
_CUES = (
    "source", "cue", "from", "src", "stimulus", "cs", "origin", "sender", "parent", "start", "pre",
    "node1", "nodea", "word1", "vertex1", "item1", "gene1", "protein1", "v1", "u",
    "quelle", "von", "origen", "fuente",
)  # fmt: skip
_OUTCOMES = (
    "target", "outcome", "to", "dst", "tgt", "dest", "destination", "response", "associate", "us",
    "receiver", "child", "end", "post",
    "node2", "nodeb", "word2", "vertex2", "item2", "gene2", "protein2", "v2", "v",
    "ziel", "nach", "cible", "destino",
)  # fmt: skip
_WEIGHTS = (
    "weight", "strength", "fsg", "weights", "value", "count", "frequency", "freq", "probability",
    "score", "gewicht", "poids", "peso",
)  # fmt: skip
_NOT_WEIGHTS = {
    "", "id", "key", "index", "age", "ageh", "year", "date", "time", "timestamp", "distance",
    "cost", "length", "label", "type", "group",
}  # fmt: skip
_INDICES = "#", "id", "index", "no", "no.", "row"
_FAMILIAR = {*_CUES, *_OUTCOMES, *_WEIGHTS, "word"}
_FILLERS = {"id", "name", "label", "node", "word", "vertex", "edge", "link"}


def is_familiar(name: str) -> bool:
    """Whether a cell is a usual name for a column of an edge list."""
    return len(name) < 60 and not _FAMILIAR.isdisjoint(_spellings(name))


def ends(
    table: Table, cue: str | None = None, outcome: str | None = None, weight: str | None = None
) -> tuple[str, str]:
    """Guess the columns of cues and of outcomes, where they are not given."""
    free = [column for column in table.columns if column not in (cue, outcome)]
    cue, outcome = cue or _named(free, _CUES), outcome or _named(free, _OUTCOMES)
    filled = [column for column in table.columns if any(table.sample(column))]
    words = [column for column in filled if not numerals.mostly_numbers(table.sample(column))]
    # Nodes may be numbered, and then a column of words is something else.
    likely = words if len(words) > 1 else [each for each in filled if not _is_index(table, each)]
    free = [column for column in free if column not in (cue, outcome)]
    free.sort(key=lambda column: (column == weight, column not in likely))
    return cue or free.pop(0), outcome or free.pop(0)


def weight(table: Table, cue: str, outcome: str) -> str | None:
    """Guess the column of weights: one named so, or else the only other one with numbers."""
    free = [column for column in table.columns if column not in (cue, outcome)]
    named = _named(free, _WEIGHTS)
    if named:
        return named
    numeric = [
        column
        for column in free
        if _NOT_WEIGHTS.isdisjoint(_spellings(column))
        and not (_is_index(table, column) or _counts_rows(table, column))
        and numerals.mostly_numbers(table.sample(column))
    ]
    return numeric[0] if len(numeric) == 1 else None


def age(table: Table) -> str | None:
    """Find the column of ages, which has the name that `Brain.to_networkx` gives it."""
    return _named(table.columns, ["ageh"])


def is_matrix(table: Table) -> bool:
    """Whether a table has a row and a column for each node, and so is not a list of edges."""
    size, rows = len(table.columns), table.rows
    if size < 3 or _named(table.columns, ("source", "cue", "from", "target", "outcome", "to")):
        return False
    top, body = (table.columns, rows) if table.has_header else (rows[0], rows[1:])
    cells = [cell for row in body[:20] for cell in row[1:]]
    if not all(numerals.is_missing(cell) or numerals.readings(cell) for cell in cells):
        return False
    labels = [row[0] for row in body]
    if (table.has_header or not top[0]) and sorted(top[1:]) == sorted(labels):
        return True
    if table.has_header and top[0] == unnamed(0):
        return not numerals.mostly_numbers(labels)
    # Three numbered edges with weights are square too, but have no zeros down the diagonal.
    return len(rows) == size and (
        size > 3 or all(0 in numerals.readings(row[at]).values() for at, row in enumerate(rows))
    )


def _spellings(name: str) -> set[str]:
    """`Source node (id)` may be known as `sourcenode` or as `source`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|[(\[].*", " ", name[:100])
    words = re.findall(r"[^\W_]+", spaced.casefold())
    return {"".join(words), "".join(word for word in words if word not in _FILLERS)}


def _named(columns: list[str], names: Iterable[str]) -> str | None:
    spellings = {column: _spellings(column) for column in columns}
    return next((column for name in names for column in columns if name in spellings[column]), None)


def _counts_rows(table: Table, column: str) -> bool:
    """Whether a column comes first and runs 1, 2, 3 or 0, 1, 2."""
    cells = table.sample(column)
    count = [str(number) for number in range(len(cells) + 1)]
    return column == table.columns[0] and cells in (count[:-1], count[1:])


def _is_index(table: Table, column: str) -> bool:
    """Whether a column is headed as the row numbers of pandas, R and people are."""
    return bool(table.has_header) and (column == unnamed(0) or column.casefold() in _INDICES)
