"""Reading the `[drivers.NAME]` tables of graphbench.toml."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta

from graphbench import algorithms, schema
from graphbench.algorithms.base import Algorithm
from graphbench.algorithms.edge_set import EdgeSet
from graphbench.algorithms.own import Own
from graphbench.algorithms.traversal import Traversal
from graphbench.answer import TOLERANCE, StoppingRule
from graphbench.driver.interface import FileFormat
from graphbench.driver.parameters import Parameter
from graphbench.errors import InputError, unknown
from graphbench.schema import Text
from graphbench.systems import config_file, own_problems, table_mistakes
from graphbench.systems.driver_origin import Origin, RepositorySpec
from graphbench.systems.program_command import (
    UNITS_MS,
    Precision,
    Recipe,
    placeholders,
)
from graphbench.systems.program_driver import ProgramTable
from graphbench.systems.python_class import PythonClass
from graphbench.systems.table_mistakes import groups, malformed, never_passed
from graphbench.text import as_typed
from graphbench.worker.interpreter import Python

_Words = Annotated[tuple[Text, ...], Meta(min_length=1, description="a list of strings")]
_Pattern = Annotated[str, Meta(description="a regular expression in quotes")]
_Name = Annotated[str, Meta(pattern=r"^[^=\0]+$")]
_Variables = Annotated[
    dict[_Name, Text | int], Meta(description='a table of text, as in { THREADS = "{threads}" }')
]
_SHARED_KEYS = {"env": _Variables, "build": _Words | Text}
_RECIPE_KEYS = _SHARED_KEYS | {
    "command": _Words,
    "time": _Pattern,
    "params": dict[str, Any],
    "precision": Precision,
    "format": FileFormat,
    "convert": _Words,
    "files": list[Text],
    "answer": Literal["values", "parents"],
    "reveals": _Pattern,
    "pagerank": dict[str, Any],
    "clock": Text,
    "same_clock": bool,
    "if_undirected": Annotated[tuple[Text, ...], Meta(description="a list of strings")],
}
_PROGRAM_KEYS = _RECIPE_KEYS | {"algorithms": list[Text], "repository": Text}
_PYTHON_KEYS = _SHARED_KEYS | {"driver": Text, "python": Text, "repository": Text}
_RULE_KEYS = schema.shapes(StoppingRule) | {
    "threshold": Annotated[float, Meta(ge=0, le=1, description="a number from 0 to 1")]
}


def read_tables(
    path: Path | None, installed: Mapping[str, PythonClass], problems: Sequence[Own] = ()
) -> dict[str, Origin]:
    """The drivers that have a table, by name."""
    own = own_problems.read_problems(path, problems)
    path, drivers = config_file.section(path, "drivers")
    folder = path.absolute().parent
    tables: dict[str, Origin] = {}
    for name, fields in drivers.items():
        with schema.at(f"{path}, [drivers.{name}]"):
            if name in installed:
                raise InputError("an installed driver has this name. Choose another.")
            if not re.fullmatch(r"\w[\w.+-]*", name):
                raise InputError("a driver's name takes letters, digits and _ . + - only.")
            if fields.keys() & {"driver", "python"}:
                tables[name] = _python_table(fields, folder, installed)
            else:
                tables[name] = _program_table(fields, folder, own)
    return tables


def _python_table(
    given: dict[str, Any], folder: Path, installed: Mapping[str, PythonClass]
) -> Origin:
    fields = schema.table(given, _PYTHON_KEYS, "{}")
    if "driver" not in fields:
        raise malformed("driver", "is missing")
    name, variables = fields["driver"], _variables(fields)
    if placeholders(list(variables.values())):
        raise InputError("a Python driver's env takes no placeholders. Write the values out.")
    if name not in installed and not re.fullmatch(r"[\w.]+:[\w.]+", name):
        raise InputError(f"{unknown('driver', name, installed)} Or name a class, as module:Class.")
    origin = installed.get(name) or PythonClass(target=name)
    executable = fields.get("python") and os.path.expanduser(fields["python"])
    if executable:  # links are not resolved, since a virtual environment's python is one
        executable = str(folder / executable) if "/" in executable else shutil.which(executable)
        origin = replace(origin, remedy=f"Install it for {fields['python']}", package="")
    lent = (origin.top_module,) if name in installed else ()
    folders = () if name in installed else (str(folder),)
    python = Python(executable or fields.get("python"), folders, lent, tuple(variables.items()))
    return replace(origin, python=python, is_installed=False, source=_repository([fields], folder))


def _program_table(given: dict[str, Any], folder: Path, own: Mapping[str, Own]) -> ProgramTable:
    known = {**algorithms.ALGORITHMS, **own}
    headings = {
        name: dict[str, Any]
        for algorithm in known.values()
        for name in (algorithm.name, *algorithm.aliases)
        if name not in _PROGRAM_KEYS  # pagerank is both a key and an alias
    }
    fields = schema.table(given, _PROGRAM_KEYS | headings, "{}")
    subtables = {}  # such as [drivers.NAME.bfs], by algorithm
    for key in [key for key in fields if key in headings]:
        with schema.at(key):
            subtables[algorithms.named(key, own)] = schema.table(
                fields.pop(key), _RECIPE_KEYS, "{}"
            )
    if not ("algorithms" in fields or subtables):
        raise malformed("algorithms", "is missing")
    names = fields.get("algorithms", [])
    for name in names:
        if ":" in name:
            raise InputError(f"algorithms takes plain names. Give {name} to --algo instead.")
    chosen = algorithms.chosen(names + [algorithm.name for algorithm in subtables], own)
    params: dict[str, Any] = {}
    for table in (fields, *subtables.values()):
        params |= table.get("params", {})
    parameters, merged, recipes = _parameters(params), [], {}
    for algorithm in chosen:
        overrides = subtables.get(algorithm, {})
        merged.append(fields | overrides | {"env": _variables(fields) | _variables(overrides)})
        with schema.at(algorithm.name) if subtables else nullcontext():
            recipes[algorithm.name] = _recipe(merged[-1], algorithm, overrides)
            table_mistakes.require_placeholders(recipes[algorithm.name], algorithm, list(params))
    table_mistakes.require_distinct_commands(recipes)
    table_mistakes.require_useful_reveals(recipes, known)
    return ProgramTable(
        folder=folder,
        recipes=recipes,
        algorithms={algorithm.name: algorithm for algorithm in chosen},
        parameters=tuple(
            _limited_to_its_algorithms(parameter, recipes) for parameter in parameters
        ),
        source=_repository([fields, *merged], folder),
    )


def _recipe(fields: dict[str, Any], algorithm: Algorithm, overrides: dict[str, Any]) -> Recipe:
    for key in ("command", "time"):
        if key not in fields:
            raise malformed(key, "is missing")
    if len(groups("time", fields["time"]) & UNITS_MS.keys()) != 1:
        raise malformed("time", "must be a pattern with one group named s, ms or us")
    recipe = Recipe(**{k: v for k, v in fields.items() if k in Recipe.__dataclass_fields__})
    if "pagerank" in fields:
        with schema.at("pagerank"):
            rule = schema.table(fields["pagerank"], _RULE_KEYS, "{}")
        usual: dict[str, Any] = {"norm": "l1", "threshold": TOLERANCE}
        recipe = replace(recipe, pagerank=StoppingRule(**usual | rule))
    if recipe.answer == "parents" and not isinstance(algorithm, Traversal | EdgeSet):
        if "answer" in overrides:
            raise InputError("only bfs, sssp and msf have parents. Drop answer.")
        recipe = replace(recipe, answer="values")
    return recipe


def _repository(tables: list[dict[str, Any]], folder: Path) -> RepositorySpec | None:
    """`tables` are the driver's and then each algorithm's. A shell runs a build in one string."""
    builds = dict.fromkeys(table["build"] for table in tables[1:] or tables if "build" in table)
    if not (builds or "repository" in tables[0]):
        return None
    repository = os.path.expanduser(tables[0].get("repository", "."))
    is_address = re.match(r"[^/]+:", repository) and not (folder / repository).exists()
    return RepositorySpec(
        repository if is_address else str(folder / repository),
        tuple(("sh", "-c", build) if isinstance(build, str) else build for build in builds),
        tuple((k, v) for k, v in _variables(tables[0]).items() if not placeholders([v])),
    )


def _variables(fields: dict[str, Any]) -> dict[str, str]:
    return {name: str(value) for name, value in fields.get("env", {}).items()}


def _parameters(params: dict[str, Any]) -> tuple[Parameter, ...]:
    parameters = []
    for name, given in params.items():
        table_mistakes.require_parameter_name(name)
        values = given if isinstance(given, list) else [given]
        if {type(value) for value in values} == {int, float}:
            values = [float(value) for value in values]
        if {type(value) for value in values} not in ({bool}, {int}, {float}, {str}):
            raise InputError(f"params.{name} must list numbers, strings or booleans, of one kind.")
        listing = ", ".join(map(as_typed, values))
        parser = Parameter(name, type(values[0]), f"its table lists {listing}")
        tried = tuple(parser.parse(as_typed(value)) if value else value for value in values)
        parameters.append(replace(parser, default=tried[0], suggestions=tried))
    return tuple(parameters)


def _limited_to_its_algorithms(parameter: Parameter, recipes: Mapping[str, Recipe]) -> Parameter:
    using = [k for k, r in recipes.items() if parameter.name in r.passed | placeholders(r.convert)]
    if not using:
        raise never_passed(parameter.name)
    return replace(parameter, algorithms=tuple(using) if len(using) < len(recipes) else ())
