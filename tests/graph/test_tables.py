"""Tables from real work: graph options, Parquet, frames, and the notes on what was decided."""

import json
import random
import shlex
from pathlib import Path

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import csv, parquet
from support import TESTS, arcs_of, loaded, networkx_of

from graphbench import InputError, benchmark

pytestmark = pytest.mark.usefixtures("empty_cache")  # a crowded one is slower

PAYMENTS = TESTS / "data" / "field" / "transactions.csv"
COLUMNS = TESTS / "data" / "columns"
EXPECTED = json.loads((COLUMNS / "expected.json").read_text())
TRIPS = "driver,pickup,dropoff,fare\nann,x,y,3\nbo,y,z,4\nann,z,x,5\nbo,x,y,6\n"


def arcs(spec, text=None):
    read = loaded(spec, text)
    return arcs_of(read.graph, read.ids)


@pytest.mark.parametrize(
    ("duplicates", "weight"), [("min", 12.5), ("max", 40), ("sum", 52.5), ("count", 2)]
)
def test_options_choose_the_columns_and_what_duplicates_come_to(duplicates, weight):
    parquet.write_table(csv.read_csv(PAYMENTS), "payments.parquet")
    for path in (PAYMENTS, "payments.parquet"):
        read = arcs(f"{path}:source=to_account:target=3:weight=amount:duplicates={duplicates}")
        assert (len(read), read["B2", "A1"]) == (4, weight)


@pytest.mark.parametrize(
    "header", ["id,from_account,to_account", "n,sourceCandidate,targetCandidate", "k,src,dst"]
)
def test_headings_name_the_ends_wherever_they_stand(header):
    assert arcs("g.csv", f"{header}\np,a,b\nq,b,c\n").keys() == {("a", "b"), ("b", "c")}


@pytest.mark.parametrize(
    "text", [TRIPS, "txn,when,amount,currency\nt1,2024-03-01,1.5,EUR\nt2,2024-03-02,2.5,EUR\n"]
)
def test_plausible_columns_are_listed_and_never_guessed_at(text):
    with pytest.raises(InputError, match=r"(?s)any of the columns 1 .*:source=\w+:target=\w+"):
        loaded("g.csv", text)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("source=pikup:target=dropoff", "Did you mean 'pickup'"),
        ("source=2:target=2", "chosen twice"),
        ("source=2:target=3:weight=driver", "line 2: the value 'ann'"),
        ("source=2:target=3:weight=none:duplicates=sum", "no weights to sum"),
        ("sorce=2", "Did you mean 'source'"),
        ("format=dimacs:source=2", "has no source to choose"),
    ],
)
def test_a_bad_option_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        loaded(f"g.csv:{options}", TRIPS)


def test_a_path_that_exists_is_never_split():
    Path("g:weight=none").write_text("1 2 5\n")
    assert arcs("g:weight=none") == {(1, 2): 5}
    assert arcs("g:weight=none:weight=none") == {(1, 2): None}


def test_a_frame_is_read_as_its_file_is():
    frame, run = (
        csv.read_csv(pa.py_buffer(TRIPS.encode())),
        {"drivers": "scipy", "algorithms": "tc"},
    )
    with pytest.raises(InputError, match="any of the columns"):
        benchmark(frame, **run)
    chosen = {"source": "pickup", "target": 3, "weight": "fare"}
    [record] = benchmark(frame, graph_options=chosen, **run)
    of_file = loaded("g.csv:source=2:target=3:weight=4", TRIPS)
    assert record.graph.fingerprint == of_file.stored.fingerprint
    with pytest.raises(InputError, match="row 2: 'target' has no value"):
        benchmark(pa.table({"source": [1, 2], "target": [2, None]}), **run)


def test_every_decision_is_shown_kept_and_repeated(cli):
    Path("g.csv").write_text("from,to,colour\n1,2,red\n1,2,blue\n2,3,red\n")
    notes = cli("datasets info g.csv --json").json["notes"]
    decisions = ["header", "is not used", "--undirected", "1 duplicate"]
    assert all(part in note for part, note in zip(decisions, notes, strict=True))
    [record] = cli("run --driver scipy --algo tc --graph g.csv --json").json
    assert record["graph"]["notes"] == notes
    for shown in (cli("datasets info g.csv"), cli("report --format markdown")):
        assert all(part in shown.words.replace("\\", "") for part in decisions)


