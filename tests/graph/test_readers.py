import bz2
import gzip
import json
import lzma
import re
from pathlib import Path

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import INPUTS, arcs_of, edge_lists, graph_of, networkx_of
from xopen import xopen

from graphbench import InputError
from graphbench.graph.loading import load_file
from graphbench.graph.writers import write_matrix_market

pytestmark = pytest.mark.usefixtures("empty_cache")  # a crowded one is slower

EXPECTED = json.loads((INPUTS / "expected.json").read_text())
GOOD = [name for name, facts in EXPECTED.items() if "error" not in facts]
ERRORS = {
    "rectangular.mtx": r"line \d: .*not square: 3 by 5",
    "zero_based.mtx": r"line 4: index 0, and indices start at 1",
    "too_few_entries.mtx": r"line \d: 6 entries declared, 4 found",
    "missing_banner.mtx": r"line \d: the %%MatrixMarket banner is missing",
    "huge_entry_count.mtx": r"1000000000000 entries declared, far more than the file holds",
    "huge_vertex_count.mtx": r"10000000000 vertices are too many to hold",
    "decimal_comma.mtx": r"line 4: the value '0,25'",
    "integer_with_fraction.mtx": r"line 5: the value '1.5' in an integer file",
    "nan_value.mtx": r"line 4: the value 'NaN'",
    "truncated.mtx.gz": r"the compressed file is cut short",
    "short_line.txt": r"line 3: 1 field where 2 are needed",
}
WEIGHTS = {
    "fortran_exponent.mtx": {(1, 2): 150, (2, 3): 0.25, (1, 3): 9},
    "zero_and_negative_values.mtx": {(1, 2): 0, (2, 3): -2.5, (3, 2): 2.5, (3, 1): 0, (3, 4): 1},
    "duplicates_self_loops.mtx": {(1, 2): 3, (2, 3): 4, (3, 1): 1},
    "pattern_with_values.mtx": {(1, 2): 3, (2, 3): 1, (3, 1): 4, (3, 4): 1, (4, 1): 5},
    "symmetric_both_triangles.mtx": {(2, 1): 1.5, (3, 1): 2, (3, 2): 4, (4, 3): 1},
    "skew_symmetric.mtx": {(2, 1): -1.5, (3, 1): -2, (3, 2): -0.5, (4, 2): -3},
    "array_format.mtx": {(2, 1): 1, (1, 2): 2},
    "complex.mtx": {(1, 2): None, (2, 3): None, (3, 1): None},
    "blank_lines_isolated_vertices.mtx": {(1, 2): 1.5, (2, 3): 0.25, (1, 3): 4, (4, 1): 0.2},
    "header_row.csv": {(1, 2): 0.5, (2, 3): 1.5, (1, 3): 4, (3, 4): 1},
    "ldbc_isolated.e": {(20, 10): 0.5, (35, 10): 1.25, (35, 20): 2, (4000000000, 35): 1},
}
BANNER = "%%MatrixMarket matrix coordinate real general\n"


def read(content, name="graph.txt"):
    path = Path(name)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    loaded = load_file(path, "graph")
    return arcs_of(loaded.graph, loaded.ids)


@pytest.mark.parametrize("name", GOOD)
def test_an_awkward_file_gives_its_graph(cli, name):
    facts = cli("datasets info --json", INPUTS / name).json
    undirected = networkx_of(load_file(INPUTS / name, name).graph).to_undirected()
    facts["triangles"] = sum(nx.triangles(undirected).values()) // 3
    assert {key: facts[key] for key in EXPECTED[name]} == EXPECTED[name]


@pytest.mark.parametrize("name", sorted(EXPECTED.keys() - set(GOOD)))
def test_a_bad_file_is_named_with_its_line_and_the_cause(cli, name):
    outcome = cli("datasets info", INPUTS / name)
    assert outcome.code == 2
    assert re.search(rf"error: .*{name}.*{ERRORS[name]}", outcome.err)


@pytest.mark.parametrize(("name", "weights"), WEIGHTS.items())
def test_weights_are_read_in_full(name, weights):
    loaded = load_file(INPUTS / name, name)
    arcs = arcs_of(loaded.graph, loaded.ids)
    assert {
        arc: w for arc, w in arcs.items() if loaded.graph.directed or arc[0] > arc[1]
    } == weights


