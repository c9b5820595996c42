"""Loading the graphs of planned workloads, and choosing their weights and sources."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from graphbench.errors import InputError
from graphbench.graph import sources
from graphbench.graph.loading import LoadedGraph
from graphbench.inputs import benchmark_metadata, loader
from graphbench.observer import Observer
from graphbench.plan.expansion import PlannedWorkload
from graphbench.schedule.workload import Workload
from graphbench.text import counted, split_commas


def load_workloads(planned: Sequence[PlannedWorkload], observer: Observer) -> list[Workload]:
    """A workload for each planned one. The user is told where it is not quite what was asked."""
    loaded = loader.load_all([(each.graph, each.plan.undirected) for each in planned], observer)
    return [_workload(each, graph, observer) for each, graph in zip(planned, loaded, strict=True)]


def reload_graph(workload: Workload, observer: Observer) -> None:
    """Put a workload's graph back in the cache if it has gone. It returns to the same place."""
    if workload.is_intact:
        return
    again = loader.load(workload.given, workload.loaded.made_undirected, observer)
    workload.forget_files()
    if again.stored != workload.loaded.stored or not workload.is_intact:
        raise InputError(
            f"{workload.loaded.name} is gone from the cache, and cannot be read again as it was. "
            "Run the command again, with --resume."
        )


def _workload(planned: PlannedWorkload, graph: LoadedGraph, observer: Observer) -> Workload:
    plan, algorithm = planned.plan, planned.algorithm
    if plan.fingerprint not in (None, graph.stored.fingerprint):
        raise InputError(
            f"{graph.origin} is not the graph that the suite pins: its fingerprint is "
            f"{graph.stored.fingerprint}, not {plan.fingerprint}. Restore the graph, or delete "
            "that fingerprint from the suite to measure this one."
        )
    source_ids, output = plan.source, None
    if plan.has_published_parameters:
        if not (asked := benchmark_metadata.graphalytics(planned.graph, algorithm, observer)):
            observer.once(
                f"{graph.name}'s properties do not list {algorithm.name}, so it is left out."
            )
            return Workload(graph, algorithm, None, plan.seed, sources=(), given=planned.graph)
        has_own_sources = algorithm.takes_source and (plan.source or plan.sources)
        has_own_weights = algorithm.takes_weights and plan.weights != "file"
        algorithm = asked.algorithm
        source_ids = source_ids if has_own_sources else asked.sources
        output = None if has_own_sources or has_own_weights or plan.undirected else asked.output

    weights = plan.weights if algorithm.takes_weights else None
    if weights in ("file", "abs") and graph.stored.weights is None:
        weights = "random"
        observer.once(
            f"{graph.name} has no weights, so {algorithm} uses seeded integers from 1 to 255."
        )
    elif graph.stored.weights and not getattr(algorithm, "weighted", True):
        observer.once(
            f"{algorithm.name} ignores the weights of {graph.name}. To use them, write "
            f"{algorithm.name}:weighted=true."
        )
    workload = Workload(graph, algorithm, weights, plan.seed, published=output, given=planned.graph)
    workload = replace(workload, order=planned.order)
    pivots = len(workload.pivots or ())
    if algorithm.params.get("pivots", 0) not in ("all", pivots):
        observer.once(
            f"{graph.name} has only {counted(pivots, 'vertex', 'vertices')} fit to start from, so "
            f"{algorithm} has no more pivots than that."
        )
    if not algorithm.takes_source:
        return workload

    if plan.has_published_sources:
        source_ids = benchmark_metadata.gap_sources(planned.graph, observer)
        chosen, rule = _vertices(graph, source_ids), "published"
    elif source_ids:
        chosen, rule = _vertices(graph, source_ids), "named" if plan.source else "published"
    else:
        chosen, rule = sources.draw(graph.stored, plan.sources or 1, plan.seed)
        if len(chosen) < (plan.sources or 1):
            observer.once(
                f"{graph.name} has only {counted(len(chosen), 'vertex', 'vertices')} to start "
                f"from, {sources.RULES[rule]}. --source names others."
            )
    return replace(workload, sources=workload.renumbered(chosen), source_rule=rule)


def _vertices(graph: LoadedGraph, names: Sequence[object]) -> list[int]:
    """The vertices with these ids. A name that is not an id may be several, with commas."""
    ids, vertices = graph.ids, []
    for given in map(str, names):
        for wanted in [given] if ids.find(given) is not None else split_commas([given]) or [given]:
            if (vertex := ids.find(wanted)) is None:
                raise InputError(
                    f"{graph.name} has no vertex {wanted!r}. --source takes the graph's own ids, "
                    f"which run from {ids[0]!r} to {ids[len(ids) - 1]!r}."
                )
            vertices.append(vertex)
    return list(dict.fromkeys(vertices))
