"""Having a driver compute reference answers, checking them, and keeping them in the cache."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from graphbench.algorithms import judging
from graphbench.algorithms.own import definition_of
from graphbench.algorithms.power_iteration import REFERENCE_TOLERANCE
from graphbench.answer import Vector
from graphbench.driver import Failure, Unsupported
from graphbench.graph import cache
from graphbench.graph.canonical import mapped
from graphbench.inputs import benchmark_metadata
from graphbench.observer import Observer
from graphbench.schedule.round import Round
from graphbench.schedule.workload import Source, Workload
from graphbench.systems.finder import Systems
from graphbench.systems.system import System
from graphbench.worker import supervisor
from graphbench.worker.supervisor import Worker

_FILE = "answer.npy"
_LEAST_TIMEOUT_SECONDS = 5  # so that a tight --timeout does not leave small cases unchecked
_MOST_ARCS_KEPT = 10**6  # in an idle worker. Beside a larger graph, a new worker costs little

_Files = dict[Source, Path]


@dataclass(eq=False)
class Reference:
    """A driver's answers to one workload. `obstacle` says why any are missing."""

    name: str
    files: _Files = field(default_factory=dict)
    obstacle: str = ""
    is_discredited: bool = False
    is_published: bool = False  # it has reproduced the dataset's published output
    is_definition: bool = False  # a problem of the user's own names it as its reference
    is_cross_checked: bool = False  # the user named it, and it was compared with another
    remark: str = ""  # why the references that would have come first were discredited

    @property
    def title(self) -> str:
        return f"{self.name} and the published output" if self.is_published else self.name

    @property
    def is_beyond_dispute(self) -> bool:
        return self.is_published or self.is_definition

    def expected(self, source: Source) -> Vector | None:
        return self.result(source) if source in self.files else None

    def result(self, source: Source) -> Vector:
        """Like `expected`, for a source whose answer is known to be there."""
        saved = mapped(self.files[source])
        return saved.astype(np.float64) if saved.dtype == np.float32 else saved


