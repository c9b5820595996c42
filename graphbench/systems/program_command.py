"""A program's command line for one algorithm, and filling in its {placeholders}."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from graphbench.answer import StoppingRule
from graphbench.driver.interface import FileFormat
from graphbench.driver.parameters import Value
from graphbench.text import as_typed

UNITS_MS = {"s": 1e3, "ms": 1.0, "us": 1e-3}
ALGORITHM_PLACEHOLDERS = ("iterations", "damping", "weighted", "pivots", "resolution")
IF_UNDIRECTED = "{if_undirected}"
PIVOTS_FILE = "pivots.txt"

Precision = Literal["float64", "float32", "int64", "int32"]
INTEGER_LIMITS = {"int64": 2**63, "int32": 2**31}  # the least number that each cannot hold

_PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}|\{(\w+)\}")  # doubled braces stand for themselves


@dataclass(frozen=True)
class Recipe:
    """A program's table as it applies to one algorithm. docs/own-system.md describes each field.

    The repr is hashed into the program's version, so renaming the class or changing its fields
    stops every stored study from resuming.
    """

    command: tuple[str, ...]
    time: str
    precision: Precision = "float64"
    format: FileFormat = "mtx"
    convert: tuple[str, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    files: Sequence[str] = ()
    answer: Literal["values", "parents"] = "values"
    reveals: str = ""
    pagerank: StoppingRule | None = None
    clock: str = "whatever the program times itself"
    if_undirected: tuple[str, ...] = ()
    same_clock: bool = field(default=False, repr=False)  # it changes no time, and so no version

    @property
    def passed(self) -> set[str]:
        """The placeholders that reach the program."""
        return placeholders([*self.command, *self.if_undirected, *self.env.values()])

    def words(self, command: Sequence[str], *, directed: bool) -> list[str]:
        """`command` or `convert`, with the words for an undirected graph in their place."""
        if command is self.command and IF_UNDIRECTED not in command:
            # Many programs take their last word for the file, unless it is an option's value.
            ends_in_file = bool(placeholders(command[-1:]) & {"graph", "converted"})
            follows_an_option = len(command) > 1 and command[-2].startswith("-")
            if ends_in_file and len(command) > 1 and not follows_an_option:
                command = [*command[:-1], IF_UNDIRECTED, command[-1]]
            else:
                command = [*command, IF_UNDIRECTED]
        words: list[str] = []
        for word in command:
            if word != IF_UNDIRECTED:
                words.append(word)
            elif not directed:
                words += self.if_undirected
        return words


@dataclass(frozen=True)
class Invocation:
    """The commands with which a person can repeat a run."""

    commands: list[list[str]]
    variables: Mapping[str, str | None]  # None stands for a value that may be a secret


def placeholders(words: Sequence[str]) -> set[str]:
    return {match[2] for word in words for match in _PLACEHOLDER.finditer(word) if match[2]}


def literal_parts(word: str) -> list[str]:
    """The text before, between and after its placeholders."""
    return _PLACEHOLDER.split(word)[:: _PLACEHOLDER.groups + 1]


def filled(word: str, values: Mapping[str, Value]) -> str:
    """Replace each placeholder that has a value, and leave the others as they are."""

    def value(match: re.Match[str]) -> str:
        return f"{{{match[1]}}}" if match[1] else as_typed(values.get(match[2], match[0]))

    return _PLACEHOLDER.sub(value, word)
