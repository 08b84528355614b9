"""What every format is read into: a table of edges, and what the file says besides."""

from dataclasses import dataclass, field

from labile.importers.table import Table, check_size, unique_columns
from labile.narration.phrases import count, some
from labile_core import units
from labile_core.errors import LabileError, quote
from labile_core.names import node_name

Attributes = dict[str, str]


@dataclass(frozen=True)
class EdgeList:
    """`nodes` are those that the file declares, with their salience if it gives one."""

    table: Table
    undirected_rows: frozenset[int] = frozenset()
    nodes: dict[str, float | None] = field(default_factory=dict)

    @property
    def is_undirected(self) -> bool:
        return len(self.undirected_rows) == len(self.table.rows)


@dataclass(frozen=True)
class Link:
    """An edge of a GraphML or JSON file, between two ids."""

    source: str
    target: str
    directed: bool
    attributes: Attributes


def from_table(table: Table) -> EdgeList:
    """Take a table as it is. Gephi marks undirected edges in a column named Type."""
    for position, column in enumerate(table.columns):
        if column.casefold() == "type":
            kinds = enumerate(row[position].casefold() for row in table.rows)
            return EdgeList(table, frozenset(row for row, kind in kinds if kind == "undirected"))
    return EdgeList(table)


def from_links(
    nodes: list[tuple[str, Attributes]], links: list[Link], notes: list[str]
) -> EdgeList:
    """Tabulate a graph's links, with its nodes called by their labels."""
    if not links:
        raise LabileError("The graph has no edges.")
    keys = list(dict.fromkeys(key for link in links for key in link.attributes))
    check_size(rows=len(links), columns=len(keys) + 2)
    notes, declared = list(notes), dict(nodes)
    if len(declared) < len(nodes):
        notes.append("Some node ids are declared twice. The last declaration was used.")
    ends = dict.fromkeys(end for link in links for end in (link.source, link.target))
    undeclared = [end for end in ends if end not in declared]
    if declared and undeclared:
        shown = some([quote(end) for end in undeclared])
        notes.append(f"Added {count(len(undeclared), 'node')} that only edges name: {shown}.")
    names = _names(declared | {end: {} for end in undeclared}, notes)
    rows = [
        [names[link.source], names[link.target], *(link.attributes.get(key, "") for key in keys)]
        for link in links
    ]
    columns = unique_columns(["source", "target", *keys])
    return EdgeList(
        Table(columns, rows, list(range(1, len(rows) + 1)), "edge", notes=notes),
        frozenset(row for row, link in enumerate(links) if not link.directed),
        {names[node]: _salience(names[node], declared[node]) for node in declared},
    )


def _names(nodes: dict[str, Attributes], notes: list[str]) -> dict[str, str]:
    """Name each node by its label, and add the id where two would share a name."""
    labels = {node: _value(each, "label") or _value(each, "name") for node, each in nodes.items()}
    if any(label not in ("", node) for node, label in labels.items()):
        notes.append("Nodes are named by their labels, not their ids.")
    names = {node: _checked(label or node, node) for node, label in labels.items()}
    sharers: dict[str, list[str]] = {}
    for node, name in names.items():
        sharers.setdefault(name.casefold(), []).append(node)
    alike = [node for group in sharers.values() if len(group) > 1 for node in group]
    renamed = {node: f"{names[node]} ({node})" for node in alike if labels[node]}
    if renamed:
        shown = some([quote(name) for name in renamed.values()])
        notes.append(f"Nodes that share a label are told apart by their ids: {shown}.")
    return names | {node: _checked(name, node) for node, name in renamed.items()}


def _checked(name: str, node: str) -> str:
    try:
        return node_name(name, "Its name")
    except LabileError as error:
        raise LabileError(f"Node {quote(node)}: {error} Rename it.") from None


def _value(attributes: Attributes, key: str) -> str:
    return next((text.strip() for each, text in attributes.items() if each.casefold() == key), "")


def _salience(name: str, attributes: Attributes) -> float | None:
    text = _value(attributes, "salience")
    return units.number(text, f"The salience of {quote(name)}", 0, 1) if text else None
