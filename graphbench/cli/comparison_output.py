"""Printing the outcome of `compare`, `tune` or `history`."""

from __future__ import annotations

from pathlib import Path

from rich.console import Group

from graphbench.cli import output
from graphbench.report import terminal
from graphbench.report.decisions import DecisionReport
from graphbench.report.formats import markdown, table
from graphbench.report.outline import Block, Commands, Statement, Statements
from graphbench.report.shrink_commands import TO_SHRINK


def show(view: DecisionReport, format_name: str, destination: Path | None) -> None:
    if format_name == "markdown":
        verdict = f"**{markdown.escape(view.headline.text)}**: {markdown.escape(view.sentence)}"
        text = f"{verdict}\n\n{markdown.draw(_evidence(view))}"
        output.deliver(text.rstrip() + "\n", destination)
    elif destination:
        output.deliver(table.as_text(lambda width: _for_a_terminal(view, width)), destination)
    else:
        output.show(_for_a_terminal(view, output.stdout.width))
    if destination:
        log(view)


def log(view: DecisionReport) -> None:
    """Say the verdict and its cause on stderr, so that a CI log shows why a job failed."""
    output.note(f"{view.headline.text}: {view.sentence}")
    for remark in (*view.remarks, *view.shrink_commands):
        output.note(remark)


def _for_a_terminal(view: DecisionReport, width: int) -> Group:
    style = f"bold {terminal.STYLES[view.headline.tone]}"
    rest = table.draw([Statements([Statement(view.sentence)]), *_evidence(view)], width)
    return Group(terminal.unbroken(view.headline.text, style), rest)


def _evidence(view: DecisionReport) -> list[Block]:
    return [
        *([view.table] if view.table else []),
        Statements([Statement(remark) for remark in view.remarks]),
        Commands(view.shrink_commands, TO_SHRINK),
    ]
