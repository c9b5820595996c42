"""What a run would do, for --dry-run. No graph is downloaded, and nothing is stored."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from graphbench.results.record import Record
from graphbench.run import datasets, graphs
from graphbench.run.assignments import workloads
from graphbench.run.ledger import Ledger
from graphbench.run.observer import Observer
from graphbench.run.outline import Entry, outline, rosters
from graphbench.run.plan import Plan
from graphbench.text import split_commas
from graphbench_datasets.catalog import Dataset

_PUBLISHED_SOURCES = 64


@dataclass(frozen=True)
class Cases:
    """Those of one driver setting on one workload."""

    graph: str
    algorithm: str
    driver: str
    threads: int | None
    sources: int | None
    rounds: int
    cases: int


@dataclass(frozen=True)
class Preview:
    cases: list[Cases]
    downloads: list[Dataset]
    stored: int  # cases that --resume would skip
    unavailable: dict[str, str]


def preview(
    plans: Sequence[Plan], stored: Sequence[Record], observer: Observer, *, is_here: bool
) -> Preview:
    """Only a graph that has stored results is opened, to see which of its cases are done."""
    entries = outline(plans, rosters(asks_backends=is_here), observer)
    entries = _without_repeats(entries)
    wanted = dict.fromkeys(entry.graph for entry in entries if isinstance(entry.graph, Dataset))
    downloads = [each for each in wanted if each.url and not datasets.shelf().file(each)]
    names = {record.graph.name.rsplit("#", 1)[0] for record in stored}
    names |= {record.graph.name for record in stored}
    begun = [e for e in entries if graphs.name_of(e.graph) in names and e.graph not in downloads]
    ledger = Ledger(stored, is_here=is_here)
    left: dict[Entry, Counter[str]] = {entry: Counter() for entry in begun}
    for entry, workload in zip(begun, workloads(begun, observer), strict=True):
        for turn in ledger.turns(entry.plan, workload, entry.contenders):
            left[entry][turn.contender.name] += len(turn.sources)
    return Preview(
        [each for entry in entries for each in _cases(entry, left.get(entry)) if each.cases],
        downloads,
        len(ledger.reused),
        {c.name: c.obstacle for entry in entries for c in entry.contenders if c.obstacle},
    )


def _without_repeats(entries: list[Entry]) -> list[Entry]:
    """What two parts ask for alike is run once."""
    seen: set[object] = set()
    kept = []
    for entry in entries:
        plan, algorithm = entry.plan, entry.algorithm
        sources = (*plan.source_ids, plan.sources, plan.has_published_sources)
        cases = (
            (graphs.origin_of(entry.graph), plan.undirected, algorithm.name, plan.seed, plan.label),
            (algorithm.takes_source and sources, algorithm.takes_weights and plan.weights),
            (plan.warmup, plan.runs, plan.rounds, plan.threads, plan.device),
        )
        new = [each for each in entry.contenders if (cases, each.name) not in seen]
        seen |= {(cases, each.name) for each in new}
        kept += [replace(entry, contenders=new)] if new else []
    return kept


def _cases(entry: Entry, left: Counter[str] | None) -> Iterator[Cases]:
    plan, graph, sources = entry.plan, graphs.name_of(entry.graph), None
    if entry.algorithm.takes_source:
        named = len(set(split_commas(map(str, plan.source_ids))))
        sources = _PUBLISHED_SOURCES if plan.has_published_sources else named or plan.sources or 1
    for name in (contender.name for contender in entry.contenders):
        count = (sources or 1) * plan.rounds if left is None else left[name]
        yield Cases(graph, entry.algorithm.name, name, plan.threads, sources, plan.rounds, count)
