import json
import shlex
from pathlib import Path

import pytest
from support import INPUTS

from graphbench.driver import Answer, LibraryDriver, library
from graphbench_drivers import references

pytestmark = pytest.mark.usefixtures("fakes")

KARATE_BFS = "run --json --graph karate --algo bfs"


def steps(log="log"):
    return [json.loads(line) for line in Path(log).read_text().splitlines()]


def test_a_record_has_the_verdict_the_samples_and_their_provenance(cli):
    outcome = cli(f"{KARATE_BFS} --driver networkx --source 1 --warmup 2 --runs 3 --label nightly")
    [record] = outcome.json
    fixed = {
        "driver": "networkx",
        "params": {},
        "label": "nightly",
        "algorithm": "bfs",
        "source": 1,
    }
    fixed |= {"status": "verified", "detail": "", "answer": {"reached": 34, "max": 3, "sum": 58}}
    assert outcome.code == 0
    assert record.items() >= fixed.items()
    assert (
        record["graph"].items()
        >= {"name": "karate", "vertices": 34, "arcs": 156, "directed": False}.items()
    )
    assert record["reference"] == "scipy"
    assert (len(record["warmup_ms"]), len(record["times_ms"]), record["edges"]) == (2, 3, 78)
    assert all(record[key] for key in ("build_ms", "peak_memory_bytes", "threads", "version"))
    assert record["machine"]["cpu"]
    assert cli("results export").json == [record]


def test_the_table_has_every_statistic_within_80_columns(cli):
    outcome = cli("run --driver networkx,scipy --algo pagerank")
    assert "driver verdict warm-up min median mean std dev MTEPS speed-up" in outcome.words
    assert outcome.out.count("verified") == 2
    assert "×" in outcome.out
    assert max(map(len, outcome.out.splitlines())) <= 80


def test_the_recorded_command_repeats_the_measurement(cli):
    first = cli(
        f"{KARATE_BFS} --driver fake:ms=1 --sources 2 --seed 5 --undirected --label", "a 'b'"
    ).json
    again = cli("run --json", *shlex.split(first[0]["command"])[2:]).json
    same = ("params", "label", "source", "graph", "answer", "command")
    assert [[r[key] for key in same] for r in again] == [[r[key] for key in same] for r in first]


@pytest.mark.processes
def test_a_round_is_a_fresh_worker_that_builds_once_and_drivers_take_turns(cli, no_controls):
    drivers = "--driver fake:log=log --driver fake:log=log:ms=1"
    records = cli(f"{KARATE_BFS} {drivers} --source 1,2 --warmup 1 --runs 1 --rounds 2").json
    one_round = ["build", *["solve 0", "answer"] * 2, *["solve 1", "answer"] * 2]
    assert [step["step"] for step in steps()] == one_round * 4
    assert len({step["pid"] for step in steps()}) == 4
    assert all(step["mapped"] for step in steps())
    turns = [(record["round"], "ms" in record["params"]) for record in records[::2]]
    assert turns == [(1, False), (1, True), (2, True), (2, False)]


def test_the_clock_covers_the_call_and_nothing_else(monkeypatch):
    now, queued = [0], [0]
    monkeypatch.setattr(library, "perf_counter_ns", lambda: now[0])
    monkeypatch.setattr(library.gc, "freeze", lambda: None)

    def spend(ms):
        now[0] += ms * 10**6

    class Result:
        def __del__(self):
            spend(1000)

    class Asynchronous(LibraryDriver):
        probe = None
        costs = iter([7, 2, 3])

        def build(self, problem):
            queued[0] = 50

        def solve(self, source):
            queued[0] = next(self.costs)
            return Result()

        def synchronize(self):
            spend(queued[0])
            queued[0] = 0

        def answer(self, result):
            spend(1000)
            return Answer()

    driver = Asynchronous({})
    assert driver.prepare(None) == 50
    measurement = driver.measure(0, 1, 2)
    assert (measurement.warmup_ms, measurement.times_ms) == ([7], [2, 3])


@pytest.mark.parametrize(
    ("algorithm", "lies"),
    [
        ("bfs", "one_more all_reached nan short stale"),
        ("pr", "uniform early nan"),
        ("tc", "one_more"),
    ],
)
def test_a_wrong_answer_exits_3_and_gets_no_time_and_no_rank(cli, algorithm, lies):
    liars = ",".join(f"fake:lie={lie}" for lie in lies.split())
    outcome = cli(f"run --json --graph grid:9 --algo {algorithm} --driver scipy,{liars}")
    assert outcome.code == 3
    assert outcome.statuses == ["verified"] + ["wrong"] * len(lies.split())
    _, *cells = cli("report --json").json["cells"]
    assert {(cell["time_ms"], cell["speedup"]) for cell in cells} == {(None, None)}


def test_no_answer_is_unchecked(cli):
    outcome = cli(f"{KARATE_BFS} --driver fake:lie=silent")
    assert (outcome.code, outcome.statuses, outcome.json[0]["answer"]) == (0, ["unchecked"], None)