def offered(path):
    """The graphs that a refusal offers, each as a shell would pass it to its command."""
    with pytest.raises(InputError) as refusal:
        loaded(path)
    lines = [line.strip() for line in str(refusal.value).splitlines()]
    return [shlex.split(line)[3] for line in lines if line.startswith("graphbench datasets info")]


def facts_of(spec):
    graph = loaded(spec).graph
    triangles = sum(nx.triangles(networkx_of(graph).to_undirected()).values()) // 3
    facts = {key: getattr(graph, key) for key in ("vertices", "arcs", "directed")}
    weights = dict(zip(("min", "max"), graph.weight_range, strict=True))
    return facts | {"triangles": triangles, "weights": weights}


@pytest.mark.parametrize("name", EXPECTED)
def test_a_table_gives_its_graph_or_offers_it(cli, name):
    expected, specs = EXPECTED[name], [COLUMNS / name]
    if cli("datasets info", COLUMNS / name).code:
        assert expected.get("or_refused")
        specs = offered(COLUMNS / name)
    readings = [facts_of(spec) for spec in specs]
    if expected.get("or_noted"):
        assert loaded(specs[0]).notes
    assert not readings or any(
        all(facts[key] == expected[key] for key in facts.keys() & expected.keys())
        for facts in readings
    )


def table(rows, header="", delimiter=" "):
    return header + "".join(delimiter.join(map(str, row)) + "\n" for row in rows)


def some_edges(vertices=60, count=600, first=1):
    chance = random.Random(vertices)
    return [tuple(chance.sample(range(first, first + vertices), 2)) for _ in range(count)]


def some_ratings():
    chance = random.Random(1)
    return [(chance.randint(1, 50), chance.randint(1, 200), 1 + n % 5) for n in range(200)]


