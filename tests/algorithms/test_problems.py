"""Each problem against its definition, and the slips that a wrong answer is told apart by."""

from collections import Counter
from dataclasses import replace
from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import arcs_of, edge_lists, graph_of, networkx_of

from graphbench import InputError, algorithms
from graphbench.algorithms import judging
from graphbench.algorithms.case import Case
from graphbench.driver import Answer, StoppingRule
from graphbench.graph.ids import VertexIds

CHANCE = np.random.default_rng(1)
ARCS = np.column_stack([CHANCE.integers(0, 56, (200, 2)), 1 + 8 * CHANCE.random(200)])
GRAPH = graph_of(60, ARCS, directed=True)
SOURCE = 5


def case_for(algorithm, graph=GRAPH, source=SOURCE):
    graph = graph if algorithm.takes_weights else replace(graph, weights=None)
    graph = graph.undirected() if algorithm.is_undirected else graph
    ids = VertexIds(range(100, 100 + graph.vertices))
    return Case(graph, ids, source if algorithm.takes_source else None)


def solved(name, graph=GRAPH, source=SOURCE):
    algorithm = algorithms.named(name)
    return algorithm.solve(case_for(algorithm, graph, source))


def verdict(name, values, graph=GRAPH, **more):
    algorithm = algorithms.named(name)
    answer = algorithm.from_file(Answer(values=values, **more))
    return judging.judge(algorithm, case_for(algorithm, graph), answer, solved(name, graph))


@given(edge_lists(), st.booleans())
def test_the_plain_solutions_follow_the_definitions(listed, directed):
    graph = graph_of(*listed, directed=directed)
    arcs, known, everyone = arcs_of(graph), networkx_of(graph), range(graph.vertices)
    ends = [[b if a == v else a for a, b in arcs if v in (a, b)] for v in everyone]

    among = [[pair in arcs for pair in permutations(set(near), 2)] for near in ends]
    assert solved("lcc", graph) == pytest.approx([np.mean(each or [0]) for each in among])

    labels = list(everyone)
    for _ in range(3):
        votes = [Counter(labels[u] for u in near or [v]) for v, near in enumerate(ends)]
        labels = [max(sorted(each), key=each.get) for each in votes]
    assert solved("cdlp:iterations=3", graph).tolist() == labels

    shares = np.zeros(graph.vertices)
    for end in nx.descendants(known, 0):
        for path in (paths := list(nx.all_shortest_paths(known, 0, end))):
            shares[path[1:-1]] += 1 / len(paths)
    assert solved("bc", graph, 0) == pytest.approx(shares)

    firsts = [min(nx.node_connected_component(known.to_undirected(), v)) for v in everyone]
    assert solved("wcc", graph).tolist() == firsts


OF_VALUES = [name for name in algorithms.ALGORITHMS if name not in ("msf", "communities")]


@pytest.mark.parametrize("name", [*OF_VALUES, "pr:iterations=4", "pr:damping=0.99"])
def test_one_value_spoilt_is_wrong_and_is_told_by_the_files_id(name):
    right = solved(name)
    assert verdict(name, right).status == "verified"
    spoilt = right.copy()
    spoilt[min(7, len(right) - 1)] = 2 * right.max(where=np.isfinite(right), initial=0) + 1
    found = verdict(name, spoilt)
    assert found.status == "wrong"
    assert name == "tc" or "1 of 60 values differs: vertex 107 " in found.detail
    assert "as if" not in found.detail or name == "wcc"


@given(edge_lists(least_edges=1), st.booleans(), st.integers(0, 11))
def test_a_certificate_passes_the_right_result_and_no_other(listed, directed, place):
    graph = graph_of(*listed, directed=directed)
    for algorithm in algorithms.chosen(["bfs", "sssp", "pr", "pr:iterations=3", "wcc"]):
        case = case_for(algorithm, graph, 0)
        right = algorithm.solve(case)
        assert algorithm.refute(case, right) == ""
        for value in (0, 1, np.inf):
            spoilt = np.where(np.arange(len(right)) == place, value, right)
            if judging.judge(algorithm, case, Answer(values=spoilt), right).status == "wrong":
                assert algorithm.refute(case, spoilt)


def test_a_cycle_of_zero_weights_cannot_vouch_for_itself():
    graph, sssp = (
        graph_of(3, [(0, 1, 5), (1, 2, 0), (2, 1, 0)], directed=True),
        algorithms.named("sssp"),
    )
    assert "no such path" in sssp.refute(case_for(sssp, graph, 0), np.array([0.0, 1, 1]))


def test_any_labels_will_do_for_components():
    right = solved("wcc")
    assert verdict("wcc", 1e12 - 7 * right).status == "verified"
    assert "no path joins them" in verdict("wcc", right * 0).detail
    wcc = algorithms.named("wcc")
    counts = [Answer(components=len(set(right)) + more) for more in (0, 1)]
    assert [judging.judge(wcc, case_for(wcc), each, right).status for each in counts] == [
        "partial",
        "wrong",
    ]


def test_betweenness_may_be_scaled_only_as_declared():
    assert verdict("bc", solved("bc") / 2, scale=0.5).status == "verified"
    assert verdict("bc", solved("bc"), scale=0.5).status == "wrong"