@pytest.mark.parametrize(
    "text",
    [
        "1 2 0.5\n2 30 1.25\n",
        "# a comment\n% another\n1\t2\t0.5\r\n\r\n  2   30 1.25  ",
        "\ufeffsource,target,weight\n1,2,0.5\n2,30,1.25\n",
        "1 2 0.5\r2 30 1.25\r",
        "Roads of Elbonia;;\n;;\nvon;nach;km\n1;2;0,5\n;;\n2;30;1,25\n",
        '"from","to","weight"\n"1","2","0,5"\n"2","30","1,25"\n',
        ",source,target,weight\n0,1,2,0.5\n1,2,30,1.25\n",
        "Weight,Target,Source,Type\n0.5,2,1,Directed\n1.25,30,2,Directed\n",
        "1.000e+00 2.000e+00 5.0e-01\n2.000e+00 3.000e+01 1.25e+00\n",
        '"from" "to" "km"\n"1" 1 2 0.5\n"2" 2 30 1.25\n',
        "id,u,v,w\n0,1,2,0.5\n1,2,30,1.25\n",
        "weight,u,v\n0.5,1,2\n1.25,2,30\n",
        "1, 2, 0.5,,\n2, 30, 1.25,,\n",
    ],
)
def test_an_edge_list_as_people_save_it(text):
    assert read(text) == {(1, 2): 0.5, (2, 30): 1.25}


def test_ids_may_be_names_or_need_all_64_bits():
    assert read('source,target\nNA,"Smith, J"\nZoë,NA\n') == {
        ("NA", "Smith, J"): None,
        ("Zoë", "NA"): None,
    }
    big = 2**63 - 1
    assert read(f"{big} {big - 1} 0.5\n{2**64 - 1} {big} 1\n") == {
        (big, big - 1): 0.5,
        (2**64 - 1, big): 1,
    }


def test_names_that_look_alike_are_one_vertex():
    assert read("Zoe\u0308,Bo\u00a0Ray\nBo Ray,Zoë\n").keys() == {
        ("Zoë", "Bo Ray"),
        ("Bo Ray", "Zoë"),
    }


@pytest.mark.parametrize(
    ("text", "arcs"),
    [
        ("node0 node1\nnode1 node2\nnode2 node3\n", 3),
        ("node2,node1,5\nnode1,node3,6\n", 2),
        ("start,a\na,b\nb,end\nstart,end\nb,c\n", 5),
        ("source,target\nsource,a\na,target\n", 2),
    ],
)
def test_an_edge_between_names_like_headings_is_no_header(text, arcs):
    assert len(read(text)) == arcs


def test_unsigned_integers_as_scipy_writes_them():
    assert read(BANNER.replace("real", "unsigned-integer") + "2 2 1\n1 2 7\n", "g.mtx") == {
        (1, 2): 7
    }


def test_a_timestamp_is_not_a_weight():
    assert read("1 2 1217567877\n2 3 1217573801\n") == {(1, 2): None, (2, 3): None}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("g.txt", "1 2 3\n2 3 x\n", "line 2: the value 'x'"),
        ("g.txt", "1 2\n2 3\n3 4\n4 five\n5 6\n", "line 4: the id 'five'"),
        ("g.csv", "a;b;w\n1;2;1.250\n", "line 2: .* may be a fraction or in the thousands"),
        ("g.csv", "1.23457E+17,2\n", "line 1: .* may have been rounded"),
        ("g.csv", "from,to\n#REF!,2\n2,3\n", "line 2: #REF! is a spreadsheet's error"),
        ("g.csv", "from,to\na,b\nb,#N/A\n", "line 3: #N/A is a spreadsheet's error"),
        ("g.csv", "node1,node2\nnode2,node3\n", "line 1 may be a header or an edge"),
        ("g.txt", "from to\n1 5 6\n2 6 7\n", "line 1: the header is one name short"),
        ("g.txt", "# nothing\n", "no edges found"),
        ("g.gexf", "<gexf/>", "GEXF"),
        ("g.txt.gz", "1 2\n" * 9, "not compressed as its name says"),
        ("g.mtx", BANNER + "2 2 1\n1 3 1\n", "line 3: the index '3' is past"),
        ("g.mtx", BANNER + "2 2 1\n1 2 1\n2 1 1\n", "the file holds more"),
        ("g.mtx", BANNER + "2 2 1\n1 2.0 7\n", "line 3: the index '2.0'"),
        ("g.mtx", BANNER + "2 2 1\n1 2 1e999\n", "line 3: .*not a finite number"),
        ("g.mtx", BANNER + "2 2 1\n1 2 1\0\0\0", "line 3: a NUL byte"),
        ("g.mtx.gz", gzip.compress(f"{BANNER}9 9 {10**14}\n".encode(), mtime=0), "of memory"),
        ("g.e", "1 2\n", r"g\.v is missing"),
    ],
)
def test_doubt_is_an_error_and_never_a_guess(name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content, name)


