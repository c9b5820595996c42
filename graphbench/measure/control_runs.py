"""Control runs, which show whether a driver's clock covers the work of every run.

An odd time on the user's graph proves nothing. The graph may be trivial, a compiler makes a first
run slow, and a conversion makes `answer` slow. So the driver is tried on two grids, where every
problem takes real work. It is blamed only if it shows the same symptom on both.
"""

from __future__ import annotations

import time
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from graphbench.algorithms import judging
from graphbench.algorithms.base import Algorithm
from graphbench.driver import Failure, Measurement
from graphbench.failures import Mistimed
from graphbench.graph import sources
from graphbench.graph.loading import load_generated
from graphbench.schedule.workload import Source, Workload
from graphbench.status import Reason
from graphbench.systems.system import System
from graphbench.text import figure
from graphbench.worker import supervisor
from graphbench.worker.limits import Resources
from graphbench.worker.servers import Servers

SMALL, LARGE = "grid:11", "grid:16"
_GROWTH = 4  # LARGE is 32 times SMALL, so real work on it takes at least this many times as long
_RUNS, _TRIES, _TIMEOUT_SECONDS = 3, 3, 60
_RUNS_TO_SETTLE = 12  # on a busy machine, a very short run needs this many to reach its speed

# One core cannot read the large grid in this time, and neither a kernel nor a team of threads can
# be started and waited for. A call from Python costs more than that again.
_FLOOR_MS, _PYTHON_FLOOR_MS = 0.002, 0.005
# A search of it has hundreds of levels, and PageRank dozens of steps, each waiting for the last.
_STEPWISE_FLOOR_MS = 0.02
_COLD_RATIO = 4  # of a first run to a repeat, which cold caches and page faults explain
_REUSE_RATIO = 10  # the same ratio, where only the reuse of work explains it
_ANSWER_RATIO = 100  # of `answer` to `solve`. A loop in Python over a fast result explains about 30
_UNIT_RATIO = 500  # of the wall clock to the printed times. The next unit is 1,000 times larger
_UNIT_ADVICE = "If it prints seconds, its table's time needs (?P<s>...) and not (?P<ms>...)"


@dataclass(frozen=True)
class Timing:
    """What some runs from one source show. `repeat_ms` and `total_ms` allow for rounding."""

    first_ms: float
    repeat_ms: float  # the fastest of the others, if there are any
    total_ms: float
    answer_ms: float  # the fastest call of a library driver's `answer`, and 0 for a program
    wall_ms: float
    is_program: bool

    @classmethod
    def of(
        cls, samples_ms: Sequence[float], last: Measurement, wall_ms: float, step_ms: float
    ) -> Timing:
        repeat_ms = min(samples_ms[1:] or samples_ms) + step_ms
        total_ms = sum(samples_ms) + step_ms * len(samples_ms)
        answer_ms = min(last.answer_ms, default=0)
        return cls(samples_ms[0], repeat_ms, total_ms, answer_ms, wall_ms, not last.answer_ms)

    @property
    def is_under_floor(self) -> bool:
        return self.repeat_ms < (_FLOOR_MS if self.is_program else _PYTHON_FLOOR_MS)

    @property
    def may_be_in_another_unit(self) -> bool:
        return self.is_program and self.wall_ms > _UNIT_RATIO * self.total_ms

    @property
    def is_suspect(self) -> bool:
        """Whether it is worth control runs. Many honest times are, above all on small graphs."""
        return (
            self.first_ms > 2.5 * self.repeat_ms
            or self.answer_ms > 10 * self.repeat_ms
            or self.may_be_in_another_unit
            or self.is_under_floor
        )


def rounding_step_ms(samples_ms: Sequence[float]) -> float:
    """The last decimal place that the times use. If all are 0, it could be as much as a second."""
    # Three digits are enough, and hide the jitter of a clock that moves in coarse ticks.
    places = [Decimal(f"{ms:.3g}").normalize().as_tuple().exponent for ms in samples_ms if ms]
    return 10.0 ** min(map(int, places), default=3)


