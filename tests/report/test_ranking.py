"""The ranking, the sentences and bold type: their rule, and that they agree under any selection."""

import json
import random
import shutil
from dataclasses import asdict
from importlib.resources import files
from itertools import permutations

import pytest
from studies import selected
from support import chromium, record, rounds, store

from graphbench import Status
from graphbench.driver import Clock
from graphbench.report import ranking
from graphbench.report.formats.page import ranking_data
from graphbench.report.headline import headline_of, recommendation
from graphbench.report.summary import summarize
from graphbench.results.record import QualitySamples

FATES = [Status.VERIFIED] * 14 + [Status.WRONG, Status.TIMEOUT, Status.UNCHECKED, None]
SETTINGS = [("a", 8), ("a", 1), ("b", 8), ("networkx", 8), ("native", 8)]


def random_study(chance):
    count = chance.choice([1, 3, 3, 4])
    for algorithm in chance.sample(["bfs", "tc", "communities"], chance.randint(1, 3)):
        for driver, threads in SETTINGS:
            scale, noise = chance.choice([1, 1, 1.02, 2, 9, 4000]), chance.choice([0.001, 0.3])
            for graph in "ghi":
                status = chance.choice(FATES)
                facts = {"algorithm": algorithm, "threads": threads, "status": status}
                facts |= {"disturbed": [0] * (chance.random() < 0.1)}
                facts |= {"source": 1 + (chance.random() < 0.02)}
                is_timed = chance.random() > 0.02
                for number in range(1, count + 1) if status else ():
                    if algorithm == "communities":
                        quality = chance.gauss(0.6, noise / 20)
                        facts["quality"] = QualitySamples("modularity", [quality])
                    time_ms = scale * chance.lognormvariate(0, noise) * is_timed
                    yield record(driver, [time_ms], graph=graph, round=number, **facts)


@pytest.fixture(scope="module")
def selections():
    """Whole summaries, each with some of its columns and graphs."""
    chance, made = random.Random(0), []
    for _ in range(30):
        whole = summarize(list(random_study(chance)))
        for _ in range(5):
            columns = chance.sample(whole.columns, chance.randint(1, len(whole.columns)))
            graphs = chance.sample("ghi", chance.randint(1, 3))
            made.append((whole, graphs, selected(whole, columns, graphs)))
    return made


def test_ranking_sentences_and_bold_type_agree_under_any_selection(selections):
    seen = set()
    for *_, summary in selections:
        scopes = [(s.standings, headline_of(s), [s.rows]) for s in summary.sections]
        everything = [section.rows for section in summary.sections]
        for standings, headline, scope in [
            *scopes,
            (summary.standings, recommendation(summary), everything),
        ]:
            seen.add(headline.standing)
            ranked = [column for column, entry in standings.entries.items() if entry.rank]
            assert headline.leader is standings.leader is next(iter(ranked), None)
            assert standings.in_reach <= set(ranked)
            assert standings.bold <= standings.in_reach
            if not standings.in_reach:
                assert headline.standing == "none"
                continue
            leader, *others = ranked
            assert leader in standings.bold
            assert leader.name in headline.title
            for rival in standings.in_reach - {leader}:
                assert not getattr(ranking.lead(leader, rival, scope), "is_sure", False)
            if headline.standing == "winner":
                assert {column.family for column in standings.in_reach} == {leader.family}
            if headline.standing == "level":
                assert sum(column.name in headline.title for column in standings.bold) > 1
            if len(scope) == 1 and standings.entries[leader].is_discredited:
                assert all(standings.entries[column].is_discredited for column in others)
    assert seen == {"winner", "level", "unsettled", "none"}


def test_a_hidden_driver_changes_no_pairs_lead():
    compared = 0
    for seed in range(8):
        # Quality is left out, since being poorer is by its meaning relative to every rival.
        records = [r for r in random_study(random.Random(seed)) if not r.quality and r.source == 1]
        whole = summarize(records)
        for a, b in permutations(whole.columns, 2):
            pair = {(a.driver, a.threads), (b.driver, b.threads)}
            alone = summarize([r for r in records if (r.driver, r.threads) in pair])
            own = {(column.driver, column.threads): column for column in alone.columns}
            expected = ranking.lead(a, b, [section.rows for section in whole.sections])
            a_alone, b_alone = own[a.driver, a.threads], own[b.driver, b.threads]
            found = ranking.lead(a_alone, b_alone, [section.rows for section in alone.sections])
            assert found == expected
            compared += found is not None
    assert compared > 100


