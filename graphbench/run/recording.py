"""Turning what a worker gave, or failed to give, into a record with a verdict."""

from __future__ import annotations

import uuid
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from graphbench.algorithms.pagerank import is_looser
from graphbench.driver import Failure, Measurement
from graphbench.results.machine import this_machine
from graphbench.results.record import EMULATED, GraphFacts, Machine, Protocol, Record
from graphbench.run.conditions import Conditions
from graphbench.run.contenders import Contender
from graphbench.run.plan import Plan
from graphbench.run.references import Reference
from graphbench.run.workload import Workload
from graphbench.status import Status


@dataclass(frozen=True)
class Session:
    """One command's measuring on one machine."""

    made_by: str = "run"
    run: str = field(default_factory=lambda: uuid.uuid4().hex)
    machine: Machine = field(default_factory=this_machine)
    job: str | None = None
    conditions: Conditions = field(default_factory=Conditions)


@dataclass(frozen=True)
class Provenance:
    """What all the records of one plan share."""

    label: str | None
    command: str | None
    threads: int
    protocol: Protocol
    session: Session

    @classmethod
    def of(cls, plan: Plan, command: str | None, session: Session) -> Provenance:
        return cls(plan.label, command, plan.resources.threads, plan.protocol, session)

    def begin(
        self, workload: Workload, contender: Contender, source: int | None, round_number: int
    ) -> Record:
        """The record of a case that is about to run."""
        loaded, backend = workload.loaded, contender.backend
        record = Record(
            driver=contender.setting.driver,
            params=dict(contender.setting.params),
            label=self.label,
            algorithm=workload.algorithm.name,
            source=None if source is None else loaded.ids[source],
            graph=GraphFacts(
                loaded.name,
                loaded.graph.vertices,
                loaded.graph.arcs,
                loaded.graph.directed,
                loaded.stored.fingerprint,
                loaded.cleaning.self_loops,
                loaded.cleaning.duplicates,
                loaded.origin,
                loaded.made_undirected,
            ),
            status=Status.UNCHECKED,
            id=uuid.uuid4().hex,
            run=self.session.run,
            round=round_number,
            started_at=datetime.now(UTC).isoformat(timespec="microseconds"),
            command=self.command,
            seed=workload.seed,
            weights=workload.weights,
            threads=self.threads,
            device=backend.device if backend else None,
            version=backend.version if backend else None,
            versions=contender.libraries,
            machine=self.session.machine,
            protocol=self.protocol,
            made_by=self.session.made_by,
            busy_cores=self.session.conditions.busy_cores,
            gpu=self.session.conditions.gpu(self.protocol.device),
            job=self.session.job,
            detail=contender.fault(workload.algorithm.name),
        )
        return replace(record, comparable=False, notes=[EMULATED]) if record.is_emulated else record

    def end(self, record: Record, elapsed_s: float) -> Record:
        """The GPU is read again, since its clocks are idle ones until it has worked."""
        gpu = self.session.conditions.gpu(self.protocol.device)
        return replace(record, elapsed_ms=round(elapsed_s * 1e3, 3), gpu=gpu)


def failed(record: Record, failure: Failure) -> Record:
    return replace(record, status=failure.status, detail=_joined(str(failure), record.detail))


def judged(
    record: Record,
    workload: Workload,
    source: int | None,
    measurement: Measurement,
    reference: Reference,
) -> Record:
    algorithm, answer = workload.algorithm, measurement.answer
    expected = reference.expected(source)
    verdict = algorithm.judge(workload.question(source), answer, expected)
    result = algorithm.whole(answer, workload.graph)
    detail, checked_by = verdict.detail, reference.name if expected is not None else None
    if verdict.status is Status.UNCHECKED:
        detail, checked_by = detail or reference.obstacle, None
    if record.detail and verdict.status is not Status.WRONG:  # a broken build is right by chance
        detail = "no difference shows on this graph"
    return replace(
        record,
        status=Status.WRONG if record.detail else verdict.status,
        detail=_joined(detail, record.detail),
        reference="graphbench" if verdict.is_variant else checked_by,
        warmup_ms=list(map(float, measurement.warmup_ms)),
        times_ms=list(map(float, measurement.times_ms)),
        answer=None if result is None else algorithm.summarize(result),
        edges=algorithm.edges_done(workload.graph, result if expected is None else expected),
        peak_memory_bytes=measurement.peak_memory_bytes,
        device_memory_bytes=measurement.device_memory_bytes,
        clock=measurement.clock,
        cold=measurement.cold,
        stopping_rule=", and ".join(str(each) for each in (answer.solver, answer.rule) if each)
        or None,
        comparable=record.comparable and not (answer.rule and is_looser(answer.rule)),
        notes=list(dict.fromkeys([*record.notes, *measurement.notes])),
    )


def _joined(*findings: str) -> str:
    return "; ".join(filter(None, findings))
