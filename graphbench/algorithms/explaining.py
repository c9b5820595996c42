"""Why an answer is wrong. A cause is named only if it was tried on that very answer, and fits."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from graphbench.algorithms.question import Question
from graphbench.answer import Answer, Vector
from graphbench.status import Status

if TYPE_CHECKING:
    from graphbench.algorithms.base import Algorithm

AS_IF = "it is as if "
AS_FLOAT32 = 'float32 would explain that: if it computes in it, declare precision = "float32"'


def explanations(
    algorithm: Algorithm, question: Question, answer: Answer, due: Vector
) -> Iterator[str]:
    """The plainest come first."""
    single, as_single = replace(answer, precision="float32"), Status.WRONG
    if algorithm.is_rounded and answer.precision == "float64":
        as_single = algorithm.compare(question, single, due).status
    too_few = f"{answer.decimals} decimals are too few to check it by: print with %.17g"
    if _has_rounded_off(algorithm, question, answer, due):
        yield too_few
    if as_single is Status.VERIFIED:
        yield AS_FLOAT32
    if _has_rounded_off(algorithm, question, single, due):
        yield too_few
    for words, slipped in algorithm.slips(question, answer, due):
        if not np.array_equal(slipped, due) and algorithm.fits(question, answer, slipped):
            yield AS_IF + words
    if as_single is Status.PARTIAL:
        yield AS_FLOAT32


def _has_rounded_off(algorithm: Algorithm, question: Question, answer: Answer, due: Vector) -> bool:
    """Whether a right answer could have been printed as this."""
    if not (algorithm.is_rounded and answer.decimals):
        return False
    half, exact = 0.5 * 10.0**-answer.decimals, answer.at_revealed(due) * answer.scale
    unrounded = np.clip(exact, answer.numbers - half, answer.numbers + half)
    return algorithm.compare(question, replace(answer, values=unrounded), due).status.ranked
