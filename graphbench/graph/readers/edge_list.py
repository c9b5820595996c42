"""Edge lists as SNAP, Network Repository and spreadsheets write them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from graphbench.errors import InputError
from graphbench.graph.cleaning import RawGraph, require_room
from graphbench.graph.ids import VertexIds
from graphbench.graph.readers import spelled_ids
from graphbench.graph.readers.layout import Layout, detect
from graphbench.graph.readers.lines import Block, blocks, line_error, numbered_lines, parse_blocks
from graphbench.graph.readers.rows import Column, Rows, matches, natural_numbers
from graphbench.memory import require_memory
from graphbench.text import excerpt

_BLOCKS_BETWEEN_MEMORY_CHECKS = 64


@dataclass
class Edges:
    """The file's columns: ids as int64 where all are plain integers, else as text."""

    tails: pa.ChunkedArray[Any]
    heads: pa.ChunkedArray[Any]
    weights: NDArray[np.float64] | None


def read(path: Path) -> RawGraph:
    layout = detect(path)
    edges = read_edges(path, layout)
    distinct: Any = pc.unique(pa.chunked_array([*edges.tails.chunks, *edges.heads.chunks])).sort()
    weighted = edges.weights is not None
    require_room(str(path), len(distinct), len(edges.tails), directed=True, weighted=weighted)
    tails, heads = positions(edges.tails, distinct), positions(edges.heads, distinct)
    if distinct.type == pa.int64():
        ids = VertexIds(distinct.to_numpy())
        return RawGraph(ids, tails, heads, edges.weights, True, layout.notes)

    spellings = distinct.to_pylist()
    try:
        ids, vertex_of = spelled_ids.interpret(spellings, tails, heads)
    except spelled_ids.BadId as bad:
        raise id_error(path, layout, bad.spelling, bad.cause) from None
    _refuse_commented_edges(path, spellings)
    notes = layout.notes
    if isinstance(ids[0], str) and not layout.has_header and _stands_alone(tails, heads):
        notes += (
            f"line {layout.first_line} is taken for an edge; if it is a header, call the columns "
            "source and target, or start it with #",
        )
    return RawGraph(ids, vertex_of[tails], vertex_of[heads], edges.weights, True, notes)


def read_edges(path: Path, layout: Layout) -> Edges:
    try:
        return _collect(path, layout, as_text=False)
    except _SpelledId:
        return _collect(path, layout, as_text=True)


def positions(ids: pa.ChunkedArray[Any], distinct: Any) -> NDArray[np.int32]:
    """Where each id stands in `distinct`, or -1."""
    found: Any = pc.index_in(ids, value_set=distinct)
    return np.asarray(found.fill_null(-1)).astype(np.int32)


def id_error(path: Path, layout: Layout, spelling: str, cause: str) -> InputError:
    """The error for an id, at the first line that uses it."""
    for block in blocks(path, layout.first_line):
        rows = Rows(block, layout.delimiter)
        uses = [
            np.asarray(pc.equal(rows.column(end), pa.scalar(spelling)))
            for end in (layout.tail, layout.head)
        ]
        if len(found := np.flatnonzero(uses[0] | uses[1])):
            return rows.error(int(found[0]), cause)
    return InputError(f"{path}: {cause}")


class _SpelledId(Exception):
    """An id is not a plain integer, so all of them have to be read as text."""


def _collect(path: Path, layout: Layout, *, as_text: bool) -> Edges:
    tails, heads, weights = [], [], []
    held_bytes = 0
    parse = partial(_parse, layout, as_text)
    for count, (tail, head, weight) in enumerate(parse_blocks(path, layout.first_line, parse), 1):
        tails.append(tail)
        heads.append(head)
        weights.append(weight)
        held_bytes += tail.nbytes + head.nbytes + weight.nbytes
        if count % _BLOCKS_BETWEEN_MEMORY_CHECKS == 0:  # an edge list declares no size
            require_memory(held_bytes, f"{path}: the edges read so far")
    id_type = pa.large_string() if as_text else pa.int64()
    return Edges(
        pa.chunked_array(tails, id_type),
        pa.chunked_array(heads, id_type),
        None if layout.weight is None else np.concatenate([np.empty(0), *weights]),
    )


def _parse(layout: Layout, as_text: bool, block: Block) -> tuple[Any, Any, NDArray[np.float64]]:
    rows = Rows(block, layout.delimiter)
    last_used = max(layout.tail, layout.head, layout.weight or 0)
    rows.require_width(
        layout.width if layout.delimiter is None else last_used + 1,
        layout.width,
        "Give every edge the same columns, and start any other line with #.",
    )
    tails, heads = rows.column(layout.tail), rows.column(layout.head)
    weights = np.empty(0) if layout.weight is None else _weights(rows, layout, layout.weight)
    if as_text:
        return tails.cast(pa.large_string()), heads.cast(pa.large_string()), weights
    return _plain_integers(tails), _plain_integers(heads), weights


def _plain_integers(column: Column) -> Any:
    numbers = natural_numbers(column)
    starts_with_zero = pc.starts_with(column, "0").true_count
    if numbers is None or starts_with_zero != pc.equal(column, pa.scalar("0")).true_count:
        raise _SpelledId
    return pa.array(numbers)


def _weights(rows: Rows, layout: Layout, index: int) -> NDArray[np.float64]:
    column: Any = rows.column(index)
    has_comma = np.asarray(pc.match_substring(column, ","))
    if has_comma.any() or layout.delimiter == ";":
        has_point = np.asarray(pc.match_substring(column, "."))
        advice = "Save the weights without thousands separators, and with one decimal mark."
        if has_comma.any():
            rows.require(
                column, ~has_point, lambda v: f"the weight {v} among decimal commas. {advice}"
            )
        # Semicolons go with decimal commas; there, it is the point that may group thousands.
        doubtful = has_point if layout.delimiter == ";" else has_comma
        if matches(column, r"[+-]?[1-9]\d{0,2}[.,]\d{3}")[doubtful].all():
            rows.require(
                column,
                ~doubtful,
                lambda v: f"the weight {v} may be a fraction or in the thousands. {advice}",
            )
        column = pc.replace_substring(column, ",", ".")
    return rows.numbers(column, "Give every edge a plain number as its weight.")


def _refuse_commented_edges(path: Path, names: list[str]) -> None:
    """Where names start with a comment mark, as hashtags do, a comment may be a lost edge."""
    marks = {name[0] for name in names if name.startswith(("#", "%"))}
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


def _stands_alone(tails: NDArray[np.int32], heads: NDArray[np.int32]) -> bool:
    """Whether no other edge touches the first one."""
    ends = [tails[0], heads[0]]
    return len(tails) > 1 and not (np.isin(tails[1:], ends) | np.isin(heads[1:], ends)).any()
