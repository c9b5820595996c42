"""The problems: for each, one module with its definition, its check and the work it stands for."""

from graphbench.algorithms.base import Algorithm
from graphbench.algorithms.bfs import BreadthFirstSearch
from graphbench.algorithms.pagerank import PageRank
from graphbench.algorithms.sssp import ShortestPaths
from graphbench.algorithms.triangles import TriangleCount
from graphbench.errors import unknown

ALGORITHMS: dict[str, Algorithm] = {
    algorithm.name: algorithm
    for algorithm in (BreadthFirstSearch(), ShortestPaths(), PageRank(), TriangleCount())
}
_BY_ANY_NAME = {
    name: algorithm
    for algorithm in ALGORITHMS.values()
    for name in (algorithm.name, *algorithm.aliases)
}


def named(name: str) -> Algorithm:
    if name.lower() not in _BY_ANY_NAME:
        raise unknown("algorithm", name, _BY_ANY_NAME)
    return _BY_ANY_NAME[name.lower()]
