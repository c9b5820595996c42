"""Working out how a text table is split into cells, and which of its lines are edges."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice, takewhile
from pathlib import Path

from graphbench.errors import InputError
from graphbench.graph.options import GraphOptions
from graphbench.graph.readers import columns, shapes
from graphbench.graph.readers.columns import Columns, named_ends
from graphbench.graph.readers.header import (
    Row,
    choose_delimiter,
    column_of,
    fields_of,
    rows_above,
    usual_width,
)
from graphbench.graph.readers.lines import Block, blocks, line_error
from graphbench.graph.readers.rows import COMMENT_MARKS, refuse_spreadsheet_errors, unbroken
from graphbench.graph.readers.samples import FIRST_ROWS, SPREAD_ROWS, Sample
from graphbench.text import excerpt

_DICTIONARY = re.compile(r"\{(?:'.*)?\}[ \t]*$", re.MULTILINE)  # of NetworkX's attributes
_MARKED_LINE = re.compile(r"^[ \t]*(?:#+|%+|//)(.*)", re.MULTILINE)
_NEXT_LINE = re.compile(r"\n(.+)")


@dataclass(frozen=True)
class Layout:
    first_line: int
    delimiter: str | None  # None for any white space
    width: int  # the most fields that a row may have
    columns: Columns = field(default_factory=Columns)
    above: tuple[Row, ...] = ()  # the rows before the edges
    comments: tuple[Row, ...] = ()  # the comments before the edges
    first: Row | None = None  # the first edge
    attribute: str | None = None  # the weight in NetworkX's dictionaries, or "" if they have none
    header: str | None = None  # the line of headings
    starts_with_names: bool = False

    def plain(self, block: Block) -> Block:
        """Blank the comments and any repeat of the header, so that only edges are left."""
        refuse_spreadsheet_errors(block)
        text = _without_dictionaries(unbroken(block.text), self.attribute)
        if self.header and self.header in text:
            text = re.sub(rf"(?m)^\ufeff?{re.escape(self.header)}$", "", text)
        if any(mark[0] in text for mark in COMMENT_MARKS):
            text = _MARKED_LINE.sub(partial(self._edge_or_nothing, block), text)
        return replace(block, text=text)

    def _edge_or_nothing(self, block: Block, line: re.Match[str]) -> str:
        """A line that starts like a comment may be an edge from a name such as #tea."""
        fields, is_spaced = fields_of(line[0], self.delimiter), not line[1][:1].strip()
        fits = len(fields) == self.width or (self.delimiter and 1 < len(fields) < self.width)
        if not fits or (is_spaced and fields[0] in COMMENT_MARKS):
            return ""
        if self.header and not is_spaced:
            return line[0]
        if self.starts_with_names:
            number = block.first_line + line.string.count("\n", 0, line.start())
            raise _comment_or_edge(block.path, number, line[0])
        return ""


def _comment_or_edge(path: Path, number: int, text: str) -> InputError:
    advice = 'Remove a comment, or put a name that starts like one in "quotes".'
    return line_error(path, number, f"{excerpt(text)} may be a comment or an edge. {advice}")


def detect(path: Path, options: GraphOptions) -> Layout:
    """Find all but the columns' roles, which `with_columns` adds."""
    comments, lines = _first_lines(path)
    attribute = None
    if lines and all(_DICTIONARY.search(line.text) for line in lines):
        wanted = options.weight or "weight"
        attribute = wanted if any(f"'{wanted}':" in block.text for block in blocks(path)) else ""
    lines = [Row(line.number, _without_dictionaries(line.text, attribute)) for line in lines]
    delimiter = choose_delimiter([line.text for line in lines])
    rows = [replace(line, fields=fields_of(line.text, delimiter)) for line in lines]
    start = rows_above(rows, options)
    above, body = tuple(rows[:start]), rows[start:]
    header = above[-1] if above and above[-1].fields[1:] and not above[-1].is_counts else None

    width = len(body[0].fields) if body else 2
    if delimiter or not body:  # a row's last cells may be empty
        width = len(header.fields) if header else width
        width = max(width, usual_width(body))
    layout = Layout(
        above[-1].number + 1 if above else body[0].number if body else 1,
        delimiter,
        max(width, 2),
        above=above,
        comments=comments,
        attribute=attribute,
        header=header.text if header else None,
        starts_with_names=bool(body) and not column_of(body, 0).is_numeric,
    )
    if layout.starts_with_names and not above:
        _refuse_commented_edges(path, layout, body)
    return replace(layout, first=next(_edges(path, layout), None))


