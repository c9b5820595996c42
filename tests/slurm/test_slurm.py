"""Against the real Slurm that scripts/with-slurm starts, and never a cluster that is just there."""

import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from support import wait_until

from graphbench.plan.slurm_request import Request
from graphbench.results.store import Store
from graphbench.slurm.batch import Batch

needs_slurm = pytest.mark.skipif(
    "GRAPHBENCH_TEST_SLURM" not in os.environ, reason="run the tests through scripts/with-slurm"
)
pytestmark = pytest.mark.usefixtures("fakes")

STUDY = 'graphs = "karate"\nalgorithms = ["bfs", "tc"]\nsource = [1, 2, 3]\nruns = 1\nwarmup = 0\n'


def slurm(*command):
    return subprocess.check_output(command, text=True).strip()


def cases(records):
    return Counter((r["driver"], r["algorithm"], r["source"], r["round"]) for r in records)


@needs_slurm
def test_compared_drivers_share_a_job_and_availability_is_decided_on_the_node(cli, scripted):
    scripted("mine", "ms=1")
    Path("graphbench.toml").write_text(Path("graphbench.toml").read_text().replace('"sh"', '"nsh"'))
    with Path("graphbench.toml").open("a") as table:
        table.write('env = { KEY = "licence-key" }')
    Path("bin").mkdir()
    Path("bin/nsh").symlink_to("/bin/sh")
    request = f'[slurm]\ntime = "00:10:00"\nsetup = ["export PATH=$PATH:{Path.cwd()}/bin"]'
    Path("s.toml").write_text(f'{STUDY}drivers = ["scipy", "mine"]')
    outcome = cli("run s.toml --slurm --json")
    assert (outcome.code, outcome.statuses.count("unavailable")) == (4, 4)
    assert len({(each["algorithm"], each["job"]) for each in outcome.json}) == 2
    assert len({each["job"] for each in outcome.json}) == 2
    assert cli("results collect").code == 4

    Path("s.toml").write_text(f'{STUDY}drivers = ["scipy", "mine"]\n{request}')
    outcome = cli("run s.toml --slurm --resume --json")
    assert outcome.code == 0
    assert Counter(outcome.statuses) == {"verified": 5, "unsupported": 3}
    facts = slurm("scontrol", "show", "job", outcome.json[-1]["job"])
    asked = {"TimeLimit=00:10:00", "OverSubscribe=NO", "Requeue=0", "MinMemoryNode=0"}
    assert asked <= set(facts.split())

    outcome = cli("results collect --json")
    assert (outcome.code, outcome.json["added"]) == (0, 0)
    assert "Sent" not in cli("run s.toml --slurm --resume").err
    assert len(cli("results export").json) == 12
    kept = filter(Path.is_file, Path("graphbench.db.slurm").rglob("*"))
    assert not [file for file in kept if b"licence-key" in file.read_bytes()]


@needs_slurm
@pytest.mark.processes
def test_a_cancelled_job_shows_as_such_and_resumes_with_nothing_lost_or_doubled(cli):
    Path("s.toml").write_text(f'{STUDY}drivers = ["fake:fail=gate:at=1:log=log"]\nrounds = 2')
    assert cli("run s.toml --slurm --detach").code == 0
    wait_until(lambda: Path("log").exists() and "waiting" in Path("log").read_text())
    running, _ = cli("results collect --json").json["jobs"]
    assert (running["state"], running["done"]) == ("running", 1)
    assert "Sent" not in cli("run s.toml --slurm --resume --detach").err
    assert "would be run twice" in cli("run s.toml --resume").words

    slurm("scancel", running["id"])
    outcome = cli("results collect --wait --json")
    assert (outcome.code, [j["state"] for j in outcome.json["jobs"]]) == (4, ["cancelled", "done"])

    Path("log.open").touch()
    outcome = cli("run s.toml --slurm --resume --json")
    assert (outcome.code, "Sent 5 cases in 1 job" in outcome.words) == (0, True)
    stored = cli("results export")
    assert (stored.statuses, set(cases(stored.json).values())) == (["verified"] * 8, {1})
    outcome = cli("results collect")
    assert (outcome.code, "cancelled, resumed" in outcome.words) == (0, True)


