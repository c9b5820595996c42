"""Printing what `graphbench drivers check` found."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rich.console import RenderableType
from rich.text import Text

from graphbench.cli import output
from graphbench.fuzz.check import Check
from graphbench.fuzz.conformance import fixed_name
from graphbench.fuzz.ladders import THRESHOLDS
from graphbench.fuzz.search import Coverage
from graphbench.report import findings, outline, tables, terminal
from graphbench.report.formats import table
from graphbench.report.shrink_commands import TO_SHRINK, commands_after
from graphbench.report.summary import Summary, summarize
from graphbench.results import export
from graphbench.results.record import Record
from graphbench.status import Status, worst
from graphbench.text import counted, listed


def show(records: Sequence[Record], checking: Check, *, as_json: bool) -> None:
    solved = {record.problem for record in records if record.status is not Status.UNSUPPORTED}
    # Unless they were asked for or are all there is, algorithms that it lacks get only a mention.
    shown = [r for r in records if r.problem in solved or checking.options.algorithms or not solved]
    on_fixed_graphs = summarize(list(filter(fixed_name, shown)))
    if as_json:
        output.emit(export.as_json([_with_short_name(record) for record in records]))
    else:
        _show_tables(shown, on_fixed_graphs, checking)
    if on_fixed_graphs.statuses:
        output.note(f"The fixed graphs: {findings.tally(on_fixed_graphs.statuses)}.")
    _say_what_was_searched(checking.coverage, checking.plan.seed)
    _say_what_was_left_out([r.problem for r in records if r.problem not in solved], checking)


def verdict(records: Sequence[Record], exit_code: int) -> str:

    problems = {
        status: listed(names)
        for status in Status
        if (names := dict.fromkeys(r.problem for r in records if r.status is status))
    }
    unchecked = problems.pop(Status.UNCHECKED, None)
    if not exit_code:
        return f"passes, but for {unchecked}, which could not be checked" if unchecked else "passes"
    problems.pop(Status.UNSUPPORTED, None)
    causes = [f"{status} in {names}" for status, names in problems.items() if not status.ranked]
    return f"does not pass: {'; '.join(causes) or 'nothing ran'}"


def _with_short_name(record: Record) -> Record:
    """In JSON, a fixed graph's `name` is `hub`, and its `origin` is `check:hub`."""

    name = fixed_name(record) or record.graph.name
    return replace(record, graph=replace(record.graph, name=name))


def _show_tables(records: Sequence[Record], on_fixed_graphs: Summary, checking: Check) -> None:
    parts = [_fixed_table(on_fixed_graphs, len(checking.plan.graphs))]
    if checking.coverage:
        parts.append(_coverage_table(checking.coverage))
    if findings.unranked(summary := summarize(records)):
        has_shrunk = checking.options.output is not None
        commands = [] if has_shrunk else commands_after(records, checking.earlier_calls)
        causes = outline.Statements(outline.causes(summary))
        parts.append(
            table.draw([causes, outline.Commands(commands, TO_SHRINK)], output.stdout.width)
        )
    for part in parts:
        output.show(part)
        output.emit("\n")


def _fixed_table(summary: Summary, graphs: int) -> RenderableType:

    lines = []
    for section in summary.sections:
        statuses = [cell.status for row in section.rows for cell in row.cells.values()]
        tally = findings.tally(statuses)
        if len(statuses) < graphs:
            tally += f", {graphs - len(statuses)} not run"
        style = terminal.STYLES[tables.tone_of(worst(statuses))]
        lines.append((section.algorithm, Text(tally, style)))
    return output.table(["algorithm", f"on {graphs} fixed graphs"], lines)


def _coverage_table(coverage: Mapping[str, Coverage]) -> RenderableType:
    """A row for each algorithm, with the largest power of two that it passed on each ladder."""

    def size(number: int | None) -> str:
        return f"2^{number.bit_length() - 1}" if number else "–"

    rows = [
        (name, f"{each.statuses.total():,}", *(size(each.passed.get(t)) for t in THRESHOLDS))
        for name, each in coverage.items()
    ]
    return output.table(["searched", "cases", *THRESHOLDS], rows)


def _say_what_was_searched(coverage: Mapping[str, Coverage], seed: int) -> None:
    if statuses := [status for each in coverage.values() for status in each.statuses.elements()]:
        small = sum(each.small_cases for each in coverage.values())
        seconds = sum(each.small_seconds for each in coverage.values())
        output.note(
            f"The search, with seed {seed}: {findings.tally(statuses)}. It ran "
            f"{counted(small, 'small case')}, {small / (seconds or 1):,.0f} a second."
        )


def _say_what_was_left_out(lacking: Sequence[str], checking: Check) -> None:
    causes = {
        "Not supported, and so not checked": lacking,
        "Timed out, so the remaining fixed graphs were skipped": checking.cut_short,
        "Not searched, since it gave no answer on any fixed graph": [
            problem for problem in checking.not_searched if problem not in lacking
        ],
        "Searched only until it had failed three times": [
            name for name, each in checking.coverage.items() if each.has_failed_enough
        ],
    }
    for cause, problems in causes.items():
        if problems:
            output.note(f"{cause}: {listed(dict.fromkeys(problems))}.")