def test_large_graphs_are_not_left_to_networkx(cli, monkeypatch):
    monkeypatch.setattr(references, "NETWORKX_LIMIT", 100)
    records = cli(f"{KARATE_BFS} --algo tc --driver fake,scipy,native").json
    assert [r["reference"] for r in records] == [
        *["a certificate"] * 3,
        "native",
        "native",
        "scipy",
    ]
    assert {record["status"] for record in records} == {"verified"}


def test_a_named_reference_is_cached_and_never_checks_itself(cli, empty_cache):
    line = f"{KARATE_BFS} --driver scipy,fake --reference fake:log=log"
    assert [record["reference"] for record in cli(line).json] == ["fake:log=log", "networkx"]
    solved = len(steps())
    assert cli(line).statuses == ["verified", "verified"]
    assert len(steps()) == solved


@pytest.mark.processes
def test_a_failed_reference_leaves_the_case_unchecked(cli):
    [record] = cli(f"{KARATE_BFS} --driver scipy --reference fake:fail=segfault").json
    assert (record["status"], record["reference"]) == ("unchecked", None)
    assert record["reason"] == "no_reference"
    assert cli(f"{KARATE_BFS} --driver scipy --reference unimportable").code == 4


@pytest.mark.processes
def test_threads_and_the_device_reach_the_worker(cli, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "64")
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "4,6")
    [record] = cli(f"{KARATE_BFS} --driver fake:log=log --threads 1 --device 1").json
    assert record["threads"] == 1
    assert {(step["cores"], step["omp"], step["gpus"]) for step in steps()} == {(1, "1", "6")}


def test_negative_weights_are_unsupported_until_replaced(cli):
    def run(options):
        graph = INPUTS / "zero_and_negative_values.mtx"
        return cli(f"run --json --driver scipy --algo sssp --source 1 {options} --graph", graph)

    refused = run("")
    assert (refused.code, refused.statuses) == (4, ["unsupported"])
    assert "--weights abs|unit|random" in refused.json[0]["detail"]
    assert run("--weights abs").json[0]["answer"] == {"reached": 4, "max": 3.5, "sum": 6}
    assert run("--weights unit").json[0]["answer"] == {"reached": 4, "max": 3, "sum": 6}


def test_the_output_says_what_was_changed_or_made_up(cli):
    outcome = cli(
        "run --driver scipy --algo sssp --sources 9 --graph", INPUTS / "snap_comments.txt"
    )
    assert "cleaning dropped 1 self-loop" in outcome.err
    assert "seeded integers from 1 to 255" in outcome.err
    assert "only 4 vertices to start from" in outcome.err


@pytest.mark.parametrize(("algorithm", "is_told"), [("pr", True), ("pr:weighted=true", False)])
def test_the_output_says_how_to_use_weights_that_a_problem_ignores(cli, algorithm, is_told):
    outcome = cli(f"run --driver scipy --graph karate --algo {algorithm}")
    assert ("write pr:weighted=true" in outcome.err) is is_told


def test_answers_are_written_under_the_graphs_own_ids(cli):
    Path("names.csv").write_text('source,target,weight\n"Doe, J",b,0.1\nc,b,1\n')
    line = "run --driver scipy --algo sssp,tc --graph names.csv --answers out --source"
    assert cli(line, "Doe, J").code == 0
    written = [file.read_text() for file in sorted(Path("out").iterdir())]
    assert written == ["Doe, J 0\nb 0.1\nc inf\n", "triangles 0\n"]
    assert cli(f"{line} b --undirected --json").json[0]["answer"]["reached"] == 3


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--driver netwrokx", "'networkx'?"),
        ("--driver scipy --algo pagrank", "'pagerank'?"),
        ("--driver scipy --graph karat", "'karate'?"),
        ("--driver scipy --graph data/missing.mtx", "data/missing.mtx"),
        ("--driver scipy --graph .", "folder"),
        ("--driver scipy --graph karate --source 0", "1 to 34"),
        ("--driver scipy --source 1 --sources 2", "--sources"),
        ("--driver scipy --runs 0", "--runs"),
        ("--driver scipy --timeout nan", "--timeout"),
        ("--driver scipy --weights absolute", "file, abs"),
        ("--driver scipy --baseline networkx", "baseline 'networkx'"),
        ("--driver scipy --store no/such/folder.db", "no/such/folder.db"),
        ("--driver scipy --detach", "--slurm"),
        ("--driver scipy:delta=1", "no parameters"),
        ("--driver fake:paus=1", "'pause'?"),
        ("--driver fake:pause=long", "'long'"),
        ("--driver fake:pause", "key=value"),
    ],
)
def test_a_mistake_exits_2_before_anything_is_measured(cli, options, named):
    outcome = cli(f"run {options}")
    assert (outcome.code, outcome.out) == (2, "")
    assert named in outcome.err
    assert not Path("graphbench.db").exists()
