"""Running one round's cases in a worker process, and giving each a record with its verdict."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext

from graphbench.driver import Measurement
from graphbench.errors import InputError
from graphbench.failures import Failure, Mistimed, TimedOut
from graphbench.graph import cache
from graphbench.measure import answer_files
from graphbench.measure.bench import Bench
from graphbench.measure.checking import AnswerChecks
from graphbench.measure.recording import failed, without_times
from graphbench.results.record import Record, why_impossible
from graphbench.schedule.round import Round
from graphbench.schedule.workload import Source
from graphbench.status import Reason, Status
from graphbench.text import figure
from graphbench.worker.supervisor import Worker


class Runner:
    """Runs one round's cases. If a case crashes or hangs, the next case gets a new worker."""

    def __init__(self, round_: Round, bench: Bench, *, lets_threads_sleep: bool = False) -> None:
        self.round, self.bench = round_, bench
        self.records: dict[Source, Record] = {}  # running a source again adds to its record
        self.worker: Worker | None = None
        self.obstacle = round_.obstacle  # a failure that would be the same for every source
        self.stepped_ms = 0.0  # how long the steps of the invocation under way have taken
        self._lets_threads_sleep = lets_threads_sleep
        self._checks = AnswerChecks(round_, bench.references)
        self._build_ms: float | None = None

    def run(self, source: Source, warmup: int, runs: int, cutoff_s: float = math.inf) -> Record:
        """Time the runs from one source, check their answers and times, and return the record."""
        record = self._begin(source)
        try:
            worker, start = self._ready_worker(), self.bench.stopwatch.clock()
            measurement = worker.measure(source, warmup, runs, self._timeout(cutoff_s))
            record = self._judge(record, source, measurement, self._ms_since(start))
        except Failure as failure:
            record = self._fail(record, failure, cutoff_s)
        self.records[source] = record
        return record

    def step(self, source: Source, warmup: int, runs: int, cutoff_s: float) -> bool:
        """Like `run`, for a program that is held after each run. Returns whether it has ended."""
        record = self._begin(source)
        try:
            worker, start = self._ready_worker(), self.bench.stopwatch.clock()
            measurement = worker.step(source, warmup, runs, self._timeout(cutoff_s))
            self.stepped_ms += self._ms_since(start)
            if measurement is None:
                return False
            record = self._judge(record, source, measurement, self.stepped_ms)
        except Failure as failure:
            record = self._fail(record, failure, cutoff_s)
        self.records[source], self.stepped_ms = record, 0
        return True

    def start(self) -> Callable[[], None]:
        """Start a worker. Returns a function that waits until the backend is imported."""
        if self.obstacle:
            return lambda: None
        self.worker = self.bench.workers.take(self.round, self._lets_threads_sleep)
        wait = self.worker.start(self.round.system, self.round.workload.algorithm.name)

        def wait_for_import() -> None:
            with self._failure_is_an_obstacle():
                wait()

        return wait_for_import

    def build(self) -> None:
        """Have the driver build its own form of the graph."""
        if self.obstacle or not self.worker:
            return
        system, stopwatch = self.round.system, self.bench.stopwatch
        with stopwatch.paused():
            problem = self.round.workload.packed_for(system, round_number=self.round.number)
        # A program builds nothing yet, but its file may have to be converted.
        converting = stopwatch.paused() if system.traits.is_process else nullcontext()
        with converting, self._failure_is_an_obstacle():
            self._build_ms = self.worker.prepare(problem, self.round.plan.timeout)

    def close(self) -> None:
        if self.worker:
            self.bench.workers.give_back(self.worker)
        self.worker = None

    def _begin(self, source: Source) -> Record:
        """Get a worker ready if there is none, and return the source's record so far."""
        if not (self.worker or self.obstacle):
            with self.bench.compiling([self.round]):
                wait_for_import = self.start()
                wait_for_import()
            self.build()
        session = self.bench.session
        return self.records.get(source) or session.begin(self.round, source, self._build_ms)

    def _ready_worker(self) -> Worker:
        if self.obstacle:
            raise self.obstacle
        assert self.worker is not None
        return self.worker

    def _judge(
        self, record: Record, source: Source, measurement: Measurement, wall_ms: float
    ) -> Record:
        """Add the measurement to the record, and check first its answers and then its times."""
        record = self.bench.session.extend(record, measurement, wall_ms)
        record = self._checks.judge(record, source, measurement)
        if cause := why_impossible([*measurement.warmup_ms, *measurement.times_ms], wall_ms):
            if record.status is Status.WRONG:
                return without_times(record)
            return failed(record, Mistimed(cause))
        with self.bench.stopwatch.paused():
            worker = self._ready_worker()
            record = self.bench.time_checks.judge(record, self.round, worker, source, measurement)
        if folder := self.round.plan.answers:
            answer_files.write(folder, record, measurement.answer, self.round.workload)
            if record.answer is None:
                name = self.round.system.name
                note = f"{name} reveals no whole answer, so --answers has little or nothing of it."
                self.bench.observer.once(note)
        return record

    def _fail(self, record: Record, failure: Failure, cutoff_s: float) -> Record:
        self.close()
        if not self.bench.has_files_for(self.round):  # which is not the driver's fault
            raise InputError(cache.DELETED_TOO_OFTEN)
        was_running = failure is not self.obstacle
        if was_running and isinstance(failure, TimedOut) and cutoff_s < self.round.plan.timeout:
            message = f"it was stopped after {figure(cutoff_s)} s as too slow"
            failure = TimedOut(message, reason=Reason.CUT_OFF)
        return failed(record, failure, self.round.system.fault(record.algorithm))

    def _timeout(self, cutoff_s: float) -> float:
        return min(cutoff_s, self.round.plan.timeout)

    def _ms_since(self, start: float) -> float:
        return (self.bench.stopwatch.clock() - start) * 1e3

    @contextmanager
    def _failure_is_an_obstacle(self) -> Iterator[None]:
        try:
            yield
        except Failure as failure:
            self.obstacle = failure
            self.close()
