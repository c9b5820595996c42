"""The `[drivers.NAME]` tables of graphbench.toml, which make a driver of the user's own program."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from graphbench import algorithms, toml
from graphbench.algorithms.base import Algorithm
from graphbench.driver.parameters import Parameter, spelled
from graphbench.errors import InputError, unknown

DEFAULT_PATH = Path("graphbench.toml")
PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}|\{(\w+)\}")  # doubled braces stand for themselves
UNITS_MS = {"s": 1e3, "ms": 1.0, "us": 1e-3}

_PLACEHOLDERS = ("graph", "source", "runs", "answer", "algorithm")
_EXAMPLES = {
    "algorithms": '["bfs"]',
    "command": '["./my_bfs", "{graph}", "{source}", "{runs}", "{answer}"]',
    "time": "'took (?P<ms>[0-9.]+) ms'",
    "params": "{ block = [128, 64] }",
    "precision": '"float32"',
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


def read_tables(path: Path | None, taken: Collection[str]) -> dict[str, Table]:
    """The tables of this file, or of the default one if it exists. `taken` names are refused."""
    if path is None and not DEFAULT_PATH.exists():
        return {}
    path = path or DEFAULT_PATH
    document, tables, where = toml.read(path), {}, str(path)
    try:
        toml.require_known(document, ["drivers"])
        drivers = document.get("drivers", {})
        if not isinstance(drivers, dict) or not all(isinstance(t, dict) for t in drivers.values()):
            raise InputError("each driver needs a heading of its own, such as [drivers.mine].")
        for name, fields in drivers.items():
            where = f"{path}, [drivers.{name}]"
            if name in taken:
                raise InputError("an installed driver has this name. Choose another.")
            if not re.fullmatch(r"\w[\w.+-]*", name):
                raise InputError("a driver's name takes letters, digits and _ . + - only.")
            tables[name] = _table(fields, path.absolute().parent)
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
    return tables


def _table(fields: dict[str, Any], folder: Path) -> Table:
    toml.require_known(fields, _EXAMPLES)
    chosen = [algorithms.named(name) for name in _words(fields, "algorithms")]
    command, parameters = _words(fields, "command"), _parameters(fields.get("params", {}))
    precision = fields.get("precision", "float64")
    if precision not in ("float64", "float32"):
        raise unknown("precision", str(precision), ("float64", "float32"))

    _require_placeholders(command, chosen, parameters)
    return Table(
        folder, tuple(each.name for each in chosen), command, _time(fields), parameters, precision
    )


def _require_placeholders(
    command: tuple[str, ...], chosen: list[Algorithm], parameters: tuple[Parameter, ...]
) -> None:
    names, used = [parameter.name for parameter in parameters], _placeholders(command)
    known = [*_PLACEHOLDERS, *names]
    if strays := used.difference(known):
        raise unknown("placeholder", f"{{{min(strays)}}}", [f"{{{each}}}" for each in known])
    is_needed = {
        "graph": True,
        "source": any(each.takes_source for each in chosen),
        **dict.fromkeys(names, True),
        "algorithm": len(set(chosen)) > 1,
    }
    if missing := [name for name in is_needed if is_needed[name] and name not in used]:
        raise InputError(f"the command never passes {{{missing[0]}}} to the program. Add it.")


def _placeholders(command: tuple[str, ...]) -> set[str]:
    return {found[2] for word in command for found in PLACEHOLDER.finditer(word) if found[2]}


def _malformed(fields: dict[str, Any], key: str, kind: str) -> InputError:
    fault = f"must be {kind}" if key in fields else "is missing"
    return InputError(f"{key} {fault}. Write it like: {key} = {_EXAMPLES[key]}")


def _words(fields: dict[str, Any], key: str) -> tuple[str, ...]:
    words = fields.get(key)
    if not (
        isinstance(words, list)
        and words
        and all(isinstance(w, str) and "\0" not in w for w in words)
    ):
        raise _malformed(fields, key, "a list of strings")
    return tuple(words)


def _time(fields: dict[str, Any]) -> re.Pattern[str]:
    if not isinstance(fields.get("time"), str):
        raise _malformed(fields, "time", "a regular expression in quotes")
    try:
        pattern = re.compile(fields["time"], re.MULTILINE)
    except re.error as error:
        raise _malformed(fields, "time", f"a regular expression ({error})") from error
    if len(pattern.groupindex.keys() & UNITS_MS) != 1:
        raise _malformed(fields, "time", "a pattern with one group named s, ms or us")
    return pattern


def _parameters(params: Any) -> tuple[Parameter, ...]:
    if not isinstance(params, dict):
        raise _malformed({"params": params}, "params", "a table")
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
