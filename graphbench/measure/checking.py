"""Checking the answer of every run. A record gets the worst of its answers' verdicts."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from graphbench.algorithms import judging
from graphbench.algorithms.verdict import Verdict
from graphbench.driver import Answer, Measurement, Unsupported
from graphbench.graph import cache
from graphbench.instruments.answers import distinct_answers
from graphbench.measure.recording import failed
from graphbench.measure.reference_answers import Reference
from graphbench.measure.references import References
from graphbench.measure.steps import count_steps, may_stop_early
from graphbench.results.record import QualitySamples, Record
from graphbench.schedule.round import Round
from graphbench.schedule.workload import Source
from graphbench.status import CERTIFICATE, SEVERITY, USUAL_REASONS, Reason, Status
from graphbench.text import joined


@dataclass(frozen=True)
class _CheckedAnswer:
    status: Status
    reason: Reason | None
    detail: str
    fields: dict[str, Any]  # the other fields of a record that follow from the answer


class AnswerChecks:
    """Checks the answers of one round."""

    def __init__(self, round_: Round, references: References) -> None:
        self._round, self._workload, self._system = round_, round_.workload, round_.system
        self._references = references
        self._by_digest: dict[str, _CheckedAnswer] = {}

    def judge(self, record: Record, source: Source, measurement: Measurement) -> Record:
        """Check the measurement's answers, and add the outcome to the record."""
        checks: list[_CheckedAnswer] = []  # one for each run
        for answer, runs in distinct_answers(measurement.earlier, measurement.answer):
            checks += [self._check_once(source, answer)] * runs
        # Among equally bad answers, the last one is reported.
        worst = max(reversed(checks), key=lambda check: SEVERITY[check.status])
        if worst.status is Status.UNSUPPORTED:
            return failed(record, Unsupported(worst.detail, reason=worst.reason))
        checked_before = record.answers_checked or 0
        checked = checked_before + sum(check.status is not Status.UNCHECKED for check in checks)
        record = replace(record, answers_checked=checked, quality=self._quality(record, checks))
        if checked_before and SEVERITY[record.status] > SEVERITY[worst.status]:
            return record
        detail = worst.detail
        wrong = sum(check.status is Status.WRONG for check in checks)
        if 0 < wrong < checked:
            detail = f"in {wrong:,} of {checked:,} runs, {detail}"
        fields = dict(worst.fields)
        fields["comparable"] = record.comparable and fields["comparable"]
        return replace(record, status=worst.status, reason=worst.reason, detail=detail, **fields)

    def _quality(self, record: Record, checks: list[_CheckedAnswer]) -> QualitySamples | None:
        """Add every run's quality to the record's, since runs may differ even with one seed."""
        name = self._workload.algorithm.quality
        values = list(record.quality.values) if record.quality else []
        for check in checks:
            if (value := (check.fields["answer"] or {}).get(name)) is not None:
                values.append(value)
        return QualitySamples(name, values) if values else None

    def _check_once(self, source: Source, answer: Answer) -> _CheckedAnswer:
        """An answer that is identical to an earlier one is not checked again."""
        text, arrays = answer.parts()
        digest = cache.key(source, text, *map(cache.array_checksum, arrays))
        if digest not in self._by_digest:
            self._by_digest[digest] = self._check(source, answer)
        return self._by_digest[digest]

    @np.errstate(all="ignore")  # a wrong answer may hold anything
    def _check(self, source: Source, answer: Answer) -> _CheckedAnswer:
        algorithm, case = self._workload.algorithm, self._workload.case(source)
        answer = algorithm.resolved(case, answer)
        expected = self._references.certify(self._round, source, answer)
        if expected is None:
            reference = self._references.of(self._round)
            expected = reference.expected(source)
        else:
            reference = Reference(CERTIFICATE)
        verdict = judging.judge(algorithm, case, answer, expected)
        if verdict.is_disagreement and not (
            algorithm.has_certificate or reference.is_beyond_dispute
        ):
            verdict = self._resolve_dispute(verdict, reference, source, answer)
            reference = self._references.of(self._round)  # another, if that one was outvoted
            expected = reference.expected(source)
        result = algorithm.whole(answer, case.graph)
        status, detail = verdict.status, verdict.detail
        reason = verdict.reason or USUAL_REASONS.get(status)
        checked_by = None if expected is None or status is Status.UNCHECKED else reference.title
        if status is Status.UNCHECKED:
            detail = detail or reference.obstacle
        elif reference.remark and not verdict.is_variant:
            detail = joined(detail, reference.remark)
        # A build that failed its probe is wrong, even where its answer happens to be right.
        if fault := self._system.fault(algorithm.name):
            if status is not Status.WRONG:
                reason, detail = Reason.FAILED_PROBE, "no difference shows on this graph"
            status, detail = Status.WRONG, joined(detail, fault)
        if status is Status.VERIFIED and answer.is_exact and result is not None:
            self._references.answers.confirm(self._round, source, result, reference)
        rules = [str(rule) for rule in (answer.solver, answer.rule) if rule]
        steps = None if status is Status.WRONG else count_steps(self._workload, source, answer)
        iterations = steps.own if steps else algorithm.params.get("iterations")
        fields = {
            "reference": "graphbench" if verdict.is_variant else checked_by,
            "answer": None if result is None else algorithm.summarize(case, result),
            "edges": algorithm.credited_edges(case, result if expected is None else expected),
            "iterations": answer.iterations or iterations,
            "stopping_rule": ", and ".join(rules) or None,
            "comparable": not may_stop_early(self._workload, answer),
            "steps": steps,
        }
        return _CheckedAnswer(status, reason, detail, fields)

    def _resolve_dispute(
        self, verdict: Verdict, reference: Reference, source: Source, answer: Answer
    ) -> Verdict:
        """Ask other implementations until two agree, and discredit any reference that they outvote.

        With no certificate to check, a difference does not show which of two answers is wrong.
        """
        algorithm, case = self._workload.algorithm, self._workload.case(source)
        asked = [reference]
        for other in self._references.others(self._round, reference):
            result = other.result(source)
            agreeing = [r.name for r in asked if algorithm.agree(case, result, r.result(source))]
            final = verdict
            if reference.name not in agreeing:
                final = judging.judge(algorithm, case, answer, result)
                if final.status.ranked:
                    agreeing.append(self._system.name)
            if not agreeing:
                asked.append(other)
                continue
            for earlier in asked:
                if earlier.name not in agreeing:
                    cause = f"{other.name} and {agreeing[0]} agree against it"
                    self._references.answers.discredit(self._round, earlier, cause)
            if final.status is Status.WRONG:
                detail = f"{final.detail}; {agreeing[0]} and {other.name} agree"
                return replace(final, detail=detail)
            return final
        cause = "no two implementations agree" if len(asked) > 1 else "there is no third to ask"
        detail = (
            f"it differs from {reference.name} ({verdict.detail}), and {cause}, so nobody is blamed"
        )
        return Verdict(Status.UNCHECKED, detail, reason=Reason.DISPUTED)
