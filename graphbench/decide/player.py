"""One side of a pair: a live worker that takes short turns, with every answer checked."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from graphbench.algorithms.answer import Answer
from graphbench.driver import Failure, Measurement
from graphbench.graph import cache
from graphbench.results.record import Record
from graphbench.run.contenders import Contender
from graphbench.run.plan import Plan
from graphbench.run.recording import Provenance, failed, judged
from graphbench.run.references import Reference
from graphbench.run.supervisor import Worker
from graphbench.run.workload import Workload

Source = int | None


class Stopped(Exception):
    """A side gave no ranked time. Its last record says why."""


@dataclass(eq=False)
class Side:
    """What is known of the base, or of the variant, over all the pairs of one workload."""

    contender: Contender
    reference: Reference | None
    records: list[Record] = field(default_factory=list)
    longest_turn_s: dict[Source, float] = field(default_factory=dict)

    @property
    def is_program(self) -> bool:
        return self.contender.traits.is_process


@dataclass(eq=False)
class Player:
    side: Side
    workload: Workload
    plan: Plan
    provenance: Provenance
    pair: int
    records: dict[Source, Record] = field(default_factory=dict)
    turns_ms: dict[Source, list[float]] = field(default_factory=dict)
    _build_ms: float | None = None
    _passed: dict[Source, str] = field(default_factory=dict)

    def start(self, worker: Worker) -> None:
        self._worker = worker
        with self._recording_failure(self.workload.sources[0]):
            self.side.contender.start(worker, self.workload.algorithm.name)

    def prepare(self) -> None:
        task = self.workload.task(self.side.contender)
        with self._recording_failure(self.workload.sources[0]):
            self._build_ms = self._worker.prepare(task, self.plan.timeout)

    def take_turn(self, source: Source, runs: int, timeout: float) -> None:
        """A program is started anew for each turn, and so has a warm-up in each."""
        warmup = self.plan.warmup if self.side.is_program or source not in self.records else 0
        start = time.monotonic()
        with self._recording_failure(source):
            measurement = self._worker.measure(source, warmup, runs, timeout)
        longest = self.side.longest_turn_s
        longest[source] = max(time.monotonic() - start, longest.get(source, 0))
        self.records[source] = self._extended(source, measurement)
        if not self.records[source].status.ranked:
            raise Stopped
        # Noise only adds time, and reaches one invocation without the other.
        self.turns_ms.setdefault(source, []).append(min(measurement.times_ms))

    def fail(self, source: Source, failure: Failure) -> None:
        self.records[source] = failed(self._begin(source), failure)

    def _extended(self, source: Source, measurement: Measurement) -> Record:
        record = earlier = self.records.get(source) or self._begin(source)
        if self._passed.get(source) != (digest := _digest(measurement.answer)):
            assert self.side.reference is not None
            begun = replace(record, detail=self.side.contender.fault(record.algorithm))
            record = judged(begun, self.workload, source, measurement, self.side.reference)
            self._passed[source] = digest
        return replace(
            record,
            warmup_ms=[*earlier.warmup_ms, *map(float, measurement.warmup_ms)],
            times_ms=[*earlier.times_ms, *map(float, measurement.times_ms)],
        )

    def _begin(self, source: Source) -> Record:
        record = self.provenance.begin(self.workload, self.side.contender, source, self.pair)
        return replace(record, build_ms=self._build_ms)

    @contextmanager
    def _recording_failure(self, source: Source) -> Iterator[None]:
        try:
            yield
        except Failure as failure:
            self.fail(source, failure)
            raise Stopped from failure


def _digest(answer: Answer) -> str:
    """An answer that is the same to the bit as one that passed needs no second check."""
    arrays = [each for each in (answer.values, answer.vertices) if each is not None]
    rest = replace(answer, values=None, vertices=None)
    return cache.key(rest, *((each.shape, cache.array_checksum(each)) for each in arrays))
