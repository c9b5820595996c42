"""The user's own system: a table in graphbench.toml, or a Driver behind an entry point."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, TESTS

EXAMPLES = ROOT / "docs" / "examples"
SCRIPT = """
import json, pathlib, sys
plan = json.loads(pathlib.Path("plan.json").read_text())
pathlib.Path("arguments.json").write_text(json.dumps(sys.argv[1:]))
print(plan["printed"], file=sys.stderr)
if plan["answer"] is not None:
    pathlib.Path(sys.argv[1]).write_text(plan["answer"])
"""
FIELDS = {
    "algorithms": '["bfs", "sssp", "pr", "triangles"]',
    "command": json.dumps(
        [sys.executable, "mine.py", "{answer}", "{graph}", "{source}", "{runs}", "{algorithm}"]
    ),
    "time": r"'took (?P<us>\d+)'",
}


def write_table(**changes):
    lines = [f"{key} = {value}" for key, value in (FIELDS | changes).items() if value]
    Path("graphbench.toml").write_text("\n".join(["[drivers.mine]", *lines]))


@pytest.fixture
def run(cli):
    """Runs a program that prints and answers as it is told, on the path 1 -> 2 -> 3, and 4 -> 1."""
    Path("mine.py").write_text(SCRIPT)
    Path("g.txt").write_text("1 2 0.12345678\n2 3 1234.5678\n4 1 1\n")
    write_table()

    def run_with(algorithm, answer, printed="took 9000 took 1500", driver="mine"):
        Path("plan.json").write_text(json.dumps({"printed": printed, "answer": answer}))
        source = "" if algorithm == "tc" else "--source 1"
        line = f"run --json --graph g.txt {source} --runs 1 --algo {algorithm} --driver"
        [record] = cli(line, driver).json
        return record

    return run_with


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_the_c_example_passes_the_conformance_set_from_another_folder(cli):
    shutil.copytree(EXAMPLES / "own-program", "a folder")
    subprocess.run(["cc", "-O2", "-o", "my_bfs", "my_bfs.c"], cwd="a folder", check=True)
    outcome = cli("drivers check mine --json --config", "a folder/graphbench.toml")
    verdicts = {(record["algorithm"] == "bfs", record["status"]) for record in outcome.json}
    assert (outcome.code, verdicts) == (0, {(True, "verified"), (False, "unsupported")})
    assert outcome.json[0]["params"] == {"prefetch": 4}


def test_the_python_example_installs_and_runs(cli, monkeypatch):
    shutil.copytree(EXAMPLES / "own-driver", "source")
    install = "install --quiet --no-index --no-build-isolation --target site ./source"
    subprocess.run([sys.executable, "-m", "pip", *install.split()], check=True)
    monkeypatch.syspath_prepend(Path("site").absolute())
    assert cli("run --json --driver textbook --algo bfs,tc").statuses == ["verified", "unsupported"]


@pytest.mark.usefixtures("no_controls")
def test_times_are_read_in_their_unit_with_the_warm_up_first(run):
    record = run("bfs", "0\n1\n2\n-1\n")
    assert (record["status"], record["warmup_ms"], record["times_ms"]) == ("verified", [9], [1.5])
    assert json.loads(Path("arguments.json").read_text())[2:] == ["0", "2", "bfs"]


@pytest.mark.parametrize(
    ("algorithm", "answer", "status", "detail"),
    [
        ("bfs", "0.0 1.0 2.0 inf", "verified", ""),
        ("sssp", "0 0.123457 1234.69 inf", "partial", ""),
        ("sssp", "0.000000 0.123457 1234.691257 -1.000000", "partial", ""),
        ("sssp", "0 0.123457 1234.70 inf", "wrong", "has 1234.7, expected 1234.69"),
        ("sssp", "0 0 1235 -1", "wrong", "vertex 2 has 0"),
        ("tc", "0\r\n", "verified", ""),
        ("tc", "0 0 0 0", "crashed", "the total alone"),
        ("bfs", "0 0\n1 1\n2 2\n3 -1", "wrong", "one value a vertex, and no ids"),
        ("bfs", "", "wrong", "0 values for 4 vertices"),
        ("bfs", "0 1 two -1", "crashed", "numbers only"),
        ("bfs", None, "crashed", "wrote no answer file"),
    ],
)
def test_an_answer_is_judged_at_the_precision_printed(run, algorithm, answer, status, detail):
    record = run(algorithm, answer)
    assert record["status"] == status
    assert detail in record["detail"]


@pytest.mark.parametrize(
    ("weight", "answer", "status"),
    [
        (3, "0 3 6", "verified"),
        (3, "0 3 5", "wrong"),
        (0.5, "0 0 0", "unsupported"),
        (2**31, "0 0 0", "unsupported"),
        (2**30, f"0 {2**30} {-(2**31)}", "unsupported"),
    ],
)
def test_a_program_of_integers_is_judged_on_what_they_can_hold(run, weight, answer, status):
    write_table(precision='"int32"')
    banner = "%%MatrixMarket matrix coordinate real general\n3 3 2"
    Path("g.txt").write_text(f"{banner}\n1 2 {weight}\n2 3 {weight}\n")
    assert run("sssp", answer)["status"] == status


def test_a_time_pattern_that_matches_too_few_times_is_named(run):
    detail = run("tc", "0", printed="took 5, then stopped")["detail"]
    assert "matched 1 time for 2 runs" in detail
    assert "then stopped" in detail


def test_parameters_reach_the_program_as_text_and_never_a_shell(run):
    write_table(
        command=FIELDS["command"][:-1] + ', "{{x}}={x}", "{n}"]', params='{ x = "a", n = [1, 2] }'
    )
    record = run("tc", "0", driver="mine:x=$(touch here); {graph}:n=7")
    assert json.loads(Path("arguments.json").read_text())[-2:] == [
        "{x}=$(touch here); {graph}",
        "7",
    ]
    assert (record["params"]["n"], Path("here").exists()) == (7, False)


def test_an_edited_program_is_another_version(run):
    before = run("tc", "0")["version"]
    Path("mine.py").write_text(SCRIPT + "\n# faster")
    assert run("tc", "0")["version"] != before


def test_a_table_may_declare_that_its_clock_covers_what_ours_does(cli, run):
    before = run("tc", "0")
    write_table(same_clock="true")
    after = run("tc", "0")
    [library] = cli("run --json --driver scipy --algo tc --graph g.txt --runs 1").json
    assert before["clock"]["kind"] != after["clock"]["kind"] == library["clock"]["kind"]
    assert before["version"] == after["version"]


def test_an_unchanged_table_and_program_keep_their_released_version(cli):
    Path("program").write_text("#!/bin/sh\n")
    Path("program").chmod(0o755)
    write_table(
        command='["./program", "{algorithm}", "{graph}", "{source}", "{block}"]',
        params="{ block = [8] }",
        env='{ A = "{threads}" }',
        pagerank='{ threshold = 1e-7, dangling = "dropped" }',
    )
    [record] = cli("run --json --driver mine --algo tc --graph karate").json
    assert record["version"] == "build 03b71334"  # or stored studies would not resume


def test_each_algorithm_may_have_its_own_program_and_all_count_in_the_version(run):
    command = json.dumps(["./{algorithm}", "{answer}", "{graph}", "{source}", "{runs}"])
    for name in ("bfs", "tc"):
        Path(name).write_text(f"#!{sys.executable}\n{SCRIPT}")
        Path(name).chmod(0o755)
    records = []
    for precision in ('"float64"', '"float32"'):
        write_table(algorithms='["bfs", "tc"]', command=command, precision=precision)
        records.append(run("tc", "0"))
    assert [each["status"] for each in records] == ["verified"] * 2
    assert records[0]["version"] != records[1]["version"]


def test_without_runs_samples_are_cold_and_without_an_answer_unchecked(run):
    write_table(command=FIELDS["command"].replace('"{runs}", ', "").replace('"{answer}", ', ""))
    record = run("tc", None, printed="took 1000")
    assert (record["cold"], record["times_ms"], record["status"]) == (True, [1], "unchecked")


def test_a_table_runs_only_when_named(cli, run):
    write_table(command='["./absent", "{graph}"]', algorithms='["tc"]')
    records = cli("run --json --algo tc --graph g.txt --runs 1").json
    assert {"native", "networkx", "scipy"} <= {record["driver"] for record in records} - {"mine"}
    assert all(record["driver"] != "mine" for record in records)
    named = run("tc", "0")
    assert (named["reason"], "./absent" in named["detail"]) == ("not_installed", True)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"comand": '["x"]'}, "'command'"),
        ({"time": None}, "time is missing"),
        ({"time": "'took ([0-9]+'"}, "must be a regular expression"),
        ({"time": "'took ([0-9]+)'"}, "one group named s, ms or us"),
        ({"time": r'"took \d"'}, "'single quotes'"),
        ({"command": '"./x {graph}"'}, "command must be a list of strings"),
        ({"command": '["x", "{grahp}"]'}, "'{graph}'"),
        ({"command": '["x", "{graph}"]'}, "{source}"),
        ({"algorithms": '["bsf"]'}, "'bfs'"),
        ({"params": "{ block = [1, 2] }"}, "{block}"),
        ({"params": '{ block = [1, "a"] }'}, "params.block"),
        ({"params": "{ block = [] }"}, "params.block"),
        ({"params": "{ block = [nan] }"}, "must be a number"),
        ({"params": "{ runs = [1] }"}, "'runs'"),
        ({"params": "{ threads = [1] }"}, "'threads'"),
        ({"precision": '"float"'}, "float32"),
        ({"same_clock": '"yes"'}, "same_clock"),
    ],
)
def test_a_mistake_in_the_table_is_named(cli, changes, message):
    write_table(**changes)
    outcome = cli("run --driver mine")
    assert outcome.code == 2
    assert "graphbench.toml" in outcome.err
    assert message in outcome.err


def test_a_table_cannot_pass_itself_off_as_an_installed_driver(cli):
    Path("graphbench.toml").write_text("\ufeff[drivers.scipy]\r\n")
    assert "an installed driver has this name" in cli("drivers").err


@pytest.mark.processes
def test_times_from_two_versions_of_an_adapter_never_pool(cli, monkeypatch, tmp_path):
    shutil.copytree(TESTS / "doubles" / "plugins", tmp_path / "plugins")
    monkeypatch.syspath_prepend(tmp_path / "plugins")
    line = "run --driver fake --graph karate --algo tc --runs 1"
    cli(line)
    cli(line)
    with Path("plugins/fake_drivers.py").open("a") as adapter:
        adapter.write("CALL = 'another'\n")
    cli(line)
    assert [cell["rounds"] for cell in cli("report --json").json["cells"]] == [2, 1]
