"""What a file's name says of its contents."""

from pathlib import Path

from graphbench.graph.options import Format

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")

_ENDINGS: dict[Format, str] = {
    "mtx": ".mtx .mm .mmio",
    "edges": ".txt .el .wel .edges .edgelist",
    "ldbc": ".e .v .properties",
    "dimacs": ".gr .col .clq .dimacs",
    "metis": ".graph .metis .chaco",
    "pajek": ".net .paj",
    "gml": ".gml",
    "graphml": ".graphml",
    "adjacency": ".adj",
    "adjlist": ".adjlist",
    "parquet": ".parquet .pq",
    "gap": ".sg .wsg",
}


def without_compression(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def format_suffix(path: Path) -> str:
    return without_compression(path).suffix.lower()


def format_by_name(path: Path) -> Format | None:
    return next(
        (k for k, endings in _ENDINGS.items() if format_suffix(path) in endings.split()), None
    )
