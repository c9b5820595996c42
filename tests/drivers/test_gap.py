"""The GAP driver against doubles/gap.py, and the real programs in GRAPHBENCH_TEST_GAP_DIR."""

import os
from pathlib import Path

import pytest
from support import install_double

RUN = "run --json --driver gap --graph kron:6 --runs 2"


@pytest.fixture
def double(tmp_path, monkeypatch):
    for name in ("bfs", "sssp", "pr", "pr_spmv", "tc", "cc", "bc"):
        install_double("gap", tmp_path / name)
    monkeypatch.setenv("GRAPHBENCH_GAP_DIR", str(tmp_path))


@pytest.fixture(params=["double", "real"])
def programs(request, double, monkeypatch):
    if request.param == "double":
        request.getfixturevalue("for_a_double")
    elif "GRAPHBENCH_TEST_GAP_DIR" in os.environ:
        monkeypatch.setenv("GRAPHBENCH_GAP_DIR", os.environ["GRAPHBENCH_TEST_GAP_DIR"])
    else:
        pytest.skip("needs GAP's programs")


def test_it_passes_the_conformance_set(cli, programs):
    outcome = cli("drivers check gap --json")
    refused = {
        (r["graph"]["name"], r["algorithm"]) for r in outcome.json if r["status"] == "unsupported"
    }
    assert (outcome.code, refused) == (
        0,
        {("fractional-weights", "sssp"), ("no-edges", "bc"), ("dangling-vertices", "bc")},
    )
    assert set(outcome.statuses) == {"verified", "partial", "unsupported"}


def test_only_the_triangle_total_is_a_whole_answer(cli, double):
    outcome = cli(RUN)
    assert outcome.statuses == ["partial", "partial", "partial", "verified"]
    assert all((r["warmup_ms"], r["times_ms"]) == ([1.2], [1.21, 1.22]) for r in outcome.json)
    assert "dangling" in outcome.json[2]["stopping_rule"]
    assert "delta" in outcome.json[1]["notes"][0]


@pytest.mark.parametrize(
    ("fault", "status"), [("off", "wrong"), ("race", "wrong"), ("mute", "crashed")]
)
def test_a_failure_shows_though_the_exit_status_is_0(cli, double, monkeypatch, fault, status):
    monkeypatch.setenv("GAP_DOUBLE_FAULT", fault)
    assert cli(f"{RUN} --algo bfs,sssp,pr,wcc,bc").statuses == [status] * 5


def test_pagerank_is_the_one_that_gaps_own_benchmark_runs(cli, double, tmp_path):
    records = cli(f"{RUN} --algo pr --driver gap:pagerank=pr_spmv").json
    assert [(r["status"], "Gauss-Seidel" in r["stopping_rule"]) for r in records] == [
        ("partial", True),
        ("partial", False),
    ]
    (tmp_path / "pr").unlink()
    assert "pr_spmv" in cli(f"{RUN} --algo pr").json[0]["notes"][0]


def test_the_suite_gives_gap_its_published_deltas(cli):
    cases = cli("run gap --dry-run --json --slurm").json["cases"]
    deltas = {(c["graph"], c["driver"]) for c in cases if "delta" in c["driver"]}
    others = {(f"GAP-{name}", "gap:delta=2") for name in ("twitter", "web", "kron", "urand")}
    assert deltas == {("GAP-road", "gap:delta=50000"), *others}


def test_without_the_programs_it_says_how_to_get_them(cli):
    outcome = cli(f"{RUN} --algo tc")
    assert (outcome.code, outcome.statuses) == (4, ["unavailable"])
    assert "GRAPHBENCH_GAP_DIR" in outcome.json[0]["detail"]


def test_its_own_check_failing_by_rounding_at_a_hub_is_no_wrong_answer(cli, programs):
    Path("star.txt").write_text("".join(f"0 {leaf}\n" for leaf in range(1, 301)))
    [record] = cli(
        "run --json --driver gap:pagerank=pr_spmv --algo pr --graph star.txt --undirected"
    ).json
    assert (record["status"], "own serial check" in record["detail"]) == ("partial", False)
    assert 10 < record["iterations"] <= 200


def test_distances_past_its_infinity_are_unsupported(cli, programs):
    Path("far.txt").write_text(f"0 1 {2**29 + 9}\n1 2 {2**29 + 9}\n")
    outcome = cli("run --json --driver gap --algo sssp --graph far.txt --source 0")
    assert (outcome.statuses, outcome.json[0]["times_ms"]) == (["unsupported"], [])
    assert outcome.json[0]["reason"] == "overflow"
    assert "1,073,741,842" in outcome.json[0]["detail"]


def test_the_suite_has_all_six_kernels(cli):
    cases = cli("run gap --dry-run --json --slurm").json["cases"]
    assert {case["algorithm"] for case in cases} == {"bfs", "sssp", "pr", "tc", "wcc", "bc"}
