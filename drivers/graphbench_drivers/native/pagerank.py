"""Pull PageRank: each vertex sums its in-neighbours' shares, so that no two threads write alike."""

import numpy as np
from numba import types

from graphbench_drivers.native.parallel import (
    OFFSETS,
    TARGETS,
    Array,
    claim,
    kernel,
    prange,
    vector,
)

_CHUNK = 2048


@kernel(fastmath={"reassoc", "contract"})
def _update(
    offsets: Array,
    tails: Array,
    degrees: Array,
    damping: float,
    teleport: float,
    ranks: Array,
    shares: Array,
    next_shares: Array,
    cursor: Array,
    totals: Array,
) -> None:
    """One iteration. Each chunk notes its change and its dangling rank in `totals`."""
    received = np.empty(_CHUNK)
    while True:
        start, stop = claim(cursor, _CHUNK, len(ranks))
        if start == stop:
            return
        for vertex in range(np.uint64(start), np.uint64(stop)):
            total = 0.0
            for arc in range(offsets[vertex], offsets[vertex + np.uint64(1)]):
                total += shares[tails[arc]]
            received[vertex - np.uint64(start)] = total
        change = dangling = 0.0
        for vertex in range(np.uint64(start), np.uint64(stop)):
            rank = teleport + damping * received[vertex - np.uint64(start)]
            change += abs(rank - ranks[vertex])
            dangling += 0.0 if degrees[vertex] else rank
            ranks[vertex], next_shares[vertex] = rank, rank / max(1, degrees[vertex])
        totals[start // _CHUNK, 0], totals[start // _CHUNK, 1] = change, dangling


@kernel(
    (OFFSETS, TARGETS, vector(types.int32), types.float64, types.float64, types.intp, types.intp),
    threaded=True,
)
def iterate(
    offsets: Array,
    tails: Array,
    degrees: Array,
    damping: float,
    tolerance: float,
    most: int,
    threads: int,
) -> tuple[Array, int, float]:
    """The ranks, the steps taken, and the L1 change of the last."""
    count = len(degrees)
    ranks, shares, next_shares = np.full(count, 1 / count), np.empty(count), np.empty(count)
    dangling = 0.0
    for vertex in range(count):
        shares[vertex] = ranks[vertex] / max(1, degrees[vertex])
        dangling += 0.0 if degrees[vertex] else ranks[vertex]
    cursor, totals = np.zeros(1, np.int64), np.zeros(((count - 1) // _CHUNK + 1, 2))

    steps, change = 0, np.inf
    while steps < most and change >= tolerance:
        teleport, cursor[0] = (1 - damping + damping * dangling) / count, 0
        for _thread in prange(threads):
            _update(
                offsets,
                tails,
                degrees,
                damping,
                teleport,
                ranks,
                shares,
                next_shares,
                cursor,
                totals,
            )
        # Summed by chunk, so the result does not depend on which thread took which.
        steps, change = steps + 1, totals[:, 0].sum()
        shares, next_shares, dangling = next_shares, shares, totals[:, 1].sum()
    return ranks, steps, change
