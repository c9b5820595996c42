"""Working out from an edge list's first rows how its table is laid out."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from graphbench.errors import InputError
from graphbench.graph.readers.lines import blocks, line_error
from graphbench.graph.readers.rows import (
    COMMENT_MARKS,
    NUMBER,
    refuse_spreadsheet_errors,
    split_line,
)
from graphbench.text import excerpt

_SAMPLE_ROWS = 200
_MAX_ROWS_ABOVE = 12  # titles and a header
_DELIMITERS = ("\t", ";", ",", "|")
_UNIX_TIMES = (range(6 * 10**8, 4 * 10**9), range(6 * 10**11, 4 * 10**12))  # in s and in ms

# Headings, once lower-cased and stripped of all but letters and digits.
_END = r"(node|vertex)?(id|name|label)?"
_EITHER = r"(node|vertex|id|numericid)"
_TAIL = re.compile(rf"(source|src|from|start|origin){_END}|{_EITHER}1")
_HEAD = re.compile(rf"(target|tgt|dst|dest|destination|to|end){_END}|{_EITHER}2")
_WEIGHT = re.compile(r"(edge)?(weights?|wt|w|cost|dist|distance|length|value)")
_NOT_A_WEIGHT = re.compile(r".*(timestamp|unixts|date|year)|ts|time|(edge)?(id|key|type|label)")


@dataclass(frozen=True)
class Layout:
    first_line: int
    delimiter: str | None  # None for any white space
    width: int  # the most fields a row may have
    tail: int = 0
    head: int = 1
    weight: int | None = None
    has_header: bool = False
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Row:
    number: int
    text: str
    fields: list[str]


def detect(path: Path) -> Layout:
    lines, last_comment = _sample(path)
    delimiter = _choose_delimiter([text for _, text in lines])
    rows = [_Row(number, text, _fields(text, delimiter)) for number, text in lines]
    start = _first_edge(path, rows)
    above, body = rows[:start], rows[start:]
    if not body:
        raise InputError(f"{path}: no edges found. An edge list has a source and a target a line.")

    width = len(body[0].fields)
    headings = _headings(above[-1].text if above else last_comment, delimiter, width)
    if above and _has_unheaded_row_numbers(path, above[-1], body):
        headings = ["", *_normalised(above[-1].fields)]
    has_header = bool(above and headings)
    if not above and not _names_both_ends(headings):
        headings = []
    if delimiter is not None and has_header:
        width = len(headings)
    elif delimiter is not None:
        width = max(width, Counter(len(row.fields) for row in body).most_common(1)[0][0])

    used = [i for i in range(max(width, 2)) if any(_cell(row, i) for row in body)]
    first = headings[used[0]] if has_header and len(used) > 2 else None
    if first == "" or (first in ("id", "edgeid", "index") and _counts_up(body, used[0])):
        del used[0]  # row numbers, as pandas and R write them
    if _names_both_ends(headings):
        tail, head = _find(_TAIL, headings)[0], _find(_HEAD, headings)[0]
    else:
        ends = used[1:] if first == "weight" else used
        tail, head = ends[:2] if len(ends) > 1 else (0, 1)
    others = [index for index in used if index not in (tail, head)]
    weight = _weight_column(path, body, headings, others)

    titles = above[:-1] if has_header and _names_both_ends(headings) else above
    notes = [f"line {row.number} ({excerpt(row.text)}) is taken for a heading" for row in titles]
    for index in others:
        if index != weight:
            example = _cell(above[-1] if has_header else body[0], index)
            notes.append(f"column {index + 1} ({excerpt(example)}) is not used")
    width = max(width, tail + 1, head + 1)
    return Layout(body[0].number, delimiter, width, tail, head, weight, has_header, tuple(notes))


def _sample(path: Path) -> tuple[list[tuple[int, str]], str]:
    """The first rows with their line numbers, and the comment just above them."""
    lines: list[tuple[int, str]] = []
    last_comment = ""
    for block in blocks(path):
        if block.text.isspace():
            continue
        refuse_spreadsheet_errors(block)
        for number, line in enumerate(block.text.split("\n"), block.first_line):
            if line.lstrip().startswith(COMMENT_MARKS):
                last_comment = last_comment if lines else line.lstrip("#%/ ")
            elif line.strip(' \t,;|"'):
                lines.append((number, line))
                if len(lines) == _SAMPLE_ROWS:
                    return lines, last_comment
    return lines, last_comment


def _choose_delimiter(lines: list[str]) -> str | None:
    def numbered_edges(delimiter: str | None) -> int:
        return sum(_starts_with_two_numbers(_fields(line, delimiter)) for line in lines)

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
    has_header = any(_names_both_ends(_normalised(line.split("\t"))) for line in lines)
    is_regular = len({line.count("\t") for line in table}) == 1 and "\t\t" not in lines[-1]
    return (has_header and is_regular) or any(re.search(r"[^\W\d] +\w", row) for row in table)


def _first_edge(path: Path, rows: list[_Row]) -> int:
    """How many rows of title and header come before the edges."""
    top = rows[: _MAX_ROWS_ABOVE + 1]
    for index, row in enumerate(top):
        if _names_both_ends(_normalised(row.fields)) and not _is_an_edge(path, row, rows):
            return index + 1
    numbered = [_starts_with_two_numbers(row.fields) for row in rows]
    if any(numbered) and all(numbered[max(len(rows) // 2, numbered.index(True)) :][:3]):
        # A row that starts with a number is an edge, however damaged, and is never skipped.
        starts = (_is_number(next(filter(None, row.fields), "")) for row in top)
        return next((index for index, is_edge in enumerate(starts) if is_edge), 0)
    start = next((index for index, row in enumerate(top) if sum(map(bool, row.fields)) > 1), 0)
    for index, row in enumerate(top[start:], start):
        if _is_number(_cell(row, 2)):
            return index  # a third column turns to numbers below its heading
        if index > start:
            break
    return start


def _is_an_edge(path: Path, row: _Row, rows: list[_Row]) -> bool:
    """Vertices may have names that would do for headings, such as node1 and node2."""
    headings = _normalised(row.fields)
    ends = [_find(_TAIL, headings)[0], _find(_HEAD, headings)[0]]
    elsewhere = {field for other in rows if other.fields != row.fields for field in other.fields}
    if not any(row.fields[end] in elsewhere for end in ends):
        return False
    if row is not rows[0] or _is_number(_cell(row, 2)):
        return True
    if [headings[end] for end in ends] == ["source", "target"] or _find(_WEIGHT, headings):
        return False
    raise line_error(
        path,
        row.number,
        f"{excerpt(row.text)} may be a header or an edge, since vertices have these names. Give "
        "the file a header that calls the columns source and target.",
    )


def _has_unheaded_row_numbers(path: Path, header: _Row, body: list[_Row]) -> bool:
    """As R's write.table gives them, with a header that is one field short."""
    if not (2 <= len(header.fields) == len(body[0].fields) - 1 and _counts_up(body, 0)):
        return False
    if body[0].text.startswith('"1"') or not _names_both_ends(_normalised(header.fields)):
        return body[0].text.startswith('"1"')
    raise line_error(
        path,
        header.number,
        "the header is one name short, and the first column may be row numbers or sources. "
        "Give every column a heading.",
    )


