"""Reference answers: which driver gives them, and keeping them so that each is computed once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from graphbench.algorithms.answer import Vector
from graphbench.algorithms.pagerank import REFERENCE_TOLERANCE
from graphbench.driver import Failure, Unsupported, registry
from graphbench.driver.system import System
from graphbench.graph import cache
from graphbench.graph.stored import mapped
from graphbench.plan.observer import Observer
from graphbench.plan.rounds import Round
from graphbench.plan.systems import Systems
from graphbench.plan.workload import Source, Workload
from graphbench.status import Status
from graphbench.worker.supervisor import Worker

_FILE = "answer.npy"
_LEAST_TIMEOUT_SECONDS = 3600  # --timeout is meant for the drivers under test


@dataclass(eq=False)
class Reference:
    """A driver's answers to one workload. `obstacle` says why any are missing."""

    name: str
    files: dict[Source, Path] = field(default_factory=dict)
    obstacle: str = ""

    def expected(self, source: Source) -> Vector | None:
        return mapped(self.files[source]) if source in self.files else None


class References:
    def __init__(self, systems: Systems, observer: Observer) -> None:
        self._systems, self._observer = systems, observer
        self._found: WeakKeyDictionary[Workload, dict[str, Reference]] = WeakKeyDictionary()

    def of(self, each: Round, system: System) -> Reference:
        if solver := next(self._solvers(each, system), None):
            return self._found[each.workload][solver.name]
        return Reference(
            "", obstacle="no other driver here can check it. Name one with --reference"
        )

    def prepare(self, rounds: Sequence[Round]) -> None:
        wanted: dict[str, list[tuple[System, Round]]] = defaultdict(list)
        for each in (each for each in rounds if not each.workload.obstacle):
            found = self._found.setdefault(each.workload, {})
            for system in (system for system in each.systems if system.backend):
                if (solver := next(self._solvers(each, system), None)) and solver.name not in found:
                    kept = found[solver.name] = _cached(solver, each.workload)
                    if len(kept.files) < len(each.workload.sources) and not kept.obstacle:
                        wanted[solver.name].append((solver, each))
        for pending in wanted.values():
            while pending:  # these runs are not timed, so one worker does all that it can
                resources = replace(pending[0][1].plan.resources, memory_limit=None)
                with closing(self._systems.start_worker(resources)) as worker:
                    while pending and worker.is_sound:
                        self._solve(worker, *pending.pop(0))

    def _solvers(self, each: Round, system: System) -> Iterator[System]:
        """Those that could check the system, the best first. It is never its own reference."""
        plan, facts = each.plan, each.workload.facts
        for name in filter(
            None, [plan.reference, *registry.references(facts.vertices + facts.arcs)]
        ):
            if name.partition(":")[0] != system.setting.driver:
                [solver] = self._systems.named(plan, [name])
                if solver.backend and each.workload.algorithm.name in solver.traits.algorithms:
                    yield solver

    def _solve(self, worker: Worker, solver: System, each: Round) -> None:
        workload, timeout = each.workload, max(each.plan.timeout, _LEAST_TIMEOUT_SECONDS)
        algorithm, into = workload.algorithm, self._found[workload][solver.name]
        self._observer.starting(f"{workload}: reference answers from {solver.name}")
        try:
            worker.start(solver, algorithm.name)()
            worker.prepare(workload.task(solver, REFERENCE_TOLERANCE), timeout)
            for source in (each for each in workload.sources if each not in into.files):
                answer = worker.measure(source, 0, 1, timeout).answer
                result = algorithm.whole(answer, workload.graph)
                if result is None or not answer.is_exact:
                    raise Unsupported(
                        "a reference has to give the whole answer, in float64, unrounded"
                    )
                verdict = algorithm.judge(workload.question(source), answer, None)
                if verdict.status is Status.WRONG:
                    raise Unsupported(f"its own is wrong: {verdict.detail}")
                entry = cache.obtain(_folder(solver, workload, source), partial(_save, result))
                into.files[source] = entry.folder / _FILE
        except Failure as failure:
            into.obstacle = _useless(solver, str(failure))


def _cached(solver: System, workload: Workload) -> Reference:
    if fault := solver.fault(workload.algorithm.name):
        return Reference(solver.name, obstacle=_useless(solver, fault))
    entries = {each: cache.lookup(_folder(solver, workload, each)) for each in workload.sources}
    return Reference(
        solver.name, {s: entry.folder / _FILE for s, entry in entries.items() if entry}
    )


def _useless(solver: System, cause: str) -> str:
    return f"the reference, {solver.name}, gave no answer ({cause}). Name another with --reference"


def _folder(solver: System, workload: Workload, source: Source) -> Path:
    assert solver.backend is not None
    version = solver.backend.version, dict(solver.backend.libraries)
    return workload.stored.derived(
        "reference", str(workload.algorithm), source, solver.name, version
    )


def _save(result: Vector, folder: Path) -> None:
    np.save(folder / _FILE, result)
