"""What a report in text says, and in which order. The terminal and Markdown only draw it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from graphbench.report import findings, order_effect
from graphbench.report.cell import Cell
from graphbench.report.headline import headline_of, recommendation
from graphbench.report.methods import methods
from graphbench.report.metrics import RUN
from graphbench.report.shrink_commands import TO_SHRINK
from graphbench.report.summary import Summary
from graphbench.report.tables import StyledText, TextTable, by_algorithm, overall, status_text
from graphbench.stats.caveats import Caveat
from graphbench.status import SEVERITY, Status
from graphbench.text import counted, listed


@dataclass(frozen=True)
class Statement:
    text: str
    claim: str = ""  # comes before the text, in bold
    label: StyledText = field(default_factory=StyledText)  # such as an algorithm or a status


@dataclass(frozen=True)
class Statements:
    lines: Sequence[Statement]
    title: str = ""
    is_footnote: bool = False


@dataclass(frozen=True)
class Commands:
    lines: Sequence[str]
    title: str


Block = TextTable | Statements | Commands


def footnote(*notes: str) -> Statements:
    return Statements([Statement(note) for note in notes if note], is_footnote=True)


def first_screen(summary: Summary) -> list[Block]:
    """With only one algorithm or one driver there is room for the times too."""
    is_small = len(summary.sections) == 1 or len(summary.columns) == 1
    times = [by_algorithm.times(section) for section in summary.sections if is_small]
    return [*_answer(summary), *times, *_failures(summary), _footnotes(summary, verdicts=is_small)]


def full_report(summary: Summary, *, with_details: bool) -> list[Block]:
    """The first screen, then each algorithm's tables, every cause of failure, and the methods."""
    blocks = [*_answer(summary), *problems(summary)]
    for section in summary.sections:
        blocks.append(by_algorithm.comparison(section, every_mark=with_details))
        blocks += by_algorithm.details(section, costs=True) if with_details else []
    settling = (headline_of(section, summary.store).command for section in summary.sections)
    method = methods(summary)
    return [
        *blocks,
        _footnotes(summary, full=with_details),
        Commands([command for command in settling if command], "To settle what is open"),
        Statements([Statement(method.paragraph)], "Methods"),
        Commands(method.commands, "To repeat the measurement"),
    ]


def after_a_run(summary: Summary) -> list[Block]:
    """The answer comes last, so that it is still on the screen when the command ends."""
    times = map(by_algorithm.times, summary.sections)
    return [*times, *problems(summary), *_answer(summary), _footnotes(summary, verdicts=True)]


def problems(summary: Summary) -> list[Block]:
    """Every cause for which a cell has no rank, and the commands that shrink the wrong answers."""
    return _not_ranked(summary, causes(summary))


def causes(summary: Summary) -> list[Statement]:
    return [Statement(why, label=status_text(status)) for status, why in findings.unranked(summary)]


def _answer(summary: Summary) -> list[Block]:
    """Which driver to pick, the ranking, the matrix, and a sentence for each algorithm."""
    if len(summary.columns) == 1:
        return [_orders(summary)]
    sentences = []
    for section in summary.sections:
        headline = headline_of(section, summary.store)
        label = StyledText(section.name)
        sentences.append(Statement(headline.evidence, f"{headline.title}.", label))
    scope = footnote(summary.metric.reminder)
    blocks: list[Block] = [Statements(sentences), scope]
    if len(summary.sections) > 1:
        pick = recommendation(summary)
        opening = Statements([Statement(pick.evidence, f"{pick.title}.")])
        blocks = [opening, scope, overall.ranking(summary), overall.matrix(summary), blocks[0]]
    elif len(summary.sections[0].rows) > 1:
        blocks.append(overall.ranking(summary))
    if summary.baseline and len(summary.cells()) > len(summary.columns):
        blocks.append(overall.speedups(summary))
    return [*blocks, _orders(summary)]


def _orders(summary: Summary) -> Statements:
    found = order_effect.findings(summary).items()
    lines = [Statement(finding, label=StyledText(name)) for name, finding in found]
    return Statements(lines, order_effect.TITLE)


def _failures(summary: Summary) -> list[Block]:
    """A line for each way in which a driver failed, with the cause of the first such failure.

    That a driver lacks an algorithm is no failure, and the tables show it.
    """
    failed: dict[tuple[Status, str], list[tuple[str, Cell]]] = defaultdict(list)
    for section, row, column, cell in summary.cells():
        lacks_it = section.standings.entries[column].text == Status.UNSUPPORTED
        if not (cell.has_rank or lacks_it):
            failed[cell.status, column.name].append((f"{section.name} on {row.name}", cell))
    lines = []
    for status, driver in sorted(failed, key=lambda key: -SEVERITY[key[0]]):
        (where, cell), *others = failed[status, driver]
        more = f" (and {counted(len(others), 'more workload')})" if others else ""
        cause = f"{driver}, {where}{more}: {cell.detail}"
        lines.append(Statement(cause, label=status_text(status)))
    return _not_ranked(summary, lines)


def _not_ranked(summary: Summary, lines: Sequence[Statement]) -> list[Block]:
    return [Statements(lines, "Not ranked"), Commands(findings.shrink_commands(summary), TO_SHRINK)]


def _footnotes(summary: Summary, *, full: bool = False, verdicts: bool = False) -> Statements:
    """`verdicts` says that the tables above name them."""
    notes = findings.footnotes(summary, full=full)
    if verdicts and Status.PARTIAL in summary.statuses:
        notes.insert(0, f"{Caveat.PARTIAL}, so it is ranked.")
    unequal = [section.name for section in summary.sections if section.has_unequal_steps]
    if unequal and summary.metric is RUN:
        notes.insert(0, f"{listed(unequal)}: {findings.UNEQUAL_STEPS}")
    return footnote(*notes)


def with_content(blocks: Iterable[Block]) -> list[Block]:
    return [block for block in blocks if isinstance(block, TextTable) or block.lines]