def _counts_up(body: list[_Row], column: int) -> bool:
    cells = [_cell(row, column) for row in body]
    return any(cells == [str(first + n) for n in range(len(body))] for first in (0, 1))


def _weight_column(
    path: Path, body: list[_Row], headings: list[str], others: list[int]
) -> int | None:
    if named := [index for index in _find(_WEIGHT, headings) if index in others]:
        return min(named, key=lambda index: "w" not in headings[index])
    for row in body:
        if "{'weight'" in row.text:
            raise line_error(
                path,
                row.number,
                "the weight is inside a Python dictionary. "
                "Write the file with networkx.write_weighted_edgelist.",
            )
    if not others or (headings and len(others) > 1):
        return None
    column = others[0]
    if column in _find(_NOT_A_WEIGHT, headings):
        return None
    cells = [_cell(row, column) for row in body]
    is_time = [c.isdecimal() and any(int(c[:20]) in span for span in _UNIX_TIMES) for c in cells]
    return column if any(map(_is_number, cells)) and not all(is_time) else None


def _headings(line: str, delimiter: str | None, width: int) -> list[str]:
    """The line's fields if it can be the header of a table this wide."""
    fields = _fields(line, delimiter or ("\t" if "\t" in line else None))
    fits = len(fields) == width if delimiter is None else sum(map(bool, fields)) > 1
    return _normalised(fields) if fits else []


def _fields(line: str, delimiter: str | None) -> list[str]:
    fields = split_line(line, delimiter)
    while fields and not fields[-1]:
        fields.pop()
    return fields


def _cell(row: _Row, index: int) -> str:
    return row.fields[index] if index < len(row.fields) else ""


def _normalised(fields: list[str]) -> list[str]:
    return [re.sub(r"[\W_]", "", field.lower()) for field in fields]


def _find(pattern: re.Pattern[str], headings: list[str]) -> list[int]:
    return [index for index, heading in enumerate(headings) if pattern.fullmatch(heading)]


def _names_both_ends(headings: list[str]) -> bool:
    return bool(_find(_TAIL, headings) and _find(_HEAD, headings))


def _starts_with_two_numbers(fields: list[str]) -> bool:
    filled = [field for field in fields if field]
    return len(filled) > 1 and all(re.fullmatch(NUMBER, field) for field in filled[:2])


def _is_number(field: str) -> bool:
    """Whether the field is meant as a number, in any country's spelling."""
    return bool(re.fullmatch(r"[^\w]{0,2}\d[\d.,' \u00a0]*([eEdD][+-]?\d+)?\s?[^\w]?", field))
