"""Writing the canonical graph in the formats that programs read. Weights read back exactly."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pyarrow import csv
from xopen import xopen

from graphbench.graph.canonical import Graph
from graphbench.graph.file_names import without_compression
from graphbench.graph.readers import dimacs, gap

_PLAIN_ROWS = csv.WriteOptions(include_header=False, delimiter=" ", quoting_style="none")


def write_matrix_market(graph: Graph, path: Path) -> None:
    """Write Matrix Market. Of an undirected graph, only the lower triangle is written."""
    field = "pattern" if graph.weights is None else "integer" if _is_integral(graph) else "real"
    symmetry = "general" if graph.directed else "symmetric"
    banner = f"%%MatrixMarket matrix coordinate {field} {symmetry}"
    size_line = f"{graph.vertices} {graph.vertices} {graph.edges}"
    with _open_with_header(path, banner, size_line) as file:
        _write_edges(graph, file, 1)


def _write_edge_list(graph: Graph, path: Path) -> None:
    """Write an edge list under SNAP's comments, unless the file has to be bare."""
    comments = []
    if not is_bare(path):
        kind = "Directed" if graph.directed else "Undirected"
        comments = [f"# {kind} graph", f"# Nodes: {graph.vertices} Edges: {graph.edges}"]
        if graph.weights is not None:
            comments.append("# source target weight")
    with _open_with_header(path, *comments) as file:
        _write_edges(graph, file, 0)


def is_bare(path: Path) -> bool:
    """Tell whether this edge list is for GAP, whose reader stops at a comment."""
    return without_compression(path).suffix in (".el", ".wel")


def _write_dimacs(graph: Graph, path: Path) -> None:
    if graph.weights is None and not graph.directed:
        with _open_with_header(path, f"p edge {graph.vertices} {graph.edges}") as file:
            _write_edges(graph, file, 1, "e")
        return
    comments = []
    if not graph.directed:
        comments.append(dimacs.UNDIRECTED)
    if graph.weights is None:
        comments.append(dimacs.UNWEIGHTED)
    weights = np.broadcast_to(1.0, graph.arcs) if graph.weights is None else graph.weights
    with _open_with_header(path, *comments, f"p sp {graph.vertices} {graph.arcs}") as file:
        _write_edges(Graph(graph.offsets, graph.targets, weights, True), file, 1, "a")


def _write_metis(graph: Graph, path: Path) -> None:
    header = f"{graph.vertices} {graph.edges}{'' if graph.weights is None else ' 1'}"
    with _open_with_header(path, header) as file:
        # Write whole rows, about a million arcs at a time.
        bounds = np.unique(graph.offsets[:-1].searchsorted(np.arange(0, graph.arcs + 1, 1 << 20)))
        for start, stop in zip(bounds, [*bounds[1:], graph.vertices], strict=True):
            offsets = graph.offsets[start : stop + 1]
            part = slice(offsets[0], offsets[-1])
            fields = np.column_stack([graph.targets[part] + 1, *_weight_columns(graph, part)])
            words = pa.array(fields.ravel()).cast(pa.string())
            starts = pa.array((offsets - offsets[0]) * fields.shape[1], pa.int32())
            lines: Any = pc.binary_join(pa.ListArray.from_arrays(starts, words), " ")
            file.write("".join(f"{line}\n" for line in lines.to_pylist()).encode())


def _write_adjacency(graph: Graph, path: Path) -> None:
    kind = "AdjacencyGraph" if graph.weights is None else "WeightedAdjacencyGraph"
    with _open_with_header(path, kind, str(graph.vertices), str(graph.arcs)) as file:
        _write_columns(file, graph.offsets[:-1])
        _write_columns(file, graph.targets)
        if graph.weights is not None:
            for part, _ in graph.slices():
                _write_columns(file, *_weight_columns(graph, part))


def _write_ldbc(graph: Graph, path: Path) -> None:
    plain = without_compression(path)
    packed, name = path.name.removeprefix(plain.name), plain.stem
    with _open_with_header(plain.with_name(f"{name}.e{packed}")) as file:
        _write_edges(graph, file, 0)
    with _open_with_header(plain.with_name(f"{name}.v{packed}")) as file:
        _write_columns(file, np.arange(graph.vertices))
    properties = {"vertex-file": f"{name}.v", "edge-file": f"{name}.e"}
    properties |= {"meta.vertices": str(graph.vertices), "meta.edges": str(graph.edges)}
    properties["directed"] = str(graph.directed).lower()
    if graph.weights is not None:
        properties |= {"edge-properties.names": "weight", "edge-properties.types": "real"}
    lines = (f"graph.{'_'.join(name.split())}.{key} = {value}" for key, value in properties.items())
    with _open_with_header(plain.with_suffix(".properties"), *lines):
        pass