def as_the_page_has_it(summary):
    def index(column):
        return column.index if column else None

    def standings(own):
        entries = [
            asdict(entry)
            | {"column": column.index, "marks": list(entry.marks)}
            | {key: getattr(entry, key) for key in ("shade", "text", "aside")}
            | {key: pytest.approx(getattr(entry, key)) for key in ("score", "slowdown")}
            for column, entry in own.entries.items()
        ]
        sets = {
            key: [column.index for column in own.entries if column in getattr(own, key)]
            for key in ("in_reach", "bold")
        }
        return {"entries": entries, "leader": index(own.leader), **sets}

    def words(headline):
        texts = {key: getattr(headline, key) for key in ("standing", "title", "evidence")}
        return texts | {"leader": index(headline.leader)}

    sections = [
        {
            "standings": standings(section.standings),
            "headline": words(headline_of(section)),
            "baseline": index(section.baseline),
            "rows": [
                {"name": r.name, "standings": standings(r.standings), "baseline": index(r.baseline)}
                for r in section.rows
            ],
        }
        for section in summary.sections
    ]
    headline = words(recommendation(summary))
    return {"standings": standings(summary.standings), "headline": headline, "sections": sections}


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_pages_script_ranks_as_python_does(selections):
    data = {whole: ranking_data.of(whole) for whole in {whole for whole, *_ in selections}}
    calls = [
        (data[whole], [column.index for column in summary.columns], graphs)
        for whole, graphs, summary in selections
    ]
    script = (
        files("graphbench.report.formats.page").joinpath("ranking.js").read_text(encoding="utf-8")
    )
    ranked = """
        const shown = (_, value) => Array.isArray(value) ? value.filter((x) => x !== null) : value;
        return JSON.stringify(JSON.parse(calls).map((call) => rankSelection(...call)), shown);"""
    with chromium() as browser:
        page = browser.new_page()
        views = page.evaluate(f"(calls) => {{\n{script}{ranked} }}", json.dumps(calls))
    for view, (*_, summary) in zip(json.loads(views), selections, strict=True):
        assert view == as_the_page_has_it(summary)


def steady(times, **changes):
    """Three equal rounds for each driver."""
    return [r for driver, ms in times.items() for r in rounds(driver, [ms] * 3, **changes)]


def report(cli, records, options=""):
    store(records)
    return cli(f"report --json {options}").json


def test_lacking_a_problem_never_flatters_and_every_algorithm_weighs_the_same(cli):
    records = steady({"a": 1, "b": 2, "slow": 8}) + steady({"a": 1, "b": 2, "slow": 8}, graph="h")
    records += steady({"b": 1, "slow": 2}, algorithm="tc")
    found = [
        (entry["column"], entry["score"], entry["slowdown"], entry["solved"], entry["failure"])
        for entry in report(cli, records)["ranking"]
    ]
    root_2, four = pytest.approx(2**0.5), pytest.approx(4)
    assert found == [
        ("b", root_2, root_2, 3, None),
        ("a", four, 1, 2, "not run"),
        ("slow", four, four, 3, None),
    ]


def test_a_yardstick_takes_no_rank_while_two_other_drivers_are_there(cli):
    whole = report(cli, steady({"native": 1, "a": 2, "b": 8}))
    found = [(entry["column"], entry["rank"], entry["slowdown"]) for entry in whole["ranking"]]
    assert found == [("a", 1, 1), ("b", 2, pytest.approx(4)), ("native", None, 0.5)]
    assert "native" not in whole["recommendation"]
    assert cli("report --json --driver native,a").json["algorithms"][0]["fastest"] == "native"


def test_a_driver_that_is_mostly_wrong_takes_neither_the_lead_nor_graphs_from_the_others(cli):
    records = steady({"broken": 1, "a": 50, "b": 25})
    for graph in "hij":
        records += steady({"a": 10, "b": 40}, graph=graph)
        records += steady({"broken": 1}, graph=graph, status=Status.WRONG)
    [section] = report(cli, records)["algorithms"]
    assert [entry["column"] for entry in section["ranking"]] == ["a", "b", "broken"]
    assert section["fastest"] == "a"
    assert "2.38×" in section["finding"]  # over all four graphs


