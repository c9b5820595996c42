"""Looking for the best setting: one round of each, and then more rounds of the leaders."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import fmean

from graphbench.decide.arena import Budget
from graphbench.decide.space import Point, Space
from graphbench.decide.trials import Trials
from graphbench.results.record import Record
from graphbench.run.observer import Observer
from graphbench.run.workload import Workload
from graphbench.text import figure

_PENALTY = math.log(0.01)  # it steers the sampler away; a failed setting is also barred outright
_EXPLORING, _RECHECKING = 0.4, 0.55  # each ends at this share of the budget; the rest confirms
_LEADERS, _ROUNDS_FOR_LEADERS = 4, 4


@dataclass
class Search:
    space: Space
    trials: Trials
    workloads: Sequence[Workload]
    budget: Budget
    observer: Observer
    scores: dict[Point, float] = field(default_factory=dict)

    def run(self, scopes: Sequence[Sequence[Workload]], seed: int) -> None:
        """`scopes` are the sets of workloads for which a best setting will be asked."""
        for setting in [self.space.start, *self.trials.stored_settings.values()]:
            if (point := self.space.locate(setting.params)) and not self._lacking(point, 1):
                self._try(point, 1)
        for point in self.space.proposals(self.scores, seed):
            if not self._has_time(_EXPLORING):
                break
            self._try(point, 1)
        # One round may be luck, so whoever leads has to do it again.
        for rounds in range(2, _ROUNDS_FOR_LEADERS + 1):
            while self._has_time(_RECHECKING) and (due := self._unproven(scopes, rounds)):
                self._try(due[0], rounds)

    def ranking(self, scope: Sequence[Workload]) -> list[Point]:
        """The settings that never failed, the best first."""
        sound = [point for point in self.scores if not self._failure(point)]
        return sorted(sound, key=lambda point: self._gain(point, scope), reverse=True)

    def failures(self) -> list[Record]:
        """One record for each setting that is ruled out."""
        return list(
            {each.setting: each for each in map(self._failure, self.scores) if each}.values()
        )

    def _has_time(self, share: float) -> bool:
        return self.budget.spent < share * self.budget.seconds

    def _unproven(self, scopes: Sequence[Sequence[Workload]], rounds: int) -> list[Point]:
        leaders = [point for scope in scopes for point in self.ranking(scope)[:_LEADERS]]
        return [point for point in leaders if self._lacking(point, rounds)]

    def _lacking(self, point: Point, rounds: int) -> list[Workload]:
        if self._failure(point):
            return []
        return [
            each
            for each in self.workloads
            if self.trials.rounds(each, self.space.setting(point, each.algorithm.name)) < rounds
        ]

    def _try(self, point: Point, rounds: int) -> None:
        while lacking := self._lacking(point, rounds):
            workload, best = lacking[0], self._best_so_far()
            setting = self.space.setting(point, workload.algorithm.name)
            step = f"{best}trying {setting}, {workload}"
            self.observer.spending(step, self.budget.spent, self.budget.seconds)
            self.trials.measure(workload, setting)
        self.scores[point] = _PENALTY if self._failure(point) else self._gain(point, self.workloads)

    def _failure(self, point: Point) -> Record | None:
        failures = (
            self.trials.failure(each, self.space.setting(point, each.algorithm.name))
            for each in self.workloads
        )
        return next(filter(None, failures), None)

    def _gain(self, point: Point, scope: Sequence[Workload]) -> float:
        return fmean(
            self.trials.gain(each, self.space.setting(point, each.algorithm.name)) for each in scope
        )

    def _best_so_far(self) -> str:
        best = max(self.scores, key=self.scores.__getitem__, default=None)
        if best is None or self.scores[best] <= 0:
            return ""
        return f"best so far {self.space.setting(best)} ({figure(math.exp(self.scores[best]))}×); "
