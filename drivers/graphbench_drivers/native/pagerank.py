"""Pull PageRank: each vertex sums its in-neighbours' shares, so that no two threads write alike."""

from typing import Any

import numpy as np
from numba import types

from graphbench_drivers.native.parallel import (
    TARGETS,
    Array,
    claim,
    kernel,
    prange,
)

_CHUNK_WORK = 1 << 14  # arcs and vertices


def chunks(offsets: Array) -> Array:
    """The first vertex and arc of each piece of about equal work, and where the last ends."""
    work = offsets.astype(np.int64) + np.arange(len(offsets))
    starts = work.searchsorted(np.arange(0, work[-1], _CHUNK_WORK))
    starts = np.unique(np.append(starts, len(offsets) - 1))
    return np.column_stack([starts, offsets[starts]]).astype(np.uint64)


@kernel()
def _receive(lengths: Array, tails: Array, shares: Array, end: Any, received: Array) -> None:
    """In fours and then singly: a loop's set-up would cost a short row more than its sums."""
    one, two, three, four = np.uint64(1), np.uint64(2), np.uint64(3), np.uint64(4)
    for vertex in range(len(lengths)):
        arc, end, total = end, end + np.uint64(lengths[vertex]), 0.0
        while arc + four < end:
            pair = shares[tails[arc]] + shares[tails[arc + one]]
            total += pair + (shares[tails[arc + two]] + shares[tails[arc + three]])
            arc += four
        if arc < end:
            total += shares[tails[arc]]
            if arc + one < end:
                total += shares[tails[arc + one]]
                if arc + two < end:
                    total += shares[tails[arc + two]]
                    if arc + three < end:
                        total += shares[tails[arc + three]]
        received[vertex] = total


@kernel(fastmath={"reassoc", "contract", "nsz"})
def _share_out(
    received: Array, degrees: Array, damping: float, teleport: float, old: Array, new: Array
) -> tuple[float, float]:
    """Returns the change in rank, and the rank that dangles."""
    change = dangling = 0.0
    for vertex in range(len(degrees)):
        rank, parts = teleport + damping * received[vertex], max(1, np.int32(degrees[vertex]))
        change += abs(rank - old[vertex] * parts)
        dangling += 0.0 if degrees[vertex] else rank
        new[vertex] = rank / parts
    return change, dangling


@kernel()
def _update(
    lengths: Array,
    tails: Array,
    degrees: Array,
    bounds: Array,
    damping: float,
    teleport: float,
    shares: Array,
    next_shares: Array,
    cursor: Array,
    totals: Array,
) -> None:
    """One iteration. Each chunk notes its change and its dangling rank in `totals`."""
    received = np.empty(_CHUNK_WORK)
    while True:
        chunk, after = claim(cursor, 1, len(totals))
        if chunk == after:
            return
        start, stop = bounds[chunk, 0], bounds[after, 0]
        _receive(lengths[start:stop], tails, shares, bounds[chunk, 1], received)
        old, new = shares[start:stop], next_shares[start:stop]
        totals[chunk, 0], totals[chunk, 1] = _share_out(
            received, degrees[start:stop], damping, teleport, old, new
        )


@kernel(
    (
        TARGETS,
        TARGETS,
        TARGETS,
        types.uint64[:, ::1],
        types.float64[:, ::1],
        *[types.float64] * 2,
        *[types.intp] * 2,
    ),
    threaded=True,
)
def iterate(
    lengths: Array,
    tails: Array,
    degrees: Array,
    bounds: Array,
    room: Array,
    damping: float,
    tolerance: float,
    most: int,
    threads: int,
) -> tuple[Array, int, float]:
    """The ranks, the steps taken, and the L1 change of the last.

    `room` is two rows of zeros, in the huge pages that NumPy asks for. Only each vertex's share
    is kept, which is its rank over its degree, or over 1.
    """
    count = len(degrees)
    shares, next_shares = room[0], room[1]
    dangling = _share_out(next_shares, degrees, 0.0, 1 / count, next_shares, shares)[1]
    cursor, totals = np.zeros(1, np.int64), np.zeros((len(bounds) - 1, 2))

    steps, change = 0, np.inf
    while steps < most and change >= tolerance:
        teleport, cursor[0] = (1 - damping + damping * dangling) / count, 0
        for _thread in prange(threads):
            _update(
                lengths,
                tails,
                degrees,
                bounds,
                damping,
                teleport,
                shares,
                next_shares,
                cursor,
                totals,
            )
        # Summed by chunk, so the result does not depend on which thread took which.
        steps, change = steps + 1, totals[:, 0].sum()
        shares, next_shares, dangling = next_shares, shares, totals[:, 1].sum()
    for vertex in range(count):
        shares[vertex] *= max(1, degrees[vertex])
    return shares, steps, change
