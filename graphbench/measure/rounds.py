"""Measuring rounds: in each, one setting solves one workload in a fresh process."""

from __future__ import annotations

import math
from collections.abc import Hashable, Iterator, Sequence
from contextlib import closing
from itertools import groupby

from graphbench.failures import Failure, TimedOut
from graphbench.measure.bench import Bench
from graphbench.measure.retakes import run_undisturbed
from graphbench.measure.runner import Runner
from graphbench.results.record import Record
from graphbench.schedule.round import Round
from graphbench.status import Status


def measure_all(rounds: Sequence[Round], bench: Bench) -> None:
    timed_out: dict[Hashable, TimedOut] = {}
    for round_ in with_references_prepared(rounds, bench):
        cell = id(round_.plan), id(round_.system), round_.workload, *round_.sources
        records = measure(round_, bench, obstacle=timed_out.get(cell))
        if all(record.status is Status.TIMEOUT for record in records):
            # The cell has failed, so waiting as long in every round would tell nothing new.
            cause = f"it timed out in round {round_.number}, and was not run again"
            timed_out.setdefault(cell, TimedOut(f"{cause}. Raise --timeout"))


def with_references_prepared(rounds: Sequence[Round], bench: Bench) -> Iterator[Round]:
    """Yield the rounds. Before a graph's first round, compute that graph's reference answers."""
    cases = sum(len(round_.sources) for round_ in rounds)
    arcs = sum(len(round_.sources) * round_.workload.facts.arcs for round_ in rounds)
    bench.observer.planned(cases, arcs)
    for _, group in groupby(rounds, key=lambda round_: id(round_.workload.loaded)):
        on_one_graph = list(group)
        # Only a workload's first round is prepared now, since its answers may check the later ones.
        firsts = {round_.workload: round_ for round_ in reversed(on_one_graph)}
        with bench.restoring(on_one_graph), bench.stopwatch.paused():
            bench.references.prepare([r for r in on_one_graph if firsts[r.workload] is r])
        yield from on_one_graph


def measure(
    round_: Round,
    bench: Bench,
    *,
    retakes: bool = True,
    cutoff_s: float = math.inf,
    until_failure: bool = False,
    obstacle: Failure | None = None,
) -> list[Record]:
    """Run each source of the round, and store and return a record for each, whatever happens.

    With `retakes`, runs that other work disturbed are taken again. A case that takes longer than
    `cutoff_s` is stopped. Given an `obstacle`, every case fails with it, and none is run.
    """
    warmup, runs = round_.plan.warmup, round_.plan.runs
    records: list[Record] = []
    while len(records) < len(round_.sources):  # a second time only if the cache lost its files
        with bench.restoring([round_]), closing(Runner(round_, bench)) as runner:
            runner.obstacle = runner.obstacle or obstacle
            bench.begin(str(round_), [round_])
            for source in round_.sources[len(records) :]:
                if retakes:
                    record = run_undisturbed(runner, source, warmup, runs, cutoff_s)
                else:
                    record = runner.run(source, warmup, runs, cutoff_s)
                bench.keep([record])
                records.append(record)
                if until_failure and not record.status.ranked:
                    return records
    return records
