"""A fast, poor partition wins nothing: in reports, `compare` and `tune`."""

import csv
import random
from pathlib import Path

import pytest
from support import record, store

from graphbench import Status
from graphbench.measure import pairs
from graphbench.report import plots
from graphbench.report.plots import drawing
from graphbench.report.summary import summarize
from graphbench.results.record import QualitySamples
from graphbench.stats.quality import Quality, QualityChange

ON = "--algo communities --graph edges.txt --undirected --json"


def modularity(cuts):
    return (100 - cuts) / 100 - (100 - cuts) / 100**2 - 2 * cuts / 200**2


@pytest.fixture
def _partitions(fakes, no_controls, monkeypatch):
    monkeypatch.setattr(pairs, "_MOST_RUNS", 4)
    Path("edges.txt").write_text("".join(f"{2 * n} {2 * n + 1}\n" for n in range(100)))
    Path("graphbench.toml").write_text('[drivers.p]\ndriver = "partitions:Partitions"\n')


def rounds(driver, ms, qualities, **changes):
    changes |= {"algorithm": "communities", "source": None}
    return [
        record(driver, [ms], round=n, quality=QualitySamples("modularity", [q]), **changes)
        for n, q in enumerate(qualities, 1)
    ]


GOOD, POOR = [0.59, 0.60, 0.61], [0.47, 0.48, 0.49]


class TestReports:
    @pytest.mark.parametrize(
        ("qualities", "marks", "standing", "fastest"),
        [
            ([0.59, 0.59, 0.59], [], "winner", "quick"),  # within the margin
            (POOR, ["poorer"], "winner", "good"),
            ([0.41, 0.47, 0.55], ["poorer"], "winner", "good"),  # scattered, but always below
            ([0.48], ["poorer"], "winner", "good"),
            ([0.6, 0.6, 0.1], ["maybe_poorer"], "unsettled", None),
        ],
    )
    def test_quality_decides_whether_a_time_counts(self, cli, qualities, marks, standing, fastest):
        store(rounds("good", 10, GOOD) + rounds("slow", 20, GOOD) + rounds("quick", 1, qualities))
        report = cli("report --json --baseline slow").json
        [headline], quick = report["algorithms"], report["cells"][2]
        assert (headline["standing"], headline["fastest"]) == (standing, fastest)
        assert (quick["marks"], quick["speedup"]) == (marks, None if "poorer" in marks else 20)
        assert quick["quality"] == pytest.approx(sum(qualities) / len(qualities))

    def test_each_graph_is_judged_alone_and_the_headline_names_the_loss(self, cli):
        for graph, qualities in (("easy", GOOD), ("hard", POOR)):
            store(rounds("a", 10, GOOD, graph=graph) + rounds("b", 1, qualities, graph=graph))
        [headline] = cli("report --json").json["algorithms"]
        assert headline["left_out_because"] == {"hard": "b: poorer"}
        assert "b has a poorer modularity on hard" in headline["finding"]

    def test_a_wrong_driver_sets_no_standard(self, cli):
        store(rounds("a", 10, POOR) + rounds("b", 1, GOOD, status=Status.WRONG))
        assert cli("report --json").json["cells"][0]["marks"] == []

    def test_repeating_a_command_does_not_narrow_the_spread(self, cli):
        store(rounds("a", 1, GOOD) + rounds("a", 1, GOOD, run="again"))
        store(rounds("a", 1, GOOD[1:], run="shifted", seed=2))
        assert cli("report --json").json["cells"][0]["quality_stddev"] == pytest.approx(0.01)

    def test_every_table_and_a_plot_show_it(self, cli):
        store(rounds("good", 10, GOOD) + rounds("quick", 1, POOR))
        for name in ("table", "markdown", "latex"):
            text = cli(f"report --full --format {name}").out
            assert (text.count("0.4800"), text.count("0.0100")) == (2, 4)
        cells = csv.DictReader(cli("report --format csv").out.splitlines())
        assert [float(cell["quality"]) for cell in cells] == pytest.approx([0.6, 0.48])

        [section] = summarize(rounds("good", 10, GOOD) + rounds("quick", 1, POOR)).sections
        plot = plots.of_section(section)[0]
        assert plot.name == "quality-communities"
        assert [point["is_poorer"] for point in plot.points] == [False, True]
        assert b">quick<" in drawing.draw(plot, "svg")


def test_stored_labels_are_weighed_too(cli):
    store(rounds("a", 10, GOOD, label="old") + rounds("a", 1, POOR, label="new"))
    outcome = cli("compare old new --labels --json --fail-if-slower 5")
    assert (outcome.code, outcome.json["verdict"]) == (5, "poorer")


def test_noise_alone_is_seldom_called_poorer_however_often_it_is_looked_at():
    rng, alarms = random.Random(1), 0
    for _ in range(100):
        sides = [[rng.gauss(0.1, 0.01) for _ in range(20)] for _ in range(2)]
        looks = ([Quality("q", dict(enumerate(s[:n]))) for s in sides] for n in range(1, 21))
        alarms += any(QualityChange.by_pairs(*look, 0.05).is_poorer for look in looks)
    assert alarms <= 5


@pytest.mark.usefixtures("_partitions")
class TestMeasuring:
    def test_a_record_has_the_quality_of_every_run(self, cli):
        [made] = cli(f"run --driver p:first=30 {ON} --warmup 0 --runs 3 --rounds 1").json
        assert made["quality"]["values"] == pytest.approx(list(map(modularity, [30, 0, 0])))

    def test_seeds_follow_the_rounds_also_on_resuming(self, cli):
        for count in (2, 3):
            cli(f"run --driver p:cuts=0/1/2/3/4 {ON} --seed 2 --rounds {count} --resume")
        found = [made["answer"]["modularity"] for made in cli("results export").json]
        assert found == pytest.approx(list(map(modularity, [2, 3, 4])))

    @pytest.mark.parametrize(
        ("variant", "verdict", "code"),
        [
            ("ms=1:cuts=10/30", "poorer", 5),
            ("ms=10:cuts=10/30", "poorer", 5),
            ("ms=1:cuts=1/21", "faster", 0),  # which only pairing by seed can show so soon
        ],
    )
    def test_compare_fails_a_change_that_buys_speed_with_quality(self, cli, variant, verdict, code):
        outcome = cli(f"compare p:cuts=0/20 p:{variant} {ON} --fail-if-slower 5")
        [workload] = outcome.json["workloads"]
        assert (outcome.code, outcome.json["verdict"]) == (code, verdict)
        assert workload["observations"] <= 5
        assert workload["quality"]["base_stddev"] > 0.1

    def test_one_pair_proves_no_loss_and_passes_no_gate(self, cli):
        outcome = cli(f"compare p p:ms=1:cuts=30 {ON} --fail-if-slower 5 --budget 0.0001")
        assert (outcome.code, outcome.json["verdict"]) == (6, "inconclusive")

    def test_tune_takes_the_fastest_setting_that_is_no_poorer(self, cli):
        found = cli(f"tune p {ON} --param haste=2,4").json
        assert (found["best"]["haste"], found["speedup"]) == (2, 2)
        assert [each["reason"] for each in found["ruled_out"]] == ["poorer"]

    def test_tune_confirms_with_seeds_that_the_search_did_not_use(self, cli):
        cli(f"tune p {ON} --param haste=2")
        searched, confirmed = (
            {made["round"] for made in cli(f"results export --made-by {by}").json}
            for by in ("tune", "compare")
        )
        assert max(searched) < min(confirmed)
