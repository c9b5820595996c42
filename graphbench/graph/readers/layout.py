"""Working out from an edge list's first rows how it is split, and where its edges start."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from graphbench.errors import InputError
from graphbench.graph.options import GraphOptions, Undecided
from graphbench.graph.readers import columns
from graphbench.graph.readers.columns import Columns, Sample, is_number, sure_ends
from graphbench.graph.readers.lines import Block, blocks, line_error
from graphbench.graph.readers.rows import (
    COMMENT_MARKS,
    NUMBER,
    refuse_spreadsheet_errors,
    split_line,
)
from graphbench.text import excerpt

SAMPLE_ROWS = 200

_MAX_ROWS_ABOVE = 12  # titles and a header
_DELIMITERS = ("\t", ";", ",", "|")
_DICTIONARY = re.compile(r"\{(?:'.*)?\}[ \t]*$", re.MULTILINE)  # of NetworkX's attributes


@dataclass(frozen=True)
class Row:
    number: int
    text: str
    fields: list[str] = field(default_factory=list)

    def cell(self, index: int) -> str:
        return self.fields[index] if index < len(self.fields) else ""


@dataclass(frozen=True)
class Layout:
    first_line: int
    delimiter: str | None  # None for any white space
    width: int  # the most fields a row may have
    columns: Columns
    above: tuple[Row, ...] = ()  # the rows before the edges
    comments: tuple[Row, ...] = ()  # and the comments among them
    first: Row | None = None
    attribute: str | None = None  # of a dictionary that ends each row, which stands in its place

    def plain(self, block: Block) -> Block:
        return replace(block, text=_plain(block.text, self.attribute))


def detect(path: Path, options: GraphOptions) -> Layout:
    lines, comments = _sample(path)
    attribute = None
    if lines and all(_DICTIONARY.search(line.text) for line in lines):
        wanted = options.weight or "weight"
        attribute = wanted if any(f"'{wanted}':" in block.text for block in blocks(path)) else ""
        options = replace(options, weight=None) if attribute else options
    texts = [_plain(line.text, attribute) for line in lines]
    delimiter = _choose_delimiter(texts)
    rows = [
        Row(line.number, text, _fields(text, delimiter))
        for line, text in zip(lines, texts, strict=True)
    ]
    start = (
        0
        if options.header is False
        else max(_first_edge(path, rows, options), bool(options.header))
    )
    above, body = rows[:start], rows[start:]
    if not body:
        return Layout(
            lines[-1].number + 1 if lines else 1, delimiter, 2, Columns(), tuple(above), comments
        )

    width = len(body[0].fields)
    titles = _titles(path, above, comments, body, delimiter)
    if delimiter is not None:
        usual = Counter(len(row.fields) for row in body).most_common(1)[0][0]
        width = len(titles) if above and titles else max(width, usual)
    table = [
        Sample(i, titles[i] if i < len(titles) else None, [row.cell(i) for row in body])
        for i in range(min(max(width, 2), 1000))
    ]
    if not (options.source and options.target):
        _refuse_other_shapes(path, table, body)
    try:
        chosen = columns.choose(str(path), table, options)
    except Undecided as doubt:
        is_wordy = delimiter is None and not (titles or table[0].is_numeric)
        advice = " If names hold spaces, save the file with tabs instead." * is_wordy
        raise Undecided(f"{doubt}{advice}") from None
    width = max(width, chosen.tail + 1, chosen.head + 1)
    return Layout(
        body[0].number, delimiter, width, chosen, tuple(above), comments, body[0], attribute
    )


def _plain(text: str, attribute: str | None) -> str:
    """As in NetworkX, an edge without the attribute weighs 1."""

    def value(dictionary: re.Match[str]) -> str:
        found = re.search(
            rf"'{re.escape(attribute or '')}': (?:np\.\w+\()?'?([^,')}}]*)", dictionary[0]
        )
        return "" if not attribute else found[1] if found else "1"

    return text if attribute is None else _DICTIONARY.sub(value, text)


def _sample(path: Path) -> tuple[list[Row], tuple[Row, ...]]:
    """The first rows, and the comments above them."""
    lines: list[Row] = []
    comments: list[Row] = []
    for block in (block for block in blocks(path) if not block.text.isspace()):
        refuse_spreadsheet_errors(block)
        for number, line in enumerate(block.text.split("\n"), block.first_line):
            if line.lstrip().startswith(COMMENT_MARKS):
                if not lines:
                    comments[SAMPLE_ROWS:] = [Row(number, line.strip())]
            elif line.strip(' \t,;|"'):
                lines.append(Row(number, line))
                if len(lines) == SAMPLE_ROWS:
                    return lines, tuple(comments)
    return lines, tuple(comments)


def _choose_delimiter(lines: list[str]) -> str | None:
    def numbered_edges(delimiter: str | None) -> int:
        return sum(_starts_with_two_numbers(_fields(line, delimiter)) for line in lines)

    lines = [re.sub(r'"[^"]*"', lambda q: re.sub(r"[\t;,|]", "", q[0]), line) for line in lines]
    table = lines[min(_MAX_ROWS_ABOVE, len(lines) // 2) :]
    if all("\t" in line for line in table) and _tabs_make_cells(lines, table):
        return "\t"
    best = max((None, *_DELIMITERS), key=numbered_edges)
    if 2 * numbered_edges(best) >= len(lines):
        return best
    if all(re.fullmatch(r"\s*[^\s,;]+ +[^\s,;]+ +-?\d+(,\d+)?\s*", line) for line in table):
        return None  # the commas are decimal
    for delimiter in _DELIMITERS:
        if 2 * sum(len(_fields(line, delimiter)) > 1 for line in table) > len(table):
            return delimiter
    return best


def _tabs_make_cells(lines: list[str], table: list[str]) -> bool:
    """Whether tabs separate cells, which may be empty or hold words, or merely line up numbers."""
    has_header = any(sure_ends(line.split("\t")) for line in lines)
    is_regular = len({line.count("\t") for line in table}) == 1 and "\t\t" not in lines[-1]
    return (has_header and is_regular) or any(re.search(r"[^\d\s] +\w", row) for row in table)


def _first_edge(path: Path, rows: list[Row], options: GraphOptions) -> int:
    """How many rows of title, header and counts come before the edges."""
    top = rows[: _MAX_ROWS_ABOVE + 1]
    for index, row in enumerate(top):
        if {options.source, options.target} <= {f for f in row.fields if not f.isdecimal()}:
            return index + 1
        if sure_ends(row.fields) and (options.header or not _is_an_edge(path, row, rows)):
            return index + 1
    if rows[1:] and re.match(r"[,;\t]0[,;\t]1\b", rows[0].text) and rows[1].cell(0):
        return 1  # pandas' default
    counts = [row for row in rows[:2] if len(row.fields) != len(rows[-1].fields) and is_counts(row)]
    if (
        counts == rows[: len(counts)]
        and len({len(row.fields) for row in rows[len(counts) :]}) == 1
        and counts
        and rows[2:]
    ):
        return len(counts)
    numbered = [_starts_with_two_numbers(row.fields) for row in rows]
    if any(numbered) and all(numbered[max(len(rows) // 2, numbered.index(True)) :][:3]):
        # A row that starts with a number is an edge, however damaged, and is never skipped.
        starts = (is_number(next(filter(None, row.fields), "")) for row in top)
        start = next((index for index, is_edge in enumerate(starts) if is_edge), 0)
        alike = [row for row in rows[:start] if len(row.fields) == len(rows[start].fields)]
        if len(alike) > 1 and not options.header:
            raise header_or_edge(path, alike[0], "the lines below it look the same")
        return start
    start = next((index for index, row in enumerate(top) if sum(map(bool, row.fields)) > 1), 0)
    # A column may turn to numbers below its heading.
    first, below = top[start : start + 1], top[start + 1 :]
    return start + any(
        below
        and not any(map(is_number, row.fields))
        and all(is_number(each.cell(i)) for each in below[:3])
        for row in first
        for i in range(len(row.fields))
    )


def is_counts(row: Row) -> bool:
    return len(row.fields) <= 3 and all(re.fullmatch("[0-9]{1,30}", each) for each in row.fields)


def _is_an_edge(path: Path, row: Row, rows: list[Row]) -> bool:
    """Vertices may have names that would do for headings, such as node1 and node2."""
    ends = [row.fields[end] for end in sure_ends(row.fields)[0]]
    elsewhere = {field for other in rows if other.fields != row.fields for field in other.fields}
    if elsewhere.isdisjoint(ends):
        return False
    if row is not rows[0] or is_number(row.cell(2)):
        return True
    if list(map(str.lower, ends)) == ["source", "target"] or any(
        map(columns.is_weight_heading, row.fields)
    ):
        return False
    raise header_or_edge(path, row, "vertices have these names")


def header_or_edge(path: Path, row: Row, reason: str) -> InputError:
    cause = f"{excerpt(row.text)} may be a header or an edge, since {reason}"
    advice = "Say which with :header=true or :header=false after the file's name."
    return line_error(path, row.number, f"{cause}. {advice}", Undecided)


def _titles(
    path: Path, above: list[Row], comments: tuple[Row, ...], body: list[Row], delimiter: str | None
) -> list[str]:
    """The columns' headings, from the row above them, or from a comment that names both ends."""
    line = above[-1].text if above else comments[-1].text.lstrip("#%/ ") if comments else ""
    titles, width = (
        _fields(line, delimiter or ("\t" if "\t" in line else None)),
        len(body[0].fields),
    )
    if (not above and not sure_ends(titles)) or (above and is_counts(above[-1])):
        return []
    if (
        above
        and 2 <= len(titles) == width - 1
        and Sample(0, None, [r.cell(0) for r in body]).counts_up
    ):
        if body[0].text.startswith('"1"'):  # R's write.table gives its row numbers no heading
            return ["", *titles]
        if sure_ends(titles):
            raise line_error(
                path,
                above[-1].number,
                "the header is one name short, and the first column may be row numbers or sources. "
                "Give every column a heading.",
            )
    return (
        titles
        if (len(titles) == width if delimiter is None else sum(map(bool, titles)) > 1)
        else []
    )


