"""Markdown, as GitHub and most wikis draw it."""

import re
from collections.abc import Iterator, Sequence

from graphbench.report import outline
from graphbench.report.outline import Block, Commands, Statement
from graphbench.report.summary import Summary
from graphbench.report.tables import SHADE_SIGNS, StyledText, TextTable
from graphbench.text import printable


def render(summary: Summary, full: bool) -> str:
    return "# Benchmark report\n\n" + draw(outline.full_report(summary, with_details=full))


def draw(blocks: Sequence[Block]) -> str:
    parts = (part for block in outline.with_content(blocks) for part in _parts(block))
    return "\n\n".join(filter(None, parts)) + "\n"


def escape(text: str) -> str:
    """Escape Markdown, and whatever GitHub would turn into a link, a mention or an emoji."""
    escaped = re.sub(r"[\\`*_\[\]|#~$@]|:(?=//|\w+:)|(?<=www)\.", r"\\\g<0>", printable(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _parts(block: Block) -> Iterator[str]:
    if isinstance(block, Commands):
        yield f"{block.title}:"
        yield "\n".join(f"    {printable(line)}" for line in block.lines)
        return
    if block.title:
        yield f"## {escape(block.title)}"
    if isinstance(block, TextTable):
        yield from (escape(block.caption), _table(block))
    elif len(block.lines) == 1:
        yield _statement(block.lines[0])
    else:
        yield "\n".join(f"- {_statement(line)}" for line in block.lines)


def _statement(line: Statement) -> str:
    label = line.label.text and f"{_entry(line.label)}:"
    claim = line.claim and f"**{escape(line.claim)}**"
    return " ".join(filter(None, (label, claim, escape(line.text))))


def _table(table: TextTable) -> str:
    rule = [":--" if table.is_text(index) else "--:" for index in range(len(table.header))]
    rows = [list(map(escape, table.header)), rule]
    rows += [list(map(_entry, line)) for group in table.groups for line in group]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _entry(entry: StyledText) -> str:
    text = f"**{escape(entry.text)}**" if entry.tone in ("best", "bad") else escape(entry.text)
    return " ".join(filter(None, (text, SHADE_SIGNS[entry.shade or 0], escape(entry.remark))))
