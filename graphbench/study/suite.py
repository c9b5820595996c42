"""A suite: a whole study in one TOML file. docs/suites.md describes its keys."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from graphbench import toml
from graphbench.driver import registry
from graphbench.driver.parameters import Setting
from graphbench.driver.table import DEFAULT_PATH
from graphbench.errors import InputError, did_you_mean, unknown
from graphbench.graph.stored import WEIGHT_MODES
from graphbench.run import graphs
from graphbench.run.exclusions import Exclusion
from graphbench.run.outline import graphs_of
from graphbench.run.plan import Plan
from graphbench.study import values
from graphbench.study.excluding import exclusion_readers
from graphbench.study.slurm.request import Request
from graphbench.study.values import at, mapping, several, text, whole

_SHIPPED = Path(__file__).parent / "suites"
# Setting one of these undoes the others, as set further out.
_WAYS_TO_CHOOSE_SOURCES = ("source_ids", "sources", "has_published_sources")


@dataclass(frozen=True)
class Suite:
    plans: Sequence[Plan]
    request: Request = field(default_factory=Request)


def locate(name: str) -> Path:
    """The user's file, or one of the suites that come with graphbench."""
    shipped = {path.stem: path for path in sorted(_SHIPPED.glob("*.toml"))}
    if os.path.isfile(name):
        return Path(name)
    if name in shipped:
        return shipped[name]
    raise InputError(
        f"there is no suite {name}.{did_you_mean(name, shipped)} Give a TOML file or one of "
        f"{', '.join(shipped)}; a graph goes after --graph."
    )


def read(path: Path, options: Mapping[str, Any], command: str | None = None) -> Suite:
    """The suite's plans. `options` are fields of a Plan, and override the file's."""
    if path.suffix.lower() != ".toml":
        raise InputError(f"{path} is no suite, by its name. A graph goes after --graph.")
    document, folder = toml.read(path), path.absolute().parent
    if not document:
        raise InputError(f'{path} is empty. Say what to run, such as graphs = ["kron:16"].')
    readers = _part_readers(folder)
    tables: dict[str, values.Reader] = {
        "part": _tables,
        "exclude": _tables,
        "slurm": Request.read,
        "versions": mapping(mapping(text)),
    }
    with at(str(path)):
        common = values.table(document, readers | tables | {"baseline": text})
        parts, excludes = common.pop("part", [{}]), common.pop("exclude", [])
        request = common.pop("slurm", Request())
        if (beside := folder / DEFAULT_PATH).exists() and beside != path.absolute():
            common.setdefault("config", beside)
        if "config" in options:
            common["config"] = options["config"]
        common, plans = _as_plan_fields(common), []
        for number, part in enumerate(parts, 1):
            with at(f"[[part]] {number}") if "part" in document else nullcontext():
                plans += _plans(_overlaid(common, _as_plan_fields(values.table(part, readers))))
        exclusions, readers = [], exclusion_readers(plans, folder) if excludes else {}
        for number, fields in enumerate(excludes, 1):
            with at(f"[[exclude]] {number}"):
                if not (found := values.table(fields, readers)):
                    raise InputError(f"it is empty. Give it some of {', '.join(readers)}.")
                exclusions.append(Exclusion(**found))
    if "drivers" in options:
        options = {"baseline": None, **options}
    if "graphs" in options:
        options = {**options, "fingerprint": None}
    whole_suite: dict[str, Any] = {"exclusions": exclusions, "suite_command": command}
    return Suite([Plan(**_overlaid(vars(plan), options) | whole_suite) for plan in plans], request)


def _part_readers(folder: Path) -> dict[str, values.Reader]:
    return {
        "drivers": several(values.settings),
        "algorithms": several(values.algorithm),
        "graphs": several(partial(_graph, folder)),
        "threads": several(whole(1)),
        "sources": lambda value: (
            values.one_of("published")(value) if isinstance(value, str) else _count(value)
        ),
        "source": several(values.vertex),
        "warmup": whole(0),
        "runs": whole(1),
        "rounds": whole(1),
        "seed": whole(0, 2**63 - 1),
        "timeout": values.seconds,
        "memory_limit": values.size,
        "device": whole(0),
        "weights": values.one_of(*WEIGHT_MODES),
        "undirected": values.truth,
        "reference": text,
        "label": text,
        "config": lambda value: folder / Path(text(value)).expanduser(),
        "fingerprint": text,
    }


def _count(value: object) -> int:
    if isinstance(value, list):
        raise InputError("it takes a count. To name vertices, write source = [1, 2].")
    return whole(1)(value)


def _graph(folder: Path, value: object) -> str | Path:
    """A file is looked for beside the suite."""
    beside = folder / os.path.expanduser(name := text(value))
    graph = beside if os.path.isfile(beside) else name
    graphs.identify(graph)
    return graph


def _tables(value: object) -> list[Any]:
    if not (isinstance(value, list) and value):
        raise InputError("its heading takes double brackets, as in [[part]] and [[exclude]].")
    return value


def _as_plan_fields(fields: dict[str, Any]) -> dict[str, Any]:
    if "source" in fields:
        if "sources" in fields:
            raise InputError("source names vertices and sources draws them. Use one of the two.")
        fields["source_ids"] = fields.pop("source")
    if fields.get("sources") == "published":
        fields["has_published_sources"] = bool(fields.pop("sources"))
    if "drivers" in fields:
        fields["drivers"] = [setting for grid in fields["drivers"] for setting in grid]
    return fields


def _overlaid(outer: Mapping[str, Any], inner: Mapping[str, Any]) -> dict[str, Any]:
    undone = _WAYS_TO_CHOOSE_SOURCES if inner.keys() & _WAYS_TO_CHOOSE_SOURCES else ()
    return {key: value for key, value in outer.items() if key not in undone} | dict(inner)


def _plans(fields: dict[str, Any]) -> list[Plan]:
    """One for each thread count."""
    counts = fields.pop("threads", [None])
    plan = Plan(**fields)
    with at("config"):
        origins = registry.origins(plan.config)
    named = {"drivers": plan.settings, "reference": [Setting.parse(plan.reference or "")]}
    for key in fields.keys() & named.keys():
        if strays := {setting.driver for setting in named[key]} - origins.keys():
            raise InputError(f"{key}: {unknown('driver', min(strays), origins)}")
    if plan.fingerprint and len(graphs_of(plan)) != 1:
        raise InputError("fingerprint: it pins one graph. Give each graph a [[part]] of its own.")
    return [replace(plan, threads=count) for count in dict.fromkeys(counts)]
