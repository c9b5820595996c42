"""PageRank from a uniform start, with the rank of dangling vertices spread evenly.

With `weighted`, rank leaves a vertex in proportion to the weights of its arcs, and a vertex whose
arcs all weigh 0 is dangling.

A run takes exactly `iterations` steps, or else stops when the L1 change between iterates is under
TOLERANCE, not scaled by n. Its answer is compared with a far tighter solution, as a whole and rank
by rank: the sum of the errors alone would let a system zero every small rank. Where float32 sums
at a hub excuse so much that a wrong answer would pass, each vertex's own equation decides.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Annotated, ClassVar

import numpy as np
from msgspec import Meta

from graphbench.algorithms.answer_kinds import Values
from graphbench.algorithms.base import Params
from graphbench.algorithms.case import (
    Case,
    compare_within,
    describe_differences,
    describe_vertices,
    unfit_weights,
)
from graphbench.algorithms.power_iteration import PowerIteration
from graphbench.algorithms.slips import Slip, scale_factor
from graphbench.algorithms.verdict import Verdict
from graphbench.answer import DAMPING, TOLERANCE, Answer, StoppingRule, Vector, most_steps
from graphbench.graph.canonical import Graph
from graphbench.schema import Count
from graphbench.status import Reason, Status
from graphbench.text import counted

Damping = Annotated[float, Meta(gt=0, le=0.999, description="more than 0, and at most 0.999")]

_STANDARD_RULE = StoppingRule("l1", TOLERANCE)
_MAX_L1_BOUND = 0.1
# The relative error that each rank may have:
_RANK_BOUND = 0.02  # against the converged solution
_ITERATE_BOUND = 1e-4  # against the very iterate at which a rule stops
_STEPS_BOUND = 1e-6  # after a fixed number of steps

_CERTIFIED_RESIDUAL = 1e-7
_MOST_WORK_TO_EXPLAIN = 10**9  # arcs times steps
_DOUBT = "float32 sums at this graph's hubs could hide as large an error. Use float64 to be sure"


@dataclass(frozen=True)
class PageRank(Values):
    name = "pr"
    title = "PageRank"
    place = 3
    aliases: ClassVar[tuple[str, ...]] = ("pagerank",)
    tolerance = _RANK_BOUND
    has_certificate = True

    iterations: Count | None = None
    damping: Damping = DAMPING
    weighted: bool = False

    @property
    def params(self) -> Params:
        shown = [*self.demands, "damping"] if self.iterations else self.demands
        return {key: value for key, value in vars(self).items() if key in shown}

    @property
    def takes_weights(self) -> bool:
        return self.weighted

    @property
    def definition(self) -> str:
        end = f"to an L1 change of {TOLERANCE:g}"
        end = f"for exactly {counted(self.iterations, 'step')}" if self.iterations else end
        kind = "weighted" if self.weighted else "unweighted"
        return f"{self.title} was {kind}, with damping {self.damping}, {end}."

    def obstacle(self, graph: Graph) -> str:
        weights, least = graph.weights, np.finfo(np.float64).smallest_normal
        if weights is not None and ((weights > 0) & (weights < least)).any():
            return f"weights under {least:.0e} overflow when divided by. Use --weights unit|random"
        return unfit_weights(graph, self.title)

    @property
    def most_steps(self) -> int:
        return most_steps(self.iterations, self.damping)

    def is_evidence(self, name: str, right: float) -> bool:
        """Reject a sum of 1, which the ranks have even before the first step."""
        return name != "sum" or abs(right - 1) > _RANK_BOUND

    def credited_edges(self, case: Case, result: Vector | None) -> int:
        return case.graph.edges * (self.iterations or 1)

    def solve(self, case: Case, rule: StoppingRule | None = None) -> Vector:
        power = self._power(case, rule)
        if self.iterations:
            return next(islice(power.iterates(), self.iterations, None))[: case.graph.vertices]
        return deque(power.stopping_points(), maxlen=1)[0]

    def steps_to_stop(self, case: Case, rule: StoppingRule) -> int:
        return self._power(case, rule).steps_to_stop()

    def refute(self, case: Case, result: Vector) -> str:
        if np.isinf(result).any():
            return "it has an infinite rank"
        if self.iterations:
            return self.compare(case, Answer(values=result), self.solve(case)).detail
        residual = np.abs(self._power(case).step(result) - result).sum()
        if residual <= _CERTIFIED_RESIDUAL:
            return ""
        return f"its ranks miss their equations by {residual:.2g}, over {_CERTIFIED_RESIDUAL:g}"

    def solve_variant(self, case: Case, answer: Answer) -> Vector | None:
        """Of the iterates at which the answer's own rule may stop, return the nearest to it."""
        if answer.rule is None:
            return None
        # Another solver has other iterates, so only the converged ranks can be compared.
        if answer.solver or self.iterations or answer.values is None:
            return self.solve(case, answer.rule)
        nearest, least_error = None, np.inf
        for iterate in self._power(case, answer.rule).stopping_points():
            ranks = self.best_reading(case, answer, iterate).numbers
            right = answer.at_revealed(iterate)
            error = (np.abs(ranks - right) / (right + self._negligible)).max(initial=0)
            if nearest is None or error < least_error:
                nearest, least_error = iterate, error
            if error < _ITERATE_BOUND / 2:
                break
        return nearest

    def compare(self, case: Case, answer: Answer, expected: Vector) -> Verdict:
        power = self._power(case, answer.rule)
        if self.iterations:
            return self._compare_steps(case, answer, expected, power)
        right, errors = answer.at_revealed(expected), answer.errors(expected)
        allowance = right * (_ITERATE_BOUND if answer.rule and not answer.solver else _RANK_BOUND)
        allowance += self._negligible
        l1_bound = self._l1_bound
        is_near = errors <= allowance
        if is_near.all() and errors.sum() <= l1_bound:
            return Verdict(Status.VERIFIED)

        # The quick test failed, so work out the errors that a right run can have on this graph.
        rounding = np.zeros_like(expected)
        if answer.precision == "float32":
            rounding = power.accumulated(power.rounding(expected))
            allowance += answer.at_revealed(rounding)
            l1_bound = min(max(10 * l1_bound, rounding.sum()), _MAX_L1_BOUND)
        if not is_near.all() and not answer.rule:
            # Allow twice the error that a right run still has when the rule stops it.
            first_stops = islice(power.stopping_points(), 3)
            unconverged = np.max([np.abs(ranks - expected) for ranks in first_stops], axis=0)
            allowance += 2 * answer.at_revealed(unconverged)
        least = answer.at_revealed(power.teleported(1 - self.damping, case.graph.vertices + 1)[:-1])
        differs = (errors > allowance) | (answer.numbers < least * (1 - _RANK_BOUND))
        if differs.any():
            return Verdict.from_fault(describe_differences(case, answer, right, differs))
        if errors.sum() > l1_bound:
            beyond_share = describe_differences(
                case, answer, right, errors > right * l1_bound / right.sum()
            )
            return Verdict.from_fault(
                f"the L1 error is {errors.sum():.2g}, over {l1_bound:.2g}; {beyond_share}"
            )
        if not rounding.any() or answer.whole(len(expected)) is None:
            return Verdict(Status.VERIFIED)
        return self._compare_equations(case, answer, power, rounding)

    def _compare_steps(
        self, case: Case, answer: Answer, expected: Vector, power: PowerIteration
    ) -> Verdict:
        verdict = compare_within(case, answer, expected, expected * _STEPS_BOUND)
        if not verdict.is_wrong or answer.precision == "float64":
            return verdict
        rounding = power.accumulated(power.rounding(expected))
        verdict = compare_within(case, answer, expected, expected * _STEPS_BOUND + rounding)
        is_close = (answer.errors(expected) <= answer.at_revealed(expected) * _ITERATE_BOUND).all()
        if verdict.is_wrong or is_close:
            return verdict
        return Verdict(Status.PARTIAL, _DOUBT, Reason.IMPRECISE)

    def _compare_equations(
        self, case: Case, answer: Answer, power: PowerIteration, rounding: Vector
    ) -> Verdict:
        """Check each vertex's equation, in which only the rounding of its own sum is excused."""
        if power.has_extra_vertex:  # whose rank is not given
            return Verdict(Status.PARTIAL, _DOUBT, Reason.IMPRECISE)
        fault = _check_equations(case, answer, power)
        if not fault:
            return Verdict(Status.VERIFIED)
        # Rounding can also keep the ranks swinging until the last step that is allowed.
        may_swing = (answer.iterations or self.most_steps) >= self.most_steps
        if not may_swing or _check_equations(case, answer, power, 1.5 * rounding):
            return Verdict.from_fault(fault)
        ranks = np.asarray(answer.whole(len(rounding)))
        if rounding.sum() < _ITERATE_BOUND or power.float32_cycle_gap(ranks) < 2 * TOLERANCE:
            return Verdict(Status.VERIFIED)
        if _check_equations(case, answer, replace(power, damping=_apparent_damping(answer, power))):
            return Verdict(Status.PARTIAL, _DOUBT, Reason.IMPRECISE)
        return Verdict.from_fault(fault)

    def slips(self, case: Case, answer: Answer, expected: Vector) -> Iterator[Slip]:
        graph, rule = case.graph, answer.rule or _STANDARD_RULE
        power = self._power(case, rule)
        can_iterate = self._can_explain(case)
        if can_iterate and not graph.out_degrees.all():
            dropped = self.solve(case, replace(rule, dangling="dropped"))
            yield "the rank of dangling vertices were lost", dropped
        factor = scale_factor(answer, expected)
        if factor and abs(factor - 1) > _ITERATE_BOUND:
            yield f"the ranks were not normalised: they sum to {factor:.6g}", expected * factor
        if answer.whole(graph.vertices) is not None and not self.iterations:
            other = replace(power, damping=_apparent_damping(answer, power))
            swing = expected * _ITERATE_BOUND if answer.precision == "float32" else 0
            if other.damping != self.damping and not _check_equations(case, answer, other, swing):
                yield f"the damping were {other.damping:g}", np.asarray(answer.whole(len(expected)))
        if can_iterate:
            count = graph.vertices
            iterates = (ranks[:count] for ranks in islice(power.iterates(), self.most_steps + 2))
            steps, nearest = min(enumerate(iterates), key=lambda pair: answer.errors(pair[1]).sum())
            if answer.errors(nearest).sum() < answer.errors(expected).sum() / 10:
                how = "stopped early, after" if steps < self.most_steps else "taken"
                yield f"it had {how} {counted(steps, 'step')}", nearest
        yield from super().slips(case, answer, expected)

    def matches_slip(self, case: Case, answer: Answer, slipped: Vector) -> bool:
        right, errors = answer.at_revealed(slipped), answer.errors(slipped)
        is_near = errors <= right * _RANK_BOUND + self._negligible
        return bool(is_near.all() and errors.sum() <= right.sum() * _ITERATE_BOUND)

    def _can_explain(self, case: Case) -> bool:
        return case.graph.arcs * self.most_steps <= _MOST_WORK_TO_EXPLAIN

    @property
    def _l1_bound(self) -> float:
        """How far from the solution the stopping rule may leave the ranks, in all."""
        return 1.5 * TOLERANCE / (1 - max(DAMPING, self.damping))

    @property
    def _negligible(self) -> float:
        """The error that any rank may have, however small that rank is."""
        return 0

    def _power(self, case: Case, rule: StoppingRule | None = None) -> PowerIteration:
        source = case.source if self.takes_source else None
        rule = rule or _STANDARD_RULE
        return PowerIteration(case.graph, self.damping, rule, self.most_steps, source)


