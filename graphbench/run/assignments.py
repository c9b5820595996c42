"""An outline with its graphs loaded and its sources drawn, less the cases that are done."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from graphbench.errors import InputError
from graphbench.graph.loading import LoadedGraph
from graphbench.results.record import Protocol, Record
from graphbench.run import graphs
from graphbench.run.contenders import Contender
from graphbench.run.observer import Observer
from graphbench.run.outline import Entry
from graphbench.run.plan import Plan
from graphbench.run.workload import Workload
from graphbench.status import Status
from graphbench.text import counted


@dataclass(frozen=True)
class Turn:
    """One worker's work, if it lives: a driver's sources in one round."""

    round: int
    contender: Contender
    sources: Sequence[int | None]


@dataclass(frozen=True, eq=False)
class Assignment:
    plan: Plan
    command: str | None
    workload: Workload
    turns: Sequence[Turn]

    @property
    def cases(self) -> int:
        return sum(len(turn.sources) for turn in self.turns)


class Ledger:
    """Which cases need no running: they are stored, or an earlier part of the suite has them.

    With `any_threads`, a plan that sets no thread count takes whatever count its node had.
    """

    def __init__(self, stored: Iterable[Record] = (), *, any_threads: bool = False) -> None:
        self.reused: list[Record] = []
        self.retries = 0
        self._any_threads = any_threads
        self._claimed: set[Hashable] = set()
        self._stored: dict[Hashable, list[Record]] = defaultdict(list)
        for record in (record for record in stored if record.made_by == "run"):
            problem = record.graph.name, record.graph.fingerprint, record.algorithm
            posing = _posing(record.label, record.weights, record.seed, record.protocol)
            self._stored[problem, posing, record.setting, record.source, record.round].append(
                record
            )

    def turns(self, plan: Plan, workload: Workload, contenders: Sequence[Contender]) -> list[Turn]:
        """Round by round, starting with another driver each time so that none always leads."""
        loaded, protocol, threads = workload.loaded, plan.protocol, plan.resources.threads
        problem = loaded.name, loaded.stored.fingerprint, workload.algorithm.name
        posing = _posing(plan.label, workload.weights, workload.seed, protocol)
        wanted = None if self._any_threads and not plan.threads else threads
        turns = []
        for number in range(1, plan.rounds + 1):
            first = (number - 1) % len(contenders)
            for contender in [*contenders[first:], *contenders[:first]]:
                name, pending = contender.name, []
                for source, source_id in zip(workload.sources, workload.source_ids, strict=True):
                    case = problem, posing, name, source_id, number
                    if self._claim(case, wanted, protocol, contender):
                        pending.append(source)
                if pending:
                    turns.append(Turn(number, contender, pending))
        return turns

    def _claim(
        self, case: Hashable, threads: int | None, protocol: Protocol, contender: Contender
    ) -> bool:
        if (case, threads) in self._claimed:
            return False
        self._claimed.add((case, threads))
        stored = [each for each in self._stored.get(case, ()) if threads in (None, each.threads)]
        if standing := [each for each in stored if _stands(each, protocol, contender)]:
            self.reused.append(standing[-1])
        else:
            self.retries += bool(stored)
        return not standing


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


def _posing(label: str | None, weights: str | None, seed: int, protocol: Protocol) -> Hashable:
    return label, weights, seed, protocol.warmup, protocol.runs, protocol.device


def _stands(record: Record, protocol: Protocol, contender: Contender) -> bool:
    """A failure is a result too, unless what caused it has changed since."""
    match record.status:
        case Status.TIMEOUT:
            return record.protocol.timeout_s == protocol.timeout_s
        case Status.OUT_OF_MEMORY:
            return record.protocol.memory_limit_bytes == protocol.memory_limit_bytes
        case Status.UNAVAILABLE:
            return contender.backend is None or record.version == contender.backend.version
        case _:
            return True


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