def test_an_error_far_into_a_file_has_the_right_line():
    lines = [f"{n} {n + 1} 1.5" for n in range(300_000)]
    lines[250_000] = "7 8 oops"
    with pytest.raises(InputError, match="line 250003:"):
        read("# one\n\n" + "\n".join(lines))


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_every_format_may_be_compressed(suffix):
    for name in ("crlf_tabs.mtx", "snap_comments.txt", "ldbc_isolated.e"):
        for source in INPUTS.glob(f"{Path(name).stem}.*"):
            with xopen(f"{source.name}.{suffix}", "wb", threads=0) as file:
                file.write(source.read_bytes())
        packed, plain = load_file(Path(f"{name}.{suffix}"), name), load_file(INPUTS / name, name)
        assert arcs_of(packed.graph, packed.ids) == arcs_of(plain.graph, plain.ids)


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_a_cut_compressed_edge_list_is_never_a_smaller_graph(module):
    packed = module.compress("".join(f"{n} {n * 7}\n" for n in range(50_000)).encode())
    with pytest.raises(InputError, match="cut short"):
        read(packed[:-40], "g.txt." + {gzip: "gz", bz2: "bz2", lzma: "xz"}[module])


@given(edge_lists(st.floats(allow_nan=False, allow_infinity=False)), st.booleans())
def test_cleaning_keeps_the_lightest_arc_and_the_writer_loses_nothing(listed, directed):
    vertices, edges = listed
    lightest = {}
    for tail, head, weight in edges + ([] if directed else [(h, t, w) for t, h, w in edges]):
        if tail != head:
            lightest[tail, head] = min(weight, lightest.get((tail, head), weight))
    graph = graph_of(vertices, edges, directed=directed)
    assert list(arcs_of(graph).items()) == sorted(lightest.items())

    write_matrix_market(graph, Path("written.mtx"))
    back = load_file(Path("written.mtx"), "written").graph
    assert (arcs_of(back), back.vertices, back.directed) == (lightest, vertices, directed)


@given(
    edge_lists(st.integers(0, 10**6).map(lambda n: n / 16), least_edges=1),
    st.sampled_from([" ", "\t", ",", ";", "  "]),
    st.sampled_from(["\n", "\r\n"]),
    st.booleans(),
)
def test_the_layout_of_an_edge_list_never_changes_the_graph(listed, delimiter, newline, has_header):
    vertices, edges = listed
    rows = [("source", "target", "weight")] * has_header + [(t, h, f"{w:.4f}") for t, h, w in edges]
    text = newline.join(delimiter.join(map(str, row)) for row in rows)
    assert read(text) == arcs_of(graph_of(vertices, edges, directed=True))


@given(st.sampled_from(GOOD[:-1]), st.integers(0, 400), st.binary(max_size=3), st.integers(0, 3))
def test_a_damaged_file_gives_a_graph_or_an_input_error(name, place, inserted, removed):
    content = (INPUTS / name).read_bytes()
    place %= len(content)
    try:
        arcs = read(content[:place] + inserted + content[place + removed :], name)
    except InputError as error:
        message = str(error)
    else:
        message = name if all(tail != head for tail, head in arcs) else ""
    assert name in message
