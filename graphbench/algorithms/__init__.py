"""The problems: for each, one module with its definition, its check and the work it stands for."""

from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules

from graphbench.algorithms.base import Algorithm
from graphbench.errors import unknown

DEFAULT = ("bfs", "sssp", "pr", "tc")

_FOUND = {
    each
    for module in iter_modules(__path__, f"{__name__}.")
    for each in vars(import_module(module.name)).values()
    if isinstance(each, type) and issubclass(each, Algorithm) and hasattr(each, "name")
}
ALGORITHMS = {each.name: each() for each in sorted(_FOUND, key=lambda each: each.place)}
_BY_ANY_NAME = {
    name: algorithm
    for algorithm in ALGORITHMS.values()
    for name in (algorithm.name, *algorithm.aliases)
}


def named(name: str) -> Algorithm:
    if name.lower() not in _BY_ANY_NAME:
        raise unknown("algorithm", name, _BY_ANY_NAME)
    return _BY_ANY_NAME[name.lower()]


def chosen(names: Sequence[str]) -> list[Algorithm]:
    return list(dict.fromkeys(map(named, names or DEFAULT)))
