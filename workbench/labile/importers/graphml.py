"""GraphML, as networkx, igraph, Gephi, Cytoscape and yEd write it.

networkx's own reader is not used: it expands entities, refuses files that mix directed and
undirected edges, and passes over most nested graphs without a word.
"""

from typing import Any
from xml.etree.ElementTree import Element, ParseError
from xml.parsers.expat import ErrorString

from defusedxml import ElementTree

from labile import pacing
from labile.importers import edge_list, safe_xml, text
from labile.importers.edge_list import Attributes, EdgeList, Link
from labile.importers.table import check_size
from labile_core.errors import LabileError, quote

MOST_TAGS = 2_000_000
# yEd keeps the label of a node, a group or an edge among the details of its drawing.
_YED_LABELS = "*/{*}NodeLabel", "*/*/*/{*}NodeLabel", "*/{*}EdgeLabel"


def read(data: bytes, encoding: str | None) -> EdgeList:
    """Read all of a file's graphs, nested ones included, as one."""
    root = _parse(data, encoding)
    graphs = root.findall(".//{*}graph")
    if root.find(".//{*}hyperedge") is not None:
        raise LabileError("The graph has hyperedges. An association joins exactly two nodes.")
    keys = root.findall("{*}key")
    check_size(columns=len(keys))
    names = {key.get("id", ""): key.get("attr.name") or key.get("id", "") for key in keys}
    node_defaults, edge_defaults = _defaults(keys, names, "node"), _defaults(keys, names, "edge")
    nodes: list[tuple[str, Attributes]] = []
    links: list[Link] = []
    for graph in graphs:
        usual = "false" if graph.get("edgedefault") == "undirected" else "true"
        node_elements, edge_elements = graph.findall("{*}node"), graph.findall("{*}edge")
        check_size(rows=len(nodes) + len(node_elements), columns=len(node_defaults))
        check_size(rows=len(links) + len(edge_elements), columns=len(edge_defaults))
        for node in node_elements:
            nodes.append((_required(node, "id"), node_defaults | _attributes(node, names)))
        for edge in edge_elements:
            pacing.cancel_point()
            ends = _required(edge, "source"), _required(edge, "target")
            directed = edge.get("directed", usual).casefold() not in ("false", "0")
            links.append(Link(*ends, directed, edge_defaults | _attributes(edge, names)))
    notes = (
        ([f"The file's {len(graphs)} graphs or groups were read as one."])
        if (len(graphs) > 1)
        else []
    )
    return edge_list.from_links(nodes, links, notes)


def _parse(data: bytes, encoding: str | None) -> Element:
    if data.count(b"<") > MOST_TAGS:
        raise LabileError(f"The file has more than the limit of {MOST_TAGS:,} XML tags.")
    if data.count(b"=") > MOST_TAGS:
        raise LabileError(f"The file has more than the limit of {MOST_TAGS:,} XML attributes.")
    source = text.decode(data, encoding)[0] if encoding else data  # XML declares its own.
    parser: Any = ElementTree.DefusedXMLParser()
    safe_xml.restrict(parser.parser)
    try:
        parser.feed(source.lstrip())
        root: Element = parser.close()
    except LabileError:
        raise
    except ParseError as error:
        cause = f"The XML is damaged, cut short or wrongly encoded: {ErrorString(error.code)}."
        raise LabileError(cause, error.position[0]) from None
    except (LookupError, ValueError):
        raise LabileError("The XML's encoding cannot be read. Save it as UTF-8.") from None
    if _tag(root) != "graphml":
        raise LabileError(f"The file is XML of the kind {quote(_tag(root))}. Export it as GraphML.")
    return root


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _required(element: Element, attribute: str) -> str:
    value = element.get(attribute, "").strip()
    if value:
        return value
    shown = quote(element.attrib)
    raise LabileError(f"One <{_tag(element)}> has no {attribute}: {shown}. Add it, or delete that.")


def _defaults(keys: list[Element], names: dict[str, str], kind: str) -> Attributes:
    return {
        names[key.get("id", "")]: default.strip()
        for key in keys
        if key.get("for", "all") in (kind, "all") and (default := key.findtext("{*}default"))
    }


def _attributes(element: Element, names: dict[str, str]) -> Attributes:
    attributes = {}
    for data in element.iterfind("{*}data"):
        key = data.get("key", "")
        if len(data):
            labels = (data.findtext(path, "").strip() for path in _YED_LABELS)
            label = next(filter(None, labels), "")
            if label:
                attributes["label"] = label
        elif value := (data.text or "").strip():
            attributes[names.get(key, key)] = value
    return attributes
