"""What some plans come to, worked out and validated before any graph is read or downloaded."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path

from graphbench import algorithms
from graphbench.algorithms.base import Algorithm
from graphbench.errors import InputError, unknown
from graphbench.run import graphs
from graphbench.run.contenders import Contender, Roster
from graphbench.run.observer import Observer
from graphbench.run.plan import DEFAULT_GRAPH, Plan
from graphbench.text import split_commas

_MOST_TURNS = 2_000_000

Rosters = Callable[[Path | None, int | None], Roster]  # by config file and device


@dataclass(frozen=True, eq=False)
class Entry:
    """One algorithm on one graph, and the drivers that meet on it."""

    plan: Plan
    graph: object  # as `graphs.identify` gives it
    algorithm: Algorithm
    contenders: Sequence[Contender]
    command: str | None


def rosters(*, asks_backends: bool = True) -> Rosters:
    return cache(partial(Roster, asks_backends=asks_backends))


def outline(plans: Sequence[Plan], roster_for: Rosters, observer: Observer) -> list[Entry]:
    """Graph by graph, as each plan lists them, and without what is excluded."""
    problems = [(plan, graphs_of(plan), algorithms_of(plan)) for plan in plans]
    observer.starting("looking for drivers")
    entries: list[Entry] = []
    notes: list[str] = []
    for plan, sources, chosen in problems:
        roster = roster_for(plan.config, plan.device)
        contenders = _contenders(plan, roster)
        notes += _notes(plan, roster, contenders)
        threads = plan.resources.threads if roster.asks_backends else plan.threads
        command = plan.command([c.name for c in contenders], [a.name for a in chosen], threads)
        entries += [
            Entry(plan, source, algorithm, contenders, command)
            for source in sources
            for algorithm in chosen
        ]
    for note in dict.fromkeys(notes):
        observer.note(note)
    _require_baseline(plans[0].baseline, entries)
    entries = [entry for entry in map(_without_excluded, entries) if entry.contenders]
    if not entries:
        raise InputError("there is nothing to run. Name a driver, or remove an exclusion.")
    if (turns := sum(len(each.contenders) * each.plan.rounds for each in entries)) > _MOST_TURNS:
        raise InputError(
            f"this comes to {turns:,} workers, over the limit of {_MOST_TURNS:,}. Use fewer rounds."
        )
    return entries


def graphs_of(plan: Plan) -> list[object]:
    sources = [each for spec in plan.graphs or [DEFAULT_GRAPH] for each in graphs.identify(spec)]
    if not sources:
        raise InputError("--graph is empty. Name a file, a dataset or a generator.")
    return list({graphs.origin_of(each) or id(each): each for each in sources}.values())


def algorithms_of(plan: Plan) -> list[Algorithm]:
    names = split_commas(plan.algorithms) or list(algorithms.ALGORITHMS)
    return list(dict.fromkeys(map(algorithms.named, names)))


def _contenders(plan: Plan, roster: Roster) -> list[Contender]:
    named = plan.settings
    found = roster.named(named or roster.installed)
    if plan.reference:
        roster.reference(plan.reference)
    return list({each.name: each for each in found if named or not each.obstacle}.values())


def _notes(plan: Plan, roster: Roster, contenders: list[Contender]) -> Iterator[str]:
    if not plan.drivers and (
        missing := [each.name for each in roster.named(roster.installed) if each.obstacle]
    ):
        yield f"Not available here: {', '.join(missing)}. `graphbench drivers` says why."
    yield from version_notes(plan, contenders)


def version_notes(plan: Plan, contenders: Sequence[Contender]) -> Iterator[str]:
    """How this machine's backends differ from those of the study that a suite repeats."""
    for contender in contenders:
        driver = contender.setting.driver
        pinned = plan.versions.get(contender.name) or plan.versions.get(driver, {})
        for name, version in contender.versions.items() if contender.backend else ():
            if pinned.get(name, version) != version:
                whose = name if name == driver else f"{driver}'s {name}"
                yield f"Note: {whose} is {version} here, and was {pinned[name]} in the suite."


def _require_baseline(baseline: str | None, entries: list[Entry]) -> None:
    if not baseline:
        return
    settings = [contender.setting for entry in entries for contender in entry.contenders]
    names = dict.fromkeys(name for each in settings for name in (str(each), each.driver))
    if baseline not in names:
        raise unknown("baseline", baseline, names)


def _without_excluded(entry: Entry) -> Entry:
    plan = entry.plan
    rules = [
        rule for rule in plan.exclusions if rule.covers(entry.graph, entry.algorithm, plan.threads)
    ]
    kept = [c for c in entry.contenders if not any(rule.names(c.setting) for rule in rules)]
    return replace(entry, contenders=kept)
