"""A base against a variant on one workload, a pair of workers at a time.

The two take single runs in random order, milliseconds apart, so that whatever else the machine is
doing falls on both. What is left is each process's own luck, and so a pair is one observation.
A program is started anew for every turn, so a pair of programs is one turn from each source.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from graphbench.decide.comparison import Finding, caveats, obstacle
from graphbench.driver.system import System
from graphbench.plan.options import Terms
from graphbench.plan.plan import Plan
from graphbench.plan.rounds import Round, Turn
from graphbench.plan.workload import Source, Workload
from graphbench.results.record import Record
from graphbench.stats.speedup import Speedup, by_pairs
from graphbench.stats.times import Samples
from graphbench.status import Status
from graphbench.text import figure

BASE, VARIANT = 0, 1

_CUTOFF_FLOOR_SECONDS = 3  # for a first call that compiles, or a machine that stalls
_ARCS_READ_A_SECOND = 500_000  # by the slowest parser
_LEAST_RUNS, _MOST_RUNS = 4, 48  # of a source in a pair, in fours for the midmean's sake
_RUNNING_OVER_STARTING = 2  # a pair's noise is mostly that of its runs, and not its luck


def cutoff_s(base: Sequence[Record], factor: float, of: Round, runs: int) -> float:
    """When one turn of the round's last system has taken `factor` times all of the base's."""
    if not (factor and base):
        return math.inf
    run_ms = max(
        max((each.elapsed_ms or 0) / len(samples), *samples)
        for each in base
        if (samples := each.warmup_ms + each.times_ms)
    )
    # A program reads the graph in every invocation, which is no part of its time.
    reading_s = of.workload.facts.arcs / _ARCS_READ_A_SECOND * of.systems[-1].traits.is_process
    return max(_CUTOFF_FLOOR_SECONDS, factor * run_ms / 1e3 * runs * len(of.sources)) + reading_s


@dataclass(eq=False)
class Pairs:
    """All the pairs of one workload."""

    plan: Plan
    workload: Workload
    systems: tuple[System, System]
    terms: Terms
    played: list[Pair] = field(default_factory=list)
    are_together: bool = True

    def next(self, most_s: float) -> Pair:
        number, sources = len(self.played) + 1, self.workload.sources
        self.played.append(
            Pair(self.plan, self.workload, self.systems, sources, number, of=self, most_s=most_s)
        )
        return self.played[-1]

    def records(self, side: int) -> list[Record]:
        return [r for pair in self.played for key, r in pair.records.items() if key[0] == side]

    def finding(self, error_rate: float) -> Finding:
        base, variant = self.records(BASE), self.records(VARIANT)
        found = Finding(
            str(self.workload.algorithm), self.workload.loaded.name, *obstacle(base, variant)
        )
        if seconds := self.played[-1].cut_off_after_s:
            return replace(
                found,
                status=base[-1].status,
                detail=f"the variant was stopped after {figure(seconds)} s, over "
                f"{self.terms.cutoff:g} times the base's time. --cutoff 0 lets it finish",
                speedup=Speedup(1 / self.terms.cutoff, (0, 1 / self.terms.cutoff)),
                is_cut_off=True,
            )
        if found.detail:
            return found
        samples = Samples(base, self.terms.statistic), Samples(variant, self.terms.statistic)
        notes = caveats(base[-1], variant[-1])
        if not self.are_together:
            notes += ("the two did not fit in memory together, and took turns",)
        return replace(found, speedup=by_pairs(*samples, error_rate), samples=samples, notes=notes)


@dataclass(eq=False, kw_only=True)
class Pair(Round):
    of: Pairs
    most_s: float

    def __str__(self) -> str:
        return f"{self.workload}: pair {self.number}"

    @property
    def are_together(self) -> bool:
        return self.of.are_together

    @property
    def reuses_workers(self) -> bool:
        return all(system.traits.is_process for system in self.systems)

    def turns(self, elapsed_s: Callable[[], float]) -> Iterator[Turn]:
        """The base leads the first pair, to set the cut-off."""
        order = [BASE, VARIANT] if self.number % 2 else [VARIANT, BASE]
        for sides in [order] if self.are_together else [order[:1], order[1:]]:
            for turn in self._sweeps(sides, elapsed_s):
                yield turn
                if not (status := self.records[turn.side, turn.source].status).ranked:
                    if status is Status.OUT_OF_MEMORY and self.are_together:
                        self.records.clear()
                        self.of.are_together = False
                        self.of.played.pop()
                    return

    def _sweeps(self, sides: list[int], elapsed_s: Callable[[], float]) -> Iterator[Turn]:
        """They go on for about twice as long as the pair took to start."""
        start = elapsed_s()
        least_s = start * self.are_together * _RUNNING_OVER_STARTING
        for sweep in range(1, 2 if self.reuses_workers else _MOST_RUNS + 1):
            for source in self.sources:
                for side in (
                    sides if sweep == self.number == 1 else random.sample(sides, len(sides))
                ):
                    yield self._turn(side, source)
            taken_s = elapsed_s() - start
            if taken_s > self.most_s * len(sides) / 2 or (
                not sweep % _LEAST_RUNS and taken_s > least_s
            ):
                return

    def _turn(self, side: int, source: Source) -> Turn:
        """A program has a warm-up in every turn."""
        is_program = self.systems[side].traits.is_process
        warmup = self.plan.warmup if is_program or (side, source) not in self.records else 0
        turn = Turn(side, source, warmup, self._runs_an_invocation() if is_program else 1)
        if side == BASE:
            return turn
        base = [r for key, r in self.of.played[0].records.items() if key[0] == BASE]
        return turn._replace(
            cutoff_s=cutoff_s(base, self.of.terms.cutoff, self, warmup + turn.runs)
        )

    def _runs_an_invocation(self) -> int:
        """Runs come nearly free where reading the graph takes far longer, and they cut noise."""
        if self.number == 1:
            return _LEAST_RUNS
        affordable = min(
            (record.elapsed_ms or 0)
            / len(record.times_ms)
            * _LEAST_RUNS
            / 2
            / fmean(record.times_ms)
            for (side, _), record in self.of.played[0].records.items()
            if self.systems[side].traits.is_process
        )
        return _LEAST_RUNS * max(1, int(min(affordable, _MOST_RUNS) / _LEAST_RUNS))
