"""igraph: a C core, on one thread except in PageRank."""

from typing import Any

import igraph
import numpy as np

from graphbench.driver import DAMPING, Answer, Backend, LibraryDriver, Problem


class IGraph(LibraryDriver):
    def probe(self) -> Backend:
        return Backend(igraph.__version__)

    def build(self, problem: Problem) -> None:
        graph = problem.graph
        tails, heads, weights = graph.edge_list()
        # Lists, since igraph reads them several times faster than arrays.
        edges = zip(tails.tolist(), heads.tolist(), strict=True)
        self._graph = igraph.Graph(n=graph.vertices, edges=edges, directed=graph.directed)
        self._weights = None if weights is None else weights.tolist()

    def solve(self, source: int | None) -> Any:
        match self.problem.algorithm:
            case "bfs":
                return self._graph.distances(source, mode="out")[0]
            case "sssp":
                return self._graph.distances(source, None, self._weights, "out", "dijkstra")[0]
            case "pr":
                return self._graph.pagerank(damping=DAMPING)
            case _:  # list_triangles would hold every triangle in memory
                return self._graph.transitivity_local_undirected(mode="zero")

    def answer(self, result: list[float]) -> Answer:
        if self.problem.algorithm == "tc":
            degrees = self.problem.graph.out_degrees
            at_vertices = np.rint(np.array(result) * (degrees * (degrees - 1) // 2))
            return Answer(triangles=int(at_vertices.sum(dtype=np.int64)) / 3)
        if self.problem.algorithm == "pr":
            solver = "is solved by PRPACK, to a tighter tolerance that cannot be set"
            return Answer(values=np.array(result), solver=solver)
        return Answer(values=np.array(result))

    def notes(self) -> tuple[str, ...]:
        if self.problem.algorithm == "tc":
            return ("the call gives clustering coefficients, from which the count follows",)
        return ()
