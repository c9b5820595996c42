"""Strict readers: a file gives the graph it holds, or an error with its line and the cause."""

from pathlib import Path

from graphbench.errors import InputError
from graphbench.graph.cleaning import RawGraph
from graphbench.graph.readers import edge_list, ldbc, matrix_market
from graphbench.graph.readers.lines import head, without_compression

_OTHER_FORMATS = {
    ".bin": "a binary file",
    ".dot": "Graphviz",
    ".gexf": "GEXF",
    ".gml": "GML",
    ".gr": "DIMACS",
    ".graph": "METIS",
    ".graphml": "GraphML",
    ".json": "JSON",
    ".mat": "MATLAB",
    ".net": "Pajek",
    ".ods": "a workbook",
    ".parquet": "Parquet",
    ".xls": "a workbook",
    ".xlsx": "a workbook",
}


def format_suffix(path: Path) -> str:
    return without_compression(path).suffix.lower()


def files_of(path: Path) -> list[Path]:
    """Every file that the graph at `path` is read from."""
    if not path.is_file():
        raise InputError(f"{path} is not a regular file. Name a graph file that is saved on disk.")
    if dataset := ldbc.find(path):
        return [dataset.edges, dataset.vertices, dataset.properties]
    return [path]


def read(path: Path) -> RawGraph:
    suffix = format_suffix(path)
    if suffix in _OTHER_FORMATS:
        raise InputError(
            f"{path}: by its name this is {_OTHER_FORMATS[suffix]}, which graphbench does not "
            "read. Save it as Matrix Market (.mtx) or as an edge list (.txt or .csv)."
        )
    if dataset := ldbc.find(path):
        return ldbc.read(dataset)
    if suffix in (".mtx", ".mm", ".mmio") or matrix_market.has_banner(head(path)):
        return matrix_market.read(path)
    return edge_list.read(path)