@pytest.mark.parametrize("lead", [lambda n: 20 * (n // 3), lambda n: n, lambda n: 1500000000 + n])
def test_a_leading_clock_or_row_number_is_no_source(lead):
    edges = some_edges()
    read = arcs("g.txt", table((lead(n), *edge) for n, edge in enumerate(edges)))
    assert read == dict.fromkeys(edges)


def test_the_start_of_a_sorted_table_does_not_mislead():
    chance = random.Random(2)
    edges = [(tail, head) for tail in range(600) for head in chance.sample(range(600), 400)]
    rows = [(*edge, 1 + n % 150) for n, edge in enumerate(edges) if edge[0] != edge[1]]
    Path("g.txt").write_text(table(rows))
    parquet.write_table(pa.table(list(zip(*rows, strict=True)), names=list("pqw")), "g.parquet")
    for spec in ("g.txt", "g.parquet:bipartite=false"):
        assert arcs(spec).keys() == {(tail, head) for tail, head, _ in rows if tail != head}


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        (table(some_ratings()), ["bipartite=true", "bipartite=false"]),
        (table(some_ratings(), "user item rating\n"), ["bipartite=true", "bipartite=false"]),
        ("source,target,season\na,b,1\nb,c,2\n", ["weight=season", "weight=none"]),
        ("from,to,cost,length\na,b,1,5\nb,c,2,6\n",
         ["weight=cost", "weight=length", "weight=none"]),
        (table((*edge, 7 * n) for n, edge in enumerate(some_edges())), ["weight=3", "weight=none"]),
        ("hero villain\na b\nb c\n", ["header=true", "header=false"]),
        ("a pp b\nb pp c\nc pp a\n", ["source=1:target=3", "source=1:target=2"]),
        ("who,firm,from,to\nann,x,2001,2004\nbo,x,2004,2009\n",
         ["source=from:target=to",
          *(f"source=who:target=firm:weight={name}" for name in ("from", "to", "none"))]),
    ],
    ids=range(8),
)  # fmt: skip
def test_each_reading_is_offered_as_a_command_that_works(cli, text, choices):
    path = Path("Ann's [long] $table " + "x" * 90 + ".txt")
    path.write_text(text)
    specs = offered(path)
    assert specs == [f"{path}:{choice}" for choice in choices]
    assert all(cli("datasets info", spec).code == 0 for spec in specs)


def test_two_kinds_of_vertex_are_kept_apart_in_every_kind_of_table():
    Path("g.csv").write_text("user,film\n0,0\n0,1\n1,0\n")
    parquet.write_table(csv.read_csv("g.csv"), "g.parquet")
    for path in ("g.csv", "g.parquet"):
        assert arcs(f"{path}:bipartite=true").keys() == {(0, 2), (0, 3), (1, 2)}
        assert arcs(f"{path}:bipartite=false").keys() == {(0, 1), (1, 0)}
    with pytest.raises(InputError, match="'bipartite': 'true'"):
        benchmark(csv.read_csv("g.csv"), drivers="scipy", algorithms="tc")
    assert arcs("g.csv:bipartite=true", "from,to\nAli,Ali\n") == {
        ("source:Ali", "target:Ali"): None
    }


@pytest.mark.parametrize("mark", ["#", "%", "//"])
def test_a_name_that_starts_like_a_comment_is_never_lost(mark):
    rows = f"{mark}tea,ash\nash,elm\n{mark} a remark\n{mark}jam,elm\n"
    assert len(arcs("g.csv", "source,target\n" + rows)) == 3
    for text in (rows, "elm,oak\n" + rows):
        with pytest.raises(InputError, match="a comment or an edge"):
            loaded("g.csv", text)


@pytest.mark.parametrize(
    "text",
    ["(0, 1)\n(1, 2)\n", "['a', 'b'],\n['b', 'c'],\n", "1: 2\n2: 3\n", "1 2\n3 4 5\n4 5 6\n"],
)
def test_punctuation_is_no_name_and_a_short_edge_is_no_size_line(text):
    with pytest.raises(InputError):
        loaded("g.txt", text)


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("header", [[], [("source", "target", "weight")], [("p", "q", "km")]])
@pytest.mark.parametrize("place", range(4))
def test_an_empty_column_changes_nothing(delimiter, header, place):
    rows = [*header, (1, 2, 0.5), (2, 3, 1.5)]
    text = table(((*row[:place], "", *row[place:]) for row in rows), "", delimiter)
    assert arcs("g.csv", text) == {(1, 2): 0.5, (2, 3): 1.5}


def test_a_thousands_separator_is_named_as_the_cause():
    with pytest.raises(InputError, match=r"line 3: .*'1,200.5' has a thousands separator"):
        loaded("g.csv", 'from,to,weight\na,b,2.5\nb,c,"1,200.5"\n')


@pytest.mark.parametrize("header", ["", "hero,comic\n", "hero1,hero2\n", "user_a,user_b\n"])
def test_a_header_above_names_is_no_edge(header):
    edges = [("n1", "n2"), *((f"n{tail}", f"n{head}") for tail, head in some_edges())]
    assert arcs("g.csv", table(edges, header, ",")) == dict.fromkeys(edges)


CELLS = ["", "0", "1", "2", "7", "-1", "0.5", "1,5", "a", "b", "#a", "%", '"', "(1", "²", "NA"]
CELLS += ["source", "target", "weight", "type", "--", "{}", "1500000000", "9" * 25, "\u00a0"]


@given(
    st.lists(st.lists(st.sampled_from(CELLS), max_size=5), max_size=7),
    st.sampled_from(" ,;\t"),
    st.sampled_from(["", ":header=true", ":header=false", ":bipartite=true", ":source=2"]),
)
def test_any_table_gives_a_graph_or_a_refusal_whose_commands_work(rows, delimiter, options):
    Path("g.csv").write_text(table(rows, "", delimiter))
    try:
        loaded(f"g.csv{options}")
    except InputError:
        for spec in offered(f"g.csv{options}"):
            assert loaded(spec).graph.vertices


def test_a_column_of_counts_is_the_weight_whatever_its_heading():
    rows = [(*edge, 1000 // (n + 1)) for n, edge in enumerate(some_edges())]
    assert loaded("g.csv", table(rows, "from,to,nombre\n", ",")).graph.weight_range == (1, 1000)


def test_a_count_of_rows_above_the_edges_is_no_count_of_vertices():
    assert loaded("g.txt", table(some_edges(), "600\n")).graph.vertices == 60
    text = table([(10, 20), (20, 30), (30, 40)], "2\n")
    with pytest.raises(InputError, match="line 1"):
        loaded("g.txt", text)
    assert loaded("g.txt:header=true").graph.vertices == 4


@pytest.mark.parametrize("rows", [400, 1000, 4000])
@pytest.mark.parametrize("seed", range(3))
def test_two_kinds_in_about_equal_numbers_are_not_merged(rows, seed):
    chance = np.random.default_rng(seed)
    users, films = (chance.permutation(np.arange(rows) % count) + 1 for count in (200, 190))
    Path("g.txt").write_text(table(zip(users, films, strict=True)))
    assert offered("g.txt") == ["g.txt:bipartite=true", "g.txt:bipartite=false"]


ONE_KIND = {
    "no loops": some_edges(500, 700),
    "many loops": some_edges(500, 700) + [(n, n) for n in range(1, 60)],
    "both ways": [(1, 1), *(e[::way] for e in some_edges(500, 700) for way in (1, -1))],
    "scattered ids": [(7, 7), *((7 * tail, 7 * head) for tail, head in some_edges(500, 700))],
    "ordered": [(n // 3, n) for n in range(1, 500)],
    "a path": [(n, n + 1) for n in range(100)],
}


@pytest.mark.parametrize("edges", ONE_KIND.values(), ids=list(ONE_KIND))
def test_one_kind_of_vertex_needs_no_option(edges):
    assert arcs("g.txt", table(edges)).keys() == {(t, h) for t, h in edges if t != h}


def test_a_number_that_changes_when_its_pair_comes_again_may_be_a_time():
    rows = [(*edge, 37 * n % 500) for n, edge in enumerate(some_edges(20, 600))]
    Path("g.txt").write_text(table(rows))
    assert offered("g.txt") == ["g.txt:weight=3", "g.txt:weight=none"]


def test_a_relation_between_the_ends_is_no_vertex():
    edges = [(f"n{tail}", f"n{head}") for tail, head in some_edges()]
    rows = [(tail, f"r{n % 7}", head) for n, (tail, head) in enumerate(edges)]
    assert arcs("g.tsv", table(rows, "", "\t")) == dict.fromkeys(edges)


def test_a_quoted_cell_may_hold_line_breaks():
    text = 'source,remark,target,weight\na,"one\n\n# ""two"",x,3",b,1\nb,,c,2\n'
    assert arcs("g.csv", text) == {("a", "b"): 1, ("b", "c"): 2}
    with pytest.raises(InputError, match="line 6"):
        loaded("g.csv", text + "c,,d,x\n")


def test_ids_that_coincide_only_by_chance_and_end_apart_are_two_kinds():
    chance = np.random.default_rng(1)
    users, films = chance.integers(1, 101, 8000), chance.integers(1, 301, 8000)
    rows = "".join(f"{user} {film}\n" for user, film in zip(users, films, strict=True))
    assert loaded("ratings.txt", rows).graph.vertices == 400
    assert loaded("ratings.txt:bipartite=false").graph.vertices == 300


def test_a_refusal_prints_each_command_on_a_line_of_its_own(cli):
    lines = [line.strip() for line in cli("datasets info", COLUMNS / "ratings.csv").err.split("\n")]
    commands = [shlex.split(line)[3] for line in lines if line.startswith("graphbench ")]
    assert commands == offered(COLUMNS / "ratings.csv") != []


def test_scattered_numbers_that_seldom_meet_may_be_two_kinds():
    chance = random.Random(3)
    users, films = (chance.sample(range(start, 20_000), 300) for start in (10_000, 1))
    rows = [(chance.choice(users), chance.choice(films)) for _ in range(2000)]
    Path("g.txt").write_text(table([*rows, (users[0], users[1])]))
    assert offered("g.txt") == ["g.txt:bipartite=true", "g.txt:bipartite=false"]


def test_one_of_several_headed_numbers_may_be_the_weight():
    Path("g.csv").write_text("source,target,t0,capacity\n1,2,3.5,80\n2,1,3,80\n")
    assert offered("g.csv") == [f"g.csv:weight={name}" for name in ("t0", "capacity", "none")]


def test_a_first_column_that_never_repeats_may_name_the_rows():
    rows = [(1000 + 7 * n, tail, 100 + head) for n, (tail, head) in enumerate(some_edges())]
    Path("g.txt").write_text(table(rows))
    assert "g.txt:source=2:target=3" in offered("g.txt")
    tree = [(n, n // 2, 1 + n % 3) for n in range(2, 100)]
    assert arcs("tree.txt", table(tree)) == {(child, parent): w for child, parent, w in tree}


def test_a_matrix_with_labels_is_called_one():
    rows = [(n, *(int(n != m) for m in range(1, 8))) for n in range(1, 8)]
    with pytest.raises(InputError, match="matrix"):
        loaded("g.csv", table(rows, ";1;2;3;4;5;6;7\n", ";"))
