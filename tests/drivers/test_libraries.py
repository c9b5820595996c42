"""The CPU libraries, for real."""

from dataclasses import replace
from importlib.util import find_spec
from itertools import product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import edge_lists, graph_of, networkx_of, solve

from graphbench import algorithms
from graphbench.algorithms import judging, wedges
from graphbench.algorithms.case import Case
from graphbench.driver import Problem, Unsupported
from graphbench.graph.ids import VertexIds
from graphbench.graph.loading import load_generated
from graphbench.systems import registry

EXACT_BETWEENNESS_ONLY = ("networkit", "rustworkx")
OPTIONAL = ("graphblas", "igraph", "networkit", "rustworkx")
DRIVERS = ["native", "networkx", "scipy"] + [
    pytest.param(name, marks=pytest.mark.skipif(not find_spec(name), reason="not installed"))
    for name in OPTIONAL
]


def per_vertex(values, graph):
    return [values.get(vertex, np.inf) for vertex in range(graph.vertices)]


def may_be_unsupported(record):
    match record["algorithm"]:
        case "lcc":
            return record["graph"]["directed"]
        case "bc":
            return record["driver"] in EXACT_BETWEENNESS_ONLY
    return record["algorithm"] == "communities" and record["graph"]["name"] == "no-edges"


@pytest.mark.parametrize("name", DRIVERS)
def test_it_passes_the_conformance_set(cli, name):
    outcome = cli(f"drivers check {name} --json")
    rest = [record for record in outcome.json if not may_be_unsupported(record)]
    assert (outcome.code, {r["status"] for r in rest}) == (0, {"verified"})
    assert len({record["graph"]["name"] for record in outcome.json}) == 12


@pytest.mark.parametrize("name", DRIVERS)
@given(edge_list=edge_lists(), directed=st.booleans())
def test_it_agrees_with_networkx_called_plainly(name, edge_list, directed):
    vertices, edges = edge_list
    weighted = graph_of(vertices, edges, directed=directed)
    plain = replace(weighted, weights=None)
    simple = replace(graph_of(vertices, edges, directed=False), weights=None)
    networkx_graph = networkx_of(weighted)

    assert solve(name, "bfs", plain, 0).numbers.tolist() == per_vertex(
        nx.shortest_path_length(networkx_graph, 0), plain
    )
    distances = nx.single_source_dijkstra_path_length(networkx_graph, 0)
    assert solve(name, "sssp", weighted, 0).numbers == pytest.approx(
        per_vertex(distances, plain), rel=1e-12
    )
    ranks = nx.pagerank(networkx_graph, weight=None, tol=1e-13, max_iter=500)
    assert np.abs(solve(name, "pr", plain).numbers - per_vertex(ranks, plain)).sum() < 1e-5
    assert solve(name, "tc", simple).number == sum(nx.triangles(networkx_of(simple)).values()) / 3


NEWER_PROBLEMS = [
    *("kcore", "scc", "msf", "ppr", "ppr:weighted=true:damping=0.5", "pr:weighted=true"),
    *("bc:pivots=2", "bc:pivots=all", "communities", "communities:weighted=true:resolution=3"),
]


def random_case(algorithm, seed):
    """A small graph, with ties, weights of 0 and vertices that no arc leaves."""
    random = np.random.default_rng(seed)
    edges = np.column_stack([random.integers(0, 9, (14, 2)), random.integers(0, 3, 14) / 2])
    graph = graph_of(10, edges, directed=seed % 2 == 1 and not algorithm.is_undirected)
    pivots = {"all": range(10), 2: [3, 1]}.get(algorithm.params.get("pivots"))
    return Case(
        graph if algorithm.takes_weights else replace(graph, weights=None),
        VertexIds(range(10)),
        0 if algorithm.takes_source else None,
        pivots,
    )


def answer_to(driver, algorithm, case, seed=0):
    params = {**algorithm.params, "pivots": case.pivots}
    driver.start(algorithm.name)
    driver.problem = Problem(algorithm.name, case.graph, seed=seed, **params)
    driver.build(driver.problem)
    return driver.answer(driver.solve(case.source)).as_plain_data()


