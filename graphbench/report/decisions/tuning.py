"""A tuning, as sentences and a table for people and as JSON for programs."""

from __future__ import annotations

from typing import Any

from graphbench.decide.comparison import why_untimed
from graphbench.decide.tune import Choice, Tuning
from graphbench.report.decisions import DecisionReport, comparison
from graphbench.report.privacy import Redactor
from graphbench.report.tables import StyledText, TextTable, speedup_text
from graphbench.status import SEVERITY
from graphbench.text import counted

_LISTED_FAILURES = 5


def view(tuning: Tuning, *, redact: bool = True) -> DecisionReport:
    if redact:
        tuning = Redactor(tuning.failures).tuning(tuning)
    choice = tuning.overall
    lines = [
        [StyledText(name), StyledText(str(own.best)), _gain(own)]
        for name, own in tuning.by_graph.items()
    ]
    table = TextTable(
        "", "The best for each graph alone.", ["graph", "driver", "speed-up"], 2, [lines]
    )
    reused = f" ({tuning.reused:,} of them had results in the store)" if tuning.reused else ""
    advice = " Run this again to try more." if tuning.tried < tuning.settings else ""
    remarks = [
        f"Tried {tuning.tried:,} of {counted(tuning.settings, 'setting')}{reused}, and spent "
        f"{tuning.spent_s:.0f} s of a {tuning.budget_s:g} s budget.{advice}"
    ]
    failures = sorted(tuning.failures, key=lambda record: -SEVERITY[record.status])
    remarks += [
        f"Ruled out {record.setting}, {record.status} for {record.algorithm} on "
        f"{record.graph_in_order}: {why_untimed(record)}."
        for record in failures[:_LISTED_FAILURES]
    ]
    if more := failures[_LISTED_FAILURES:]:
        remarks.append(f"Ruled out {len(more):,} more: see `graphbench results list`.")
    for confirmation in tuning.confirmations:
        if confirmation is choice.confirmation or not confirmation.status.ranked:
            remarks += [
                remark for remark in comparison.remarks_on(confirmation) if remark not in remarks
            ]

    headline = StyledText(str(choice.best), tone="best")
    if tuning.tried == 1 < tuning.settings:
        sentence = "Nothing was tuned: the budget ran out before a second setting was tried."
    elif choice.confirmation is None:
        sentence = "The default stands: the search found nothing faster."
    elif choice.is_better and (speedup := choice.confirmation.speedup):
        sentence = f"{speedup_text(speedup)} the speed of {choice.start}, measured afresh."
    else:
        sentence = (
            f"The default stands. The search favoured {choice.favourite}, but measured afresh: "
            f"{comparison.view(choice.confirmation, redact=False).sentence}"
        )
    return DecisionReport(headline, sentence, table if len(lines) > 1 else None, remarks)


def fields(tuning: Tuning) -> dict[str, Any]:
    tuning = Redactor(tuning.failures).tuning(tuning)
    return {
        **_choice_fields(tuning.overall),
        "default": str(tuning.overall.start),
        "graphs": [
            {"graph": graph, **_choice_fields(own)} for graph, own in tuning.by_graph.items()
        ],
        "settings": tuning.settings,
        "tried": tuning.tried,
        "reused": tuning.reused,
        "ruled_out": [
            {
                "setting": record.setting,
                "status": record.status.value,
                "reason": record.reason,
                "detail": record.detail,
            }
            for record in tuning.failures
        ],
        "budget_s": tuning.budget_s,
        "spent_s": round(tuning.spent_s, 1),
    }


def _choice_fields(choice: Choice) -> dict[str, Any]:
    confirmation = choice.confirmation and comparison.unredacted_fields(choice.confirmation)
    gained = confirmation if confirmation and choice.is_better else {}
    return {
        "best": dict(choice.best.params),
        "setting": str(choice.best),
        "speedup": gained.get("speedup", 1.0),
        "interval": gained.get("interval"),
        "default_stands": not choice.is_better,
        "confirmation": confirmation,
    }


def _gain(choice: Choice) -> StyledText:
    if choice.is_better and choice.confirmation and choice.confirmation.speedup:
        return speedup_text(choice.confirmation.speedup)
    return StyledText("default", tone="quiet")
