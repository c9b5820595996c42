"""The plots of all algorithms together: the ranking, and the matrix of drivers and algorithms."""

from __future__ import annotations

from graphbench.report.grouping import Column
from graphbench.report.plots import chart
from graphbench.report.plots.chart import Plot, Point, Spec
from graphbench.report.summary import Summary

# One for each of the ranking's shades. Their lightness falls, so they keep their order in grey.
_SHADES = ("#e3f4e8", "#fdf3d0", "#fde0a8", "#fbc388", "#f5a070", "#e87d62")
_UNRANKED, _DISCREDITED = "#eeeeee", "#8c2d3c"
_NARROW_LETTER = 3.6  # in points, of lower case and spaces
_CELL_WIDTH = 52  # enough for "out of memory"


def of_summary(summary: Summary) -> list[Plot]:
    if not any(section.compared for section in summary.sections):
        return []
    return [_ranking(summary), _matrix(summary)]


def _ranking(summary: Summary) -> Plot:
    entries, labels = summary.standings.entries, _labels(summary)
    points = [
        {
            "column": column.index,
            "score": entry.score,
            "solved": entry.solved,
            "total": entry.total,
            "is_yardstick": entry.is_yardstick,
        }
        for column, entry in entries.items()
    ]
    digits = "datum.score < 100 ? '.3r' : ',.0f'"
    score = f"(datum.score ? format(datum.score, {digits}) + '×' : 'no score')"
    solved = "'solved ' + datum.solved + ' of ' + datum.total"
    role = "(datum.is_yardstick ? ', yardstick' : '')"
    view: Spec = {
        "transform": [{"calculate": f"{score} + {role} + '\\n' + {solved}", "as": "text"}],
        "height": {"step": max(24, chart.lane_height(labels.values()))},
        "encoding": {"y": chart.driver_lanes(labels)},
        "layer": [
            {
                "mark": {"type": "rule", "strokeWidth": 2},
                "encoding": {
                    "x": chart.axis("score", "score (lower is better)", unit="×"),
                    "x2": {"datum": 1},
                    "stroke": chart.driver_colour(labels) | {"legend": None},
                },
            },
            {
                "encoding": {"x": {"field": "score", "type": "quantitative"}},
                "layer": [chart.driver_dots(labels, None)],
            },
            {
                "mark": {"type": "text", "x": "width", "align": "left", "dx": 4, "dy": -4},
                "encoding": {"text": {"field": "text"}},
            },
        ],
    }
    caption = (
        f"The geometric mean of a driver's {summary.metric.noun} over the best. "
        "What it did not solve counts against it."
    )
    return Plot("ranking", "Overall ranking", caption, points, lambda _: view, labels)


def _matrix(summary: Summary) -> Plot:
    labels = _labels(summary)
    points: list[Point] = [
        {
            "column": column.index,
            "algorithm": section.title,
            "shade": entry.shade,
            "text": entry.text,
            "aside": entry.aside,
            "marks": entry.marks,
            "is_discredited": entry.is_discredited,
            "is_bold": column in section.standings.bold,
        }
        for column in labels
        for section in summary.sections
        for entry in [section.standings.entries[column]]
    ]
    headings = {section.title: chart.wrapped(section.title, 13) for section in summary.sections}
    text = {"type": "text", "color": {"expr": "datum.is_discredited ? 'white' : 'black'"}}
    top = "(datum.aside ? -4.5 * length(split(datum.aside, '\\n')) : 0)"
    weight = {"fontWeight": {"expr": "datum.is_bold ? 'bold' : 'normal'"}}
    shades = {"domain": [*range(len(_SHADES)), None], "range": [*_SHADES, _UNRANKED]}
    fill = {
        "field": "shade",
        "scale": shades,
        "legend": None,
        "condition": {"test": "datum.is_discredited", "value": _DISCREDITED},
    }

    def view(width: int) -> Spec:
        """Algorithms that do not fit side by side go on in another block below."""
        room = width - 18 - chart.widest(map(chart.wrapped, labels.values()))
        across = max(1, min(len(headings), int(room // _CELL_WIDTH)))
        places = [
            {"algorithm": title, "heading": heading, "block": place // across}
            for place, (title, heading) in enumerate(headings.items())
        ]
        step = min(room // across, 2 * _CELL_WIDTH)
        letters = int(step / _NARROW_LETTER)  # a longer aside has "1 of 4" on a line of its own
        is_tall = any(len(point["aside"]) > letters for point in points)
        broken = r"replace(datum.aside, regexp('(of \\d+) '), '$1\n')"
        aside = (
            f"length(datum.aside) > {letters} ? {broken} : datum.aside || join(datum.marks, ', ')"
        )
        lines = "split(datum.value, '\\n')"
        x_axis = {
            "orient": "top",
            "labelAngle": 0,
            "labelExpr": lines,
            "labelBaseline": "bottom",
            "labelLineHeight": 9,
            "labelPadding": {"expr": f"9 * length({lines}) - 6"},  # lines run downwards
            "ticks": False,
            "domain": False,
        }
        return {
            "transform": [
                chart.lookup("algorithm", places),
                {"calculate": aside, "as": "aside"},
            ],
            "facet": {"row": {"field": "block", "header": None}},
            "spacing": 8,
            "resolve": {"scale": {"x": "independent"}},
            "spec": {
                "width": {"step": step},
                "height": {"step": max(31 if is_tall else 22, chart.lane_height(labels.values()))},
                "encoding": {
                    "x": {
                        "field": "heading",
                        "sort": chart.AS_GIVEN,
                        "title": None,
                        "axis": x_axis,
                    },
                    "y": chart.driver_lanes(labels),
                },
                "layer": [
                    {
                        "mark": {"type": "rect", "stroke": "white"},
                        "encoding": {"fill": fill},
                    },
                    {
                        "mark": text | weight | {"dy": {"expr": top}},
                        "encoding": {"text": {"field": "text"}},
                    },
                    {
                        "mark": text
                        | {"dy": {"expr": f"{top} + 9"}, "lineHeight": 9, "limit": step},
                        "encoding": {"text": {"field": "aside"}},
                    },
                ],
            },
        }

    title = f"{summary.metric.noun.capitalize()}, as a multiple of the best"
    caption = "Darker is worse. Bold: the leader, and any within 5% of it."
    if any(entry.is_yardstick for entry in summary.standings.entries.values()):
        caption += " Yardsticks come last, unranked."
    return Plot("matrix", title, caption, points, view, labels)


def _labels(summary: Summary) -> dict[Column, str]:
    entries = summary.standings.entries
    return {column: chart.label(column, entry.marks) for column, entry in entries.items()}
