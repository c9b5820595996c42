"""igraph: a C core, on one thread except in PageRank."""

import random
from typing import Any

import igraph
import numpy as np

from graphbench.driver import Answer, Backend, Figure, LibraryDriver, Problem, Unsupported
from graphbench_drivers import betweenness, communities, reasons, transitivity


class IGraph(LibraryDriver):
    algorithms = (
        *("bfs", "sssp", "pr", "tc", "wcc", "lcc", "bc"),
        *("kcore", "scc", "msf", "ppr", "communities"),
    )
    honours = ("damping", "weighted", "pivots", "resolution")
    parameters = (communities.METHOD,)
    lacks = {"cdlp": reasons.ASYNCHRONOUS, "iterations": "its PageRank takes no number of steps"}

    def probe(self) -> Backend:
        return Backend(igraph.__version__)

    def build(self, problem: Problem) -> None:
        graph = problem.graph
        if problem.algorithm == "lcc" and graph.directed:
            raise Unsupported(reasons.UNDIRECTED_ONLY)
        tails, heads, weights = graph.edge_list()
        # Lists, since igraph reads them several times faster than arrays.
        edges = zip(tails.tolist(), heads.tolist(), strict=True)
        self.graph = igraph.Graph(n=graph.vertices, edges=edges, directed=graph.directed)
        self._weights = None if weights is None else weights.tolist()
        if weights is not None:
            self.graph.es["weight"] = self._weights

    def solve(self, source: int | None) -> Any:
        problem = self.problem
        match problem.algorithm:
            case "bfs":
                return self.graph.bfs(source, mode="out")
            case "sssp":
                return self.graph.distances(source, None, self._weights, "out", "dijkstra")[0]
            case "pr":
                return self.graph.pagerank(damping=problem.damping, weights=self._weights)
            case "ppr":
                return self.graph.personalized_pagerank(
                    damping=problem.damping, reset_vertices=source, weights=self._weights
                )
            case "tc":  # list_triangles would hold every triangle in memory
                return self.graph.transitivity_undirected(mode="zero")
            case "wcc":
                return self.graph.connected_components(mode="weak").membership
            case "lcc":
                return self.graph.transitivity_local_undirected(mode="zero")
            case "bc" if betweenness.is_exact(problem):
                return self.graph.betweenness()
            case "bc":
                return self.graph.betweenness(sources=betweenness.sources(problem, source))
            case "kcore":
                return self.graph.coreness()
            case "scc":
                return self.graph.connected_components(mode="strong").membership
            case "msf":
                return self.graph.spanning_tree(self._weights, return_tree=False)
            case "communities":
                return self._communities()
            case other:
                raise Unsupported(f"it has no {other}")

    def _communities(self) -> Any:
        random.seed(self.problem.seed)  # igraph draws from Python's generator
        options = {"weights": self._weights, "resolution": self.problem.resolution}
        if self.params["method"] == "leiden":
            return self.graph.community_leiden("modularity", **options)
        return self.graph.community_multilevel(**options)

    def answer(self, result: Any) -> Answer:
        graph = self.problem.graph
        match self.problem.algorithm:
            case "bfs":
                order, level_starts, _ = result
                depths = np.full(graph.vertices, np.inf)
                depths[order] = np.repeat(np.arange(len(level_starts) - 1), np.diff(level_starts))
                return Answer(values=depths)
            case "tc":
                return transitivity.triangles(graph, result)
            case "pr" | "ppr":
                solver = "is solved by PRPACK, to a tighter tolerance that cannot be set"
                return Answer(values=np.array(result), solver=solver)
            case "bc":
                return betweenness.per_pair(self.problem, result)
            case "wcc" | "scc":
                # igraph remembers that a graph is connected, and the next run would only look that
                # up. Any change to the graph makes it forget, even this empty one.
                self.graph.add_vertices(0)
            case "msf":
                return Answer(edges=np.array([self.graph.es[edge].tuple for edge in result]))
            case "communities":
                claim = Figure("modularity", result.modularity)
                return Answer(values=np.array(result.membership), figures=(claim,))
        return Answer(values=np.array(result))

    def notes(self) -> tuple[str, ...]:
        return (transitivity.NOTE,) if self.problem.algorithm == "tc" else ()
