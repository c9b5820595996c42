"""The outcomes of `compare`, `tune` and `history`: a `view` for people, and `fields` for JSON.

Both are made from the public copy. Only the user's own terminal gets a view that is not redacted.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from graphbench.report.tables import StyledText, TextTable, Tone

TONES: dict[str, Tone] = {  # by verdict
    **dict.fromkeys(("slower", "poorer", "wrong", "mistimed"), "bad"),
    **dict.fromkeys(("faster", "better", "right"), "good"),
    "same": "",
    "inconclusive": "doubtful",
}


@dataclass(frozen=True)
class DecisionReport:
    """What `compare`, `tune` or `history` has decided, laid out for people to read."""

    headline: StyledText
    sentence: str
    table: TextTable | None
    remarks: list[str]
    shrink_commands: Sequence[str] = ()
