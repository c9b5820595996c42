"""Reference answers: which driver gives them, and keeping them so that each is computed once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from graphbench.algorithms.answer import Vector
from graphbench.algorithms.pagerank import REFERENCE_TOLERANCE
from graphbench.driver import Failure, Unsupported
from graphbench.graph import cache
from graphbench.graph.stored import mapped
from graphbench.run.contenders import Contender, probe
from graphbench.run.observer import Observer
from graphbench.run.supervisor import Resources, Worker
from graphbench.run.workload import Workload
from graphbench.status import Status

NETWORKX_LIMIT = 1_000_000  # vertices plus arcs; past it, NetworkX takes gigabytes and minutes
_FILE = "answer.npy"
_LEAST_TIMEOUT_SECONDS = 600  # a short --timeout is meant for the drivers under test


@dataclass(frozen=True, eq=False)
class Reference:
    """A driver's answers to one workload. `obstacle` says why any are missing."""

    name: str | None
    files: dict[int | None, Path]
    obstacle: str = ""

    def expected(self, source: int | None) -> Vector | None:
        return mapped(self.files[source]) if source in self.files else None


class References:
    def __init__(
        self,
        named: Contender | None,
        known: Sequence[Contender],
        resources: Resources,
        timeout: float,
        observer: Observer,
    ) -> None:
        self._named = named
        self._known = {contender.name: contender for contender in known}
        self._resources, self._observer = resources, observer
        self._timeout = max(timeout, _LEAST_TIMEOUT_SECONDS)

    def for_each(self, contenders: Sequence[Contender], workload: Workload) -> dict[str, Reference]:
        """A reference for each contender by name, ready before any of them is timed."""
        size = workload.graph.vertices + workload.graph.arcs
        references, by_driver = {}, {}
        for contender in contenders:
            chosen = self._choose(contender, size)
            if chosen is None:
                obstacle = (
                    f"no other driver checks {contender.setting.driver} on a graph this large. "
                    "Name one with --reference, such as networkx if there is time and memory"
                )
                references[contender.name] = Reference(None, {}, obstacle)
                continue
            if chosen.name not in by_driver:
                by_driver[chosen.name] = self._solve(chosen, workload)
            references[contender.name] = by_driver[chosen.name]
        return references

    def _choose(self, contender: Contender, size: int) -> Contender | None:
        own = contender.setting.driver
        if self._named and self._named.setting.driver != own:
            return self._named
        for name in ("networkx", "scipy") if size <= NETWORKX_LIMIT else ("scipy",):
            if name != own:
                if name not in self._known:
                    [self._known[name]] = probe([name], self._resources)
                return self._known[name]
        return None

    def _solve(self, solver: Contender, workload: Workload) -> Reference:
        if solver.backend is None:
            obstacle = f"the reference, {solver.name}, is unavailable: {solver.obstacle}"
            return Reference(None, {}, obstacle)
        identity = (workload.algorithm.name, solver.name, solver.backend.version)
        folders = {s: workload.stored.derived("reference", identity, s) for s in workload.sources}
        files = {s: folder / _FILE for s, folder in folders.items() if cache.lookup(folder)}
        if len(files) == len(folders):
            return Reference(solver.name, files)

        self._observer.starting(f"{workload}: reference answers from {solver.name}")
        task = workload.task(solver, REFERENCE_TOLERANCE)
        try:
            with Worker(self._resources) as worker:
                worker.prepare(solver.setting, task, self._timeout)
                for source in folders.keys() - files.keys():
                    result = self._result(worker, workload, source)
                    cache.obtain(folders[source], partial(_save, result))
                    files[source] = folders[source] / _FILE
        except Failure as failure:
            obstacle = (
                f"the reference, {solver.name}, gave no answer ({failure.status}: {failure}). "
                "Name another with --reference"
            )
            return Reference(solver.name, files, obstacle)
        return Reference(solver.name, files)

    def _result(self, worker: Worker, workload: Workload, source: int | None) -> Vector:
        answer = worker.measure(source, 0, 1, self._timeout).answer
        result = workload.algorithm.whole(answer, workload.graph)
        is_rounded = answer.precision != "float64" or answer.digits is not None
        if result is None or is_rounded or answer.rule:
            raise Unsupported("a reference has to give the whole answer, in float64 and unrounded")
        verdict = workload.algorithm.judge(workload.question(source), answer, None)
        if verdict.status is Status.WRONG:
            raise Failure(verdict.detail)
        return result


def _save(result: Vector, folder: Path) -> None:
    np.save(folder / _FILE, result)
