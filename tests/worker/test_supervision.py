import json
import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from in_process import only_installed
from support import start, wait_until

from graphbench.failures import Failure
from graphbench.plan.plan import Plan
from graphbench.systems.finder import Systems
from graphbench.worker import children
from graphbench.worker.limits import Resources
from graphbench.worker.supervisor import Worker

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
        ("hang", "timeout", "--timeout"),
        ("segfault", "crashed", "Segmentation fault"),
        ("exit", "crashed", "giving up"),
        ("kill", "out_of_memory", "smaller graph"),
        ("allocate", "out_of_memory", "smaller graph"),
    ],
)
def test_a_failure_costs_one_case_and_leaves_no_process(cli, failure, status, detail):
    timeout = 2 if failure == "hang" else 60
    outcome = cli(f"{THREE_SOURCES} --timeout {timeout} --driver fake:fail={failure}:at=1:log=log")
    assert (outcome.code, outcome.statuses) == (4, ["verified", status, "verified"])
    assert detail in outcome.json[1]["detail"]
    assert all(map(is_gone, hung_processes()))
    assert not psutil.Process().children()


def test_the_memory_limit_costs_one_case(cli):
    outcome = cli(f"{THREE_SOURCES} --memory-limit 250MB --driver fake:fail=grow:at=1")
    assert (outcome.code, outcome.statuses) == (4, ["verified", "out_of_memory", "verified"])
    stopped = outcome.json[1]
    assert (stopped["reason"], "250 MB" in stopped["detail"]) == ("memory_limit", True)
    without_a_unit = cli("run --memory-limit 8")
    assert (without_a_unit.code, "8GB" in without_a_unit.words) == (2, True)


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


def test_a_driver_that_cannot_be_imported_is_unavailable(cli, monkeypatch):
    only_installed(monkeypatch, "scipy", "unimportable")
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
    wait_until(lambda: not list(scratch.iterdir()))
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


PLUGIN = """
import os, threading, time
from graphbench_drivers.scipy import SciPy
with open("imports", "a") as log:
    log.write(".")
{more}
class Mine(SciPy):
    def notes(self):
        return (f"{{os.getpid()}} {{threading.active_count()}}",)
"""


@pytest.mark.parametrize("has_thread", [False, True])
def test_each_round_is_a_fresh_process_forked_only_where_that_is_safe(cli, has_thread):
    thread = "threading.Thread(target=time.sleep, args=[99], daemon=True).start()"
    Path("mine.py").write_text(PLUGIN.format(more=thread if has_thread else ""))
    Path("graphbench.toml").write_text('[drivers.mine]\ndriver = "mine:Mine"')
    records = cli("run --json --driver mine --graph karate --algo bfs,tc,wcc --runs 1").json
    pids, threads = zip(*(record["notes"][0].split() for record in records), strict=True)
    assert (len(set(pids)), set(threads)) == (3, {str(1 + has_thread)})
    assert (Path("imports").read_text() == ".") != has_thread


def test_an_import_that_kills_its_process_makes_the_driver_unavailable(cli):
    Path("mine.py").write_text(PLUGIN.format(more="import ctypes; ctypes.string_at(0)"))
    Path("graphbench.toml").write_text('[drivers.mine]\ndriver = "mine:Mine"')
    [record] = cli("run --json --driver mine --graph karate --algo tc").json
    assert (record["status"], "Segmentation" in record["detail"]) == ("unavailable", True)


def test_a_daemon_ends_with_the_round_that_started_it(cli, scripted):
    daemon = "(setsid sh -c 'echo $$ >> pids; exec sleep 300' &)"
    scripted("leaky", f"ms=1; {daemon}; until [ -s pids ]; do sleep 0.01; done")
    assert cli("run --json --graph karate --algo tc --driver leaky").statuses == ["verified"]
    assert all(is_gone(int(pid)) for pid in Path("pids").read_text().split())


def test_a_forks_peak_memory_counts_the_libraries_that_its_server_loaded(cli):
    code = "import scipy.sparse.csgraph; print(open('/proc/self/status').read().split('VmHWM:')[1])"
    importing = int(subprocess.check_output([sys.executable, "-c", code]).split()[0]) * 1024
    [record] = cli("run --json --driver scipy --graph karate --algo sssp").json
    assert importing < record["peak_memory_bytes"] < 1.3 * importing


@pytest.mark.parametrize("is_killed", [False, True])
def test_a_builds_daemon_ends_with_the_build_even_if_graphbench_is_killed(is_killed, tmp_path):
    (scratch := tmp_path / "tmp").mkdir()
    daemon = "(env -i setsid sh -c 'echo $$ > new; mv new pid; exec sleep 300' &)"
    build = f"{daemon}; until [ -e done ]; do sleep 0.02; done"
    code = f"from graphbench.worker import children; children.run(['sh', '-c', {build!r}], '.')"
    process = subprocess.Popen([sys.executable, "-c", code], env=os.environ | {"TMPDIR": scratch})
    wait_until(Path("pid").exists)
    if is_killed:
        process.kill()
    else:
        Path("done").touch()
    assert process.wait() == (-signal.SIGKILL if is_killed else 0)
    wait_until(lambda: is_gone(int(Path("pid").read_text())) and not list(scratch.iterdir()))


def test_a_build_that_cannot_start_is_a_failure_that_names_it():
    with pytest.raises(Failure, match="no-such-tool"):
        children.run(["no-such-tool"], Path())


def test_a_worker_outlives_the_eviction_of_its_server():
    with Systems() as systems:
        [system] = systems.named(Plan(), ["fake"])
        with closing(Worker(systems.servers, Resources(1), system.origin)) as worker:
            worker.start(system, "bfs")()
            systems.servers.keep_at_most(0)
            assert worker.describe(system.origin, os.getpid, 1)() != os.getpid()
        assert not psutil.Process().children()
