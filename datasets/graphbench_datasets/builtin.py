"""The real graphs that NetworkX ships, which need no download."""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import Any


def write(name: str, folder: Path) -> None:
    """Write the graph as an edge list."""
    import networkx as nx

    makers: dict[str, Callable[[], Any]] = {
        # Numbered from 1, as in Zachary's paper and in SuiteSparse.
        "karate": lambda: nx.convert_node_labels_to_integers(nx.karate_club_graph(), 1),
        "les-miserables": nx.les_miserables_graph,
        "florentine-families": nx.florentine_families_graph,
        "southern-women": nx.davis_southern_women_graph,
    }
    graph = makers[name]()
    width = 3 if nx.is_weighted(graph) else 2
    rows = [("source", "target", "weight"), *graph.edges(data="weight")]
    with (folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(row[:width] for row in rows)
