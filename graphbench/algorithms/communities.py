"""A partition of the undirected graph into communities, for high modularity.

No partition is the right one, so there is no reference. Any partition passes, unless the system
claims a modularity that it does not have. graphbench works out the modularity itself, and reports
weigh it against the time.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from msgspec import Meta

from graphbench.algorithms.answer_kinds import Partition, json_number
from graphbench.algorithms.base import Summary
from graphbench.algorithms.case import Case, unfit_weights
from graphbench.algorithms.components import components
from graphbench.answer import Answer, Vector
from graphbench.graph.canonical import Graph

Resolution = Annotated[float, Meta(gt=0, le=1e6, description="more than 0, and at most 1,000,000")]

_CLAIM_ALLOWANCE = {"float64": 1e-6, "float32": 1e-3}


@dataclass(frozen=True)
class Communities(Partition):
    name = "communities"
    title = "Communities"
    place = 13
    is_undirected = True
    is_random = True
    has_right_answer = False
    quality = "modularity"

    resolution: Resolution = 1.0
    weighted: bool = False

    @property
    def takes_weights(self) -> bool:
        return self.weighted

    @property
    def definition(self) -> str:
        kind = "weighted" if self.weighted else "unweighted"
        return (
            f"Communities were judged by their {kind} modularity at resolution "
            f"{self.resolution:g}, with every arc taken as an edge."
        )

    def obstacle(self, graph: Graph) -> str:
        if not graph.arcs or graph.weight_range == (0, 0):
            return "modularity is not defined on a graph without edges, or whose weights are all 0"
        return unfit_weights(graph, "modularity")

    def malformation(self, case: Case, answer: Answer) -> str:
        if fault := super().malformation(case, answer):
            return fault
        left_out = len(case.ids) - np.count_nonzero(np.isfinite(answer.numbers))
        if answer.values is None or not left_out:
            return ""
        return f"{left_out:,} of {len(case.ids):,} vertices are in no community"

    def solve_variant(self, case: Case, answer: Answer) -> Vector | None:
        """What the system claims is checked against its own partition."""
        return self.whole(answer, case.graph)

    def figure_allowance(self, case: Case, answer: Answer, name: str, right: float) -> float:
        """Modularity is a difference of two shares, so its error does not shrink with it."""
        if name != "modularity":
            return 0
        return _CLAIM_ALLOWANCE[answer.precision] * max(1, self.resolution)

    def summarize(self, case: Case, result: Vector) -> Summary:
        """`disconnected` counts the communities that are not held together by their own edges."""
        graph, labels = case.graph, result.astype(np.int32)
        inner = np.flatnonzero(np.repeat(labels, graph.out_degrees) == labels[graph.targets])
        offsets = np.searchsorted(inner, graph.offsets)
        within = replace(graph, offsets=offsets, targets=graph.targets[inner], weights=None)
        is_split_off = components(within, "weak") != labels  # both name a class by its first vertex
        return {
            "modularity": json_number(self._modularity(graph, labels, inner)),
            "communities": int(np.count_nonzero(labels == np.arange(graph.vertices))),
            "disconnected": len(np.unique(labels[is_split_off])),
        }

    def _modularity(self, graph: Graph, labels: np.ndarray, inner: np.ndarray) -> float:
        """Compute the share of the weight within communities, less what chance would put there."""
        if graph.weights is None:
            degrees, within = graph.out_degrees, len(inner)
        else:
            degrees, within = graph.to_scipy().sum(axis=1), graph.weights[inner].sum()
        total = degrees.sum() or np.nan
        by_chance = np.square(np.bincount(labels, degrees) / total).sum()
        return float(within / total - self.resolution * by_chance)
