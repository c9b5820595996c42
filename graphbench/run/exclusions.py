"""A suite's `[[exclude]]` tables."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from graphbench.algorithms.base import Algorithm
from graphbench.driver.parameters import TRUTHS, Setting, spelled
from graphbench.run import graphs
from graphbench_datasets.catalog import Dataset


@dataclass(frozen=True)
class Exclusion:
    """Leaves out the cases that match one value of every field that has any."""

    drivers: Collection[Setting] = ()
    algorithms: Collection[str] = ()
    graphs: Collection[str] = ()
    threads: Collection[int] = ()

    def covers(self, graph: object, algorithm: Algorithm, threads: int | None) -> bool:
        return (
            (not self.graphs or any(name in self.graphs for name in names_of(graph)))
            and (not self.algorithms or algorithm.name in self.algorithms)
            and (not self.threads or threads in self.threads)
        )

    def names(self, setting: Setting) -> bool:
        return not self.drivers or any(is_case_of(setting, each) for each in self.drivers)


def names_of(graph: object) -> list[str]:
    """Every word that an exclusion may call this graph by."""
    names = [graphs.name_of(graph), graphs.origin_of(graph) or ""]
    return [*names, graph.key, *graph.sets] if isinstance(graph, Dataset) else names


def is_case_of(setting: Setting, pattern: Setting) -> bool:
    """Whether it is that driver, with at least those parameters."""
    return setting.driver == pattern.driver and _meant(pattern) <= _meant(setting)


def _meant(setting: Setting) -> set[tuple[str, object]]:
    """The parameters, alike however they are spelt: 4 and 4.0, or off and false."""

    def meaning(text: str) -> object:
        with suppress(ValueError):
            return float(TRUTHS.get(text.lower(), text))
        return text

    return {(key.replace("-", "_"), meaning(spelled(v))) for key, v in setting.params.items()}
