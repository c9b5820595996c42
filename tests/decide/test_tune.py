"""`graphbench tune`, and the order in which it tries settings."""

from pathlib import Path

import pytest

from graphbench.decide.comparison import TOO_SHORT
from graphbench.decide.tune_space import Axis, Space
from graphbench.driver import Parameter
from graphbench.driver.parameters import Setting

TUNE = "tune mine --graph karate --json"


def trials(cli):
    return cli("results export --made-by tune").json


def test_the_best_sound_setting_wins_and_reports_disclose_the_search(cli, scripted):
    script = "ms=$block; [ $block = 1 ] && total=0; [ $block = 2 ] && exit 1"
    scripted("mine", script, "{ block = [10, 1, 2, 4] }")
    outcome = cli(TUNE)
    found = outcome.json
    assert (outcome.code, found["best"], found["setting"]) == (0, {"block": 4}, "mine:block=4")
    assert found["speedup"] == pytest.approx(2.5)
    assert {each["status"] for each in found["ruled_out"]} == {"wrong", "crashed"}

    before = len(trials(cli))
    words = cli(TUNE.removesuffix(" --json")).words
    assert "mine:block=4 2.50× (2.50–2.50)" in words
    assert "mine:block=10" in words
    assert cli(TUNE).json["reused"] == 4
    assert len(trials(cli)) == before

    cli("run --driver mine:block=4,scipy --algo tc --graph karate")
    report = cli("report --json").json
    assert len(report["cells"]) == 2
    assert "mine was tuned for tc on karate, trying 4 settings in" in report["methods"]
    assert "No tuning is on record for scipy." in report["methods"]


def test_a_lead_that_does_not_hold_up_leaves_the_default(cli, scripted):
    lucky_in_the_search = 'ms=10; [ $block = 2 ] && [ -z "$OMP_WAIT_POLICY" ] && ms=1'
    scripted("mine", lucky_in_the_search, "{ block = [1, 2] }")
    found = cli(TUNE).json
    assert (found["best"], found["speedup"], found["default_stands"]) == ({"block": 1}, 1, True)
    assert found["confirmation"]["verdict"] == "same"


def test_a_winner_that_proves_wrong_is_not_recommended(cli, scripted):
    script = 'ms=10; [ -n "$flag" ] && ms=1 && [ -n "$OMP_WAIT_POLICY" ] && total=0'
    scripted("mine", script, '{ flag = ["", "--fast"] }')
    outcome = cli(TUNE)
    assert (outcome.code, outcome.json["best"]) == (3, {"flag": ""})


def test_runs_are_reused_but_not_those_of_another_build(cli, scripted):
    scripted("mine", "ms=$block", "{ block = [1, 2] }")
    cli("run --driver mine:block=1,mine:block=2 --algo tc --graph karate --rounds 4")
    assert "The default stands" in cli("tune mine --graph karate").words
    assert not trials(cli)
    Path("mine.sh").write_text(Path("mine.sh").read_text() + "# rebuilt\n")
    assert cli(f"{TUNE} --budget 0.001").json["tried"] == 1
    assert len(trials(cli)) == 1


def test_a_search_of_one_setting_does_not_claim_that_the_default_is_best(cli, scripted):
    scripted("mine", "ms=$block", "{ block = [2, 1] }")
    assert "The default stands" not in cli("tune mine --graph karate --budget 0.000001").words


@pytest.mark.usefixtures("fakes", "counted_budget")
def test_the_winner_is_confirmed_on_other_sources(cli):
    line = "tune fake:ms=40 --param ms=0 --algo bfs --graph karate --sources 2 --runs 1 --warmup 0"
    assert cli(f"{line} --budget 9 --json").json["confirmation"]["variant"] == "fake:ms=0"
    searched, confirmed = (
        {each["source"] for each in cli(f"results export --made-by {command}").json}
        for command in ("tune", "compare")
    )
    assert (len(searched), len(confirmed), searched & confirmed) == (2, 2, set())


def test_a_wrong_default_is_no_baseline(cli, scripted):
    scripted("mine", "ms=1; total=0", "{ block = [1, 2] }")
    outcome = cli(TUNE)
    assert (outcome.code, "0 triangles, expected 45" in outcome.words) == (3, True)


@pytest.mark.parametrize(
    ("line", "code", "cause"),
    [
        ("scipy", 2, "no parameter to tune"),
        ("native --algo pr", 2, "no parameter to tune for pr"),
        ("native --param detla", 2, "'delta'"),
        ("gunrock", 4, "GRAPHBENCH_GUNROCK_DIR"),
    ],
)
def test_what_cannot_be_tuned_is_explained(cli, line, code, cause):
    outcome = cli(f"tune {line} --graph karate")
    assert (outcome.code, cause in outcome.words) == (code, True)


def space_of(*sizes):
    axes = [Axis(Parameter(f"p{n}", int, ""), range(size)) for n, size in enumerate(sizes)]
    return Space(Setting("d"), axes)


@pytest.mark.parametrize("sizes", [(3, 4), (9, 8)])
def test_no_setting_is_tried_twice_and_none_is_missed(sizes):
    space, scores = space_of(*sizes), {(0, 0): 0.0}
    for point in space.proposals(scores, seed=1):
        assert point not in scores
        scores[point] = -sum(point)
    assert len(scores) == space.size


def test_a_large_space_is_searched_with_guidance():
    scores, best = {}, (14, 3, 9)
    for point in space_of(20, 20, 20).proposals(scores, seed=1):
        scores[point] = -sum(abs(a - b) for a, b in zip(point, best, strict=True))
        if len(scores) == 80:
            break
    assert max(scores.values()) >= -1  # 80 blind draws would get there one time in 15


def test_a_partial_check_is_not_given_as_the_cause_of_a_zero_time(cli):
    Path("graphbench.toml").write_text(
        '[drivers.a]\nalgorithms = ["tc"]\ncommand = ["echo", "0 ms, 45", "{x}", "{graph}"]\n'
        "time = '(?P<ms>0) ms'\nreveals = ', (?P<triangles>45)'\nparams = {x = [1, 2]}\n"
    )
    outcome = cli("tune a --graph karate")
    assert (outcome.code, TOO_SHORT in outcome.words) == (4, True)
