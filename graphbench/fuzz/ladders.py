"""Ladders: graphs of one shape and growing size, which cross the thresholds where code breaks."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from random import Random
from typing import get_args

from graphbench.algorithms.base import Algorithm
from graphbench.fuzz.questions import SEEDS, Question, ask, graph_of
from graphbench.graph.check_graphs import SUM_BITS, Arcs, CheckSpec, Order
from graphbench.graph.shapes import most_edges

_SIZES = (2**8, 2**12, 2**15, 2**16)
_LATER_SIZES = (2**9, 2**10, 2**11)  # blocks of threads. The small graphs have the sizes of warps
# The sizes at which a clique's triangles pass 2^16, 2^24 and 2^31, and its cores 2^8.
_CLIQUES = (75, 2**8, 467, 2**10, 2346)
# Some of a shape's vertices do not count towards its degree or depth, so it has this many more.
_JUST_OVER = 5
_SUMS = "sums"

# Each ladder's kind of threshold, its shape, its arcs, and its sizes.
_LADDERS: tuple[tuple[str, str, Arcs, Sequence[int]], ...] = (
    ("ids", "scattered", "mixed", (*_SIZES, 2**20, 2**24)),
    ("degree", "star", "none", _SIZES),
    ("degree", "spindle", "forward", _SIZES),
    ("depth", "path", "none", _SIZES),
    ("depth", "cycle", "forward", _SIZES),
    ("labels", "triangles", "forward", _SIZES),
    ("counts", "book", "none", _SIZES),
    ("clique", "clique", "none", _CLIQUES),
    ("random", "skewed", "mixed", _SIZES),
    ("random", "sparse", "none", _SIZES),
)
THRESHOLDS = (*dict.fromkeys(threshold for threshold, *_ in _LADDERS), _SUMS)


@dataclass
class Ladder:
    threshold: str
    algorithm: Algorithm
    rungs: list[tuple[int, CheckSpec]]  # those that are left, each with the size that it crosses
    climbed: list[tuple[int, float]] = field(default_factory=list)  # the work and seconds of each
    system_seconds: float = 0  # the system's own share of the last

    @property
    def work(self) -> int:
        _, spec = self.rungs[0]
        return most_edges(spec.shape, spec.size)

    @property
    def growth(self) -> float:
        return self.work / self.climbed[-1][0] if self.climbed else 1

    @property
    def likely_seconds(self) -> float:
        """How long the next rung will take, if time grows as it did: linearly to quadratically."""
        if len(self.climbed) < 2:  # a first rung's time is mostly overhead, and does not grow
            return self.climbed[0][1] if self.climbed else 0
        (work_before, before), (work, seconds) = self.climbed[-2:]
        exponent = math.log(seconds / before, work / work_before) if work > work_before else 1
        return seconds * math.pow(self.growth, min(2, max(1, exponent)))

    def questions(self) -> Iterator[Question]:
        """Search from both ends of the shape: a hub and a leaf, or the lowest and highest id."""
        _, spec = self.rungs[0]
        if not self.algorithm.takes_weights:
            spec = replace(spec, weights="none")
        first, last = spec.numbers(graph_of(spec).vertices)[[0, -1]].tolist()
        is_search = self.algorithm.takes_source and self.threshold != "depth"
        return ask(self.algorithm, spec, [first, last] if is_search else [first])

    def step_up(self, seconds: float, system_seconds: float) -> None:
        self.climbed.append((self.work, seconds))
        self.system_seconds = system_seconds
        del self.rungs[0]


def ladders(algorithm: Algorithm, random: Random, *, is_first: bool) -> Iterator[Ladder]:
    """The first ladders go just over each threshold. Later ones vary all but their shape."""
    for threshold, shape, arcs, sizes in _LADDERS:
        spec, over = CheckSpec(shape, 1, arcs, "integers", seed=random.randrange(SEEDS)), _JUST_OVER
        if not is_first:
            over = random.randint(-1, _JUST_OVER)
            sizes = sorted({*sizes, random.choice(_LATER_SIZES)})
            spec = replace(
                spec,
                arcs=random.choice((arcs, *get_args(Arcs))),
                weights=random.choice(("equal", "ties", "zeros", "fractions", "16bit")),
                order=random.choice(get_args(Order)),
            )
        crossed = (math.comb(n, 3) if shape == "clique" else n for n in sizes)  # its triangles
        specs = (replace(spec, size=n + over) for n in sizes)
        yield Ladder(threshold, algorithm, list(zip(crossed, specs, strict=True)))
    if algorithm.takes_weights:
        spec = CheckSpec("grid", 16, seed=random.randrange(SEEDS))
        rungs = [(2**bits, replace(spec, weights=f"{bits}bit")) for bits in SUM_BITS]
        yield Ladder(_SUMS, algorithm, rungs)
