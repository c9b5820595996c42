"""From the names of drivers to Systems: build or install each, then probe it in a worker, once."""

from __future__ import annotations

import re
import shutil
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import distributions
from importlib.util import find_spec
from pathlib import Path
from typing import Protocol, Self

from graphbench import cores
from graphbench.algorithms.own import Own
from graphbench.driver import Failure, Unavailable
from graphbench.driver.parameters import Setting
from graphbench.errors import InputError, unknown
from graphbench.graph.cache import root as cache_root
from graphbench.observer import Observer
from graphbench.status import Reason
from graphbench.systems import code_loaded_late, registry, virtualenvs
from graphbench.systems.driver_origin import Origin
from graphbench.systems.git_revisions import Repository
from graphbench.systems.python_class import PythonClass
from graphbench.systems.system import System, probe_all
from graphbench.worker import supervisor
from graphbench.worker.limits import Resources
from graphbench.worker.servers import Servers

_PROBED_AT_ONCE = 8


class DriverOptions(Protocol):
    """The options of a plan that decide which drivers there are, and where they run."""

    @property
    def config(self) -> Path | None: ...
    @property
    def device(self) -> int | None: ...
    @property
    def classes(self) -> Mapping[str, Origin]: ...
    @property
    def problems(self) -> tuple[Own, ...]: ...


class Systems:
    """Builds, installs and probes whatever driver is named."""

    def __init__(self, observer: Observer | None = None) -> None:
        self.servers = Servers()
        self.repository = cache(Repository)  # by source
        self._observer = observer or Observer()
        self._declared = cache(registry.origins)  # by config file
        self._known: dict[object, dict[str, System]] = defaultdict(dict)  # by config and GPU

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.servers.close()

    def origins(self, plan: DriverOptions) -> Mapping[str, Origin]:
        declared = self._declared(plan.config, plan.problems)
        if clashes := declared.keys() & plan.classes.keys():
            raise InputError(f"another driver is called {min(clashes)}. Rename the class.")
        return {**declared, **plan.classes}

    def installed(self, plan: DriverOptions) -> list[System]:
        """The drivers that run when none is named. One whose library is absent is not probed."""
        origins = {
            name: origin for name, origin in self.origins(plan).items() if origin.is_installed
        }
        absent = {
            name: System(Setting(name), origin, obstacle=f"{origin.package} is not installed")
            for name, origin in origins.items()
            if isinstance(origin, PythonClass) and _is_absent(name, origin.package)
        }
        probed = iter(self.named(plan, [name for name in origins if name not in absent]))
        return [absent.get(name) or next(probed) for name in origins]

    def declared(self, plan: DriverOptions, setting: Setting) -> Origin:
        """The origin as its table or entry point declares it, before any @VERSION is applied."""
        origins = self.origins(plan)
        if setting.unversioned in origins:
            return origins[setting.unversioned]
        if "=" in setting.driver:
            raise InputError(f"{setting} is a parameter. Write DRIVER:a=1:b=2, with colons.")
        raise InputError(
            f"{unknown('driver', setting.unversioned, origins)} Your own have their tables in "
            "graphbench.toml in this folder, or in the file that --config names."
        )

    def named(self, plan: DriverOptions, names: Iterable[str | Setting]) -> list[System]:
        """A system for each `NAME[@VERSION][:key=value...]`, by the plan's config and device."""
        known = self._known[plan.config, plan.device]
        settings = [Setting.parse(name) if isinstance(name, str) else name for name in names]
        new_by_driver: dict[str, dict[str, Setting]] = defaultdict(dict)
        for setting in settings:
            self.declared(plan, setting)  # refuse a mistyped name before anything is built
            if str(setting) not in known:
                new_by_driver[setting.driver][str(setting)] = setting

        ready = []
        for group in new_by_driver.values():
            first = next(iter(group.values()))
            origin = self.declared(plan, first)
            try:
                ready.append((self._at_version(origin, first), group))
            except Unavailable as failure:
                if failure.log:  # pip ends with general advice, and gives the cause further up
                    self._observer.raised(f"The build of {first.driver} failed:\n{failure.log}")
                known |= _unavailable(origin, group, failure)
        for start in range(0, len(ready), _PROBED_AT_ONCE):
            known |= self._probe(plan, ready[start : start + _PROBED_AT_ONCE])
        return [known[str(setting)] for setting in settings]

    def _probe(
        self, plan: DriverOptions, drivers: list[tuple[Origin, dict[str, Setting]]]
    ) -> dict[str, System]:
        """Probe each driver's settings, which come by name, in a worker for that driver."""
        notes = cache_root() / code_loaded_late.FOLDER
        resources = Resources(cores.usable(), plan.device)
        systems: dict[str, System] = {}
        with ExitStack() as workers:
            waits = []
            for origin, settings in drivers:
                worker = supervisor.Worker(self.servers, resources, origin)
                workers.callback(worker.close)
                probe = partial(probe_all, origin, list(settings.values()), notes)
                waits.append(worker.describe(origin, probe, len(settings)))
            for (origin, settings), wait in zip(drivers, waits, strict=True):
                try:
                    for name, system in zip(settings, wait(), strict=True):
                        systems[name] = replace(system, obstacle=origin.redact(system.obstacle))
                except Failure as failure:
                    systems |= _unavailable(origin, settings, failure)
        return systems

    def restore(self, plan: DriverOptions, system: System) -> None:
        """Build or install a system again, at the same commit, after the cache has lost it."""
        origin, setting = self.declared(plan, system.setting), system.setting
        if system.origin.commit:
            setting = Setting(f"{setting.unversioned}@{system.origin.commit}")
        self._at_version(origin, setting)

    def _at_version(self, origin: Origin, setting: Setting) -> Origin:
        require_obtainable(origin, setting)
        version = setting.version
        if origin.source:
            repository = self.repository(origin.source)
            commit = repository.resolve(version or "HEAD")
            if version in ("", "HEAD") and repository.has_changes:
                self._observer.once(f"{setting.driver} is built without your uncommitted changes.")
            announce = partial(self._observer.starting, f"building {setting.driver}")
            return repository.built(origin, commit, announce)
        if version and isinstance(origin, PythonClass):
            announce = partial(self._observer.starting, f"installing {setting.driver}")
            return virtualenvs.at_release(origin, version, announce)
        return origin


