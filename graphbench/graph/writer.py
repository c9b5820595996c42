"""Writing the canonical graph as Matrix Market."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyarrow import csv
from xopen import xopen

from graphbench.errors import InputError
from graphbench.graph.canonical import Graph

_PLAIN_ROWS = csv.WriteOptions(include_header=False, delimiter=" ")


def require_matrix_market_name(path: Path) -> None:
    """Under another name, the file would be misleading."""
    if not re.search(r"\.mtx(\.(gz|bz2|xz|zst))?$", path.name):
        raise InputError(
            f"{path}: the file will be Matrix Market. End its name in .mtx or .mtx.gz."
        )


def save(graph: Graph, path: Path) -> None:
    """Write a file for the user. It replaces an older one only once it is complete."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=path.parent) as folder:
            write_matrix_market(graph, Path(folder, path.name))
            Path(folder, path.name).replace(path)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Name another file.") from error


def write_matrix_market(graph: Graph, path: Path) -> None:
    """Write sorted rows that count from 1; of an undirected graph, the lower triangle.

    Weights read back exactly. A name that ends in .gz, .bz2, .xz or .zst is compressed.
    """
    integral = graph.has_integer_weights and max(map(abs, graph.weight_range)) < 2**53
    field = "pattern" if graph.weights is None else "integer" if integral else "real"
    symmetry = "general" if graph.directed else "symmetric"
    with xopen(path, "wb", threads=0) as file:
        file.write(f"%%MatrixMarket matrix coordinate {field} {symmetry}\n".encode())
        file.write(f"{graph.vertices} {graph.vertices} {graph.edges}\n".encode())
        for part, tails in graph.slices():
            heads = graph.targets[part]
            columns: dict[str, NDArray[Any]] = {"row": tails + 1, "column": heads + 1}
            if graph.weights is not None:
                columns["value"] = graph.weights[part].astype(np.int64 if integral else np.float64)
            if not graph.directed:
                columns = {name: column[heads < tails] for name, column in columns.items()}
            csv.write_csv(pa.table(columns), file, _PLAIN_ROWS)
