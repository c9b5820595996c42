"""Working out which graphs `--graph` names, without reading, downloading or writing anything.

A spec stands for one graph that is not loaded yet. It is a `Path` (a file or an archive), a `str`
(a generator, such as `kron:16`), a `Dataset`, or an object that a Python caller passed. Any of
these may be wrapped in `WithOptions`. loader.py loads a spec.
"""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from scipy.sparse import issparse

from graphbench import schema
from graphbench.errors import InputError, did_you_mean
from graphbench.graph import in_memory
from graphbench.graph.check_graphs import CheckSpec
from graphbench.graph.file_names import without_compression
from graphbench.graph.generators import FAMILIES
from graphbench.graph.loading import LoadedGraph, parse_generator
from graphbench.graph.options import NO_OPTIONS, GraphOptions
from graphbench.inputs import datasets
from graphbench.text import split_commas, split_pairs, url_without_secrets
from graphbench_datasets import archives, catalog
from graphbench_datasets.catalog import Dataset

_OPTION_START = re.compile(r":(?=[A-Za-z]+=)")


@dataclass(frozen=True, eq=False)
class WithOptions:
    """A spec, and the options that say how to read it."""

    spec: object
    options: GraphOptions


def resolve(given: object) -> list[object]:
    """Return a spec for each graph that the user's text, path or object stands for."""
    if isinstance(given, str):
        return _resolve_text(given)
    if isinstance(given, os.PathLike):
        if not os.path.exists(given):
            raise InputError(f"there is no file {given}. Check the path.")
        return [Path(given)]
    if isinstance(given, WithOptions):
        # These options came as Python keywords. Options written after a name override them.
        return [
            spec if isinstance(spec, WithOptions) else WithOptions(spec, given.options)
            for spec in resolve(given.spec)
        ]
    return [given]


def _resolve_text(text: str) -> list[object]:
    path = os.path.expanduser(text)
    if os.path.isfile(path):
        return [Path(path)]
    if _is_list(text):
        return [spec for part in split_commas([text]) for spec in _resolve_text(part)]
    if name_and_options := split_options(text):
        name, options = name_and_options
        return [WithOptions(spec, options) for spec in _resolve_text(name)]
    if _is_generator(text):
        parse_generator(text)  # to report a mistake before any work starts
        return [text]
    if matches := datasets.find_unless_a_path(text):
        return list(matches)
    if os.path.exists(path):
        return [Path(path)]
    raise _unknown_graph(text)


def _is_list(text: str) -> bool:
    """Tell whether the text has commas that separate graphs. A URL or a file may have its own."""
    if "," not in text or "://" in text:
        return False
    name, *options = _OPTION_START.split(text)
    return not os.path.isfile(os.path.expanduser(name)) or "," in "".join(options)


def _is_generator(text: str) -> bool:
    return text.partition(":")[0] in FAMILIES or text.startswith(f"{CheckSpec.family}:")


def _unknown_graph(text: str) -> InputError:
    if re.search(r"[./]", text):
        return InputError(f"there is no file {text}. Check the path.")
    # Keep the scale in a suggestion, so that kron16 and korn:16 both lead to kron:16.
    _, colon, scale = re.sub(r"^([a-z]+)[-_ ]?(?=\d)", r"\1:", text).partition(":")
    known = [*catalog.names(), *(f"{family}{colon}{scale}" for family in FAMILIES)]
    return InputError(
        f"unknown graph {text!r}.{did_you_mean(text, known)} Name a file, a generator such as "
        "kron:16, or one of `graphbench datasets list`."
    )


def split_options(text: str, folder: Path = Path()) -> tuple[str, GraphOptions] | None:
    """Split `NAME:key=value...` into the name and its options, or return None if it has none.

    A file's own name may hold `:key=`, so the name is the longest start that is a file in
    `folder`. If there is no such file, it ends at the first option.
    """
    names = [text[: colon.start()] for colon in _OPTION_START.finditer(text)]
    if not names or _is_generator(text):
        return None
    files = [name for name in names if os.path.isfile(folder / os.path.expanduser(name))]
    name = files[-1] if files else names[0]
    with schema.at(text):
        _, pairs = split_pairs(text.removeprefix(name))
        return name, schema.from_pairs(GraphOptions, pairs, "graph option")


def without_options(spec: object) -> Any:
    return spec.spec if isinstance(spec, WithOptions) else spec


def options_of(spec: object) -> GraphOptions:
    return spec.options if isinstance(spec, WithOptions) else NO_OPTIONS


def name_of(spec: object) -> str:
    """Return the name that the graph will have in records and reports."""
    spec = without_options(spec)
    if isinstance(spec, LoadedGraph | Dataset):
        return spec.name
    if isinstance(spec, Path):
        if archives.is_konect(spec.name):
            return without_compression(spec).name.removeprefix("out.")
        return archives.stem(spec.name)
    if isinstance(spec, str):
        return spec
    if in_memory.is_frame(spec):
        return "frame"
    return "matrix" if issparse(spec) else str(getattr(spec, "name", "") or "graph")


def origin_of(spec: object) -> str | None:
    """Return the `--graph` text that finds this graph from any folder. An object has none."""
    if isinstance(spec, WithOptions):
        origin = origin_of(spec.spec)
        return f"{origin}{spec.options}" if origin else None
    if isinstance(spec, Dataset):
        return spec.key if spec.provider == "url" else spec.name
    if isinstance(spec, Path):
        return str(spec.absolute())
    return spec if isinstance(spec, str) else None


def names_of(spec: object) -> list[str]:
    """Return every name by which a suite may refer to this graph."""
    names = [name_of(spec), origin_of(spec) or ""]
    dataset = without_options(spec)
    if isinstance(dataset, Dataset):
        names += [dataset.key, *dataset.sets]
        if dataset.provider == "url" and dataset.url:
            names += [dataset.url, url_without_secrets(dataset.url)]
    return names


def without_secrets(spec: object) -> object:
    """Return a spec that is safe to store. It finds the graph once that is downloaded."""
    if isinstance(spec, WithOptions):
        return replace(spec, spec=without_secrets(spec.spec))
    return replace(spec, url=spec.public_url) if isinstance(spec, Dataset) else spec
