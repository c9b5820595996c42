"""`graphbench tune`: searching a driver's parameters, and then confirming the winners."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from graphbench.decide.compare import settle, workloads_to_compare
from graphbench.decide.comparison import Comparison
from graphbench.decide.pairs import Pairs
from graphbench.decide.tune_search import ROUNDS_FOR_LEADERS, Search
from graphbench.decide.tune_space import build_space
from graphbench.driver import Unavailable
from graphbench.driver.parameters import Setting
from graphbench.graph import sources
from graphbench.measure.bench import open_bench
from graphbench.observer import Observer
from graphbench.plan.options import CompareOptions
from graphbench.plan.plan import Plan
from graphbench.results.record import EMULATED, Record, is_emulator
from graphbench.results.store import Store
from graphbench.schedule.workload import Workload
from graphbench.stats.decision import Decision


@dataclass(frozen=True)
class Choice:
    """The search's favourite for some workloads, and how it did when it was measured again."""

    start: Setting
    favourite: Setting
    confirmation: Comparison | None  # None if the favourite is the start

    @property
    def is_better(self) -> bool:
        return self.confirmation is not None and self.confirmation.verdict is Decision.FASTER

    @property
    def best(self) -> Setting:
        return self.favourite if self.is_better else self.start


@dataclass(frozen=True)
class Tuning:
    """The result of `tune`."""

    overall: Choice
    by_graph: dict[str, Choice]
    settings: int  # how many there were to choose from
    tried: int
    reused: int  # how many of those tried had records in the store
    failures: list[Record]  # one for each setting that was ruled out
    budget_s: float
    spent_s: float

    @property
    def confirmations(self) -> list[Comparison]:
        choices = [self.overall, *self.by_graph.values()]
        return [choice.confirmation for choice in choices if choice.confirmation]


def tune(
    plan: Plan, asked: Sequence[str], options: CompareOptions, store: Store, observer: Observer
) -> Tuning:
    """Tune the plan's one driver. `asked` narrows the parameters, as `build_space` says."""

    def save(records: Sequence[Record]) -> None:
        facts = {
            "budget_s": options.budget,
            "spent_s": round(bench.stopwatch.spent_s, 1),
            "cutoff": options.cutoff,
        }
        store.add(replace(record, tuning=facts) for record in records)

    with open_bench("tune", store, observer, options.budget) as bench:
        bench.save = save
        [start] = bench.systems.named(plan, plan.drivers)
        start.require_available()
        if start.backend and is_emulator(start.backend.device):
            raise Unavailable(f"{start.name} cannot be tuned here: {EMULATED}.")
        workloads = workloads_to_compare(plan, bench)
        space = build_space(start, asked, workloads)
        if not plan.algorithms:
            workloads = [
                w for w in workloads if any(a.affects(w.algorithm.name) for a in space.axes)
            ]
        store.require_writable()
        by_graph: dict[str, list[Workload]] = defaultdict(list)
        for workload in workloads:
            by_graph[workload.loaded.name].append(workload)
        scopes = [workloads, *by_graph.values()]

        search = Search(plan, options, bench, start, space, workloads)
        search.reuse(store.records_so_far(search.may_reuse))
        search.run(scopes)
        bench.session.made_by = "compare"  # pairs are not pooled with the search's rounds
        overall, *per_graph = _confirm(search, scopes)
    tried = {str(space.setting(p, w.algorithm.name)) for p in search.scores for w in workloads}
    failures = {record.setting: record for record in map(search.failure, search.scores) if record}
    return Tuning(
        overall=overall,
        by_graph=dict(zip(by_graph, per_graph, strict=True)),
        settings=space.size,
        tried=len(search.scores),
        reused=len(tried & search.stored_settings.keys()),
        failures=list(failures.values()),
        budget_s=options.budget,
        spent_s=bench.stopwatch.spent_s,
    )


def _confirm(search: Search, scopes: list[list[Workload]]) -> Iterator[Choice]:
    """Compare each scope's favourite with the start, in new pairs.

    The search's own times would overstate the gain, since its winner is partly the luckiest.
    """
    start, bench, options = search.start, search.bench, search.options
    favourites = [(search.system(search.ranking(scope)[0]), scope) for scope in scopes]
    all_pairs = {
        (workload, favourite.name): Pairs(
            search.plan,
            _with_new_sources(workload, bench.observer),
            start,
            favourite,
            options,
            seeds_used=ROUNDS_FOR_LEADERS,
        )
        for favourite, scope in favourites
        for workload in scope
        if favourite.name != start.name
    }
    results = settle(list(all_pairs.values()), bench) if all_pairs else []
    for favourite, scope in favourites:
        # A failure counts even outside the scope: a setting that fails on one graph suits none.
        relevant = [
            result
            for (workload, name), result in zip(all_pairs, results, strict=True)
            if name == favourite.name
            and (workload in scope or not result.status.ranked or result.is_poorer)
        ]
        comparison = Comparison(start.name, favourite.name, options, relevant) if relevant else None
        yield Choice(start.setting, favourite.setting, comparison)


def _with_new_sources(workload: Workload, observer: Observer) -> Workload:
    """The same workload, from sources that the search did not use, if the graph has any."""
    if not workload.algorithm.takes_source:
        return workload
    count = len(workload.sources)
    drawn, rule = sources.draw(workload.loaded.stored, 2 * count, workload.seed)
    if others := [
        source for source in workload.renumbered(drawn) if source not in workload.sources
    ][:count]:
        return replace(workload, sources=others, source_rule=rule)
    observer.once(f"{workload.loaded.name} has no source left that the search did not use.")
    return workload
