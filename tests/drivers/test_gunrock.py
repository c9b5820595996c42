"""The Gunrock driver, through real subprocesses, against doubles/gunrock.py."""

import json
import os
import re
import shutil
import subprocess
from functools import cache
from pathlib import Path

import psutil
import pytest
from in_process import only_installed
from support import INPUTS, ROOT, install_double

from graphbench_drivers.gunrock import probing
from graphbench_drivers.gunrock import programs as gunrock_programs

RUN = "run --json --driver gunrock --graph kron:7 --runs 2"
# A verdict names a known defect by the file of Gunrock's that has it.
NO_ATOMICS, EMPTY_FRONTIER = "util/math.hxx", "algorithms/tc.hxx"


@pytest.fixture
def install(tmp_path, monkeypatch):
    def make(release, *faults, programs=("bfs", "sssp", "pr", "tc", "bc")):
        folder = tmp_path / "a build" / "bin"
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "double.json").write_text(json.dumps({"release": release, "faults": faults}))
        for name in programs:
            install_double("gunrock", folder / name)
        monkeypatch.setenv("GRAPHBENCH_GUNROCK_DIR", str(folder.parent))
        probing.examine.cache_clear()
        once.cache_clear()

    only_installed(monkeypatch, "gunrock", "native", "networkx", "scipy")
    identify = gunrock_programs.identify  # every case asks for --help, which is half of all calls
    once = cache(lambda programs: identify(dict(programs)))
    monkeypatch.setattr(gunrock_programs, "identify", lambda built: once(tuple(built.items())))
    return make


def listed_detail(cli):
    """What `graphbench drivers` remarks about the build."""
    return next(row["detail"] for row in cli("drivers --json").json if row["name"] == "gunrock")


def calls():
    return [json.loads(line) for line in Path("a build/bin/calls.log").read_text().splitlines()]


@pytest.mark.parametrize(
    ("release", "statuses"),
    [("1.x", {"verified", "partial", "unsupported"}), ("main", {"verified", "partial"})],
)
def test_both_dialects_pass_the_conformance_set(cli, install, for_a_double, release, statuses):
    install(release)
    outcome = cli("drivers check gunrock --json")
    # Leave out the programs that are not installed, and the parameters that the dialect lacks.
    lacking = {"weighted", "pivots"} if release == "1.x" else {"damping"}
    records = [
        r
        for r in outcome.json
        if r["algorithm"] not in ("kcore", "msf") and not lacking & set(r["algorithm_params"])
    ]
    assert (outcome.code, {r["status"] for r in records}) == (0, statuses)
    refused = {
        (r["graph"]["name"], r["algorithm"]) for r in records if r["status"] == "unsupported"
    }
    assert {case for case in refused if case[0] != "no-edges"} <= {("fractional-weights", "sssp")}
    small = [r for r in records if r["graph"]["vertices"] <= 40 and r["status"] == "partial"]
    assert {(r["graph"]["name"], r["reason"]) for r in small} <= {
        ("fractional-weights", "imprecise")
    }


def test_a_build_that_lacks_programs_passes_the_conformance_set(cli, install, for_a_double):
    install("2.1.0", programs=["bfs"])
    outcome = cli("drivers check gunrock --json")
    assert outcome.code == 0
    assert {r["status"] for r in outcome.json if r["algorithm"] != "bfs"} == {"unsupported"}


def test_the_conformance_set_catches_a_fault_that_needs_several_blocks(cli, install):
    install("2.2.0", "large_graphs", programs=["bfs"])
    outcome = cli("drivers check gunrock --algo bfs --json")
    wrong = {r["graph"]["name"] for r in outcome.json if r["status"] == "wrong"}
    assert (outcome.code, wrong) == (3, {"hub", "long-path", "skewed-degrees"})
    assert NO_ATOMICS not in outcome.out


