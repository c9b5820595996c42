"""Refusing a `[drivers.NAME]` table whose keys have the right types, but cannot work together."""

from __future__ import annotations

import re
from collections.abc import Mapping

from graphbench.algorithms.base import Algorithm
from graphbench.errors import InputError, unknown
from graphbench.systems.program_command import (
    ALGORITHM_PLACEHOLDERS,
    IF_UNDIRECTED,
    Recipe,
    placeholders,
)
from graphbench.text import listed

_CASE_PLACEHOLDERS = {"source", "runs", "answer", "pivots"}  # which differ from case to case
# A parameter cannot have one of these names. If it has any other placeholder's, it takes its place.
_RESERVED = (
    *("graph", "source", "runs", "answer", "algorithm", "converted", "if_undirected"),
    *("threads", "vertices", "arcs", "iterations", "damping"),
)
_EXAMPLES = {
    "algorithms": '["bfs"]',
    "command": '["./my_bfs", "{graph}", "{source}", "{runs}", "{answer}"]',
    "time": "'took (?P<ms>[0-9.]+) ms'",
    "reveals": "'reached (?P<reached>[0-9]+)'",
    "driver": '"networkx", or "my_module:MyDriver"',
}


def require_placeholders(recipe: Recipe, algorithm: Algorithm, params: list[str]) -> None:
    converting = placeholders(recipe.convert)
    known = dict.fromkeys([*_RESERVED, *ALGORITHM_PLACEHOLDERS, "seed", *params])
    if "converted" in recipe.passed and not recipe.convert:
        raise InputError("{converted} is what convert makes. Add a convert command.")
    if undefined := (recipe.passed | converting).difference(known):
        choices = [f"{{{name}}}" for name in known]
        raise unknown("placeholder", f"{{{min(undefined)}}}", choices)
    if recipe.convert and (
        not converting >= {"graph", "converted"} or (converting & _CASE_PLACEHOLDERS) - {*params}
    ):
        raise InputError(
            "convert runs once a graph. Give it {graph} and {converted}, and no {source}, {runs} "
            "or {answer}."
        )
    for word in (*recipe.command, *recipe.convert):
        if word != IF_UNDIRECTED and "if_undirected" in placeholders([word]):
            raise InputError(f"{IF_UNDIRECTED} has to be a word of its own. Split {word!r}.")
    needed = ["converted" if recipe.convert else "graph"]
    if algorithm.takes_source and not (algorithm.name == "bc" and "pivots" in recipe.passed):
        needed.append("source")
    if recipe.answer == "parents":
        needed.append("answer")
    for name in (*needed, *algorithm.params):
        if name not in recipe.passed:
            raise never_passed(name)


def require_distinct_commands(recipes: Mapping[str, Recipe]) -> None:
    calls = [repr((r.command, r.env)) for r in recipes.values() if "algorithm" not in r.passed]
    if len(set(calls)) < len(calls):
        raise never_passed("algorithm")


def require_useful_reveals(recipes: Mapping[str, Recipe], known: Mapping[str, Algorithm]) -> None:
    all_figures = {figure for algorithm in known.values() for figure in algorithm.figures}
    for pattern in {recipe.reveals for recipe in recipes.values()} - {""}:
        if undefined := groups("reveals", pattern) - all_figures:
            raise unknown("group of reveals", min(undefined), sorted(all_figures))
        using = [known[name] for name in recipes if recipes[name].reveals == pattern]
        figures = dict.fromkeys(figure for algorithm in using for figure in algorithm.figures)
        if groups("reveals", pattern).isdisjoint(figures):
            raise malformed("reveals", f"must have a group among {listed(figures)}")


def require_parameter_name(name: str) -> None:
    if name in _RESERVED:
        raise InputError(
            f"a parameter cannot be called {name!r}, because graphbench fills in {{{name}}} "
            f"itself. Rename it, as in my_{name}."
        )
    if not re.fullmatch(r"\w+", name):
        raise InputError(f"a parameter cannot be called {name!r}. Use letters, digits and _.")


def never_passed(name: str) -> InputError:
    return InputError(f"the command never passes {{{name}}} to the program. Add it.")


def malformed(key: str, fault: str) -> InputError:
    return InputError(f"{key} {fault}. Write it like: {key} = {_EXAMPLES[key]}")


def groups(key: str, pattern: str) -> set[str]:
    try:
        return set(re.compile(pattern).groupindex)
    except re.error as error:
        raise malformed(key, f"must be a regular expression ({error})") from error
