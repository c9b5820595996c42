"""The kernels on graphs large enough to reach their threaded and their pulling paths."""

from dataclasses import replace
from unittest.mock import patch

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import edge_lists, graph_of, networkx_of, solve

from graphbench import algorithms
from graphbench.algorithms import judging
from graphbench.algorithms.betweenness import dependencies
from graphbench.algorithms.case import Case
from graphbench.driver import Problem
from graphbench.graph.ids import VertexIds
from graphbench.graph.loading import load_generated
from graphbench_drivers.native import Native

WEIGHTS = {
    "bytes": lambda rng, count: rng.integers(0, 256, count),
    "mostly zero": lambda rng, count: rng.integers(0, 5, count) // 4,
    "fractions": lambda rng, count: rng.random(count),
    "far apart": lambda rng, count: 10.0 ** rng.integers(-30, 30, count),
}
SCALES = st.sampled_from([1e-9, 0.5, 15.0, 1e9])


@pytest.fixture(autouse=True, scope="module")
def threads_on_any_graph():
    with patch("graphbench_drivers.native._ARCS_FOR_THREADS", 0):
        yield


@st.composite
def graphs(draw):
    """Hubs, a long path, or both."""
    rng, vertices = np.random.default_rng(draw(st.integers(0, 99))), draw(st.integers(2, 3000))
    random_ends = rng.random((draw(st.sampled_from([0, 2, 8])) * vertices, 2))
    ends = (vertices * random_ends ** draw(st.sampled_from([1, 4]))).astype(int)
    if not len(ends) or draw(st.booleans()):
        ends = np.vstack([ends, np.column_stack([np.arange(vertices - 1), np.arange(1, vertices)])])
    weights = WEIGHTS[draw(st.sampled_from(sorted(WEIGHTS)))](rng, len(ends))
    return graph_of(vertices, np.column_stack([ends, weights]), directed=draw(st.booleans()))


def per_vertex(values, graph):
    return [values.get(vertex, np.inf) for vertex in range(graph.vertices)]


@given(graphs(), SCALES, SCALES)
def test_bfs_is_networkxs_whatever_its_thresholds(graph, alpha, beta):
    depths = solve("native", "bfs", replace(graph, weights=None), 0, alpha=alpha, beta=beta)
    assert depths.numbers.tolist() == per_vertex(
        nx.shortest_path_length(networkx_of(graph), 0), graph
    )


@given(graphs(), st.one_of(st.none(), SCALES))
def test_sssp_is_networkxs_to_the_last_bit_whatever_its_delta(graph, delta):
    expected = nx.single_source_dijkstra_path_length(networkx_of(graph), 0)
    assert solve("native", "sssp", graph, 0, delta=delta).numbers.tolist() == per_vertex(
        expected, graph
    )


@settings(max_examples=20)
@given(graphs())
def test_pagerank_and_triangles_are_networkxs(graph):
    expected = networkx_of(graph)
    ranks = per_vertex(
        nx.pagerank(expected, weight=None, tol=1e-6 / graph.vertices, max_iter=200), graph
    )
    assert solve("native", "pr", replace(graph, weights=None)).numbers == pytest.approx(
        ranks, rel=1e-9
    )
    simple = graph_of(
        graph.vertices, np.column_stack([graph.tails(), graph.targets]), directed=False
    )
    assert (
        solve("native", "tc", simple).number
        == sum(nx.triangles(expected.to_undirected()).values()) / 3
    )


@pytest.mark.parametrize("spec", ["kron:14", "grid:17"])
def test_more_threads_than_cores_agree_with_scipy(cli, spec):
    outcome = cli(
        f"run --json --driver native --graph {spec} --threads 5 --reference scipy --runs 1"
    )
    assert outcome.statuses == ["verified"] * 4


def test_nothing_is_left_to_compile_once_a_kernel_is_imported():
    from graphbench_drivers.native import bfs, pagerank, sssp, triangles

    kernels = [bfs._search, sssp.search, pagerank.iterate, triangles.count]
    before = [list(kernel.signatures) for kernel in kernels]
    stored = load_generated("kron:6").stored
    for algorithm, source in (("bfs", 0), ("pr", None), ("tc", None)):
        solve("native", algorithm, stored.open(), source)
    solve("native", "sssp", stored.reweighted("random", 1).open(), 0)
    solve("native", "sssp", graph_of(2, [(0, 1, 0.5)], directed=True), 0)
    assert [kernel.signatures for kernel in kernels] == before


