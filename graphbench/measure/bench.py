"""The bench: what all the rounds and pairs of one command share."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field

from graphbench.errors import InputError
from graphbench.measure.machine_lock import exclusive_use
from graphbench.measure.recording import Session
from graphbench.measure.references import References
from graphbench.measure.stopwatch import Stopwatch
from graphbench.measure.timing import TimeChecks
from graphbench.measure.workers import FreshWorkers
from graphbench.observer import Observer
from graphbench.results.record import Record
from graphbench.results.store import Store
from graphbench.schedule.loading import reload_graph
from graphbench.schedule.round import Round
from graphbench.systems.finder import Systems

_MOST_RESTORES_IN_A_ROW = 3


@dataclass(eq=False)
class Bench:
    systems: Systems
    session: Session
    save: Callable[[Sequence[Record]], object] | None
    observer: Observer
    budget_s: float | None = None
    stopwatch: Stopwatch = field(default_factory=Stopwatch)

    def __post_init__(self) -> None:
        self.records: list[Record] = []
        self.workers = FreshWorkers(self.systems.servers)
        self.references = References(self.systems, self.observer)
        self.time_checks = TimeChecks(self.systems.servers)
        self.disturbed_in_a_row = 0  # cases whose runs stayed disturbed, however often retaken
        self._compiled: set[tuple[str, str]] = set()
        self._tracebacks: set[str] = set()
        self._restores_in_a_row = 0

    def begin(self, step: str, rounds: Sequence[Round]) -> None:
        """Do what has to come before these rounds' workers start, and tell the user of the step."""
        self.stopwatch.start()
        with self.stopwatch.paused():
            self.references.prepare(rounds)
            self.session.conditions.check(rounds[0].plan.device, self.observer)
        if self.budget_s:
            self.observer.spending(step, self.stopwatch.spent_s, self.budget_s)
        else:
            self.observer.starting(step)

    def keep(self, records: Sequence[Record]) -> None:
        """Store finished records, and show them to the observer."""
        if self.save:
            self.save(records)
        self.records += records
        self._restores_in_a_row = 0
        for record in records:
            self.observer.finished(record)
            if record.traceback and record.traceback not in self._tracebacks:
                self._tracebacks.add(record.traceback)
                self.observer.raised(f"In {record.setting}:\n{record.traceback}{record.detail}")

    @contextmanager
    def compiling(self, rounds: Sequence[Round]) -> Iterator[None]:
        """Pause the stopwatch for a driver's first start with an algorithm, which may compile."""
        kinds = {(r.system.setting.driver, r.workload.algorithm.name) for r in rounds}
        with nullcontext() if kinds <= self._compiled else self.stopwatch.paused():
            yield
        self._compiled |= kinds

    def has_files_for(self, round_: Round) -> bool:
        """Whether the cache still has the round's graph, reference answers and driver's build."""
        build, workload = round_.system.origin.cached, round_.workload
        has_build = build is None or build.exists()
        return has_build and workload.is_intact and self.references.answers.is_intact(workload)

    @contextmanager
    def restoring(self, rounds: Sequence[Round]) -> Iterator[None]:
        """If the block fails because the cache was cleaned, make these rounds' files again.

        The error is then suppressed, so that the caller can repeat the block.
        """
        try:
            yield
        except (OSError, InputError):
            lost = [round_ for round_ in rounds if not self.has_files_for(round_)]
            if not lost or self._restores_in_a_row == _MOST_RESTORES_IN_A_ROW:
                raise
            self._restores_in_a_row += 1
            self.observer.once("Files have gone from the cache, and are being made again.")
            with self.restoring(lost), self.stopwatch.paused():
                for round_ in lost:
                    reload_graph(round_.workload, self.observer)
                    self.references.answers.forget(round_.workload)
                    if round_.system.origin.cached:
                        self.systems.restore(round_.plan, round_.system)


@contextmanager
def open_bench(
    made_by: str, store: Store | None, observer: Observer, budget_s: float | None = None
) -> Iterator[Bench]:
    """Wait for any other run on this machine, and end all workers afterwards."""
    with exclusive_use(observer), Systems(observer) as systems:
        yield Bench(systems, Session(made_by), store.add if store else None, observer, budget_s)


class Stopped(Exception):
    """Measuring ended early, by an interrupt or by bad input. `records` were finished."""

    def __init__(self, cause: KeyboardInterrupt | InputError, records: list[Record]) -> None:
        self.cause, self.records = cause, records


@contextmanager
def stoppable(measured: Sequence[Record], resumed: Sequence[Record] = ()) -> Iterator[None]:
    """Turn an interrupt or bad input into Stopped, with the records in these lists by then."""
    try:
        yield
    except (KeyboardInterrupt, InputError) as cause:
        if isinstance(cause, InputError) and not measured:
            raise
        raise Stopped(cause, [*resumed, *measured]) from cause
