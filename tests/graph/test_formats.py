"""The field's formats: what each declares, writing and reading back, and damaged files."""

import gzip
import json
import random
import re
import subprocess
import sys
import tarfile
from pathlib import Path

import networkx as nx
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet
from support import TESTS, arcs_of, edge_lists, graph_of, loaded, networkx_of

from graphbench import InputError
from graphbench.graph.writers import WRITERS

pytestmark = pytest.mark.usefixtures("empty_cache")  # a crowded one is slower

FIELD = TESTS / "data" / "field"
EXPECTED = json.loads((FIELD / "expected.json").read_text())
ERRORS = {
    "out.tiny_sym_cut": "9 edges declared, 5 found",
    "tuple_nodes_weighted.edgelist": "hold commas and spaces",
    "adjacency_matrix.csv": "4 by 4 matrix",
    "na_named.csv": "line 5: an unquoted NA",
    "edge_list_named.graph": ":format=edges",
}
GRAPHML = '<graphml>{}<graph edgedefault="{}">{}</graph></graphml>'
EDGE = '<edge source="a" target="b">{}</edge>'


def both(arcs):
    return arcs | {(head, tail): weight for (tail, head), weight in arcs.items()}


@pytest.mark.parametrize("name", sorted(EXPECTED.keys() - ERRORS.keys()))
def test_a_file_of_the_field_gives_its_graph(cli, name):
    facts = cli("datasets info --json", FIELD / name).json
    undirected = networkx_of(loaded(FIELD / name).graph).to_undirected()
    facts["triangles"] = sum(nx.triangles(undirected).values()) // 3
    for key in ("vertices", "arcs", "directed", "triangles"):
        assert facts[key] == EXPECTED[name][key]


@pytest.mark.parametrize(("name", "cause"), ERRORS.items())
def test_a_file_that_leaves_its_graph_open_is_refused(cli, name, cause):
    assert EXPECTED[name].keys() & {"error", "or_refused"}
    outcome = cli("datasets info", FIELD / name)
    assert (outcome.code, cause in outcome.words) == (2, True)


@pytest.mark.parametrize(
    ("name", "text", "arcs"),
    [
        ("out.g", "% bip posweighted\n1 1 5\n2 1 7\n", both({(1, 3): 5, (2, 3): 7})),
        ("out.g", "% asym unweighted\n% 1 2 2\n2 1 1 1217567877\n", {(2, 1): None}),
        ("g.csv", "Source,Target,Type\na,b,Directed\nb,c,Undirected\n",
         dict.fromkeys([("a", "b"), ("b", "c"), ("c", "b")])),
        ("g.txt", "a b {'weight': 2.5, 'c': 1}\nb c {}\n", {("a", "b"): 2.5, ("b", "c"): 1}),
        ("g.gr", "c roads\np sp 3 2\na 1 2 7\nc more\na 3 1 4\n", {(1, 2): 7, (3, 1): 4}),
        ("g.gr", "p tw 3 1\n1 3\n", both({(1, 3): None})),
        ("g.graph", "% two a vertex\n3 1 011 2\n9 9 3 5\n9 9\n9 9 1 5\n", both({(1, 3): 5})),
        ("g.graph", "3 1\n3\n\n1\n", both({(1, 3): None})),
        ("g.net", '*Vertices 3\n1 "x"\n2 "x"\n*Arcslist\n1 2 3\n', {(1, 2): None, (1, 3): None}),
        ("g.paj", "*Partition p\n*Vertices 2\n1\n1\n*Network n\n*Vertices 2\n*Arcs\n2 1\n",
         {(2, 1): None}),
        ("g.csv", 'Source Target Type when\na b Directed "[1, 2]"\n', {("a", "b"): None}),
        ("g.gml", "graph [ node [ id 1 x -Inf ] ]", {}),
        ("g.net", "*Vertices 2\n*Matrix\n0 4\n0 0\n", {(1, 2): 4}),
        ("g.gml", "graph [ directed 1 node [ id 1 ] node [ id 2 ] edge [ source 2 target 1 "
         "value 1e-05 ] edge [ source 2 target 1 value 3 ] ]", {(2, 1): 1e-5}),
        ("g.xml", GRAPHML.format('<key id="d" for="edge" attr.name="weight"><default>4</default>'
         "</key>", "undirected", EDGE.format("")), both({("a", "b"): 4})),
        ("g", "WeightedAdjacencyGraph\n2\n1\n0\n1\n1\n9\n", {(0, 1): 9}),
        ("g.adjlist", "# by NetworkX\na b c\nd\n", {("a", "b"): None, ("a", "c"): None}),
        ("g.mtx", "%%MatrixMarket matrix array real symmetric\n2 2\n0\n3\n0\n", both({(1, 2): 3})),
    ],
)  # fmt: skip
def test_what_a_file_declares_is_obeyed(name, text, arcs):
    read = loaded(name, text)
    assert arcs_of(read.graph, read.ids) == arcs


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("g.txt", "# Nodes: 4 Edges: 3\n0 1\n1 2\n"),
        ("g.gr", "p sp 3 3\na 1 2 7\na 2 3 1\n"),
        ("g.graph", "3 2\n2\n"),
        ("g.adj", "AdjacencyGraph\n2\n2\n0\n1\n1\n"),
        ("g.net", "*Vertices 2\n*Matrix\n0 4\n"),
        ("g.gml", "graph [ node [ id 1 ]"),
        ("g.graphml", GRAPHML.format("", "directed", EDGE.format(""))[:-12]),
        ("g.parquet", "PAR1\x15"),
    ],
)
def test_a_file_cut_short_is_refused(name, text, empty_cache):
    with pytest.raises(InputError, match=r"declared|not (a )?whole"):
        loaded(name, text)
    assert not list(empty_cache.rglob("*.npy"))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.net", "*Vertices 3 2\n*Matrix\n1 1\n1 2\n", "more than its 2 cells"),
        ("g.csv", "src,dst,kind,cost\na,,x,1\nb,,x,2\n", "line 2: a source or a target is empty"),
        ("g.csv", "target,weight\n1,2\n3,4\n", "the ends may be any"),
        ("g.txt", "foo bar\nbar boo\n9 0\n", "may be a header or an edge"),
        ("g.dl", "DL n=5\n1 2\n", "UCINET"),
    ],
)
def test_what_does_not_add_up_is_never_made_to(name, text, cause):
    with pytest.raises(InputError, match=cause):
        loaded(name, text)


