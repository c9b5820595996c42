"""Stands in for pylibcugraph, with its shuffled rows, its sentinels and its types' limits."""

import cupy
import networkx as nx
import numpy as np
from rapids_double import FAULT, MAX_ARCS, logged

__version__ = "double"


class ResourceHandle:
    @logged
    def __init__(self):
        pass


class GraphProperties:
    @logged
    def __init__(self, is_symmetric=False, is_multigraph=False):
        self.is_symmetric = is_symmetric


class SGGraph:
    @logged
    def __init__(self, handle, properties, tails, heads, weight_array=None, **options):
        self.id_type = tails.get().dtype
        if self.id_type == np.int32 and len(tails.get()) > MAX_ARCS:
            raise RuntimeError("Number of edges won't fit in 32-bit integer, using 32-bit type")
        self.is_weighted, self.is_symmetric = weight_array is not None, properties.is_symmetric
        weights = weight_array.get() if self.is_weighted else np.ones(len(tails.get()), np.float32)
        self.dtype, self.arcs = weights.dtype, nx.DiGraph()
        columns = tails.get(), heads.get(), weights
        self.arcs.add_weighted_edges_from(zip(*(c.tolist() for c in columns), strict=True))
        if options.get("vertices_array") is not None:  # without it, isolated vertices vanish
            self.arcs.add_nodes_from(options["vertices_array"].get().tolist())
        if self.is_symmetric and any(arc[::-1] not in self.arcs.edges for arc in self.arcs.edges):
            raise RuntimeError("the graph is not symmetric")

    def undirected(self):
        if not self.is_symmetric:
            raise RuntimeError("input graph must be undirected")
        return nx.Graph(self.arcs)

    def columns(self, values, dtype):
        if FAULT == "no_memory":
            raise RuntimeError("non-success value returned: std::bad_alloc: out_of_memory")
        order = np.random.default_rng(0).permutation(list(self.arcs))[FAULT == "lost_row" :]
        limits = np.iinfo(dtype) if dtype == np.int32 else np.finfo(dtype)
        column = np.array([values.get(vertex, limits.max) for vertex in order], dtype)
        return cupy.asarray(order.astype(np.int32)), cupy.asarray(column)


@logged
def bfs(handle, graph, sources, direction_optimizing=False, **_):
    if direction_optimizing and not graph.is_symmetric:
        raise RuntimeError("direction optimizing BFS needs a symmetric graph")
    [source] = sources.get().tolist()
    vertices, depths = graph.columns(nx.shortest_path_length(graph.arcs, source), np.int32)
    return depths, cupy.asarray([]), vertices


@logged
def sssp(handle, graph, source, compute_predecessors=True, **_):
    if not (graph.is_weighted and compute_predecessors):
        raise RuntimeError("SSSP needs weights, and computes predecessors")
    distances = nx.single_source_dijkstra_path_length(graph.arcs, source)
    return *graph.columns(distances, graph.dtype), cupy.asarray([])


def iterate(graph, start, teleport, alpha, epsilon, max_iterations, fail_on_nonconvergence, **_):
    """`start` and `teleport` are each a pair of vertices and values, or of None for all alike."""

    def shares(vertices, values):
        dense = np.ones(len(graph.arcs)) if vertices is None else np.zeros(len(graph.arcs))
        if vertices is not None:
            assert values.get().dtype == graph.dtype
            dense[vertices.get()] = values.get()
        return dense / dense.sum()

    matrix = nx.to_scipy_sparse_array(graph.arcs, range(len(graph.arcs)), float)
    incoming = matrix.T
    ranks, teleport, sums = shares(*start), shares(*teleport), matrix.sum(axis=1)
    steps, change = 0, np.inf
    while change >= epsilon and steps < max_iterations:
        new = incoming @ (alpha * (ranks / np.where(sums, sums, 1)))
        new += (alpha * ranks[sums == 0].sum() + 1 - alpha) * teleport
        ranks, steps, change = new, steps + 1, np.abs(new - ranks).sum()
    columns = graph.columns(dict(enumerate(ranks)), graph.dtype)
    has_converged = steps < max_iterations and FAULT != "unconverged"
    return columns if fail_on_nonconvergence else (*columns, has_converged)


