"""Which of a table's columns are the ends, the weight and the direction, in text or in Arrow."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product

from graphbench.errors import InputError, unknown
from graphbench.graph.options import GraphOptions, Undecided
from graphbench.graph.readers.rows import NUMBER
from graphbench.text import excerpt, listed

FRAME = "the frame"
IS_EDGE = {"directed": False, "undirected": True, "mutual": True}  # Gephi's Type
IS_EDGE |= dict.fromkeys(("->", "-->", "=>", "→"), False) | dict.fromkeys(("--", "<->", "↔"), True)

# Headings, once lower-cased and stripped of all but letters and digits.
_FROM, _TO = "source|src|from|start|origin", "target|tgt|dst|destination|dest|to|end"
_OF_A_VERTEX = r"(node|vertex)?(id|name|label)?"
_NUMBERED = r"(node|vertex|id|numericid|v|x)"
_SURE_ENDS = re.compile(rf"({_FROM}){_OF_A_VERTEX} ({_TO}){_OF_A_VERTEX}|{_NUMBERED}1 {_NUMBERED}2")
_PAIRED_ENDS = re.compile(rf"(?:{_FROM})(\w+) (?:{_TO})\1|(\w+)(?:{_FROM}) \2(?:{_TO})")
_LIKELY_ENDS = re.compile(
    rf"{_PAIRED_ENDS.pattern}|(\w+)[1a] \3[2b]|u v|i j|a b|0 1"
    r"|payer(id)? payee(id)?|caller(id)? callee(id)?|buyer(id)? seller(id)?"
    r"|row col(umn)?|parent child|subject object|head tail|sender(id)? (receiver|recipient)(id)?"
)
_WEIGHT = re.compile(r"(edge)?(weights?|wt|w|cost|dist|distance|length|value)")
_NO_WEIGHT = re.compile(r"time|(edge)?(id|key|type|label)")
# A heading's last word, so that a candidate is no date and an account no count.
_TIMES = frozenset(("timestamp", "unixts", "ts", "date", "datetime", "year"))
_MEASURES = frozenset(("time", "amount", "count", "rating", "score"))
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\b.*|\d\d?:\d\d.*")
_UNIX_TIMES = (range(6 * 10**8, 4 * 10**9), range(6 * 10**11, 4 * 10**12))  # in s and in ms


@dataclass(frozen=True, eq=False)
class Sample:
    """A column's heading, if there is one, and its first cells."""

    index: int
    title: str | None
    cells: Sequence[str]

    def __str__(self) -> str:
        return f"{self.index + 1} ({excerpt(self.title or next(filter(None, self.cells), ''))})"

    @property
    def heading(self) -> str:
        return normalised(self.title or "")

    @property
    def last_word(self) -> str:
        return ["", *re.findall(r"[A-Z]?[a-z]+|[A-Z]+", (self.title or "")[:100])][-1].lower()

    @property
    def counts_up(self) -> bool:
        return any(
            list(self.cells) == [str(n + first) for n in range(len(self.cells))] for first in (0, 1)
        )

    @property
    def is_numeric(self) -> bool:
        return 2 * sum(map(is_number, self.cells)) > len(self.cells)

    @property
    def may_be_vertices(self) -> bool:
        has_fractions = any(
            re.fullmatch(NUMBER, c) and float(c) % 1
            for c in (c.replace(",", ".") for c in self.cells)
        )
        is_other = self.last_word in _TIMES | _MEASURES or _WEIGHT.fullmatch(self.heading)
        return not (has_fractions or is_other or all(map(_DATE.fullmatch, self.cells)))


@dataclass(frozen=True)
class Columns:
    tail: int = 0
    head: int = 1
    weight: int | None = None
    direction: int | None = None
    notes: tuple[str, ...] = ()


def choose(subject: str, table: Sequence[Sample], options: GraphOptions) -> Columns:
    ends = {end for pair in sure_ends([column.title or "" for column in table])[:1] for end in pair}
    used = [column for column in table if any(column.cells) or column.index in ends]
    kinds = (
        c for c in used if c.heading in ("type", "") and c.index and c.cells[0].lower() in IS_EDGE
    )
    direction = next(kinds, None)
    weight = None if options.drops_weights else _named(subject, "weight", options.weight, table)
    rest = [column for column in used if column not in (direction, weight)]
    if len(rest) > 2 and rest[0].title is not None and _holds_row_numbers(rest[0]):
        del rest[0]
    tail, head = (
        _named(subject, key, getattr(options, key), table) for key in ("source", "target")
    )
    if not (tail and head):
        found = _ends(subject, rest if len(rest) > 1 else table[:2])
        tail, head = (tail or found[found[0] is head], head or found[found[1] is not tail])
    if tail is head or weight in (tail, head):
        raise InputError(f"{subject}: one column is chosen twice. Choose one for each.")

    others = [column for column in rest if column not in (tail, head)]
    weight = weight or (None if options.weight else _weight(others))
    notes = [
        f"column {column} is not used"
        for column in used
        if column not in (tail, head, weight, direction)
    ]
    if (
        not options.source
        and not _SURE_ENDS.fullmatch(f"{tail.heading} {head.heading}")
        and (tail.title or tail.index or head.index > 1)
    ):
        notes.insert(
            0, f"columns {tail} and {head} are taken for source and target, with one set of ids"
        )
    if weight and not options.weight and not weight.heading.startswith("weight"):
        notes.append(f"column {weight} is taken for the weight")
    at_weight, at_direction = (None if c is None else c.index for c in (weight, direction))
    return Columns(tail.index, head.index, at_weight, at_direction, tuple(notes))


