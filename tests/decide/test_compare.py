"""`graphbench compare`, between libraries, programs and stored labels."""

import json
import sys
import time
from itertools import groupby
from pathlib import Path

import networkx as nx
import pytest
from support import THERE, record, rounds, store

from graphbench import Status
from graphbench.instruments import pacing
from graphbench.measure import cutoff

GATE = "--graph karate --fail-if-slower 5 --json"
ONE_PAIR = "--graph karate --algo bfs --source 1,2 --budget 0.001 --json"


def logged_steps():
    return [json.loads(line) for line in Path("log").read_text().splitlines()]


@pytest.mark.parametrize(
    ("ms", "verdict", "code"), [(5, "faster", 0), (10.2, "same", 0), (12, "slower", 5)]
)
def test_two_builds_get_a_verdict_and_an_exit_code(cli, scripted, ms, verdict, code):
    scripted("old", "ms=10")
    scripted("new", f"ms={ms}")
    outcome = cli(f"compare old new {GATE}")
    found = outcome.json
    assert (found["verdict"], outcome.code) == (verdict, code)
    [workload] = found["workloads"]
    ratios = [workload[f"{each}_speedup"] for each in ("min", "median", "max")]
    assert [found["speedup"], *found["interval"], *ratios] == pytest.approx([10 / ms] * 6)
    assert workload["observations"] >= 4


def test_a_pull_request_comment_and_the_stored_pairs(cli, scripted):
    scripted("mine", "ms=$delay", '{ delay = [10, 20], note = "<b>@all|" }')
    outcome = cli("compare mine mine:delay=20 --graph karate --format markdown")
    assert outcome.code == 0  # without --fail-if-slower it is not a gate
    assert outcome.out.startswith(r"**slower**: mine:delay=20:note=&lt;b&gt;\@all\| has 0.500×")
    assert "| tc on karate | 0.500× | 0.500× | 0.500× | 0.500× (0.500–0.500) |" in outcome.out
    assert {each["made_by"] for each in cli("results export").json} == {"compare"}
    assert len(cli("report --json").json["cells"]) == 2

    cli("run --driver mine --graph karate --algo tc")
    assert [cell["rounds"] for cell in cli("report --json").json["cells"]] == [1]
    assert len(cli("report --json --made-by run,compare").json["cells"]) == 3


def test_too_small_a_budget_is_inconclusive_and_does_not_pass_the_gate(cli, scripted):
    scripted("mine", "ms=10")
    outcome = cli(f"compare mine mine {GATE} --budget 0.001")
    assert (outcome.code, outcome.json["verdict"]) == (6, "inconclusive")
    assert outcome.json["detectable_percent"] is None
    assert "--budget" in outcome.words


@pytest.mark.parametrize(
    ("script", "status", "code"),
    [("ms=1; total=46", "wrong", 3), ("exit 9", "crashed", 4), ("ms=0", "verified", 6)],
)
def test_a_variant_without_a_sound_time_is_never_faster(cli, scripted, script, status, code):
    scripted("old", "ms=10")
    scripted("new", script)
    outcome = cli(f"compare old new {GATE}")
    found = outcome.json
    assert (outcome.code, found["status"]) == (code, status)
    assert (found["verdict"], found["speedup"]) == ("inconclusive", None)


@pytest.mark.processes
def test_a_variant_that_takes_too_long_is_stopped_and_slower(cli, scripted, monkeypatch):
    monkeypatch.setattr(cutoff, "_LEAST_SECONDS", 0.2)
    scripted("old", "ms=10")
    scripted("new", "sleep 300")
    outcome = cli(f"compare old new {GATE}")
    assert (outcome.code, outcome.json["verdict"]) == (5, "slower")
    assert outcome.json["workloads"][0]["cut_off"]


