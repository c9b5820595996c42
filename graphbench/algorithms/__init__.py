"""The algorithms, and finding one by its name.

Each has one module here, with its definition, its check and its summary. It subclasses one of the
kinds of answer in answer_kinds.py, and needs no registration. judging.py checks every answer.
"""

from collections.abc import Mapping, Sequence
from importlib import import_module
from pkgutil import iter_modules

from graphbench import schema
from graphbench.algorithms.base import Algorithm
from graphbench.errors import InputError, did_you_mean
from graphbench.text import split_pairs

DEFAULT = ("bfs", "sssp", "pr", "tc")

_CLASSES = {
    member
    for module in iter_modules(__path__, f"{__name__}.")
    for member in vars(import_module(module.name)).values()
    if isinstance(member, type) and issubclass(member, Algorithm) and hasattr(member, "name")
}
ALGORITHMS = {cls.name: cls() for cls in sorted(_CLASSES, key=lambda cls: cls.place)}
_BY_ANY_NAME = {
    name: type(algorithm)
    for algorithm in ALGORITHMS.values()
    for name in (algorithm.name, *algorithm.aliases)
}


def is_builtin(name: str) -> bool:
    return name.lower() in (*_BY_ANY_NAME, "all")


def named(text: str, own: Mapping[str, Algorithm] = {}) -> Algorithm:
    """Parse `NAME[:key=value...]`. `own` has the user's problems, by name."""
    name, pairs = split_pairs(text)
    if name in own:
        if pairs:
            raise InputError(f"{text}: there is no {name} parameter. Drop {min(pairs)}.")
        return own[name]
    if "=" in name:
        raise InputError(f"{text} is a parameter. Write NAME:a=1:b=2, with colons.")
    if name.lower() not in _BY_ANY_NAME:
        # A name that is merely similar is usually another problem, such as weighted_pagerank.
        known = [*_BY_ANY_NAME, *own]
        hint = did_you_mean(name, known, likeness=0.9)
        raise InputError(
            f"unknown algorithm {name!r}.{hint} Choose from: {', '.join(known)}. Your own need an "
            "[algorithms.NAME] table in graphbench.toml."
        )
    with schema.at(text):
        return schema.from_pairs(_BY_ANY_NAME[name.lower()], pairs, f"{name} parameter")


def chosen(names: Sequence[str], own: Mapping[str, Algorithm] = {}) -> list[Algorithm]:
    """Parse the values of --algo, with `all` expanded and repeats dropped."""
    expanded: list[str] = []
    for name in names or DEFAULT:
        expanded += ALGORITHMS if name.lower() == "all" else [name]
    return list(dict.fromkeys(named(text, own) for text in expanded))