def require_obtainable(origin: Origin, setting: Setting) -> None:
    """Raise if it is plain, without running anything, that this version cannot be had."""
    name, version, python = setting.unversioned, setting.version, origin.python.executable
    if python and not shutil.which(python):
        raise Unavailable(f"there is no Python at {python}. Correct python in its table")
    if "@" in setting.driver and not version:
        raise InputError(f"{setting.driver} lacks its version. Add one, or drop the @.")
    if origin.source or not version:
        return
    if not (isinstance(origin, PythonClass) and origin.package):
        raise InputError(
            f"graphbench cannot get {name} at {version}. For a git revision, give it a table with "
            "repository and build; for an environment of your own, one with driver and python."
        )
    if not re.fullmatch(r"v?\d[\w.!+]*", version):
        raise InputError(f"{version!r} is not a release. Write it like {origin.family}@3.3.")


def _unavailable(
    origin: Origin, settings: Mapping[str, Setting], failure: Failure
) -> dict[str, System]:
    reason = failure.reason if isinstance(failure, Unavailable) else Reason.NOT_INSTALLED
    return {
        name: System(setting, origin, obstacle=str(failure), reason=reason)
        for name, setting in settings.items()
    }


def _is_absent(module: str, package: str) -> bool:
    if not package or any(distributions(name=package)):
        return False
    return "." in module or not find_spec(module)