@pytest.mark.usefixtures("fakes")
class TestLibraries:
    @pytest.mark.processes
    @pytest.mark.usefixtures("no_controls")
    def test_a_pair_is_two_live_workers_in_random_order_on_the_same_sources(self, cli):
        cli(f"compare fake:log=log fake:log=log {ONE_PAIR.replace('0.001', '0.6')}")
        solves = [each for each in logged_steps() if each["step"].startswith("solve")]
        assert {each["waits"] for each in solves} == {"passive"}
        assert all(1000 <= int(each["spins"]) <= 10_000 for each in solves)  # between steps only
        first, second = list(dict.fromkeys(each["pid"] for each in solves))[:2]
        of_pair = [each for each in solves if each["pid"] in (first, second)]
        turns = [[e["pid"] for e in group] for _, group in groupby(of_pair, lambda e: e["step"])]
        assert turns[:2] == [[first, first, second, second]] * 2  # with the warm-up
        assert all(sorted(turn) == sorted([first, second]) for turn in turns[2:])

    def test_every_runs_answer_is_checked(self, cli):
        outcome = cli(f"compare fake fake:lie=stale {ONE_PAIR} --warmup 0")
        assert (outcome.code, outcome.json["status"]) == (3, "wrong")

    @pytest.mark.parametrize("variant", ["fake:lie=silent", "unimportable"])
    def test_an_unchecked_or_missing_side_exits_with_4(self, cli, variant):
        assert cli(f"compare fake {variant} {ONE_PAIR} --fail-if-slower 5").code == 4

    @pytest.mark.processes
    def test_two_that_do_not_fit_together_take_turns(self, cli):
        outcome = cli(f"compare fake:fail=crowded:log=log fake:fail=crowded:log=log {ONE_PAIR}")
        assert (outcome.code, outcome.json["status"]) == (0, "verified")
        assert "did not fit in memory together" in outcome.words
        assert set(cli("results export").statuses) == {"verified"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("scipy scipi", "'scipy'"),
        ("a b --budget 0", "--budget"),
        ("a b --budget nan", "--budget"),
        ("a b --fail-if-slower -1", "--fail-if-slower"),
        ("a b --cutoff 0.5", "--cutoff"),
        ("a b --format latex", "table, markdown, json"),
    ],
)
def test_bad_arguments(cli, options, cause):
    outcome = cli(f"compare {options}")
    assert (outcome.code, cause in outcome.words) == (2, True)


class TestLabels:
    def test_they_are_compared_with_a_warning(self, cli):
        store(rounds("a", [10, 10.1, 9.9], label="v1") + rounds("a", [13, 13.1, 12.9], label="v2"))
        outcome = cli("compare v1 v2 --labels --fail-if-slower 5")
        assert (outcome.code, outcome.out.split()[0]) == (5, "slower")
        assert "0.769×" in outcome.words
        assert "not interleaved" in outcome.words
        assert "'v2'" in cli("compare v1 v22 --labels").err

    def test_noise_is_inconclusive_and_says_what_it_could_have_seen(self, cli):
        store(
            rounds("a", [10, 11, 9], label="v1")
            + rounds("a", [9, 10, 11], label="v2", machine=THERE)
        )
        outcome = cli("compare v1 v2 --labels --fail-if-slower 5")
        assert outcome.code == 6
        assert "26%" in outcome.words
        assert "different machines" in outcome.words

    def test_one_slower_workload_fails_the_gate_whatever_the_mean(self, cli):
        for graph, ms in (("g", 20), ("h", 1)):
            store(rounds("a", [10] * 3, label="v1", graph=graph))
            store(rounds("a", [ms] * 3, label="v2", graph=graph))
        outcome = cli("compare v1 v2 --labels --fail-if-slower 5 --json")
        assert (outcome.code, outcome.json["verdict"]) == (5, "faster")
        assert outcome.json["speedup"] == pytest.approx(5**0.5)

    def test_a_variant_that_is_wrong_anywhere_is_faster_nowhere(self, cli):
        store(rounds("a", [10] * 3, label="v1") + rounds("a", [1] * 3, label="v2"))
        store([record(label="v2", graph="h", status=Status.WRONG)])
        outcome = cli("compare v1 v2 --labels --json")
        assert (outcome.code, "faster" in outcome.out) == (3, False)

    def test_a_workload_that_the_variant_skipped_is_not_passed_over(self, cli):
        store(rounds("a", [10] * 3, label="v1") + rounds("a", [10] * 3, label="v2"))
        store([record(label="v1", graph="h")])
        assert cli("compare v1 v2 --labels").code == 4
        assert cli("compare v1 v2 --labels --graph g --fail-if-slower 5").code == 0

    def test_a_looser_stopping_rule_gets_no_speed_up(self, cli):
        looser = {"stopping_rule": "stops at once", "comparable": False}
        store(rounds("a", [10] * 3, label="v1") + rounds("b", [1] * 3, label="v2", **looser))
        outcome = cli("compare v1 v2 --labels --json")
        assert (outcome.code, outcome.json["speedup"]) == (4, None)


