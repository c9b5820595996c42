"""The first part of `graphbench drivers check`: measuring a driver on the fixed graphs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from graphbench import algorithms
from graphbench.fuzz import patience
from graphbench.graph import fixed_graphs
from graphbench.graph.check_graphs import CheckSpec
from graphbench.graph.loading import LoadedGraph, load_generated
from graphbench.measure.bench import Bench
from graphbench.measure.rounds import measure, with_references_prepared
from graphbench.measure.workers import ReusedWorkers
from graphbench.observer import Observer
from graphbench.plan.plan import Plan
from graphbench.results.record import Record
from graphbench.schedule.loading import load_workloads
from graphbench.schedule.planning import plan_workloads
from graphbench.schedule.remaining import Remaining
from graphbench.schedule.round import Round
from graphbench.status import Status
from graphbench.systems.finder import Systems

_OPTIONAL_ALGORITHMS = (
    "all",
    "pr:damping=0.7",
    "pr:iterations=5",
    "pr:weighted=true",
    "ppr:weighted=true",
    "bc:pivots=2",
    "communities:weighted=true:resolution=0.5",
)


def plan(driver: str, chosen: Sequence[str], options: Mapping[str, Any], systems: Systems) -> Plan:
    """Plan the chosen algorithms, or else the default ones and all that the driver declares.

    Each case runs twice, to expose state that a run leaves behind.
    """
    given = Plan(**options)
    [system] = systems.named(given, [driver])
    optional = [*algorithms.chosen(_OPTIONAL_ALGORITHMS), *given.own_algorithms.values()]
    declared = [str(algorithm) for algorithm in optional if not system.traits.obstacle(algorithm)]
    return Plan(
        algorithms=chosen or [*algorithms.DEFAULT, *declared],
        graphs=[load(CheckSpec(name)) for name in fixed_graphs.NAMES],
        drivers=[driver],
        source=[0, 2],
        warmup=1,
        runs=1,
        **options,
    ).allowing_unused("seed", "source")


def load(spec: CheckSpec) -> LoadedGraph:
    return replace(load_generated(str(spec)), origin=str(spec))


def fixed_name(record: Record) -> str | None:
    """`hub` for a record on `check:hub`, and None for one on a graph of the search."""
    name = record.graph.name.removeprefix(f"{CheckSpec.family}:")
    return name if name in fixed_graphs.NAMES else None


def run(plan: Plan, bench: Bench) -> list[str]:
    """Run the plan for its verdicts alone: in one worker, and with no retakes.

    After a timeout an algorithm skips the other graphs, since each may cost as much. The result is
    the problem of each round that was skipped.
    """
    skipped = []
    planned = plan_workloads([plan], bench.systems, bench.observer)
    workloads = load_workloads(planned, Observer())  # notes on our own graphs would help nobody
    rounds = Remaining().rounds(planned, workloads)
    with closing(ReusedWorkers(bench.systems.servers)) as bench.workers:
        for round_ in with_references_prepared(rounds, bench):
            algorithm, graph = round_.workload.algorithm, round_.workload.facts
            if algorithm.name in {r.algorithm for r in bench.records if r.status is Status.TIMEOUT}:
                skipped.append(str(algorithm))
                continue
            timeout = patience.timeout_for(plan, str(algorithm), graph, bench.records)
            limited = replace(plan, timeout=timeout, command=command_for(round_))
            measure(replace(round_, plan=limited), bench, retakes=False)
    return skipped


def command_for(round_: Round) -> str:
    """The `graphbench run` command that repeats this round alone."""
    plan, algorithm = round_.plan, round_.workload.algorithm
    return replace(
        plan,
        algorithms=[str(algorithm)],
        graphs=[round_.workload.loaded.origin],
        source=[source for source in round_.sources if source is not None],
        # `run` refuses a seed that has no effect.
        seed=plan.seed if algorithm.takes_seed or algorithm.takes_weights else Plan.seed,
    ).as_command(with_defaults=False)
