"""The standings in words: which driver to pick, and who is ahead at each algorithm.

The wording is data, so that formats/page/ranking.js can fill in the same sentences.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from graphbench.report.cell import BELOW_MEASURE, DISCREDITED
from graphbench.report.findings import listed_briefly
from graphbench.report.grouping import Column
from graphbench.report.metrics import Metric
from graphbench.report.ranking import Scope, Standings, Workload, lead
from graphbench.report.settling_command import settling_command
from graphbench.report.summary import Section, Summary
from graphbench.stats.caveats import Caveat
from graphbench.stats.lead import Lead
from graphbench.stats.speedup import CONFIDENCE
from graphbench.status import Status
from graphbench.text import counted, figure, listed

Standing = Literal["winner", "level", "unsettled", "none"]
_STANDINGS: dict[str, Standing] = {"winner": "winner", "level": "level"}
_Part = tuple[str, Standings]  # a graph of an algorithm, or an algorithm of a report

# The failures that are mentioned whoever has them, because the ranking alone would hide them.
ALWAYS_MENTIONED = (*DISCREDITED, Caveat.POORER.word, *BELOW_MEASURE)


def sentences(metric: Metric) -> dict[str, str]:
    gain = metric.gain_phrase.format("{ratio}")
    return {
        # Titles
        "nothing": "Nothing to rank",
        "only": "Only {name} is ranked",
        "unmeasured": "Nobody is surely ahead",
        "winner": f"{{name}} {metric.best_phrase}",
        "pick": "Pick {name}",
        "level": "{names} are about level",
        "leads": "{name} leads",
        "unsure": "{name} leads, but not surely",
        "first": "{name} ranks first",
        # Evidence
        "no figure": f"No driver has a comparable {metric.noun}.",
        "no rival": "It has no rival.",
        "apart": "It shares no graph with {rival}.",
        "gain": f"{{name}} {gain} {{rival}}{{scope}} ({{sureness}}).",
        "it": "It",
        "all": " on {workloads}",
        "shared": " on {workloads} that both solve",
        "interval": f"{CONFIDENCE:.0%} interval {{interval}}",
        "rounds": "{rounds}, too few to say how sure",
        "complete": "{name} does best on average of the drivers that solve all {workloads}.",
        "incomplete": "{name} solves {solved} of {workloads}, and has the best score, which counts "
        "unsolved workloads against a driver.",
        "quality": "The {quality} is {ours} for {name}, and {theirs} for {rival}.",
        "marked": "{name} is marked {marks}.",
        "ahead": "{name} is ahead on {where}, but {drawback}.",
        "behind": "behind on average",
        "lacks": "lacks {where}",
        "fails": "has no rank on {where} ({failure})",
        "failed": "{name} has no rank on {where} ({failure}).",
        **dict.fromkeys(ALWAYS_MENTIONED, "{name} is {failure} on {where}."),
        Caveat.POORER.word: "{name} has a poorer {quality} on {where}.",
    }


@dataclass(frozen=True)
class Headline:
    standing: Standing
    title: str
    evidence: str
    leader: Column | None = None  # the first of the ranking, even if that is not certain
    command: str | None = None  # a command that would settle an unsettled headline

    def __str__(self) -> str:
        return f"{self.title}. {self.evidence}"


def headline_of(section: Section, store: str | None = None) -> Headline:
    """Who is ahead at one algorithm."""
    standings = section.standings
    parts = [(row.name, row.standings) for row in section.rows]
    headline = _headline(standings, [section.rows], parts, section.metric, section.quality)
    close = [column for column in standings.entries if column in standings.in_reach]
    if headline.standing == "unsettled" and close:
        rivals = close[1:] or _rivals(standings)[:1]
        return replace(headline, command=settling_command(section, [close[0], *rivals], store))
    return headline


def recommendation(summary: Summary) -> Headline:
    """Which driver to pick over all the algorithms, and why."""
    if len(summary.sections) == 1:
        return headline_of(summary.sections[0], summary.store)
    scope = [section.rows for section in summary.sections]
    parts = [(section.name, section.standings) for section in summary.sections]
    return _headline(summary.standings, scope, parts, summary.metric, "quality")


def _headline(
    standings: Standings, scope: Scope, parts: Sequence[_Part], metric: Metric, quality: str
) -> Headline:
    words, leader, is_overall = sentences(metric), standings.leader, len(scope) > 1

    def failures(*of: Column) -> list[str]:
        return _failures(standings, parts, words, quality, of, of_all=not is_overall)

    if not leader:
        return Headline("none", words["nothing"], " ".join([words["no figure"], *failures()]))
    rivals = _rivals(standings)
    if not standings.in_reach:
        title = words["unmeasured" if rivals else "only"].format(name=leader.name)
        return Headline("none", title, " ".join(failures(leader)) or words["no rival"], leader)

    leads = {rival: lead(leader, rival, scope) for rival in rivals}
    close = [rival for rival in rivals if rival in standings.in_reach]
    unsettled = [rival for rival in close if not ((own := leads[rival]) and own.is_level)]
    second = (unsettled or close or rivals)[0]
    ahead = leads[second]
    is_measured = bool(ahead and ahead.radii)
    # Overall, some specialist is usually faster, so only the runner-up has to be beaten.
    beaten = [ahead] if is_overall else list(leads.values())
    if close and not unsettled:
        form = "level"
    elif not close and all(own and own.is_sure for own in beaten):
        form = "winner" if is_measured else "leads"
    elif close and ahead and ahead.log > 0:
        form = "unsure" if is_measured else "leads"
    else:  # by what it solves, and not by its speed alone
        form = "first"
    standing = _STANDINGS.get(form, "unsettled") if is_measured else "unsettled"
    if is_overall and is_measured and not close:
        form = "pick"
    title = words[form].format(name=leader.name, names=listed(c.name for c in (leader, *close)))

    evidence, entry = [], standings.entries[leader]
    has_graph_twice = len({row.graph.name for row in scope[0]}) < len(scope[0])  # as in two orders
    noun = "workload" if is_overall or has_graph_twice else "graph"
    subject = leader.name if form == "level" else words["it"]
    if is_overall:
        why = words["complete" if entry.solved == entry.total else "incomplete"]
        workloads = counted(entry.total, noun)
        evidence.append(why.format(name=subject, solved=entry.solved, workloads=workloads))
    if ahead:
        # The faster of the two is the subject, so that the ratio is never under 1.
        faster, slower = (leader, second) if ahead.log >= 0 else (second, leader)
        name = subject if faster is leader else faster.name
        gain = lead(faster, slower, scope) or ahead
        evidence.append(_gain(gain, name, slower.name, entry.total, noun, words))
    else:
        evidence.append(words["apart"].format(rival=second.name))
    if ahead and not is_overall:
        evidence += _qualities(scope[0], leader, second, words, quality)
    evidence += _who_else_is_ahead(standings, leader, parts, words)
    # If the runner-up is the faster one, only its failures explain why it does not rank first.
    evidence += failures(leader, second) if ahead and ahead.log < 0 else failures(leader)
    evidence += [
        words["marked"].format(name=column.name, marks=listed(f"“{mark}”" for mark in marks))
        for column in (leader, second)
        if (marks := standings.entries[column].marks)
    ]
    return Headline(standing, title, " ".join(evidence), leader)


def _rivals(standings: Standings) -> list[Column]:
    """The other drivers at their best thread counts, or else the leader's own other counts."""
    leader, *others = [column for column, entry in standings.entries.items() if entry.rank]
    best = {leader.family: leader}
    for column in others:
        best.setdefault(column.family, column)
    rivals = list(best.values())[1:] or others
    # A driver that is wrong is no threat to the leader, unless the leader is wrong too.
    right = [
        c for c in rivals if c in standings.in_reach or not standings.entries[c].is_discredited
    ]
    return right or rivals


