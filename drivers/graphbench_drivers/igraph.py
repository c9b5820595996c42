"""igraph: a C core, on one thread except in PageRank."""

from typing import Any

import igraph
import numpy as np

from graphbench.driver import DAMPING, Answer, Backend, LibraryDriver, Problem, Unsupported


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
                return self._graph.bfs(source, mode="out")
            case "sssp":
                return self._graph.distances(source, None, self._weights, "out", "dijkstra")[0]
            case "pr":
                return self._graph.pagerank(damping=DAMPING)
            case "tc":  # list_triangles would hold every triangle in memory
                return self._graph.transitivity_undirected(mode="zero")
            case other:
                raise Unsupported(f"it has no {other}")

    def answer(self, result: Any) -> Answer:
        if self.problem.algorithm == "bfs":
            order, layer_starts, _ = result
            depths = np.full(self.problem.graph.vertices, np.inf)
            depths[order] = np.repeat(np.arange(len(layer_starts) - 1), np.diff(layer_starts))
            return Answer(values=depths)
        if self.problem.algorithm == "tc":  # float64 gives the count back exactly, up to 10^14
            degrees = self.problem.graph.out_degrees
            return Answer(triangles=round(result * int((degrees * (degrees - 1) // 2).sum()) / 3))
        if self.problem.algorithm == "pr":
            solver = "is solved by PRPACK, to a tighter tolerance that cannot be set"
            return Answer(values=np.array(result), solver=solver)
        return Answer(values=np.array(result))

    def notes(self) -> tuple[str, ...]:
        if self.problem.algorithm == "tc":
            return ("the call gives the transitivity, from which the count follows",)
        return ()
