"""Finding, downloading and loading datasets. This joins graphbench_datasets to the core."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

from graphbench.errors import InputError, did_you_mean
from graphbench.graph import cache, file_names
from graphbench.graph.cleaning import DIRECTION_ASSUMED, require_room
from graphbench.graph.loading import LoadedGraph, forget_file, graphs_folder, load_file
from graphbench.graph.options import NO_OPTIONS, GraphOptions
from graphbench.observer import Observer
from graphbench.text import split_commas
from graphbench_datasets import DatasetError, archives, catalog, urls
from graphbench_datasets.catalog import Dataset
from graphbench_datasets.downloads import Downloads


def downloads() -> Downloads:
    return Downloads(cache.root() / cache.DOWNLOADS)


def find(name: str) -> list[Dataset]:
    """Return the datasets that a name, a set or a URL stands for. Nothing is written."""
    with _as_input_errors():
        return [_match_redacted_url(dataset) for dataset in catalog.find(name)]


def find_unless_a_path(name: str) -> list[Dataset]:
    """Like `find`, but take an unlisted `Group/Name` for a path if the folder `Group` exists."""
    return [
        dataset
        for dataset in find(name)
        if not (dataset.is_unlisted_matrix and Path(name).parent.is_dir())
    ]


def _match_redacted_url(dataset: Dataset) -> Dataset:
    """Replace a URL that has lost its query by the download from that address, if there is one."""
    if dataset.provider != "url" or not dataset.key.endswith(f"?{urls.REDACTED}"):
        return dataset
    by_contents = {
        entry["sha256"]: candidate
        for key, entry in downloads().recorded().items()
        if key.startswith(f"{dataset.key}#")
        for candidate in catalog.find(key)
        if downloads().file(candidate)
    }
    return by_contents.popitem()[1] if len(by_contents) == 1 else dataset


def require(arguments: Iterable[str]) -> list[Dataset]:
    """Like `find`, for several comma-separated names. An unknown name is an error."""
    datasets = []
    for argument in arguments:
        for name in [argument] if "://" in argument else split_commas([argument]):
            if not (matches := find(name)):
                raise InputError(
                    f"unknown dataset {name!r}.{did_you_mean(name, catalog.names())} Name one of "
                    "`graphbench datasets list`, a SuiteSparse Group/Name or a URL."
                )
            datasets += matches
    return list(dict.fromkeys(datasets))


def describe(datasets: list[Dataset] | None) -> list[dict[str, Any]]:
    """Return facts about the datasets. None means the catalog, and all else that is downloaded."""
    with _as_input_errors():
        downloads().redact_old_entries()
        recorded = downloads().recorded()
        if datasets is None:
            known = [dataset for key in recorded for dataset in catalog.find(key)]
            downloaded = filter(downloads().file, known)
            datasets = list(dict.fromkeys([*catalog.datasets(), *downloaded]))
    return [
        {
            **asdict(dataset),
            "name": dataset.key if dataset.provider == "url" else dataset.name,
            "url": dataset.public_url,
            "here": dataset.url is None or downloads().file(dataset) is not None,
            "sha256": recorded.get(dataset.key, {}).get("sha256"),
        }
        for dataset in datasets
    ]


def download(dataset: Dataset, observer: Observer, options: GraphOptions = NO_OPTIONS) -> Path:
    """Return the dataset's graph file, and download it first if it is not here yet."""
    progress = partial(observer.downloading, dataset.name)
    with _as_input_errors():
        return downloads().obtain(dataset, progress, partial(_check, dataset, options, observer))


def file_of(dataset: Dataset, observer: Observer, options: GraphOptions = NO_OPTIONS) -> Path:
    """Like `download`, for a name that may be a mistyped path. No host must learn such a path."""
    if dataset.is_unlisted_matrix and not downloads().file(dataset):
        advice = (
            "Check the path. If it is a SuiteSparse matrix, run: "
            f"graphbench datasets download {shlex.quote(dataset.key)}"
        )
        with _as_input_errors():
            try:
                is_listed = downloads().is_in_suitesparse(dataset)
            except DatasetError as error:
                raise InputError(
                    f"there is no file {dataset.key}, and SuiteSparse's index cannot be read: "
                    f"{error} {advice}"
                ) from error
        if not is_listed:
            raise InputError(
                f"there is no file {dataset.key}, nor is it in SuiteSparse's index. {advice}"
            )
    return download(dataset, observer, options)


def import_archive(dataset: Dataset, archive: Path, observer: Observer) -> Path:
    with _as_input_errors():
        return downloads().add(dataset, archive, partial(_check, dataset, NO_OPTIONS, observer))


def remove(dataset: Dataset, *, forget: bool) -> bool:
    with _as_input_errors():
        downloads().redact_old_entries()
        if file := downloads().file(dataset):
            with suppress(InputError):  # a damaged dataset has to be removable
                forget_file(file)
        return downloads().remove(dataset, forget=forget)


def load(
    dataset: Dataset, undirected: bool, options: GraphOptions, observer: Observer
) -> LoadedGraph:
    if dataset.vertices and dataset.entries and not downloads().file(dataset):
        require_room(  # before a long download, not after it
            dataset.name,
            dataset.vertices,
            dataset.entries,
            directed=bool(dataset.directed),
            weighted=bool(dataset.weighted),
        )
    file = file_of(dataset, observer, options)
    observer.starting(f"reading {dataset.name}")
    return _load(dataset, file, undirected, options)


def unpack(archive: Path) -> Path:
    """Unpack a user's archive into the cache, and return the graph file that it holds."""
    with _as_input_errors():
        try:
            identity = cache.key("unpacked", archive.name, cache.checksum(archive))
        except OSError as error:
            raise InputError(f"cannot read {archive}: {error.strerror}.") from error
        fill = partial(archives.unpack, archive, archives.Contents(archives.stem(archive.name)))
        entry = cache.obtain(graphs_folder() / identity, fill)
        return archives.graph_file(entry.folder / name for name in entry.checksums)


def _load(dataset: Dataset, file: Path, undirected: bool, options: GraphOptions) -> LoadedGraph:
    # An edge list does not say whether it is directed; the catalog does.
    undirected |= dataset.directed is False and not file_names.is_self_describing(file)
    loaded = load_file(file, dataset.name, undirected=undirected, options=options)
    if dataset.url is None:  # graphbench wrote this file itself, so reading it decided nothing
        return replace(loaded, notes=())
    if dataset.directed:
        return replace(loaded, notes=tuple(n for n in loaded.notes if n != DIRECTION_ASSUMED))
    return loaded


def _check(dataset: Dataset, options: GraphOptions, observer: Observer, file: Path) -> None:
    from graphbench.inputs import download_checks  # it imports Arrow, which is slow

    download_checks.check(dataset, file, partial(_load, dataset, file, False, options), observer)


@contextmanager
def _as_input_errors() -> Iterator[None]:
    try:
        with cache.writing():
            yield
    except DatasetError as error:
        raise InputError(str(error)) from error
