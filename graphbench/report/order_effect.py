"""Whether the winner holds in every vertex order, and how far the order moves the figures."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from operator import itemgetter
from statistics import median

from graphbench.orders import GIVEN
from graphbench.report.grouping import Column
from graphbench.report.ranking import Standings, standings_of
from graphbench.report.summary import Row, Section, Summary
from graphbench.results import identity
from graphbench.stats.speedup import MIN_ROUNDS
from graphbench.text import counted, figure, listed

TITLE = "Vertex order"
_Twins = dict[str, Row]  # rows that differ only in their order, by order


@dataclass(frozen=True)
class OrderEffect:
    """The fields are the keys of the JSON output."""

    finding: str
    winner_holds: bool | None = None  # None if the measurements do not show it
    leaders: dict[str, str] | None = None  # by order
    largest_spread: float | None = None
    median_spread: float | None = None


@lru_cache(1)  # every cell of a CSV asks
def of_section(section: Section) -> OrderEffect | None:
    """None unless the algorithm was measured in several orders."""
    return _effect([section])


def of_summary(summary: Summary) -> OrderEffect | None:
    return _effect(summary.sections)


def findings(summary: Summary) -> dict[str, str]:
    """The finding on all the algorithms together, and on each one whose winner surely changes."""
    effects = {s.name: effect for s in summary.sections if (effect := of_section(s))}
    if len(effects) > 1 and (overall := of_summary(summary)):
        changes = {name: effect for name, effect in effects.items() if effect.winner_holds is False}
        effects = {"overall": overall, **changes}
    return {name: effect.finding for name, effect in effects.items()}


def _effect(sections: Sequence[Section]) -> OrderEffect | None:
    varied = [s for s in sections if len({row.example.order for row in s.rows}) > 1]
    if not varied:
        return None
    by_section = {section: twins for section in varied if (twins := _twins(section))}
    if not by_section:
        return OrderEffect(
            "No graph was measured in two orders with the same sources and weights, so the orders "
            "are not compared."
        )
    standings = _standings(list(by_section.values()))
    leaders = {order: own.leader.name for order, own in standings.items() if own.leader}
    cells = (cell for section in by_section for row in section.rows for cell in row.cells.values())
    rounds = min((c.ranked.rounds(c.ranked.sources) for c in cells if c.ranked), default=0)
    holds, finding = _verdict(standings, rounds)
    spreads = [
        spread
        for section, groups in by_section.items()
        for twins in groups
        for spread in _spreads(twins, f"at {section.name} " if len(varied) > 1 else "")
    ]
    if not spreads:
        return OrderEffect(finding, holds, leaders)
    (most, where), usual = max(spreads, key=itemgetter(0)), median(map(itemgetter(0), spreads))
    noun = varied[0].metric.noun
    finding += f" A driver's {noun} differs between orders by up to {figure(most)}× ({where})"
    finding += f", and by {figure(usual)}× at the median." if len(spreads) > 1 else "."
    return OrderEffect(finding, holds, leaders, most, usual)


def _twins(section: Section) -> list[_Twins]:
    seeds = {row.example.seed for row in section.rows if row.example.order == "random"}
    groups: dict[Hashable, _Twins] = defaultdict(dict)
    for row in section.rows:
        example = row.example
        workload = example.graph.name, identity.workload(replace(example, order=GIVEN))
        sources = frozenset(r.source for cell in row.cells.values() for r in cell.records)
        has_namesake = example.order == "random" and len(seeds) > 1
        order = f"random (seed {example.seed})" if has_namesake else example.order
        groups[workload, sources][order] = row
    return [twins for twins in groups.values() if len(twins) > 1]


def _standings(scope: list[list[_Twins]]) -> dict[str, Standings]:
    """Rank each order on the same graphs and drivers, or else those would explain a difference."""
    orders = max((list(twins) for groups in scope for twins in groups), key=len)
    whole = [[twins for twins in groups if twins.keys() >= set(orders)] for groups in scope]
    rows = {order: [twins[order] for groups in whole for twins in groups] for order in orders}
    columns = [
        column
        for column in rows[orders[0]][0].all_columns
        if len({tuple(column in row.cells for row in rows[order]) for order in orders}) == 1
    ]
    return {
        order: standings_of(columns, [[t[order] for t in groups] for groups in whole if groups])
        for order in orders
    }


def _verdict(standings: dict[str, Standings], rounds: int) -> tuple[bool | None, str]:
    led: dict[Column, list[str]] = defaultdict(list)
    for order, own in standings.items():
        if own.leader:
            led[own.leader].append(order)
    # A driver that is alone in one order because its rivals failed there has won it.
    contenders = [own.in_reach or {own.leader} for own in standings.values() if own.leader]
    if len(contenders) < len(standings) or not any(own.in_reach for own in standings.values()):
        return None, f"No two drivers can be compared in every order ({listed(standings)})."
    too_few = f"in {counted(rounds, 'round')}, which is too few to be sure"
    if len(led) == 1:
        [leader] = led
        count = "both" if len(standings) == 2 else f"all {len(standings)}"
        everywhere = f"in {count} orders ({listed(standings)})"
        if rounds < MIN_ROUNDS:
            return None, f"{leader.name} leads {everywhere}, {too_few}."
        if unsure := [order for order, own in standings.items() if len(own.in_reach) > 1]:
            where = "any of them" if len(unsure) == len(standings) else _orders(unsure)
            return None, f"{leader.name} leads {everywhere}, but not surely in {where}."
        return True, f"The winner holds: {leader.name} leads {everywhere}."
    claims = "; ".join(f"{leader.name} leads in {_orders(own)}" for leader, own in led.items())
    if rounds < MIN_ROUNDS:
        return None, f"The lead changes with the order {too_few}: {claims}."
    if any(all(column in own for own in contenders) for column in contenders[0]):
        return None, f"The lead changes with the order, but not surely: {claims}."
    return False, f"The winner changes with the order: {claims}."


def _orders(names: Sequence[str]) -> str:
    return f"the {listed(names)} order{'s' if len(names) > 1 else ''}"


def _spreads(twins: _Twins, prefix: str) -> Iterator[tuple[float, str]]:
    """Each column's largest figure over its smallest, among the orders, and where that is."""
    first = next(iter(twins.values()))
    for column in first.all_columns:
        values = {order: value for order, row in twins.items() if (value := row.value(column))}
        if len(values) > 1:
            best, *_, worst = sorted(values, key=values.__getitem__)
            where = f"{column.name} {prefix}on {first.example.shown_graph}"
            yield values[worst] / values[best], f"{where}, where {worst} is worse than {best}"
