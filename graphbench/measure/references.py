"""Reference answers: choosing the driver that gives them, checking them, and caching them.

Nothing is solved only to check it if a certificate will do, or an answer that was already checked.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from graphbench.algorithms import judging
from graphbench.algorithms.own import definition_of
from graphbench.algorithms.power_iteration import REFERENCE_TOLERANCE
from graphbench.answer import Answer, Vector
from graphbench.driver import Failure, Unsupported
from graphbench.driver.parameters import Setting
from graphbench.graph import cache
from graphbench.graph.canonical import mapped
from graphbench.inputs import benchmark_metadata
from graphbench.observer import Observer
from graphbench.schedule.round import Round
from graphbench.schedule.workload import Source, Workload
from graphbench.systems import registry
from graphbench.systems.finder import Systems
from graphbench.systems.system import System
from graphbench.text import joined
from graphbench.worker import supervisor
from graphbench.worker.supervisor import Worker

_FILE = "answer.npy"
_LEAST_TIMEOUT_SECONDS = 5  # so that a tight --timeout does not leave small cases unchecked
_VISITS_PER_BUILT_ARC = 16  # adding an arc to a library's graph costs about as much as these
_MOST_ARCS_KEPT = 10**6  # in an idle worker. Beside a larger graph, a new worker costs little
_PREFERRED = "networkx"  # wherever it is the first choice, it is asked even if a certificate exists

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


class References:
    """Finds each round's reference. Its answers are computed once, and then come from the cache."""

    def __init__(self, systems: Systems, observer: Observer) -> None:
        self._systems, self._observer = systems, observer
        self._known: WeakKeyDictionary[Workload, dict[str, Reference]] = WeakKeyDictionary()
        # By driver, the files of other drivers' answers that its timed runs have reproduced.
        self._confirmed: WeakKeyDictionary[Workload, dict[str, _Files]] = WeakKeyDictionary()
        # By source, the checksum of the result that has passed its certificate.
        self._certified: WeakKeyDictionary[Workload, dict[Source, str]] = WeakKeyDictionary()
        # These runs are not timed, so a worker may solve several workloads before it is closed.
        self._workers: dict[str, Worker] = {}

    def prepare(self, rounds: Sequence[Round]) -> None:
        """Compute the answers that these rounds will be checked against."""
        with closing(self):
            for round_ in rounds:
                if not (round_.obstacle or _is_left_to_certificate(round_)):
                    self._choose(round_, round_.system)

    def certify(self, round_: Round, source: Source, answer: Answer) -> Vector | None:
        """The answer's own result, if a certificate proves it right and no reference is wanted."""
        workload = round_.workload
        if not _is_left_to_certificate(round_):
            return None
        algorithm, case = workload.algorithm, workload.case(source)
        if not answer.is_exact or algorithm.malformation(case, answer):
            return None
        if (result := algorithm.whole(answer, case.graph)) is None:
            return None
        certified, checksum = self._certified.setdefault(workload, {}), cache.array_checksum(result)
        if certified.get(source) != checksum and algorithm.refute(case, result):
            return None
        certified[source] = checksum
        return result

    def confirm(self, round_: Round, source: Source, result: Vector, reference: Reference) -> None:
        """If a verified result equals the reference's exactly, that file is this driver's too.

        It can then check the reference's own driver, and nothing has to be solved for that.
        """
        if source in reference.files and np.array_equal(result, mapped(reference.files[source])):
            confirmed = self._confirmed.setdefault(round_.workload, {})
            confirmed.setdefault(round_.system.name, {})[source] = reference.files[source]

    def of(self, round_: Round) -> Reference:
        """The reference that checks this round's answers."""
        with closing(self):
            return self._choose(round_, round_.system)

    def others(self, round_: Round, reference: Reference) -> Iterator[Reference]:
        """The answers of drivers other than this reference, each computed when it is asked for."""
        for candidate in self._candidates(round_, round_.system):
            if candidate.setting.driver != _driver_of(reference.name):
                with closing(self):
                    other = self._answers(candidate, round_)
                if not other.obstacle:
                    yield other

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
        self._confirmed.pop(workload, None)

    def close(self) -> None:
        """End the workers, so that none is alive while something is timed."""
        while self._workers:
            _, worker = self._workers.popitem()
            worker.close()

    def _choose(self, round_: Round, checked: System) -> Reference:
        """The first candidate that has answers.

        One that the user named is passed over only if it is shown to be wrong.
        """
        if not round_.workload.algorithm.has_right_answer:
            return Reference("", obstacle="only a whole answer can be checked, and it gave none")
        passed_over: list[Reference] = []
        for candidate in self._candidates(round_, checked):
            reference = self._answers(candidate, round_)
            is_named = candidate.setting.driver == _driver_of(round_.plan.reference or "")
            if is_named and not reference.obstacle:
                self._cross_check(reference, candidate, round_)
            if not reference.obstacle or (is_named and not reference.is_discredited):
                causes = [r.obstacle for r in passed_over if r.is_discredited]
                if reference.is_definition and candidate.name == checked.name:
                    causes.append("its answer is the definition, so it is checked only by itself")
                return replace(reference, remark=joined(*causes))
            passed_over.append(reference)
        if not passed_over:
            obstacle = "no other driver here can check it. Name one with --reference"
            return Reference("", obstacle=obstacle)
        return next((r for r in passed_over if r.is_discredited), passed_over[0])

    def _cross_check(self, named: Reference, system: System, round_: Round) -> None:
        """A reference that is also measured must pass its own check before it checks others."""
        workload, settings = round_.workload, round_.plan.settings
        is_measured = not settings or any(s.unversioned == system.family for s in settings)
        has_been_checked = named.is_beyond_dispute or workload.algorithm.has_certificate
        if named.is_cross_checked or has_been_checked or not is_measured:
            return
        named.is_cross_checked = True
        other = self._choose(round_, system)
        for source in other.files:
            case = workload.case(source)
            if not workload.algorithm.agree(case, named.result(source), other.result(source)):
                self.discredit(round_, named, f"its own answer differs from that of {other.name}")
                return

    def _candidates(self, round_: Round, checked: System) -> Iterator[System]:
        """The systems that could be the reference, the best first.

        No driver checks itself, except the one whose answer defines a problem of the user's own.
        """
        plan, definition = round_.plan, definition_of(round_.workload.algorithm)
        offered = [] if definition else _offered(round_.workload)
        # After the first choice, a driver that has already given its answers saves solving again.
        confirmed = self._confirmed.get(round_.workload, {})
        offered[1:] = sorted(offered[1:], key=lambda name: name not in confirmed)
        names = [
            name
            for name in (plan.reference, *offered)
            if name and Setting.parse(name).unversioned != checked.family
        ]
        for name in [*names, definition.reference] if definition else names:
            [candidate] = self._systems.named(plan, [name])
            if not candidate.refusal(round_.workload.algorithm):
                yield candidate

    def _answers(self, system: System, round_: Round) -> Reference:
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
            reference.files |= self._confirmed.get(workload, {}).get(system.name, {})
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


def _offered(workload: Workload) -> list[str]:
    """The drivers that offer to check it, ranked as for a graph that takes as much work to build.

    One that declines the work but not the graph comes last, since it may still settle a dispute.
    """
    size = workload.facts.vertices + workload.facts.arcs
    work = max(size, workload.arc_visits // _VISITS_PER_BUILT_ARC)
    return list(dict.fromkeys([*registry.references(work), *registry.references(size)]))


def _is_left_to_certificate(round_: Round) -> bool:
    """Whether a reference is asked only for an answer that the certificate does not pass.

    A program is not, since it often reveals only a part of its answer.
    """
    workload = round_.workload
    if round_.plan.reference or workload.published or round_.system.traits.is_process:
        return False
    is_exact = workload.algorithm.has_exact_certificate(workload.graph)
    return is_exact and _offered(workload)[:1] != [_PREFERRED]


def _driver_of(setting: str) -> str:
    return setting.partition(":")[0]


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