def _refuse_other_shapes(path: Path, table: list[Sample], body: list[Row]) -> None:
    titles, labels = [column.title for column in table], list(table[0].cells)
    is_labelled = len(table) > 3 and labels[: len(titles) - 1] == titles[1 : SAMPLE_ROWS + 1]
    cells = [list(column.cells) for column in table]
    is_square = len(table) > 2 and len(body) == min(len(table), SAMPLE_ROWS)
    is_hollow = is_square and all(
        re.fullmatch(r"0?(\.0*)?(e.00)?", row.cell(i)) for i, row in enumerate(body)
    )
    is_binary = len(table) + is_square > 3 and {c for column in cells for c in column} <= {"0", "1"}
    is_mirrored = is_square and len(table) > 3 and cells == [row.fields for row in body]
    is_sparse = is_square and 2 * sum(column.count("0") for column in cells) > len(body) ** 2
    is_like_one = is_hollow or is_binary or is_mirrored or is_sparse
    if is_labelled or (is_like_one and not sure_ends([t or "" for t in titles])):
        side = len(table) - is_labelled
        raise Undecided(
            f"{path}: this is a {side} by {side} matrix or the like, not an edge list. "
            "Save it as Matrix Market, or name the columns of its ends with :source=1:target=2."
        )
    if titles[0] is None and len(table) > 5 and all(column.is_numeric for column in table):
        raise Undecided(
            f"{path}: {len(table)} columns of numbers may be a matrix, an adjacency list or "
            "an edge list. Say which with :format=adjlist, or with :source=1:target=2."
        )
    refuse_tuples(path, body[0].text)


def refuse_tuples(path: Path, line: str) -> None:
    if line.startswith("(") and line.count(", ") > 1 and "\t" not in line:
        raise InputError(
            f"{path}: the names are tuples, which hold commas and spaces, so the columns cannot be "
            "told apart. Write the file with delimiter='\\t', or with integers for names."
        )


def _fields(line: str, delimiter: str | None) -> list[str]:
    fields = split_line(line, delimiter)
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _starts_with_two_numbers(fields: list[str]) -> bool:
    filled = [field for field in fields if field]
    return len(filled) > 1 and all(re.fullmatch(NUMBER, field) for field in filled[:2])
