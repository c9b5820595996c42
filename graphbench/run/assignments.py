"""An outline with its graphs loaded and its sources drawn, less the cases that are done."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from graphbench.errors import InputError
from graphbench.graph.loading import LoadedGraph
from graphbench.run import graphs
from graphbench.run.ledger import Ledger, Turn
from graphbench.run.observer import Observer
from graphbench.run.outline import Entry
from graphbench.run.plan import Plan
from graphbench.run.workload import Workload
from graphbench.text import counted


@dataclass(frozen=True, eq=False)
class Assignment:
    plan: Plan
    command: str | None
    workload: Workload
    turns: Sequence[Turn]

    @property
    def cases(self) -> int:
        return sum(len(turn.sources) for turn in self.turns)


def assign(entries: Sequence[Entry], ledger: Ledger, observer: Observer) -> list[Assignment]:
    assignments = [
        Assignment(
            entry.plan, entry.command, each, ledger.turns(entry.plan, each, entry.contenders)
        )
        for entry, each in zip(entries, workloads(entries, observer), strict=True)
    ]
    return [assignment for assignment in assignments if assignment.turns]


def workloads(entries: Sequence[Entry], observer: Observer) -> list[Workload]:
    """One for each entry. Where the problem is not quite what was asked for, the user is told."""
    loaded = graphs.load_all([(entry.graph, entry.plan.undirected) for entry in entries], observer)
    posed = []
    notes: list[str] = []
    for entry, graph in zip(entries, loaded, strict=True):
        plan = entry.plan
        _require_unchanged(graph, plan.fingerprint)
        if plan.has_published_sources and entry.algorithm.takes_source:
            plan = replace(plan, source_ids=graphs.published_sources(entry.graph, observer))
        posed.append(Workload.of(graph, entry.algorithm, plan))
        notes += _notes(posed[-1], plan)
    for note in dict.fromkeys(notes):
        observer.note(note)
    return posed


def _require_unchanged(graph: LoadedGraph, fingerprint: str | None) -> None:
    if fingerprint not in (None, graph.stored.fingerprint):
        raise InputError(
            f"{graph.origin} is not the graph that the suite pins: its fingerprint is "
            f"{graph.stored.fingerprint}, not {fingerprint}. Restore the graph, or delete that "
            "fingerprint from the suite to measure this one."
        )


def _notes(workload: Workload, plan: Plan) -> Iterator[str]:
    name, count = workload.loaded.name, len(workload.sources)
    if workload.weights == "random" and plan.weights != "random":
        yield f"{name} has no weights, so sssp uses seeded integers from 1 to 255."
    if workload.algorithm.takes_source and count < (plan.sources or 1):
        yield f"{name} has only {counted(count, 'vertex', 'vertices')} to start from."
