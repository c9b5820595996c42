import re
import resource
import shutil
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
import vl_convert
from studies import awkward_study
from support import record, rounds, store

from graphbench.report import plots
from graphbench.report.plots import chart, drawing, font_fallback
from graphbench.report.summary import summarize
from graphbench.status import Status

needs_fontconfig = pytest.mark.skipif(not shutil.which("fc-match"), reason="needs fontconfig")


def study():
    """b takes twice a's time on g, and four times on h. c takes 8 times on g, and fails h."""
    times = {"g": {"a": 1, "b": 2, "c": 8}, "h": {"a": 10, "b": 40}}
    records = [
        each
        for graph, own in times.items()
        for driver, ms in own.items()
        for each in rounds(driver, [ms, ms * 1.01, ms * 0.99], graph=graph)
    ]
    return [*records, record("c", [], graph="h", status=Status.TIMEOUT)]


def plot_of(records, name, **options):
    return next(p for p in plots.of_report(summarize(records, **options)) if p.name == name)


def texts(plot, role):
    """The lines of text that are drawn in this role, such as legend-label."""
    svg = ElementTree.fromstring(drawing.draw(plot, "svg", chart.ONE_COLUMN))
    groups = (group for group in svg.iter() if f"role-{role}" in group.get("class", "").split())
    return [line for group in groups for line in group.itertext()]


def marks(plot, mark_type):
    def within(node):
        if (node.get("marktype"), node.get("role")) == (mark_type, "mark"):
            yield from node["items"]
        for child in node.get("items", []):
            yield from within(child)

    scene = vl_convert.vegalite_to_scenegraph(plot.spec(chart.TWO_COLUMNS))
    return list(within(scene["scenegraph"]))


def test_every_plot_is_saved_at_both_widths(cli):
    store(awkward_study())
    assert cli("report --algo bfs --plots all --plot-format pdf,svg").code == 0
    kinds = ["build", "memory", "profile", "scaling", "speedup", "warmup"]
    for name in ["ranking", "matrix", *(f"{kind}-bfs" for kind in kinds)]:
        for suffix, points in (("", 504), ("-column", 240)):
            file = Path("all", name + suffix)
            pdf = file.with_suffix(".pdf").read_bytes()
            assert f"MediaBox [0 0 {points} ".encode() in pdf
            assert b"FontFile2" in pdf
            svg = ElementTree.parse(file.with_suffix(".svg")).getroot()
            assert float(svg.get("viewBox").split()[2]) == points  # so the type is not shrunk
            assert {text.get("font-size") for text in svg.iterfind(".//{*}text")} == {"8px", "9px"}
    assert cli("report --plots x --plot-format bmp").code == 2


def test_a_png_is_sharp_enough_to_print():
    png = drawing.draw(plot_of(study(), "ranking"), "png")
    assert (png[:4], int.from_bytes(png[16:20])) == (b"\x89PNG", 7 * 216)


def test_a_limit_on_address_space_is_an_error_and_not_a_crash(cli, monkeypatch):
    store(study())
    monkeypatch.setattr(resource, "getrlimit", lambda _: (8 * 10**9, 8 * 10**9))
    outcome = cli("report --plots x")
    assert (outcome.code, "ulimit -v" in outcome.words) == (2, True)


def test_the_ranking_and_the_matrix_print_the_standings():
    ranking, matrix = (plot_of(study(), name) for name in ("ranking", "matrix"))
    assert texts(ranking, "axis-label")[-3:] == ["a", "b", "c"]
    assert texts(ranking, "mark") == [
        *("1.00×", "solved 2 of 2", "2.83×", "solved 2 of 2", "11.3×", "solved 1 of 2")
    ]
    cells = marks(matrix, "text")
    assert [cell["text"] for cell in cells if cell.get("fontWeight") == "bold"] == ["1.00×"]
    assert any("timeout" in cell["text"] for cell in cells)


def test_speedups_are_over_the_chosen_baseline_on_the_graphs_that_a_pair_shares():
    points = plot_of(study(), "speedup-bfs", baseline="b").points
    assert {(point["column"], point["graph"]): point["ratio"] for point in points} == pytest.approx(
        {(0, "g"): 2, (0, "h"): 4, (0, "overall"): 8**0.5, (2, "g"): 0.25, (2, "overall"): 0.25}
    )


def test_lanes_keep_their_order_where_a_graph_has_no_interval():
    records = study() + rounds("a", [1], graph="i") + rounds("b", [2], graph="i")
    labels = texts(plot_of(records, "speedup-bfs"), "axis-label")
    assert [label for label in labels if label.isalpha()] == ["g", "h", "i", "overall"]


def test_a_failure_keeps_a_profile_from_the_top():
    heights = [dot["y"] for dot in marks(plot_of(study(), "profile-bfs"), "symbol")]
    assert sorted(y / max(heights) for y in heights) == [0, 0, 1, 1, 1]  # 100% twice, 50% thrice


def test_the_legend_follows_the_points_and_a_driver_keeps_its_colour():
    whole = plot_of(study(), "scaling-bfs")
    part = replace(whole, points=[point for point in whole.points if point["column"] == 1])
    assert (texts(whole, "legend-label"), texts(part, "legend-label")) == (["a", "b", "c"], ["b"])
    assert {dot["stroke"] for dot in marks(part, "symbol")} == {"#d55e00"}


def test_a_wide_interval_does_not_squeeze_the_estimates():
    plot = plot_of(study(), "speedup-bfs")
    wide = replace(plot, points=[plot.points[0] | {"low": 2e-4, "high": 1e5}, *plot.points[1:]])
    places = [dot["x"] for dot in marks(wide, "symbol")]
    assert max(places) - min(places) > chart.TWO_COLUMNS / 3
    assert sum(bar.get("strokeDash") == [1, 2] for bar in marks(wide, "rule")) == 1


def test_threads_are_plotted_against_the_ideal():
    records = [r for n in (1, 2, 4) for r in rounds("a", [8 / n, 8.1 / n, 7.9 / n], threads=n)]
    plot = plot_of(records, "threads-bfs")
    ideal, measured = (
        [point["y"] for point in marks(plot, "line") if point["stroke"] == colour]
        for colour in ("#bbbbbb", "#0072b2")
    )
    assert (len(ideal), measured) == (3, pytest.approx(ideal))


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        (
            "scikit-network:mode=direction_optimizing",
            ["scikit-network:", "mode=direction_", "optimizing"],
        ),
        ("Donaudampfschifffahrtsgesellschaft", ["Donaudampfschifffahrtsgesellschaft"]),
    ],
)
def test_names_break_only_between_words(name, lines):
    assert chart.wrapped(name).split("\n") == lines


@needs_fontconfig
def test_arabic_letters_are_joined():
    def outlines(words):
        return set(
            re.findall(r' d="([^"]+)"', font_fallback.outlined(f'<text x="0">{words}</text>'))
        )

    assert len(outlines("ب ب ب")) == 1
    assert len(outlines("ببب")) >= 3  # it has a first, a middle and a last form


@needs_fontconfig
def test_a_letter_that_no_font_has_is_named_with_what_to_install(caplog):
    font_fallback.outlined('<text x="0">a \U000e01f5</text>')
    assert "fonts-noto" in caplog.text
