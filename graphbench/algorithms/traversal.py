"""What the searches from a source have in common."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from graphbench.algorithms.answer import Vector
from graphbench.algorithms.base import Algorithm, plain_number
from graphbench.graph import randomness

if TYPE_CHECKING:
    from graphbench.graph.canonical import Graph


class Traversal(Algorithm):
    takes_source = True

    def edges_done(self, graph: Graph, result: Vector | None) -> int | None:
        """The edges of the reached part, as Graph500 counts them."""
        if result is None:
            return None
        arcs = int(graph.out_degrees.sum(where=np.isfinite(result)))
        return arcs if graph.directed else arcs // 2

    def summarize(self, result: Vector) -> dict[str, float | None]:
        reached = result[result != np.inf]
        return {
            "reached": len(reached),
            "max": plain_number(reached.max(initial=0)),
            "sum": plain_number(reached.sum()),
        }


def draw_sources(graph: Graph, count: int, seed: int) -> list[int]:
    """Up to `count` distinct vertices that have an arc. Asking for more extends the same list."""
    candidates = np.flatnonzero(graph.out_degrees)
    if not len(candidates):
        return [0]
    bits = randomness.stream(seed, "sources")
    drawn = min(count, len(candidates))
    for place in range(drawn):  # the first steps of a Fisher-Yates shuffle
        other = place + bits.random_raw() % (len(candidates) - place)
        candidates[[place, other]] = candidates[[other, place]]
    return [int(vertex) for vertex in candidates[:drawn]]
