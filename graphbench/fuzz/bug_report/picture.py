"""The picture of a bug report's graph. Positions are complex numbers, in points."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import networkx as nx

from graphbench.algorithms.case import all_digits
from graphbench.fuzz.bug_report.answers import Row
from graphbench.fuzz.trial import Trial
from graphbench.report.plots.drawing import converted

_WRONG, _SOURCE, _PLAIN = "#f5b78a", "#0072b2", "#777777"
_RADIUS, _MARGIN = 9, 45


def draw(trial: Trial, rows: Sequence[Row]) -> bytes:
    """A PNG, in which the source has a ring, and a vertex with a wrong value is filled."""
    graph: Any = nx.DiGraph() if trial.graph.directed else nx.Graph()
    graph.add_nodes_from(range(trial.graph.vertices))
    tails, heads, weights = trial.graph.edge_list()
    for order, edge in enumerate(zip(tails.tolist(), heads.tolist(), strict=True)):
        graph.add_edge(*edge, label="" if weights is None else all_digits(float(weights[order])))
    reach = min(170, 50 + 12 * len(graph))
    places = {vertex: reach * complex(*place) for vertex, place in _layout(graph).items()}
    wrong = {row.vertex for row in rows if row.differs}

    edges = [_edge(graph, places, *edge) for edge in graph.edges]
    shapes = [line for line, _ in edges] + [label for _, label in edges]
    for vertex, place in places.items():
        circle = _circle(place, is_source=vertex == trial.source, is_wrong=vertex in wrong)
        shapes += [circle, _text(place, str(vertex))]
    top = min(place.imag for place in places.values()) - _MARGIN
    foot = max(place.imag for place in places.values()) + _MARGIN
    if trial.source is not None:
        shapes += [_circle(complex(-70, foot), is_source=True), _text(complex(-42, foot), "source")]
    if wrong:
        shapes += [
            _circle(complex(5, foot), is_wrong=True),
            _text(complex(43, foot), "wrong value"),
        ]

    left, width, height = -reach - _MARGIN, 2 * (reach + _MARGIN), foot - top + 2 * _RADIUS
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left} {top} {width} {height}" '
        'font-family="Liberation Sans" font-size="9" text-anchor="middle">'
        f'<rect x="{left}" y="{top}" width="{width}" height="{height}" fill="white"/>'
        f"{''.join(shapes)}</svg>"
    )
    return converted(svg, "png")


def _edge(graph: Any, places: dict[int, complex], tail: int, head: int) -> tuple[str, str]:
    """An edge's line and its label, which goes on top of all the lines."""
    start, end = places[tail], places[head]
    bend = 0.12j if graph.is_directed() and graph.has_edge(head, tail) else 0  # parts opposite arcs
    pulls = start + (end - start) * (1 / 3 + bend), start + (end - start) * (2 / 3 + bend)
    middle = (start + 3 * sum(pulls) + end) / 8
    back = (pulls[1] - end) / (abs(pulls[1] - end) or 1)
    tip = end + _RADIUS * back
    line = f'<path d="M{_xy(start)}C{_xy(*pulls, tip)}" fill="none" stroke="{_PLAIN}"/>'
    if graph.is_directed():
        corners = _xy(tip, tip + back * (7 + 2.5j), tip + back * (7 - 2.5j))
        line += f'<polygon points="{corners}" fill="{_PLAIN}"/>'
    return line, _text(middle, graph.edges[tail, head]["label"], halo=3)


def _circle(place: complex, *, is_source: bool = False, is_wrong: bool = False) -> str:
    ring, width = (_SOURCE, 3) if is_source else (_PLAIN, 1)
    look = f'fill="{_WRONG if is_wrong else "white"}" stroke="{ring}" stroke-width="{width}"'
    return f'<circle cx="{place.real}" cy="{place.imag}" r="{_RADIUS}" {look}/>'


def _text(place: complex, text: str, halo: float = 0) -> str:
    look = f'stroke="white" stroke-width="{halo}" paint-order="stroke"'
    return f'<text x="{place.real}" y="{place.imag + 3}" {look}>{text}</text>'


def _xy(*places: complex) -> str:
    return " ".join(f"{place.real:.1f},{place.imag:.1f}" for place in places)


def _layout(graph: Any) -> Any:
    """Keep the components near each other, by giving vertices with no path a short distance."""
    hops = dict(nx.shortest_path_length(graph.to_undirected()))
    apart = 1 + max(max(row.values()) for row in hops.values()) / 1.5
    distances = {u: {v: hops[u].get(v, apart) for v in graph} for u in graph}
    return nx.kamada_kawai_layout(graph, distances)