def _check_equations(
    case: Case, answer: Answer, power: PowerIteration, movement: Vector | float = 0
) -> str:
    """Say how a whole answer misses its equations, beyond rounding and the stopping rule."""
    ranks = np.asarray(answer.whole(case.graph.vertices))
    # The ranks that best fit the equations may lie anywhere in their printed intervals.
    printing = np.zeros_like(ranks) + 2 * answer.print_error(ranks)
    errors = printing + (power.rounding(ranks) if answer.precision == "float32" else 0)
    misses = power.residuals(ranks, errors, movement + printing)
    bound = 2 * max(TOLERANCE, power.rule.threshold if power.rule.norm == "l1" else 0)
    if misses.sum() <= bound:
        return ""
    right = power.step(ranks)
    examples = describe_vertices(
        case,
        misses > ranks * bound / ranks.sum(),
        lambda vertex: f"has {ranks[vertex]:.7g}, where its arcs give {right[vertex]:.7g}",
    )
    return f"the ranks miss their own equations by {misses.sum():.2g}, over {bound:g}; {examples}"


def _apparent_damping(answer: Answer, power: PowerIteration) -> float:
    """Estimate, to two decimals, the damping with which most vertices' equations would hold."""
    ranks = np.asarray(answer.whole(power.graph.vertices))
    start = power.teleported(1, len(ranks))
    # Each equation can be written as: rank - start = damping * (received - start).
    above, received = ranks - start, power.passed_on(ranks) - start
    is_usable = np.isfinite(received) & (np.abs(received) > 0.01 / len(ranks))
    if not is_usable.any():
        return power.damping
    damping = round(float(np.median(above[is_usable] / received[is_usable])), 2)
    return damping if 0 < damping < 1 else power.damping
