"""The one list of caveats, which a report shows as words and a comparison as sentences."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from enum import Enum

from graphbench.results.record import EMULATED, Record
from graphbench.stats.equal_work import explanation, steps_of
from graphbench.stats.quality import QUALITY_MARGIN
from graphbench.status import Status
from graphbench.text import listed

NOISY_SPREAD = 0.10


class Caveat(Enum):
    """A reason to read a figure with care. In JSON it goes by its name, in lower case."""

    PARTIAL = "partial", "only some values or digits of its answer are revealed, and those match"
    UNCHECKED = "unchecked", "nothing shows that its answer is right, and it is ranked on request"
    EMULATED = "emulated", EMULATED
    POORER = (
        "poorer",
        f"its quality is over {QUALITY_MARGIN:.0%} below another driver's on this graph, so its "
        "time is not ranked",
    )
    MAYBE_POORER = (
        "maybe poorer",
        f"its quality is over {QUALITY_MARGIN:.0%} below another driver's, but varies too much "
        "between rounds to be sure",
    )
    COLD = "cold", "no warm-up preceded its samples in their process"
    RULE = "own rule", "it has its own variant or stopping rule"
    EQUAL_WORK = (
        "scaled",
        "its stopping rule takes fewer steps than graphbench's, so it is compared at equal work: "
        "its time is multiplied by the ratio of the step counts",
    )
    CLOCK = "other clock", "the clocks differ, and may not cover the same work"
    DISTURBED = "disturbed", "other work slowed a third or more of its runs"
    BASELINE_DISTURBED = "baseline disturbed", "that may flatter the speed-up"
    NOISY = "noisy", f"the standard deviation is over {NOISY_SPREAD:.0%} of the mean"
    ZERO = "zero", "a run was too short for its clock, and a time of 0 gives no speed-up"
    MACHINE = "other machine", "the times were measured on different machines"
    SOURCES = "other sources", "the sources differ, and a ratio uses only those that are shared"
    OVERSUBSCRIBED = "oversubscribed", "it was allowed more threads than it had cores"
    RETRIED = "retried", "it failed in an earlier run, and finished in a later one"
    OUTDATED = "older build", "its setting has since been measured with other code"
    SAME_COMMIT = "same commit", "both sides were built from one revision"  # only in a comparison

    def __init__(self, word: str, meaning: str) -> None:
        self.word, self.meaning = word, meaning

    def __str__(self) -> str:
        return f"{self.word}: {self.meaning}"


RELATIVE_TO_BASELINE = {Caveat.CLOCK, Caveat.MACHINE, Caveat.SOURCES, Caveat.BASELINE_DISTURBED}

# These change what a figure means, and so are marked beside it.
ALWAYS_MARKED = {
    Caveat.UNCHECKED,
    Caveat.EMULATED,
    Caveat.POORER,
    Caveat.MAYBE_POORER,
    Caveat.EQUAL_WORK,
    Caveat.OUTDATED,
}
# These may shift a figure, which changes a conclusion only if the figure is near the best.
MARKED_NEAR_THE_BEST = {
    Caveat.CLOCK,
    Caveat.DISTURBED,
    Caveat.MACHINE,
    Caveat.SOURCES,
    Caveat.OVERSUBSCRIBED,
}


def of_records(records: Sequence[Record]) -> set[Caveat]:
    """The caveats about how one setting's records on one workload were measured and checked."""
    statuses = {record.status for record in records}
    # The pairs of a comparison share a process, so only the first of them holds the warm-up.
    warmed_up = {(record.run, record.source) for record in records if record.warmup_ms}
    return applying(
        {
            Caveat.PARTIAL: Status.PARTIAL in statuses and Status.UNCHECKED not in statuses,
            Caveat.UNCHECKED: Status.UNCHECKED in statuses,
            Caveat.EMULATED: records[-1].is_emulated,
            Caveat.COLD: any(
                record.cold or (record.run, record.source) not in warmed_up for record in records
            ),
            Caveat.RULE: records[-1].stopping_rule is not None,
            Caveat.OVERSUBSCRIBED: any(
                record.cores and record.threads > len(record.cores) for record in records
            ),
        }
    )


def between(first: Record, second: Record) -> set[Caveat]:
    """The caveats about setting one record's times against another's."""
    clocks = {record.clock.kind if record.clock else None for record in (first, second)}
    return applying(
        {Caveat.CLOCK: len(clocks) > 1, Caveat.MACHINE: first.machine.id != second.machine.id}
    )


def comparison_notes(base: Sequence[Record], variant: Sequence[Record]) -> tuple[str, ...]:
    """The caveats of a comparison as sentences, each with the settings that it is about."""
    first, second = base[-1], variant[-1]
    notes = []
    settings: dict[Caveat, list[str]] = defaultdict(list)
    for records in (base, variant):
        setting, caveats = records[-1].setting, of_records(records)
        if first.stopping_rule == second.stopping_rule:  # then both do the same work
            caveats.discard(Caveat.RULE)
        elif steps := steps_of(records):
            notes.append(f"the speed-up is at equal work: {explanation(setting, steps)}")
        for caveat in caveats:
            settings[caveat].append(setting)
    for caveat in in_order(settings):
        notes.append(f"{caveat} ({listed(dict.fromkeys(settings[caveat]))})")
    shared = between(first, second)
    if "commit" in first.versions and first.versions["commit"] == second.versions.get("commit"):
        shared.add(Caveat.SAME_COMMIT)
    return (*notes, *map(str, in_order(shared)))


def applying(conditions: dict[Caveat, object]) -> set[Caveat]:
    """The caveats whose condition is true."""
    return {caveat for caveat, condition in conditions.items() if condition}


def in_order(caveats: Collection[Caveat]) -> list[Caveat]:
    return [caveat for caveat in Caveat if caveat in caveats]


def words(caveats: Collection[Caveat]) -> tuple[str, ...]:
    return tuple(caveat.word for caveat in in_order(caveats))
