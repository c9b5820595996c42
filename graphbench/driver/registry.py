"""Finding drivers: graphbench's own and third parties' by their entry points, users' by a table."""

import hashlib
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path

from graphbench.driver.interface import Driver, Unavailable
from graphbench.driver.parameters import Parameter, Value
from graphbench.driver.process import ProcessDriver
from graphbench.driver.program import Program
from graphbench.driver.table import Table, read_tables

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
        return Traits(
            origin.parameters, Program.file_format, True, origin.algorithms, origin.uses("runs")
        )
    driver = _import(origin)
    return Traits(
        tuple(driver.parameters),
        driver.file_format,
        issubclass(driver, ProcessDriver),
        tuple(driver.algorithms),
    )


def create(origin: Origin, params: Mapping[str, Value]) -> Driver:
    return Program(origin, params) if isinstance(origin, Table) else _import(origin)(params)


def adapter_digest(driver: Driver) -> str:
    """Of the code that calls the backend, so that times from two different calls never pool.

    That is the driver's module or package, its bases, and what it imports from beside it.
    """
    classes = [each for each in type(driver).__mro__ if issubclass(each, Driver)]
    names = {each.__module__ for each in classes if each is not Driver}
    own = type(driver).__module__
    if (package := own.partition(".")[0]) != "graphbench":
        used = (getattr(each, "__module__", None) for each in vars(sys.modules[own]).values())
        names |= {name for name in used if str(name).startswith(f"{package}.") and name}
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
