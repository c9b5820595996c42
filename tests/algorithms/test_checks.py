"""The checks can fail, and do not fail right answers."""

import heapq
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import edge_lists, graph_of

from graphbench import algorithms
from graphbench.algorithms import judging
from graphbench.algorithms.case import Case
from graphbench.driver import Answer, StoppingRule
from graphbench.graph.ids import VertexIds
from graphbench.graph.loading import load_generated

INF = np.inf
PATH = graph_of(4, [(0, 1), (1, 2)], directed=True)
DEPTHS = np.array([0, 1, 2, INF])


def judge(algorithm, graph, expected, **answer):
    case = Case(graph, VertexIds(range(1, graph.vertices + 1)), 0)
    return judging.judge(algorithms.named(algorithm), case, Answer(**answer), expected)


def numbers_in(text):
    return [int(word) for word in re.findall(r"\d+", text)]


def printed(values):
    return np.array([float(f"{value:g}") for value in values])


def distances(graph, number=float):
    """Dijkstra, with every sum rounded to `number`."""
    found, queue = np.full(graph.vertices, INF), [(number(0), 0)]
    while queue:
        distance, vertex = heapq.heappop(queue)
        if found[vertex] == INF:
            found[vertex] = distance
            for arc in range(graph.offsets[vertex], graph.offsets[vertex + 1]):
                heapq.heappush(queue, (distance + number(graph.weights[arc]), graph.targets[arc]))
    return found


def ranks(graph, tolerance, number=np.float64, norm=np.sum, damping=0.85, steps=200):
    """Power iteration that adds one term at a time, as atomics do."""
    count, tails, degrees = graph.vertices, graph.tails(), graph.out_degrees
    current = np.full(count, 1 / count, number)
    for _ in range(steps):
        new = np.full(count, (1 - damping + damping * current[degrees == 0].sum()) / count, number)
        np.add.at(new, graph.targets, (damping * current[tails] / degrees[tails]).astype(number))
        current, change = new, norm(np.abs(new - current))
        if change < tolerance:
            break
    return current


@pytest.fixture
def kron():
    return load_generated("kron:12").graph


@pytest.mark.parametrize(
    ("values", "reason", "numbers"),
    [
        # How many values of how many, and then the first vertex's id and what it has.
        ([0, 1, 3, INF], None, [1, 4, 3, 3, 2]),
        ([0, 1, 2, 3], None, [1, 4, 4, 3]),
        ([0, INF, INF, INF], None, [2, 4, 2, 1]),
        ([0, 1, np.nan, INF], "malformed", [1, 4, 3]),
        ([0, 1, 2, -INF], "malformed", [1, 4, 4]),
        ([0, 1, 2], "malformed", [3, 4]),
        ([], "malformed", [0, 4]),
    ],
)
@pytest.mark.parametrize("algorithm", ["bfs", "sssp"])
@pytest.mark.parametrize("leeway", [{}, {"precision": "float32", "digits": 6}])
def test_a_flawed_search_is_wrong(algorithm, leeway, values, reason, numbers):
    graph = graph_of(4, [(0, 1, 1), (1, 2, 1)], directed=True)
    verdict = judge(algorithm, graph, DEPTHS, values=np.array(values), **leeway)
    assert (verdict.status, verdict.reason) == ("wrong", reason)
    assert numbers_in(verdict.detail)[: len(numbers)] == numbers


def test_what_is_revealed_decides_between_verified_partial_and_unchecked():
    assert judge("bfs", PATH, DEPTHS, values=DEPTHS).status == "verified"
    part = judge("bfs", PATH, DEPTHS, values=DEPTHS[[2, 0]], vertices=np.array([2, 0]))
    assert (part.status, part.reason) == ("partial", "part_revealed")
    assert numbers_in(part.detail) == [2, 4]
    assert judge("bfs", PATH, DEPTHS).status == "unchecked"
    assert judge("bfs", PATH, None, values=DEPTHS).status == "unchecked"
    assert (
        judge("bfs", PATH, DEPTHS, values=np.zeros(4), vertices=np.zeros(4, int)).status == "wrong"
    )
    assert judge("bfs", PATH, DEPTHS, values=DEPTHS, objection="3 errors").status == "wrong"


def test_triangles_are_exact_in_total_and_at_each_revealed_vertex():
    graph = graph_of(4, [(0, 1), (1, 2), (0, 2), (2, 3)], directed=False)
    one, first = np.array([1.0]), np.arange(2)
    assert (
        judge("tc", graph, one, triangles=1, values=np.ones(2), vertices=first).status == "verified"
    )
    miscount = judge("tc", graph, one, triangles=4)
    assert (miscount.status, numbers_in(miscount.detail)) == ("wrong", [4, 1])
    assert judge("tc", graph, one, triangles=4 / 3).status == "wrong"
    assert judge("tc", graph, one, triangles=1, values=first, vertices=first).status == "wrong"


def test_float32_may_drift_along_a_long_path_but_not_near_its_start():
    graph = graph_of(20_001, [(v, v + 1, 0.1) for v in range(20_000)], directed=True)
    exact, drifted = distances(graph), distances(graph, np.float32)
    assert abs(drifted[-1] / exact[-1] - 1) > 1e-4
    assert judge("sssp", graph, exact, values=drifted, precision="float32").status == "verified"
    assert judge("sssp", graph, exact, values=drifted).status == "wrong"
    drifted[3] *= 1 + 1e-5
    assert judge("sssp", graph, exact, values=drifted, precision="float32").status == "wrong"