@pytest.mark.parametrize("name", DRIVERS[1:])
def test_it_solves_each_newer_problem_that_it_declares(name):
    driver = registry.origins(None)[name].create({})
    declared = [a for a in algorithms.chosen(NEWER_PROBLEMS) if a.name in driver.algorithms]
    assert declared
    for algorithm, seed in product(declared, range(6)):
        case = random_case(algorithm, seed)
        if name in EXACT_BETWEENNESS_ONLY and algorithm.params.get("pivots") == 2:
            with pytest.raises(Unsupported):
                answer_to(driver, algorithm, case)
            continue
        expected = algorithm.solve(case) if algorithm.has_right_answer else None
        verdict = judging.judge(algorithm, case, answer_to(driver, algorithm, case), expected)
        assert verdict.status == "verified", (str(algorithm), seed, verdict.detail)


@pytest.mark.parametrize(
    ("name", "params"),
    [("networkx", {})]
    + [(name, {"method": m}) for name in ("igraph", "networkit") for m in ("louvain", "leiden")],
)
def test_communities_follow_the_resolution(name, params):
    pytest.importorskip(name)
    driver = registry.origins(None)[name].create(params)
    graph = graph_of(24, list(nx.ring_of_cliques(4, 6).edges), directed=False)
    case = Case(graph, VertexIds(range(24)), None)
    counts = [
        len(set(answer_to(driver, algorithm, case).numbers))
        for algorithm in algorithms.chosen(["communities", "communities:resolution=100"])
    ]
    assert counts[0] < 12 < counts[1]


@pytest.mark.parametrize(
    ("name", "params"), [("networkx", {}), ("igraph", {}), ("igraph", {"method": "leiden"})]
)
def test_the_seed_decides_the_communities(name, params):
    pytest.importorskip(name)
    driver, algorithm = registry.origins(None)[name].create(params), algorithms.named("communities")
    graph = load_generated("uniform:7").graph
    case = Case(graph, VertexIds(range(graph.vertices)), None)
    first, other, again = (
        answer_to(driver, algorithm, case, s).numbers.tolist() for s in (1, 2, 1)
    )
    assert first == again != other


def test_a_rustworkx_before_0_18_solves_all_but_bfs(cli, monkeypatch):
    monkeypatch.delattr(pytest.importorskip("rustworkx"), "bfs_layers")
    outcome = cli("run --json --driver rustworkx --graph karate --algo bfs,tc --runs 1")
    assert outcome.statuses == ["unsupported", "verified"]


def test_networkx_does_not_scale_the_tolerance_by_n():
    graph = load_generated("grid:13").graph
    ours, theirs = (solve(name, "pr", graph).numbers for name in ("scipy", "networkx"))
    assert np.abs(ours - theirs).sum() < 1e-9


def test_scipy_counts_the_same_triangles_in_blocks(monkeypatch):
    graph = load_generated("kron:9").graph
    monkeypatch.setattr(wedges, "_WEDGES_PER_BLOCK", 500)
    assert solve("scipy", "tc", graph).number == solve("networkx", "tc", graph).number
    assert solve("scipy", "lcc", graph).numbers == pytest.approx(
        solve("networkx", "lcc", graph).numbers
    )


def test_scipy_records_say_which_code_is_ours(cli):
    records = cli("run --json --driver scipy --graph karate --algo all --runs 1 --sources 1").json
    ours = {record["algorithm"] for record in records if "graphbench's" in str(record["notes"])}
    assert ours == {"bfs", "pr", "tc", "lcc", "cdlp", "bc", "ppr"}


def test_igraph_searches_a_connected_graph_anew_in_every_run():
    igraph = pytest.importorskip("igraph")
    driver, progress = registry.origins(None)["igraph"].create({}), []
    driver.problem = Problem("scc", graph_of(3, [(0, 1), (1, 2), (2, 0)], directed=True))
    driver.build(driver.problem)
    igraph.set_progress_handler(lambda _message, percent: progress.append(percent))
    try:
        driver.measure(None, warmup=1, runs=2)
    finally:
        igraph.set_progress_handler(None)
    assert progress.count(100) == 3
