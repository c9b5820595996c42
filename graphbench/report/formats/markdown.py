"""Markdown, as GitHub and most wikis draw it."""

import re

from graphbench.report import findings, headline, tables
from graphbench.report.cell import letters
from graphbench.report.methods import methods
from graphbench.report.summary import Summary
from graphbench.report.tables import Entry, Table
from graphbench.text import printable


def render(summary: Summary, full: bool) -> str:
    leads, settling = [], []
    for section in summary.sections:
        lead = headline.lead(section, summary.store)
        evidence = Entry(lead.evidence, marks=letters(set(lead.marks)))
        leads.append(f"- **{section.title}: {escape(lead.headline)}.** {_entry(evidence)}")
        settling += [f"    {printable(lead.command)}"] if lead.command else []
    blocks = ["# Benchmark report", "\n".join(leads)]
    blocks += ["To settle what is open:", "\n".join(settling)] * bool(settling)
    if problems := findings.problems(summary):
        lines = [f"- **{escape(each.status)}**: {escape(str(each))}" for each in problems]
        blocks += ["## Not ranked", "\n".join(lines)]
    for section in summary.sections:
        blocks += _table(tables.comparison(section, summary.statistic), "##")
        for table in tables.details(section, summary.statistic, costs=True) if full else ():
            blocks += _table(table, "###")
    method = methods(summary)
    blocks += [*map(escape, findings.footnotes(summary)), "## Methods", escape(method.paragraph)]
    if method.commands:
        commands = "\n".join(f"    {printable(command)}" for command in method.commands)
        blocks += ["To repeat the measurement:", commands]
    return "\n\n".join(blocks) + "\n"


def escape(text: str) -> str:
    """Also keep GitHub from making a link, a mention or an emoji of it."""
    escaped = re.sub(r"[\\`*_\[\]|#~$@]|:(?=//|\w+:)|(?<=www)\.", r"\\\g<0>", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _entry(entry: Entry) -> str:
    text = f"**{escape(entry.text)}**" if entry.tone in ("best", "bad") else escape(entry.text)
    return " ".join(filter(None, (text, entry.aside, entry.marks and rf"\[{entry.marks}\]")))


def _table(table: Table, level: str) -> list[str]:
    return [f"{level} {escape(table.title)}", *draw(table)]


def draw(table: Table) -> list[str]:
    """Its caption and its body."""
    rule = [":--" if index < table.labels else "--:" for index in range(len(table.header))]
    rows = [list(map(escape, table.header)), rule]
    rows += [list(map(_entry, line)) for group in table.groups for line in group]
    body = "\n".join(f"| {' | '.join(row)} |" for row in rows)
    return [escape(table.caption), body]
