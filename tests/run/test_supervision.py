import json
import os
import signal
import sys
from pathlib import Path

import psutil
import pytest
from support import start, wait_until

pytestmark = [pytest.mark.usefixtures("fakes"), pytest.mark.processes]

THREE_SOURCES = "run --json --graph karate --algo bfs --source 1,2,3"


def hung_processes():
    lines = Path("log").read_text().splitlines() if Path("log").exists() else []
    hangs = [json.loads(line) for line in lines if "children" in line]
    return [pid for hang in hangs for pid in (hang["pid"], *hang["children"])]


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("failure", "status", "detail"),
    [
        ("hang", "timeout", "Raise --timeout"),
        ("segfault", "crashed", "Segmentation fault"),
        ("exit", "crashed", "giving up"),
        ("kill", "out_of_memory", "smaller graph"),
        ("allocate", "out_of_memory", "smaller graph"),
    ],
)
def test_a_failure_costs_one_case_and_leaves_no_process(cli, failure, status, detail):
    outcome = cli(f"{THREE_SOURCES} --timeout 2 --driver fake:fail={failure}:at=1:log=log")
    assert (outcome.code, outcome.statuses) == (4, ["verified", status, "verified"])
    assert detail in outcome.json[1]["detail"]
    assert all(map(is_gone, hung_processes()))
    assert not psutil.Process().children()


def test_the_memory_limit_costs_one_case(cli):
    outcome = cli(f"{THREE_SOURCES} --memory-limit 250MB --driver fake:fail=grow:at=1")
    assert (outcome.code, outcome.statuses) == (4, ["verified", "out_of_memory", "verified"])
    assert "the limit of 250 MB" in outcome.json[1]["detail"]
    assert "Write it with a unit" in cli("run --memory-limit 8").words


def test_the_memory_limit_covers_a_programs_own_memory(cli, scripted):
    scripted(
        "greedy", f"ms=1; {sys.executable} -c 'import time; b = b\"x\" * 2**28; time.sleep(99)'"
    )
    outcome = cli("run --json --graph karate --algo tc --driver greedy --memory-limit 200MB")
    assert outcome.statuses == ["out_of_memory"]


def test_a_wrong_answer_outranks_a_failure_in_the_exit_code(cli):
    assert cli(f"{THREE_SOURCES} --driver fake:fail=build,fake:lie=nan").code == 3


def test_a_backends_words_stay_text(cli):
    outcome = cli("run --graph karate --algo bfs --driver fake:fail=build")
    assert r"RuntimeError: no \x1b[31mgraph[/] today" in outcome.words


def test_a_backend_that_prints_cannot_spoil_the_json(cli):
    assert cli(f"{THREE_SOURCES} --driver fake:fail=chatter").statuses == ["verified"] * 3


def test_a_driver_that_cannot_be_imported_is_unavailable(cli):
    outcome = cli("run --json --algo tc --driver unimportable")
    assert (outcome.code, outcome.statuses) == (4, ["unavailable"])
    listed = {driver["name"]: driver for driver in cli("drivers --json").json}
    assert "no_such_module" in listed["unimportable"]["detail"]
    assert listed["scipy"]["available"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_stopping_a_run_keeps_its_records_and_leaves_nothing(cli, number, tmp_path):
    (scratch := tmp_path / "tmp").mkdir()
    run = start(
        f"{THREE_SOURCES} --driver fake:fail=hang:at=1:log=log",
        env=os.environ | {"TMPDIR": str(scratch)},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    wait_until(hung_processes)
    run.send_signal(number)
    printed, said = run.communicate()

    wait_until(lambda: all(map(is_gone, hung_processes())))
    assert not list(scratch.iterdir())
    assert cli("results export").statuses == ["verified"]
    if number != signal.SIGKILL:
        assert (run.returncode, len(json.loads(printed))) == (130, 1)
        assert "Traceback" not in said


def test_two_runs_on_one_machine_take_turns(cli):
    runs = [start(f"{THREE_SOURCES} --driver fake:ms=30 --rounds 2") for _ in range(2)]
    for run in runs:
        run.communicate()
    order = [record["run"] for record in cli("results export").json]
    assert order == [order[0]] * 6 + [order[-1]] * 6
    assert order[0] != order[-1]
