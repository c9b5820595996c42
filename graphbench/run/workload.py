"""One algorithm on one graph, posed the same way to every driver."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from graphbench.algorithms.base import Algorithm, Question
from graphbench.algorithms.pagerank import TOLERANCE
from graphbench.algorithms.traversal import draw_sources
from graphbench.errors import InputError
from graphbench.graph.canonical import Graph
from graphbench.graph.exports import export
from graphbench.graph.ids import VertexId
from graphbench.graph.loading import LoadedGraph
from graphbench.graph.stored import StoredGraph
from graphbench.run.contenders import Contender
from graphbench.run.plan import Plan
from graphbench.run.worker import Task
from graphbench.text import split_commas


@dataclass(frozen=True, eq=False)
class Workload:
    loaded: LoadedGraph
    algorithm: Algorithm
    sources: tuple[int | None, ...]
    weights: str | None  # one of WEIGHT_MODES, where the algorithm takes weights
    seed: int
    _files: dict[str | None, Path] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, loaded: LoadedGraph, algorithm: Algorithm, plan: Plan) -> Workload:
        sources = _sources(loaded, plan) if algorithm.takes_source else (None,)
        weights = plan.weights
        if loaded.stored.weights is None and weights != "unit":
            weights = "random"
        return cls(
            loaded, algorithm, sources, weights if algorithm.takes_weights else None, int(plan.seed)
        )

    def __str__(self) -> str:
        return f"{self.algorithm.name} on {self.loaded.name}"

    @cached_property
    def source_ids(self) -> list[VertexId | None]:
        return [None if source is None else self.loaded.ids[source] for source in self.sources]

    @cached_property
    def stored(self) -> StoredGraph:
        view = self.algorithm.view(self.loaded.stored)
        return view.reweighted(self.weights, self.seed) if self.weights else view

    @cached_property
    def graph(self) -> Graph:
        return self.stored.open()

    @cached_property
    def obstacle(self) -> str:
        return self.algorithm.obstacle(self.graph)

    def question(self, source: int | None) -> Question:
        return Question(self.graph, self.loaded.ids, source)

    def task(self, contender: Contender, tolerance: float = TOLERANCE) -> Task:
        file_format = contender.traits.file_format
        if file_format and file_format not in self._files:
            self._files[file_format] = export(self.stored, file_format)
        return Task(self.algorithm.name, self.stored, self._files.get(file_format), tolerance)


def _sources(loaded: LoadedGraph, plan: Plan) -> tuple[int, ...]:
    if not plan.source_ids:
        return tuple(draw_sources(loaded.stored.open(), plan.sources or 1, plan.seed))
    ids, vertices = loaded.ids, []
    for given in map(str, plan.source_ids):
        for wanted in [given] if ids.find(given) is not None else split_commas([given]) or [given]:
            if (vertex := ids.find(wanted)) is None:
                raise InputError(
                    f"{loaded.name} has no vertex {wanted!r}. --source takes the graph's own ids, "
                    f"which run from {ids[0]!r} to {ids[len(ids) - 1]!r}."
                )
            vertices.append(vertex)
    return tuple(dict.fromkeys(vertices))
