"""The search for a case in which a system fails: small random graphs and ladders, by turns."""

from __future__ import annotations

import math
from bisect import insort
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from random import Random

from graphbench.algorithms.base import Algorithm
from graphbench.fuzz import patience
from graphbench.fuzz.ladders import Ladder, ladders
from graphbench.fuzz.questions import Question, small_questions
from graphbench.fuzz.tester import Tester
from graphbench.fuzz.trial import Kind, Outcome
from graphbench.memory import usable_bytes
from graphbench.observer import Observer
from graphbench.status import Status

_SMALL_SHARE = 0.5  # of the budget. The ladders get the rest
_RUNG_SHARE = 0.05  # no rung is tried that is likely to take more
_TURN = 20  # small cases of one algorithm in a row, since a change costs the worker a new driver
_BYTES_PER_EDGE = 500  # enough for a library that holds Python objects
_ENOUGH_FAILURES = 3  # of one kind, after which an algorithm's time goes to the others
_LEAST_PATIENCE_SECONDS = 1
_REPORT_SECONDS = 3


@dataclass(frozen=True)
class Finding:
    question: Question
    outcome: Outcome
    timeout: float  # which is enough for this trial, unless it hangs

    @property
    def key(self) -> tuple[str, Kind]:
        """Findings are distinct if this is."""
        return self.question.trial.algorithm.name, self.outcome.kind


@dataclass
class Coverage:
    """What was tried of one algorithm, with any of its parameters."""

    statuses: Counter[Status] = field(default_factory=Counter)
    small_cases: int = 0
    small_seconds: float = 0
    passed: dict[str, int] = field(default_factory=dict)  # the largest size of each threshold
    has_failed_enough: bool = False  # so that its search ended early


def _share(algorithm: Algorithm) -> int:
    """Sources and weights each multiply what there is to try."""
    return (1 + algorithm.takes_source) * (1 + algorithm.takes_weights)


