"""Which rounds are left to run, given the cases that are stored or under way elsewhere."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from graphbench.driver.parameters import Setting
from graphbench.inputs import specs
from graphbench.plan.expansion import PlannedWorkload
from graphbench.plan.plan import Plan
from graphbench.results import identity
from graphbench.results.identity import CaseKey, plain_name
from graphbench.results.index import Heading, Wanted
from graphbench.results.machine import this_machine
from graphbench.results.record import Record
from graphbench.schedule.round import Round, blank_record_on
from graphbench.schedule.workload import Source, Workload
from graphbench.status import Reason, Status
from graphbench.systems.system import System
from graphbench.text import counted, listed


@dataclass(eq=False)
class CellRounds:
    """The rounds of one setting on one workload: how many are planned, and their records."""

    plan: Plan
    workload: Workload
    system: System
    blank: Record
    count: int = 0
    records: list[Record] = field(default_factory=list)


class Remaining:
    """Hands out each case once. `is_here` is False if the cases will run on other machines."""

    def __init__(
        self,
        stored: Iterable[Record] = (),
        under_way: Collection[str] = (),
        *,
        is_here: bool = True,
    ) -> None:
        self.reused: list[Record] = []  # stored records that stand for cases of the plan
        self.open_ended: list[CellRounds] = []  # those that --precision may add rounds to
        self.awaited: set[str] = set()  # the keys of the plan's cases that are under way
        self._outdated = 0
        self._under_way, self._is_here = under_way, is_here
        self._claimed: set[tuple[CaseKey, int | None]] = set()
        self._stored: dict[CaseKey, list[Record]] = defaultdict(list)
        for record in stored:
            if record.made_by == "run":
                self._stored[CaseKey.of(record)].append(record)

    def rounds(
        self, planned: Sequence[PlannedWorkload], workloads: Sequence[Workload]
    ) -> list[Round]:
        """Return the rounds to run, in order. The settings take turns at going first."""
        rounds: list[Round] = []
        for planned_workload, workload in zip(planned, workloads, strict=True):
            plan = planned_workload.plan
            cells = [
                CellRounds(plan, workload, system, blank_record_on(workload, plan, system))
                for system in planned_workload.systems
            ]
            if plan.precision:
                self.open_ended += cells
            for number in range(plan.rounds):
                first = number % len(cells)
                for cell in cells[first:] + cells[:first]:
                    rounds += self.next_round(cell)
        return rounds

    def next_round(self, cell: CellRounds) -> Iterator[Round]:
        """Yield what is left to run of the cell's next round, if anything."""
        plan, workload = cell.plan, cell.workload
        cell.count += 1
        key = CaseKey.of(cell.blank)._replace(round=cell.count)
        due: dict[bool, list[Source]] = defaultdict(list)  # by whether it is a second try
        for source in workload.sources:
            record = self.claim(key._replace(source=workload.id_of(source)), cell.blank)
            was_unavailable = record is not None and record.status is Status.UNAVAILABLE
            # Only a node can tell whether a driver that was unavailable there still is.
            if record is cell.blank or (was_unavailable and plan.drivers and not self._is_here):
                due[was_unavailable].append(source)
            elif record:
                cell.records.append(record)
        for is_second_try, sources in due.items():
            yield Round(plan, workload, cell.system, sources, cell.count, is_second_try)

    def claim(self, case: CaseKey, blank: Record) -> Record | None:
        """Return `blank` if the case has to be run, or the stored record that stands for it.

        Return None if it was claimed before, or is under way elsewhere.
        """
        asked = blank.protocol.threads
        threads = blank.threads if self._is_here else asked
        if (case, threads) in self._claimed:
            return None
        self._claimed.add((case, threads))
        if self._under_way and (key := case.key(asked)) in self._under_way:
            self.awaited.add(key)
            return None
        stored = self._stored.get(case, ())
        stored = [r for r in stored if r.threads == threads or r.protocol.threads == asked]
        if valid := [record for record in stored if _is_still_valid(record, blank)]:
            self.reused.append(valid[-1])
            return valid[-1]
        self._outdated += bool(stored)
        return blank

    def run_to_resume(self) -> str | None:
        """The id of the stored run that the new records belong to, if they continue one."""
        # In a report, only a later run's success replaces a failure.
        if self._outdated or not self.reused:
            return None
        return max(self.reused, key=lambda record: record.started_at).run

    def notes(self) -> Iterator[str]:
        """What the user should know of the records that are taken from the store."""
        if self.reused:
            yield f"Resuming: the store has {counted(len(self.reused), 'case')} of this plan."
        here = this_machine().id
        if hosts := {r.machine.host for r in self.reused if r.machine.id != here and not r.job}:
            yield f"Some are from {listed(sorted(hosts))}, and reports will set them apart."
        if self._outdated:
            yield (
                f"Running {counted(self._outdated, 'stored case')} again, for another version, "
                "other limits or a missing check."
            )


def resumable(planned: Iterable[PlannedWorkload]) -> Wanted:
    """Choose the stored records that may stand for cases of these workloads."""
    settings: dict[tuple[str, str, str | None], set[str]] = defaultdict(set)
    for workload in planned:
        graph = plain_name(specs.name_of(workload.graph))
        key = graph, workload.algorithm.name, workload.plan.label
        settings[key] |= {
            str(Setting(system.setting.driver, system.setting.public_params))
            for system in workload.systems
        }

    def is_wanted(heading: Heading) -> bool:
        planned_here = settings.get((plain_name(heading.graph), heading.algorithm, heading.label))
        return planned_here is not None and heading.setting in planned_here

    return is_wanted


def keys_of(round_: Round) -> list[str]:
    """The key of each of the round's cases."""
    workload, plan = round_.workload, round_.plan
    case = CaseKey.of(blank_record_on(workload, plan, round_.system))._replace(round=round_.number)
    return [case._replace(source=workload.id_of(s)).key(plan.threads) for s in round_.sources]


def _is_still_valid(record: Record, blank: Record) -> bool:
    """Whether a stored record can be reused. A failure can, unless its cause may have changed."""
    if blank.version and identity.code(record) != identity.code(blank):
        return False
    then, now = record.protocol, blank.protocol
    has_changed = {
        Status.TIMEOUT: then.timeout_s != now.timeout_s,
        Status.OUT_OF_MEMORY: then.memory_limit_bytes != now.memory_limit_bytes,
        Status.UNCHECKED: record.reason in (Reason.NO_REFERENCE, Reason.DISPUTED),
    }
    return not has_changed.get(record.status)
