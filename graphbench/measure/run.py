"""The schedule of `run`: graph by graph, every round that is left."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from itertools import chain

from graphbench.measure import answers
from graphbench.measure.loop import Loop
from graphbench.measure.machine_lock import machine_to_ourselves
from graphbench.measure.precision import sharpening
from graphbench.measure.recording import Session, new_id
from graphbench.plan.expansion import expand
from graphbench.plan.observer import Observer
from graphbench.plan.plan import Plan
from graphbench.plan.remaining import Remaining
from graphbench.plan.rounds import Round, Schedule
from graphbench.plan.systems import Systems
from graphbench.results.store import Store


def run(
    plans: Sequence[Plan], store: Store | None, observer: Observer, *, resume: bool = False
) -> None:
    """All the plans are validated first. Each record is stored, and observed, as it appears."""
    with machine_to_ourselves(observer), Systems(observer) as systems:
        remaining = Remaining(store.records_so_far() if resume and store else ())
        rounds = deque(remaining.rounds(expand(plans, systems, observer), observer))
        answers.make_folders(plans)
        if store:
            store.require_writable()
        session = Session(run=remaining.resumed_run(observer) or new_id())
        loop = Loop(systems, session, store.add if store else len, observer)
        loop.perform(chain(by_graph(rounds, observer), sharpening(remaining, loop)))


def by_graph(rounds: deque[Round], observer: Observer) -> Schedule:
    """It empties the queue as it goes, to let go of each graph's memory maps."""
    arcs = sum(len(each.sources) * each.workload.facts.arcs for each in rounds)
    observer.planned(sum(len(each.sources) for each in rounds), arcs)
    while rounds:
        batch = [rounds.popleft()]
        while rounds and rounds[0].workload.loaded is batch[0].workload.loaded:
            batch.append(rounds.popleft())
        yield batch