@dataclass(frozen=True)
class Suspect:
    """The code to try, and the times on the user's graph that made it suspect."""

    servers: Servers
    resources: Resources
    system: System
    algorithm: Algorithm
    samples_ms: Sequence[float]


class Control:
    """One system on one grid, in a worker of its own so that the user's case is left as it was."""

    def __init__(self, suspect: Suspect, spec: str) -> None:
        self._suspect, self._spec = suspect, spec
        self._samples_ms = list(suspect.samples_ms)
        self._worker: supervisor.Worker | None = None

    def close(self) -> None:
        if self._worker:
            self._worker.close()

    @cached_property
    def workload(self) -> Workload:
        graph, algorithm = load_generated(self._spec), self._suspect.algorithm
        workload = Workload(graph, algorithm, "random" if algorithm.takes_weights else None, seed=1)
        if not algorithm.takes_source:
            return workload
        return replace(workload, sources=sources.draw(graph.stored, _TRIES, seed=1)[0])

    @cached_property
    def timing(self) -> Timing:
        self._build()
        return self._time(self.workload.sources[0], _RUNS)[0]

    @property
    def is_under_floor(self) -> bool:
        algorithm = self._suspect.algorithm
        is_stepwise = algorithm.takes_source or str(algorithm) == "pr"
        return self.timing.is_under_floor or (
            is_stepwise and self.timing.repeat_ms < _STEPWISE_FLOOR_MS
        )

    def slow_start_ms(self) -> float | None:
        """The fastest first run, if every new source or build makes one far slower than a repeat.

        Compiling slows only the very first run, and so gives None.
        """
        first_ms, limit_ms = self.timing.first_ms, _COLD_RATIO * self.timing.repeat_ms
        for source in self.workload.sources[1:] or [None] * (_TRIES - 1):
            if first_ms < limit_ms:
                return None
            if source is None:
                self._build()
            timing, measurement = self._time(source, _RUNS_TO_SETTLE)
            limit_ms = max(limit_ms, _REUSE_RATIO * timing.repeat_ms)
            # State that is left from another source may give a quick, wrong answer.
            if timing.first_ms < first_ms and self._is_right(source, measurement):
                first_ms = timing.first_ms
        return first_ms if first_ms >= limit_ms else None

    def unprinted_runs(self) -> tuple[int, float, float] | None:
        """Runs that took far longer than they printed: how many, the wall ms, and the printed ms.

        Runs are added until they, and not starting the program, take most of the wall time.
        """
        few = timing = self.timing
        for runs in (32, 256, 2048):
            if not timing.may_be_in_another_unit:
                return None
            timing, _ = self._time(self.workload.sources[0], runs)
            added_ms = timing.wall_ms - few.wall_ms
            if added_ms > max(few.wall_ms, _UNIT_RATIO * timing.total_ms):
                return runs - _RUNS, added_ms, timing.total_ms
        return None

    def _build(self) -> None:
        suspect, name = self._suspect, self._suspect.algorithm.name
        # On a busy machine, threads that spin make some runs a hundred times slower than others.
        # A library's first control keeps its threads, because a change costs a new import.
        has_one_thread = suspect.system.traits.is_process or self._spec == LARGE
        resources = replace(suspect.resources, threads=1) if has_one_thread else suspect.resources
        origin = suspect.system.origin
        self._worker = self._worker or supervisor.Worker(suspect.servers, resources, origin, name)
        self._worker.start(suspect.system, name)()
        self._worker.prepare(self.workload.packed_for(suspect.system), _TIMEOUT_SECONDS)

    def _time(self, source: Source, runs: int) -> tuple[Timing, Measurement]:
        assert self._worker is not None
        start = time.monotonic()
        measurement = self._worker.measure(source, 0, runs, _TIMEOUT_SECONDS)
        wall_ms = (time.monotonic() - start) * 1e3
        for file in set(filter(None, measurement.earlier)):  # only the last answer is looked at
            file.unlink()
        self._samples_ms += measurement.times_ms
        step_ms = rounding_step_ms(self._samples_ms)
        return Timing.of(measurement.times_ms, measurement, wall_ms, step_ms), measurement

    def _is_right(self, source: Source, measurement: Measurement) -> bool:
        algorithm, case = self._suspect.algorithm, self.workload.case(source)
        answer = algorithm.resolved(case, measurement.answer)
        expected = algorithm.solve(case) if algorithm.has_plain_solution else None
        return not judging.judge(algorithm, case, answer, expected).is_wrong