@pytest.mark.parametrize("name", WRITERS)
@settings(max_examples=25)
@given(edge_lists(st.integers(0, 99) | st.floats(-1e9, 1e9)), st.booleans(), st.booleans())
def test_every_format_reads_back_as_the_same_graph(name, listed, directed, weighted):
    vertices, edges = listed
    writer = WRITERS[name]
    if writer.integer_weights:
        edges = [(tail, head, abs(int(weight))) for tail, head, weight in edges]
    rows = [edge[: 2 + weighted] for edge in edges]
    graph = graph_of(vertices, rows, directed=directed and writer.takes_arcs)
    path = Path("g.txt" if name == "edges" else f"g{writer.suffix}")
    writer.write(graph, path)
    back = loaded(path).graph
    assert (arcs_of(back), back.vertices) == (arcs_of(graph), vertices)
    assert back.directed == graph.directed or name == "adjacency"  # which does not say


@pytest.mark.parametrize("suffix", ["gml", "graphml", "net", "adjlist", "edgelist"])
@settings(max_examples=15)
@given(edge_lists(st.integers(1, 999).map(lambda n: n / 8), least_edges=4))
def test_what_networkx_writes_reads_back(suffix, listed):
    graph = graph_of(*listed, directed=True)
    write = getattr(nx, "write_pajek" if suffix == "net" else f"write_{suffix}")
    write(networkx_of(graph), f"g.{suffix}")
    if graph.arcs:
        back = loaded(f"g.{suffix}" + ":header=false" * (suffix == "edgelist"))
        arcs = arcs_of(back.graph, None if suffix == "net" else back.ids)
        assert arcs == (dict.fromkeys(arcs_of(graph)) if suffix == "adjlist" else arcs_of(graph))


@pytest.mark.parametrize("out", ["g.mtx.gz", "g.txt", "g.adj", "g.gr", "g.graph", "g.e", "g.wsg"])
def test_convert_writes_the_graph_and_its_ids(cli, out):
    assert cli("datasets convert les-miserables", out).code == 0
    lines = Path(out.removesuffix(".gz") + ".ids").read_text().splitlines()
    names = {int(number): name for number, name in (line.split("\t") for line in lines)}
    original, back = loaded("les-miserables"), loaded(out)
    assert back.stored.fingerprint == original.stored.fingerprint
    assert [names[each] for each in back.ids] == list(original.ids)


def test_convert_refuses_what_a_format_cannot_hold(cli):
    outcome = cli("datasets convert", FIELD / "tiny.gr", "g.graph")
    assert (outcome.code, "only undirected graphs" in outcome.words) == (2, True)
    assert not list(Path().glob("g.*"))


@pytest.mark.parametrize("name", sorted(EXPECTED))
def test_a_mangled_file_gives_a_graph_or_an_input_error(name):
    chance, whole = random.Random(name), (FIELD / name).read_bytes()
    words = [b"", b"-1", b"0", b"9" * 25, b"1e999", b'"', b"\n", b"\xff", b" ", b",", b"[", b"<"]
    for _ in range(25):
        parts = re.split(rb"(\W)", whole)
        for _ in range(chance.randint(1, 3)):
            parts[chance.randrange(len(parts))] = chance.choice([*words, *parts])
        Path(name).write_bytes(b"".join(parts)[: chance.choice([None, chance.randrange(200)])])
        try:
            graph = loaded(name).graph
        except InputError as error:
            assert name in str(error) or "out.tiny" in str(error)  # noqa: PT017
        else:
            assert all(t != h and h < graph.vertices for t, h in arcs_of(graph))


