"""A table of plain text with styles, which each format escapes and draws.

The modules of this package lay a summary out in such tables.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from graphbench.stats.speedup import Speedup
from graphbench.status import Status
from graphbench.text import figure

Tone = Literal["", "good", "best", "bad", "doubtful", "quiet"]

SHADE_SIGNS = ("", "·", "░", "▒", "▓", "█")  # one for each shade, to be read without colour
_COLUMNS_OF_WORDS = ("verdict", "not solved")


@dataclass(frozen=True)
class StyledText:
    """A figure or a word, with what is shown beside it and the tone that picks its style."""

    text: str = ""
    aside: str = ""  # a spread or an interval
    marks: str = ""  # the words for its caveats
    tone: Tone = ""
    shade: int | None = None  # how far it is behind the best, from 0 to 5

    @property
    def remark(self) -> str:
        """All that is shown beside the text."""
        return " ".join(filter(None, (self.aside, self.marks and f"[{self.marks}]")))

    def __str__(self) -> str:
        return " ".join(filter(None, (self.text, self.remark)))


TableLine = list[StyledText]
Measure = Callable[[Sequence[StyledText], str], int]  # a column's width, from its body and heading


@dataclass(frozen=True)
class TextTable:
    title: str
    caption: str
    header: list[str]
    labels: int  # how many columns on the left name the line
    groups: list[list[TableLine]]  # a format sets each group of lines apart

    @property
    def plain_caption(self) -> str:
        """The caption without the signs of the shades, for a format that really shades."""
        return re.sub(rf" \([{''.join(SHADE_SIGNS)}]\)", "", self.caption)

    def is_text(self, index: int) -> bool:
        """Whether this column holds words, and so is aligned left."""
        return index < self.labels or self.header[index] in _COLUMNS_OF_WORDS

    def widths(self, measure: Measure) -> list[int]:
        lines = [line for group in self.groups for line in group]
        return [measure([line[i] for line in lines], name) for i, name in enumerate(self.header)]

    def split(self, width: int, measure: Measure) -> list[TextTable]:
        """Tables of at most `width`, each with the labels and as many other columns as fit."""
        widths = self.widths(measure)
        labels = list(range(self.labels))
        parts: list[list[int]] = []
        for index in range(self.labels, len(widths)):
            if not parts or sum(widths[i] for i in [*parts[-1], index]) > width:
                parts.append(labels.copy())
            parts[-1].append(index)
        return [
            replace(
                self,
                header=[self.header[i] for i in part],
                groups=[[[line[i] for i in part] for line in group] for group in self.groups],
            )
            for part in parts
        ]


DASH = StyledText("–", tone="quiet")


def tone_of(status: Status) -> Tone:
    if status.ranked:
        return "good"
    return "doubtful" if status in (Status.UNCHECKED, Status.UNSUPPORTED) else "bad"


def status_text(status: Status) -> StyledText:
    return StyledText(status, tone=tone_of(status))


def speedup_text(speedup: Speedup) -> StyledText:
    if speedup.interval and not speedup.interval[0]:  # a comparison cut the variant off
        return StyledText(f"under {figure(speedup.interval[1])}×")
    aside = f"({speedup.interval_text})" if speedup.interval else ""
    return StyledText(f"{figure(speedup.estimate)}×", aside)


def figure_text(value: float | None, unit: str = "") -> StyledText:
    return DASH if value is None else StyledText(figure(value) + unit)


def quiet(text: str) -> StyledText:
    return StyledText(text, tone="quiet")
