"""Edge lists as SNAP, KONECT, Gephi, R, pandas, NetworkX and spreadsheets write them."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from graphbench.errors import InputError
from graphbench.graph.cleaning import DIRECTION_ASSUMED, RawGraph
from graphbench.graph.file_names import without_compression
from graphbench.graph.options import GraphOptions
from graphbench.graph.readers import declarations, spelled_ids
from graphbench.graph.readers.attributes import unweighted_note
from graphbench.graph.readers.columns import IS_EDGE
from graphbench.graph.readers.edges import Edges, Piece, narrowed
from graphbench.graph.readers.layout import Layout, detect, header_or_edge
from graphbench.graph.readers.lines import Block, blocks, line_error, numbered_lines, parse_blocks
from graphbench.graph.readers.rows import Column, Rows, matches, natural_numbers, split_line
from graphbench.text import excerpt

_RAGGED = (
    "Give every edge the same columns, and start any other line with #. For a row of neighbours "
    "a line, add :format=adjlist or :format=metis."
)


def read(path: Path, options: GraphOptions) -> RawGraph:
    is_sif = without_compression(path).suffix.lower() == ".sif" and not options.source
    if is_sif:  # Cytoscape's: a source, a relation and a target
        options = replace(options, source="1", target="3", header=False)
    layout = detect(path, options)
    declared = declarations.read(path, layout, options)
    if declared.is_unweighted and not options.weight:
        layout = detect(path, replace(options, weight="none"))
    if not (layout.first or declared.size):
        raise InputError(f"{path}: no edges found. An edge list has a source and a target a line.")
    edges = read_edges(path, layout)
    is_first_open = options.header is None and not layout.above and not declared.size
    if is_first_open and layout.first and not options.source and declared.second_side is None:
        declared = declarations.with_first_row(path, declared, layout.first, edges)
    ids, notes = declared.vertices(edges)
    try:
        raw = edges.graph(ids)
    except spelled_ids.BadId as bad:
        raise id_error(path, layout, bad.spelling, bad.cause) from None

    raw.notes = (*_notes_above(layout, declared), *notes, *layout.columns.notes)
    if layout.attribute is not None:
        raw.notes += (
            f"of the dictionaries, {'only the weight' if layout.attribute else 'nothing'} is used",
        )
    if layout.attribute:
        given = sum(block.text.count(f"'{layout.attribute}':") for block in blocks(path))
        raw.notes += unweighted_note(len(raw.tails) - given)
    if declared.size and ids is None and declared.size.vertices != len(raw.ids):
        raw.notes += (f"it declares {declared.size.vertices} vertices, and names {len(raw.ids)}",)
    if isinstance(raw.ids[0], str):
        raw.notes += _missing_values(path, layout, raw)
        _refuse_commented_edges(path, raw)
    if is_first_open:
        raw.notes += _doubts_of_first_row(path, layout, raw)
    if edges.is_edge is not None:
        return raw.with_edges(edges.is_edge)
    if is_sif:
        return replace(
            raw, directed=False, notes=(*raw.notes, "SIF's relations are taken for undirected")
        )
    raw.notes += (DIRECTION_ASSUMED,) * (declared.directed is None)
    return replace(raw, directed=declared.directed is not False)


def read_edges(path: Path, layout: Layout) -> Edges:
    def gathered(*, as_text: bool) -> Edges:
        pieces = parse_blocks(path, layout.first_line, partial(_parse, layout, as_text))
        return Edges.gathered(str(path), pieces)

    try:
        return gathered(as_text=False)
    except _SpelledId:
        return gathered(as_text=True)


def id_error(path: Path, layout: Layout, spelling: str, cause: str) -> InputError:
    """The error for an id, at the first line that uses it."""
    for block in blocks(path, layout.first_line):
        rows = Rows(layout.plain(block), layout.delimiter)
        uses = [
            np.asarray(pc.equal(rows.column(end), pa.scalar(spelling)))
            for end in (layout.columns.tail, layout.columns.head)
        ]
        if len(found := np.flatnonzero(uses[0] | uses[1])):
            return rows.error(int(found[0]), cause)
    return InputError(f"{path}: {cause}")


class _SpelledId(Exception):
    """An id is not a plain integer, so all of them have to be read as text."""


def _parse(layout: Layout, as_text: bool, block: Block) -> Piece:
    rows, at = Rows(layout.plain(block), layout.delimiter), layout.columns
    last_used = max(at.tail, at.head, at.weight or 0, at.direction or 0)
    rows.require_width(
        layout.width if layout.delimiter is None else last_used + 1, layout.width, _RAGGED
    )
    tails, heads = (
        column.cast(pa.large_string()) if as_text else _plain_integers(column)
        for column in (rows.column(at.tail), rows.column(at.head))
    )
    weights = None if at.weight is None else _weights(rows, layout, at.weight)
    return Piece(
        tails, heads, weights, None if at.direction is None else _is_edge(rows, at.direction)
    )


def _plain_integers(column: Column) -> NDArray[Any]:
    numbers = natural_numbers(column)
    if numbers is None or pc.starts_with(column, "0").true_count != np.count_nonzero(numbers == 0):
        raise _SpelledId
    if (np.asarray(pc.binary_length(column))[numbers == 0] > 1).any():
        raise _SpelledId
    return narrowed(numbers)


def _is_edge(rows: Rows, index: int) -> NDArray[np.bool_]:
    column = rows.column(index)
    kinds: Any = pc.index_in(pc.utf8_lower(column), value_set=pa.array(list(IS_EDGE)))
    rows.require(
        column, kinds.is_valid(), lambda v: f"{v} is no direction. Use one of {', '.join(IS_EDGE)}."
    )
    return np.array(list(IS_EDGE.values())).take(np.asarray(kinds))


def _weights(rows: Rows, layout: Layout, index: int) -> NDArray[np.float64]:
    column: Any = rows.column(index)
    advice = "Give every edge a plain number as its weight, or add :weight=none."
    has_comma = np.asarray(pc.match_substring(column, ","))
    if has_comma.any() or layout.delimiter == ";":
        has_point = np.asarray(pc.match_substring(column, "."))
        rows.require(
            column,
            matches(column, r"[\d.,eEdD+-]+"),
            lambda v: f"the value {v} is not a number. {advice}",
        )
        saving = "Save the weights without thousands separators, and with one decimal mark."
        if has_comma.any():
            rows.require(
                column,
                ~has_point,
                lambda v: f"the weight {v} has a point, among decimal commas. {saving}",
            )
        # Semicolons go with decimal commas; there, it is the point that may group thousands.
        doubtful = has_point if layout.delimiter == ";" else has_comma
        if matches(column, r"[+-]?[1-9]\d{0,2}[.,]\d{3}")[doubtful].all():
            rows.require(
                column,
                ~doubtful,
                lambda v: f"the weight {v} may be a fraction or in the thousands. {saving}",
            )
        column = pc.replace_substring(column, ",", ".")
    return rows.numbers(column, advice)


def _notes_above(layout: Layout, declared: declarations.Declared) -> list[str]:
    rows = () if declared.notes else layout.above
    return [f"line {row.number} ({excerpt(row.text)}) is taken for a heading" for row in rows]


def _missing_values(path: Path, layout: Layout, raw: RawGraph) -> tuple[str, ...]:
    """R quotes every name, and writes a bare NA where one is missing."""
    if raw.ids.find("NA") is None:
        return ()
    ends = layout.columns.tail, layout.columns.head
    top = layout.above[-1] if layout.above else layout.first
    if top and top.text.lstrip().startswith('"'):
        for number, line in numbered_lines(path):
            fields = split_line(line.replace('"NA"', "_"), layout.delimiter)
            if number >= layout.first_line and any(fields[end : end + 1] == ["NA"] for end in ends):
                cause = "an unquoted NA among quoted names is a missing value. Remove the row."
                raise line_error(path, number, cause)
    return ("NA is taken for a vertex's name, and not for a missing value",)


def _refuse_commented_edges(path: Path, raw: RawGraph) -> None:
    """Where names start with a comment mark, as hashtags do, a comment may be a lost edge."""
    marks = {str(name)[0] for name in raw.ids.ascending} & {"#", "%"}
    if not marks:
        return
    for number, line in numbered_lines(path):
        if line[0] in marks and line[1:2].strip():
            raise line_error(
                path,
                number,
                f"{excerpt(line)} may be a comment or an edge, since names in this file start "
                f'with {line[0]}. Put such names in "quotes", or a space after a comment\'s mark.',
            )


def _doubts_of_first_row(path: Path, layout: Layout, raw: RawGraph) -> tuple[str, ...]:
    """Names that no other edge has may be headings, and so may pandas' 0 and 1."""
    first, is_table = layout.first, layout.delimiter is not None
    if (
        not first
        or len(raw.tails) < 2
        or not (isinstance(raw.ids[0], str) or first.text.startswith("0,1"))
    ):
        return ()
    ends = [raw.tails[0], raw.heads[0]]
    if (np.isin(raw.tails[1:], ends) | np.isin(raw.heads[1:], ends)).any():
        return ()
    if is_table and len(raw.ids) < 2 * len(raw.tails):
        raise header_or_edge(path, first, "no other edge has these ends")
    return (f"line {first.number} is taken for an edge; if it is a header, add :header=true",)
