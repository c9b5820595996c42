"""The tables of all algorithms together: the ranking, the matrix and the speed-ups."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from graphbench.report.findings import RANKING_NOTE
from graphbench.report.grouping import Column
from graphbench.report.ranking import SHADES
from graphbench.report.summary import Section, Summary
from graphbench.report.tables import (
    DASH,
    SHADE_SIGNS,
    StyledText,
    TextTable,
    Tone,
    figure_text,
    speedup_text,
)
from graphbench.stats.speedup import CONFIDENCE
from graphbench.status import Status
from graphbench.text import listed


def ranking(summary: Summary) -> TextTable:
    """The drivers in order of their score over all the algorithms, with how much each solved."""
    standings = summary.standings
    lines = []
    for column, entry in standings.entries.items():
        failures = Counter(row.failure(column) for row in summary.rows)
        unsolved = ", ".join(f"{count} {why}" for why, count in failures.most_common() if why)
        lines.append(
            [
                StyledText(str(entry.rank or "")),
                StyledText(f"{column.name} (yardstick)" if entry.is_yardstick else column.name),
                replace(
                    figure_text(entry.score, "×"), tone="best" if column in standings.bold else ""
                ),
                StyledText(f"{entry.solved} of {entry.total}"),
                figure_text(entry.slowdown, "×"),
                StyledText(unsolved, tone="bad" if entry.is_discredited else "quiet"),
            ]
        )
    header = ["", "driver", "score", "solved", "slowdown", "not solved"]
    return TextTable("Ranking", RANKING_NOTE, header, 2, [lines])


def matrix(summary: Summary) -> TextTable:
    """Drivers against algorithms: each one's slowdown, or the way in which it failed."""

    def slowdown(section: Section, column: Column) -> StyledText:
        entry = section.standings.entries[column]
        if entry.text == Status.UNSUPPORTED:
            return DASH
        if entry.text == entry.failure:
            doubt: Tone = "bad" if entry.is_discredited else "doubtful"
            return StyledText(entry.text, entry.aside, tone=doubt)
        tone: Tone = "best" if column in section.standings.bold else ""
        return StyledText(entry.text, entry.aside, ", ".join(entry.marks), tone, entry.shade)

    signs = (f"{bound:g}× ({sign})" for sign, bound in zip(SHADE_SIGNS[1:], SHADES, strict=True))
    caption = f"The slowdown at each, shaded from {listed(signs)}."
    table = _by_algorithm(summary, "By algorithm", caption, slowdown)
    if any(DASH in line for line in table.groups[0]):
        return replace(table, caption=f"{caption} A dash means unsupported.")
    return table


def speedups(summary: Summary) -> TextTable:
    """Drivers against algorithms: the ratio to the baseline that the reader named."""
    assert summary.baseline
    title = f"{summary.metric.ratio.capitalize()} over {summary.baseline.name}"
    caption = f"On the graphs that each shares with it, with any {CONFIDENCE:.0%} interval."
    return _by_algorithm(summary, title, caption, overall_speedup)


def _by_algorithm(
    summary: Summary, title: str, caption: str, entry_of: Callable[[Section, Column], StyledText]
) -> TextTable:
    lines = [
        [
            StyledText(column.name, "(yardstick)" if entry.is_yardstick else ""),
            *(entry_of(section, column) for section in summary.sections),
        ]
        for column, entry in summary.standings.entries.items()
    ]
    header = ["driver", *(section.name for section in summary.sections)]
    return TextTable(title, caption, header, 1, [lines])


def overall_speedup(section: Section, column: Column) -> StyledText:
    tone: Tone = "best" if column in section.standings.bold else ""
    if column is section.baseline and column in section.compared:
        return StyledText("baseline", tone=tone or "quiet")
    if (overall := section.overall(column)) is None:
        return DASH
    return replace(speedup_text(overall), tone=tone)
