"""A system under test: a setting that has been probed on this machine."""

from __future__ import annotations

import platform
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from graphbench import failures
from graphbench.driver import Backend, Driver, Failure, Unavailable, Unsupported
from graphbench.driver.parameters import Setting
from graphbench.status import Reason
from graphbench.systems import code_hashes
from graphbench.systems.code_loaded_late import LateLoads, LoadWatcher
from graphbench.systems.driver_origin import Origin, Traits
from graphbench.systems.python_class import PythonClass
from graphbench.text import joined, listed
from graphbench.version import VERSION
from graphbench.worker.requests import RequestHook

if TYPE_CHECKING:  # a worker imports this module, and may lack what the algorithms need
    from graphbench.algorithms.base import Algorithm


@dataclass(frozen=True)
class System:
    setting: Setting
    origin: Origin
    traits: Traits = field(default_factory=Traits)
    backend: Backend | None = None
    obstacle: str = ""  # why there is no backend, and how to get it
    reason: Reason = Reason.NOT_INSTALLED  # for that obstacle
    late_loads: LateLoads | None = None

    @classmethod
    def probed(cls, origin: Origin, setting: Setting) -> System:
        """Ask the driver about its backend. That can crash or hang, so it is done in a worker."""
        try:
            traits = replace(origin.traits(), names=(setting.unversioned, origin.family))
        except Exception as error:
            return cls(setting, origin, obstacle=str(failures.from_exception(error)))
        # A table's defaults can be edited, so its records have to spell them out.
        setting = setting.typed(
            traits.parameters, with_defaults=not isinstance(origin, PythonClass)
        )
        try:
            driver = origin.create(setting.params)
            backend = driver.probe()
            if not isinstance(backend, Backend):
                raise Unavailable(f"its probe gave {backend!r}. Return Backend(version)")
        except Exception as error:
            if isinstance(error, OSError) and (fault := failures.own_fault(error)):
                raise fault from error
            return cls(setting, origin, traits, obstacle=str(failures.from_exception(error)))
        libraries = {**backend.libraries, "adapter": origin.adapter_digest(driver)}
        if origin.commit:
            libraries["commit"] = origin.commit
        if origin.python.executable:
            libraries["python"] = platform.python_version()
        return cls(setting, origin, traits, replace(backend, libraries=libraries))

    def with_loaded_code(
        self, notes: Path, fingerprints: Callable[[frozenset[str]], Sequence[str]]
    ) -> System:
        """Make what the driver loads part of its version. `notes` is the folder of late loads."""
        origin, backend = self.origin, self.backend
        if not backend:
            return self
        try:
            files = origin.loaded_files(self.setting.params)
        except Unavailable as failure:
            return replace(self, backend=None, obstacle=str(failure), reason=failure.reason)
        hashes = list(fingerprints(frozenset(files)))
        identity = [origin.location, backend.version, *backend.libraries.items(), *hashes]
        own_files = frozenset(filter(code_hashes.is_users_own, files))
        late_loads = LateLoads(notes / code_hashes.digest(identity)[:24], own_files)
        hashes += late_loads.changes()
        if hashes:
            backend = origin.with_code_hash(backend, code_hashes.digest(hashes)[:8])
        return replace(self, backend=backend, late_loads=late_loads)

    def create_driver(self) -> Driver:
        return self.origin.create(self.setting.params)

    def watch_loads(self, driver: Driver, *, is_only_driver: bool) -> RequestHook:
        """A hook for the worker's requests, which notes the code that the driver loads late."""
        if not self.late_loads:
            return nullcontext
        # Our own drivers import by name, which the probe has seen. And in a worker that has run
        # another driver, that one's modules would be taken for this one's.
        is_users_python = isinstance(self.origin, PythonClass) and not self.origin.is_builtin
        in_worker_too = is_users_python and is_only_driver
        return LoadWatcher(driver, self.late_loads, in_worker_too=in_worker_too).during

    @property
    def name(self) -> str:
        return str(self.setting)

    @property
    def is_untried(self) -> bool:
        """Whether it was not probed, because that would run code that a table or suite names."""
        return not (self.backend or self.obstacle)

    @property
    def family(self) -> str:
        """The driver that it is a version of. No member of a family is another's reference."""
        return self.origin.family or self.setting.unversioned

    @property
    def libraries(self) -> dict[str, str]:
        """The versions of everything that its speed depends on, except the backend itself."""
        theirs = self.backend.libraries if self.backend else {}
        return {"graphbench": VERSION, "python": platform.python_version(), **theirs}

    @property
    def caveat(self) -> str:
        assert self.backend is not None
        if not (faults := self.backend.faults):
            return self.backend.caveat
        # One defect usually causes them all, and each case's record has its own fault.
        algorithm, fault = next(iter(faults.items()))
        warning = f"expect wrong answers from {listed(faults)}. In {algorithm}, {fault}"
        return joined(warning, self.backend.caveat)

    def require_available(self, role: str = "") -> None:
        """Raise if a command cannot go on without it. `role` is such as "the reference"."""
        if self.obstacle:
            subject = f"{role}, {self.name}," if role else self.name
            raise Unavailable(f"{subject} is unavailable: {self.obstacle}.")

    def refusal(self, algorithm: Algorithm) -> Failure | None:
        """The failure that every case of this algorithm would get, or None if it can be run."""
        if not self.backend:
            return Unavailable(self.obstacle, reason=self.reason)
        lack = self.traits.obstacle(algorithm)
        return Unsupported(lack) if lack else None

    def fault(self, algorithm: str) -> str:
        """How this build failed a probe of the algorithm, or "" if it did not."""
        fault = self.backend.faults.get(algorithm) if self.backend else None
        return f"this build fails a probe on a known graph: {fault}" if fault else ""


def probe_all(origin: Origin, settings: Sequence[Setting], notes: Path) -> list[System]:
    """Probe the settings of one driver, and hash the code that each loads. A worker calls this."""
    # A grid has thousands of settings, which mostly load the same files.
    fingerprints = cache(partial(code_hashes.fingerprints, with_releases=not origin.is_builtin))
    return [System.probed(origin, each).with_loaded_code(notes, fingerprints) for each in settings]
