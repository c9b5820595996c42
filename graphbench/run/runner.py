"""The order of a run: graph by graph, references first, then rounds of interleaved drivers."""

from __future__ import annotations

import functools
from collections import deque
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from graphbench import algorithms
from graphbench.driver import Failure, Unavailable, Unsupported, registry
from graphbench.driver.registry import Origin
from graphbench.driver.table import Table
from graphbench.errors import unknown
from graphbench.results.machine import usable_cores
from graphbench.results.record import Record
from graphbench.results.store import Store
from graphbench.run import answers, graphs
from graphbench.run.contenders import Contender, probe
from graphbench.run.exclusion import machine_to_ourselves
from graphbench.run.observer import Observer
from graphbench.run.plan import DEFAULT_GRAPH, Plan
from graphbench.run.recording import Provenance, judged
from graphbench.run.references import Reference, References
from graphbench.run.supervisor import Resources, Workers
from graphbench.run.workload import Workload
from graphbench.text import counted, split_commas


def execute(plan: Plan, store: Store | None, observer: Observer) -> list[Record]:
    """Run the plan. All of it is validated first, and each record is stored as it appears."""
    names = split_commas(plan.algorithms) or list(algorithms.ALGORITHMS)
    chosen = list(dict.fromkeys(map(algorithms.named, names)))
    resources = Resources(int(plan.threads or usable_cores()), plan.device)
    origins = registry.origins(plan.config)
    workers = Workers(resources, reuse=plan.reuses_workers)

    with machine_to_ourselves(observer), closing(workers):
        observer.starting("looking for drivers")
        contenders, reference = _contenders(plan, origins, resources, observer)
        loaded = graphs.load_all(plan.graphs or [DEFAULT_GRAPH], plan.undirected, observer)
        workloads = deque(Workload.of(graph, each, plan) for graph in loaded for each in chosen)
        _announce(workloads, plan, observer)
        if plan.answers:
            answers.make_folder(plan.answers)
        if store:
            store.require_writable()
        observer.planned(sum(len(w.sources) for w in workloads) * len(contenders) * plan.rounds)

        command = plan.command(
            [each.name for each in contenders], [each.name for each in chosen], resources.threads
        )
        provenance = Provenance(plan.label, command, resources.threads)
        known = {each.name: each for each in contenders}
        find = functools.cache(lambda name: known.get(name) or probe([name], origins, resources)[0])
        references = References(reference, find, resources, plan.timeout, observer)
        run = _Run(plan, workers, provenance, store, observer, [])
        while workloads:  # a graph at a time, letting go of its memory maps afterwards
            of_graph = [workloads.popleft() for _ in chosen]
            expected = references.prepare(contenders, of_graph)
            for workload in of_graph:
                run.workload(workload, contenders, expected)
        return run.records


@dataclass(frozen=True)
class _Run:
    plan: Plan
    workers: Workers
    provenance: Provenance
    store: Store | None
    observer: Observer
    records: list[Record]

    def workload(
        self,
        workload: Workload,
        contenders: Sequence[Contender],
        references: dict[tuple[Workload, str], Reference],
    ) -> None:
        order = deque(contenders)
        for number in range(1, self.plan.rounds + 1):
            for contender in order:
                pending = deque(workload.sources)
                if not contender.backend:
                    self._fail_all(
                        workload, contender, pending, number, Unavailable(contender.obstacle)
                    )
                elif workload.obstacle:
                    self._fail_all(
                        workload, contender, pending, number, Unsupported(workload.obstacle)
                    )
                while pending:
                    reference = references[workload, contender.name]
                    self._use_a_worker(workload, contender, pending, number, reference)
            order.rotate(-1)  # so that no driver always follows the same one

    def _use_a_worker(
        self,
        workload: Workload,
        contender: Contender,
        pending: deque[int | None],
        round_number: int,
        reference: Reference,
    ) -> None:
        """Take sources from `pending` until none is left, or one costs the worker its life."""
        plan, task = self.plan, workload.task(contender)
        of_rounds = f", round {round_number} of {plan.rounds}" if plan.rounds > 1 else ""
        self.observer.starting(f"{workload}: {contender.name}{of_rounds}")
        with self.workers.one() as worker:
            try:
                contender.start(worker, task.algorithm)
                build_ms = worker.prepare(task, plan.timeout)
            except Failure as failure:  # it would be the same for every source
                self._fail_all(workload, contender, pending, round_number, failure)
            while pending:
                source = pending.popleft()
                record = self.provenance.begin(workload, contender, source, round_number)
                record = replace(record, build_ms=build_ms)
                try:
                    measurement = worker.measure(source, plan.warmup, plan.runs, plan.timeout)
                except Failure as failure:
                    self._keep(replace(record, status=failure.status, detail=str(failure)))
                    return
                self._keep(judged(record, workload, source, measurement, reference))
                if plan.answers:
                    answers.write(plan.answers, record, measurement.answer, workload.loaded.ids)

    def _fail_all(
        self,
        workload: Workload,
        contender: Contender,
        pending: deque[int | None],
        round_number: int,
        failure: Failure,
    ) -> None:
        while pending:
            record = self.provenance.begin(workload, contender, pending.popleft(), round_number)
            self._keep(replace(record, status=failure.status, detail=str(failure)))

    def _keep(self, record: Record) -> None:
        if self.store:
            self.store.add([record])
        self.records.append(record)
        self.observer.finished(record)


def _contenders(
    plan: Plan, origins: dict[str, Origin], resources: Resources, observer: Observer
) -> tuple[list[Contender], Contender | None]:
    """The settings to measure, and the reference if one is named."""
    named = split_commas(plan.drivers)
    installed = [name for name, origin in origins.items() if not isinstance(origin, Table)]
    wanted = [*(named or installed), *([plan.reference] if plan.reference else [])]
    found = probe(wanted, origins, resources)
    reference = found.pop() if plan.reference else None
    if reference and not reference.backend:
        raise Unavailable(f"the reference, {reference.name}, is unavailable: {reference.obstacle}.")
    if not named and (missing := [each.name for each in found if not each.backend]):
        observer.note(f"Not available here: {', '.join(missing)}. `graphbench drivers` says why.")
    usable = {each.name: each for each in found if named or each.backend}
    baselines = [*usable, *(each.setting.driver for each in usable.values())]
    if plan.baseline and plan.baseline not in baselines:
        raise unknown("baseline", plan.baseline, dict.fromkeys(baselines))
    return list(usable.values()), reference


def _announce(workloads: Sequence[Workload], plan: Plan, observer: Observer) -> None:
    """Say where the problem is not quite what was asked for."""
    notes = []
    for workload in workloads:
        name, count = workload.loaded.name, len(workload.sources)
        if workload.weights == "random" and plan.weights != "random":
            notes.append(f"{name} has no weights, so sssp uses seeded integers from 1 to 255.")
        if workload.algorithm.takes_source and count < (plan.sources or 1):
            notes.append(f"{name} has only {counted(count, 'vertex', 'vertices')} to start from.")
    for note in dict.fromkeys(notes):
        observer.note(note)
