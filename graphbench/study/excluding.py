"""Reading `[[exclude]]`. Each value has to match something, or a slip would exclude nothing."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import TypeVar

from graphbench.driver import registry
from graphbench.driver.parameters import Setting
from graphbench.driver.table import Table
from graphbench.errors import InputError, did_you_mean
from graphbench.run.exclusions import is_case_of, names_of
from graphbench.run.outline import algorithms_of, graphs_of
from graphbench.run.plan import Plan
from graphbench.study.values import Reader, algorithm, several, text, whole

T = TypeVar("T")


def exclusion_readers(plans: Sequence[Plan], folder: Path) -> dict[str, Reader]:
    settings = {str(setting): setting for plan in plans for setting in _settings(plan)}
    graphs = {name for plan in plans for each in graphs_of(plan) for name in names_of(each)}
    algorithms = {each.name for plan in plans for each in algorithms_of(plan)}
    threads = {plan.threads for plan in plans}

    def driver(value: object) -> Setting:
        pattern = Setting.parse(text(value))
        if not any(is_case_of(setting, pattern) for setting in settings.values()):
            raise _matches_nothing(value, {*settings, *(s.driver for s in settings.values())})
        return pattern

    def graph(value: object) -> str:
        beside = str(folder / os.path.expanduser(text(value)))
        return beside if beside in graphs else _among(graphs, text(value))

    return {
        "drivers": several(driver),
        "algorithms": several(lambda value: _among(algorithms, algorithm(value))),
        "graphs": several(graph),
        "threads": several(lambda value: _among(threads, whole(1)(value))),
    }


def _settings(plan: Plan) -> Iterator[Setting]:
    origins = registry.origins(plan.config)
    for setting in plan.settings or map(Setting, origins):
        table = origins[setting.driver]
        yield (
            setting.typed(table.parameters, with_defaults=True)
            if isinstance(table, Table)
            else setting
        )


def _among(present: Collection[object], value: T) -> T:
    if value not in present:
        raise _matches_nothing(value, present)
    return value


def _matches_nothing(value: object, present: Collection[object]) -> InputError:
    hint = did_you_mean(str(value), map(str, present)) or " Correct it, or remove it."
    return InputError(f"{value!r} matches nothing that the suite runs.{hint}")
