"""Reading or generating a graph once, and taking it from the cache after that."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from graphbench.errors import InputError
from graphbench.graph import cache, file_names, file_sets
from graphbench.graph.canonical import KEPT_OPEN, Graph, mapped
from graphbench.graph.check_graphs import CheckSpec
from graphbench.graph.cleaning import DIRECTION_ASSUMED, Cleaning, RawGraph, clean
from graphbench.graph.generators import GeneratorSpec
from graphbench.graph.ids import VertexIds
from graphbench.graph.options import NO_OPTIONS, GraphOptions
from graphbench.graph.stored import StoredGraph

# Raise this whenever a reader, a generator or the cleaning would give another graph than before.
_CACHE_FORMAT = 9


@dataclass(frozen=True)
class LoadedGraph:
    """A canonical graph, with what is known about where it came from."""

    name: str
    stored: StoredGraph
    cleaning: Cleaning
    notes: tuple[str, ...]  # what reading and cleaning decided
    origin: str | None = None  # the text that --graph needs to find this graph again
    made_undirected: bool = False

    @property
    def graph(self) -> Graph:
        return self.stored.open()

    @property
    def ids(self) -> VertexIds:
        entry = self.stored.structure
        path = entry.folder / ("ids.npy" if "ids.npy" in entry.checksums else "ids.json")
        return _read_ids(path, path.stat().st_ctime_ns)


def graphs_folder() -> Path:
    return cache.root() / cache.GRAPHS


def load_file(
    path: Path, name: str, *, undirected: bool = False, options: GraphOptions = NO_OPTIONS
) -> LoadedGraph:
    """Read a graph file. The cache is keyed by contents, so an edited file is always read again."""
    try:
        file_set = file_sets.find(path, options)
        files = file_set.files
        stamps = _modification_stamps(files)
        contents = [cache.checksum(file) for file in files]
    except OSError as error:
        raise InputError(f"cannot read {error.filename or path}: {error.strerror}.") from error

    def read() -> RawGraph:
        from graphbench.graph import readers  # a cached graph saves this slow import

        raw = readers.read(path, options)
        if _modification_stamps(files) != stamps:
            raise InputError(f"{path} changed while it was being read. Run the command again.")
        return raw

    naming = file_set.format, file_names.format_suffix(files[0])
    return _load(name, contents, read, undirected, options, naming)


def forget_file(path: Path) -> None:
    """Drop all that was cached from this file."""
    contents = [cache.checksum(file) for file in file_sets.find(path, NO_OPTIONS).files]
    for folder in graphs_folder().glob(f"{cache.key(contents)}-*"):
        shutil.rmtree(folder, ignore_errors=True)


def parse_generator(text: str) -> GeneratorSpec | CheckSpec:
    is_of_check = text.partition(":")[0] == CheckSpec.family
    return CheckSpec.parse(text) if is_of_check else GeneratorSpec.parse(text)


def load_generated(text: str) -> LoadedGraph:
    spec = parse_generator(text)
    # Cleaning is part of a generator's definition, so what it drops is not worth a note.
    return replace(_load(text, spec, spec.generate, undirected=False), notes=())


def load_raw(
    raw: RawGraph, name: str, *, undirected: bool = False, options: GraphOptions = NO_OPTIONS
) -> LoadedGraph:
    """Store a graph that is already in memory."""
    arrays = [raw.tails, raw.heads] + ([] if raw.weights is None else [raw.weights])
    checksums = [cache.array_checksum(array) for array in arrays]
    ids = raw.ids.ascending
    listed_ids = ids.tolist() if isinstance(ids, np.ndarray) else ids  # repr() shortens an array
    identity = checksums, listed_ids, raw.directed, raw.notes
    return _load(name, identity, lambda: raw, undirected, options)


def _load(
    name: str,
    contents: object,
    read: Callable[[], RawGraph],
    undirected: bool,
    options: GraphOptions = NO_OPTIONS,
    naming: object = None,
) -> LoadedGraph:
    """Take a graph from the cache, where `contents` identifies it, or else `read` and store it.

    `naming` is what the files' names decide about how they are read.
    """

    def fill(folder: Path) -> None:
        raw = read()
        if options.drops_weights:
            raw.weights = None
        if options.duplicates == "sum" and raw.weights is None:
            raise InputError(
                f"{name} has no weights to sum. Choose a :weight=, or :duplicates=count."
            )
        notes = list(raw.notes)
        if undirected:
            raw.directed = False
            notes = [note for note in notes if note != DIRECTION_ASSUMED]
        if options.duplicates == "count":
            notes.append("each weight is the number of times that its edge is listed")
        graph, cleaning = clean(raw, options.duplicates)
        StoredGraph.write(graph, folder)
        _write_ids(raw.ids, folder)
        notes += cleaning.notes(options.duplicates if graph.weights is not None else "count")
        facts = {"directed": graph.directed, "cleaning": vars(cleaning), "notes": notes}
        (folder / "facts.json").write_text(json.dumps(facts))

    options_key = cache.key(_CACHE_FORMAT, naming, options.given, undirected)
    try:
        entry = cache.obtain(graphs_folder() / f"{cache.key(contents)}-{options_key}", fill)
    except MemoryError:
        raise InputError(
            f"{name} does not fit in memory. Use a smaller graph or a larger machine."
        ) from None
    facts = json.loads((entry.folder / "facts.json").read_bytes())
    return LoadedGraph(
        name,
        StoredGraph.at(entry, directed=facts["directed"]),
        Cleaning(**facts["cleaning"]),
        tuple(facts["notes"]),
    )


def _write_ids(ids: VertexIds, folder: Path) -> None:
    match ids.ascending:
        case range(start=start, stop=stop):
            (folder / "ids.json").write_text(json.dumps({"start": start, "stop": stop}))
        case np.ndarray() as numbers:
            np.save(folder / "ids.npy", numbers)
        case listed:
            (folder / "ids.json").write_text(json.dumps(listed))


@lru_cache(KEPT_OPEN)
def _read_ids(path: Path, _stamp: int) -> VertexIds:
    if path.suffix == ".npy":
        return VertexIds(mapped(path))
    ids = json.loads(path.read_bytes())
    return VertexIds(range(ids["start"], ids["stop"]) if isinstance(ids, dict) else ids)


def _modification_stamps(files: tuple[Path, ...]) -> list[tuple[int, int]]:
    return [(status.st_size, status.st_ctime_ns) for status in map(Path.stat, files)]
