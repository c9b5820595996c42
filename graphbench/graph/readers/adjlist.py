"""Adjacency lists: a vertex and then its neighbours on each line, as NetworkX writes them."""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from graphbench.errors import InputError
from graphbench.graph.cleaning import DIRECTION_ASSUMED, RawGraph
from graphbench.graph.options import GraphOptions
from graphbench.graph.readers.edges import Edges, Piece
from graphbench.graph.readers.lines import LONG_LINE, Block, parse_blocks
from graphbench.graph.readers.rows import Rows
from graphbench.graph.readers.spelled_ids import BadId


def read(path: Path, options: GraphOptions) -> RawGraph:
    edges = Edges.gathered(str(path), parse_blocks(path, 1, _parse, LONG_LINE))
    if not len(edges.tails):
        raise InputError(f"{path}: no vertices found. Each line has one, and then its neighbours.")
    try:
        raw = edges.graph()
    except BadId as bad:
        raise InputError(f"{path}: {bad.cause}") from None
    is_arc = np.asarray(edges.is_edge)
    return replace(
        raw, tails=raw.tails[is_arc], heads=raw.heads[is_arc], notes=(DIRECTION_ASSUMED,)
    )


def _parse(block: Block) -> Piece:
    """A line's own vertex is paired with itself too, so that it stays if it has no neighbour."""
    rows = Rows(replace(block, text=re.sub(r"(?m):(?=\s|$)|[,;]|->", " ", block.text)))
    fields, is_arc = rows.fields.cast(pa.large_string()), np.ones(len(rows.fields), np.bool_)
    is_arc[rows.starts] = False
    return Piece(fields.take(np.repeat(rows.starts, rows.widths)), fields, None, is_arc)