class Search:
    """It ends after `seconds`. If `cases` is given, it counts cases instead, and is repeatable."""

    def __init__(
        self,
        tester: Tester,
        usual_seconds: Mapping[Algorithm, float],  # the most that each took on a fixed graph
        observer: Observer,
        *,
        seed: int,
        timeout: float,
        seconds: float,
        cases: int | None = None,
    ) -> None:
        self._tester, self._usual_seconds, self._observer = tester, usual_seconds, observer
        self._seed, self._timeout, self._seconds, self._cases = seed, timeout, seconds, cases
        self._variants: dict[str, list[Algorithm]] = defaultdict(list)
        for algorithm in usual_seconds:
            self._variants[algorithm.name].append(algorithm)
        self.coverage = {name: Coverage() for name in self._variants}
        self.findings: dict[tuple[str, Kind], Finding] = {}
        self._failures: Counter[tuple[str, Kind]] = Counter()
        self._began, self._reported_s, self._cases_run = tester.clock(), 0.0, 0

    def run(self) -> None:
        small, rungs, spent_on_small = self._small_turns(), self._rungs(), 0.0
        while self._variants and not self._is_over:
            before = self._spent
            if spent_on_small <= _SMALL_SHARE * before:
                next(small)
                spent_on_small += self._spent - before
            else:
                next(rungs)
            self._report()

    def _try(self, question: Question, allowance: float = 0) -> Outcome:
        """Run one case, and keep its finding if that is of a new kind.

        `allowance` is how much longer than a fixed graph it may take without being taken to hang.
        """
        trial, name = question.trial, question.trial.algorithm.name
        usual = _LEAST_PATIENCE_SECONDS + patience.allowance(self._usual_seconds[trial.algorithm])
        ample = min(usual + allowance, self._timeout)
        timeout = min(ample, usual + 2 * self._most_for_a_rung)
        outcome, first_timeout = self._tester.run(trial, timeout), timeout
        if outcome.status is Status.TIMEOUT and (name, outcome.kind) not in self.findings:
            if timeout < ample:
                return Outcome(Status.UNCHECKED)  # it may only be slow, and there is no time to see
            timeout = min(patience.allowance(timeout) * patience.slowdown(), self._timeout)
            outcome = self._tester.run(trial, timeout)
        self._cases_run += 1
        self.coverage[name].statuses[outcome.status] += 1
        if outcome.is_finding:
            self._keep(Finding(question, outcome, timeout), first_timeout)
        return outcome

    def _keep(self, finding: Finding, timeout: float) -> None:
        """Keep the first of each kind, without its earlier calls if it does not need them."""
        question, key = finding.question, finding.key
        if key not in self.findings and question.trial.earlier:
            alone = replace(question.trial, earlier=())
            if self._tester.run(alone, timeout).kind == finding.outcome.kind:
                finding = replace(finding, question=replace(question, trial=alone))
        self.findings.setdefault(key, finding)
        self._failures[key] += 1
        if self._failures[key] == _ENOUGH_FAILURES:
            self._variants.pop(question.trial.algorithm.name, None)
            self.coverage[question.trial.algorithm.name].has_failed_enough = True

    def _small_turns(self) -> Iterator[None]:
        """Give each turn to the algorithm that has had least of its share."""
        questions = {
            name: small_questions(variants, self._random("small", name))
            for name, variants in self._variants.items()
        }
        spent = dict.fromkeys(questions, 0.0)
        while True:
            name = min(self._variants, key=spent.__getitem__)
            share, covered = _share(self._variants[name][0]), self.coverage[name]
            before, began = self._spent, self._tester.clock()
            for place, question in enumerate(questions[name], 1):
                outcome = self._try(question)
                covered.small_cases += 1
                if place == _TURN or outcome.is_finding or self._is_over:
                    break
            covered.small_seconds += self._tester.clock() - began
            spent[name] += (self._spent - before) / share
            yield

    def _rungs(self) -> Iterator[None]:
        """Climb all the ladders at once, the cheapest rung first. Then begin again with others."""
        for number in count():
            waiting = [
                ladder
                for variants in self._variants.values()
                for ladder in ladders(
                    variants[number % len(variants)],
                    self._random("ladders", number),
                    is_first=number == 0,
                )
            ]
            while waiting:
                ladder = waiting.pop(0)
                if self._can_climb(ladder):
                    self._climb(ladder)
                    if ladder.rungs:
                        insort(waiting, ladder, key=self._cost)
                yield

    def _can_climb(self, ladder: Ladder) -> bool:
        return (
            ladder.algorithm.name in self._variants
            and ladder.likely_seconds <= self._most_for_a_rung
            and ladder.work * _BYTES_PER_EDGE < self._usable_bytes
        )

    def _cost(self, ladder: Ladder) -> float:
        return ladder.work if self._cases and ladder.climbed else ladder.likely_seconds

    def _climb(self, ladder: Ladder) -> None:
        """A ladder ends at the first rung that is not passed."""
        began, system_seconds = self._tester.clock(), 0.0
        allowance = patience.allowance(ladder.system_seconds, ladder.growth)
        for question in ladder.questions():
            if self._is_over or not self._try(question, allowance).status.ranked:
                ladder.rungs.clear()
                return
            system_seconds += self._tester.seconds
        passed, (size, _) = self.coverage[ladder.algorithm.name].passed, ladder.rungs[0]
        passed[ladder.threshold] = max(size, passed.get(ladder.threshold, 0))
        ladder.step_up(self._tester.clock() - began, system_seconds)

    def _random(self, *purpose: object) -> Random:
        return Random(repr((self._seed, *purpose)))

    @cached_property
    def _usable_bytes(self) -> int:
        return usable_bytes()

    @property
    def _most_for_a_rung(self) -> float:
        return math.inf if self._cases else _RUNG_SHARE * self._seconds

    @property
    def _spent(self) -> float:
        return self._cases_run if self._cases else self._tester.clock() - self._began

    @property
    def _is_over(self) -> bool:
        return self._spent >= (self._cases or self._seconds)

    def _report(self) -> None:
        elapsed = self._tester.clock() - self._began
        if elapsed - self._reported_s >= _REPORT_SECONDS:
            self._reported_s, step = elapsed, f"searching: {self._cases_run:,} cases"
            if self._cases:
                self._observer.waiting(step, self._cases_run, self._cases)
            else:
                self._observer.spending(step, elapsed, self._seconds)
