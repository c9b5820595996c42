"""Finding drivers, graphbench's own and third parties' alike, by their entry points."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points

from graphbench.driver.interface import Driver, Unavailable
from graphbench.errors import unknown

GROUP = "graphbench.drivers"


def installed() -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in sorted(entry_points(group=GROUP), key=lambda e: e.name)}


def require(name: str) -> EntryPoint:
    drivers = installed()
    if name not in drivers:
        raise unknown("driver", name, drivers)
    return drivers[name]


@cache
def load(name: str) -> type[Driver]:
    """Import a driver. Only a worker does this, since an import can crash or hang."""
    entry = require(name)
    try:
        driver = entry.load()
    except ImportError as error:
        raise Unavailable(
            f"cannot import {entry.module}: {error}. Install what it needs"
        ) from error
    if not (isinstance(driver, type) and issubclass(driver, Driver)):
        raise Unavailable(f"{entry.value} is not a graphbench.driver.Driver. Fix its entry point")
    return driver
