"""What a file's name says of its contents, and of the files that belong with it."""

from dataclasses import dataclass
from pathlib import Path

from graphbench.errors import InputError
from graphbench.graph.options import Format, GraphOptions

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


@dataclass(frozen=True)
class Dataset:
    edges: Path
    vertices: Path
    properties: Path


def ldbc_dataset(path: Path) -> Dataset | None:
    """The dataset that `path` is one file of."""
    plain, suffixes = without_compression(path), _ENDINGS["ldbc"].split()
    if plain.suffix not in suffixes:
        return None
    files = []
    for suffix in suffixes:
        names = [f"{plain.stem}{suffix}{packed}" for packed in ("", *COMPRESSIONS)]
        candidates = [path] if suffix == plain.suffix else map(path.with_name, names)
        if not (found := next(filter(Path.is_file, candidates), None)):
            raise InputError(
                f"{path}: {names[0]} is missing. An LDBC dataset needs its .v, .e and .properties "
                "files side by side; to read the edges alone, add :format=edges."
            )
        files.append(found)
    return Dataset(*files)


def files_of(path: Path, options: GraphOptions) -> list[Path]:
    """Every file that the graph at `path` is read from."""
    if not path.is_file():
        raise InputError(f"{path} is not a regular file. Name a graph file that is saved on disk.")
    if options.format in (None, "ldbc") and (dataset := ldbc_dataset(path)):
        return [dataset.edges, dataset.vertices, dataset.properties]
    return [path]
