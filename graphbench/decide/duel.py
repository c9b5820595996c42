"""A base against a variant on one workload, a pair of fresh workers at a time.

The two take single runs in random order, milliseconds apart, so that whatever else the machine is
doing falls on both. What is left is each process's own luck, and so a pair is one observation.
Programs are started anew for every turn, so between two of them each turn is one.
"""

from __future__ import annotations

import math
import random
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from statistics import fmean, median

from graphbench.decide.comparison import Figures, Finding, caveats, obstacle
from graphbench.decide.estimate import Estimate, sequential
from graphbench.decide.player import Player, Side, Source, Stopped
from graphbench.driver import Unavailable, Unsupported
from graphbench.memory import usable_bytes
from graphbench.results.record import Record
from graphbench.run.contenders import Contender
from graphbench.run.plan import Plan
from graphbench.run.recording import Provenance
from graphbench.run.supervisor import Worker
from graphbench.run.workload import Workload
from graphbench.status import Status
from graphbench.text import figure

_CUTOFF_FLOOR_SECONDS = 3  # for a first call that compiles, or a machine that stalls
_ARCS_READ_A_SECOND = 500_000  # by the slowest parser
_LEAST_SWEEPS, _MOST_SWEEPS = 3, 50  # a sweep is one turn each, from every source
_LEAST_RUNS, _MOST_RUNS = 3, 50  # in one invocation of a program
_SWEEPING_OVER_STARTING = 2  # a pair's noise is mostly that of its runs, and not its luck
_ROOM_FOR_TWO = 2.5  # times what one holds once its graph is built


class _Crowded(Exception):
    """The two do not fit in memory together."""


def cutoff_seconds(base_s: float, cutoff: float, contender: Contender, workload: Workload) -> float:
    """A program reads the graph in every invocation, which is no part of its time."""
    reading_s = workload.graph.arcs / _ARCS_READ_A_SECOND * contender.traits.is_process
    return max(_CUTOFF_FLOOR_SECONDS, cutoff * base_s) + reading_s if cutoff else math.inf


