"""Finding drivers: graphbench's own and third parties' by their entry points, users' by a table."""

import re
from functools import cache
from importlib.metadata import Distribution, EntryPoint, entry_points
from pathlib import Path
from typing import Any

from graphbench.algorithms.own import Own
from graphbench.systems.driver_origin import Origin
from graphbench.systems.python_class import PythonClass
from graphbench.systems.toml_tables import read_tables

GROUP = "graphbench.drivers"
REFERENCE_GROUP = "graphbench.references"
OWN_CODE_GROUP = "graphbench.own_code"


def origins(config: Path | None, problems: tuple[Own, ...] = ()) -> dict[str, Origin]:
    """Where each driver comes from, by its name. `problems` are those from the Python API."""
    entries = sorted(entry_points(group=GROUP), key=lambda entry: entry.name)
    installed = {entry.name: _installed(entry) for entry in entries}
    return {**installed, **read_tables(config, installed, problems)}


def references(size: int) -> list[str]:
    """The drivers that offer to check a graph of this many vertices plus arcs, the best first."""
    ranks = {name: rank_at(size) for name, rank_at in _offers().items()}
    return sorted((name for name in ranks if ranks[name] is not None), key=ranks.__getitem__)


@cache
def _offers() -> dict[str, Any]:
    """Each reference's function from a size to its rank. Finding them reads every package."""
    return {entry.name: entry.load() for entry in entry_points(group=REFERENCE_GROUP)}


@cache
def own_code() -> set[str]:
    """The drivers whose system is graphbench's own code. None of them is imported."""
    return entry_points(group=OWN_CODE_GROUP).names


def _installed(entry: EntryPoint) -> PythonClass:
    """The backend's package is the requirement, or that of the extra, with the driver's name."""
    package, remedy = "", PythonClass.remedy
    plugin, requirements = _name_and_requirements(entry.dist)
    for requirement in reversed(requirements):
        name = re.split(r"[^\w.-]", requirement)[0]
        if re.search(rf"extra == .{re.escape(entry.name)}.$", requirement):
            package = name
            remedy = f"In {plugin}'s checkout, run pip install '.[{entry.name}]'"
        elif name == entry.name:
            package = name
    return PythonClass(
        target=f"{entry.module}:{entry.attr}",
        package=package,
        remedy=remedy,
        is_installed=True,
        family=entry.name,
    )


@cache  # each look parses the whole of the metadata, and many drivers share a distribution
def _name_and_requirements(distribution: Distribution | None) -> tuple[str, list[str]]:
    return (distribution.name, distribution.requires or []) if distribution else ("", [])