def sure_ends(fields: Sequence[str]) -> list[tuple[int, int]]:
    """The pairs of these fields that, as headings, can only mean a source and a target."""
    headings = list(enumerate(map(normalised, fields[:100])))
    return [
        (i, j)
        for (i, a), (j, b) in product(headings, headings)
        if _SURE_ENDS.fullmatch(f"{a} {b}") or _PAIRED_ENDS.fullmatch(f"{a} {b}")
    ]


def is_weight_heading(field: str) -> bool:
    return bool(_WEIGHT.fullmatch(normalised(field)))


def normalised(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading[:100].lower())


def is_number(field: str) -> bool:
    """Whether the field is meant as a number, in any country's spelling."""
    return bool(re.fullmatch(r"[^\w\[<]{0,2}\d[\d.,' \u00a0]*([eEdD][+-]?\d+)?\s?[^\w]?", field))


def _named(subject: str, key: str, wanted: str | None, table: Sequence[Sample]) -> Sample | None:
    """A heading comes before a number, since pandas heads its columns 0 and 1."""
    if wanted is None:
        return None
    found = [column for column in table if column.title == wanted]
    found = found or [c for c in table if c.heading and c.heading == normalised(wanted)]
    found = found or [column for column in table if str(column.index + 1) == wanted]
    if len(found) > 1:
        raise InputError(
            f"{subject}: several columns are called {wanted!r}. Give {key} as a number."
        )
    if not found:
        titles = [column.title or str(column.index + 1) for column in table[:30]]
        raise InputError(f"{subject}: {unknown(f'{key} column', wanted, titles)}")
    return found[0]


def _holds_row_numbers(column: Sample) -> bool:
    """As pandas and R write them."""
    return column.heading in ("", "unnamed0") or (
        column.heading in ("id", "edgeid", "index") and column.counts_up
    )


def _ends(subject: str, table: Sequence[Sample]) -> Sequence[Sample]:
    plausible = [column for column in table[:100] if column.may_be_vertices]
    pairs = [(a, b) for a, b in product(plausible, plausible) if a is not b]
    for pattern in (_SURE_ENDS, _LIKELY_ENDS):
        named = [(a, b) for a, b in pairs if pattern.fullmatch(f"{a.heading} {b.heading}")]
        if len(named) == 1:
            return named[0]
        if named:
            plausible = [column for column in plausible if any(column in pair for pair in named)]
            break
    else:
        if len(table) == 2 and not any(_WEIGHT.fullmatch(column.heading) for column in table):
            return table
        if len(plausible) == 2 and not set(plausible[0].cells).isdisjoint(plausible[1].cells):
            return plausible
        if len(table) > 2 and _lead_as_ends(table, plausible):
            return table[:2]
    if len(table) < 2:
        raise InputError(f"{subject}: there is one column. An edge needs a source and a target.")
    choices = plausible if len(plausible) > 1 else table
    likeliest = max(combinations(choices[:12], 2), key=lambda p: len({*p[0].cells} & {*p[1].cells}))
    source, target = (
        c.title if re.fullmatch(r"\w+", c.title or "") else c.index + 1 for c in likeliest
    )
    example = f":source={source}:target={target} after the file's name"
    if subject == FRAME:
        example = f"graph_options={ {'source': source, 'target': target} }"
    raise Undecided(
        f"{subject}: the ends may be any of the columns {listed(map(str, choices[:12]))}. Choose "
        f"by name or number, as in {example}."
    )


def _lead_as_ends(table: Sequence[Sample], plausible: Sequence[Sample]) -> bool:
    """Whether nothing speaks against the custom that the ends come first."""
    first, second = table[:2]
    if first.is_numeric and second.is_numeric:
        return first.title is None
    if first.is_numeric or second.is_numeric or plausible[:2] != [first, second]:
        return False
    names = {*first.cells, *second.cells}
    rivals = [column for column in plausible[2:] if not column.is_numeric]
    meet = not set(first.cells).isdisjoint(second.cells)
    return not rivals or (meet and all(names.isdisjoint(column.cells) for column in rivals))


def _weight(others: Sequence[Sample]) -> Sample | None:
    if named := [column for column in others if _WEIGHT.fullmatch(column.heading)]:
        return min(named, key=lambda column: "w" not in column.heading)
    if not others or (others[0].title is not None and others[1:]):
        return None
    cells = others[0].cells
    is_time = all(c.isdecimal() and any(int(c[:20]) in span for span in _UNIX_TIMES) for c in cells)
    is_time = is_time or others[0].last_word in _TIMES or all(map(_DATE.fullmatch, cells))
    is_other = is_time or _NO_WEIGHT.fullmatch(others[0].heading)
    return others[0] if any(map(is_number, cells)) and not is_other else None