@pytest.mark.parametrize(("ms", "standing"), [(114, "winner"), (1.5, "unsettled")])
def test_only_a_lead_that_disturbance_cannot_explain_is_a_win(cli, ms, standing):
    whole = report(cli, steady({"a": 1, "b": ms}, disturbed=[0]))
    assert whole["algorithms"][0]["standing"] == standing
    assert [entry["best"] for entry in whole["ranking"]] == [True, False]


def test_only_the_leader_is_bold_where_a_far_slower_driver_is_not_surely_behind(cli):
    whole = report(cli, steady({"a": 1}) + rounds("erratic", [0.2, 600, 700]))
    assert whole["algorithms"][0]["standing"] == "unsettled"
    assert [entry["best"] for entry in whole["ranking"]] == [True, False]
    assert "1.00 *†" in cli("report --compact").out
    assert "a: unsure" in cli("report --compact --format csv").out


def test_the_recommendation_says_what_the_faster_driver_lacks(cli):
    records = steady({"quick": 1, "whole": 2, "slow": 9})
    records += steady({"whole": 1, "slow": 9}, algorithm="tc")
    records.append(record("quick", [], algorithm="tc", status=Status.UNSUPPORTED))
    assert "quick is ahead on bfs, but lacks tc" in report(cli, records)["recommendation"]


def test_the_recommendation_names_the_failure_of_a_runner_up_that_is_faster(cli):
    records = steady({"quick": 1, "whole": 1.01}) + steady({"whole": 1}, algorithm="tc")
    records.append(record("quick", [], algorithm="tc", status=Status.TIMEOUT))
    assert "timeout" in report(cli, records)["recommendation"]


def test_one_round_says_who_leads_and_by_how_much(cli):
    [section] = report(cli, [record("a", [30]), record("b", [10])])["algorithms"]
    assert section["standing"] == "unsettled"
    assert all(fact in section["finding"] for fact in ("b leads", "3.00×", "1 round"))


def test_one_slow_round_does_not_blow_up_an_interval(cli):
    cell = report(cli, rounds("a", [50, 51, 9000]) + rounds("b", [10, 10.1, 9.9]))["cells"][1]
    assert 2.5 < cell["speedup_low"] < cell["speedup"] < cell["speedup_high"] < 12


def test_another_driver_stands_in_where_the_baseline_failed(cli):
    records = steady({"networkx": 9, "a": 1, "b": 3}) + steady({"a": 1, "b": 4}, graph="h")
    records.append(record("networkx", [], graph="h", status=Status.TIMEOUT))
    cells = report(cli, records)["cells"]
    found = [(cell["baseline"], cell["speedup"]) for cell in cells if cell["column"] == "b"]
    assert found == [("networkx", 3), ("a", 0.25)]


def test_communities_are_told_with_their_modularity(cli):
    records = [
        each
        for driver, ms, modularity in (("a", 1, 0.812), ("b", 2, 0.815))
        for each in steady(
            {driver: ms},
            algorithm="communities",
            quality=QualitySamples("modularity", [modularity]),
            answer={"disconnected": ms},
        )
    ]
    whole = report(cli, records)
    assert all(figure in whole["algorithms"][0]["finding"] for figure in ("0.812", "0.815"))
    assert [cell["disconnected"] for cell in whole["cells"]] == [1, 2]


@pytest.mark.parametrize(
    ("ms", "changes", "marks"),
    [
        (1.5, {"disturbed": [0]}, ("disturbed",)),
        (50, {"disturbed": [0]}, ()),
        (0.1, {"clock": Clock("device", "kernels")}, ("other clock",)),
        (50, {"clock": Clock("device", "kernels")}, ()),
        (1, {"status": Status.PARTIAL, "cold": True, "times_ms": [1, 2, 4]}, ()),
    ],
)
def test_a_mark_shows_only_where_it_could_change_the_conclusion(ms, changes, marks):
    summary = summarize(steady({"odd": ms}, **changes) + steady({"a": 1, "b": 1}))
    assert [cell.marks for *_, cell in summary.cells()] == [marks, (), ()]