@needs_slurm
def test_jobs_that_slurm_has_forgotten_are_lost_or_told_by_their_log(cli, monkeypatch):
    Path("s.toml").write_text(f'{STUDY}drivers = "scipy"\n[slurm]\npartition = "closed"')
    cli("run s.toml --slurm --detach")
    first, second = cli("results collect --json").json["jobs"]
    assert (first["state"], second["state"]) == ("queued", "queued")
    assert "Sent 4 cases" in cli("run s.toml --slurm --resume --detach --label other").err
    slurm("scancel", "--partition=closed", "--me")
    logs, other = sorted(Path("graphbench.db.slurm").glob("*/logs"))
    shutil.rmtree(other.parent)
    last_line = (
        "slurmstepd: error: *** JOB 9 ON n CANCELLED AT 2026-01-01T10:00:00 DUE TO PREEMPTION ***"
    )
    (logs / f"{second['id']}_0_log.out").write_text(last_line)
    (logs.parent / "0.jsonl").write_text('{"driver": "cut sho')

    monkeypatch.setenv("PATH", "")
    outcome = cli("results collect --json")
    assert (outcome.code, [j["state"] for j in outcome.json["jobs"]]) == (4, ["lost", "pre-empted"])
    assert [bool(job["detail"]) for job in outcome.json["jobs"]] == [True, False]
    monkeypatch.setenv("PATH", os.defpath)
    cli("run s.toml --source 1")
    assert cli("results collect").code == 4
    assert cli("run s.toml --resume --json").statuses == ["verified"] * 4
    assert cli("results collect").code == 0


@needs_slurm
def test_a_refusal_is_explained_and_leaves_no_batch(cli):
    Path("s.toml").write_text(f'{STUDY}drivers = "scipy"\n[slurm]\ngpus = 8')
    outcome = cli("run s.toml --slurm")
    assert (outcome.code, "Slurm refused the jobs" in outcome.words) == (2, True)
    assert "there are no jobs" in cli("results collect").err


@needs_slurm
def test_no_job_is_sent_a_urls_secrets_and_what_it_was_sent_is_deleted(cli, empty_cache):
    url = "http://hush:hush@127.0.0.1:0/g.txt?token=hush"
    Path("g.txt").write_text("1 2\n2 3\n3 1\n")
    assert cli("datasets import", url, "g.txt").code == 0
    assert cli("run --slurm --detach --driver scipy --algo tc --graph", url).code == 0
    [sent] = Path("graphbench.db.slurm").rglob("*_submitted.pkl")
    assert b"hush" not in sent.read_bytes()
    assert cli("results collect --wait").code == 0
    assert cli("results export").statuses == ["verified"]
    assert not sent.exists()
    assert not [f for f in Path().rglob("*") if f.is_file() and b"hush" in f.read_bytes()]


def test_without_slurm_the_message_says_where_to_go(cli, monkeypatch):
    monkeypatch.setenv("PATH", "")
    outcome = cli("run --slurm")
    assert (outcome.code, "login node" in outcome.words) == (2, True)


@pytest.mark.parametrize(
    ("ending", "state"),
    [
        ("", "cancelled"),
        (" DUE to SIGNAL Terminated", "cancelled"),
        (" DUE TO TIME LIMIT", "out of time"),
        (" DUE TO TASK FAILURE", "failed"),
        (" DUE TO NODE FAILURE, SEE SLURMCTLD LOG FOR DETAILS", "lost"),
    ],
)
def test_the_last_line_of_a_log_is_read_as_old_and_new_slurms_word_it(
    cli, monkeypatch, ending, state
):
    job = {"title": "t", "cases": ["a"], "has_named_drivers": False}
    logs = Batch.create(Store(Path("graphbench.db")), [job]).folder / "logs"
    logs.mkdir()
    line = f"error: *** JOB 9 ON n CANCELLED AT 2026-06-22T17:02:09{ending} ***"
    (logs / "9_0_log.out").write_text(line)
    monkeypatch.setenv("PATH", "")
    assert cli("results collect --json").json["jobs"][0]["state"] == state


@pytest.mark.parametrize(
    ("table", "mem"),
    [({}, "0"), ({"exclusive": False}, None), ({"memory": "2GiB"}, "2048M")]
    + [({"exclusive": False, "memory": all_of_it}, "0") for all_of_it in (0, "0", "all", "0G")],
)
def test_a_whole_node_comes_with_all_its_memory(table, mem):
    assert Request.read(table).for_submitit(None)["mem"] == mem
