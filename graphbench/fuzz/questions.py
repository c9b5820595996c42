"""What the search asks: trials on graphs that have a name, so that each can be run again."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from random import Random
from typing import get_args

from graphbench.algorithms.base import Algorithm
from graphbench.fuzz.trial import Trial
from graphbench.graph.canonical import Graph
from graphbench.graph.check_graphs import WEIGHTS, Arcs, CheckSpec
from graphbench.graph.cleaning import clean
from graphbench.graph.randomness import edge_weights
from graphbench.graph.shapes import SHAPES
from graphbench.graph.sources import draw_in_memory

SEEDS = 10**6  # so that a name stays short
EVERY_SOURCE_UP_TO = 40  # vertices
_SOURCES_OF_A_LARGER_GRAPH = 8

_RANDOM_SHAPES = ("sparse", "dense", "skewed", "clusters")
_SHAPES = (*SHAPES, *_RANDOM_SHAPES * 5)
_ARCS: tuple[Arcs, ...] = (*get_args(Arcs), "none", "mixed")
# With a wide range, long detours are often shorter, which works a priority queue hardest.
_WEIGHTS = (*WEIGHTS, *("ties", "zeros", "integers", "fractions") * 2, *("wide",) * 8)
_WARP_SIZES = (31, 32, 33, 63, 64, 65, 96, 127, 128, 129, 255, 256, 257)
# Once in a while one graph gets more calls than a byte can count.
_MANY_CALLS, _GRAPHS_BETWEEN_MANY_CALLS = 260, 100


@dataclass(frozen=True)
class Question:
    spec: CheckSpec
    trial: Trial


def ask(
    algorithm: Algorithm, spec: CheckSpec, sources: Sequence[int], seed: int | None = None
) -> Iterator[Question]:
    """Yield a question for each source, all on one built graph, if the problem is defined on it."""
    if not algorithm.takes_weights:
        spec = replace(spec, weights="none")
    graph, seed = graph_of(spec), spec.seed if seed is None else seed
    if algorithm.takes_weights and graph.weights is None:  # as `run` would weigh it
        graph = replace(graph, weights=edge_weights(seed, graph.tails(), graph.targets))
    graph = algorithm.view(replace(graph))  # a copy, so that the cached one keeps no degrees
    if algorithm.obstacle(graph):
        return
    pivots = _pivots(algorithm, graph, seed)
    calls = tuple(source if algorithm.takes_source else None for source in sources)
    for place, source in enumerate(calls):
        yield Question(spec, Trial(algorithm, graph, source, pivots, seed, calls[:place]))


def graph_of(spec: CheckSpec) -> Graph:
    return (_small_graph if spec.size <= max(_WARP_SIZES) else _large_graph)(spec)


def _generate(spec: CheckSpec) -> Graph:
    return clean(spec.generate())[0]


# Every algorithm climbs through the same large graphs, and the small ones must not push them out.
_small_graph, _large_graph = lru_cache(2)(_generate), lru_cache(64)(_generate)


def small_questions(variants: Sequence[Algorithm], random: Random) -> Iterator[Question]:
    """Ask about each graph from every source, then the first question again, then renumbered."""
    for number in count(1):
        algorithm = random.choice([variants[0], *variants])
        spec = _small_spec(random, algorithm)
        vertices = graph_of(spec).vertices
        calls = vertices if vertices <= EVERY_SOURCE_UP_TO else _SOURCES_OF_A_LARGER_GRAPH
        calls = calls if algorithm.takes_source else 1
        sources = random.sample(range(vertices), calls)
        if number % _GRAPHS_BETWEEN_MANY_CALLS == _GRAPHS_BETWEEN_MANY_CALLS // 2:
            sources += random.choices(range(vertices), k=_MANY_CALLS - calls)
        # For a problem without a source, repeats would be most of the calls, so few graphs get any.
        is_repeated = algorithm.takes_source or number % 4 == 0
        repeats = [sources[0]] * 2 if is_repeated else []
        yield from ask(algorithm, spec, sources + repeats)
        if is_repeated:
            renumbered = replace(spec, order="given" if spec.order == "shuffled" else "shuffled")
            place = spec.numbers(vertices).tolist().index(sources[0])
            yield from ask(algorithm, renumbered, [int(renumbered.numbers(vertices)[place])])


def _small_spec(random: Random, algorithm: Algorithm) -> CheckSpec:
    sizes = range(1, 9), range(5, 17), range(8, EVERY_SOURCE_UP_TO + 1), _WARP_SIZES
    shape, size = random.choice(_SHAPES), random.choice(random.choices(sizes, (2, 3, 3, 2))[0])
    weights = random.choice(_WEIGHTS)
    return CheckSpec(
        shape,
        min(size, 65) if shape in ("dense", "clique") else size,
        random.choice(_ARCS),
        weights if algorithm.takes_weights else "none",
        random.choice(("given", "reversed", "shuffled")),
        random.randrange(SEEDS),
    )


def _pivots(algorithm: Algorithm, graph: Graph, seed: int) -> Sequence[int] | None:
    """The pivots that `run` draws with this seed."""
    match algorithm.params.get("pivots"):
        case "all":
            return range(graph.vertices)
        case int(pivots):
            return draw_in_memory(graph, pivots, seed)[0]
    return None
