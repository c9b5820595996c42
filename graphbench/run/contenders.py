"""Finding out which driver settings can run on this machine."""

from __future__ import annotations

import platform
from collections import defaultdict, deque
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from graphbench.driver import Backend, Failure, Unavailable, registry
from graphbench.driver.parameters import Setting
from graphbench.driver.registry import Origin, Traits
from graphbench.driver.table import Table
from graphbench.errors import unknown
from graphbench.results.machine import usable_cores
from graphbench.run.supervisor import Resources, Worker
from graphbench.text import listed
from graphbench.version import VERSION

_PROBED_AT_ONCE = 8


@dataclass(frozen=True)
class Contender:
    setting: Setting
    origin: Origin
    traits: Traits = field(default_factory=Traits)
    backend: Backend | None = None
    obstacle: str = ""  # why there is no backend, and how to get it

    @property
    def name(self) -> str:
        return str(self.setting)

    @property
    def versions(self) -> dict[str, str]:
        """Of all that its speed depends on, the backend itself under the driver's name."""
        own = {self.setting.driver: self.backend.version} if self.backend else {}
        return {**self.libraries, **own}

    @property
    def libraries(self) -> dict[str, str]:
        theirs = self.backend.libraries if self.backend else {}
        return {"graphbench": VERSION, "python": platform.python_version(), **theirs}

    @property
    def caveat(self) -> str:
        assert self.backend is not None
        failing: dict[str, list[str]] = defaultdict(list)
        for algorithm, fault in self.backend.faults.items():
            failing[fault].append(algorithm)
        faults = [f"expect wrong answers from {listed(a)}: {f}" for f, a in failing.items()]
        return "; ".join(filter(None, (*faults, self.backend.caveat)))

    def fault(self, algorithm: str) -> str:
        """What a probe has shown of this build, whatever it answers elsewhere."""
        found = self.backend.faults.get(algorithm) if self.backend else None
        return f"this build fails a probe on a known graph: {found}" if found else ""

    def start(self, worker: Worker, algorithm: str) -> None:
        worker.start(self.origin, self.setting.params, algorithm)


class Roster:
    """The drivers of one config file, on one device. Each setting is asked about once.

    Without `asks_backends`, names and parameters are checked but nobody is found available.
    """

    def __init__(
        self, config: Path | None, device: int | None, *, asks_backends: bool = True
    ) -> None:
        self.origins, self.asks_backends = registry.origins(config), asks_backends
        self._resources = Resources(usable_cores(), device)
        self._known: dict[str, Contender] = {}

    @property
    def installed(self) -> list[str]:
        """The drivers that run when none is named."""
        return [name for name, origin in self.origins.items() if not isinstance(origin, Table)]

    def named(self, names: Iterable[str | Setting]) -> list[Contender]:
        """A contender for each `NAME[:key=value...]`."""
        settings = [Setting.parse(name) if isinstance(name, str) else name for name in names]
        waiting: dict[str, deque[Setting]] = defaultdict(deque)
        for name, setting in {str(setting): setting for setting in settings}.items():
            if setting.driver not in self.origins:
                raise unknown("driver", setting.driver, self.origins)
            if name not in self._known:
                waiting[setting.driver].append(setting)
        while batch := [each for each in waiting.values() if each][:_PROBED_AT_ONCE]:
            # The workers end first, so that Ctrl-C does not wait for the threads that talk to them.
            with ThreadPoolExecutor(len(batch)) as pool, ExitStack() as stack:
                workers = [stack.enter_context(Worker(self._resources)) for _ in batch]
                list(pool.map(self._probe, batch, workers))
        return [self._known[str(setting)] for setting in settings]

    def one(self, name: str | Setting) -> Contender:
        return self.named([name])[0]

    def reference(self, name: str) -> Contender:
        found = self.one(name)
        if self.asks_backends and not found.backend:
            raise Unavailable(f"the reference, {found.name}, is unavailable: {found.obstacle}.")
        return found

    def _probe(self, settings: deque[Setting], worker: Worker) -> None:
        """Take settings of one driver until none is left, or one costs the worker its life."""
        while settings:
            setting = settings.popleft()
            origin = self.origins[setting.driver]
            contender = Contender(setting, origin)
            try:
                traits = worker.traits(origin)
                # A table's defaults can be edited, so its records have to spell them out.
                typed = setting.typed(traits.parameters, with_defaults=isinstance(origin, Table))
                contender = replace(contender, setting=typed, traits=traits)
                if self.asks_backends:
                    contender = replace(contender, backend=worker.probe(origin, typed.params))
                self._known[str(setting)] = contender
            except Failure as failure:
                self._known[str(setting)] = replace(contender, obstacle=str(failure))
                if not isinstance(failure, Unavailable):
                    return
