"""NetworKit: C++, with OpenMP in PageRank and triangle counting."""

from typing import Any

import networkit as nk
import numpy as np

from graphbench.driver import (
    DAMPING,
    MAX_ITERATIONS,
    Answer,
    Backend,
    LibraryDriver,
    Problem,
    Unsupported,
)


class NetworKit(LibraryDriver):
    def probe(self) -> Backend:
        return Backend(nk.__version__)

    def build(self, problem: Problem) -> None:
        graph, algorithm = problem.graph, problem.algorithm
        # On an undirected graph its PageRank would leak the rank of isolated vertices.
        directed = graph.directed or algorithm == "pr"
        tails, heads, weights = (
            (graph.tails(), graph.targets, graph.weights) if directed else graph.edge_list()
        )
        ends = tails.astype(np.uint64), heads.astype(np.uint64)
        self._graph = nk.GraphFromCoo(
            ends if weights is None else (np.array(weights), ends),
            n=graph.vertices,
            weighted=weights is not None,
            directed=directed,
        )

    def solve(self, source: int | None) -> Any:
        match self.problem.algorithm:
            case "bfs":
                return nk.distance.BFS(self._graph, source, storePaths=False).run()
            case "sssp":
                return nk.distance.Dijkstra(self._graph, source, storePaths=False).run()
            case "pr":
                sinks = nk.centrality.SinkHandling.DistributeSinks
                pagerank = nk.centrality.PageRank(
                    self._graph, damp=DAMPING, tol=self.problem.tolerance, distributeSinks=sinks
                )
                pagerank.norm, pagerank.maxIterations = nk.centrality.Norm.L1_NORM, MAX_ITERATIONS
                return pagerank.run()
            case "tc":
                return nk.centrality.LocalClusteringCoefficient(self._graph, turbo=True).run()
            case other:
                raise Unsupported(f"it has no {other}")

    def answer(self, result: Any) -> Answer:
        if self.problem.algorithm == "tc":
            degrees = self.problem.graph.out_degrees
            at_vertices = np.rint(np.array(result.scores()) * (degrees * (degrees - 1) // 2))
            return Answer(triangles=int(at_vertices.sum(dtype=np.int64)) / 3)
        if self.problem.algorithm == "pr":
            return Answer(values=np.array(result.scores()))
        distances = np.asarray(result.getDistances(asarray=True))
        return Answer(values=np.where(distances == np.finfo(np.float64).max, np.inf, distances))

    def notes(self) -> tuple[str, ...]:
        if self.problem.algorithm == "tc":
            return ("the call gives clustering coefficients, from which the count follows",)
        return ()
