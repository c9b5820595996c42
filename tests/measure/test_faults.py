"""Full disks, kills and damaged files. No finished record is lost, and --resume does the rest."""

import errno
import os
import random
import resource
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from faults import Faults
from support import TESTS, record, start, store, wait_until

STUDY = (
    "run --driver scipy,mine --algo tc,bfs --graph g.txt --source 1 --runs 1 --answers answers "
    "--json --resume"
)
TRIANGLE = "1 2\n2 3\n3 1\n"


@pytest.fixture
def study(scripted):
    Path("g.txt").write_text(TRIANGLE)
    scripted("mine", "ms=1; total=1")


def outcomes(records):
    return sorted((each["driver"], each["algorithm"], each["status"]) for each in records)


@pytest.mark.parametrize(
    "workers", ["in process", pytest.param("real", marks=pytest.mark.processes)]
)
@pytest.mark.usefixtures("study")
def test_a_fault_wherever_it_writes_or_starts_something(cli, monkeypatch, tmp_path, workers):
    def with_new_cache_and_store(number):
        monkeypatch.setenv("GRAPHBENCH_CACHE", str(tmp_path / f"cache{number}"))
        return f"{STUDY} --store {number}.db"

    with Faults() as seen:
        whole = outcomes(cli(with_new_cache_and_store("")).json)
    places = [p for p in seen.places if workers == "in process" or p.startswith("worker/")]
    assert len(places) >= 3
    chance = random.Random(0)
    for number, place in enumerate(places):
        with Faults(place, chance.choice([errno.ENOSPC, errno.EACCES, errno.ENOENT])):
            line = with_new_cache_and_store(number)
            assert cli(line).code in (0, 2, 4), place
        assert not psutil.Process().children(), place
        stored = cli(f"results export --store {number}.db")
        blamed = {r["status"] for r in (stored.json if stored.out else ())} - {s for *_, s in whole}
        starts_the_program = place.startswith("instruments/programs.py:started:")
        assert blamed <= ({"unavailable"} if starts_the_program else set()), place
        if workers == "in process" and not blamed:
            assert outcomes(cli(line).json) == whole, place


@pytest.mark.parametrize(
    "place", ["graph/cache.py:_make", "files.py:replacing", "worker/children.py:start"]
)
@pytest.mark.usefixtures("study", "empty_cache")
def test_a_kill_as_it_writes_or_starts_something(cli, place):
    code = f"import faults; faults.Faults({place!r}).__enter__(); import graphbench.__main__"
    environment = os.environ | {"PYTHONPATH": str(TESTS)}
    killed = subprocess.run([sys.executable, "-c", code, *STUDY.split()], env=environment)
    assert killed.returncode == -signal.SIGKILL
    assert {"verified", "unsupported"} == set(cli(STUDY).statuses)
    assert len(cli("results export").json) == 4


@pytest.mark.parametrize(
    "command", ["run --driver mine,scipy --rounds 2", "compare mine mine --budget 1"]
)
def test_a_cache_deleted_under_a_run_is_made_again_and_nobody_is_blamed(
    cli, empty_cache, scripted, command
):
    Path("g.txt").write_text(TRIANGLE)
    deleting = f"[ -e done ] || {{ touch done; rm -r {empty_cache}; }}"
    scripted("mine", f'{deleting}; [ -e "$3" ] || exit 1; ms=1; total=1')
    outcome = cli(f"{command} --graph g.txt --algo tc")
    assert (outcome.code, "being made again" in outcome.words) == (0, True)
    assert set(cli("results export").statuses) == {"verified"}


def test_descriptors_do_not_grow_with_the_graphs(cli):
    for number in range(40):
        Path(f"g{number}.txt").write_text(f"5 9\n9 {number + 100}\n")
    graphs = ",".join(f"g{number}.txt" for number in range(40))
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (psutil.Process().num_fds() + 30, limits[1]))
    try:
        line = f"--algo sssp --graph {graphs} --budget 0.01"
        assert cli(f"run --driver scipy --precision 50 {line}").code == 0
        assert cli(f"compare scipy networkx {line}").code == 0
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