@logged
def pagerank(handle, graph, *arrays, **options):
    return iterate(graph, arrays[2:4], (None, None), **options)


@logged
def personalized_pagerank(handle, graph, *arrays, **options):
    return iterate(graph, arrays[2:4], arrays[4:6], **options)


@logged
def triangle_count(handle, graph, **_):
    return graph.columns(nx.triangles(graph.undirected()), np.int32)


@logged
def weakly_connected_components(handle, graph, *_, **__):
    if not graph.is_symmetric:
        raise RuntimeError("input graph should be symmetric for weakly connected components")
    parts = nx.weakly_connected_components(graph.arcs)
    return graph.columns({vertex: max(part) for part in parts for vertex in part}, np.int32)


@logged
def strongly_connected_components(handle, graph, *_, **__):
    if graph.is_symmetric:
        raise RuntimeError("call weakly_connected_components instead for symmetric graphs")
    parts = nx.strongly_connected_components(graph.arcs)
    return graph.columns({v: label for label, part in enumerate(parts) for v in part}, np.int32)


@logged
def core_number(handle, graph, degree_type, **_):
    return graph.columns(nx.core_number(graph.undirected()), np.int32)


@logged
def minimum_spanning_tree(handle, graph, **_):
    edges = list(nx.minimum_spanning_edges(graph.undirected(), data=False))[FAULT == "lost_row" :]
    ends = np.array(edges + [edge[::-1] for edge in edges], np.int32).reshape(-1, 2)
    return *map(cupy.asarray, ends.T), cupy.asarray([]), cupy.asarray([0, len(ends)])


def communities(graph, resolution):
    """Any partition will do if its modularity is true, and this one is quick to find."""
    edges = graph.undirected()
    labels = {vertex: min([vertex, *edges[vertex]]) for vertex in edges}
    parts = nx.utils.groups(labels).values()
    modularity = nx.community.modularity(edges, parts, resolution=resolution)
    claim = float(graph.dtype.type(modularity)) + (0.1 if FAULT == "boastful" else 0)
    return *graph.columns(labels, np.int32), claim


@logged
def louvain(handle, graph, max_level, threshold, resolution, **_):
    return communities(graph, resolution)


@logged
def leiden(handle, random_state, graph, max_level, resolution, theta, **_):
    return communities(graph, resolution)


@logged
def betweenness_centrality(handle, graph, k, normalized=True, include_endpoints=False, **_):
    assert (normalized, include_endpoints) == (False, False)
    sources, others = list(graph.arcs) if k is None else k.get().tolist(), len(graph.arcs) - 1
    counted = np.full(len(graph.arcs), float(len(sources)))
    if len(sources) != others:
        counted[sources] -= 1
    with np.errstate(all="ignore"):
        found = sum(dependencies(graph, source) for source in sources)
        found /= counted / others * (2 if graph.is_symmetric else 1)
    return graph.columns(dict(enumerate(found)), graph.dtype)


def dependencies(graph, source):
    depths = nx.shortest_path_length(graph.arcs, source)
    onward = [  # the arcs of shortest paths, nearest the source first
        (tail, head)
        for tail, depth in depths.items()
        for head in graph.arcs[tail]
        if depths[head] == depth + 1
    ]
    paths = np.zeros(len(graph.arcs), graph.id_type)  # as in cuGraph, so the counts wrap around
    paths[source] = 1
    for tail, head in onward:
        paths[head] += paths[tail]
    paths, found = paths.astype(graph.dtype), np.zeros(len(paths), graph.dtype)
    for tail, head in reversed(onward):
        found[tail] += paths[tail] / paths[head] * (1 + found[head])
    found[source] = 0
    return found
