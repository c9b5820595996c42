"""A time that cannot have covered the work is `mistimed`, and an honest one never is."""

import shutil
import subprocess
from pathlib import Path

import pytest
from support import ROOT, record

import graphbench
from graphbench.measure.control_runs import rounding_step_ms

EXAMPLE = ROOT / "docs" / "examples" / "own-program"
RESET = "memset(depth, -1, n * sizeof *depth);"
PRINT = 'printf("took %.6f ms\\n", now_ms() - start);'
MISTAKES = {
    "reset_once": (RESET, f"if (!run) {RESET}"),
    "seconds": (PRINT, PRINT.replace("now_ms() - start", "(now_ms() - start) / 1e3")),
}
QUIRKS = {
    "as_it_is": (RESET, RESET),
    "slow_start": (RESET, f"{RESET} while (!run && now_ms() < start + 30);"),
    "untimed_work": (PRINT, f"{PRINT} while (now_ms() < start + 20);"),
    "whole_ms": (PRINT, PRINT.replace("%.6f", "%.0f")),
}


def library(name):
    import timing_drivers

    return getattr(timing_drivers, name)


@pytest.fixture
def program():
    """Declares the manual's program under a name, with the change of that name."""
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")

    def declare(name, table=lambda text: text):
        old, new = (MISTAKES | QUIRKS)[name]
        source = (EXAMPLE / "my_bfs.c").read_text()
        assert old in source
        Path(f"{name}.c").write_text(source.replace(old, new))
        subprocess.run(["cc", "-O2", "-o", name, f"{name}.c"], check=True)
        text = (EXAMPLE / "graphbench.toml").read_text()
        with Path("graphbench.toml").open("a") as file:
            file.write(table(text.replace("mine", name).replace("my_bfs", name)))
        return name

    return declare


def outcomes(records):
    return {(each["status"], each["reason"]) for each in records}


@pytest.mark.usefixtures("fakes")
@pytest.mark.parametrize(
    ("name", "algorithm", "reason"),
    [
        ("Cached", "bfs", "work_reused"),
        ("Cached", "tc", "work_reused"),
        ("ResetOnce", "bfs", "work_reused"),
        ("WarmStart", "pr", "work_reused"),
        ("SolvedInBuild", "tc", "impossible_time"),
        ("Lazy", "sssp", "work_outside_clock"),
        ("Threaded", "bfs", "work_outside_clock"),
        ("HoldsTheLock", "bfs", "work_outside_clock"),
    ],
)
def test_a_library_whose_clock_misses_the_work(name, algorithm, reason):
    results = graphbench.benchmark(
        "kron:12", algorithms=[algorithm], drivers=[library(name)], rounds=2
    )
    assert outcomes(each.to_dict() for each in results) == {("mistimed", reason)}


@pytest.mark.usefixtures("fakes")
@pytest.mark.parametrize(
    ("name", "algorithm"),
    [("Compiles", "bfs"), ("Compiles", "pr"), ("ConvertsLate", "bfs"), ("SlowAnswer", "bfs")],
)
def test_a_slow_first_run_or_a_slow_answer_is_no_evidence(name, algorithm):
    results = graphbench.benchmark("kron:12", algorithms=[algorithm], drivers=[library(name)])
    assert [each.status for each in results] == ["verified"]


@pytest.mark.parametrize("graph", ["karate", "kron:14"])
@pytest.mark.parametrize(
    ("name", "reason"), [("reset_once", "work_reused"), ("seconds", "impossible_time")]
)
def test_a_program_whose_clock_misses_the_work(cli, program, graph, name, reason):
    ran = cli(f"run --driver {program(name)} --algo bfs --graph {graph} --json")
    assert (ran.code, outcomes(ran.json)) == (4, {("mistimed", reason)})


def test_a_program_that_cannot_repeat_is_held_to_the_floor(cli, program):
    name = program("seconds", lambda text: text.replace("{runs}", "1"))
    assert cli(f"run --driver {name} --algo bfs --json").statuses == ["mistimed"]


@pytest.mark.parametrize("name", QUIRKS)
def test_an_honest_program_keeps_its_time(cli, program, name):
    ran = cli(f"run --driver {program(name)} --algo bfs --graph karate,kron:12 --runs 2 --json")
    assert ran.statuses == ["verified"] * 2


def test_a_mistimed_case_is_not_ranked(cli, program):
    cli(f"run --driver scipy,{program('reset_once')} --algo bfs --graph kron:12")
    report = cli("report --format json").json
    cells = {cell["driver"]: cell for cell in report["cells"]}
    assert (cells["reset_once"]["status"], cells["reset_once"]["speedup"]) == ("mistimed", None)


def test_a_fault_found_on_one_graph_unranks_the_same_code_on_another():
    found = record(graph="large", status=graphbench.Status.MISTIMED, reason="work_reused")
    records = [record(graph="small"), found, record(graph="small", version="2.0")]
    statuses = [cell["status"] for cell in graphbench.summarize(records)]
    assert sorted(statuses) == ["mistimed", "mistimed", "verified"]


def test_the_gate_fails_a_mistimed_variant(cli, program):
    base, variant = program("as_it_is"), program("reset_once")
    ran = cli(f"compare {base} {variant} --graph kron:12 --budget 2 --json")
    assert (ran.code, ran.json["status"], ran.json["speedup"]) == (4, "mistimed", None)


def test_a_mistimed_driver_fails_its_check(cli, program):
    ran = cli(f"drivers check {program('reset_once')} --json")
    assert ran.code == 4
    assert "mistimed" in ran.statuses


def test_tuning_never_picks_a_mistimed_setting(cli, program, counted_budget, monkeypatch):
    monkeypatch.setitem(MISTAKES, "mine", (RESET, f"if (!run || ahead != 16) {RESET}"))
    ran = cli(f"tune {program('mine')} --graph kron:12 --budget 2 --json")
    assert "prefetch=16" not in ran.json["best"]
    stored = cli("results export --format json").json
    assert {r["status"] for r in stored if r["params"].get("prefetch") == 16} == {"mistimed"}


@pytest.mark.parametrize(
    ("samples_ms", "step_ms"),
    [([0.312, 0], 0.001), ([4, 0, 8], 1), ([3.999876, 0], 1), ([20, 10], 10), ([0, 0], 1000)],
)
def test_a_coarse_clock_gets_the_benefit_of_its_rounding(samples_ms, step_ms):
    assert rounding_step_ms(samples_ms) == pytest.approx(step_ms)
