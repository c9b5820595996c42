"""Reference answers: which driver gives them, and keeping them so that each is computed once."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import numpy as np

from graphbench.algorithms.answer import Vector
from graphbench.algorithms.pagerank import REFERENCE_TOLERANCE
from graphbench.driver import Failure, Unsupported
from graphbench.graph import cache
from graphbench.graph.stored import mapped
from graphbench.run.contenders import Contender, Roster
from graphbench.run.observer import Observer
from graphbench.run.plan import Plan
from graphbench.run.supervisor import Resources, Worker
from graphbench.run.workload import Workload
from graphbench.status import Status

NETWORKX_LIMIT = 250_000  # vertices plus arcs; past it, NetworkX takes longer than compiling

_FILE = "answer.npy"
_LEAST_TIMEOUT_SECONDS = 3600  # --timeout is meant for the drivers under test


@dataclass(eq=False)
class Reference:
    """A driver's answers to one workload. `obstacle` says why any are missing."""

    name: str
    files: dict[int | None, Path] = field(default_factory=dict)
    obstacle: str = ""

    def expected(self, source: int | None) -> Vector | None:
        return mapped(self.files[source]) if source in self.files else None


@dataclass(frozen=True)
class References:
    named: Contender | None
    find: Callable[[str], Contender]
    resources: Resources
    timeout: float
    observer: Observer

    @classmethod
    def of(cls, plan: Plan, roster: Roster, observer: Observer) -> References:
        named = roster.reference(plan.reference) if plan.reference else None
        unlimited = replace(plan.resources, memory_limit=None)
        return cls(named, roster.one, unlimited, plan.timeout, observer)

    def prepare(
        self, cases: Iterable[tuple[Workload, Contender]]
    ) -> dict[tuple[Workload, str], Reference]:
        """A reference for each workload and contender's name, ready before any of them is timed."""
        solvers: dict[str, Contender] = {}
        wanted: dict[str, dict[Workload, Reference]] = defaultdict(dict)
        references = {}
        for workload, contender in cases:
            if contender.backend and not workload.obstacle:
                solver = self._choose(contender, workload)
                solvers[solver.name] = solver
                shared = wanted[solver.name].setdefault(workload, Reference(solver.name))
                references[workload, contender.name] = shared
        for name, of_solver in wanted.items():
            self._fill(solvers[name], of_solver)
        return references

    def _choose(self, contender: Contender, workload: Workload) -> Contender:
        own = contender.setting.driver
        if self.named and self.named.setting.driver != own:
            return self.named
        is_small = workload.graph.vertices + workload.graph.arcs <= NETWORKX_LIMIT
        first, second = "networkx" if is_small else "native", "scipy"
        if own == second or (own != first and self.find(first).backend):
            return self.find(first)
        return self.find(second)

    def _fill(self, solver: Contender, references: dict[Workload, Reference]) -> None:
        pending: deque[Workload] = deque()
        for workload, reference in references.items():
            if solver.backend is None:
                reference.obstacle = (
                    f"the reference, {solver.name}, is unavailable: {solver.obstacle}"
                )
                continue
            for source in workload.sources:
                if entry := cache.lookup(_folder(solver, workload, source)):
                    reference.files[source] = entry.folder / _FILE
            if len(reference.files) < len(workload.sources):
                pending.append(workload)

        while pending:  # these runs are not timed, so one worker does all that it can
            with Worker(self.resources) as worker:
                try:
                    while pending:
                        workload = pending.popleft()
                        self._solve(worker, solver, workload, references[workload])
                except Failure as failure:
                    references[workload].obstacle = (
                        f"the reference, {solver.name}, gave no answer ({failure.status}: "
                        f"{failure}). Name another with --reference"
                    )

    def _solve(
        self, worker: Worker, solver: Contender, workload: Workload, into: Reference
    ) -> None:
        self.observer.starting(f"{workload}: reference answers from {solver.name}")
        algorithm, timeout = workload.algorithm, max(self.timeout, _LEAST_TIMEOUT_SECONDS)
        solver.start(worker, algorithm.name)
        worker.prepare(workload.task(solver, REFERENCE_TOLERANCE), timeout)
        for source in (each for each in workload.sources if each not in into.files):
            answer = worker.measure(source, 0, 1, timeout).answer
            result = algorithm.whole(answer, workload.graph)
            if result is None or not answer.is_exact:
                raise Unsupported("a reference has to give the whole answer, in float64, unrounded")
            verdict = algorithm.judge(workload.question(source), answer, None)
            if verdict.status is Status.WRONG:
                raise Failure(verdict.detail)
            entry = cache.obtain(_folder(solver, workload, source), partial(_save, result))
            into.files[source] = entry.folder / _FILE


def _folder(solver: Contender, workload: Workload, source: int | None) -> Path:
    assert solver.backend is not None
    version = solver.backend.version, dict(solver.backend.libraries)
    return workload.stored.derived(
        "reference", workload.algorithm.name, source, solver.name, version
    )


def _save(result: Vector, folder: Path) -> None:
    np.save(folder / _FILE, result)
