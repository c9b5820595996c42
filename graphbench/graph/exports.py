"""The files that process drivers can ask for, each written once and then cached."""

from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import numpy as np

from graphbench.graph.canonical import Graph
from graphbench.graph.stored import StoredGraph
from graphbench.graph.writer import write_matrix_market


def export(graph: StoredGraph, file_format: str) -> Path:
    unweighted_name, weighted_name, write = _FORMATS[file_format]
    return graph.exported(weighted_name if graph.weights else unweighted_name, write)


def _write_gap(graph: Graph, path: Path) -> None:
    """GAP's binary form. Its text readers lose isolated vertices and zero weights."""
    with path.open("wb") as file:
        file.write(
            bytes([graph.directed]) + np.array([graph.arcs, graph.vertices], np.int64).tobytes()
        )
        _write_rows(graph, file)
        if graph.directed:
            _write_rows(graph.transposed(), file)


def _write_rows(graph: Graph, file: BinaryIO) -> None:
    file.write(graph.offsets.data)
    for part, _ in graph.slices():
        columns = [graph.targets[part]]
        if graph.weights is not None:  # the driver refuses weights that this would change
            columns.append(graph.weights[part].clip(0, 2**31 - 1).astype(np.int32))
        file.write(np.column_stack(columns).data)


_FORMATS: dict[str, tuple[str, str, Callable[[Graph, Path], None]]] = {
    "mtx": ("graph.mtx", "graph.mtx", write_matrix_market),
    "gap": ("graph.sg", "graph.wsg", _write_gap),
}
