"""Finding the call at which a case fails, by making the calls that `graphbench run` would."""

from __future__ import annotations

from graphbench.errors import InputError
from graphbench.fuzz.tester import Tester
from graphbench.fuzz.trial import Outcome, Trial
from graphbench.observer import Observer
from graphbench.plan.plan import Plan
from graphbench.results.record import round_seed
from graphbench.schedule.loading import load_workloads
from graphbench.schedule.planning import plan_workloads
from graphbench.schedule.workload import Workload
from graphbench.systems.finder import Systems
from graphbench.systems.system import System


def load_case(plan: Plan, systems: Systems, observer: Observer) -> tuple[System, Workload]:
    if {len(plan.settings), len(plan.chosen_algorithms), len(plan.chosen_graphs)} != {1}:
        raise InputError("shrink takes one case. Name one driver, one --algo and one --graph.")
    if len(plan.chosen_orders) > 1:
        raise InputError("shrink takes one case. Name one --order.")
    # A record keeps its run's seed and parameters, even those that only other algorithms used.
    [planned] = plan_workloads([plan.allowing_unused("seed", "drivers")], systems, observer)
    [system] = planned.systems
    system.require_available()
    [workload] = load_workloads([planned], observer)
    return system, workload


def replay(
    plan: Plan, workload: Workload, tester: Tester, observer: Observer
) -> tuple[Trial, Outcome, int]:
    """Return the first call that fails or gives no answer, or else the last, and the count."""
    sources = [source for source in workload.sources for _ in range(plan.warmup + plan.runs)]
    algorithm, graph, pivots = workload.algorithm, workload.graph, workload.pivots
    calls = 0
    for number in range(1, plan.rounds + 1):
        observer.starting(f"{workload}: {tester.system.name}, round {number} of {plan.rounds}")
        tester.restart()
        seed = round_seed(plan.seed, number)
        for place, source in enumerate(sources):
            trial = Trial(algorithm, graph, source, pivots, seed, tuple(sources[:place]))
            outcome = tester.run(trial, plan.timeout)
            calls += 1
            if outcome.is_finding or outcome.found is None:
                return trial, outcome, calls
    return trial, outcome, calls