@pytest.mark.parametrize("release", ["1.x", "2.0.0", "2.1.0", "2.2.0", "main"])
def test_help_tells_the_release(cli, install, release):
    install(release)
    assert cli(f"{RUN} --algo bfs").json[0]["version"] == release


def test_2x_gives_warm_samples_from_one_process_except_for_triangles(cli, install):
    install("2.2.0")
    bfs, sssp, pr, tc = cli(RUN).json
    for record in (bfs, sssp, pr):
        assert (record["warmup_ms"], record["times_ms"], record["cold"]) == (
            [9.5],
            [1.01, 1.02],
            False,
        )
        assert (record["status"], record["answer"]) == ("partial", None)
        assert record["reason"] == "part_revealed"
        assert re.search(r"\b40\b.*\b128\b", record["detail"])
    assert (tc["status"], tc["times_ms"], tc["cold"]) == ("verified", [9.5, 9.5], True)
    assert (pr["reference"], pr["comparable"], bfs["device"]) == (
        "graphbench",
        False,
        "Imaginary GPU",
    )


def test_2x_pagerank_gets_a_speedup_at_equal_work(cli, install, no_controls):
    install("2.1.0")
    ours, theirs = cli("run --json --driver gunrock,scipy --graph kron:7 --algo pr").json
    taken = int(Path("a build/bin/steps.log").read_text())
    assert ours["steps"] == {"own": taken, "standard": theirs["iterations"]}
    assert ours["iterations"] == taken < theirs["iterations"]
    cell, base = cli("report --json --baseline scipy").json["cells"]
    assert cell["speedup"] == pytest.approx(base["ms_per_iteration"] / cell["ms_per_iteration"])


def test_1x_never_takes_the_cpu_reference_for_a_sample(cli, install):
    install("1.x")
    records = cli(RUN).json
    assert [(r["warmup_ms"], r["times_ms"]) for r in records] == [([9.5], [1.01, 1.02])] * 4
    assert [r["status"] for r in records] == ["partial", "partial", "verified", "verified"]
    assert "dangling" in records[2]["stopping_rule"]
    assert records[2]["comparable"]


def test_1x_gets_our_file_and_leaves_nothing_beside_the_users(cli, install):
    install("1.x")
    Path("mine").mkdir()
    Path("mine/g.mtx").write_bytes((INPUTS / "duplicates_self_loops.mtx").read_bytes())
    assert cli("run --json --driver gunrock --graph mine/g.mtx").statuses == ["verified"] * 4
    assert [file.name for file in Path("mine").iterdir()] == ["g.mtx"]
    assert not list(Path(os.environ["GRAPHBENCH_CACHE"]).rglob("*.meta"))
    assert {"--read-from-binary=false", "--store-to-binary=false"} <= set(calls()[-1]["arguments"])


def test_kcore_and_mst_are_checked_and_mst_needs_a_connected_graph(cli, install):
    install("2.1.0", programs=["kcore", "mst"])
    Path("apart.el").write_text("0 1\n2 3\n")
    records = cli("run --json --driver gunrock --algo kcore,msf --graph karate,apart.el --runs 1")
    assert {(r["graph"]["vertices"], r["algorithm"]): r["status"] for r in records.json} == {
        (34, "kcore"): "verified",
        (34, "msf"): "partial",
        (4, "kcore"): "verified",
        (4, "msf"): "unsupported",
    }


@pytest.mark.parametrize(
    ("algorithm", "program", "status"), [("kcore", "kcore", "wrong"), ("msf", "mst", "crashed")]
)
def test_kcore_and_mst_without_atomics_name_the_defect(cli, install, algorithm, program, status):
    install("2.2.0", "atomics", programs=[program])
    [record] = cli(f"run --json --driver gunrock --algo {algorithm} --graph karate --runs 1").json
    assert (record["status"], NO_ATOMICS in record["detail"]) == (status, True)


