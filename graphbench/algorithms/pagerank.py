"""PageRank, unweighted, from a uniform start, with the rank of dangling vertices spread evenly.

A run stops when the L1 change between iterates is under TOLERANCE, not scaled by n. Its answer
is compared with a far tighter solution, as a whole and rank by rank: the sum of the errors alone
would let a backend zero every small rank.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import TYPE_CHECKING

import numpy as np

from graphbench.algorithms.answer import Answer, StoppingRule, Vector
from graphbench.algorithms.base import Algorithm, Question, differences, plain_number

if TYPE_CHECKING:
    from graphbench.graph.canonical import Graph

DAMPING = 0.85
TOLERANCE = 1e-6
MAX_ITERATIONS = 200
REFERENCE_TOLERANCE = 1e-10

_RULE = StoppingRule("l1", TOLERANCE)
_L1_BOUND = {"float64": 1e-5, "float32": 1e-4}
_MAX_L1_BOUND = 0.1
_RANK_BOUND = 0.02  # of each rank, against the converged solution
_ITERATE_BOUND = 1e-4  # of each rank, against the very iterate at which a rule stops
_FLOAT32_ROUNDING = 2.0**-24


class PageRank(Algorithm):
    name = "pr"
    title = "PageRank"
    place = 3
    aliases = ("pagerank",)

    def summarize(self, result: Vector) -> dict[str, float | None]:
        return {"sum": plain_number(result.sum()), "max": plain_number(result.max())}

    def own_reference(self, question: Question, answer: Answer) -> Vector | None:
        """Of the iterates at which the backend's own rule may stop, the nearest to its answer."""
        if answer.rule is None:
            return None
        if answer.solver:  # it takes other steps, to the same end
            return deque(_stops(question.graph, answer.rule), maxlen=1)[0]
        nearest, least_error = None, np.inf
        for iterate in _stops(question.graph, answer.rule):
            error = np.abs(answer.numbers / answer.at_revealed(iterate) - 1).max(initial=0)
            if nearest is None or error < least_error:
                nearest, least_error = iterate, error
            if error < _ITERATE_BOUND / 2:
                break
        return nearest

    def fault(self, question: Question, answer: Answer, expected: Vector) -> str:
        graph, due = question.graph, answer.at_revealed(expected)
        errors = np.maximum(0, np.abs(answer.numbers - due) - answer.print_error())
        allowance = due * (_ITERATE_BOUND if answer.rule and not answer.solver else _RANK_BOUND)
        l1_bound = _L1_BOUND[answer.precision]
        is_near = (errors <= allowance).all()
        if is_near and errors.sum() <= l1_bound:
            return ""

        # Only now is it worth working out what this particular graph excuses.
        if answer.precision == "float32":
            rounding = _float32_rounding(graph, expected)
            allowance += answer.at_revealed(rounding)
            l1_bound = min(max(l1_bound, rounding.sum()), _MAX_L1_BOUND)
        if not is_near and not answer.rule:
            allowance += answer.at_revealed(_unconverged(graph, expected))
        teleport = (1 - DAMPING) / (graph.vertices + 1)
        differs = (errors > allowance) | (answer.numbers < teleport * (1 - _RANK_BOUND))
        if differs.any():
            return differences(question, answer, due, differs)
        if errors.sum() <= l1_bound:
            return ""
        beyond_share = differences(question, answer, due, errors > due * l1_bound / due.sum())
        return f"the L1 error is {errors.sum():.2g}, over {l1_bound:.2g}; {beyond_share}"


def is_looser(rule: StoppingRule) -> bool:
    """Whether the rule can stop before graphbench's does, and so do less work."""
    return rule.norm == "max" or rule.threshold > TOLERANCE


def _iterates(graph: Graph, rule: StoppingRule) -> Iterator[Vector]:
    """Power iteration, from the uniform start on. An extra vertex, if any, comes last."""
    count, is_dangling = graph.vertices, graph.out_degrees == 0
    extra = int(rule.dangling == "extra-vertex" and is_dangling.any())
    incoming = graph.to_scipy().T
    shares = 1 / np.maximum(graph.out_degrees, 1)
    ranks = np.full(count + extra, 1 / (count + extra))
    while True:
        yield ranks
        stranded = 0.0 if rule.dangling == "dropped" else ranks[:count][is_dangling].sum()
        received = incoming @ (ranks[:count] * shares) + (ranks[-1] if extra else stranded) / count
        ranks = DAMPING * np.append(received, [stranded] * extra) + (1 - DAMPING) / len(ranks)


def _change(old: Vector, new: Vector, rule: StoppingRule) -> float:
    changes = np.abs(new - old) / (old if rule.norm == "relative" else 1)
    return float(changes.sum() if rule.norm == "l1" else changes.max())


def _stops(graph: Graph, rule: StoppingRule) -> Iterator[Vector]:
    """The iterates from the first at which the rule may stop, given rounding, to convergence."""
    may_stop = False
    for step, (old, new) in enumerate(pairwise(_iterates(graph, rule)), 1):
        has_converged = _change(old, new, _RULE) < REFERENCE_TOLERANCE or step == MAX_ITERATIONS
        may_stop = may_stop or has_converged or _change(old, new, rule) < 1.25 * rule.threshold
        if may_stop:
            yield new[: graph.vertices]
        if has_converged:
            return


def _unconverged(graph: Graph, expected: Vector) -> Vector:
    """Twice what a correct run leaves at each vertex, by stopping where the rule says."""
    last_steps = islice(_stops(graph, _RULE), 3)
    left: Vector = 2 * np.max([np.abs(iterate - expected) for iterate in last_steps], axis=0)
    return left


def _float32_rounding(graph: Graph, expected: Vector) -> Vector:
    """What summing in float32 can cost each vertex, passed on along the arcs like rank itself.

    A hub adds a million like terms to one accumulator, and they may all round the same way.
    """
    local = _FLOAT32_ROUNDING * (graph.in_degrees / 2 + 4) * expected
    incoming, shares = graph.to_scipy().T, 1 / np.maximum(graph.out_degrees, 1)
    total: Vector = local
    for _ in range(30):  # DAMPING ** 30 is under 1%
        stranded = total[graph.out_degrees == 0].sum()
        total = local + DAMPING * (incoming @ (total * shares) + stranded / graph.vertices)
    return total
