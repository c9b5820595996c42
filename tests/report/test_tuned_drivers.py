"""A driver whose parameters vary with the workload is one column."""

import shlex
from itertools import permutations

import pytest
from support import rounds, store

from graphbench import summarize
from graphbench.results.record import GraphFacts


def gap(delta, graph, ms=1, **changes):
    params = {"delta": delta} if delta else {}
    return rounds("gap", [ms] * 3, graph=graph, **{"params": params} | changes)


def columns(records):
    return {cell["column"] for cell in summarize(records)}


def test_settings_that_never_meet_are_ranked_once_and_each_cell_keeps_its_own(cli):
    rival = [each for graph in ("web", "road") for each in rounds("b", [2] * 3, graph=graph)]
    store(gap(2, "web") + gap(500, "road") + rival)
    report = cli("report --json --baseline gap:delta=500").json
    assert [(e["column"], e["solved"]) for e in report["ranking"]] == [("gap", 2), ("b", 2)]
    assert [(c["graph"], c["params"], c["baseline"]) for c in report["cells"][::2]] == [
        ("web", {"delta": 2}, "gap"),
        ("road", {"delta": 500}, "gap"),
    ]
    assert "gap:delta=500 in bfs on road" in report["methods"]
    lines = cli("report --trend --json --driver gap").json["lines"]
    assert [line["column"] for line in lines] == ["gap:delta=2", "gap:delta=500"]


@pytest.mark.parametrize(
    ("parts", "names"),
    [
        ([gap(0, "g"), gap(2, "g", algorithm="sssp")], {"gap"}),
        ([gap(0, g, params={"delta": g, "x": 1}) for g in "gh"], {"gap:x=1"}),
        ([gap(2, "g"), gap(4, "g")], {"gap:delta=2", "gap:delta=4"}),
        ([gap(2, "g"), gap(4, "g"), gap(0, "h")], {"gap:delta=2", "gap:delta=4", "gap"}),
        ([gap(2, "g"), gap(4, "h"), gap(0, "g"), gap(0, "h")], {"gap", "gap (varying delta)"}),
        ([gap(2, "g"), gap(4, "h", version="2")], {"gap:delta=2 (1.0)", "gap:delta=4 (2)"}),
        (
            [gap(2, "g"), gap(4, "h"), gap(2, "g", threads=1)],
            {"gap (threads 8)", "gap (threads 1)"},
        ),
        ([gap(d, f"g{d}", driver_display_name=f"GAP (delta={d})") for d in (2, 4)], {"GAP"}),
        ([gap(d, f"g{d}", driver_display_name=f"GAP {d}") for d in (2, 4)], {"gap"}),
    ],
)
def test_the_columns_and_their_names_whatever_the_order_of_the_records(parts, names):
    for order in permutations(parts):
        assert columns([record for part in order for record in part]) == names


def test_grouping_by_setting_joins_none(cli):
    store(gap(2, "g") + gap(4, "h"))
    cells = cli("report --json --group-by setting").json["cells"]
    assert [cell["column"] for cell in cells] == ["gap:delta=2", "gap:delta=4"]


def test_only_the_setting_that_was_measured_again_is_an_older_build():
    later = {"version": "2", "started_at": "2026-04-01T00:00:00+00:00"}
    cells = summarize(gap(2, "g") + gap(4, "h") + gap(4, "h", **later))
    assert [cell["marks"] for cell in cells] == [[], ["outdated"], []]


def test_the_command_that_settles_a_lead_keeps_each_setting_on_its_own_graph(cli):
    asked = {("gap:delta=2", "web"), ("gap:delta=4", "road")}
    for delta, name in ((2, "web"), (4, "road")):
        graph = GraphFacts(name, 100, 2000, False, name, 0, 0, origin=name)
        store(gap(delta, graph)[:1] + rounds("b", [1.1], graph=graph))
    [section] = cli("report --json").json["algorithms"]
    commands = [shlex.split(command) for command in section["settled_by"].split(" && ")]
    found = [[pair for pair in asked if set(pair) & set(words)] for words in commands]
    assert sorted(found) == [[pair] for pair in sorted(asked)]
