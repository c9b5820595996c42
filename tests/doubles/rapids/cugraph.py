"""Stands in for cuGraph: right answers, but in shuffled rows and with its sentinels."""

import cudf
import networkx as nx
import numpy as np
from rapids_double import FAULT, logged

__version__ = "double"


class Graph:
    @logged
    def __init__(self, directed=False):
        self.directed = directed

    @logged
    def from_cudf_edgelist(self, input_df, source, destination, weight=None, **options):
        ends = input_df[source].to_numpy(), input_df[destination].to_numpy()
        weights = input_df[weight].to_numpy() if weight else np.ones(len(ends[0]), np.float32)
        self.is_weighted, self.dtype = weight is not None, weights.dtype
        self.arcs = nx.DiGraph()
        self.arcs.add_weighted_edges_from(zip(*(c.tolist() for c in (*ends, weights)), strict=True))
        if options.get("vertices") is not None:  # without it, isolated vertices vanish
            self.arcs.add_nodes_from(options["vertices"].to_numpy().tolist())
        if not self.directed and any(arc[::-1] not in self.arcs.edges for arc in self.arcs.edges):
            raise RuntimeError("the graph is not symmetric")

    def frame(self, name, values, dtype):
        if FAULT == "no_memory":
            raise RuntimeError("non-success value returned: std::bad_alloc: out_of_memory")
        order = np.random.default_rng(0).permutation(list(self.arcs))[FAULT == "lost_row" :]
        limits = np.iinfo(dtype) if dtype == np.int32 else np.finfo(dtype)
        column = np.array([values.get(vertex, limits.max) for vertex in order], dtype)
        return cudf.DataFrame({name: column, "vertex": order.astype(np.int32)})


@logged
def bfs(graph, start):
    [source] = start[start.columns[0]].to_numpy().tolist()
    return graph.frame("distance", nx.shortest_path_length(graph.arcs, source), np.int32)


@logged
def sssp(graph, source):
    if not graph.is_weighted:
        raise RuntimeError("'SSSP' requires the input graph to be weighted")
    distances = nx.single_source_dijkstra_path_length(graph.arcs, source)
    return graph.frame("distance", distances, graph.dtype)


@logged
def pagerank(graph, alpha=0.85, max_iter=100, tol=1e-5, fail_on_nonconvergence=True):
    ranks = nx.pagerank(graph.arcs, alpha, max_iter=max_iter, tol=tol / len(graph.arcs))
    frame = graph.frame("pagerank", ranks, graph.dtype)
    return frame if fail_on_nonconvergence else (frame, FAULT != "unconverged")


@logged
def triangle_count(graph):
    if graph.directed:
        raise ValueError("input graph must be undirected")
    return graph.frame("counts", nx.triangles(graph.arcs.to_undirected()), np.int32)
