"""Giving a record's times their verdict: `mistimed`, if the clock cannot have covered the work."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field, replace
from statistics import median

from graphbench.driver import Measurement
from graphbench.failures import Mistimed
from graphbench.measure import control_runs
from graphbench.measure.control_runs import Suspect, Timing
from graphbench.results.record import Record
from graphbench.schedule.round import Round
from graphbench.schedule.workload import Source
from graphbench.status import Reason, Status
from graphbench.text import figure
from graphbench.worker.servers import Servers
from graphbench.worker.supervisor import Worker

_LEAST_WAIT_MS = 0.2  # a shorter `answer` is lost in the noise of a pause
_LEAST_SHARE = 0.1  # of a run's time, that a pause has to save
_TRIES = 5


@dataclass
class _Tested:
    """What has been tried on one version of a setting, for one problem, and what that found."""

    fault: Mistimed | None = None
    has_had_controls: bool = False
    paused_on: set[str] = field(default_factory=set)  # the fingerprints of those graphs


class TimeChecks:
    """A fault of timing belongs to the code, so what a control finds holds for all its cases."""

    def __init__(self, servers: Servers) -> None:
        self._servers = servers
        self._tested: dict[tuple[str, str | None, str], _Tested] = defaultdict(_Tested)

    def judge(
        self, record: Record, round_: Round, worker: Worker, source: Source, last: Measurement
    ) -> Record:
        """Return the record, as `mistimed` if need be. `last` is its latest measurement."""
        if not record.times_ms or record.is_emulated or record.status is Status.WRONG:
            return record
        tested = self._tested[record.setting, record.version, record.problem]
        samples_ms = [*record.warmup_ms, *record.times_ms]
        step_ms = control_runs.rounding_step_ms(samples_ms)
        timing = Timing.of(samples_ms, last, record.elapsed_ms or 0, step_ms)

        answer_ms = median(last.answer_ms or [0])
        may_be_waiting = last.leaves_threads or answer_ms > max(timing.repeat_ms, _LEAST_WAIT_MS)
        if not tested.fault and may_be_waiting and record.graph.fingerprint not in tested.paused_on:
            tested.paused_on.add(record.graph.fingerprint)
            timeout = round_.plan.timeout
            if last.leaves_threads:  # which may have finished between the clock and `answer`
                answer_ms = median(worker.time_answer(source, 0, timeout) for _ in range(3))
            tested.fault = _goes_on_working(worker, source, timing.repeat_ms, answer_ms, timeout)

        if not tested.fault and timing.is_suspect and not tested.has_had_controls:
            tested.has_had_controls = True
            resources = replace(round_.plan.resources, memory_limit=None)
            algorithm = round_.workload.algorithm.for_controls()
            suspect = Suspect(self._servers, resources, round_.system, algorithm, samples_ms)
            tested.fault = control_runs.find_fault(suspect, is_cold=record.cold)

        if not (fault := tested.fault):
            return record
        return replace(record, status=fault.status, reason=fault.reason, detail=str(fault))


def _goes_on_working(
    worker: Worker, source: Source, solve_ms: float, answer_ms: float, timeout: float
) -> Mistimed | None:
    """If `answer` is quick after a pause, it was waiting for work that `solve` had only started."""
    least_ms = max(_LEAST_SHARE * solve_ms, _LEAST_WAIT_MS)
    if answer_ms < least_ms or worker.time_answer(source, 2 * answer_ms, timeout) > answer_ms / 2:
        return None
    # The first call may have been slow for another reason, so both are measured afresh.
    tries = [
        [worker.time_answer(source, pause_ms, timeout) for pause_ms in (0, 2 * answer_ms)]
        for _ in range(_TRIES)
    ]
    at_once_ms, paused_ms = map(median, zip(*tries, strict=True))
    if at_once_ms - paused_ms < max(least_ms, 0.75 * at_once_ms):
        return None
    return Mistimed(
        f"the work goes on after `solve` has returned. `solve` took {figure(solve_ms)} ms, and "
        f"`answer` {figure(at_once_ms)} ms, but only {figure(paused_ms)} ms after a pause. "
        "Wait for the thread or the device in `solve` or `synchronize`",
        reason=Reason.WORK_OUTSIDE_CLOCK,
    )
