"""Reading the value of each key of a suite. Each reader returns it, or says what it must be."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import product
from typing import Any, TypeVar

from graphbench import algorithms, toml
from graphbench.driver.parameters import Setting
from graphbench.errors import InputError, unknown
from graphbench.memory import parse_size
from graphbench.text import excerpt

T = TypeVar("T")
Reader = Callable[[Any], Any]

MAX_SETTINGS = 10_000


@contextmanager
def at(place: str) -> Iterator[None]:
    """Begin the message of any mistake with where it is."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from error


def table(fields: object, readers: Mapping[str, Reader]) -> dict[str, Any]:
    if not isinstance(fields, dict):
        raise _must_be("a table of keys and values", fields)
    toml.require_known(fields, readers)
    values = {}
    for key, value in fields.items():
        with at(key):
            values[key] = readers[key](value)
    return values


def mapping(read: Reader) -> Callable[[Any], dict[str, Any]]:
    """A table whose keys are the user's own."""
    return lambda value: table(value, dict.fromkeys(value if isinstance(value, dict) else (), read))


def several(read: Callable[[Any], T]) -> Callable[[Any], list[T]]:
    """A list, for which a single item may stand."""

    def read_all(value: object) -> list[T]:
        if value == []:
            raise InputError("the list is empty. Fill it, or remove the key.")
        return [read(each) for each in (value if isinstance(value, list) else [value])]

    return read_all


def whole(least: int, most: int = 10**6) -> Callable[[Any], int]:
    def read(value: object) -> int:
        if type(value) is not int or not least <= value <= most:
            raise _must_be(f"a whole number from {least} to {most}", value)
        return value

    return read


def one_of(*choices: str) -> Callable[[Any], str]:
    def read(value: object) -> str:
        if text(value) not in choices:
            raise unknown("value", text(value), choices)
        return text(value)

    return read


def matching(pattern: str, kind: str) -> Callable[[Any], str]:
    def read(value: object) -> str:
        if isinstance(value, bool | list | dict) or not re.fullmatch(pattern, str(value)):
            raise _must_be(kind, value)
        return str(value)

    return read


def text(value: object) -> str:
    if not isinstance(value, str) or "\0" in value:
        raise _must_be("text in quotes", value)
    return value


def truth(value: object) -> bool:
    if not isinstance(value, bool):
        raise _must_be("true or false, without quotes", value)
    return value


def seconds(value: object) -> float:
    if isinstance(value, bool) or not (isinstance(value, int | float) and value > 0):
        raise _must_be("a number of seconds, more than 0", value)
    return float(value)


def size(value: object) -> int:
    return parse_size(value if isinstance(value, str) else repr(value))


def algorithm(value: object) -> str:
    return algorithms.named(text(value)).name


def vertex(value: object) -> int | str:
    return value if type(value) is int else text(value)


def settings(value: object) -> list[Setting]:
    """`"native:delta=8"`, or a grid: `{ driver = "native", params = { delta = [2, 8] } }`."""
    if not isinstance(value, dict):
        return [Setting.parse(text(value))]
    if value and all(isinstance(each, dict) for each in value.values()) and "params" not in value:
        raise InputError("[drivers.NAME] tables go in graphbench.toml. List their names here.")
    fields = table(value, {"driver": text, "params": mapping(several(_scalar))})
    if "driver" not in fields:
        raise InputError('a grid needs its driver: { driver = "native", params = { ... } }.')
    fixed, axes = Setting.parse(fields["driver"]), fields.get("params", {})
    if (count := math.prod(map(len, axes.values()))) > MAX_SETTINGS:
        raise InputError(f"the grid has {count:,} settings, over {MAX_SETTINGS:,}. Try `tune`.")
    return [
        Setting(fixed.driver, {**fixed.params, **dict(zip(axes, point, strict=True))})
        for point in product(*axes.values())
    ]


def _scalar(value: object) -> object:
    if not isinstance(value, bool | int | float | str):
        raise _must_be("a list of numbers, text or booleans", value)
    return value


def _must_be(kind: str, value: object) -> InputError:
    shown = excerpt(value) if isinstance(value, str) else excerpt(str(value)).strip("'\"")
    return InputError(f"it must be {kind}, not {shown}.")