def dropping():
    pr = algorithms.named("pr")
    return pr.solve(case_for(pr), StoppingRule("l1", 1e-6, "dropped"))


def parents():
    found = np.full(GRAPH.vertices, -1)
    found[SOURCE] = SOURCE
    for parent, child in nx.bfs_edges(networkx_of(GRAPH), SOURCE):
        found[child] = parent
    return found


SLIPS = [
    ("bfs", lambda: np.roll(solved("bfs"), 1), "vertex ids were off by one"),
    ("bfs", lambda: solved("bfs", source=SOURCE + 1), "source were off by one, at vertex 106"),
    ("bfs", lambda: solved("bfs", GRAPH.transposed()), "arcs were reversed"),
    ("bfs", lambda: solved("bfs", GRAPH.undirected()), "direction were ignored"),
    ("bfs", lambda: np.minimum(solved("bfs"), 2**31 - 1), "2147483647 stood for no path"),
    ("bfs", lambda: solved("bfs") + 1, "counted from 1"),
    ("bfs", parents, 'answer = "parents"'),
    ("sssp", parents, 'answer = "parents"'),
    ("bfs", lambda: np.where(solved("bfs") > 2, -1, solved("bfs")), "stopped early, at distance 2"),
    ("sssp", lambda: solved("bfs"), "weights were ignored"),
    ("sssp", lambda: solved("sssp", replace(GRAPH, weights=GRAPH.weights // 1)), "to integers"),
    ("sssp", lambda: solved("sssp", GRAPH.transposed()), "arcs were reversed"),
    ("tc", lambda: 3 * solved("tc"), "counted three times"),
    ("tc", lambda: 6 * solved("tc"), "counted six times"),
    ("pr", lambda: 60 * solved("pr"), "not normalised: they sum to 60"),
    ("pr", dropping, "rank of dangling vertices were lost"),
    ("pr", lambda: solved("pr:iterations=5"), "stopped early, after 5 steps"),
    ("pr", lambda: solved("pr:damping=0.9"), "damping were 0.9"),
    ("pr", lambda: solved("pr", GRAPH.transposed()), "arcs were reversed"),
    ("pr:iterations=9", lambda: solved("pr:iterations=8"), "stopped early, after 8 steps"),
    ("wcc", lambda: np.where(np.arange(60) == 9, 99, solved("wcc")), "stopped early"),
    ("lcc", lambda: solved("lcc", GRAPH.undirected()), "direction were ignored"),
    ("cdlp", lambda: solved("cdlp:iterations=1"), "stopped early, after 1 step"),
    ("cdlp", lambda: solved("cdlp") + 1, "labels were off by one"),
    ("bc", lambda: solved("bc") / 59, "scaled by 0.0169492"),
    ("bc", lambda: solved("bc") + 50 * (np.arange(60) == SOURCE), "dependency on itself"),
    ("bc", lambda: solved("bc", source=SOURCE - 1), "source were off by one"),
]


@pytest.mark.parametrize(("name", "values", "slip"), SLIPS, ids=[f"{s[0]}: {s[2]}" for s in SLIPS])
def test_a_slip_is_named(name, values, slip):
    found = verdict(name, values())
    assert found.status == "wrong"
    assert slip in found.detail.partition("it is as if")[2]


@pytest.mark.parametrize("name", ["sssp", "lcc", "bc"])
def test_float32_is_blamed_only_where_it_would_explain_the_answer(name):
    assert "float32 would explain" in verdict(name, solved(name) * (1 + 1e-7)).detail
    assert "float32" not in verdict(name, solved(name) * 1.5).detail


def test_doubled_depths_are_not_taken_for_parents():
    assert "parents" not in verdict("bfs", 2 * solved("bfs")).detail


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("CC", "wcc"),
        ("cdlp", "cdlp:iterations=10"),
        ("pr:damping=.85", "pr"),
        ("pagerank:damping=0.5:iterations=3", "pr:iterations=3:damping=0.5"),
        ("pr:iterations=3", "pr:iterations=3:damping=0.85"),
    ],
)
def test_one_problem_has_one_spelling(text, meant):
    assert str(algorithms.named(text)) == meant


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("pr:iterations=0", "iterations must be a whole number from 1"),
        ("pr:iterations=2.5", "whole number"),
        ("pr:damping=1", "at most 0.999"),
        ("pr:damping=nan", "at most 0.999"),
        ("pr:dampng=0.5", "Did you mean 'damping'"),
        ("bfs:iterations=3", "there is no bfs parameter"),
        ("cdlp:5", "key=value"),
    ],
)
def test_a_bad_parameter_is_explained(text, message):
    with pytest.raises(InputError, match=message):
        algorithms.named(text)


def test_tiny_distances_that_are_wrong_are_put_down_to_no_slip():
    graph = replace(GRAPH, weights=GRAPH.weights / 2**60)
    distances = solved("sssp", graph)
    distances[np.flatnonzero(np.isfinite(distances))[-3:]] *= [1.1, 1.2, 1.3]
    found = verdict("sssp", distances, graph)
    assert (found.is_wrong, found.names_slip) == (True, False)
