"""Finding out which driver settings can run on this machine. Each is asked about once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cache

from graphbench.driver import Failure, registry
from graphbench.driver.parameters import Setting
from graphbench.driver.system import System
from graphbench.driver.table import Table
from graphbench.errors import InputError, unknown
from graphbench.plan.plan import Plan
from graphbench.results.machine import usable_cores
from graphbench.worker import supervisor
from graphbench.worker.limits import Resources

_PROBED_AT_ONCE = 8


class Systems:
    def __init__(self, start_worker: supervisor.StartWorker | None = None) -> None:
        self.start_worker = start_worker or supervisor.Worker
        self.origins = cache(registry.origins)  # by config file
        self._known: dict[object, dict[str, System]] = defaultdict(dict)

    def installed(self, plan: Plan) -> list[System]:
        """The drivers that run when none is named."""
        origins = self.origins(plan.config)
        return self.named(plan, [name for name in origins if not isinstance(origins[name], Table)])

    def named(self, plan: Plan, names: Iterable[str | Setting]) -> list[System]:
        """A system for each `NAME[:key=value...]`, in the plan's config file and on its device."""
        origins, known = self.origins(plan.config), self._known[plan.config, plan.device]
        settings = [Setting.parse(name) if isinstance(name, str) else name for name in names]
        new: dict[str, list[Setting]] = defaultdict(list)
        for name, setting in {str(setting): setting for setting in settings}.items():
            if setting.driver not in origins:
                if "=" in setting.driver:
                    raise InputError(f"{name} is a parameter. Write DRIVER:a=1:b=2, with colons.")
                raise unknown("driver", setting.driver, origins)
            if name not in known:
                new[setting.driver].append(setting)

        for first in range(0, len(new), _PROBED_AT_ONCE):
            with ExitStack() as workers:
                replies = {}
                for driver in list(new)[first : first + _PROBED_AT_ONCE]:
                    worker = self.start_worker(Resources(usable_cores(), plan.device))
                    workers.callback(worker.close)
                    replies[driver] = worker.describe(origins[driver], new[driver])
                for driver, wait in replies.items():
                    try:
                        found = wait()
                    except Failure as end:
                        found = [System(s, origins[driver], obstacle=str(end)) for s in new[driver]]
                    known.update(zip(map(str, new[driver]), found, strict=True))
        return [known[str(setting)] for setting in settings]
