"""One algorithm on one graph, the same for every driver."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from graphbench import orders
from graphbench.algorithms.base import Algorithm
from graphbench.algorithms.case import Case
from graphbench.answer import TOLERANCE
from graphbench.graph import renumbering
from graphbench.graph.canonical import Graph
from graphbench.graph.ids import VertexIds
from graphbench.graph.loading import LoadedGraph
from graphbench.graph.stored import StoredGraph
from graphbench.results.record import GraphFacts, round_seed
from graphbench.systems.system import System
from graphbench.worker.requests import PackedProblem

Source = int | None  # the vertex at which a search starts, or None if the algorithm takes none


@dataclass(frozen=True, eq=False)
class Workload:
    loaded: LoadedGraph
    algorithm: Algorithm
    weights: str | None  # a value of --weights, or None if the algorithm takes no weights
    seed: int
    sources: Sequence[Source] = (None,)
    source_rule: str | None = None
    published: Path | None = None  # the answer that the dataset's makers publish
    given: object = None  # what the graph was loaded from
    order: str = orders.GIVEN  # its graph, sources and pivots are all numbered in this order
    _files: dict[str | None, Path] = field(default_factory=dict, init=False)

    def __str__(self) -> str:
        return f"{self.algorithm} on {self.graph_name}"

    @property
    def graph_name(self) -> str:
        return orders.in_order(self.loaded.name, self.order)

    @cached_property
    def facts(self) -> GraphFacts:
        loaded, graph = self.loaded, self.loaded.stored.open()
        size = graph.vertices, graph.arcs, graph.directed, loaded.stored.fingerprint
        dropped = loaded.cleaning.self_loops, loaded.cleaning.duplicates
        return GraphFacts(
            loaded.name, *size, *dropped, loaded.origin, loaded.made_undirected, loaded.notes
        )

    @cached_property
    def stored(self) -> StoredGraph:
        # Weights, like sources and pivots, are drawn before renumbering, so all orders share them.
        if self.numbering:
            return self.numbering.applied_to(self.in_given_order().stored)
        view = self.algorithm.view(self.loaded.stored)
        return view.reweighted(self.weights, self.seed) if self.weights else view

    @property
    def numbering(self) -> renumbering.Numbering | None:
        return renumbering.numbering(self.loaded.stored.files, self.order, self.seed)

    @property
    def ids(self) -> VertexIds:
        ids = self.loaded.ids
        return replace(ids, places=self.numbering.old) if self.numbering else ids

    def renumbered(self, vertices: Sequence[int]) -> Sequence[int]:
        """The numbers that these vertices of the loaded graph have here."""
        return [int(self.numbering.new[v]) for v in vertices] if self.numbering else vertices

    def in_given_order(self) -> Workload:
        if not (numbering := self.numbering):
            return self
        sources = [None if s is None else int(numbering.old[s]) for s in self.sources]
        return replace(self, order=orders.GIVEN, sources=sources)

    @property
    def graph(self) -> Graph:
        return self.stored.open()

    @cached_property
    def pivots(self) -> Sequence[int] | None:
        if not self.numbering:
            return self.algorithm.choose_pivots(self.stored, self.seed)
        pivots = self.in_given_order().pivots
        is_every_vertex = len(pivots or ()) == len(self.ids)
        return self.renumbered(pivots) if pivots and not is_every_vertex else pivots

    @cached_property
    def obstacle(self) -> str:
        return self.algorithm.obstacle(self.graph)

    @cached_property
    def arc_visits(self) -> int:
        """An estimate of the work to solve it from every source."""
        return sum(self.algorithm.arc_visits(self.case(source)) for source in self.sources)

    @property
    def is_intact(self) -> bool:
        """Whether the cache still has all that was made for it."""
        entry = self.loaded.stored.structure
        paths = [*(entry.folder / name for name in entry.checksums), *self._files.values()]
        paths += self.stored.files.paths if "stored" in vars(self) else ()
        return all(path.exists() for path in paths)

    def forget_files(self) -> None:
        """Forget the files that were made for it, so that they are looked up or made again."""
        vars(self).pop("stored", None)
        self._files.clear()

    def id_of(self, source: Source) -> int | str | None:
        return None if source is None else self.ids[source]

    def case(self, source: Source) -> Case:
        return Case(self.graph, self.ids, source, self.pivots)

    def packed_for(
        self, system: System, tolerance: float = TOLERANCE, *, round_number: int = 1
    ) -> PackedProblem:
        """The problem as it is sent to a worker. A program's graph file is written now."""
        file_format = system.traits.file_formats.get(self.algorithm.name)
        if file_format and file_format not in self._files:
            from graphbench.graph.saving import export

            self._files[file_format] = export(self.stored, file_format)
        seed = round_seed(self.seed, round_number)
        fields = self.algorithm.problem_fields(self.pivots, seed, tolerance)
        file, call = self._files.get(file_format), system.traits.call(self.algorithm)
        return PackedProblem(self.algorithm.name, self.stored.files, file, fields, call)