def test_integer_distances_are_exact_as_far_as_the_type_and_the_print_allow():
    graph = graph_of(3, [(0, 1, 1234567), (1, 2, 2**24)], directed=True)
    exact, single = distances(graph), distances(graph, np.float32)
    assert judge("sssp", graph, exact, values=single, precision="float32").status == "verified"
    assert judge("sssp", graph, exact, values=printed(exact), digits=6).status == "partial"
    assert judge("sssp", graph, exact, values=printed(exact)).status == "wrong"
    assert (
        judge("sssp", graph, exact, values=printed(exact) + np.array([0, 10, 0]), digits=6).status
        == "wrong"
    )
    assert (
        judge("sssp", graph, exact, values=single + np.array([0, 1, 0]), precision="float32").status
        == "wrong"
    )


@given(edge_lists(), st.booleans())
def test_float32_distances_always_pass_and_a_percent_off_never_does(listed, directed):
    graph = graph_of(*listed, directed=directed)
    exact, single = distances(graph), distances(graph, np.float32)
    leeway = {"precision": "float32", "digits": 6}
    assert judge("sssp", graph, exact, values=printed(single), **leeway).status.ranked
    assert judge("sssp", graph, exact, values=single, precision="float32").status == "verified"
    if ((exact > 1e-30) & (exact < INF)).any():
        assert judge("sssp", graph, exact, values=exact * 1.01, **leeway).status == "wrong"


@pytest.mark.parametrize("precision", ["float64", "float32"])
def test_a_flawed_pagerank_is_wrong(kron, precision):
    exact = ranks(kron, 1e-12)
    zeroed = np.where(np.arange(kron.vertices) == exact.argmin(), 0, exact)
    assert np.abs(zeroed - exact).sum() < 1e-4
    flawed = [np.full(kron.vertices, 1 / kron.vertices), ranks(kron, 1e-2), zeroed, exact * 1.001]
    for values in flawed:
        assert judge("pr", kron, exact, values=values, precision=precision).status == "wrong"
    first = {"vertices": np.arange(40), "digits": 6, "precision": precision}
    assert judge("pr", kron, exact, values=np.zeros(40), **first).status == "wrong"
    assert judge("pr", kron, exact, values=printed(exact[:40]), **first).status == "partial"


def test_pagerank_stopped_just_outside_the_tolerance_is_wrong():
    grid = load_generated("grid:10").graph
    verdict = judge("pr", grid, ranks(grid, 1e-12), values=ranks(grid, 1e-4))
    assert verdict.status == "wrong"
    assert "L1 error" in verdict.detail


def huge_star(leaves=50_000):
    hub = (0.85 + 0.15 / (leaves + 1)) / 1.85
    star = graph_of(leaves + 1, np.outer(np.arange(1, leaves + 1), [0, 1]), directed=False)
    return star, np.append(hub, np.full(leaves, (1 - hub) / leaves))


def test_float32_pagerank_passes_on_a_huge_hub():
    star, exact = huge_star()
    single = ranks(star, 1e-6, np.float32)
    assert np.abs(single - exact).sum() > 1e-4
    assert judge("pr", star, exact, values=single, precision="float32").status == "verified"
    assert judge("pr", star, exact, values=exact * 0.9, precision="float32").status == "wrong"


@pytest.mark.parametrize(
    ("leaves", "slip", "status"),
    [
        (200_000, {"damping": 0.83}, "wrong"),
        (200_000, {"steps": 25}, "wrong"),
        (20_000, {"steps": 40}, "partial"),
    ],
)
def test_a_huge_hub_excuses_no_other_problems_answer(leaves, slip, status):
    star, exact = huge_star(leaves)
    values = ranks(star, 1e-6, np.float32, **slip)
    verdict = judge("pr", star, exact, values=values, precision="float32")
    assert verdict.status == status
    # On a smaller star the L1 bound would decide, and not the equations' bound.
    assert status != "wrong" or "2e-06" in verdict.detail


@given(edge_lists(), st.booleans())
def test_pagerank_by_the_rule_always_passes(listed, directed):
    graph = graph_of(*listed, directed=directed)
    exact, single = ranks(graph, 1e-12), printed(ranks(graph, 1e-6, np.float32))
    assert judge("pr", graph, exact, values=ranks(graph, 1e-6)).status == "verified"
    assert (
        judge("pr", graph, exact, values=single, precision="float32", digits=6).status == "verified"
    )


def test_a_declared_rule_is_checked_against_that_rule():
    grid = load_generated("grid:14").graph
    exact, early = ranks(grid, 1e-12), ranks(grid, 1e-6, np.float32, np.max)
    own = {"rule": StoppingRule("max", 1e-6), "precision": "float32"}
    assert judge("pr", grid, exact, values=early, precision="float32").status == "wrong"
    assert judge("pr", grid, exact, values=early, **own).status == "verified"
    assert judge("pr", grid, exact, values=ranks(grid, 1), **own).status == "wrong"
    assert judge("pr", grid, exact, values=early * 1.01, **own).status == "wrong"
