"""Finding out which driver settings can run on this machine."""

from __future__ import annotations

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass

from graphbench.driver import Backend, Failure, Parameter, registry
from graphbench.driver.parameters import Setting
from graphbench.run.supervisor import Resources, Worker

_PROBED_AT_ONCE = 4


@dataclass(frozen=True)
class Contender:
    setting: Setting
    parameters: tuple[Parameter, ...] = ()
    reads_file: bool = False
    backend: Backend | None = None
    obstacle: str = ""  # why there is no backend, and how to get it

    @property
    def name(self) -> str:
        return str(self.setting)


def probe(names: Iterable[str], resources: Resources) -> list[Contender]:
    """A contender for each `NAME[:key=value...]`, each asked in a worker of its own."""
    settings = [Setting.parse(name) for name in names]
    for setting in settings:
        registry.require(setting.driver)
    contenders: list[Contender] = []
    for start in range(0, len(settings), _PROBED_AT_ONCE):
        batch = settings[start : start + _PROBED_AT_ONCE]
        # The workers end first, so that Ctrl-C does not wait for the threads that talk to them.
        with ThreadPoolExecutor() as pool, ExitStack() as stack:
            workers = [stack.enter_context(Worker(resources)) for _ in batch]
            contenders += pool.map(_probe, batch, workers)
    return contenders


def _probe(setting: Setting, worker: Worker) -> Contender:
    parameters: tuple[Parameter, ...] = ()
    try:
        parameters, reads_file = worker.load(setting.driver)
        setting = setting.typed(parameters)
        return Contender(setting, parameters, reads_file, worker.probe(setting))
    except Failure as failure:
        return Contender(setting, parameters, obstacle=str(failure))