@pytest.mark.parametrize(("release", "status"), [("2.1.0", "verified"), ("1.x", "unsupported")])
def test_only_2x_takes_pivots_and_weighted_pagerank(cli, install, release, status):
    install(release, programs=["pr", "bc"])
    line = "run --json --driver gunrock --algo bc:pivots=3,pr:weighted=true --graph karate --runs 1"
    bc, pr = cli(line).json
    assert (bc["status"], pr["status"]) == (status, status)
    if status == "verified":
        assert bc["times_ms"] == pytest.approx([9.5 + 1.01 + 1.02])


@pytest.mark.parametrize("release", ["2.2.0", "main"])
def test_bc_without_atomics_is_wrong_even_where_no_paths_meet(cli, install, release):
    Path("path.txt").write_text("0 1\n1 2\n")
    line = "run --json --driver gunrock --algo bc --graph path.txt --source 0"
    install(release)
    assert cli(line).statuses == ["verified"]
    install(release, "atomics")
    [record] = cli(line).json
    assert (record["status"], record["reason"]) == ("wrong", "failed_probe")
    assert NO_ATOMICS in record["detail"]


def test_stock_2_2_0_is_wrong_with_its_cause(cli, install):
    install("2.2.0", "atomics", "repeats")
    outcome = cli(RUN)
    assert (outcome.code, outcome.statuses) == (3, ["wrong"] * 4)
    assert all(NO_ATOMICS in record["detail"] for record in outcome.json)
    assert [record["cold"] for record in outcome.json] == [True, True, False, True]
    assert NO_ATOMICS in listed_detail(cli)


def test_a_defect_is_named_only_where_the_probe_shows_it(cli, install):
    install("2.2.0", "last_vertex")
    outcome = cli(f"{RUN} --algo bfs,tc")
    assert (outcome.statuses, NO_ATOMICS in outcome.out) == (["wrong"] * 2, False)
    assert "1 of 21" in outcome.json[0]["detail"]
    install("2.2.0")
    assert listed_detail(cli) == "not built: mst, kcore"


@pytest.mark.processes
def test_a_build_that_fails_its_probe_says_so_where_it_is_right_by_chance(cli, install):
    install("main", "empty_frontier")
    bfs, tc = cli("run --json --driver gunrock --graph grid:4 --algo bfs,tc --runs 1").json
    assert (bfs["status"], tc["status"], tc["answer"]) == ("verified", "wrong", {"triangles": 0})
    assert tc["reason"] == "failed_probe"
    assert EMPTY_FRONTIER in tc["detail"]
    install("main", "empty_frontier", "hang")
    [late] = cli(f"{RUN} --algo tc --timeout 0.5").json
    assert (late["status"], EMPTY_FRONTIER in late["detail"]) == ("timeout", True)


def test_an_emulated_time_is_marked_and_never_ranked(cli, install):
    install("2.2.0", "emulated")
    record, _ = cli("run --json --driver gunrock,scipy --graph karate --algo bfs").json
    assert (record["status"], record["comparable"]) == ("verified", False)
    assert "emulated" in record["notes"][0]
    report = cli("report --json --baseline scipy").json
    assert (report["cells"][0]["speedup"], report["cells"][0]["marks"][0]) == (None, "emulated")
    assert report["algorithms"][0]["finding"].startswith("Only scipy")
    for line in ("compare gunrock gunrock", "compare scipy gunrock", "tune gunrock"):
        outcome = cli(f"{line} --graph karate --algo bfs")
        assert (outcome.code, "emulated" in outcome.words) == (4, True)


def test_1_1_spells_unreached_its_own_way_and_hides_its_triangles(cli, install):
    install("1.1")
    Path("g.txt").write_text("1 2 3\n3 4 5\n")
    outcome = cli("run --json --driver gunrock --graph g.txt --source 1")
    assert outcome.statuses == ["verified", "verified", "verified", "unsupported"]


