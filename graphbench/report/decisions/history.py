"""A history, as sentences and a table for people and as JSON for programs."""

from __future__ import annotations

from typing import Any

from graphbench.decide.comparison import TOO_SHORT
from graphbench.decide.history import Change, History
from graphbench.decide.history_timeline import Gap, State
from graphbench.report.decisions import DecisionReport
from graphbench.report.decisions.comparison import quality_fields
from graphbench.report.findings import listed_briefly
from graphbench.report.tables import StyledText, speedup_text
from graphbench.text import counted, listed


def view(history: History) -> DecisionReport:
    count, tried = len(history.commits), len(history.checked)
    is_open = history.doubts or history.unknown or history.drifts or not history.steps
    headline = "inconclusive" if is_open else "no change found"
    headline = counted(len(history.changes), "change") if history.changes else headline
    margin = history.options.margin
    sentence = (
        f"Tried {tried:,} of {history.driver}'s {counted(count, 'commit')}, and measured for "
        f"{history.spent_s:.0f} s this time, with a margin of {margin * 100:g}%."
    )
    return DecisionReport(StyledText(headline), sentence, None, remarks(history))


def explanation(history: History, change: Change) -> str:
    moved = (
        f"{speedup_text(workload.speedup)} the speed before, "
        + (f"with {workload.quality}, " if workload.quality else "")
        + f"in {workload.algorithm} on {workload.graph}"
        for workload in change.workloads
        if workload.speedup
    )
    text = change.detail or "; ".join(moved) or "its answers and times are right again"
    if change.place - change.after > 1:
        text += (
            f". It may be any of the {change.place - change.after} commits of "
            f"{_span(history, (change.after, change.place))}, which were not told apart"
        )
    return f"{text}."


def remarks(history: History) -> list[str]:
    commits, checked, steps = history.commits, history.checked, history.steps
    sentences = []
    usable = [place for place, check in checked.items() if check.state is not State.UNUSABLE]
    if usable and (first := checked[usable[0]]).state is State.WRONG:
        status, detail = first.worst.status, first.worst.detail
        sentences.append(f"{commits[usable[0]]} is {status} already: {detail}. Start earlier.")
    if any(check.state is State.WRONG for check in checked.values()):
        sentences.append("The times of wrong or mistimed commits are not compared.")
    if unusable := [place for place in checked if place not in usable]:
        last = checked[unusable[-1]].worst
        names = listed(str(commits[place]) for place in unusable)
        which = "The last ended as" if len(unusable) > 1 else "It ended as"
        sentences.append(f"Stepped over {names}. {which} {last.status}: {last.detail}.")
    if short := [p for p, c in checked.items() if c.state is State.RIGHT and not c.is_timed]:
        names = listed_briefly([str(commits[place]) for place in short])
        sentences.append(f"At {names} {TOO_SHORT}.")
    for gap in history.unknown:
        starts_unusable = gap[0] == 0 and checked[0].state is State.UNUSABLE
        advice = " Start earlier." if starts_unusable else ""
        subject = " the speed in" if any(gap[0] <= place <= gap[1] for place in short) else ""
        sentences.append(f"Nothing is known of{subject} {_span(history, gap)}.{advice}")
    for gap, comparison in history.drifts.items():
        if comparison.speedup:
            sentences.append(
                f"Over {_span(history, gap)} it got {comparison.verdict}, to "
                f"{speedup_text(comparison.speedup)} the speed, but at no one commit."
            )
    if history.doubts:
        spans = "; ".join(_doubted(history, gap) for gap in history.doubts)
        causes = {
            f"{workload.algorithm} on {workload.graph}: {workload.detail}."
            for gap in history.doubts
            if gap in steps
            for workload in steps[gap].workloads
            if not workload.speedup
        }
        advice = " ".join(sorted(causes)) or "Raise --budget or --margin."
        sentences.append(f"A change could not be ruled out in {spans}. {advice}")
    if len(checked) < len(commits):
        sentences.append(
            "A change that was undone between two of the commits tried would not be seen."
        )
    return sentences


def fields(history: History) -> dict[str, Any]:
    commits = history.commits

    def ends(gap: Gap) -> dict[str, str]:
        return {"after": commits[gap[0]].hash, "revision": commits[gap[1]].hash}

    def change_fields(change: Change) -> dict[str, Any]:
        speedup = change.workloads[0].speedup if change.workloads else None
        return {
            **ends((change.after, change.place)),
            "subject": commits[change.place].subject,
            "verdict": change.verdict,
            "speedup": speedup and speedup.estimate,
            "interval": speedup and speedup.interval,
            "quality": quality_fields(change.workloads[0].quality if change.workloads else None),
            "candidates": change.place - change.after,
            "detail": explanation(history, change),
        }

    return {
        "driver": history.driver,
        "changes": [change_fields(change) for change in history.changes],
        "drifts": [
            {**ends(gap), "speedup": drift.speedup and drift.speedup.estimate}
            for gap, drift in history.drifts.items()
        ],
        "doubts": [ends(gap) for gap in sorted(history.doubts + history.unknown)],
        "commits": len(commits),
        "tried": [
            {"revision": commits[place].hash, "status": c.worst.status, "detail": c.worst.detail}
            for place, c in history.checked.items()
        ],
        "margin_percent": round(history.options.margin * 100, 9),
        "spent_s": round(history.spent_s, 1),
    }


def _doubted(history: History, gap: Gap) -> str:
    speedup = history.steps[gap].speedup if gap in history.steps else None
    return f"{_span(history, gap)}, {f'at {speedup_text(speedup)}' if speedup else 'not timed'}"


def _span(history: History, gap: Gap) -> str:
    return f"{history.commits[gap[0]]}..{history.commits[gap[1]]}"
