"""The datasets that have a name, and the sets of them. The facts are in catalog.csv."""

from __future__ import annotations

import csv
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import PurePosixPath
from urllib.parse import unquote, urlsplit

from graphbench_datasets import DatasetError, archives, urls

# A dataset belongs to the first of these sets whose limit is above its number of entries.
_SIZES = {"small": 1_000_000, "medium": 100_000_000, "large": float("inf")}
_LONGEST_NAME = 200
_SUITESPARSE = "https://sparse.tamu.edu/MM/{}.tar.gz"
_GROUP_AND_NAME = re.compile(r"[\w-]*[A-Z][\w-]*/[\w-]+", re.ASCII)  # every group has a capital


@dataclass(frozen=True)
class Dataset:
    key: str
    """Never ambiguous: SuiteSparse's Group/Name, provider:name, or a URL without its secrets."""
    name: str
    """The shortest name that means this dataset alone."""
    provider: str
    url: str | None
    """As it was given, with any secrets. It is for downloading, and must never be stored."""
    vertices: int | None = None
    entries: int | None = None
    """How many edges the file lists, before cleaning."""
    directed: bool | None = None
    weighted: bool | None = None
    kind: str = ""
    sets: tuple[str, ...] = ()

    @property
    def public_url(self) -> str | None:
        """The address without any secrets, which may be shown and stored."""
        return self.key if self.provider == "url" else self.url

    @property
    def is_unlisted_matrix(self) -> bool:
        """Whether it is not in the catalog, and only looks like a SuiteSparse Group/Name."""
        return self.provider == "suitesparse" and self not in datasets()

    @property
    def file_name(self) -> str:
        """What the download is called."""
        name = PurePosixPath(unquote(urlsplit(self.url or "").path)).name
        return re.sub(r"[^\w.+-]", "_", name).lstrip(".")[-100:] or "graph"

    @property
    def contents(self) -> archives.Contents:
        return archives.Contents(archives.stem(self.file_name), self.provider == "suitesparse")


@cache
def datasets() -> tuple[Dataset, ...]:
    text = files(__package__).joinpath("catalog.csv").read_text(encoding="utf-8")
    rows = list(csv.DictReader(text.splitlines()))
    rows_per_name = Counter(row["name"] for row in rows)
    return tuple(_from_row(row, is_unique=rows_per_name[row["name"]] == 1) for row in rows)


def sets() -> list[str]:
    by_origin = {name for dataset in datasets() for name in dataset.sets} - _SIZES.keys()
    return [*_SIZES, *sorted(by_origin)]


def names() -> list[str]:
    return [*(dataset.name for dataset in datasets()), *sets()]


def find(name: str) -> list[Dataset]:
    """Return the dataset with this name, Group/Name or URL, or a set's datasets, or none."""
    if name in sets():
        return [dataset for dataset in datasets() if name in dataset.sets]
    if re.match(r"https?://", name):
        return [_from_url(name)]
    if exact := [dataset for dataset in datasets() if name in (dataset.key, dataset.name)]:
        return exact
    if copies := [other.key for other in datasets() if re.split("[:/]", other.key)[1] == name]:
        raise DatasetError(
            f"several providers have a {name}, and their copies may differ. "
            f"Choose one: {' or '.join(copies)}."
        )
    if len(name) < _LONGEST_NAME and _GROUP_AND_NAME.fullmatch(name):
        return [Dataset(name, name, "suitesparse", _SUITESPARSE.format(name))]
    return []


def _from_url(url: str) -> Dataset:
    try:
        parts = urlsplit(url)
        _ = parts.port  # this raises if a password with a / in it was taken for the host
    except ValueError as error:
        raise DatasetError(
            f"{url} is not a valid address: {error}. Percent-encode any / ? or # in a password."
        ) from error
    name = archives.stem(PurePosixPath(unquote(parts.path)).name)
    return Dataset(urls.key(url), name or urls.public(url), "url", url)


def _from_row(row: dict[str, str], *, is_unique: bool) -> Dataset:
    name, entries = row["name"], int(row["entries"]) if row["entries"] else None
    key = f"{row['group']}/{name}" if row["group"] else f"{row['provider']}:{name}"
    size = [size for size, limit in _SIZES.items() if entries and entries < limit][:1]
    truth = {"true": True, "false": False, "": None}
    return Dataset(
        key=key,
        name=name if is_unique else key,
        provider=row["provider"],
        url=row["url"] or None,
        vertices=int(row["vertices"]) if row["vertices"] else None,
        entries=entries,
        directed=truth[row["directed"]],
        weighted=truth[row["weighted"]],
        kind=row["kind"],
        sets=(*size, *row["sets"].split()),
    )
