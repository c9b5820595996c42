"""NetworkX: pure Python, one thread, and the reference on graphs of modest size."""

import sys
from importlib import import_module
from importlib.metadata import version
from typing import Any

import networkx as nx
import numpy as np

from graphbench.driver import (
    Answer,
    Backend,
    LibraryDriver,
    Problem,
    Unsupported,
)
from graphbench_drivers import reasons


class NetworkX(LibraryDriver):
    algorithms = ("bfs", "sssp", "pr", "tc", "wcc", "lcc", "bc")
    honours = ("damping",)
    lacks = {
        "cdlp": "its label propagation is semi-synchronous and runs to the end, unlike LDBC's",
        "iterations": "its PageRank gives no ranks unless it has converged",
    }

    def probe(self) -> Backend:
        return Backend(nx.__version__, {name: version(name) for name in ("numpy", "scipy")})

    def start(self, algorithm: str) -> None:
        # Or the environment could hand the calls to nx-cugraph, under NetworkX's name.
        nx.config.backend_priority = []
        if algorithm == "pr":
            import_module("scipy.sparse")  # which pagerank would do inside its first run

    def build(self, problem: Problem) -> None:
        graph = problem.graph
        if problem.algorithm == "lcc" and graph.directed:  # there it is Fagiolo's
            raise Unsupported(reasons.UNDIRECTED_ONLY)
        self._graph: nx.Graph[int] = nx.DiGraph() if graph.directed else nx.Graph()
        self._graph.add_nodes_from(range(graph.vertices))
        columns = [column.tolist() for column in graph.edge_list() if column is not None]
        if graph.weights is None:
            self._graph.add_edges_from(zip(*columns, strict=True))
        else:
            self._graph.add_weighted_edges_from(zip(*columns, strict=True))

    def solve(self, source: int | None) -> Any:
        graph: Any = self._graph
        match self.problem.algorithm:
            case "bfs":
                return nx.single_source_shortest_path_length(graph, source)
            case "sssp":
                return nx.single_source_dijkstra_path_length(graph, source)
            case "pr":  # NetworkX multiplies its tolerance by n
                tolerance = self.problem.tolerance / len(graph)
                damping, most = self.problem.damping, self.problem.max_iterations
                return nx.pagerank(graph, damping, max_iter=most, tol=tolerance, weight=None)
            case "tc":
                return nx.triangles(graph)
            case "wcc" if graph.is_directed():
                return list(nx.weakly_connected_components(graph))
            case "wcc":
                return list(nx.connected_components(graph))
            case "lcc":
                return nx.clustering(graph)
            case "bc":
                return nx.betweenness_centrality_subset(graph, [source], graph)
            case other:
                raise Unsupported(f"it has no {other}")

    def answer(self, result: Any) -> Answer:
        if self.problem.algorithm == "tc":
            return Answer(triangles=sum(result.values()) / 3)
        if self.problem.algorithm == "wcc":
            result = {vertex: label for label, members in enumerate(result) for vertex in members}
        values = np.full(self.problem.graph.vertices, np.inf)
        values[list(result)] = list(result.values())
        if self.problem.algorithm == "bc":
            scale = 1 if self.problem.graph.directed else 0.5
            return Answer(values=values, scale=scale, limit=sys.float_info.max)
        return Answer(values=values)

    def notes(self) -> tuple[str, ...]:
        if self.problem.algorithm == "pr":
            return ("each call converts the graph to a SciPy matrix, inside the clock",)
        return ()