def _write_gap(graph: Graph, path: Path) -> None:
    """Write GAP's binary form. GAP's text readers would lose isolated vertices and zero weights."""
    with path.open("wb") as file:
        file.write(np.array((graph.directed, graph.arcs, graph.vertices), gap.HEADER).tobytes())
        for rows in [graph, graph.transposed()] if graph.directed else [graph]:
            file.write(rows.offsets.data)
            for part, _ in rows.slices():
                columns = [rows.targets[part]]
                if rows.weights is not None:  # callers refuse weights that do not fit
                    columns.append(rows.weights[part].clip(-(2**31), 2**31 - 1).astype(np.int32))
                file.write(np.column_stack(columns).data)


@dataclass(frozen=True)
class Writer:
    write: Callable[[Graph, Path], None]
    first_id: int
    suffix: str
    weighted_suffix: str = ""
    takes_arcs: bool = True
    integer_weights: range | None = None

    def suffix_for(self, *, weighted: bool) -> str:
        return self.weighted_suffix if weighted and self.weighted_suffix else self.suffix

    def write_into(self, folder: Path, graph: Graph) -> Path:
        """Write the graph as `graph` with the format's ending, and return the file's path."""
        path = folder / f"graph{self.suffix_for(weighted=graph.weights is not None)}"
        self.write(graph, path)
        return path

    def obstacle(self, graph: Graph, for_weights: str = "Add :weight=none") -> str:
        """Say why the format cannot hold this graph and what to do, or return "" if it can."""
        if graph.directed and not self.takes_arcs:
            return "holds only undirected graphs. Add --undirected"
        if self.integer_weights:
            least, most = self.integer_weights[0], self.integer_weights[-1]
            lightest, heaviest = graph.weight_range
            if not (graph.has_integer_weights and least <= lightest and heaviest <= most):
                return f"holds only integer weights from {least} to {most}. {for_weights}"
        return ""


WRITERS = {
    "mtx": Writer(write_matrix_market, 1, ".mtx"),
    "edges": Writer(_write_edge_list, 0, ".el", ".wel"),
    "adjacency": Writer(_write_adjacency, 0, ".adj"),
    "dimacs": Writer(_write_dimacs, 1, ".gr"),
    "metis": Writer(_write_metis, 1, ".graph", takes_arcs=False, integer_weights=range(2**31)),
    "ldbc": Writer(_write_ldbc, 0, ".e"),
    "gap": Writer(_write_gap, 0, ".sg", ".wsg", integer_weights=range(-(2**31), 2**31)),
}


@contextmanager
def _open_with_header(path: Path, *lines: str) -> Iterator[BinaryIO]:
    """Open a file and write its first lines. It is compressed if its ending says so."""
    with xopen(path, "wb", threads=0) as file:
        file.write("".join(f"{line}\n" for line in lines).encode(errors="replace"))
        yield file


def _is_integral(graph: Graph) -> bool:
    return graph.has_integer_weights and max(map(abs, graph.weight_range)) < 2**53


def _weight_columns(graph: Graph, part: slice) -> list[NDArray[Any]]:
    """Return a list that holds the column of weights, or an empty list if there are none."""
    kind = np.int64 if _is_integral(graph) else np.float64
    return [] if graph.weights is None else [graph.weights[part].astype(kind)]


def _write_edges(graph: Graph, file: BinaryIO, first_id: int, letter: str = "") -> None:
    for part, tails in graph.slices():
        heads = graph.targets[part]
        once = slice(None) if graph.directed else heads < tails
        fields = [tails + first_id, heads + first_id, *_weight_columns(graph, part)]
        columns: list[Any] = [field[once] for field in fields]
        if letter:
            columns.insert(0, pa.repeat(letter, len(columns[0])))
        _write_columns(file, *columns)


def _write_columns(file: BinaryIO, *columns: Any) -> None:
    csv.write_csv(pa.table(list(columns), list("abcd"[: len(columns)])), file, _PLAIN_ROWS)
