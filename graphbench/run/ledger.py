"""Which cases need no running: they are stored, under way elsewhere, or planned already."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from graphbench.graph import cache
from graphbench.results.record import Protocol, Record
from graphbench.run.contenders import Contender
from graphbench.run.plan import Plan
from graphbench.run.workload import Workload
from graphbench.status import Status


class Case(NamedTuple):
    """What makes two records the same case of a plan, the thread count aside."""

    problem: tuple[object, ...]
    setting: str
    source: int | str | None
    round: int

    @classmethod
    def of(cls, record: Record) -> Case:
        graph = record.graph.name, record.graph.fingerprint
        posing = record.algorithm, record.weights, record.seed, record.label
        problem = _problem(*graph, posing, record.protocol)
        return cls(problem, record.setting, record.source, record.round)

    def key(self, threads_asked: int | None) -> str:
        return cache.key(*self, threads_asked)


@dataclass(frozen=True)
class Turn:
    """One worker's work, if it lives: a driver's sources in one round."""

    round: int
    contender: Contender
    sources: Sequence[int | None]
    cases: Sequence[Case] = ()
    was_unavailable: bool = False  # and is recorded as such, so only a change is news


class Ledger:
    """Unless it `is_here` that the cases will run, nothing is known of cores and drivers."""

    def __init__(
        self,
        stored: Iterable[Record] = (),
        under_way: Collection[str] = (),
        *,
        is_here: bool = True,
    ) -> None:
        self.reused: list[Record] = []
        self.awaited: set[str] = set()
        self.retries = 0
        self._under_way, self._is_here = under_way, is_here
        self._claimed: set[tuple[Case, int | None]] = set()
        self._stored: dict[Case, list[Record]] = defaultdict(list)
        for record in (record for record in stored if record.made_by == "run"):
            self._stored[Case.of(record)].append(record)

    def turns(self, plan: Plan, workload: Workload, contenders: Sequence[Contender]) -> list[Turn]:
        """Round by round, starting with another driver each time so that none always leads."""
        loaded, protocol = workload.loaded, plan.protocol
        posing = workload.algorithm.name, workload.weights, workload.seed, plan.label
        problem = _problem(loaded.name, loaded.stored.fingerprint, posing, protocol)
        threads = plan.resources.threads if self._is_here else plan.threads
        turns = []
        for number in range(1, plan.rounds + 1):
            first = (number - 1) % len(contenders)
            for contender in [*contenders[first:], *contenders[:first]]:
                # Whether it is a second try at an unavailable driver, and then by source.
                pending: dict[bool, dict[int | None, Case]] = defaultdict(dict)
                for source, source_id in zip(workload.sources, workload.source_ids, strict=True):
                    case = Case(problem, contender.name, source_id, number)
                    if not self._claim(case, threads, protocol):
                        continue
                    record = self._standing(case, threads, protocol, contender)
                    may_differ = plan.drivers and not self._is_here
                    if not record or (may_differ and record.status is Status.UNAVAILABLE):
                        pending[bool(record)][source] = case
                turns += [
                    Turn(number, contender, list(cases), list(cases.values()), is_second_try)
                    for is_second_try, cases in pending.items()
                ]
        return turns

    def _claim(self, case: Case, threads: int | None, protocol: Protocol) -> bool:
        if (case, threads) in self._claimed:
            return False
        self._claimed.add((case, threads))
        if self._under_way and (key := case.key(protocol.threads)) in self._under_way:
            self.awaited.add(key)
            return False
        return True

    def _standing(
        self, case: Case, threads: int | None, protocol: Protocol, contender: Contender
    ) -> Record | None:
        stored = [
            record
            for record in self._stored.get(case, ())
            if record.threads == threads or record.protocol.threads == protocol.threads
        ]
        if standing := [each for each in stored if _stands(each, protocol, contender)]:
            self.reused.append(standing[-1])
            return standing[-1]
        self.retries += bool(stored)
        return None


def _problem(
    name: str, fingerprint: str, posing: tuple[object, ...], protocol: Protocol
) -> tuple[object, ...]:
    plain_name = re.sub(r"#[0-9a-f]{6}$", "", name)  # a namesake may have come or gone
    return plain_name, fingerprint, *posing, protocol.warmup, protocol.runs, protocol.device


def _stands(record: Record, protocol: Protocol, contender: Contender) -> bool:
    """A failure is a result too, unless what caused it has changed since."""
    match record.status:
        case Status.TIMEOUT:
            return record.protocol.timeout_s == protocol.timeout_s
        case Status.OUT_OF_MEMORY:
            return record.protocol.memory_limit_bytes == protocol.memory_limit_bytes
        case Status.UNAVAILABLE:
            return contender.backend is None or record.version == contender.backend.version
        case _:
            return True
