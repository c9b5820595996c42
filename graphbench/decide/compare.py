"""Adding pairs until every workload is settled, or the budget ends."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from graphbench.decide.arena import Arena, Budget
from graphbench.decide.comparison import Comparison, Finding
from graphbench.decide.duel import Duel
from graphbench.decide.estimate import ERROR_RATE, sequential
from graphbench.decide.player import Side
from graphbench.errors import InputError
from graphbench.results.store import Store
from graphbench.run.contenders import Contender, Roster
from graphbench.run.machine_lock import machine_to_ourselves
from graphbench.run.observer import Observer
from graphbench.run.plan import Plan
from graphbench.run.recording import Session
from graphbench.run.workload import Workload
from graphbench.status import Status

_PAIRS_TO_ALLOW_FOR = 12  # a pair's runs are cut short so that the budget holds about this many


@dataclass(frozen=True)
class Terms:
    margin: float
    budget_s: float
    cutoff: float

    def __post_init__(self) -> None:
        Budget.require_valid(self.budget_s)
        if not 0 <= self.margin < math.inf:
            raise InputError(f"--fail-if-slower must be 0 or more, not {self.margin * 100:g}.")
        if not (self.cutoff == 0 or 1 < self.cutoff < math.inf):
            raise InputError(f"--cutoff must be more than 1, or 0 for none, not {self.cutoff:g}.")


def compare(
    plan: Plan, terms: Terms, command: str, store: Store, observer: Observer
) -> tuple[Comparison, float]:
    """The plan's second driver against its first, and the seconds that it took."""
    with machine_to_ourselves(observer):
        observer.starting("looking for drivers")
        roster = Roster(plan.config, plan.device)
        base, variant = roster.named(plan.drivers)
        arena = Arena(plan, roster, Session("compare"), command, store.add, observer)
        workloads = arena.pose([base, variant])
        store.require_writable()
        duels = set_up(arena, base, [(each, variant) for each in workloads], terms.cutoff)
        budget = Budget(terms.budget_s)
        findings = settle(duels, arena, terms.margin, budget)
    return Comparison(base.name, variant.name, terms.margin, findings), budget.spent


def set_up(
    arena: Arena, base: Contender, variants: Sequence[tuple[Workload, Contender]], cutoff: float
) -> list[Duel]:
    references = arena.references([*variants, *((workload, base) for workload, _ in variants)])

    def side(workload: Workload, contender: Contender) -> Side:
        return Side(contender, references.get((workload, contender.name)))

    return [
        Duel(each, side(each, base), side(each, variant), arena.plan, arena.provenance, cutoff)
        for each, variant in variants
    ]


def settle(duels: Sequence[Duel], arena: Arena, margin: float, budget: Budget) -> list[Finding]:
    """A finding for each duel. Each gets one pair whatever the budget, to check its answers."""
    error_rate = ERROR_RATE / len(duels)
    share_s = max(0, budget.seconds - budget.spent) / len(duels) / _PAIRS_TO_ALLOW_FOR

    def fits(duel: Duel) -> bool:
        return budget.spent + duel.last_pair_s < budget.seconds

    def is_open(duel: Duel) -> bool:
        return not (duel.is_over or sequential(duel.log_ratios, error_rate).is_settled(margin))

    waiting = list(duels)
    while waiting:
        for duel in waiting:
            if not duel.log_ratios or fits(duel):
                step = f"{duel.workload}: pair {len(duel.log_ratios) + 1}"
                arena.observer.spending(step, budget.spent, budget.seconds)
                arena.keep(duel.play_a_pair(share_s))
        discredited = {
            duel.variant.contender.name
            for duel in duels
            if duel.is_over and duel.finding(error_rate).status is Status.WRONG
        }
        waiting = [
            duel
            for duel in waiting
            if is_open(duel) and fits(duel) and duel.variant.contender.name not in discredited
        ]
    return [duel.finding(error_rate) for duel in duels]