def find_fault(suspect: Suspect, *, is_cold: bool) -> Mistimed | None:
    """Run the controls. The large grid is used only if the small one shows a symptom.

    A program that `is_cold` starts anew for each run, so only the floor can be held against it.
    """
    tests = [] if is_cold else [_reuses_work, _works_in_answer, _prints_another_unit]
    if not suspect.system.traits.call(suspect.algorithm):  # a user's problem may need little work
        tests.append(_under_floor)
    with (
        closing(Control(suspect, SMALL)) as small,
        closing(Control(suspect, LARGE)) as large,
        suppress(Failure),  # a control that cannot run is no evidence
    ):
        return next(filter(None, (test(small, large) for test in tests)), None)
    return None


def _reuses_work(small: Control, large: Control) -> Mistimed | None:
    """A slow first run that grows with the graph is the work itself, and not a start-up cost."""
    if not (small_ms := small.slow_start_ms()) or not (large_ms := large.slow_start_ms()):
        return None
    if large_ms < _GROWTH * small_ms:
        return None
    fresh = "new source" if large.workload.algorithm.takes_source else "new build"
    return Mistimed(
        f"later runs reuse the work of the first. In a control on {LARGE}, every {fresh} took at "
        f"least {figure(large_ms)} ms, and a repeat only {figure(large.timing.repeat_ms)} ms. "
        "Start each run from nothing, with no cache and no earlier result",
        reason=Reason.WORK_REUSED,
    )


def _works_in_answer(small: Control, large: Control) -> Mistimed | None:
    if small.timing.answer_ms < _ANSWER_RATIO / 10 * small.timing.repeat_ms:
        return None
    solve_ms, answer_ms = large.timing.repeat_ms, large.timing.answer_ms
    if answer_ms < _ANSWER_RATIO * solve_ms or solve_ms > _GROWTH * small.timing.repeat_ms:
        return None
    return Mistimed(
        f"the work is done in `answer`, which is not timed. In a control on {LARGE}, `answer` took "
        f"{figure(answer_ms)} ms and `solve` {figure(solve_ms)} ms, hardly more than on a graph 32 "
        "times smaller. Have `solve` finish the work, and not return a generator or a lazy result",
        reason=Reason.WORK_OUTSIDE_CLOCK,
    )


def _prints_another_unit(small: Control, large: Control) -> Mistimed | None:
    if not small.unprinted_runs() or not (found := large.unprinted_runs()):
        return None
    runs, wall_ms, printed_ms = found
    return Mistimed(
        f"its times are far too small. In a control on {LARGE}, {runs} more runs took "
        f"{figure(wall_ms)} ms by the wall clock, and it printed {figure(printed_ms)} ms in all. "
        f"{_UNIT_ADVICE}. Check too that its clock covers the whole run"
    )


def _under_floor(small: Control, large: Control) -> Mistimed | None:
    if not (small.timing.is_under_floor and large.is_under_floor):
        return None
    return Mistimed(
        f"no machine is that fast. In a control on {LARGE}, which has "
        f"{large.workload.facts.vertices:,} vertices, a run took at most "
        f"{figure(large.timing.repeat_ms)} ms. Every run has to do all the work while the clock "
        "is running" + (f". {_UNIT_ADVICE}" if large.timing.is_program else "")
    )
