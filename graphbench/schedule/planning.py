"""Finding the drivers that plans name, and expanding the plans into workloads for them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from graphbench import cores, schema
from graphbench.algorithms.own import Own
from graphbench.driver.parameters import Setting
from graphbench.errors import InputError
from graphbench.observer import Observer
from graphbench.plan.expansion import PlannedWorkload, expand
from graphbench.plan.plan import Plan
from graphbench.systems.finder import Systems
from graphbench.systems.python_class import PythonClass
from graphbench.systems.system import System
from graphbench.text import counted


def plan_workloads(
    plans: Sequence[Plan], systems: Systems, observer: Observer, *, is_here: bool = True
) -> list[PlannedWorkload]:
    """Validate the plans before any graph is read or downloaded, and return their workloads.

    `is_here` is False if the cases will run on other machines, which may have other drivers.
    """
    for plan in plans:  # a mistyped graph or algorithm should not wait for the drivers
        _ = plan.chosen_graphs, plan.chosen_algorithms, plan.chosen_orders
    observer.starting("looking for drivers")
    found = [_systems_of(plan, systems, observer, is_here=is_here) for plan in plans]
    planned = expand(plans, found, is_here=is_here)
    for each in planned:
        if each.algorithm.depends_on_order and each.plan.chosen_orders != [each.order]:
            observer.once(
                f"{each.algorithm.name} runs only in the given order, since renumbering the "
                "vertices would change its answer."
            )
    return planned


def require_reference(plan: Plan, systems: Systems) -> None:
    for system in systems.named(plan, filter(None, [plan.reference])):
        system.require_available("the reference")


def _check_own_problem(problem: Own, plan: Plan, systems: Systems, *, is_here: bool) -> None:
    """Refuse a problem that names an unknown driver, or whose reference cannot define it."""
    for driver in problem.calls:
        with schema.at(f"{problem}'s calls"):
            if not isinstance(systems.declared(plan, Setting(driver)), PythonClass):
                raise InputError(f"{driver} is a program. List {problem} in its algorithms.")
    with schema.at(f"{problem}'s reference"):
        [reference] = systems.named(plan, [problem.defined_as.reference])
        if reference.backend and (lack := reference.traits.obstacle(problem)):
            raise InputError(f"{reference.name} cannot define it, since {lack}.")
    if is_here and not plan.reference:
        reference.require_available(f"{problem}'s reference")


def version_notes(plan: Plan, systems: Sequence[System]) -> Iterator[str]:
    """How this machine's backends differ from those of the study that a suite repeats."""
    for system in systems:
        driver = system.setting.driver
        pinned = plan.versions.get(system.name) or plan.versions.get(driver, {})
        here = {**system.libraries, driver: system.backend.version} if system.backend else {}
        for name, version in here.items():
            if pinned.get(name, version) != version:
                whose = name if name == driver else f"{driver}'s {name}"
                yield f"Note: {whose} is {version} here, and was {pinned[name]} in the suite."


def _systems_of(plan: Plan, systems: Systems, observer: Observer, *, is_here: bool) -> list[System]:
    """The drivers that the plan names, or else all that can run."""
    found = systems.named(plan, plan.settings) or systems.installed(plan)
    found = list({system.name: system for system in found}.values())
    for algorithm in plan.chosen_algorithms:
        if isinstance(algorithm, Own):
            _check_own_problem(algorithm, plan, systems, is_here=is_here)
    if not is_here:
        systems.named(plan, filter(None, [plan.reference]))  # which refuses an unknown name
        return found
    require_reference(plan, systems)
    if not plan.settings and (missing := [system.name for system in found if system.obstacle]):
        observer.once(f"Not available here: {', '.join(missing)}. `graphbench drivers` says why.")
        found = [system for system in found if system.backend]
    if (plan.threads or 0) > (usable := cores.usable()):
        observer.once(f"--threads {plan.threads} is more than the {counted(usable, 'core')} here.")
    for note in version_notes(plan, found):
        observer.once(note)
    return found
