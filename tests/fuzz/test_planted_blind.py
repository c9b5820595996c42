"""Each planted bug is real, and does not show on an ordinary graph."""

import sys
from itertools import combinations, count, pairwise
from math import inf

import networkx as nx
import numpy as np
import pytest
from doubles import planted_blind as planted
from support import graph_of, solve

from graphbench import algorithms
from graphbench.driver import Problem

KARATE = list(nx.karate_club_graph().edges(data="weight"))


def graph(edges, *, directed=False):
    return graph_of(1 + max(max(edge[:2]) for edge in edges), edges, directed=directed)


def built(bug, on):
    driver, [algorithm] = bug({}), bug.algorithms
    driver.problem = Problem(algorithm, on, **algorithms.named(algorithm).params)
    driver.build(driver.problem)
    return driver


def is_right(bug, on):
    [algorithm] = bug.algorithms
    source = 0 if algorithm in ("bfs", "sssp", "ppr", "bc") else None
    found = built(bug, on).measure(source, 0, 1).answer
    expected = solve("scipy" if algorithm == "cdlp" else "networkx", algorithm, on, source)
    if algorithm == "tc":
        return found.number == expected.number
    if algorithm == "msf":
        weights = on.to_scipy().toarray()
        ours, theirs = (sorted(weights[*np.int64(a.edges).T]) for a in (found, expected))
        return ours == theirs and nx.is_tree(nx.Graph(found.edges.tolist()))
    if algorithm in ("wcc", "scc"):
        pairs = set(zip(found.values, expected.values, strict=True))
        return len(pairs) == len(set(found.values)) == len(set(expected.values))
    return np.allclose(found.values * expected.scale, expected.values, rtol=1e-3, atol=0)


def star(leaves):
    return [(0, leaf) for leaf in range(1, leaves + 1)]


@pytest.mark.parametrize("bug", planted.BUGS)
def test_it_is_right_on_karate(bug):
    is_weighted = bug.algorithms[0] in ("sssp", "msf")
    assert is_right(bug, graph(KARATE if is_weighted else [edge[:2] for edge in KARATE]))


WITNESSES = {
    planted.AbsoluteEpsilon: lambda: graph([(0, 1, 1e-12), (1, 2, 1e-12), (0, 2, 9e-12)]),
    planted.FalsyZero: lambda: graph([(1, 0)], directed=True),
    planted.FullLastBlock: lambda: graph(star(63)),
    planted.ShortBinarySearch: lambda: graph([*star(33), (1, 33)]),
    planted.SkippedGiant: lambda: graph(star(3), directed=True),
    planted.FullRingBuffer: lambda: graph(
        # Peeling spreads from the root of a binary tree, whose leaves a clique holds up.
        [(child, (child - 1) // 2) for child in range(1, 4095)]
        + [(leaf, 4095 + side) for leaf in range(2047, 4095) for side in (0, 1)]
        + list(combinations(range(4095, 4100), 2))
    ),
    planted.WrappedPathCount: lambda: graph(
        list(nx.convert_node_labels_to_integers(nx.grid_2d_graph(36, 36)).edges)
    ),
}


@pytest.mark.parametrize("bug", WITNESSES)
def test_it_is_wrong_on_its_witness(bug):
    assert not is_right(bug, WITNESSES[bug]())


def test_a_search_from_a_sink_spoils_the_next():
    driver = built(planted.StaleMark, graph([(0, 1)], directed=True))
    assert [driver.solve(source) for source in (0, 1, 0)] == [[0, 1], [inf, 0], [0, inf]]


def test_a_long_path_overflows_the_stack():
    path = graph(list(pairwise(range(sys.getrecursionlimit() + 1))))
    with pytest.raises(RecursionError):
        built(planted.DeepRecursion, path).solve(None)


def test_a_large_hub_gets_a_negative_coefficient():
    assert built(planted.NarrowProduct, graph([*star(46_342), (1, 2)])).solve(None)[0] < 0


def test_isolated_vertices_change_the_labels_of_an_edge():
    def labels(vertices):
        one_edge = graph_of(vertices, [(0, 1)], directed=False)
        return built(planted.NearlyConverged, one_edge).solve(None)[:2]

    assert (labels(2), labels(2000)) == ([0, 1], [1, 0])


def test_a_ring_of_tied_trees_never_ends():
    pairs, ring = [(0, 3, 1), (1, 4, 1), (2, 5, 1)], [(0, 4, 2), (1, 5, 2), (2, 3, 2)]
    driver, steps = built(planted.TiedHooks, graph(pairs + ring)), count()

    def bound(frame, event, argument):
        if next(steps) > 10_000:
            raise TimeoutError

    before = sys.getprofile()
    sys.setprofile(bound)
    try:
        with pytest.raises(TimeoutError):
            driver.solve(None)
    finally:
        sys.setprofile(before)