def declare_program(name, times):
    """Declares a BFS of karate, each of whose runs takes the shell's `$((times))` ms."""
    Path(f"{name}.sh").write_text(
        "source=$2; cp depths$source $3\n"
        f'for run in $(seq $1); do echo "took $(({times})) ms"; done\n'
    )
    for source in range(8):
        depths = nx.shortest_path_length(nx.karate_club_graph(), source)
        Path(f"depths{source}").write_text(" ".join(str(depths[v]) for v in range(34)))
    words = ["sh", f"{name}.sh", "{runs}", "{source}", "{answer}", "{graph}"]
    with Path("graphbench.toml").open("a") as file:
        file.write(
            f'[drivers.{name}]\nalgorithms = ["bfs"]\ncommand = {json.dumps(words)}\n'
            "time = 'took (?P<ms>[0-9]+) ms'\n"
        )


@pytest.mark.parametrize(
    ("times", "speedup"),
    [
        ("source == 5 ? 1000 : 10", 80 / 1070),
        *((f"(run + {shift}) % 4 < 2 ? 10 : 30", 0.5) for shift in range(4)),
        ("run % 2 ? 10 : 30", 0.5),
    ],
)
def test_a_slowdown_of_one_source_or_of_some_runs_fails_the_gate(cli, times, speedup):
    declare_program("old", "10")
    declare_program("new", times)
    outcome = cli(f"compare old new {GATE} --source 1,2,3,4,5,6,7,8")
    [found] = outcome.json["workloads"]
    assert (outcome.code, found["speedup"]) == (5, pytest.approx(speedup))
    assert found["speedup"] == pytest.approx(found["base_ms"] / found["variant_ms"])


def test_the_mean_can_be_chosen_to_see_a_rare_slow_run(cli):
    declare_program("old", "10")
    declare_program("new", "run % 4 ? 10 : 50")
    codes = [
        cli(f"compare old new {GATE} --source 1 --statistic {s}").code for s in ("midmean", "mean")
    ]
    assert codes == [0, 5]


PACED = """
import os, sys, time
name, style, runs, answer = sys.argv[1:5]
start = time.perf_counter()
for _ in range(int(runs)):
    start = start if style == "carries" else time.perf_counter()
    if style == "logs":
        print("working", flush=True)
    with open("order", "a") as order:
        order.write(name)
    time.sleep(0.01)
    start, ms = (now := time.perf_counter()), (now - start) * 1e3
    print(f"\\033[1m{ms}" if style == "colours" and os.isatty(1) else f"took {ms} ms")
open(answer, "w").write("46" if style == "errs" else "45")
"""


def compare_sleeping_programs(cli, old, new):
    Path("paced.py").write_text(PACED)
    with Path("graphbench.toml").open("w") as file:
        for name, style in (("a", old), ("b", new)):
            words = [sys.executable, "-S", "paced.py", name, style, "{runs}", "{answer}", "{graph}"]
            file.write(
                f'[drivers.{name}]\nalgorithms = ["tc"]\ncommand = {json.dumps(words)}\n'
                "time = 'took (?P<ms>[0-9.]+) ms'\n"
            )
    return cli("compare a b --graph karate --budget 0.001 --json")


@pytest.mark.skipif(not pacing.is_possible(), reason="needs Linux's terminals")
def test_two_programs_alternate_single_runs(cli):
    assert compare_sleeping_programs(cli, "plain", "plain").json["workloads"][0]["notes"] == []
    assert len(list(groupby(Path("order").read_text()))) >= 4


@pytest.mark.skipif(not pacing.is_possible(), reason="needs Linux's terminals")
def test_a_program_that_ends_unobserved_is_not_mistimed(cli, monkeypatch):
    flow = pacing.Terminal.flow
    monkeypatch.setattr(pacing.Terminal, "flow", lambda s, on: (flow(s, on), time.sleep(0.4 * on)))
    assert compare_sleeping_programs(cli, "plain", "plain").json["workloads"][0]["notes"] == []


@pytest.mark.parametrize("style", ["carries", "logs", "colours"])
def test_a_program_that_holding_would_distort_is_never_held(cli, no_controls, style):
    outcome = compare_sleeping_programs(cli, "plain", style)
    assert (outcome.json["status"], "could not alternate" in outcome.words) == ("verified", True)
    assert Path("order").read_text().endswith("aaaaabbbbb")
    assert len(cli("results export").json) == 2


def test_a_held_program_still_gets_its_verdict_when_the_other_is_wrong(cli):
    assert compare_sleeping_programs(cli, "errs", "plain").code == 3
    assert cli("results export").statuses == ["wrong", "verified"]
