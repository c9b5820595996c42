"""A round, which is the unit of measuring, and what is known of its records before it runs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from graphbench.algorithms.base import Algorithm
from graphbench.algorithms.own import definition_of
from graphbench.failures import Failure, Unsupported
from graphbench.plan.plan import Plan
from graphbench.results.machine import this_machine
from graphbench.results.record import EMULATED, GraphFacts, Record, is_emulator
from graphbench.schedule.workload import Source, Workload
from graphbench.status import Reason, Status
from graphbench.systems.system import System


@dataclass(frozen=True, eq=False)
class Round:
    """One fresh process's work: a setting on a workload, from each of these sources."""

    plan: Plan
    workload: Workload
    system: System
    sources: Sequence[Source]
    number: int
    is_second_try: bool = False  # the driver is stored as unavailable, and a node tries it again

    @property
    def obstacle(self) -> Failure | None:
        """Why none of its cases can run, if that is known before a worker starts."""
        if refusal := self.system.refusal(self.workload.algorithm):
            return refusal
        cause = self.workload.obstacle
        return Unsupported(cause, reason=Reason.NOT_DEFINED) if cause else None

    def __str__(self) -> str:
        step, rounds = f"{self.workload}: {self.system.name}", self.plan.rounds
        if self.number > rounds:  # one that --precision added
            return f"{step}, round {self.number}"
        return f"{step}, round {self.number} of {rounds}" if rounds > 1 else step


def blank_record(
    plan: Plan,
    system: System,
    algorithm: Algorithm,
    graph: GraphFacts,
    weights: str | None,
    order: str,
) -> Record:
    """Return a record with what is known before a case runs, except its source and round."""
    backend = system.backend
    is_emulated = is_emulator(backend.device if backend else None)
    record = Record(
        driver=system.setting.driver,
        params=system.setting.public_params,
        label=plan.label,
        algorithm=algorithm.name,
        algorithm_params=algorithm.params,
        definition=definition_of(algorithm),
        source=None,
        graph=graph,
        status=Status.UNCHECKED,
        comparable=not is_emulated,
        notes=[EMULATED, *graph.notes] if is_emulated else list(graph.notes),
        id="",
        run="",
        round=0,
        started_at="",
        command=plan.command,
        seed=plan.seed,
        weights=weights,
        order=order,
        threads=plan.resources.threads,
        device=backend.device if backend else None,
        version=backend.version if backend else None,
        versions=system.libraries,
        machine=this_machine(),
        protocol=plan.protocol,
    )
    return plan.names.applied_to(record)


def blank_record_on(workload: Workload, plan: Plan, system: System) -> Record:
    return blank_record(
        plan, system, workload.algorithm, workload.facts, workload.weights, workload.order
    )
