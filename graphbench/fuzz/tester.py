"""Running trials on a system and judging them, quickly and without the cache."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Self

import numpy as np

from graphbench.algorithms import judging
from graphbench.algorithms.components import Components
from graphbench.algorithms.own import definition_of
from graphbench.algorithms.power_iteration import REFERENCE_TOLERANCE
from graphbench.algorithms.verdict import Verdict
from graphbench.answer import Answer, Vector
from graphbench.failures import Failure
from graphbench.fuzz.caller import Caller
from graphbench.fuzz.trial import Outcome, Trial
from graphbench.plan.plan import Plan
from graphbench.status import USUAL_REASONS, Reason, Status
from graphbench.systems import registry
from graphbench.systems.finder import Systems
from graphbench.systems.system import System

PLAIN = "graphbench"  # as a reference: the algorithm's plain solution
_LEAST_REFERENCE_SECONDS = 10


class Tester:
    """A context manager. `plan` gives the threads, the device, the limits and the user's tables."""

    __test__ = False  # pytest would take it for a class of tests

    def __init__(self, system: System, systems: Systems, plan: Plan) -> None:
        self.system, self._systems, self._plan = system, systems, plan
        self._caller = Caller(system, systems.servers, plan.resources)
        self._references: dict[str, Caller] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for caller in self._callers:
            caller.close()

    @property
    def _callers(self) -> list[Caller]:
        return [self._caller, *self._references.values()]

    def clock(self) -> float:
        """Seconds that stand still while a system first imports and compiles an algorithm."""
        starts = (sum(caller.first_start_seconds.values()) for caller in self._callers)
        return time.monotonic() - sum(starts)

    @property
    def seconds(self) -> float:
        """How long the system took to build and to answer in the last trial."""
        return self._caller.seconds

    def restart(self) -> None:
        """Give the next trial a new process, so that nothing is left of those before."""
        self._caller.close()

    def run(self, trial: Trial, timeout: float) -> Outcome:
        """`timeout` is for building the graph, and again for each call."""
        if obstacle := trial.algorithm.obstacle(trial.graph):
            return Outcome(Status.UNSUPPORTED, Reason.NOT_DEFINED, obstacle)
        try:
            answer = self._caller.answer(trial, timeout)
        except Failure as failure:
            return Outcome(failure.status, failure.reason, str(failure), frames=failure.frames)
        return replace(self._judge(trial, answer, timeout), output=self._caller.output)

    def expected(self, trial: Trial) -> Vector | None:
        """The right result, for a trial whose outcome has none because it gave no answer."""
        return next((result for _, result in self._results(trial, timeout=0)), None)

    @np.errstate(all="ignore")  # a wrong answer may hold anything
    def _judge(self, trial: Trial, answer: Answer, timeout: float) -> Outcome:
        """With no certificate, an answer is wrong only if two others agree against it."""
        algorithm, case = trial.algorithm, trial.case
        answer = algorithm.resolved(case, answer)
        is_beyond_dispute = algorithm.has_certificate or definition_of(algorithm)
        differing: list[tuple[str, Vector]] = []
        for name, expected in self._results(trial, timeout):
            verdict = judging.judge(algorithm, case, answer, expected)
            if is_beyond_dispute or not verdict.is_disagreement:
                return _outcome(verdict, answer, expected, name)
            for other, result in differing:
                if algorithm.agree(case, expected, result):
                    return _outcome(verdict, answer, expected, f"{other} and {name}")
            differing.append((name, expected))
        if not differing:
            return _outcome(judging.judge(algorithm, case, answer, None), answer)
        detail = f"it differs from {differing[0][0]}, but no two implementations agree"
        return Outcome(Status.UNCHECKED, Reason.DISPUTED, detail, answer)

    def _results(self, trial: Trial, timeout: float) -> Iterator[tuple[str, Vector]]:
        """Yield the results of others that pass their own checks, the cheapest first."""
        algorithm, case = trial.algorithm, trial.case
        if not algorithm.has_right_answer:
            return
        # The plain solutions call SciPy, so they can check its driver only if a certificate proves
        # them right. That of components is SciPy's answer again.
        is_proved = algorithm.has_certificate and not isinstance(algorithm, Components)
        if algorithm.has_plain_solution and (is_proved or self.system.family != "scipy"):
            plain = algorithm.solve(case)
            if not algorithm.refute(case, plain):
                yield PLAIN, plain
        for name, caller in self._reference_callers(trial):
            with suppress(Failure):
                seconds = max(timeout, _LEAST_REFERENCE_SECONDS)
                answer = caller.answer(replace(trial, earlier=()), seconds)
                result, _ = judging.as_reference(algorithm, case, answer)
                if result is not None:
                    yield name, result

    def _reference_callers(self, trial: Trial) -> Iterator[tuple[str, Caller]]:
        """No driver checks itself, except the one whose answer defines a user's problem."""
        if definition := definition_of(trial.algorithm):
            names = [definition.reference]
        else:
            # The size is rounded up, so that the ranking is cached: it takes longer than a trial.
            size = 2 ** (trial.graph.vertices + trial.graph.arcs).bit_length()
            names = [name for name in registry.references(size) if name != self.system.family]
        for name in names:
            if name not in self._references:
                [system] = self._systems.named(self._plan, [name])
                resources = replace(self._plan.resources, memory_limit=None)
                servers = self._systems.servers
                self._references[name] = Caller(system, servers, resources, REFERENCE_TOLERANCE)
            yield name, self._references[name]


def _outcome(
    verdict: Verdict, answer: Answer, expected: Vector | None = None, reference: str = ""
) -> Outcome:
    reason = verdict.reason or USUAL_REASONS.get(verdict.status)
    return Outcome(verdict.status, reason, verdict.detail, answer, expected, reference)
