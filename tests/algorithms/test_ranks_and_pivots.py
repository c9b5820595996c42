"""Personalised and weighted PageRank, and betweenness from many sources."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support import edge_lists, graph_of, networkx_of

from graphbench import algorithms
from graphbench.algorithms import betweenness, judging
from graphbench.algorithms.case import Case
from graphbench.driver import Answer
from graphbench.graph.ids import VertexIds

CHANCE = np.random.default_rng(1)
ARCS = np.column_stack([CHANCE.integers(0, 56, (150, 2)), 1 + 8 * CHANCE.random(150)])
GRAPH = graph_of(60, ARCS, directed=True)


def case_of(name, graph, source=0, pivots=None):
    algorithm = algorithms.named(name)
    graph = graph if algorithm.takes_weights else replace(graph, weights=None)
    source = source if algorithm.takes_source else None
    return algorithm, Case(graph, VertexIds(range(graph.vertices)), source, pivots)


def in_order(values):
    return np.array([values[vertex] for vertex in range(len(values))], float)


def ranks_by_networkx(graph, **more):
    more = {"weight": None, "tol": 1e-6 / graph.vertices, "max_iter": 500, **more}
    return in_order(nx.pagerank(networkx_of(graph), **more))


@given(edge_lists(), st.booleans())
def test_ranks_that_stop_by_the_rule_pass_from_any_start(listed, directed):
    graph = graph_of(*listed, directed=directed)
    for name, options in {
        "pr:weighted=true": {"weight": "weight"},
        "ppr": {"personalization": {0: 1}},
        "ppr:weighted=true:damping=0.5": {
            "personalization": {0: 1},
            "weight": "weight",
            "alpha": 0.5,
        },
    }.items():
        algorithm, case = case_of(name, graph)
        assume(not algorithm.obstacle(case.graph))
        right = algorithm.solve(case)
        assert algorithm.refute(case, right) == ""
        answer = Answer(values=ranks_by_networkx(graph, **options))
        assert judging.judge(algorithm, case, answer, right).status == "verified"


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("pr:weighted=true", {}),
        ("ppr", {}),
        ("ppr", {"personalization": {6: 1}}),
        ("ppr", {"personalization": {5: 1}, "dangling": dict.fromkeys(range(60), 1)}),
        ("ppr", {"personalization": {5: 1}, "alpha": 0.8}),
        ("ppr:weighted=true", {"personalization": {5: 1}}),
    ],
)
def test_the_ranks_of_a_neighbouring_problem_are_wrong_and_explained(name, options):
    algorithm, case = case_of(name, GRAPH, 5)
    ranks = ranks_by_networkx(GRAPH, **options)
    verdict = judging.judge(algorithm, case, Answer(values=ranks), algorithm.solve(case))
    assert (verdict.status, verdict.names_slip) == ("wrong", True)
    assert algorithm.refute(case, ranks)


@given(edge_lists(), st.booleans(), st.sampled_from([1, 50, 10**6]))
def test_every_pivot_gives_exact_betweenness_in_batches_of_any_size(listed, directed, batch):
    graph = graph_of(*listed, directed=directed)
    algorithm, case = case_of("bc:pivots=all", graph, pivots=range(graph.vertices))
    once = in_order(nx.betweenness_centrality(networkx_of(graph), normalized=False))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(betweenness, "_ARCS_PER_BATCH", batch)
        assert algorithm.solve(case) == pytest.approx(once if directed else 2 * once)


def test_betweenness_that_counts_each_pair_once_is_wrong_and_explained():
    algorithm, case = case_of("bc:pivots=3", GRAPH.undirected(), pivots=[1, 5, 9])
    right = algorithm.solve(case)
    verdict = judging.judge(algorithm, case, Answer(values=right / 2), right)
    assert (verdict.status, verdict.names_slip) == ("wrong", True)
