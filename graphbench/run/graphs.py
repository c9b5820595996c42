"""What `--graph` may be: a file, an archive, a generator, a dataset, a set, or an object."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from scipy.sparse import issparse

from graphbench.errors import InputError, did_you_mean
from graphbench.graph import in_memory
from graphbench.graph.generators import FAMILIES
from graphbench.graph.loading import LoadedGraph, load_file, load_generated, load_raw
from graphbench.graph.readers.lines import without_compression
from graphbench.run import datasets
from graphbench.run.observer import Observer
from graphbench.text import counted, split_commas
from graphbench_datasets import archives, catalog


def load_all(specs: Iterable[object], undirected: bool, observer: Observer) -> list[LoadedGraph]:
    """Load each graph once, under a name of its own. A mistyped one fails before any download."""
    sources = [source for spec in specs for source in identify(spec)]
    if not sources:
        raise InputError("--graph is empty. Name a file, a dataset or a generator.")
    loaded = {}
    for source in sources:
        graph = load(source, undirected, observer)
        loaded[graph.name, graph.stored.fingerprint] = graph
    namesakes = Counter(name for name, _ in loaded)
    graphs = [
        replace(graph, name=f"{name}#{fingerprint[:6]}") if namesakes[name] > 1 else graph
        for (name, fingerprint), graph in loaded.items()
    ]
    for graph in graphs:
        for remark in remarks(graph):
            observer.note(f"{graph.name}: {remark}.")
    return graphs


def remarks(loaded: LoadedGraph) -> list[str]:
    """What reading and cleaning changed."""
    counts = {"self-loop": loaded.cleaning.self_loops, "duplicate": loaded.cleaning.duplicates}
    dropped = " and ".join(counted(count, kind) for kind, count in counts.items() if count)
    return [*loaded.notes, *([f"cleaning dropped {dropped}"] if dropped else [])]


def identify(spec: object) -> list[object]:
    """Paths, generator specs, datasets and objects, from whatever the user gave."""
    if isinstance(spec, os.PathLike):
        if not os.path.exists(spec):
            raise InputError(f"there is no file {spec}. Check the path.")
        return [Path(spec)]
    if not isinstance(spec, str):
        return [spec]
    path = os.path.expanduser(spec)
    if os.path.isfile(path):
        return [Path(path)]
    if "," in spec and "://" not in spec:
        return [source for part in split_commas([spec]) for source in identify(part)]
    if spec.partition(":")[0] in FAMILIES:
        return [spec]
    if found := datasets.find(spec):
        return [*found]
    if os.path.exists(path):
        return [Path(path)]
    if re.search(r"[./]", spec):
        raise InputError(f"there is no file {spec}. Check the path.")
    _, colon, rest = spec.partition(":")
    known = [*catalog.names(), *(f"{each}{colon}{rest}" for each in FAMILIES)]
    raise InputError(
        f"unknown graph {spec!r}.{did_you_mean(spec, known)} Name a file, a generator such as "
        "kron:16, or one of `graphbench datasets list`."
    )


def load(source: Any, undirected: bool, observer: Observer) -> LoadedGraph:
    if isinstance(source, LoadedGraph):
        return source
    if isinstance(source, catalog.Dataset):
        return datasets.load(source, undirected, observer)
    if isinstance(source, str):
        observer.starting(f"generating {source}")
        return load_generated(source)
    if isinstance(source, Path):
        observer.starting(f"reading {source}")
        if archives.is_archive(source.name):
            name = archives.stem(source.name)
            return load_file(datasets.unpack(source), name, undirected=undirected)
        return load_file(source, without_compression(source).stem, undirected=undirected)
    if issparse(source):
        return load_raw(in_memory.from_scipy(source), "matrix", undirected=undirected)
    if hasattr(source, "is_directed") and hasattr(source, "is_multigraph"):
        name = str(source.name or "graph")
        return load_raw(in_memory.from_networkx(source), name, undirected=undirected)
    raise InputError(
        f"a {type(source).__name__} is not a graph that graphbench takes. Pass a path, a name, "
        "a SciPy sparse matrix or a NetworkX graph."
    )
