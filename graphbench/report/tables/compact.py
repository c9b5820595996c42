"""The one table that a paper prints: algorithms and graphs against systems, a number a cell."""

from __future__ import annotations

from graphbench.report import order_effect
from graphbench.report.findings import disclosures
from graphbench.report.grouping import Column
from graphbench.report.methods import setup
from graphbench.report.summary import Row, Summary
from graphbench.report.tables import StyledText, TextTable
from graphbench.stats.caveats import Caveat
from graphbench.text import figure

_SYMBOLS = "†‡§¶"
# What stands in a cell for each reason to have no figure, and what the key says of it.
_FAILURES = {
    "wrong": ("wrong", "its answer was wrong"),
    "mistimed": ("mistimed", "its clock cannot have covered the work"),
    "crashed": ("crash", "it crashed"),
    "out of memory": ("OOM", "out of memory"),
    "timeout": ("timeout", "over the time limit"),
    "unavailable": ("absent", "not installed, or did not build"),
    "unsupported": ("n/a", "not supported"),
    "unchecked": ("unchecked", "its answer could not be checked"),
    "not run": ("–", "not run"),
    "not known": ("?", "not known"),
    "too small to measure": ("tiny", "too small to measure"),
    "too short to time": ("tiny", "too short to time"),
}
_UNSURE = "unsure"
_MEANINGS = {caveat.word: caveat.meaning for caveat in Caveat} | {
    _UNSURE: "its lead may be due to noise"
}


def table(summary: Summary) -> TextTable:
    """Each figure is the one that is ranked, so that the bold type agrees with the numbers."""
    symbols = _symbols(summary)

    def entry(row: Row, column: Column) -> StyledText:
        if not (value := row.value(column)):
            return StyledText(_failure(row.failure(column))[0], tone="doubtful")
        signs = "".join(symbols[mark] for mark in marks(row, column))
        return StyledText(figure(value), signs, tone="best" if column in row.standings.bold else "")

    groups = [
        [
            [
                StyledText("" if number else section.algorithm),
                StyledText(row.name),
                *(entry(row, column) for column in summary.columns),
            ]
            for number, row in enumerate(section.rows)
        ]
        for section in summary.sections
    ]
    header = ["Algorithm", "Graph", *(column.name for column in summary.columns)]
    caption = f"{summary.sections[0].measure} in {summary.metric.unit}, {setup(summary)}."
    return TextTable("", caption, header, 2, groups)


def marks(row: Row, column: Column) -> tuple[str, ...]:
    """A cell's marks. The table has no sentences, so one more says that a lead is not sure."""
    standings = row.standings
    leads = (row.lead(column, rival) for rival in standings.in_reach - {column})
    is_unsure = column is standings.leader and not all(own and own.is_level for own in leads)
    return (*row.cells[column].marks, *([_UNSURE] if is_unsure else []))


def key(summary: Summary, best_is: str = "Bold") -> str:
    """What the table's bold type, words and symbols mean. It names only those that are there."""
    rows = summary.rows
    failures = {row.failure(column) for row in rows for column in summary.columns} - {""}
    order = [*_FAILURES, *sorted(failures - _FAILURES.keys())]
    terms = [_failure(failure) for failure in order if failure in failures]
    terms += [(symbol, _MEANINGS[mark]) for mark, symbol in _symbols(summary).items()]
    if most_in_bold := max(len(row.standings.bold) for row in rows):
        ties = ", and any within 5% of it" if most_in_bold > 1 else ""
        terms.insert(0, (best_is, f"the best in its row{ties}"))
    sentences = [f"{term}: {meaning}." for term, meaning in terms]
    if any(map(_is_undecided, rows)):
        sentences.append("A row with a “tiny” figure has no best.")
    sentences += disclosures(summary, "It is a yardstick, and never counts as the best.")
    if effect := order_effect.of_summary(summary):
        sentences.append(effect.finding)
    return " ".join(sentences)


def _is_undecided(row: Row) -> bool:
    rivals = [entry for entry in row.standings.entries.values() if entry.rank]
    return len(rivals) > 1 and not row.standings.bold


def _failure(failure: str) -> tuple[str, str]:
    return _FAILURES.get(failure) or (failure, _MEANINGS.get(failure, "not comparable"))


def _symbols(summary: Summary) -> dict[str, str]:
    """A footnote symbol for each mark. Once the symbols run out they are numbered."""
    shown = dict.fromkeys(
        mark
        for _, row, column, _ in summary.cells()
        if row.value(column)
        for mark in marks(row, column)
    )
    return {
        mark: _SYMBOLS[n] if n < len(_SYMBOLS) else f"({n - len(_SYMBOLS) + 1})"
        for n, mark in enumerate(shown)
    }
