"""Finding drivers: graphbench's own and third parties' by their entry points, users' by a table."""

import hashlib
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from inspect import isfunction
from pathlib import Path

from graphbench.algorithms.base import Algorithm
from graphbench.algorithms.pagerank import PageRank
from graphbench.driver.interface import Driver, Unavailable
from graphbench.driver.parameters import Parameter, Value
from graphbench.driver.process import ProcessDriver
from graphbench.driver.program import Program
from graphbench.driver.table import Table, read_tables
from graphbench.text import joined, listed

GROUP = "graphbench.drivers"
REFERENCE_GROUP = "graphbench.references"


@dataclass(frozen=True)
class Traits:
    """What can be known of a driver without its backend."""

    parameters: tuple[Parameter, ...] = ()
    file_format: str | None = None
    is_process: bool = False
    algorithms: tuple[str, ...] = Driver.algorithms
    can_be_paced: bool = False
    honours: tuple[str, ...] = ()
    lacks: Mapping[str, str] = field(default_factory=dict)

    def obstacle(self, algorithm: Algorithm) -> str:
        """Why the driver is not given this algorithm, if it is not."""
        if algorithm.name not in self.algorithms:
            return self.lacks.get(algorithm.name, f"it solves only {listed(self.algorithms)}")
        ignored = (key for key in algorithm.demands if key not in self.honours)
        return joined(
            *(self.lacks.get(key, f"it does not take {algorithm.name}'s {key}") for key in ignored)
        )


Origin = EntryPoint | Table


def origins(config: Path | None) -> dict[str, Origin]:
    """Where each driver comes from, by its name."""
    entries = {
        entry.name: entry for entry in sorted(entry_points(group=GROUP), key=lambda e: e.name)
    }
    return {**entries, **read_tables(config, taken=entries)}


@cache
def references(size: int) -> list[str]:
    """The drivers that offer to check a graph of this many vertices plus arcs, the best first."""
    ranks = {entry.name: entry.load()(size) for entry in entry_points(group=REFERENCE_GROUP)}
    return sorted((name for name in ranks if ranks[name] is not None), key=ranks.__getitem__)


def traits(origin: Origin) -> Traits:
    if isinstance(origin, Table):
        lacks = {key: f"its command does not pass {{{key}}}" for key in vars(PageRank())}
        declared = origin.algorithms, origin.uses("runs"), origin.honours, lacks
        return Traits(origin.parameters, Program.file_format, True, *declared)
    driver = _import(origin)
    return Traits(
        tuple(driver.parameters),
        driver.file_format,
        issubclass(driver, ProcessDriver),
        tuple(driver.algorithms),
        honours=tuple(driver.honours),
        lacks=dict(driver.lacks),
    )


def create(origin: Origin, params: Mapping[str, Value]) -> Driver:
    return Program(origin, params) if isinstance(origin, Table) else _import(origin)(params)


def adapter_digest(driver: Driver) -> str:
    """Of the code that calls the backend, so that times from two different calls never pool.

    That is the driver's module or package, its bases, and what it imports from beside it or
    from the algorithms' plain solutions.
    """
    classes = [each for each in type(driver).__mro__ if issubclass(each, Driver)]
    names = {each.__module__ for each in classes if each is not Driver}
    own = type(driver).__module__
    if (package := own.partition(".")[0]) != "graphbench":
        for each in vars(sys.modules[own]).values():
            homes = (f"{package}.", *["graphbench.algorithms."] * isfunction(each))
            if (name := str(getattr(each, "__module__", ""))).startswith(homes):
                names.add(name)
    digest = hashlib.sha256()
    for name in sorted(names):
        file = Path(getattr(sys.modules[name], "__file__", None) or "")
        for path in sorted(file.parent.glob("*.py")) if file.stem == "__init__" else [file]:
            digest.update(path.read_bytes() if path.is_file() else b"")
    return digest.hexdigest()[:8]


def _import(entry: EntryPoint) -> type[Driver]:
    """Only a worker does this, since an import can crash or hang."""
    try:
        driver = entry.load()
    except ImportError as error:
        remedy = "Install what it needs"
        if entry.dist and entry.name in (entry.dist.metadata.get_all("Provides-Extra") or ()):
            remedy = f"In {entry.dist.name}'s checkout, run pip install '.[{entry.name}]'"
        raise Unavailable(f"{error}. {remedy}") from error
    if not (isinstance(driver, type) and issubclass(driver, Driver)):
        raise Unavailable(f"{entry.value} is not a graphbench.driver.Driver. Fix its entry point")
    return driver