def _gain(ahead: Lead, name: str, rival: str, total: int, noun: str, words: dict[str, str]) -> str:
    speedup, workloads = ahead.speedup, counted(ahead.workloads, noun)
    scope = words["all" if ahead.workloads == total else "shared"]
    sureness = words["interval" if speedup.interval else "rounds"]
    return words["gain"].format(
        ratio=figure(speedup.estimate),
        name=name,
        rival=rival,
        scope=scope.format(workloads=workloads) if total > 1 else "",
        sureness=sureness.format(
            interval=speedup.interval_text, rounds=counted(ahead.rounds, "round")
        ),
    )


def _qualities(
    rows: Sequence[Workload], leader: Column, rival: Column, words: dict[str, str], quality: str
) -> list[str]:
    shared = [row for row in rows if row.value(leader) and row.value(rival)]
    sides = [[q.mean for row in shared if (q := row.cells[c].quality)] for c in (leader, rival)]
    if not all(sides):
        return []
    ours, theirs = (f"{sum(means) / len(means):z.3f}" for means in sides)
    names = {"name": leader.name, "rival": rival.name}
    return [words["quality"].format(quality=quality, ours=ours, theirs=theirs, **names)]


def _who_else_is_ahead(
    standings: Standings, leader: Column, parts: Sequence[_Part], words: dict[str, str]
) -> list[str]:
    """Who is surely ahead of the leader somewhere, and why it does not rank first."""

    def drawback(column: Column) -> str:
        failure = standings.entries[column].failure
        if not failure or failure in BELOW_MEASURE:
            return words["behind"]
        gaps = {
            name: own for name, part in parts if (own := part.entries[column]).failure == failure
        }
        lacks = failure == Status.UNSUPPORTED and not any(own.solved for own in gaps.values())
        where = listed_briefly(list(gaps))
        return words["lacks" if lacks else "fails"].format(where=where, failure=failure)

    places = defaultdict(list)
    for name, part in parts:
        best, has_rank = part.leader, part.entries[leader].rank
        if (
            best
            and part.in_reach
            and has_rank
            and all(c.family != leader.family for c in part.in_reach)
        ):
            places[best].append(name)
    return [
        words["ahead"].format(
            name=column.name, where=listed_briefly(names), drawback=drawback(column)
        )
        for column, names in places.items()
    ]


def _failures(
    standings: Standings,
    parts: Sequence[_Part],
    words: dict[str, str],
    quality: str,
    of: Sequence[Column],
    *,
    of_all: bool,
) -> list[str]:
    """Where the columns in `of` have no rank. With `of_all`, the grave failures of the rest too."""
    places = defaultdict(list)
    for column in standings.entries:
        for name, part in parts:
            failure = part.entries[column].failure
            if failure and (column in of or (of_all and failure in ALWAYS_MENTIONED)):
                places[column, failure].append(name)
    return [
        words[failure if failure in ALWAYS_MENTIONED else "failed"].format(
            name=column.name, failure=failure, where=listed_briefly(names), quality=quality
        )
        for (column, failure), names in places.items()
    ]
