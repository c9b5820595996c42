"""How `tune` and `history` list the failures that they met."""

from support import record

from graphbench import Status
from graphbench.decide.history import History
from graphbench.decide.history_timeline import Checked, State
from graphbench.decide.tune import Choice, Tuning
from graphbench.driver.parameters import Setting
from graphbench.plan.options import CompareOptions
from graphbench.report.decisions import history
from graphbench.report.decisions import tuning as tuning_report
from graphbench.systems.git_revisions import Commit

MISTIMED = record("cached", status=Status.MISTIMED, detail="it reuses work")
CRASHED = record("broken", [], status=Status.CRASHED, detail="it died")


def test_a_mistimed_setting_is_listed_before_mere_failures():
    start = Setting("a")
    tuning = Tuning(Choice(start, start, None), {}, 9, 9, 0, [*[CRASHED] * 6, MISTIMED], 1, 1)
    assert MISTIMED.detail in tuning_report.view(tuning).remarks[1]


def test_a_mistimed_commit_is_named_with_its_cause_among_other_failures():
    commits = [Commit("aaa", ""), Commit("bbb", "")]
    checked = {0: Checked(State.WRONG, MISTIMED, False), 1: Checked(State.UNUSABLE, CRASHED, False)}
    remarks = history.remarks(
        History("a", commits, CompareOptions(), checked, {}, [], {}, [], [], 0)
    )
    assert any("aaa" in each and MISTIMED.detail in each for each in remarks)
