"""Core numbers, strong components, spanning forests and communities, against NetworkX."""

from dataclasses import replace

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from support import edge_lists, graph_of, networkx_of

from graphbench import algorithms
from graphbench.algorithms import judging
from graphbench.algorithms.case import Case
from graphbench.driver import Answer, Figure
from graphbench.graph.ids import VertexIds

CHANCE = np.random.default_rng(1)
ARCS = np.column_stack([CHANCE.integers(0, 50, (120, 2)), CHANCE.integers(0, 9, 120)])
GRAPH = graph_of(60, [*ARCS, (55, 56, 3), (56, 57, 1)], directed=True)


def case_of(name, graph=GRAPH):
    algorithm = algorithms.named(name)
    graph = graph if algorithm.takes_weights else replace(graph, weights=None)
    graph = graph.undirected() if algorithm.is_undirected else graph
    return algorithm, Case(graph, VertexIds(range(graph.vertices)), None)


def labels_of(classes):
    labels = {vertex: label for label, members in enumerate(classes) for vertex in members}
    return np.array([labels[vertex] for vertex in range(len(labels))])


def forest_of(graph, find=nx.minimum_spanning_edges):
    return np.array(list(find(networkx_of(graph), algorithm="prim", data=False))).reshape(-1, 2)


@given(edge_lists(), st.data())
def test_only_the_right_core_numbers_pass_the_certificate(listed, data):
    kcore, case = case_of("kcore", graph_of(*listed, directed=False))
    cores = kcore.solve(case)
    assert dict(enumerate(cores)) == nx.core_number(networkx_of(case.graph))
    assert not kcore.refute(case, cores)
    steps = st.lists(st.sampled_from([0, 0, -1, 1, 0.5]), min_size=len(cores), max_size=len(cores))
    for other in (cores + data.draw(steps), cores - 1, np.minimum(cores, cores.max() - 1)):
        other = np.maximum(other, 0)
        assert bool(kcore.refute(case, other)) == (not np.array_equal(other, cores))


@given(edge_lists())
def test_strong_components_agree_with_networkx(listed):
    scc, case = case_of("scc", graph_of(*listed, directed=True))
    labels = labels_of(nx.strongly_connected_components(networkx_of(case.graph)))
    assert judging.judge(scc, case, Answer(values=labels), scc.solve(case)).status == "verified"


@given(edge_lists(), st.sampled_from([0, -3]))
def test_any_lightest_forest_passes_and_no_other(listed, shift):
    graph = graph_of(*listed, directed=True)
    assume(graph.arcs)
    msf, case = case_of("msf", replace(graph, weights=np.floor(graph.weights) + shift))
    expected, edges = msf.solve(case), forest_of(case.graph)
    both_ways = Answer(edges=np.vstack([edges, edges[:, ::-1]]))
    assert judging.judge(msf, case, both_ways, expected).status == "verified"
    assert not msf.refute(case, msf.whole(both_ways, case.graph))
    assert judging.judge(msf, case, Answer(edges=edges[1:]), expected).is_wrong
    heaviest = Answer(edges=forest_of(case.graph, nx.maximum_spanning_edges))
    summary = msf.summarize(case, msf.whole(heaviest, case.graph))
    assert judging.judge(msf, case, heaviest, expected).is_wrong == (
        summary != msf.summarize(case, expected)
    )


@pytest.mark.parametrize(
    "edges", [[[58, 59]], [[0, 60]], [[0, 0]], [[0.5, 1]], [[0, 1, 2]], [[0, np.nan]], [0, 1]]
)
def test_edges_that_are_not_the_graphs_are_malformed(edges):
    msf, case = case_of("msf")
    assert (
        judging.judge(msf, case, Answer(edges=np.array(edges)), msf.solve(case)).reason
        == "malformed"
    )


def test_a_forest_may_be_given_as_parents_or_by_its_weight():
    msf, case = case_of("msf", graph_of(4, [(0, 1, 1), (1, 2, 2), (0, 2, 5)], directed=False))

    def status(**answer):
        return judging.judge(
            msf, case, msf.resolved(case, Answer(**answer)), msf.solve(case)
        ).status

    assert status(parents=np.array([0, 0, 1, -1])) == "verified"
    assert status(parents=np.array([0, 0, 0, -1])) == "wrong"
    assert status(parents=np.array([2, 0, 1, -1])) == "wrong"
    assert status(figures=(Figure("weight", 3),)) == "partial"
    assert status(figures=(Figure("weight", 3.001),), precision="float32") == "wrong"
    assert status(figures=(Figure("edges", 2),)) == "unchecked"


@pytest.mark.parametrize("name", ["kcore", "scc", "msf"])
def test_each_usual_slip_is_wrong_and_named(name):
    algorithm, case = case_of(name)
    expected = algorithm.solve(case)
    right = algorithm.from_file(Answer(values=expected))
    slips = [slip for _, slip in algorithm.slips(case, right, expected)]
    assert len(slips) >= 3
    for slipped in slips:
        verdict = judging.judge(
            algorithm, case, algorithm.from_file(Answer(values=slipped)), expected
        )
        assert verdict.is_wrong
        assert verdict.names_slip


@given(edge_lists(st.integers(0, 9)), st.booleans(), st.sampled_from([0.5, 1, 3]), st.randoms())
def test_modularity_is_worked_out_and_a_false_claim_is_wrong(listed, weighted, resolution, chance):
    name = f"communities:weighted={str(weighted).lower()}:resolution={resolution}"
    communities, case = case_of(name, graph_of(*listed, directed=False))
    assume(not communities.obstacle(case.graph))
    labels = np.array([chance.randrange(3) for _ in case.ids])
    graph = networkx_of(case.graph)
    classes = [set(np.flatnonzero(labels == label).tolist()) for label in np.unique(labels)]
    modularity = nx.community.modularity(graph, classes, "weight" if weighted else None, resolution)
    assert communities.summarize(case, communities.whole(Answer(values=labels), case.graph)) == {
        "modularity": pytest.approx(modularity, abs=1e-9),
        "communities": len(classes),
        "disconnected": sum(not nx.is_connected(graph.subgraph(members)) for members in classes),
    }
    for claim, status in ((modularity, "verified"), (modularity + 0.001, "wrong")):
        answer = Answer(values=labels, figures=(Figure("modularity", claim),))
        assert judging.judge(communities, case, answer, None).status == status


def test_communities_have_to_cover_every_vertex():
    communities, case = case_of("communities")
    for answer in (
        Answer(values=np.append(np.zeros(59), np.inf)),
        Answer(values=np.zeros(59), vertices=np.arange(59)),
    ):
        assert judging.judge(communities, case, answer, None).reason == "malformed"
    claim_alone = Answer(figures=(Figure("modularity", 0.9),))
    assert judging.judge(communities, case, claim_alone, None).status == "unchecked"
