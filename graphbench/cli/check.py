"""`graphbench drivers check`: look for a graph on which a driver fails."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from graphbench.cli import options
from graphbench.cli.option_groups import OptionGroup, OptionValues, with_option_groups
from graphbench.plan.options import CheckOptions, Options

if TYPE_CHECKING:
    from rich.console import RenderableType

    from graphbench.fuzz.check import Check
    from graphbench.fuzz.search import Coverage
    from graphbench.plan.plan import Plan
    from graphbench.results.record import Record

_OPTIONS = ("seed", "threads", "device", "timeout", "config")


@with_option_groups
def check(
    driver: Annotated[
        str, options.driver_argument("DRIVER", "The driver to check, as NAME or NAME:key=value.")
    ],
    check_values: Annotated[OptionValues, OptionGroup(CheckOptions)],
    values: Annotated[OptionValues, OptionGroup(Options, only=_OPTIONS, defaults={"timeout": 60})],
    as_json: options.Json = False,
) -> None:
    """Look for a graph on which a driver is wrong, crashes or hangs.

    It begins with twelve graphs that have isolated vertices, zero weights, hubs and the like. Then
    it searches through small random graphs, and large ones that cross limits such as 2^16. Nothing
    is stored. The exit code is 3 for a wrong answer, and 4 if a case failed or nothing ran.

    \b
    Example:
      graphbench drivers check gunrock
      graphbench drivers check mine --algo sssp --budget 600 --output bugs
    """
    from graphbench.cli import exit_codes, output
    from graphbench.cli.progress import Display
    from graphbench.fuzz import bug_report, conformance
    from graphbench.fuzz.check import Check
    from graphbench.measure.bench import Stopped, open_bench, stoppable
    from graphbench.results import export

    chosen = CheckOptions(**check_values)
    if chosen.output:
        bug_report.require_writable(chosen.output)
    try:
        with (
            exit_codes.on_early_end(),
            Display(is_brief=True) as display,
            open_bench("run", None, display) as bench,
            stoppable(bench.records),
        ):
            plan = conformance.plan(driver, chosen.algorithms, values, bench.systems)
            checking = Check(plan, chosen, bench)
            checking.run()
        records = bench.records
        exit_code = exit_codes.for_records(records, has_named_drivers=True)
        verdict = _verdict(records, exit_code)
    except Stopped as stop:
        records, exit_code = stop.records, exit_codes.explain_stop(stop, can_resume=False)
        verdict = "was checked only in part"
    # Unless they were asked for or are all there is, algorithms that it lacks get only a mention.
    solved = {record.problem for record in records if record.status != "unsupported"}
    shown = [r for r in records if r.problem in solved or chosen.algorithms or not solved]
    if as_json:
        output.emit(export.as_json([_with_short_name(record) for record in records]))
    else:
        _show_tables(shown, checking, len(plan.graphs), with_commands=not chosen.output)
    _say_what_ran(shown, checking.coverage, plan)
    _say_what_was_left_out(records, checking)
    output.note(f"{driver} {verdict}.")
    raise typer.Exit(exit_code)


def _verdict(records: Sequence[Record], exit_code: int) -> str:
    from graphbench.status import Status
    from graphbench.text import listed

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
    from graphbench.fuzz.conformance import fixed_name

    name = fixed_name(record) or record.graph.name
    return replace(record, graph=replace(record.graph, name=name))


def _show_tables(
    records: Sequence[Record], checking: Check, graphs: int, *, with_commands: bool
) -> None:
    from graphbench.cli import output
    from graphbench.report import findings, outline
    from graphbench.report.formats import table
    from graphbench.report.shrink_commands import TO_SHRINK, commands_after
    from graphbench.report.summary import summarize

    parts = [_fixed_table(records, graphs)]
    if checking.coverage:
        parts.append(_coverage_table(checking.coverage))
    if findings.problems(summary := summarize(records)):
        commands = commands_after(records, checking.earlier_calls) if with_commands else []
        causes = outline.Statements(outline.causes(summary))
        blocks: list[outline.Block] = [
            causes,
            outline.Commands(commands, TO_SHRINK),
        ]
        parts.append(table.draw(blocks, output.stdout.width))
    for part in parts:
        output.show(part)
        output.emit("\n")


def _fixed_table(records: Sequence[Record], graphs: int) -> RenderableType:
    from rich.text import Text

    from graphbench.cli import output
    from graphbench.fuzz.conformance import fixed_name
    from graphbench.report import findings, tables, terminal
    from graphbench.report.summary import summarize
    from graphbench.status import worst

    lines = []
    for section in summarize(list(filter(fixed_name, records))).sections:
        statuses = [cell.status for row in section.rows for cell in row.cells.values()]
        tally = findings.tally(statuses)
        if len(statuses) < graphs:
            tally += f", {graphs - len(statuses)} not run"
        lines.append(
            (section.algorithm, Text(tally, terminal.STYLES[tables.tone_of(worst(statuses))]))
        )
    return output.table(["algorithm", f"on {graphs} fixed graphs"], lines)


def _coverage_table(coverage: Mapping[str, Coverage]) -> RenderableType:
    """A row for each algorithm, with the largest power of two that it passed on each ladder."""
    from graphbench.cli import output
    from graphbench.fuzz.ladders import THRESHOLDS

    def size(number: int | None) -> str:
        return f"2^{number.bit_length() - 1}" if number else "–"

    rows = [
        (name, f"{each.statuses.total():,}", *(size(each.passed.get(t)) for t in THRESHOLDS))
        for name, each in coverage.items()
    ]
    return output.table(["searched", "cases", *THRESHOLDS], rows)


def _say_what_ran(records: Sequence[Record], coverage: Mapping[str, Coverage], plan: Plan) -> None:
    from graphbench.cli import output
    from graphbench.fuzz.conformance import fixed_name
    from graphbench.report.findings import tally
    from graphbench.report.summary import summarize
    from graphbench.text import counted

    if statuses := summarize(list(filter(fixed_name, records))).statuses:
        output.note(f"The fixed graphs: {tally(statuses)}.")
    if statuses := [status for each in coverage.values() for status in each.statuses.elements()]:
        small = sum(each.small_cases for each in coverage.values())
        seconds = sum(each.small_seconds for each in coverage.values())
        output.note(
            f"The search, with seed {plan.seed}: {tally(statuses)}. It ran "
            f"{counted(small, 'small case')}, {small / (seconds or 1):,.0f} a second."
        )


def _say_what_was_left_out(records: Sequence[Record], checking: Check) -> None:
    from graphbench.cli import output
    from graphbench.text import listed

    solved = dict.fromkeys(r.problem for r in records if r.status != "unsupported")
    lacking = [r.problem for r in records if r.problem not in solved]
    causes = {
        "Not supported, and so not checked": lacking,
        "Not run on the fixed graphs that follow a timeout": checking.cut_short,
        "Not searched, for want of an answer on any fixed graph": [
            problem for problem in checking.not_searched if problem not in lacking
        ],
        "Searched only until it had failed three times": [
            name for name, each in checking.coverage.items() if each.has_failed_enough
        ],
    }
    for cause, problems in causes.items():
        if problems:
            output.note(f"{cause}: {listed(dict.fromkeys(problems))}.")
