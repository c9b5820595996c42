"""Matrix Market coordinate files."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from graphbench.errors import InputError
from graphbench.graph.cleaning import RawGraph, require_room
from graphbench.graph.ids import VertexIds
from graphbench.graph.readers.lines import Block, line_error, numbered_lines, parse_blocks
from graphbench.graph.readers.rows import COMMENT_MARKS, Rows
from graphbench.text import excerpt

_BANNER = re.compile(r"%%?\s*MatrixMarket\s+(matrix|vector)\b", re.IGNORECASE)
_EXAMPLE = "'%%MatrixMarket matrix coordinate pattern general'"
_WIDTHS = {"pattern": 2, "integer": 3, "real": 3, "double": 3, "complex": 4}
_SYMMETRIES = ("general", "symmetric", "skew-symmetric", "hermitian")
_SHORTEST_ENTRY = len("1 1\n")
_CUT_SHORT = "If the file was cut short, download it again; otherwise correct the size line."

Entries = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64] | None]


@dataclass(frozen=True)
class Header:
    field: str
    symmetry: str
    vertices: int
    entries: int
    size_line: int
    width: int  # fields in an entry
    notes: tuple[str, ...]

    @property
    def weighted(self) -> bool:
        return self.width == 3


def has_banner(lines: list[str]) -> bool:
    return any(_BANNER.match(line) for line in lines)


def read(path: Path) -> RawGraph:
    header = read_header(path)
    directed = header.symmetry == "general"
    _require_plausible_count(path, header)
    require_room(
        f"{path}, line {header.size_line}",
        header.vertices,
        header.entries,
        directed=directed,
        weighted=header.weighted,
    )

    tails, heads = np.empty(header.entries, np.int32), np.empty(header.entries, np.int32)
    weights = np.empty(header.entries) if header.weighted else None
    found = 0
    for rows, columns, values in parse_blocks(path, header.size_line + 1, partial(_parse, header)):
        part = slice(found, found + len(rows))
        found += len(rows)
        if found > header.entries:
            raise _count_error(path, header, "but the file holds more. Correct the size line.")
        tails[part], heads[part] = rows, columns
        if weights is not None:
            weights[part] = values
    if found < header.entries:
        raise _count_error(path, header, f"{found} found. {_CUT_SHORT}")

    if weights is not None and header.symmetry == "skew-symmetric":
        # The two directions have opposite signs, and an undirected edge keeps the lighter.
        np.subtract(0.0, np.abs(weights, out=weights), out=weights)
    ids = VertexIds(range(1, header.vertices + 1))
    return RawGraph(ids, tails, heads, weights, directed, header.notes)


def read_header(path: Path) -> Header:
    banner, notes = None, []
    lines = numbered_lines(path)
    for number, line in lines:
        if banner is None and _BANNER.match(line):
            banner = _parse_banner(path, number, line)
            if not line.startswith("%%"):
                notes.append("the banner starts with one % instead of two")
        elif not line.startswith(COMMENT_MARKS):
            break
    else:
        missing = "size line (rows, columns, entries)" if banner else "%%MatrixMarket banner"
        raise InputError(f"{path}: the file ends before its {missing}. Download or save it again.")
    if banner is None:
        raise line_error(
            path,
            number,
            f"the %%MatrixMarket banner is missing. Start the file with a line such as {_EXAMPLE}, "
            "or name it .txt if it is a plain edge list.",
        )

    field, symmetry = banner
    vertices, entries = _parse_size(path, number, line)
    first_entry = next((line for _, line in lines if not line.startswith(COMMENT_MARKS)), "")
    width = _WIDTHS[field]
    if field == "pattern" and len(first_entry.split()) == 3:
        width = 3
        notes.append("the banner says pattern, but the entries have values; they are the weights")
    if field == "complex":
        notes.append("complex values cannot be weights, so only the structure is used")
    return Header(field, symmetry, vertices, entries, number, width, tuple(notes))


def _parse_banner(path: Path, number: int, line: str) -> tuple[str, str]:
    match line.lower().replace("unsigned-integer", "integer").lstrip("%").split()[1:]:
        case ["matrix", "coordinate", field, symmetry] if (
            field in _WIDTHS and symmetry in _SYMMETRIES
        ):
            return field, symmetry
        case ["matrix", "array", *_]:
            cause = "this is the array (dense) format; coordinate is needed. Save it as sparse."
        case ["vector", *_]:
            cause = "this is a vector; a graph needs a square matrix."
        case _:
            cause = (
                f"cannot understand the banner {excerpt(line, 80)}. It should read like {_EXAMPLE}"
                f", with one of {', '.join(_WIDTHS)} and one of {', '.join(_SYMMETRIES)}."
            )
    raise line_error(path, number, cause)


def _parse_size(path: Path, number: int, line: str) -> tuple[int, int]:
    if not re.fullmatch(r"[0-9]{1,30}(\s+[0-9]{1,30}){2}", line):
        raise line_error(
            path,
            number,
            f"{excerpt(line)} is not a size line (rows, columns, entries). "
            "Put one before the entries, and not in a comment.",
        )
    rows, columns, entries = map(int, line.split())
    if rows != columns:
        raise line_error(
            path,
            number,
            f"the matrix is not square: {rows} by {columns}. A graph has one row and one column "
            "a vertex; if this line is an entry, the size line before it is missing.",
        )
    return rows, entries


def _require_plausible_count(path: Path, header: Header) -> None:
    """Compare the count with the file's size, which says nothing if it is compressed."""
    with path.open("rb") as file:
        is_plain = file.read(64).lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"%")
    if is_plain and header.entries * _SHORTEST_ENTRY > path.stat().st_size:
        raise _count_error(path, header, f"far more than the file holds. {_CUT_SHORT}")


def _count_error(path: Path, header: Header, finding: str) -> InputError:
    return line_error(path, header.size_line, f"{header.entries} entries declared, {finding}")


def _parse(header: Header, block: Block) -> Entries:
    rows = Rows(block)
    rows.require_width(
        header.width, header.width, f"Make the entry match the banner, which says {header.field}."
    )
    tails, heads = _vertices(rows, 0, header.vertices), _vertices(rows, 1, header.vertices)
    columns = [rows.column(index) for index in range(2, header.width)]
    values = [rows.numbers(column, "Write it like 0.25, with a point.") for column in columns]
    if header.field == "integer":
        rows.require(
            columns[0],
            values[0] == np.rint(values[0]),
            lambda value: f"the value {value} in an integer file. Change the banner to say real.",
        )
    return tails, heads, values[0] if header.weighted else None


def _vertices(rows: Rows, index: int, count: int) -> NDArray[np.int32]:
    column = rows.column(index)
    indices = rows.naturals(
        column, lambda value: f"the index {value} is not a plain integer from 1 to {count}."
    )
    rows.require(
        column,
        indices > 0,
        lambda _: "index 0, and indices start at 1. If the file counts from 0, add 1 to each.",
    )
    rows.require(
        column,
        indices <= count,
        lambda value: f"the index {value} is past the {count} rows that the size line declares.",
    )
    return (indices - 1).astype(np.int32)
