"""The order of a run: graph by graph, references first, then rounds of interleaved drivers."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace

from graphbench.driver import Failure, Unavailable, Unsupported
from graphbench.results.record import Record
from graphbench.results.store import Store
from graphbench.run import answers, resuming
from graphbench.run.assignments import Assignment, assign
from graphbench.run.ledger import Ledger, Turn
from graphbench.run.machine_lock import machine_to_ourselves
from graphbench.run.observer import Observer
from graphbench.run.outline import Rosters, outline, rosters
from graphbench.run.plan import Plan
from graphbench.run.recording import Provenance, Session, failed, judged
from graphbench.run.references import Reference, References
from graphbench.run.supervisor import Workers
from graphbench.run.workload import Workload


def execute(
    plans: Sequence[Plan], store: Store | None, observer: Observer, *, resume: bool = False
) -> list[Record]:
    """Run the plans. All of them are validated first, and each record is stored as it appears."""
    records = []

    def keep(record: Record) -> None:
        if store:
            store.add([record])
        records.append(record)
        observer.finished(record)

    with machine_to_ourselves(observer):
        roster_for = rosters()
        entries = outline(plans, roster_for, observer)
        ledger = Ledger(resuming.stored(store) if resume and store else ())
        assignments = deque(assign(entries, ledger, observer))
        for folder in {plan.answers for plan in plans if plan.answers}:
            answers.make_folder(folder)
        if store:
            store.require_writable()
        session = resuming.continued(Session(), ledger, observer)
        perform(assignments, roster_for, session, keep, observer)
    return records


def perform(
    assignments: deque[Assignment],
    roster_for: Rosters,
    session: Session,
    keep: Callable[[Record], None],
    observer: Observer,
) -> None:
    """Empty the queue a graph at a time, letting go of its memory maps afterwards."""
    observer.planned(
        sum(each.cases for each in assignments),
        sum(each.cases * each.workload.loaded.stored.open().arcs for each in assignments),
    )
    while assignments:
        plan = assignments[0].plan
        references = References.of(plan, roster_for(plan.config, plan.device), observer)
        with closing(Workers(plan.resources, reuse=plan.reuses_workers)) as workers:
            while assignments and assignments[0].plan is plan:
                of_graph = list(_take_one_graph(assignments))
                expected = references.prepare(
                    (each.workload, turn.contender) for each in of_graph for turn in each.turns
                )
                for each in of_graph:
                    session.conditions.check(plan.device, observer)
                    provenance = Provenance.of(plan, each.command, session)
                    bench = Bench(plan, each.workload, workers, provenance, keep)
                    for turn in each.turns:
                        observer.starting(_step(each, turn))
                        bench.take(turn, expected.get((each.workload, turn.contender.name)))


@dataclass(frozen=True)
class Bench:
    """Gives every case of a turn a record, whatever becomes of it."""

    plan: Plan
    workload: Workload
    workers: Workers
    provenance: Provenance
    keep: Callable[[Record], None]
    timeout_of_runs: float | None = None  # if not the plan's, which then covers only the build

    def take(self, turn: Turn, reference: Reference | None) -> None:
        pending = deque(turn.sources)
        if not turn.contender.backend:
            self._fail_all(turn, pending, Unavailable(turn.contender.obstacle))
        elif self.workload.obstacle:
            self._fail_all(turn, pending, Unsupported(self.workload.obstacle))
        while pending:
            assert reference is not None
            self._use_a_worker(turn, pending, reference)

    def _use_a_worker(self, turn: Turn, pending: deque[int | None], reference: Reference) -> None:
        """Take sources from `pending` until none is left, or one costs the worker its life."""
        plan, workload, contender = self.plan, self.workload, turn.contender
        task, timeout = workload.task(contender), self.timeout_of_runs or plan.timeout
        with self.workers.one() as worker:
            try:
                contender.start(worker, task.algorithm)
                build_ms = worker.prepare(task, plan.timeout)
            except Failure as failure:  # it would be the same for every source
                self._fail_all(turn, pending, failure)
            while pending:
                source = pending.popleft()
                record = self.provenance.begin(workload, contender, source, turn.round)
                record, start = replace(record, build_ms=build_ms), time.monotonic()
                try:
                    measurement = worker.measure(source, plan.warmup, plan.runs, timeout)
                except Failure as failure:
                    self.keep(failed(record, failure))
                    return
                record = self.provenance.end(record, time.monotonic() - start)
                self.keep(judged(record, workload, source, measurement, reference))
                if plan.answers:
                    answers.write(plan.answers, record, measurement.answer, workload.loaded.ids)

    def _fail_all(self, turn: Turn, pending: deque[int | None], failure: Failure) -> None:
        while pending:
            source = pending.popleft()
            begun = self.provenance.begin(self.workload, turn.contender, source, turn.round)
            self.keep(failed(begun, failure))


def _step(assignment: Assignment, turn: Turn) -> str:
    step, rounds = f"{assignment.workload}: {turn.contender.name}", assignment.plan.rounds
    return f"{step}, round {turn.round} of {rounds}" if rounds > 1 else step


def _take_one_graph(assignments: deque[Assignment]) -> Iterator[Assignment]:
    plan, graph = assignments[0].plan, assignments[0].workload.loaded
    while assignments and assignments[0].plan is plan and assignments[0].workload.loaded is graph:
        yield assignments.popleft()
