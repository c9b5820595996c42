"""GAP's serialised graphs, .sg and .wsg: direction, two counts, then compressed rows."""

from __future__ import annotations

from pathlib import Path

import numpy as np

from graphbench.errors import InputError
from graphbench.graph.cleaning import RawGraph, require_room
from graphbench.graph.options import CutShort, GraphOptions
from graphbench.graph.readers.adjacency import from_rows

HEADER = np.dtype([("directed", np.uint8), ("arcs", np.int64), ("vertices", np.int64)])


def read(path: Path, options: GraphOptions) -> RawGraph:
    with path.open("rb") as file:
        directed, arcs, vertices = np.frombuffer(file.read(17).ljust(17, b"\xff"), HEADER).item()
        if directed > 1 or min(arcs, vertices) < 0:
            raise InputError(f"{path} is not a serialised GAP graph. Unpack it, or write it again.")
        sizes = [17 + (1 + directed) * (8 * (vertices + 1) + 4 * width * arcs) for width in (1, 2)]
        weighted = path.stat().st_size > sizes[0] or path.suffix == ".wsg"
        if path.stat().st_size != sizes[weighted]:
            raise CutShort(
                f"{path}: {vertices} vertices and {arcs} arcs declared, which take "
                f"{sizes[weighted]} bytes, and {path.stat().st_size} found. Copy it again."
            )
        require_room(str(path), vertices, arcs, directed=True, weighted=weighted)
        offsets = np.fromfile(file, np.int64, vertices + 1)
        cells = np.fromfile(file, np.int32, arcs * (1 + weighted)).reshape(arcs, 1 + weighted)
    heads = np.ascontiguousarray(cells[:, 0])
    if arcs and not 0 <= heads.min() <= heads.max() < vertices:
        raise InputError(f"{path}: an arc leads to no vertex. Write the file again.")
    weights = cells[:, 1].astype(np.float64) if weighted else None
    return from_rows(path, offsets, heads, weights, bool(directed))