def test_a_run_that_waits_for_the_store_says_so_stops_when_asked_and_loses_nothing(cli, scripted):
    scripted("mine", "ms=1; touch begun; until [ -e locked ]; do sleep 0.05; done")
    run = start("run --driver mine --algo tc --graph karate")
    wait_until(Path("begun").exists)
    with closing(sqlite3.connect("graphbench.db")) as other:
        other.execute("BEGIN EXCLUSIVE")
        Path("locked").touch()
        assert any("its lock on graphbench.db" in line for line in run.stderr)
        run.terminate()
        run.communicate(timeout=20)
    assert (run.returncode, cli("results export").statuses) == (130, ["verified"])
    assert "the store has 1 case" in cli("run --driver mine --algo tc --graph karate --resume").err
    assert [file.name for file in Path().glob("graphbench.db*")] == ["graphbench.db"]


@pytest.mark.parametrize(
    "line",
    [
        "report --output out",
        "results export --output out",
        "datasets convert karate out --format mtx",
    ],
)
def test_a_write_that_fails_half_way_leaves_the_old_file(cli, line):
    store([record()])
    cli(line)
    Path("out").write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    run = start(line, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (99, limits[1])))
    assert "cannot write out" in run.communicate()[1]
    assert (run.returncode, Path("out").read_text()) == (2, "old")
    assert sorted(file.name for file in Path().glob("[!go]*")) == []


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("line", ["results export", "--version"])
def test_a_full_stdout_is_an_error_without_a_traceback(line):
    store([record()])
    command = f"{sys.executable} -m graphbench {line} >/dev/full"
    done = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n"), "No space" in done.stderr) == (2, 1, True)


@pytest.mark.parametrize("ms", ["1" + "0" * 308, "60000", "0." + "0" * 300 + "1"])
def test_a_time_that_the_wall_clock_contradicts_is_an_error(cli, scripted, ms):
    scripted("mine", f"ms={ms}")
    assert cli("run --json --driver mine --algo tc --graph karate").statuses == ["mistimed"]
    store([record(times=[1.0, 1e308]), record("b")])
    assert "bfs on g: it reported times that add up to 1e+308 ms" in cli("report").words


@pytest.mark.parametrize(
    "document", ["'{'", "'[]'", "x'ff00'", "json_set(document, '$.times_ms', json('[]'))"]
)
def test_a_damaged_record_is_named_and_the_rest_are_read(cli, caplog, document):
    store([record(id=name) for name in "abc"])
    with closing(sqlite3.connect("graphbench.db")) as database, database:
        database.execute(f"UPDATE records SET document = {document} WHERE id = 'b'")
    assert [each["id"] for each in cli("results export").json] == ["a", "c"]
    assert "the record 'b' is damaged" in caplog.text


def test_a_damaged_page_costs_only_its_own_records(cli, caplog):
    store([record() for _ in range(30)])
    content = bytearray(Path("graphbench.db").read_bytes())
    content[6 * 4096 : 7 * 4096] = bytes(4096)
    Path("graphbench.db").write_bytes(content)
    assert 25 <= len(cli("results export").json) < 30
    assert "damaged at the rows" in caplog.text


@pytest.mark.processes
def test_a_case_that_timed_out_is_not_waited_for_in_later_rounds(cli, scripted):
    scripted("stuck", "echo >> starts; sleep 60")
    line = "run --driver stuck --algo tc --graph karate --rounds 3 --timeout 1 --json"

    records = cli(line).json
    assert [(r["round"], r["status"]) for r in records] == [(n, "timeout") for n in (1, 2, 3)]
    assert len(Path("starts").read_text()) <= 1  # 0 on a machine too busy to start it in time