@pytest.mark.parametrize("name", ["sssp", "pr", "ppr"])
def test_the_answer_is_the_same_without_renumbering(name):
    graph, found = load_generated("kron:8").stored.reweighted("random", 1).open(), {}
    for renumber in (True, False):
        driver = Native({"renumber": renumber})
        driver.start(name)
        driver.problem = Problem(name, graph)
        driver.build(driver.problem)
        found[renumber] = driver.answer(driver.solve(int(graph.targets[0]))).numbers
        assert bool(driver.notes()) == renumber
    assert found[False] == pytest.approx(found[True], rel=1e-9)


def test_delta_must_be_positive(cli):
    outcome = cli("run --driver native:delta=0")
    assert outcome.code == 2
    assert "delta" in outcome.err


def assert_agrees_with_plain_solution(name, graph, source=0):
    algorithm = algorithms.named(name)
    graph = graph if algorithm.takes_weights else replace(graph, weights=None)
    graph = graph.undirected() if algorithm.is_undirected else graph
    case = Case(graph, VertexIds(range(graph.vertices)), source)
    answer = solve("native", name, graph, source)
    verdict = judging.judge(algorithm, case, answer, algorithm.solve(case))
    assert verdict.status == "verified", (name, verdict)


@settings(max_examples=20)
@given(graph=graphs())
def test_the_further_problems_agree_with_their_plain_solutions(graph):
    for name in ("wcc", "lcc", "cdlp:iterations=3", "bc", "kcore", "scc", "msf"):
        assert_agrees_with_plain_solution(name, graph)


@settings(max_examples=10)
@given(graphs(), st.integers(0, 3000))
def test_every_kind_of_pagerank_agrees_with_its_plain_solution(graph, source):
    for name in ("ppr", "pr:weighted=true", "ppr:weighted=true:iterations=3:damping=0.5"):
        assert_agrees_with_plain_solution(name, graph, source % graph.vertices)


@given(edge_lists(st.integers(-2, 2)), st.booleans())
def test_small_graphs_with_tied_zero_and_negative_weights(edges, directed):
    for name in ("kcore", "scc", "msf"):
        assert_agrees_with_plain_solution(name, graph_of(*edges, directed=directed))


def test_personalised_pagerank_teleports_to_a_source_in_any_chunk_of_work():
    graph = load_generated("grid:14").stored.open()
    assert_agrees_with_plain_solution("ppr:iterations=5", graph, graph.vertices - 1)


def test_strong_components_need_no_recursion():
    """The hub is outside the long cycle, which is thus left to the depth-first search."""
    length = 200_000
    cycle = np.column_stack([np.arange(length), np.roll(np.arange(length), -1)])
    star = length + np.array([(0, 1), (1, 0), (0, 2), (2, 0)])
    assert_agrees_with_plain_solution(
        "scc", graph_of(length + 3, np.vstack([cycle, star]), directed=True)
    )


@settings(max_examples=10)
@given(graphs(), st.sets(st.integers(0, 3000), min_size=1, max_size=3))
def test_betweenness_sums_over_its_pivots(graph, draws):
    graph, pivots = replace(graph, weights=None), sorted({each % graph.vertices for each in draws})
    driver = Native({})
    driver.start("bc")
    driver.build(Problem("bc", graph, pivots=pivots))
    assert driver.solve(None) == pytest.approx(dependencies(graph.to_scipy(), pivots), rel=1e-8)


def test_betweenness_outlasts_more_paths_than_a_float_can_count():
    diamonds = [
        (3 * k + a, 3 * k + b) for k in range(1500) for a, b in ((0, 1), (0, 2), (1, 3), (2, 3))
    ]
    graph, beyond = graph_of(4501, diamonds, directed=True), 4500 - 3 * np.arange(1, 1501)
    for name in ("native", "scipy"):
        dependencies = solve(name, "bc", graph, 0).numbers
        assert dependencies[3::3] == pytest.approx(beyond, rel=1e-9)
        assert dependencies[1::3] == pytest.approx((beyond + 1) / 2, rel=1e-9)
