"""Choosing what a round's answers are checked against: a certificate, or another driver's answers.

No reference is computed if a certificate, or an answer that was already checked, will do.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from weakref import WeakKeyDictionary

from graphbench.algorithms.own import definition_of
from graphbench.answer import Answer, Vector
from graphbench.driver.parameters import Setting
from graphbench.graph import cache
from graphbench.measure.reference_answers import Reference, ReferenceAnswers
from graphbench.observer import Observer
from graphbench.schedule.round import Round
from graphbench.schedule.workload import Source, Workload
from graphbench.systems import registry
from graphbench.systems.finder import Systems
from graphbench.systems.system import System
from graphbench.text import joined

_VISITS_PER_BUILT_ARC = 16  # adding an arc to a library's graph costs about as much as these
_PREFERRED = "networkx"  # wherever it is the first choice, it is asked even if a certificate exists


class References:
    """Finds each round's reference. `answers` has what each driver has answered so far."""

    def __init__(self, systems: Systems, observer: Observer) -> None:
        self._systems, self.answers = systems, ReferenceAnswers(systems, observer)
        # By source, the checksum of the result that has passed its certificate.
        self._certified: WeakKeyDictionary[Workload, dict[Source, str]] = WeakKeyDictionary()

    def prepare(self, rounds: Sequence[Round]) -> None:
        """Compute the answers that these rounds will be checked against."""
        with closing(self.answers):
            for round_ in rounds:
                if not (round_.obstacle or _is_left_to_certificate(round_)):
                    self._choose(round_, round_.system)

    def certify(self, round_: Round, source: Source, answer: Answer) -> Vector | None:
        """The answer's own result, if a certificate proves it right and no reference is wanted."""
        workload = round_.workload
        if not _is_left_to_certificate(round_):
            return None
        algorithm, case = workload.algorithm, workload.case(source)
        if not answer.is_exact or algorithm.malformation(case, answer):
            return None
        if (result := algorithm.whole(answer, case.graph)) is None:
            return None
        certified, checksum = self._certified.setdefault(workload, {}), cache.array_checksum(result)
        if certified.get(source) != checksum and algorithm.refute(case, result):
            return None
        certified[source] = checksum
        return result

    def of(self, round_: Round) -> Reference:
        """The reference that checks this round's answers."""
        with closing(self.answers):
            return self._choose(round_, round_.system)

    def others(self, round_: Round, reference: Reference) -> Iterator[Reference]:
        """The answers of drivers other than this reference, each computed when it is asked for."""
        for candidate in self._candidates(round_, round_.system):
            if candidate.setting.driver != _driver_of(reference.name):
                with closing(self.answers):
                    other = self.answers.of(candidate, round_)
                if not other.obstacle:
                    yield other

    def _choose(self, round_: Round, checked: System) -> Reference:
        """The first candidate that has answers.

        One that the user named is passed over only if it is shown to be wrong.
        """
        if not round_.workload.algorithm.has_right_answer:
            return Reference("", obstacle="only a whole answer can be checked, and it gave none")
        passed_over: list[Reference] = []
        for candidate in self._candidates(round_, checked):
            reference = self.answers.of(candidate, round_)
            is_named = candidate.setting.driver == _driver_of(round_.plan.reference or "")
            if is_named and not reference.obstacle:
                self._cross_check(reference, candidate, round_)
            if not reference.obstacle or (is_named and not reference.is_discredited):
                causes = [r.obstacle for r in passed_over if r.is_discredited]
                if reference.is_definition and candidate.name == checked.name:
                    causes.append("its answer is the definition, so it is checked only by itself")
                return replace(reference, remark=joined(*causes))
            passed_over.append(reference)
        if not passed_over:
            obstacle = "no other driver here can check it. Name one with --reference"
            return Reference("", obstacle=obstacle)
        return next((r for r in passed_over if r.is_discredited), passed_over[0])

    def _cross_check(self, named: Reference, system: System, round_: Round) -> None:
        """A reference that is also measured must pass its own check before it checks others."""
        workload, settings = round_.workload, round_.plan.settings
        is_measured = not settings or any(s.unversioned == system.family for s in settings)
        has_been_checked = named.is_beyond_dispute or workload.algorithm.has_certificate
        if named.is_cross_checked or has_been_checked or not is_measured:
            return
        named.is_cross_checked = True
        other = self._choose(round_, system)
        for source in other.files:
            case = workload.case(source)
            if not workload.algorithm.agree(case, named.result(source), other.result(source)):
                cause = f"its own answer differs from that of {other.name}"
                self.answers.discredit(round_, named, cause)
                return

    def _candidates(self, round_: Round, checked: System) -> Iterator[System]:
        """The systems that could be the reference, the best first.

        No driver checks itself, except the one whose answer defines a problem of the user's own.
        """
        plan, definition = round_.plan, definition_of(round_.workload.algorithm)
        offered = [] if definition else _offered(round_.workload)
        # After the first choice, a driver that has already given its answers saves solving again.
        confirmed = self.answers.confirmed.get(round_.workload, {})
        offered[1:] = sorted(offered[1:], key=lambda name: name not in confirmed)
        names = [
            name
            for name in (plan.reference, *offered)
            if name and Setting.parse(name).unversioned != checked.family
        ]
        for name in [*names, definition.reference] if definition else names:
            [candidate] = self._systems.named(plan, [name])
            if not candidate.refusal(round_.workload.algorithm):
                yield candidate


def _offered(workload: Workload) -> list[str]:
    """The drivers that offer to check the workload, the best first.

    Drivers rank themselves by a graph's size, so a costly problem is passed off as a larger graph.
    Those that accept only the true size come last, since they may still settle a dispute.
    """
    size = workload.facts.vertices + workload.facts.arcs
    work = max(size, workload.arc_visits // _VISITS_PER_BUILT_ARC)
    return list(dict.fromkeys([*registry.references(work), *registry.references(size)]))


def _is_left_to_certificate(round_: Round) -> bool:
    """Whether to try the certificate first, and ask a reference only if the answer fails it.

    A program always gets a reference, since it often reveals only a part of its answer.
    """
    workload = round_.workload
    if round_.plan.reference or workload.published or round_.system.traits.is_process:
        return False
    is_exact = workload.algorithm.has_exact_certificate(workload.graph)
    return is_exact and _offered(workload)[:1] != [_PREFERRED]


def _driver_of(setting: str) -> str:
    return setting.partition(":")[0]