@pytest.mark.parametrize("source", ["SYSTEM 'secret.txt'", "'b'"])
def test_an_xml_entity_is_never_expanded(source):
    Path("secret.txt").write_text("b")
    edge = '<edge source="a" target="&e;"/>'
    text = f"<!DOCTYPE graphml [<!ENTITY e {source}>]>" + GRAPHML.format("", "directed", edge)
    with pytest.raises(InputError, match="never expands"):
        loaded("g.graphml", text)


def test_input_past_a_limit_is_refused_under_a_memory_cap():
    billion = 10**9
    files = {
        "a.gr": f"p sp {billion} 1\na 1 2 1\n",
        "a.graph": f"{billion} 1\n2\n1\n",
        "a.net": f"*Vertices {billion}\n*Arcs\n1 2\n",
        "a.adj": f"AdjacencyGraph\n{billion}\n1\n0\n",
        "out.a": f"% sym unweighted\n% 1 {billion} {billion}\n1 2\n",
        "a.txt": "1 2 " * 10**6,
    }
    for name, text in files.items():
        Path(name).write_text(text)
    Path("bomb.txt.gz").write_bytes(gzip.compress((b" " * 1023 + b"\n") * 1024) * 4000)
    huge = tarfile.TarInfo("bomb.mtx")
    huge.size = 2**30
    Path("bomb.tar.gz").write_bytes(gzip.compress(huge.tobuf() + bytes(2**20)))
    script = """if True:
        import resource, sys, psutil, graphbench
        from graphbench.inputs import loader, specs
        from graphbench.observer import Observer
        cap = psutil.Process().memory_info().vms + 3 * 2**30
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        for name in sys.argv[1:]:
            try:
                loader.load(specs.resolve(name)[0], False, Observer())
            except graphbench.InputError as error:
                print(error)
    """
    names = [*files, "bomb.txt.gz", "bomb.tar.gz"]
    printed = subprocess.check_output([sys.executable, "-c", script, *names], text=True)
    causes = ["of memory"] * 5 + ["characters long"] + ["times its size"] * 2
    for line, cause in zip(printed.splitlines(), causes, strict=True):
        assert cause in line


@pytest.mark.parametrize("delimiter", ["\t", ",", ";"])
def test_an_adjacency_lists_names_may_hold_spaces(delimiter):
    nx.write_adjlist(women := nx.davis_southern_women_graph(), "g.adjlist", delimiter=delimiter)
    read = loaded("g.adjlist")
    assert set(map(frozenset, arcs_of(read.graph, read.ids))) == set(map(frozenset, women.edges))
    assert "as in 'Evelyn Jefferson'" in read.notes[0]


@pytest.mark.parametrize("text", ["a\tb c\n", "a: b, c\n", "a -> b c;\n", "a b c\t\n"])
def test_an_adjacency_lists_spaces_otherwise_part_its_names(text):
    read = loaded("g.adjlist", text)
    assert set(arcs_of(read.graph, read.ids)) == {("a", "b"), ("a", "c")}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("g.adjlist", "(0, 0) (1, 0) (0, 1)\n", "tuples"),
        ("g.adjlist", "# made\nx 0\na 1\nb {}\nb 0\n", "multi-line adjacency list"),
        ("g.txt", "0 2\r\n1 {'weight': 3}\r\n2 {}\r\n", "multi-line adjacency list"),
        ("g.txt", "# 0\n1 4\n2 5\n# 1\n2 6\n", "LGL"),
        ("g.gw", "LEDA.GRAPH\nstring\nint\n-1\n2\n|{a}|\n|{b}|\n1\n1 2 0 |{7}|\n", "LEDA"),
        ("g.txt", "0 2 0 0\n0 0 1 0\n1 0 0 1\n0 0 0 1\n", "4 by 4 matrix"),
        ("g.txt", "Ann Lee E1\nAnn Lee E2\nBo Ray E1\n", "If names hold spaces"),
    ],
)
def test_another_format_does_not_pass_for_a_list(name, text, cause):
    with pytest.raises(InputError, match=cause):
        loaded(name, text)


@pytest.mark.parametrize(
    ("name", "text", "note"),
    [
        ("g.net", "*vertices 2\n1 0\n2 1\n*arcs\n1 2\n", "not by their labels"),
        ("g.txt", "0 1 {'weight': 5}\n1 2 {}\n", "1 edge without a weight got 1"),
        ("g.txt", "# first\n1 2\n# second\n2 3\n", "--undirected"),
    ],
)
def test_what_is_dropped_or_filled_in_is_noted(name, text, note):
    assert note in "; ".join(loaded(name, text).notes)


def test_a_column_of_lists_is_named():
    parquet.write_table(pa.table({"source": [1], "target": [[2, 3]]}), "g.parquet")
    with pytest.raises(InputError, match="'target' holds list"):
        loaded("g.parquet")
