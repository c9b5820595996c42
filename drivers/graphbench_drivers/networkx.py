"""NetworkX: pure Python, one thread, and the reference on graphs of modest size."""

from importlib import import_module
from importlib.metadata import version
from typing import Any

import networkx as nx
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


class NetworkX(LibraryDriver):
    def probe(self) -> Backend:
        return Backend(nx.__version__, {name: version(name) for name in ("numpy", "scipy")})

    def start(self, algorithm: str) -> None:
        # Or the environment could hand the calls to nx-cugraph, under NetworkX's name.
        nx.config.backend_priority = []
        if algorithm == "pr":
            import_module("scipy.sparse")  # which pagerank would do inside its first run

    def build(self, problem: Problem) -> None:
        graph = problem.graph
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
                return nx.pagerank(
                    graph, DAMPING, max_iter=MAX_ITERATIONS, tol=tolerance, weight=None
                )
            case "tc":
                return nx.triangles(graph)
            case other:
                raise Unsupported(f"it has no {other}")

    def answer(self, result: dict[int, float]) -> Answer:
        if self.problem.algorithm == "tc":
            return Answer(triangles=sum(result.values()) / 3)
        values = np.full(self.problem.graph.vertices, np.inf)
        values[list(result)] = list(result.values())
        return Answer(values=values)

    def notes(self) -> tuple[str, ...]:
        if self.problem.algorithm == "pr":
            return ("each call converts the graph to a SciPy matrix, inside the clock",)
        return ()
