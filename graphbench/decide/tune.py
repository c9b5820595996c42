"""Search a driver's parameters, and then measure the winners afresh against the default."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from graphbench.algorithms.traversal import draw_sources
from graphbench.decide import compare
from graphbench.decide.arena import Arena, Budget
from graphbench.decide.comparison import Comparison
from graphbench.decide.estimate import Verdict
from graphbench.decide.search import Search
from graphbench.decide.space import Space
from graphbench.decide.trials import Trials
from graphbench.driver import Unavailable
from graphbench.driver.parameters import Setting
from graphbench.results.record import EMULATED, Record, is_emulator
from graphbench.results.store import Store
from graphbench.run import resuming
from graphbench.run.contenders import Contender, Roster
from graphbench.run.machine_lock import machine_to_ourselves
from graphbench.run.observer import Observer
from graphbench.run.plan import Plan
from graphbench.run.recording import Session
from graphbench.run.workload import Workload


class NoBaseline(Exception):
    """The setting to start from gives no time that another could improve on."""

    def __init__(self, record: Record) -> None:
        self.status = record.status
        cause = record.detail or "a run was too short for its clock. Use a larger graph"
        verdict = "has no time" if record.status.ranked else f"is {record.status}"
        super().__init__(
            f"nothing can be measured against {record.setting}, whose {record.algorithm} on "
            f"{record.graph.name} {verdict}: {cause}."
        )


@dataclass(frozen=True)
class Choice:
    """What the search favoured for some workloads, and how that held up."""

    start: Setting
    favourite: Setting
    confirmation: Comparison | None  # None if the favourite is the start

    @property
    def is_better(self) -> bool:
        return self.confirmation is not None and self.confirmation.verdict is Verdict.FASTER

    @property
    def best(self) -> Setting:
        return self.favourite if self.is_better else self.start


@dataclass(frozen=True)
class Tuning:
    overall: Choice
    by_graph: dict[str, Choice]
    settings: int
    tried: int
    reused: int
    failures: list[Record]
    budget_s: float
    spent_s: float

    @property
    def confirmations(self) -> list[Comparison]:
        choices = [self.overall, *self.by_graph.values()]
        return [choice.confirmation for choice in choices if choice.confirmation]


def tune(
    plan: Plan,
    asked: Sequence[str],
    terms: compare.Terms,
    command: str,
    store: Store,
    observer: Observer,
) -> Tuning:
    """Tune the plan's one driver. `asked` narrows the parameters, as `Space.of` says."""

    def keep(records: Sequence[Record]) -> None:
        tuning = {
            "budget_s": budget.seconds,
            "spent_s": round(budget.spent, 1),
            "cutoff": terms.cutoff,
        }
        store.add(replace(record, tuning=tuning) for record in records)

    with machine_to_ourselves(observer):
        observer.starting("looking for drivers")
        roster = Roster(plan.config, plan.device)
        [start] = roster.named(plan.drivers)
        if not start.backend:
            raise Unavailable(f"{start.name} is unavailable: {start.obstacle}.")
        if is_emulator(start.backend.device):
            raise Unavailable(f"{start.name} cannot be tuned here: {EMULATED}.")
        arena = Arena(plan, roster, Session("tune"), command, keep, observer)
        workloads = arena.pose([start])
        space = Space.of(start, asked, workloads)
        if not plan.algorithms:
            workloads = [
                w for w in workloads if any(a.bears_on(w.algorithm.name) for a in space.axes)
            ]
        store.require_writable()
        trials = Trials(arena, start, workloads, resuming.stored(store), terms.cutoff)

        budget = Budget(terms.budget_s)
        _measure_the_start(trials, start, workloads, budget, observer)
        by_graph: dict[str, list[Workload]] = defaultdict(list)
        for workload in workloads:
            by_graph[workload.loaded.name].append(workload)
        scopes = [workloads, *by_graph.values()]
        search = Search(space, trials, workloads, budget, observer)
        search.run(scopes, plan.seed)
        _measure_the_start(trials, start, workloads, budget, observer)  # it may have failed since

        favourites = [trials.contender(space.setting(search.ranking(each)[0])) for each in scopes]
        arena = replace(arena, session=replace(arena.session, made_by="compare"))
        choices = _confirm(arena, start, list(zip(favourites, scopes, strict=True)), terms, budget)
    tried = {str(space.setting(p, w.algorithm.name)) for p in search.scores for w in workloads}
    return Tuning(
        overall=choices[0],
        by_graph=dict(zip(by_graph, choices[1:], strict=True)),
        settings=space.size,
        tried=len(search.scores),
        reused=len(tried & trials.stored_settings.keys()),
        failures=search.failures(),
        budget_s=budget.seconds,
        spent_s=budget.spent,
    )


def _measure_the_start(
    trials: Trials, start: Contender, workloads: list[Workload], budget: Budget, observer: Observer
) -> None:
    for workload in workloads:
        if not (trials.rounds(workload, start.setting) or trials.failure(workload, start.setting)):
            observer.spending(f"measuring {start.name}, {workload}", budget.spent, budget.seconds)
            trials.measure(workload, start.setting)
        if record := trials.failure(workload, start.setting):
            raise NoBaseline(record)


def _confirm(
    arena: Arena,
    start: Contender,
    favourites: list[tuple[Contender, list[Workload]]],
    terms: compare.Terms,
    budget: Budget,
) -> list[Choice]:
    """The search's own figures flatter its winner, who is partly the luckiest."""
    wanted = {
        (workload, favourite.name): favourite
        for favourite, scope in favourites
        for workload in scope
        if favourite.name != start.name
    }
    findings = {}
    if wanted:
        spent = budget.spent
        workloads = dict.fromkeys(workload for workload, _ in wanted)
        fresh = {each: _with_other_sources(each, arena.observer) for each in workloads}
        variants = [(fresh[workload], favourite) for (workload, _), favourite in wanted.items()]
        duels = compare.set_up(arena, start, variants, terms.cutoff)
        budget.refund(budget.spent - spent)
        findings = dict(
            zip(wanted, compare.settle(duels, arena, terms.margin, budget), strict=True)
        )

    def choice(favourite: Contender, scope: list[Workload]) -> Choice:
        found = [findings[key] for each in scope if (key := (each, favourite.name)) in findings]
        found += [  # a setting that fails on one graph is fit for none
            finding
            for (workload, name), finding in findings.items()
            if name == favourite.name and workload not in scope and not finding.status.ranked
        ]
        comparison = Comparison(start.name, favourite.name, terms.margin, found)
        return Choice(start.setting, favourite.setting, comparison if found else None)

    return [choice(*each) for each in favourites]


def _with_other_sources(workload: Workload, observer: Observer) -> Workload:
    if not workload.algorithm.takes_source:
        return workload
    count = len(workload.sources)
    drawn = draw_sources(workload.graph, 2 * count, workload.seed)
    if others := tuple(source for source in drawn if source not in workload.sources)[:count]:
        return replace(workload, sources=others)
    observer.note(f"{workload.loaded.name} has no source left that the search did not use.")
    return workload
