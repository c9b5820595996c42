"""The terminal's format: the first screen alone, or everything with `full`."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterator, Sequence

from rich.console import Console, Group, RenderableType
from rich.text import Text

from graphbench.report import outline, terminal
from graphbench.report.outline import Block, Commands
from graphbench.report.summary import Summary
from graphbench.report.tables import TextTable

_FILE_WIDTH = 100
_THE_REST = "--full adds every time, every cause of failure, and the methods."


def render(summary: Summary, full: bool) -> str:
    return as_text(lambda width: report(summary, width, full=full))


def as_text(for_width: Callable[[int], RenderableType]) -> str:
    text = io.StringIO()
    console = Console(file=text, width=_FILE_WIDTH, color_system=None)
    console.print(for_width(_FILE_WIDTH), crop=False)
    return "".join(f"{line.rstrip()}\n" for line in text.getvalue().splitlines())


def report(summary: Summary, width: int, *, full: bool) -> Group:
    if full:
        return draw(outline.full_report(summary, with_details=True), width)
    return draw([*outline.first_screen(summary), outline.footnote(_THE_REST)], width)


def draw(blocks: Sequence[Block], width: int) -> Group:
    """The blocks, with an empty line between each two."""
    lines = [
        line for block in outline.with_content(blocks) for line in (Text(), *_lines(block, width))
    ]
    return Group(*lines[1:])


def _lines(block: Block, width: int) -> Iterator[RenderableType]:
    if isinstance(block, TextTable):
        yield from terminal.draw(block, width)
        return
    if block.title:
        yield terminal.unbroken(block.title, "bold")
    if isinstance(block, Commands):
        yield from map(terminal.unbroken, block.lines)
        return
    style = "dim" if block.is_footnote else ""
    yield from terminal.hanging(
        [
            (line.label, [(line.claim and f"{line.claim} ", "bold"), (line.text, style)])
            for line in block.lines
        ]
    )
