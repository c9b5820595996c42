"""Reading adjacency lists as NetworkX writes them: on each line a vertex, then its neighbours."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa

from graphbench.errors import InputError
from graphbench.graph.cleaning import DIRECTION_ASSUMED, RawGraph
from graphbench.graph.options import GraphOptions
from graphbench.graph.readers.edges import Edges, Piece
from graphbench.graph.readers.layout import refuse_tuples
from graphbench.graph.readers.lines import LONG_LINE, Block, numbered_lines, parse_blocks
from graphbench.graph.readers.rows import COMMENT_MARKS, EVERY_FIELD, Rows, split_line
from graphbench.graph.readers.samples import FIRST_ROWS
from graphbench.graph.readers.spelled_ids import BadId
from graphbench.text import excerpt

_COLON_OR_ARROW = r"(?m)(?::(?=\s|$)|->)[ \t]*"


def read(path: Path, options: GraphOptions) -> RawGraph:
    lines = (line for _, line in numbered_lines(path, LONG_LINE))
    sample = list(islice((x for x in lines if not x.startswith(COMMENT_MARKS)), FIRST_ROWS))
    for line in sample:
        refuse_tuples(path, line)
    delimiter, notes = _delimiter(sample)
    edges = Edges.gathered(str(path), parse_blocks(path, 1, partial(_parse, delimiter), LONG_LINE))
    if not len(edges.tails):
        raise InputError(f"{path}: no vertices found. Each line has one, and then its neighbours.")
    try:
        raw = edges.graph()
    except BadId as bad:
        raise InputError(f"{path}: {bad.cause}") from None
    is_arc = np.asarray(edges.is_edge)  # false for the pairs that `_parse` added
    return replace(
        raw, tails=raw.tails[is_arc], heads=raw.heads[is_arc], notes=(*notes, DIRECTION_ASSUMED)
    )


def _delimiter(lines: list[str]) -> tuple[str | None, tuple[str, ...]]:
    """Return the delimiter and a note if some names hold spaces, or None if spaces separate."""
    for delimiter in "\t;,":
        for line in lines:
            if delimiter not in line:
                continue
            fields = split_line(re.sub(_COLON_OR_ARROW, delimiter, line), delimiter)
            fields = [field for field in fields if field]
            # In "a<tab>b c d", the last field is three neighbours and not one name.
            for name in fields if len(fields) > 2 else fields[:-1]:
                if " " in name and not re.fullmatch(r"[\d\s,;]+", name):
                    note = f"spaces are taken for part of a name, as in {excerpt(name)}"
                    return delimiter, (note,)
    return None, ()


def _parse(delimiter: str | None, block: Block) -> Piece:
    """Pair each line's vertex with its neighbours, and with itself in case it has none."""
    marks = _COLON_OR_ARROW if delimiter else f"{_COLON_OR_ARROW}|[,;]"
    rows = Rows(replace(block, text=re.sub(marks, delimiter or " ", block.text)), delimiter)
    fields = rows.fields.text(EVERY_FIELD).cast(pa.large_string())
    is_arc = np.ones(len(fields), np.bool_)
    is_arc[rows.starts] = False
    return Piece(fields.take(np.repeat(rows.starts, rows.widths)), fields, None, is_arc)