@pytest.mark.parametrize(
    ("release", "algorithm", "settings"),
    [("2.2.0", "bfs", 4), ("main", "bfs", 4 * 4), ("main", "sssp", 4 * 3), ("1.x", "pr", 2)],
)
@pytest.mark.usefixtures("counted_budget")
def test_tune_has_no_setting_that_does_nothing(cli, install, release, algorithm, settings):
    install(release)
    tuning = cli(f"tune gunrock --json --graph karate --algo {algorithm} --sources 1 --budget 1")
    assert tuning.json["settings"] == settings
    assert not any("no effect" in str(record["notes"]) for record in cli("results export").json)


@pytest.mark.parametrize("fault", ["repeats", "segfault_on_repeats"])
def test_a_build_that_cannot_repeat_gives_cold_samples(cli, install, fault):
    install("2.2.0", fault)
    for record in cli(f"{RUN} --algo bfs --sources 2").json:
        assert (record["status"], record["cold"], record["times_ms"]) == (
            "partial",
            True,
            [9.5, 9.5],
        )
        assert len(record["notes"]) == 1


@pytest.mark.parametrize(
    ("release", "fault", "algorithm", "status", "reason", "evidence"),
    [
        ("main", "empty_frontier", "tc", "wrong", "differs", EMPTY_FRONTIER),
        ("main", "last_vertex", "bfs", "wrong", "failed_own_check", "1 error"),
        ("1.x", "last_vertex", "sssp", "wrong", "failed_own_check", "FAIL"),
        ("2.0.0", "misread", "pr", "wrong", "differs", "128 vertices"),
        ("main", "mute", "bfs", "crashed", "driver_failed", "values"),
        ("1.x", "mute", "bfs", "crashed", "driver_failed", "GPU runs"),
        ("main", "no_report", "pr", "crashed", "driver_failed", "JSON report"),
        ("main", "few_times", "bfs", "crashed", "driver_failed", "2 times"),
        ("2.2.0", "odd_bytes", "bfs", "crashed", "died", "does not exist"),
        ("2.2.0", "no_memory", "bfs", "out_of_memory", "memory_exhausted", "out of memory"),
        ("2.2.0", "no_gpu", "bfs", "unavailable", "not_installed", "cudaErrorInsufficientDriver"),
        ("1.x", "no_gpu", "tc", "unavailable", "not_installed", "nvidia-smi"),
    ],
)
def test_every_failure_is_seen_whatever_the_exit_status(
    cli, install, release, fault, algorithm, status, reason, evidence
):
    install(release, fault)
    outcome = cli(f"{RUN} --algo {algorithm}")
    [record] = outcome.json
    assert outcome.code == (3 if status == "wrong" else 4)
    assert (record["status"], record["reason"]) == (status, reason)
    assert evidence in record["detail"]


@pytest.mark.processes
def test_a_hung_program_is_killed(cli, install):
    install("main", "hang")
    assert cli(f"{RUN} --algo bfs --timeout 2").statuses == ["timeout"]
    pid = calls()[-1]["pid"]
    assert not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE


def test_six_digits_of_a_large_distance_are_partial(cli, install):
    install("main")
    Path("far.txt").write_text("1 2 1234567\n2 3 0.7\n")
    [record] = cli("run --json --driver gunrock --algo sssp --graph far.txt --source 1").json
    assert (record["status"], record["answer"]["max"]) == ("partial", 1234570)


def test_parameters_become_flags_only_where_they_have_an_effect(cli, install):
    line = "run --json --graph karate --algo bfs --device 3 --driver gunrock:"
    install("main")
    assert cli(f"{line}advance_load_balance=merge_path:enable_filter=true").code == 0
    assert calls()[-1]["arguments"][-3:] == [
        "--advance_load_balance",
        "merge_path",
        "--enable_filter",
    ]
    assert calls()[-1]["gpus"] == "3"
    assert cli(f"{line}advance_load_balance=warp_mapped").code == 2
    install("2.2.0")
    assert cli(f"{line}enable_filter=true").statuses == ["unsupported"]
    install("1.x")
    assert cli(f"{line}direction-optimized=1").json[0]["params"] == {"direction_optimized": True}
    assert calls()[-1]["arguments"][-1] == "--direction-optimized=true"
    [record] = cli(f"{line}filter_mode=BY_PASS").json
    assert (record["status"], "filter_mode=CULL" in record["detail"]) == ("unsupported", True)
    assert cli(f"{line}do_a=1").code == 2


