"""Measuring a pair: a round of a base and a round of a variant, which take turns.

The two take single runs in random order, milliseconds apart, so that whatever else the machine is
doing slows both. What is left is each process's own luck, and so a pair is one observation.
"""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from enum import Enum, auto
from statistics import fmean
from typing import NamedTuple

from graphbench.failures import OutOfMemory
from graphbench.measure.bench import Bench
from graphbench.measure.cutoff import cutoff_s, slowest_run_ms
from graphbench.measure.retakes import run_undisturbed
from graphbench.measure.runner import Runner
from graphbench.memory import has_room_for_another
from graphbench.plan.options import CompareOptions
from graphbench.results.record import Record, is_ranked
from graphbench.schedule.round import Round
from graphbench.schedule.workload import Source

_LEAST_RUNS, _MOST_RUNS = 4, 48  # of a source in a pair; multiples of four suit the midmean
_RUNNING_OVER_STARTING = 2  # a pair runs for this many times as long as it took to start
# Two programs may use this many times their share of the budget, since longer invocations reduce
# the noise more than further pairs do.
_OVERDRAFT = 1.5
_PATIENCE = 0.25  # of a pair's share of the budget, for retaking one disturbed run


class Mode(Enum):
    """How closely the two can take turns, from the least noisy to the most."""

    HELD = auto()  # two programs, each held after every run while the other takes one
    TOGETHER = auto()  # both workers are alive. A library's turn is a run, a program's several
    APART = auto()  # one worker ends before the other starts


class PairRecords(NamedTuple):
    """Each side's records, in the order of the sources. A failure ends both lists early."""

    base: list[Record]
    variant: list[Record]


@dataclass(frozen=True)
class Pair:
    base: Round
    variant: Round
    mode: Mode
    options: CompareOptions
    share_s: float  # of the budget
    first: PairRecords | None  # the workload's first pair, which shows how long a run takes


def measure_pair(pair: Pair, bench: Bench) -> PairRecords:
    """Run the pair. The caller stores the records, since it may prefer to try another mode."""
    rounds = [pair.base, pair.variant]
    while True:  # a second time only if the cache lost its files
        with (
            bench.restoring(rounds),
            # Threads that spin while their worker is idle would slow the other side.
            closing(Runner(pair.base, bench, lets_threads_sleep=True)) as base,
            closing(Runner(pair.variant, bench, lets_threads_sleep=True)) as variant,
        ):
            bench.begin(f"{pair.base.workload}: pair {pair.base.number}", rounds)
            turns = _Turns(pair, base, variant)
            if pair.mode is Mode.APART:
                for runner in [base, variant] if pair.base.number % 2 else [variant, base]:
                    with closing(runner):
                        if not turns.take([runner], least_s=0):
                            break
            else:
                starting_s = _start_both(base, variant, bench)
                turns.take([base, variant], least_s=_RUNNING_OVER_STARTING * starting_s)
            return turns.records


def _start_both(base: Runner, variant: Runner, bench: Bench) -> float:
    """Start both workers and build their graphs. Returns the seconds that it took."""
    start_s = bench.stopwatch.spent_s
    with bench.compiling([base.round, variant.round]):
        for wait in [base.start(), variant.start()]:
            wait()
    base.build()
    if base.worker and not has_room_for_another(base.worker.resident_bytes):
        variant.obstacle = OutOfMemory("the two do not fit in memory together")
    variant.build()
    return bench.stopwatch.spent_s - start_s