class ReferenceAnswers:
    """A driver's answers to a workload are computed once, and then come from the cache."""

    def __init__(self, systems: Systems, observer: Observer) -> None:
        self._systems, self._observer = systems, observer
        self._known: WeakKeyDictionary[Workload, dict[str, Reference]] = WeakKeyDictionary()
        # By driver, the files of other drivers' answers that its timed runs have reproduced.
        self.confirmed: WeakKeyDictionary[Workload, dict[str, _Files]] = WeakKeyDictionary()
        # These runs are not timed, so a worker may solve several workloads before it is closed.
        self._workers: dict[str, Worker] = {}

    def of(self, system: System, round_: Round) -> Reference:
        """The system's answers to the round's workload, computing those that are not cached."""
        workload = round_.workload
        known = self._known.setdefault(workload, {})
        if system.name in known:
            return known[system.name]
        reference = known[system.name] = Reference(system.name)
        if definition := definition_of(workload.algorithm):
            [defining] = self._systems.named(round_.plan, [definition.reference])
            reference.is_definition = defining.name == system.name
        try:
            if fault := system.fault(workload.algorithm.name):
                raise Unsupported(fault)
            reference.files |= self.confirmed.get(workload, {}).get(system.name, {})
            for source in workload.sources:
                if entry := cache.lookup(_folder(system, workload, source)):
                    reference.files[source] = entry.folder / _FILE
            if len(reference.files) < len(workload.sources):
                self._solve(system, round_, reference)
        except Failure as failure:
            self.close()  # one that was too slow is still at work
            reference.obstacle = (
                f"the reference, {system.name}, gave no answer ({failure}). "
                "Name another with --reference"
            )
        if workload.facts.arcs > _MOST_ARCS_KEPT:
            self.close()
        if workload.published and not reference.obstacle:
            self._check_against_published(workload.published, round_, reference)
        return reference

    def confirm(self, round_: Round, source: Source, result: Vector, reference: Reference) -> None:
        """If a verified result equals the reference's exactly, that file is this driver's too.

        It can then check the reference's own driver, and nothing has to be solved for that.
        """
        if source in reference.files and np.array_equal(result, mapped(reference.files[source])):
            confirmed = self.confirmed.setdefault(round_.workload, {})
            confirmed.setdefault(round_.system.name, {})[source] = reference.files[source]

    def discredit(self, round_: Round, reference: Reference, cause: str) -> None:
        """Stop using this reference for the round's workload, and tell the user why."""
        known = self._known[round_.workload][reference.name]  # the argument may be a copy
        known.files, known.is_discredited = {}, True
        known.obstacle = f"{known.name} cannot be the reference: {cause}"
        self._observer.once(f"For {round_.workload}, {known.obstacle}.")

    def is_intact(self, workload: Workload) -> bool:
        """Whether the cache still has every answer that was found for the workload."""
        known = self._known.get(workload, {}).values()
        return all(file.exists() for reference in known for file in reference.files.values())

    def forget(self, workload: Workload) -> None:
        self._known.pop(workload, None)
        self.confirmed.pop(workload, None)

    def close(self) -> None:
        """End the workers, so that none is alive while something is timed."""
        while self._workers:
            _, worker = self._workers.popitem()
            worker.close()

    def _solve(self, system: System, round_: Round, reference: Reference) -> None:
        """Compute the missing answers. Each is cached only after it has passed its own checks."""
        workload, algorithm = round_.workload, round_.workload.algorithm
        timeout = max(round_.plan.timeout, _LEAST_TIMEOUT_SECONDS)
        worker = self._worker(system, round_)
        self._observer.starting(f"{workload}: reference answers from {system.name}")
        wait_until_started = worker.start(system, algorithm.name)
        wait_until_started()
        worker.prepare(workload.packed_for(system, REFERENCE_TOLERANCE), timeout)
        for source in [s for s in workload.sources if s not in reference.files]:
            answer = worker.measure(source, 0, 1, timeout).answer
            result, flaw = judging.as_reference(algorithm, workload.case(source), answer)
            if flaw:
                self.discredit(round_, reference, f"its own answer fails a check ({flaw})")
                return
            if result is None:
                raise Unsupported("a reference has to give the whole answer, in float64, unrounded")
            entry = cache.obtain(_folder(system, workload, source), partial(_save, result))
            reference.files[source] = entry.folder / _FILE

    def _check_against_published(self, output: Path, round_: Round, reference: Reference) -> None:
        workload = round_.workload
        [source] = workload.sources
        case, result = workload.case(source), reference.result(source)
        if difference := benchmark_metadata.departure(output, workload.algorithm, case, result):
            cause = f"it differs from the published {output.name} ({difference})"
            self.discredit(round_, reference, cause)
        else:
            reference.is_published = True

    def _worker(self, system: System, round_: Round) -> Worker:
        if worker := self._workers.get(system.name):
            if worker.is_sound:
                return worker
            worker.close()
        resources = replace(round_.plan.resources, memory_limit=None)
        self._workers[system.name] = supervisor.Worker(
            self._systems.servers, resources, system.origin, round_.workload.algorithm.name
        )
        return self._workers[system.name]


def _folder(system: System, workload: Workload, source: Source) -> Path:
    assert system.backend is not None
    version = system.backend.version, dict(system.backend.libraries)
    definition = definition_of(workload.algorithm)
    problem = (
        definition.digest if definition else str(workload.algorithm),
        workload.pivots or source,
    )
    return workload.stored.derived("checked", *problem, system.name, version)


def _save(result: Vector, folder: Path) -> None:
    """Depths, labels and most distances fit in half the space, without loss."""
    with np.errstate(over="ignore"):
        narrow = result.astype(np.float32)
    is_lossless = result.dtype == np.float64 and np.array_equal(narrow, result)
    np.save(folder / _FILE, narrow if is_lossless else result)