@dataclass(eq=False)
class Duel:
    workload: Workload
    base: Side
    variant: Side
    plan: Plan
    provenance: Provenance
    cutoff: float  # times the base's time; 0 for none
    log_ratios: list[float] = field(default_factory=list)
    last_pair_s: float = 0
    is_over: bool = False
    _pairs: int = 0
    _runs_an_invocation: int = _LEAST_RUNS
    _are_apart: bool = False
    _cut_off_after_s: float | None = None
    _chance: random.Random = field(default_factory=random.Random)

    def play_a_pair(self, most_seconds: float) -> list[Record]:
        """The pair's records. Its runs go on for about twice as long as it took to start."""
        self._pairs += 1
        start, players = time.monotonic(), self._players()
        with suppress(Stopped):
            self._require_playable(players)
            if not self._are_apart:
                try:
                    self._together(players, most_seconds)
                except _Crowded:
                    self._are_apart, players = True, self._players()
            if self._are_apart:
                for player in players:
                    self._alone(player, most_seconds / 2)
        for player in players:
            player.side.records += player.records.values()
        self.is_over = bool(obstacle(self.base.records, self.variant.records)[1])
        if not self.is_over:
            base, variant = sorted(players, key=lambda player: player.side is self.variant)
            self.log_ratios += self._observations(base, variant)
            if self._pairs == 1:
                self._lengthen_invocations()
        self.last_pair_s = time.monotonic() - start
        return [record for player in players for record in player.records.values()]

    def finding(self, error_rate: float) -> Finding:
        base, variant = self.base.records, self.variant.records
        status, detail = obstacle(base, variant)
        found = Finding(self.workload.algorithm.name, self.workload.loaded.name, status, detail)
        if self._cut_off_after_s:
            return replace(
                found,
                status=base[-1].status,
                detail=f"the variant was stopped after {figure(self._cut_off_after_s)} s, over "
                f"{self.cutoff:g} times the base's time. --cutoff 0 lets it finish",
                estimate=Estimate(1 / self.cutoff, (0, 1 / self.cutoff)),
                is_cut_off=True,
            )
        if detail:
            return found
        notes = caveats(base[-1], variant[-1])
        if self._are_apart:
            notes += ("the two did not fit in memory together, and took turns",)
        return replace(
            found,
            estimate=sequential(self.log_ratios, error_rate),
            figures=Figures.of(base, variant),
            observations=len(self.log_ratios),
            notes=notes,
        )

    def _players(self) -> list[Player]:
        """The base leads the first pair, to set the cut-off. Then the lead alternates."""
        pair = self._pairs
        sides = (self.base, self.variant) if pair % 2 else (self.variant, self.base)
        return [Player(side, self.workload, self.plan, self.provenance, pair) for side in sides]

    def _require_playable(self, players: Sequence[Player]) -> None:
        for player in players:
            contender = player.side.contender
            if not contender.backend:
                player.fail(self.workload.sources[0], Unavailable(contender.obstacle))
            elif self.workload.obstacle:
                player.fail(self.workload.sources[0], Unsupported(self.workload.obstacle))
        if any(player.records for player in players):
            raise Stopped

    def _together(self, players: list[Player], most_seconds: float) -> None:
        start, room_bytes = time.monotonic(), usable_bytes()
        try:
            # The workers end first, so that Ctrl-C does not wait for the threads that talk to them.
            with ThreadPoolExecutor(2) as pool, ExitStack() as stack:
                workers = [stack.enter_context(self._worker()) for _ in players]
                list(pool.map(Player.start, players, workers))
                players[0].prepare()
                if workers[0].resident_bytes * _ROOM_FOR_TWO > room_bytes:
                    raise _Crowded
                players[1].prepare()
                starting_s = time.monotonic() - start
                self._sweep(players, starting_s * _SWEEPING_OVER_STARTING, most_seconds)
        except Stopped:
            records = [record for player in players for record in player.records.values()]
            if any(record.status is Status.OUT_OF_MEMORY for record in records):
                raise _Crowded from None
            raise

    def _alone(self, player: Player, most_seconds: float) -> None:
        with self._worker() as worker:
            player.start(worker)
            player.prepare()
            self._sweep([player], 0, most_seconds)

    def _worker(self) -> Worker:
        return Worker(replace(self.plan.resources, lets_threads_sleep=True))

    def _sweep(self, players: list[Player], least_seconds: float, most_seconds: float) -> None:
        start, order = time.monotonic(), players
        for sweep in range(1, _MOST_SWEEPS + 1):
            for source in self.workload.sources:
                if sweep > 1:
                    order = self._chance.sample(players, len(players))
                for player in order:
                    self._take_turn(player, source)
            elapsed = time.monotonic() - start
            if elapsed > most_seconds or (sweep >= _LEAST_SWEEPS and elapsed > least_seconds):
                return

    def _take_turn(self, player: Player, source: Source) -> None:
        timeout = self.plan.timeout
        if player.side is self.variant:
            base_s = self.base.longest_turn_s[source]
            base_s *= max(1, self._runs(self.variant) / self._runs(self.base))
            limit = cutoff_seconds(base_s, self.cutoff, self.variant.contender, self.workload)
            timeout = min(timeout, limit)
        try:
            player.take_turn(source, self._runs(player.side), timeout)
        except Stopped:
            record = player.records[source]
            if record.status is Status.TIMEOUT and timeout < self.plan.timeout:
                self._cut_off_after_s = timeout
                detail = f"it was stopped at {self.cutoff:g} times its base's time"
                player.records[source] = replace(record, detail=detail)
            raise

    def _runs(self, side: Side) -> int:
        return self._runs_an_invocation if side.is_program else 1

    def _lengthen_invocations(self) -> None:
        """Runs come nearly free where reading the graph takes far longer, and they cut noise."""
        affordable = [
            side.longest_turn_s[source] / 2 / (median(record.times_ms) / 1e3)
            for side in (self.base, self.variant)
            if side.is_program
            for source, record in zip(self.workload.sources, side.records, strict=True)
        ]
        self._runs_an_invocation = int(max(_LEAST_RUNS, min([_MOST_RUNS, *affordable])))

    def _observations(self, base: Player, variant: Player) -> list[float]:
        """A pair is averaged over sources last, so that a change on one source still counts."""
        by_source = [
            [math.log(a / b) for a, b in zip(times_ms, variant.turns_ms[source], strict=False)]
            for source, times_ms in base.turns_ms.items()
        ]
        if self.base.is_program and self.variant.is_program and not self._are_apart:
            return [log_ratio for of_source in by_source for log_ratio in of_source]
        return [fmean(map(median, by_source))]
