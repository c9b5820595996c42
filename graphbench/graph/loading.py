"""Getting a graph into the cache once, and out of it ever after."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from graphbench.errors import InputError
from graphbench.graph import cache, readers
from graphbench.graph.canonical import Graph
from graphbench.graph.cleaning import Cleaning, RawGraph, clean
from graphbench.graph.generators import GeneratorSpec
from graphbench.graph.ids import VertexIds
from graphbench.graph.stored import StoredGraph, mapped

# Raise this whenever a reader, a generator or the cleaning would give another graph than before.
_CACHE_FORMAT = 2


@dataclass(frozen=True)
class LoadedGraph:
    """A canonical graph, with what is known about where it came from."""

    name: str
    stored: StoredGraph
    ids: VertexIds
    cleaning: Cleaning
    notes: tuple[str, ...]  # what a reader had to decide
    origin: str | None = None  # as --graph takes it
    made_undirected: bool = False

    @cached_property
    def graph(self) -> Graph:
        return self.stored.open()


def graphs_folder() -> Path:
    return cache.root() / "parsed-graphs"


def load_file(path: Path, name: str, *, undirected: bool = False) -> LoadedGraph:
    """Read a graph file. The cache goes by contents, so an edited file is always read again."""
    try:
        files = readers.files_of(path)
        stamps = _stamps(files)
        contents = [cache.checksum(file) for file in files]
    except OSError as error:
        raise InputError(f"cannot read {error.filename or path}: {error.strerror}.") from error

    def read() -> RawGraph:
        raw = readers.read(path)
        if _stamps(files) != stamps:
            raise InputError(f"{path} changed while it was being read. Run the command again.")
        return raw

    return _load(name, (contents, readers.format_suffix(path)), read, undirected)


def forget_file(path: Path) -> None:
    """Drop all that was cached from this file."""
    contents = [cache.checksum(file) for file in readers.files_of(path)]
    for undirected in (False, True):
        folder = _folder((contents, readers.format_suffix(path)), undirected)
        shutil.rmtree(folder, ignore_errors=True)


def clear_cache() -> int:
    """Drop every cached graph. Returns the bytes freed."""
    size = sum(file.stat().st_size for file in graphs_folder().rglob("*") if file.is_file())
    shutil.rmtree(graphs_folder(), ignore_errors=True)
    return size


def load_generated(text: str) -> LoadedGraph:
    spec = GeneratorSpec.parse(text)
    return _load(text, spec, spec.generate, undirected=False)


def load_raw(raw: RawGraph, name: str, *, undirected: bool = False) -> LoadedGraph:
    """Store a graph that is already in memory."""
    arrays = [raw.tails, raw.heads] + ([] if raw.weights is None else [raw.weights])
    ids = raw.ids.ascending
    contents = [cache.array_checksum(array) for array in arrays]
    identity = (contents, ids.tolist() if isinstance(ids, np.ndarray) else ids, raw.directed)
    return _load(name, identity, lambda: raw, undirected)


def _load(
    name: str, identity: object, read: Callable[[], RawGraph], undirected: bool
) -> LoadedGraph:
    def fill(folder: Path) -> None:
        raw = read()
        raw.directed &= not undirected
        graph, cleaning = clean(raw)
        StoredGraph.write(graph, folder)
        _write_ids(raw.ids, folder)
        facts = {"directed": graph.directed, "cleaning": vars(cleaning), "notes": raw.notes}
        (folder / "facts.json").write_text(json.dumps(facts))

    entry = cache.obtain(_folder(identity, undirected), fill)
    facts = json.loads((entry.folder / "facts.json").read_bytes())
    return LoadedGraph(
        name,
        StoredGraph.at(entry, directed=facts["directed"]),
        _read_ids(entry),
        Cleaning(**facts["cleaning"]),
        tuple(facts["notes"]),
    )


def _folder(identity: object, undirected: bool) -> Path:
    return graphs_folder() / cache.key(_CACHE_FORMAT, identity, undirected)


def _write_ids(ids: VertexIds, folder: Path) -> None:
    match ids.ascending:
        case range(start=start, stop=stop):
            (folder / "ids.json").write_text(json.dumps({"start": start, "stop": stop}))
        case np.ndarray() as numbers:
            np.save(folder / "ids.npy", numbers)
        case listed:
            (folder / "ids.json").write_text(json.dumps(listed))


def _read_ids(entry: cache.Entry) -> VertexIds:
    if "ids.npy" in entry.checksums:
        return VertexIds(mapped(entry.folder / "ids.npy"))
    ids = json.loads((entry.folder / "ids.json").read_bytes())
    return VertexIds(range(ids["start"], ids["stop"]) if isinstance(ids, dict) else ids)


def _stamps(files: list[Path]) -> list[tuple[int, int]]:
    return [(status.st_size, status.st_ctime_ns) for status in map(Path.stat, files)]
