"""Brandes's dependencies, a level of the search at a time, with each vertex pulling its sum.

A level's sums are published only once it is complete. So whatever a vertex finds at the other end
of an arc is from the level beside its own, and it need not look at depths.
"""

import numba
import numpy as np
from numba import types

from graphbench_drivers.native.bfs import UNREACHED, search
from graphbench_drivers.native.parallel import (
    OFFSETS,
    TARGETS,
    Array,
    claim,
    kernel,
    prange,
    prefetch,
    vector,
)

__all__ = ["accumulate", "search"]

_CHUNK = 64
_PARALLEL_VERTICES = 256
_AHEAD = 4
_MOST_PATHS = 1e280  # past which they are counted in logarithms, as on a large grid


@kernel()
def _by_level(depths: Array) -> tuple[Array, Array]:
    """The vertices reached, in order of depth, and where each level starts among them."""
    deepest = 0
    for depth in depths:
        deepest = max(deepest, 0 if depth == UNREACHED else numba.int64(depth))
    starts = np.zeros(deepest + 3, np.int64)
    for depth in depths:
        if depth != UNREACHED:
            starts[numba.int64(depth) + 2] += 1
    for level in range(deepest + 2):
        starts[level + 1] += starts[level]
    order = np.empty(starts[-1], np.uint32)
    for vertex, depth in enumerate(depths):
        if depth != UNREACHED:
            order[starts[numba.int64(depth) + 1]] = vertex
            starts[numba.int64(depth) + 1] += 1
    return order, starts[:-1]


@kernel(fastmath={"reassoc"})
def _pull(
    offsets: Array,
    ends: Array,
    level: Array,
    terms: Array,
    in_logs: bool,
    sums: Array,
    cursor: Array,
) -> None:
    while True:
        start, stop = claim(cursor, _CHUNK, len(level))
        if start == stop:
            return
        for index in range(start, stop):
            prefetch(ends, offsets[level[min(index + _AHEAD, stop - 1)]])
            row = ends[offsets[level[index]] : offsets[level[index] + 1]]
            total = -np.inf if in_logs else 0.0
            if in_logs:
                for end in row:
                    if terms[end] > -np.inf:
                        total = np.logaddexp(total, terms[end])
            else:
                for end in row:
                    total += terms[end]
            sums[index] = total


@kernel(threaded=True)
def _sum_level(
    offsets: Array, ends: Array, level: Array, terms: Array, in_logs: bool, threads: int
) -> Array:
    sums, cursor = np.empty(len(level)), np.zeros(1, np.int64)
    if len(level) < _PARALLEL_VERTICES:
        _pull(offsets, ends, level, terms, in_logs, sums, cursor)
    else:
        for _ in prange(threads):
            _pull(offsets, ends, level, terms, in_logs, sums, cursor)
    return sums


@kernel((OFFSETS, TARGETS, OFFSETS, TARGETS, vector(types.uint32), types.intp))
def accumulate(
    offsets: Array, targets: Array, in_offsets: Array, tails: Array, depths: Array, threads: int
) -> Array:
    order, starts = _by_level(depths)
    paths, in_logs = np.zeros(len(depths)), numba.boolean(False)
    paths[order[0]] = 1
    for depth in range(1, len(starts) - 1):
        level, most = order[starts[depth] : starts[depth + 1]], 0.0
        for index, total in enumerate(
            _sum_level(in_offsets, tails, level, paths, in_logs, threads)
        ):
            paths[level[index]], most = total, max(most, total)
        if most > _MOST_PATHS:
            paths, in_logs = np.log(paths), numba.boolean(True)

    # What a vertex owes to each path that reaches it: 1 plus its dependency, over their number.
    owed, found = np.full(len(depths), -np.inf if in_logs else 0.0), np.zeros(len(depths))
    for depth in range(len(starts) - 2, 0, -1):
        level = order[starts[depth] : starts[depth + 1]]
        for index, total in enumerate(_sum_level(offsets, targets, level, owed, in_logs, threads)):
            vertex = level[index]
            if in_logs:
                found[vertex] = np.exp(paths[vertex] + total)
                owed[vertex] = np.log1p(found[vertex]) - paths[vertex]
            else:
                found[vertex] = paths[vertex] * total
                owed[vertex] = (1 + found[vertex]) / paths[vertex]
    return found
