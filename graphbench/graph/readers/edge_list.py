"""Edge lists as SNAP, KONECT, Gephi, R, pandas, NetworkX and spreadsheets write them."""

from __future__ import annotations

from collections.abc import Iterator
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
from graphbench.graph.readers import declarations, sides, spelled_ids
from graphbench.graph.readers.attributes import unweighted_note
from graphbench.graph.readers.columns import IS_EDGE
from graphbench.graph.readers.edges import Edges, Piece, narrowed
from graphbench.graph.readers.layout import Layout, detect, with_columns
from graphbench.graph.readers.lines import Block, blocks, line_error, numbered_lines, parse_blocks
from graphbench.graph.readers.questions import header_or_edge, read_or_ask, which_weight
from graphbench.graph.readers.rows import Rows, matches, split_line
from graphbench.graph.readers.samples import FEW_ROWS
from graphbench.text import excerpt

_SMALL_BYTES = 1 << 23
_ROWS_COMPARED = 1 << 16
_RAGGED = "Give every edge the same columns, and start any other line with #."
_EMPTY_WEIGHT = " If the weight is empty, fill it in or add :weight=none."
_NEIGHBOURS = " If each line is a vertex and its neighbours, add :format=adjlist."


def read(path: Path, options: GraphOptions, origin: Path | None = None) -> RawGraph:
    """Read a text table. If `path` is a copy, a refusal's commands name its `origin`."""

    def first_rows() -> Iterator[str]:
        lines = (line for _, line in numbered_lines(path))
        return (line for line in lines if not line.startswith(("# ", "% ")))

    is_small = path.stat().st_size <= _SMALL_BYTES
    return read_or_ask(partial(_read, path), options, origin or path, first_rows, is_small=is_small)


def _read(path: Path, options: GraphOptions) -> RawGraph:
    is_sif = without_compression(path).suffix.lower() == ".sif" and not options.source
    if is_sif:  # Cytoscape's: a source, a relation and a target
        options = replace(options, source="1", target="3", header=False)
    layout = detect(path, options)
    declared = declarations.read(path, layout, options)
    if not (layout.first or declared.size):
        raise InputError(f"{path}: no edges found. An edge list has a source and a target a line.")
    layout = with_columns(path, layout, declared.columns(layout, options))
    edges = read_edges(path, layout)
    declared = declarations.with_first_row(path, declared, layout, edges, options)
    ids, notes = declared.vertices(edges)
    try:
        raw = edges.graph(ids)
    except spelled_ids.BadId as bad:
        raise id_error(path, layout, bad.spelling, bad.cause) from None

    if (
        options.header is None
        and not (layout.above or declared.size)
        and _starts_with_header(layout, raw)
    ):
        return _read(path, replace(options, header=True))
    if (guess := layout.columns.guessed_weight) and _lists_events(raw):
        raise which_weight([guess])
    headings = () if declared.notes else layout.above
    raw.notes = (
        *(f"line {row.number} ({excerpt(row.text)}) is read as a header" for row in headings),
        *notes,
        *layout.columns.notes,
        *_dictionary_notes(path, layout, len(raw.tails)),
        *_missing_values(path, layout, raw),
    )
    if declared.size and ids is None and declared.size.vertices != len(raw.ids):
        raw.notes += (f"it declares {declared.size.vertices} vertices, and names {len(raw.ids)}",)
    if declared.second_side is None:
        is_one_set = declared.size or declared.directed is not None
        raw = sides.settled(
            raw, options.bipartite, bool(is_one_set) or layout.columns.ends_are_alike
        )
    if edges.is_edge is not None:
        return raw.with_edges(edges.is_edge)
    if is_sif:
        note = "SIF's relations are taken for undirected"
        return replace(raw, directed=False, notes=(*raw.notes, note))
    if declared.directed is None:
        return replace(raw, notes=(*raw.notes, DIRECTION_ASSUMED))
    return replace(raw, directed=declared.directed)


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
        rows = Rows(layout.plain(block), layout.delimiter, comments=())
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
    rows, at = Rows(layout.plain(block), layout.delimiter, comments=()), layout.columns
    last_used = max(at.tail, at.head, at.weight or 0, at.direction or 0)
    advice = _RAGGED + (_NEIGHBOURS if not layout.above else "")
    if layout.delimiter and at.weight is not None:
        advice += _EMPTY_WEIGHT
    rows.require_width(last_used + 1 if layout.delimiter else layout.width, layout.width, advice)
    tails, heads = (
        rows.column(end).cast(pa.large_string()) if as_text else _plain_integers(rows, end)
        for end in (at.tail, at.head)
    )
    weights = None if at.weight is None else _weights(rows, layout, at.weight)
    return Piece(
        tails, heads, weights, None if at.direction is None else _is_edge(rows, at.direction)
    )


def _plain_integers(rows: Rows, index: int) -> NDArray[Any]:
    numbers = rows.naturals_or_none(rows.at(index))
    if numbers is None or rows.fields.has_leading_zero(rows.at(index)):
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
    if (integers := rows.fields.short_integers(rows.at(index))) is not None:
        return integers.astype(np.float64)
    column: Any = rows.column(index)
    advice = "Give every edge a plain number as its weight, or add :weight=none."
    has_comma = np.asarray(pc.match_substring(column, ","))
    if has_comma.any() or layout.delimiter == ";":
        has_point = np.asarray(pc.match_substring(column, "."))
        saving = "Save the weights without thousands separators, and with one decimal mark."
        rows.require(
            column,
            ~matches(column, r".*\d[.,]\d{3}[.,]\d.*"),
            lambda v: f"the weight {v} has a thousands separator. {saving}",
        )
        if has_comma.any():
            rows.require(
                column,
                ~has_point,
                lambda v: f"the weight {v} has a point, and others have a comma. {saving}",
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


def _lists_events(raw: RawGraph) -> bool:
    """Tell whether many pairs come again with another whole number, which may then be a time."""
    if raw.weights is None or len(raw.tails) < FEW_ROWS:
        return False
    is_kept = raw.tails % (len(raw.tails) // _ROWS_COMPARED | 1) == 0
    pairs, numbers = sides.pair_keys(raw.tails[is_kept], raw.heads[is_kept]), raw.weights[is_kept]
    order = pairs.argsort()
    again = (np.diff(pairs[order]) == 0) & (np.diff(numbers[order]) != 0)
    return bool(4 * again.sum() > len(pairs) and (numbers % 1 == 0).all())


def _dictionary_notes(path: Path, layout: Layout, edges: int) -> tuple[str, ...]:
    if not layout.attribute:
        return () if layout.attribute is None else ("of the dictionaries, nothing is used",)
    given = sum(block.text.count(f"'{layout.attribute}':") for block in blocks(path))
    return ("of the dictionaries, only the weight is used", *unweighted_note(edges - given))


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


def _starts_with_header(layout: Layout, raw: RawGraph) -> bool:
    """Tell whether the first row, of names or pandas' 0 and 1, stands alone as no edge does."""
    first, are_names = layout.first, isinstance(raw.ids[0], str)
    if not first or (layout.columns.weight is not None and are_names):
        return False
    if not (are_names or first.text.startswith("0,1")):
        return False
    uses = np.bincount(np.concatenate([raw.tails, raw.heads]))
    is_alone = (uses[raw.tails] == 1) & (uses[raw.heads] == 1)
    if not is_alone[0] or is_alone.all():
        return False
    if are_names and 200 * is_alone.sum() <= len(is_alone):
        return True
    raise header_or_edge(first.number, "no other edge has these ends")