class _Turns:
    """Decides who runs when, for how many runs, and for how long."""

    def __init__(self, pair: Pair, base: Runner, variant: Runner) -> None:
        self._pair, self._base, self._variant = pair, base, variant
        self._sources = pair.base.sources

    @property
    def records(self) -> PairRecords:
        return PairRecords(list(self._base.records.values()), list(self._variant.records.values()))

    def take(self, runners: Sequence[Runner], least_s: float) -> bool:
        """Go over the sources again and again, for about `least_s`. Returns False at a failure."""
        stopwatch = self._base.bench.stopwatch
        start_s, most_s = stopwatch.spent_s, self._pair.share_s * len(runners) / 2
        # Two programs do all their runs in one invocation each.
        are_programs = _is_program(self._base) and _is_program(self._variant)
        sweeps = 1 if are_programs or self._pair.options.is_by_process else _MOST_RUNS
        for sweep in range(1, sweeps + 1):
            for source in self._sources:
                # The base leads at the very start, since its time sets the variant's cut-off.
                is_very_first = sweep == 1 and not self._pair.first
                order = runners if is_very_first else random.sample(runners, len(runners))
                take_turns = self._step if self._pair.mode is Mode.HELD else self._run
                if not take_turns(order, source):
                    return False
            taken_s = stopwatch.spent_s - start_s
            if (sweep % _LEAST_RUNS == 0 and taken_s > least_s) or taken_s > most_s:
                break
        return True

    def _run(self, runners: Sequence[Runner], source: Source) -> bool:
        for runner in runners:
            warmup = runner.round.plan.warmup
            if _is_program(runner):
                runs = self._runs_in_an_invocation(source)
                runner.run(source, warmup, runs, self._cutoff_s(runner, warmup + runs))
            else:
                warmup = 0 if source in runner.records else warmup
                limit_s = self._cutoff_s(runner, warmup + 1)
                # Runs in a burst of other work vary so much that it pays to outlast the burst.
                patience_s = _PATIENCE * self._pair.share_s
                run_undisturbed(runner, source, warmup, 1, limit_s, most_s=patience_s)
            if not self._is_usable(runner.records[source]):
                return False
        return True

    def _step(self, runners: Sequence[Runner], source: Source) -> bool:
        """Alternate single runs until both programs have ended, so that both get a verdict."""
        warmup, runs = self._pair.base.plan.warmup, self._runs_in_an_invocation(source)
        # A step's cut-off follows from the base's steps so far, or else from its first pair's runs.
        runs_in_a_step = warmup + runs if self._pair.first else 1
        running = list(runners)
        while running:
            for runner in list(running):
                if runner.step(source, warmup, runs, self._cutoff_s(runner, runs_in_a_step)):
                    running.remove(runner)
        return all(self._is_usable(runner.records[source]) for runner in runners)

    def _is_usable(self, record: Record) -> bool:
        return is_ranked(record, unchecked_too=self._pair.options.rank_unchecked)

    def _cutoff_s(self, runner: Runner, runs: int) -> float:
        # A slow run says nothing about memory, and too little about the first answer.
        if runner is self._base or self._pair.options.is_by_process:
            return math.inf
        base_ms = max(
            slowest_run_ms((self._pair.first or self.records).base), self._base.stepped_ms
        )
        return cutoff_s(base_ms, self._pair.options.cutoff, runner.round, runs)

    def _runs_in_an_invocation(self, source: Source) -> int:
        """As many runs as take as long as the first invocation, which mostly read the graph.

        A tight budget allows half as many, but no fewer: reading would take nearly all the time.
        """
        is_very_first = not self._pair.first and source == self._sources[0]
        if is_very_first or self._pair.options.is_by_process:
            return _LEAST_RUNS
        affordable: float = _MOST_RUNS
        share_ms = self._pair.share_s * 1e3 / len(self._sources) / 2
        first_pair = self._pair.first or self.records
        for runner, records in zip((self._base, self._variant), first_pair, strict=True):
            if _is_program(runner) and records:
                elapsed_ms, run_ms = records[0].elapsed_ms or 0, fmean(records[0].times_ms)
                room_ms = _OVERDRAFT * share_ms - elapsed_ms
                spare_ms = min(elapsed_ms, max(elapsed_ms / 2, room_ms))
                affordable = min(affordable, spare_ms / (run_ms or math.inf))
        return _LEAST_RUNS * max(1, round(affordable / _LEAST_RUNS))


def _is_program(runner: Runner) -> bool:
    return runner.round.system.traits.is_process
