"""Node-link JSON, as networkx and d3 write it."""

import json
from typing import Any

from labile.importers import edge_list, text
from labile.importers.edge_list import Attributes, EdgeList, Link
from labile.importers.table import check_size
from labile_core.errors import LabileError, quote

MOST_OBJECTS = 2_000_000
_ENDS = ("source", "target"), ("from", "to")
_WRAPPERS = "graph", "elements"
_NESTS = "data", "attributes", "metadata"
_SHAPE = '{"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": "a", "target": "b"}]}'


def read(data: bytes, encoding: str | None) -> EdgeList:
    """Read a graph whose links name their ends by id, or by position in the list of nodes."""
    content, notes = text.decode(data, encoding)
    graph = _find_graph(_parse(content))
    listed, links = graph.get("nodes") or [], graph.get("links") or graph.get("edges") or []
    if isinstance(listed, dict):
        listed = [_flat(node) | {"id": key} for key, node in listed.items()]
    if not isinstance(listed, list) or not isinstance(links, list):
        raise LabileError(f"The nodes and the links must be lists, as in {_SHAPE}.")
    check_size(rows=max(len(listed), len(links)))
    if graph.get("links") and graph.get("edges"):
        notes.append("The file has both 'links' and 'edges'. Only 'links' were read.")

    ids = [_id(node) or str(position) for position, node in enumerate(listed)]
    nodes = [(each, _attributes(_flat(node))) for each, node in zip(ids, listed, strict=True)]
    parts = [_take_apart(link, number) for number, link in enumerate(links, start=1)]
    ends = [end for source, target, _ in parts for end in (source, target)]
    by_position = _are_positions(ends, listed)
    if by_position:
        notes.append("The links' numbers were read as positions in the list of nodes, from 0.")
    named = [ids[end] if by_position else _id(end) for end in ends]
    directed = _as_text(graph.get("directed")).casefold() not in ("false", "0")
    return edge_list.from_links(
        nodes,
        [
            Link(source, target, directed, attributes)
            for source, target, (*_, attributes) in zip(named[::2], named[1::2], parts, strict=True)
        ],
        notes,
    )


def _parse(content: str) -> Any:
    if content.count("{") + content.count("[") > MOST_OBJECTS:
        raise LabileError(f"The file has more than the limit of {MOST_OBJECTS:,} JSON objects.")
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        cause = f"The JSON is damaged or cut short at column {error.colno}: {error.msg}."
        raise LabileError(cause, error.lineno) from None
    except (RecursionError, ValueError):
        raise LabileError("The JSON is nested too deeply, or has too long a number.") from None


def _find_graph(document: Any) -> dict[str, Any]:
    if isinstance(document, list):
        return {"links": document}
    if isinstance(document, dict):
        for graph in (document, *map(document.get, _WRAPPERS)):
            if isinstance(graph, dict) and ("links" in graph or "edges" in graph):
                return graph
    raise LabileError(f"The JSON has no 'links' or 'edges'. A graph looks like {_SHAPE}.")


def _flat(item: Any) -> dict[str, Any]:
    """Return an item's fields, with those that some programs keep one level down."""
    if not isinstance(item, dict):
        return {}
    nests = [item[key] for key in _NESTS if isinstance(item.get(key), dict)]
    return {key: value for fields in (*nests, item) for key, value in fields.items()}


def _id(node: Any) -> str:
    """Return the id of a node that is given whole, or as its id alone."""
    if isinstance(node, dict):
        fields = _flat(node)
        node = next((fields[key] for key in ("id", "key", "name") if key in fields), None)
    return _as_text(node)


def _take_apart(link: Any, number: int) -> tuple[Any, Any, Attributes]:
    fields = _flat(link)
    for source, target in _ENDS:
        if _id(fields.get(source)) and _id(fields.get(target)):
            return fields.pop(source), fields.pop(target), _attributes(fields)
    raise LabileError(f"Edge {number}: It needs a 'source' and a 'target', but is {quote(link)}.")


def _are_positions(ends: list[Any], nodes: list[Any]) -> bool:
    in_range = all(type(end) is int and 0 <= end < len(nodes) for end in ends)
    return in_range and not set(map(str, ends)) <= set(map(_id, nodes))


def _attributes(fields: dict[str, Any]) -> Attributes:
    return {
        _as_text(key): _as_text(value)
        for key, value in fields.items()
        if not isinstance(value, dict)
    }


def _as_text(value: Any) -> str:
    match value:
        case None:
            return ""
        case bool():
            return json.dumps(value)
        case float():
            return str(value).removesuffix(".0")
        case _:  # JSON can spell half a character, which no page can show.
            return str(value).strip().encode(errors="backslashreplace").decode()
