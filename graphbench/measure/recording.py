"""Turning what a worker gave, or failed to give, into a record with a verdict."""

from __future__ import annotations

import uuid
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from graphbench.algorithms.pagerank import is_looser
from graphbench.driver import Answer, Failure, Measurement
from graphbench.measure.conditions import Conditions
from graphbench.measure.references import Reference
from graphbench.measure.side import Side
from graphbench.plan.rounds import planned_on
from graphbench.plan.workload import Source, Workload
from graphbench.results.machine import this_machine
from graphbench.results.record import Machine, Record
from graphbench.status import Status


def new_id() -> str:
    return uuid.uuid4().hex


@dataclass(frozen=True)
class Session:
    """One command's measuring on one machine."""

    made_by: str = "run"
    run: str = field(default_factory=new_id)
    machine: Machine = field(default_factory=this_machine)
    job: str | None = None
    conditions: Conditions = field(default_factory=Conditions)

    def begin(self, side: Side, source: Source) -> Record:
        """The record of a case that is about to run."""
        return replace(
            planned_on(side.workload, side.round.plan, side.system),
            source=side.workload.id_of(source),
            source_rule=side.workload.source_rule,
            build_ms=side.build_ms,
            id=new_id(),
            run=self.run,
            round=side.round.number,
            started_at=datetime.now(UTC).isoformat(timespec="microseconds"),
            machine=self.machine,
            made_by=self.made_by,
            busy_cores=self.conditions.busy_cores,
            gpu=self.conditions.gpu(side.round.plan.device),
            job=self.job,
        )

    def extend(self, record: Record, measurement: Measurement) -> Record:
        """Add a turn. The GPU is read again, since its clocks are idle ones until it has worked."""
        return replace(
            record,
            warmup_ms=[*record.warmup_ms, *map(float, measurement.warmup_ms)],
            times_ms=[*record.times_ms, *map(float, measurement.times_ms)],
            peak_memory_bytes=measurement.peak_memory_bytes,
            device_memory_bytes=measurement.device_memory_bytes,
            clock=measurement.clock,
            cold=measurement.cold,
            notes=list(dict.fromkeys([*record.notes, *measurement.notes])),
            gpu=record.gpu if record.times_ms else self.conditions.gpu(record.protocol.device),
        )


def failed(record: Record, failure: Failure, fault: str) -> Record:
    detail = _joined(str(failure), fault)
    return replace(record, status=failure.status, detail=detail, warmup_ms=[], times_ms=[])


def judged(
    record: Record,
    workload: Workload,
    source: Source,
    answer: Answer,
    reference: Reference,
    fault: str = "",
) -> Record:
    """`fault` is what a probe has shown of the build, which is then right only by chance."""
    algorithm, expected = workload.algorithm, reference.expected(source)
    verdict = algorithm.judge(workload.question(source), answer, expected)
    result = algorithm.whole(answer, workload.graph)
    detail, checked_by = verdict.detail, reference.name if expected is not None else None
    if verdict.status is Status.UNCHECKED:
        detail, checked_by = detail or reference.obstacle, None
    if fault and verdict.status is not Status.WRONG:
        detail = "no difference shows on this graph"
    return replace(
        record,
        status=Status.WRONG if fault else verdict.status,
        detail=_joined(detail, fault),
        reference="graphbench" if verdict.is_variant else checked_by,
        answer=None if result is None else algorithm.summarize(result),
        edges=algorithm.edges_done(workload.graph, result if expected is None else expected),
        stopping_rule=", and ".join(str(each) for each in (answer.solver, answer.rule) if each)
        or None,
        comparable=record.comparable and not (answer.rule and is_looser(answer.rule)),
    )


def _joined(*findings: str) -> str:
    return "; ".join(filter(None, findings))