def with_columns(path: Path, layout: Layout, options: GraphOptions) -> Layout:
    first_rows = list(islice(_edges(path, layout), FIRST_ROWS))
    if not first_rows:
        return layout
    refuse_tuples(path, first_rows[0].text)
    titles = dict(enumerate(_titles(path, layout, first_rows)))

    def sample(is_whole: bool) -> list[Sample]:
        rows = first_rows
        if layout.width > 2 and len(rows) == FIRST_ROWS:  # two columns leave nothing to choose
            rows = rows + _spread_rows(path, layout, rows[-1].number + 1, is_whole)
        table = [column_of(rows, at, titles.get(at)) for at in range(min(layout.width, 1000))]
        if not (options.source and options.target):
            shapes.refuse_others(path, table, is_spaced=layout.delimiter is None)
        return table

    if layout.attribute:  # the weight now stands in the dictionary's place
        options = replace(options, weight="3")
    return replace(layout, columns=columns.choose(str(path), sample, options))


def _first_lines(path: Path) -> tuple[tuple[Row, ...], list[Row]]:
    """Return the comments at the top, and the first lines that are neither comments nor empty."""
    comments: list[Row] = []
    lines: list[Row] = []
    for block in (block for block in blocks(path) if not block.text.isspace()):
        for number, line in enumerate(unbroken(block.text).split("\n"), block.first_line):
            if _MARKED_LINE.match(line):
                if not lines:
                    refuse_spreadsheet_errors(Block(path, number, line))
                    comments[FIRST_ROWS:] = [Row(number, line.strip())]
            elif line.strip().strip(' \t,;|"'):
                lines.append(Row(number, line))
                if len(lines) == FIRST_ROWS:
                    return tuple(comments), lines
    return tuple(comments), lines


def _edges(path: Path, layout: Layout) -> Iterator[Row]:
    for block in (block for block in blocks(path, layout.first_line) if not block.text.isspace()):
        for number, line in enumerate(layout.plain(block).text.split("\n"), block.first_line):
            if fields := fields_of(line, layout.delimiter):
                yield Row(number, line, fields)


def _spread_rows(path: Path, layout: Layout, first_line: int, is_whole: bool) -> list[Row]:
    """Return rows at even steps through the first block, or through the whole file."""
    rows: list[Row] = []
    for block in islice(blocks(path, first_line), None if is_whole else 1):
        text = layout.plain(block).text
        step = (path.stat().st_size // 4 if is_whole else len(text)) // SPREAD_ROWS + 1
        found = (_NEXT_LINE.search(text, at) for at in range(0, len(text), step))
        lines = {line.start(): line[1] for line in takewhile(bool, found) if line}
        rows += (Row(0, line, fields_of(line, layout.delimiter)) for line in lines.values())
    return [row for row in rows if row.fields]


def _without_dictionaries(text: str, attribute: str | None) -> str:
    """Put the attribute in each dictionary's place. As in NetworkX, it is 1 where it is missing."""

    def value(dictionary: re.Match[str]) -> str:
        pattern = rf"'{re.escape(attribute or '')}': (?:np\.\w+\()?'?([^,')}}]*)"
        found = re.search(pattern, dictionary[0])
        return "" if not attribute else found[1] if found else "1"

    return text if attribute is None else _DICTIONARY.sub(value, text)


def _titles(path: Path, layout: Layout, body: list[Row]) -> list[str]:
    """Return the headings, from the header or from a last comment that names both ends."""
    comment = layout.comments[-1].text.lstrip("#%/ ") if layout.comments else ""
    line = layout.header or comment
    titles = fields_of(line, layout.delimiter or ("\t" if "\t" in line else None))
    if not (layout.header or named_ends(titles)):
        return []
    if layout.header and len(titles) == layout.width - 1 and column_of(body, 0).counts_rows:
        if body[0].text.startswith('"1"'):  # R's write.table gives its row numbers no heading
            return ["", *titles]
        if named_ends(titles):
            cause = "the header is one name short, and the first column may be row numbers"
            raise line_error(path, layout.above[-1].number, f"{cause}. Give it a heading.")
    return titles if layout.delimiter or len(titles) == layout.width else []


def _refuse_commented_edges(path: Path, layout: Layout, body: list[Row]) -> None:
    """Refuse a comment above the first row that would also be an edge among the others."""
    names = {name for row in body for name in row.fields[:2]}
    has_marked_names = any(name.startswith(COMMENT_MARKS) for name in names)
    for comment in layout.comments:
        fields = fields_of(comment.text, layout.delimiter)
        fits = len(fields) == layout.width and fields[0].strip("#%/")
        if fits and (has_marked_names or fields[1] in names):
            raise _comment_or_edge(path, comment.number, comment.text)


def refuse_tuples(path: Path, line: str) -> None:
    if line.startswith("(") and line.count("(") > 1 and ", " in line and "\t" not in line:
        raise InputError(
            f"{path}: the names are tuples, which hold commas and spaces, so the columns cannot be "
            "told apart. Write the file with delimiter='\\t', or with integers for names."
        )
