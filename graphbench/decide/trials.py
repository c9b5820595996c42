"""One driver's settings, measured or found in the store, and scored against the first."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from graphbench.decide.arena import Arena
from graphbench.decide.duel import cutoff_seconds
from graphbench.driver.parameters import Setting
from graphbench.driver.table import Table
from graphbench.results.record import Record
from graphbench.results.statistics import Samples
from graphbench.run.contenders import Contender
from graphbench.run.ledger import Turn
from graphbench.run.runner import Bench
from graphbench.run.supervisor import Workers
from graphbench.run.workload import Workload
from graphbench.status import Status


class _Failed(Exception):
    """The other sources need not be tried."""


class Trials:
    def __init__(
        self,
        arena: Arena,
        start: Contender,
        workloads: Sequence[Workload],
        stored: Iterable[Record],
        cutoff: float,
    ) -> None:
        self._arena, self._start, self._cutoff = arena, start, cutoff
        self._references = arena.references([(each, start) for each in workloads])
        self._records: dict[tuple[Workload, str], list[Record]] = defaultdict(list)
        self.stored_settings: dict[str, Setting] = {}
        self.measured: set[str] = set()
        for record in (each for each in stored if each.driver == start.setting.driver):
            for workload in (each for each in workloads if self._is_reusable(record, each)):
                self._records[workload, record.setting].append(record)
                self.stored_settings[record.setting] = Setting(record.driver, record.params)

    def contender(self, setting: Setting) -> Contender:
        if isinstance(self._start.origin, Table):  # its version covers files that a value may name
            return self._arena.roster.one(setting)
        return replace(self._start, setting=setting)

    def failure(self, workload: Workload, setting: Setting) -> Record | None:
        """A record that rules the setting out."""
        records = self._current(workload, setting)
        return next((each for each in records if not each.status.ranked), None) or next(
            (each for each in records if not min(each.times_ms)), None
        )

    def rounds(self, workload: Workload, setting: Setting) -> int:
        sources = [record.source for record in self._current(workload, setting)]
        return min(map(sources.count, workload.source_ids))

    def gain(self, workload: Workload, setting: Setting) -> float:
        """The log of its speed-up over the start."""
        before, after = (
            Samples([r for r in self._current(workload, each) if r.status.ranked], "median")
            for each in (self._start.setting, setting)
        )
        return before.log_time(before.sources).pooled - after.log_time(before.sources).pooled

    def measure(self, workload: Workload, setting: Setting) -> None:
        """One more round."""

        def keep(record: Record) -> None:
            if record.status is Status.TIMEOUT and timeout < plan.timeout:
                record = replace(record, detail=f"it was stopped after {timeout:.3g} s as too slow")
            self._arena.keep([record])
            self._records[workload, record.setting].append(record)
            if not record.status.ranked:
                raise _Failed

        plan, timeout = self._arena.plan, self._timeout(workload, setting)
        bench = Bench(
            plan, workload, Workers(plan.resources), self._arena.provenance, keep, timeout
        )
        turn = Turn(self.rounds(workload, setting) + 1, self.contender(setting), workload.sources)
        self.measured.add(str(setting))
        with suppress(_Failed):
            bench.take(turn, self._references.get((workload, self._start.name)))

    def _timeout(self, workload: Workload, setting: Setting) -> float:
        plan, limit = self._arena.plan, math.inf
        if setting != self._start.setting:
            run_s = max(
                max(each.elapsed_ms or 0, 1) / 1e3 / (each.protocol.warmup + each.protocol.runs)
                for each in self._current(workload, self._start.setting)
            )
            limit = cutoff_seconds(
                run_s * (plan.warmup + plan.runs), self._cutoff, self._start, workload
            )
        return min(plan.timeout, limit)

    def _current(self, workload: Workload, setting: Setting) -> list[Record]:
        if not (records := self._records.get((workload, str(setting)))):
            return []
        contender = self.contender(setting)
        version = contender.backend and contender.backend.version, contender.libraries
        return [record for record in records if (record.version, record.versions) == version]

    def _is_reusable(self, record: Record, workload: Workload) -> bool:
        plan, backend = self._arena.plan, self._start.backend
        is_same_problem = (
            record.machine.id == self._arena.session.machine.id
            and record.graph.fingerprint == workload.loaded.stored.fingerprint
            and (record.algorithm, record.weights) == (workload.algorithm.name, workload.weights)
            and (record.weights != "random" or record.seed == workload.seed)
            and (record.threads, record.device)
            == (plan.resources.threads, backend and backend.device)
        )
        if not is_same_problem or record.status is Status.WRONG:
            return is_same_problem
        if record.source not in workload.source_ids or record.made_by == "compare":
            return False
        if record.status.ranked:
            return bool(record.warmup_ms) == bool(plan.warmup)
        # A failure under other limits, or of the start, deserves another try.
        is_ours = (
            record.protocol == plan.protocol and (record.tuning or {}).get("cutoff") == self._cutoff
        )
        return is_ours and record.setting != self._start.name
