"""What `compare` and `tune` share: the problems, a budget, and somewhere to keep records."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from graphbench.driver import Failure
from graphbench.errors import InputError
from graphbench.results.record import Record
from graphbench.run.assignments import workloads
from graphbench.run.contenders import Contender, Roster
from graphbench.run.observer import Observer
from graphbench.run.outline import Entry, algorithms_of, graphs_of
from graphbench.run.plan import Plan
from graphbench.run.recording import Provenance, Session
from graphbench.run.references import Reference, References
from graphbench.run.supervisor import Worker
from graphbench.run.workload import Workload

DEFAULT_SOURCES = 3


@dataclass
class Budget:
    """Seconds of measuring. Reading graphs and computing references do not count."""

    seconds: float
    _start: float = field(default_factory=time.monotonic)

    @staticmethod
    def require_valid(seconds: float) -> None:
        if not 0 < seconds < math.inf:
            raise InputError(f"--budget must be more than 0 seconds, not {seconds:g}.")

    @property
    def spent(self) -> float:
        return time.monotonic() - self._start

    def refund(self, seconds: float) -> None:
        self._start += seconds


@dataclass(frozen=True)
class Arena:
    plan: Plan
    roster: Roster
    session: Session
    command: str | None
    keep: Callable[[Sequence[Record]], object]
    observer: Observer

    @property
    def provenance(self) -> Provenance:
        return Provenance.of(self.plan, self.command, self.session)

    def pose(self, contenders: Sequence[Contender]) -> list[Workload]:
        """The plan's problems. By default, the algorithms are those that all of them solve."""
        plan, chosen = self.plan, algorithms_of(self.plan)
        if not plan.algorithms:
            shared = [a for a in chosen if all(a.name in c.traits.algorithms for c in contenders)]
            chosen = shared or chosen
        if not (plan.source_ids or plan.sources):
            plan = replace(plan, sources=DEFAULT_SOURCES)
        entries = [
            Entry(plan, graph, algorithm, contenders, None)
            for graph in graphs_of(plan)
            for algorithm in chosen
        ]
        return workloads(entries, self.observer)

    def references(
        self, cases: Sequence[tuple[Workload, Contender]]
    ) -> dict[tuple[Workload, str], Reference]:
        """Also does whatever else happens only once, and would eat into the budget."""
        unstarted = {}
        for workload, contender in cases:
            if contender.backend and not workload.obstacle:
                workload.task(contender)  # writes the file that a program reads
                if not contender.traits.is_process:
                    unstarted[contender.setting.driver, workload.algorithm.name] = contender
        for (driver, algorithm), contender in unstarted.items():
            self.observer.starting(f"getting {driver} ready for {algorithm}")
            with Worker(self.plan.resources) as worker, suppress(Failure):  # a case will show it
                contender.start(worker, algorithm)  # which may compile
        found = References.of(self.plan, self.roster, self.observer).prepare(cases)
        self.session.conditions.check(self.plan.device, self.observer)
        return found
