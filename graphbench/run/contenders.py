"""Finding out which driver settings can run on this machine."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field, replace

from graphbench.driver import Backend, Failure
from graphbench.driver.parameters import Setting
from graphbench.driver.registry import Origin, Traits
from graphbench.driver.table import Table
from graphbench.errors import unknown
from graphbench.run.supervisor import Resources, Worker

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

    def start(self, worker: Worker, algorithm: str) -> None:
        worker.start(self.origin, self.setting.params, algorithm)


def probe(
    names: Iterable[str], origins: Mapping[str, Origin], resources: Resources
) -> list[Contender]:
    """A contender for each `NAME[:key=value...]`, each asked in a worker of its own."""
    waiting = []
    for setting in map(Setting.parse, names):
        if setting.driver not in origins:
            raise unknown("driver", setting.driver, origins)
        waiting.append(Contender(setting, origins[setting.driver]))
    contenders: list[Contender] = []
    for start in range(0, len(waiting), _PROBED_AT_ONCE):
        batch = waiting[start : start + _PROBED_AT_ONCE]
        # The workers end first, so that Ctrl-C does not wait for the threads that talk to them.
        with ThreadPoolExecutor(len(batch)) as pool, ExitStack() as stack:
            workers = [stack.enter_context(Worker(resources)) for _ in batch]
            contenders += pool.map(_probe, batch, workers)
    return contenders


def _probe(contender: Contender, worker: Worker) -> Contender:
    try:
        traits = worker.traits(contender.origin)
        # A table's defaults can be edited, so its records have to spell them out.
        setting = contender.setting.typed(
            traits.parameters, with_defaults=isinstance(contender.origin, Table)
        )
        contender = replace(contender, setting=setting, traits=traits)
        return replace(contender, backend=worker.probe(contender.origin, setting.params))
    except Failure as failure:
        return replace(contender, obstacle=str(failure))
