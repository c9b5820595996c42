"""The `[drivers.NAME]` tables of graphbench.toml, which make a driver of the user's own program."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from graphbench import algorithms, schema
from graphbench.algorithms.base import Algorithm
from graphbench.driver.parameters import Parameter, spelled
from graphbench.errors import InputError, unknown
from graphbench.schema import Text

DEFAULT_PATH = Path("graphbench.toml")
PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}|\{(\w+)\}")  # doubled braces stand for themselves
UNITS_MS = {"s": 1e3, "ms": 1.0, "us": 1e-3}

_PLACEHOLDERS = ("graph", "source", "runs", "answer", "algorithm")
_OF_ALGORITHMS = ("iterations", "damping")  # unless a parameter of the table has the name
_Words = Annotated[tuple[Text, ...], Meta(min_length=1, description="a list of strings")]
_Drivers = Annotated[
    dict[str, dict[str, Any]], Meta(description="tables under headings such as [drivers.mine]")
]
_KEYS = {
    "algorithms": list[Text],
    "command": _Words,
    "time": Annotated[str, Meta(description="a regular expression in quotes")],
    "params": dict[str, Any],
    "precision": Literal["float64", "float32"],
}
_REQUIRED = {
    "algorithms": '["bfs"]',
    "command": '["./my_bfs", "{graph}", "{source}", "{runs}", "{answer}"]',
    "time": "'took (?P<ms>[0-9.]+) ms'",
}


@dataclass(frozen=True)
class Table:
    folder: Path  # of the file; the command runs there
    algorithms: tuple[str, ...]
    command: tuple[str, ...]
    time: re.Pattern[str]
    parameters: tuple[Parameter, ...]
    precision: Literal["float64", "float32"]

    def uses(self, placeholder: str) -> bool:
        return placeholder in _placeholders(self.command)

    @property
    def honours(self) -> tuple[str, ...]:
        own = {parameter.name for parameter in self.parameters}
        return tuple(name for name in _OF_ALGORITHMS if self.uses(name) and name not in own)


def read_tables(path: Path | None, taken: Collection[str]) -> dict[str, Table]:
    """The tables of this file, or of the default one if it exists. `taken` names are refused."""
    if path is None and not DEFAULT_PATH.exists():
        return {}
    path = path or DEFAULT_PATH
    document, tables = schema.read_toml(path), {}
    with schema.at(str(path)):
        drivers = schema.table(document, {"drivers": _Drivers}).get("drivers", {})
    for name, fields in drivers.items():
        with schema.at(f"{path}, [drivers.{name}]"):
            if name in taken:
                raise InputError("an installed driver has this name. Choose another.")
            if not re.fullmatch(r"\w[\w.+-]*", name):
                raise InputError("a driver's name takes letters, digits and _ . + - only.")
            tables[name] = _table(schema.table(fields, _KEYS, "{}"), path.absolute().parent)
    return tables


def _table(fields: dict[str, Any], folder: Path) -> Table:
    for key in (key for key in _REQUIRED if key not in fields):
        raise _malformed(key, "is missing")
    if given := [name for name in fields["algorithms"] if ":" in name]:
        raise InputError(f"algorithms takes plain names. Give {given[0]} to --algo instead.")
    chosen = algorithms.chosen(fields["algorithms"])
    command, parameters = fields["command"], _parameters(fields.get("params", {}))
    _require_placeholders(command, chosen, parameters)
    names, precision = tuple(each.name for each in chosen), fields.get("precision", "float64")
    return Table(folder, names, command, _time(fields["time"]), parameters, precision)


def _require_placeholders(
    command: tuple[str, ...], chosen: list[Algorithm], parameters: tuple[Parameter, ...]
) -> None:
    names, used = [parameter.name for parameter in parameters], _placeholders(command)
    known = list(dict.fromkeys([*_PLACEHOLDERS, *_OF_ALGORITHMS, *names]))
    if strays := used.difference(known):
        raise unknown("placeholder", f"{{{min(strays)}}}", [f"{{{each}}}" for each in known])
    is_needed = {
        "graph": True,
        "source": any(each.takes_source for each in chosen),
        **dict.fromkeys([*names, *(key for each in chosen for key in each.params)], True),
        "algorithm": len(set(chosen)) > 1,
    }
    if missing := [name for name in is_needed if is_needed[name] and name not in used]:
        raise InputError(f"the command never passes {{{missing[0]}}} to the program. Add it.")


def _placeholders(command: tuple[str, ...]) -> set[str]:
    return {found[2] for word in command for found in PLACEHOLDER.finditer(word) if found[2]}


def _malformed(key: str, fault: str) -> InputError:
    return InputError(f"{key} {fault}. Write it like: {key} = {_REQUIRED[key]}")


def _time(text: str) -> re.Pattern[str]:
    try:
        pattern = re.compile(text, re.MULTILINE)
    except re.error as error:
        raise _malformed("time", f"must be a regular expression ({error})") from error
    if len(pattern.groupindex.keys() & UNITS_MS) != 1:
        raise _malformed("time", "must be a pattern with one group named s, ms or us")
    return pattern


def _parameters(params: dict[str, Any]) -> tuple[Parameter, ...]:
    parameters = []
    for name, listed in params.items():
        if name in _PLACEHOLDERS or not re.fullmatch(r"\w+", name):
            raise InputError(
                f"a parameter cannot be called {name!r}. Use letters, digits and _, and none of "
                f"{', '.join(_PLACEHOLDERS)}."
            )
        values = listed if isinstance(listed, list) else [listed]
        if {type(value) for value in values} == {int, float}:
            values = [float(value) for value in values]
        if {type(value) for value in values} not in ({bool}, {int}, {float}, {str}):
            raise InputError(f"params.{name} must list numbers, strings or booleans, of one kind.")
        listing = ", ".join(map(spelled, values))
        parser = Parameter(name, type(values[0]), f"its table lists {listing}")
        tried = tuple(parser.parse(spelled(value)) if value else value for value in values)
        parameters.append(replace(parser, default=tried[0], suggestions=tried))
    return tuple(parameters)
