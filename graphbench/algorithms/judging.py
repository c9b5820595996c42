"""Judging an answer, by the same steps for every algorithm."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from graphbench.algorithms.base import Algorithm
from graphbench.algorithms.case import Case, format_value
from graphbench.algorithms.printed_rounding import MOST_LOST_IN_PRINT, undecided
from graphbench.algorithms.verdict import Verdict
from graphbench.answer import Answer, Figure, Vector
from graphbench.status import Reason, Status
from graphbench.text import joined, listed

_FLOAT32_HINT = 'float32 would explain that: if it computes in it, declare precision = "float32"'


@np.errstate(all="ignore")  # a wrong answer may hold anything
def judge(algorithm: Algorithm, case: Case, answer: Answer, expected: Vector | None) -> Verdict:
    """Check an answer, and then allow for what the system says about itself."""
    verdict = _check(algorithm, case, answer, expected)
    if not verdict.is_wrong and not answer.objection:
        return verdict
    if expected is not None and answer.limit < math.inf:
        excess = algorithm.overflow(case, answer, np.asarray(expected))
        if excess:
            return Verdict(Status.UNSUPPORTED, excess, Reason.OVERFLOW)
    if not verdict.is_wrong:
        verdict = replace(verdict, status=Status.WRONG, detail="", reason=Reason.FAILED_OWN_CHECK)
    suspect = "" if verdict.names_slip else answer.suspect
    return replace(
        verdict,
        detail=joined(verdict.detail, answer.objection, suspect),
        is_disagreement=verdict.is_disagreement and not answer.objection,
    )


def as_reference(algorithm: Algorithm, case: Case, answer: Answer) -> tuple[Vector | None, str]:
    """Return the answer's result if it is fit to check others against, or else None and its flaw.

    The flaw is "" if the answer may be right, but is only a part or is rounded.
    """
    if flaw := joined(algorithm.malformation(case, answer), answer.objection):
        return None, flaw
    result = algorithm.whole(answer, case.graph)
    if result is None or not answer.is_exact:
        return None, ""
    flaw = algorithm.refute(case, result)
    return None if flaw else result, flaw


def _check(algorithm: Algorithm, case: Case, answer: Answer, expected: Vector | None) -> Verdict:
    if fault := algorithm.malformation(case, answer):
        return Verdict(Status.WRONG, fault, Reason.MALFORMED)
    is_whole = algorithm.whole(answer, case.graph) is not None
    has_numbers = is_whole or answer.numbers.size > 0
    if not has_numbers and not answer.figures:
        return Verdict(Status.UNCHECKED, "the driver gave no answer to check", Reason.NO_ANSWER)
    variant = algorithm.solve_variant(case, answer)
    if variant is not None:
        expected = variant
    if expected is None:
        return Verdict(Status.UNCHECKED)

    verdict = _check_figures(algorithm, case, answer, expected)
    if has_numbers and not verdict.is_wrong:
        verdict = _compare_printed(algorithm, case, answer, expected)
        if verdict.is_wrong:
            verdict = _explain(algorithm, verdict, case, answer, expected)
        elif verdict.status.ranked and not is_whole:
            extent = f"the {answer.numbers.size:,} values revealed, of {len(case.ids):,}, match"
            verdict = Verdict(Status.PARTIAL, extent, Reason.PART_REVEALED)
    if verdict.reason is Reason.PART_REVEALED:
        verdict = replace(verdict, detail=joined(verdict.detail, answer.assurance))
    is_variant = variant is not None
    is_disagreement = verdict.is_wrong and not is_variant
    return replace(verdict, is_variant=is_variant, is_disagreement=is_disagreement)


def _check_figures(algorithm: Algorithm, case: Case, answer: Answer, expected: Vector) -> Verdict:
    """Judge an answer by its figures alone, which make it `partial` at best."""
    summary = algorithm.expected_figures(case, expected) if answer.figures else {}
    pairs = [(f, summary[f.name] or 0) for f in answer.figures if f.name in summary]

    def is_off(figure: Figure, right: float, answer: Answer) -> bool:
        allowance = algorithm.figure_allowance(case, answer, figure.name, right)
        return not abs(figure.value - right) <= figure.print_error + allowance

    for figure, right in pairs:
        if is_off(figure, right, answer):
            fault = (
                f"it prints {figure.value:.15g} for {figure.name}, expected {format_value(right)}"
            )
            as_float32 = replace(answer, precision="float32")
            if not any(is_off(*pair, as_float32) for pair in pairs):
                fault = joined(fault, _FLOAT32_HINT)
            return Verdict(Status.WRONG, fault)

    names = listed(dict.fromkeys(figure.name for figure in answer.figures)) if summary else ""
    revealed = f"all that is revealed is what it prints ({names})"
    for figure, right in pairs:
        lost = min(abs(figure.value - right), figure.print_error)
        if algorithm.is_evidence(figure.name, right) and lost <= MOST_LOST_IN_PRINT * abs(right):
            return Verdict(Status.PARTIAL, f"{revealed}, and that matches", Reason.PART_REVEALED)
    detail = (
        f"{revealed}, and a wrong answer could print the same. Have it write {{answer}}, or "
        "print more figures or more digits"
    )
    return Verdict(Status.UNCHECKED, detail, Reason.TOO_LITTLE_REVEALED)


def _compare_printed(algorithm: Algorithm, case: Case, answer: Answer, expected: Vector) -> Verdict:
    """Compare, with each printed number standing for an interval. See printed_rounding.py."""
    if not answer.is_rounded_in_print:
        return algorithm.compare(case, answer, expected)
    readings = algorithm.readings(case, answer, expected)
    at_best = algorithm.compare(case, readings.best, expected)
    if at_best.is_wrong:
        as_shown = algorithm.compare(case, readings.shown, expected)
        return as_shown if as_shown.is_wrong else at_best
    at_worst = algorithm.compare(case, readings.worst, expected)
    return undecided(answer, readings) if at_worst.is_wrong else at_worst


def _explain(
    algorithm: Algorithm, wrong: Verdict, case: Case, answer: Answer, expected: Vector
) -> Verdict:
    """Add the simplest cause that would give this very answer, if there is one."""
    in_float32 = wrong
    if algorithm.is_rounded and answer.precision == "float64":
        in_float32 = _compare_printed(
            algorithm, case, replace(answer, precision="float32"), expected
        )
    if in_float32.status is not Status.VERIFIED:
        for words, slipped in algorithm.slips(case, answer, expected):
            if np.array_equal(slipped, expected):
                continue
            if algorithm.matches_slip(case, algorithm.best_reading(case, answer, slipped), slipped):
                detail = joined(wrong.detail, f"it is as if {words}")
                return replace(wrong, detail=detail, names_slip=True)
    if in_float32.is_wrong:
        return wrong
    return replace(wrong, detail=joined(wrong.detail, _FLOAT32_HINT))
