"""GraphML and node-link JSON, as different programs write them."""

import json

import networkx as nx
import pytest

from labile import Brain, LabileError
from labile.importers.graphs import Choice, GraphFile

WRITERS = {
    "graph.graphml": lambda graph: "\n".join(nx.generate_graphml(graph)),
    "graph.json": lambda graph: json.dumps(nx.node_link_data(graph, edges="edges")),
    "misnamed.txt": lambda graph: json.dumps(nx.node_link_data(graph, edges="links")),
}
EDGE = '<edge source="a" target="b"/>'


def graphml(body, keys=""):
    return f'<graphml xmlns:y="y">{keys}<graph edgedefault="directed">{body}</graph></graphml>'


@pytest.mark.parametrize("name", WRITERS)
def test_a_brain_comes_back_from_a_file(read, name):
    brain = Brain()
    brain.stimulus("alone", salience=0.2)
    brain.associate("café", "<b> & co", 0.5, age="2d")
    again = Brain.from_networkx(read(WRITERS[name](brain.to_networkx()), name))
    assert nx.utils.graphs_equal(again.to_networkx(), brain.to_networkx())


@pytest.mark.parametrize("name", WRITERS)
def test_an_undirected_multigraph_gives_one_edge_each_way(weights, read, name):
    text = WRITERS[name](nx.MultiGraph([(1, 2, {"weight": 2}), (2, 1, {"weight": 4}), (2, 3)]))
    assert weights(text, name) == {("1", "2"): 1, ("2", "1"): 1, ("2", "3"): 0.25, ("3", "2"): 0.25}
    assert "Took 1 as the weight of 1 edge that had none." in read(text, name).graph["notes"]


@pytest.mark.parametrize("name", WRITERS)
def test_labels_name_the_nodes_and_ids_tell_namesakes_apart(name):
    graph = nx.Graph([("n0", "n1", {"kind": "fear"}), ("n1", "n2"), ("n2", "n3")])
    nx.set_node_attributes(graph, {"n0": "tone", "n1": "Box", "n2": "box"}, "Label")
    file = GraphFile(WRITERS[name](graph).encode("utf-16"), name)
    assert (file.has_header, file.columns) == (None, ["source", "target", "kind"])
    assert file.preview[0] == ["tone", "Box (n1)", "fear"]
    assert file.guess == Choice("source", "target", None, directed=False)
    assert list(file.graph(file.guess)) == ["tone", "Box (n1)", "box (n2)", "n3"]


def test_yed_labels_groups_defaults_and_mixed_directions_are_read(weights):
    text = graphml(
        '<node id="a"><data key="g"><y:Shape><y:NodeLabel>tone</y:NodeLabel></y:Shape></data>'
        '<graph><node id="b"/><edge source="b" target="c" directed="false"/></graph></node>'
        '<edge source="a" target="b"><data key="w">0,25</data></edge>',
        '<key id="g" for="node"/>'
        '<key id="w" for="edge" attr.name="weight"><default>0.5</default></key>',
    )
    assert weights(text) == {("tone", "b"): 0.25, ("b", "c"): 0.5, ("c", "b"): 0.5}


@pytest.mark.parametrize(
    "document",
    [
        {"nodes": [{"name": "a"}, {"name": "b"}], "links": [{"source": 0, "target": 1}]},
        {"nodes": [{"id": "a"}, {"id": "b"}], "links": [{"source": 0, "target": 1}]},
        {"nodes": ["a", "b"], "links": [{"source": {"id": "a", "x": 3}, "target": {"id": "b"}}]},
        {"nodes": [{"id": 1, "label": "a"}, {"id": 0, "label": "b"}],
         "edges": [{"from": 1, "to": 0}]},
        {"graph": {"nodes": {"x": {"label": "a"}}, "edges": [{"source": "x", "target": "b"}]}},
        {"elements": {"edges": [{"data": {"source": "a", "target": "b"}}]}},
        [{"source": "a", "target": "b"}],
    ],
)  # fmt: skip
def test_links_name_their_ends_in_many_ways(weights, document):
    assert weights(json.dumps(document), "graph.json") == {("a", "b"): 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"links": [\n{"source": "a", "tar', "Line 2: The JSON is damaged or cut short"),
        ('{"nodes": []}', "no 'links' or 'edges'"),
        ('{"links": 3}', "must be lists"),
        ('{"links": [{"source": "a"}]}', "Edge 1: It needs a 'source' and a 'target'"),
        ('[{"source": "a", "target": "b", "value": -1}]', "Edge 1: In 'value', .* negative"),
        ('[{"source": "a + b", "target": "c"}]', r"Node 'a \+ b': .* Rename it"),
        ('{"nodes": [{"id": 1, "salience": 3}], "links": [{"from": 1, "to": 2}]}', "salience"),
        ('{"a":' + "[" * 100_000, "nested too deeply"),
        ('{"a":[' + "{}," * 2_000_000, "limit of 2,000,000 JSON objects"),
        (graphml(EDGE)[:-12], "Line 1: The XML is damaged, cut short"),
        (graphml('<node id="a"/>'), "no edges"),
        (graphml('<edge source="a"/>'), "One <edge> has no target"),
        (graphml("<hyperedge/>"), "hyperedges"),
        (graphml("<a/>" * 2_000_000), "limit of 2,000,000 XML tags"),
        ('<?xml version="1.0"?><gexf/>', "'gexf'. Export it as GraphML"),
        ('<?xml version="1.0" encoding="klingon"?><graphml/>', "encoding"),
        ('<!DOCTYPE graphml [<!ENTITY a "b">]>' + graphml(EDGE), "XML entities"),
    ],
    ids=lambda text: text[:30],
)
def test_a_broken_graph_is_refused_with_its_cause(read, text, message):
    with pytest.raises(LabileError, match=message):
        read(text)


def test_no_file_that_the_xml_names_is_read(read, tmp_path):
    other = tmp_path / "other.dtd"
    other.write_text('<!ATTLIST edge directed CDATA "false">')
    graph = read(f'<!DOCTYPE graphml SYSTEM "{other.as_uri()}">' + graphml(EDGE))
    assert list(graph.edges) == [("a", "b")]
    with pytest.raises(LabileError, match="XML entities"):
        read(f'<!DOCTYPE graphml [<!ENTITY e SYSTEM "{other.as_uri()}">]>' + graphml("&e;"))


@pytest.mark.parametrize(
    ("start", "message"),
    [
        (f'<graphml xmlns="{"a" * 5000}">', "namespace of more than 200"),
        ('<!DOCTYPE graphml [<!ATTLIST edge a CDATA "b">]><graphml>', "default XML attributes"),
    ],
    ids=["namespace", "default"],
)
def test_graphml_that_would_copy_a_text_into_every_element_is_refused(read, start, message):
    with pytest.raises(LabileError, match=message):
        read(start + '<graph><edge source="a" target="b"/></graph></graphml>', "graph.graphml")