def test_without_a_build_the_error_names_a_release_that_is_right(cli):
    Path("unbuilt/examples/algorithms/bfs").mkdir(parents=True)
    for setting in ("gunrock", "gunrock:dir=unbuilt"):
        outcome = cli(f"run --json --driver {setting} --graph karate --algo bfs")
        [record] = outcome.json
        assert (outcome.code, record["reason"]) == (4, "not_installed")
        assert all(word in record["detail"] for word in ("GRAPHBENCH_GUNROCK_DIR", "v2.1.0"))


def test_a_problem_whose_program_is_absent_is_unsupported(cli, install):
    install("main", programs=["pr"])
    outcome = cli(f"{RUN} --algo pr,tc")
    assert (outcome.code, outcome.statuses) == (0, ["partial", "unsupported"])
    assert cli(f"{RUN} --algo tc").code == 4


@pytest.mark.parametrize(
    "place", [".", "bin", "build/bin", "cmake-build-release/bin", "out/build/cuda/bin"]
)
def test_the_programs_are_found_in_a_checkout_or_a_build_folder(cli, install, place):
    install("2.1.0")
    shutil.copytree("a build/bin", Path("checkout", place))
    Path("checkout/env/bin").mkdir(parents=True)
    Path("checkout/env/bin/pr").touch()  # the Unix tool
    line = "run --json --driver gunrock:dir=checkout --graph karate --algo bfs"
    assert cli(line).statuses == ["verified"]


def test_among_several_builds_the_user_chooses(cli, install):
    install("2.1.0")
    for name in ("debug", "release"):
        shutil.copytree("a build", Path("checkout", name))
    line = "run --json --graph karate --algo bfs --driver gunrock:dir=checkout"
    [record] = cli(line).json
    assert (record["status"], "debug/bin" in record["detail"]) == ("unavailable", True)
    assert cli(f"{line}/release").statuses == ["verified"]


def test_gpu_check_fails_without_a_gpu_driver_and_checks_one_that_is_there(tmp_path):
    """With a stand-in for the command, since the real one would benchmark for a minute."""
    (tmp_path / "graphbench").write_text(
        '#!/bin/sh\necho "$@" >> asked\n'
        'case "$*" in "drivers check"*) exit 3;; drivers*) cat listing;; esac\n'
    )
    (tmp_path / "graphbench").chmod(0o755)

    def check(listing):
        Path("listing").write_text(listing)
        environment = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
        return subprocess.run(
            [ROOT / "scripts/gpu-check"], env=environment, capture_output=True
        ).returncode

    assert check("cugraph  unavailable  no GPU\ngunrock  unavailable  no GPU\n") == 4
    assert check("cugraph  unavailable  no GPU\ngunrock  2.2.0\ngunrock:dir  a folder\n") == 3
    *_, conformance, benchmark = Path("asked").read_text().splitlines()
    assert conformance == "drivers check gunrock"
    assert benchmark.startswith("run --driver native,gunrock")


def test_a_build_that_fails_its_probe_is_no_reference(cli, install):
    install("main", "empty_frontier")
    [record] = cli("run --json --driver scipy --reference gunrock --graph karate --algo tc").json
    assert (record["status"], record["reason"]) == ("unchecked", "no_reference")
    assert "gunrock" in record["detail"]


def test_a_search_too_deep_for_its_betweenness_is_unsupported(cli, install):
    install("2.2.0")
    Path("path.txt").write_text("".join(f"{v} {v + 1}\n" for v in range(1200)))
    outcome = cli("run --json --driver gunrock --algo bc --graph path.txt --source 0,900")
    assert outcome.statuses == ["unsupported", "partial"]
