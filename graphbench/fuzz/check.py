"""`graphbench drivers check`: the fixed graphs, then the search, then a report of each finding."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from graphbench.algorithms.base import Algorithm
from graphbench.failures import Failure
from graphbench.fuzz import bug_report, conformance, patience
from graphbench.fuzz.questions import ask
from graphbench.fuzz.search import Coverage, Finding, Search
from graphbench.fuzz.shrink import shrink, size_of
from graphbench.fuzz.tester import Tester
from graphbench.fuzz.trial import FINDINGS
from graphbench.graph.check_graphs import CheckSpec
from graphbench.measure.bench import Bench
from graphbench.measure.recording import failed
from graphbench.plan.options import CheckOptions
from graphbench.plan.plan import Plan
from graphbench.results.record import Record
from graphbench.schedule.round import Round
from graphbench.schedule.workload import Workload
from graphbench.status import Reason, Status
from graphbench.text import counted

_SECONDS_TO_SHRINK = 60  # for each finding


class Check:
    """The bench gets a record of each case on a fixed graph, and one of each finding."""

    def __init__(self, plan: Plan, options: CheckOptions, bench: Bench) -> None:
        self.plan, self.options, self._bench = plan, options, bench
        self.coverage: dict[str, Coverage] = {}  # by algorithm. It grows while the search runs
        self.earlier_calls: dict[str, Sequence[int | None]] = {}  # by the id of a finding's record
        self.cut_short: list[str] = []  # the problems that skipped fixed graphs after a timeout
        self.not_searched: list[str] = []

    def run(self) -> None:
        plan, options, bench = self.plan, self.options, self._bench
        self.cut_short = conformance.run(plan, bench)
        on_fixed_graphs = list(bench.records)
        [system] = bench.systems.named(plan, plan.settings)
        usual_seconds = _usual_seconds(plan.chosen_algorithms, on_fixed_graphs)
        with Tester(system, bench.systems, plan) as tester:
            search = Search(
                tester,
                usual_seconds,
                bench.observer,
                seed=plan.seed,
                timeout=plan.timeout,
                seconds=options.budget,
                cases=options.cases,
            )
            if options.budget or options.cases:
                self.coverage = search.coverage
                self.not_searched = [
                    str(a) for a in plan.chosen_algorithms if a not in usual_seconds
                ]
            try:
                search.run()
            finally:  # Ctrl-C loses no finding
                bench.keep([self._record(found, tester) for found in search.findings.values()])
            if options.output:
                findings = [*search.findings.values(), *self._replayed(on_fixed_graphs, tester)]
                self._write_reports(findings, tester, options.output)

    def _record(self, finding: Finding, tester: Tester) -> Record:
        spec, trial, outcome = finding.question.spec, finding.question.trial, finding.outcome
        weights = "file" if trial.algorithm.takes_weights else None
        workload = Workload(conformance.load(spec), trial.algorithm, weights, trial.seed)
        # `run` takes each source once, so it makes up the number of calls by repeating them.
        sources = [*dict.fromkeys(s for s in trial.earlier if s != trial.source), trial.source]
        runs = math.ceil((len(trial.earlier) + 1) / len(sources))
        plan = replace(self.plan, seed=trial.seed, warmup=0, runs=runs)
        round_ = Round(plan, workload, tester.system, sources, 1)
        round_ = replace(round_, plan=replace(plan, command=conformance.command_for(round_)))
        detail = outcome.detail
        if outcome.status is Status.TIMEOUT and finding.timeout < plan.timeout:
            detail = f"it gave no answer, even when tried again for {finding.timeout:.0f} s"
        if trial.earlier:
            detail = f"after {counted(len(trial.earlier), 'call')} on the same graph, {detail}"
        failure = Failure(detail, reason=outcome.reason)
        failure.frames = outcome.frames
        record = failed(self._bench.session.begin(round_, trial.source, None), failure)
        self.earlier_calls[record.id] = trial.earlier
        return replace(record, status=outcome.status, reference=outcome.reference or None)

    def _replayed(self, records: Sequence[Record], tester: Tester) -> Iterator[Finding]:
        """Run the first case again of each kind that failed on the fixed graphs."""
        algorithms = {str(algorithm): algorithm for algorithm in self.plan.chosen_algorithms}
        # A build that failed its probe is `wrong` even on the graphs that it gets right.
        failures = [r for r in records if r.status in FINDINGS and r.reason != Reason.FAILED_PROBE]
        for record in {(r.algorithm, r.status, r.reason): r for r in reversed(failures)}.values():
            spec, source = CheckSpec.parse(record.graph.name), int(record.source or 0)
            timeout = patience.timeout_for(self.plan, record.problem, record.graph, records)
            for question in ask(algorithms[record.problem], spec, [source] * 2, self.plan.seed):
                outcome = tester.run(question.trial, timeout)
                if outcome.is_finding:
                    yield Finding(question, outcome, timeout)
                    break
            else:
                self._bench.observer.note(
                    f"{record.problem} on {spec} has no report, as it did not fail again."
                )

    def _write_reports(self, findings: Sequence[Finding], tester: Tester, output: Path) -> None:
        """Shrink the smallest finding of each kind into a folder such as sssp-wrong."""
        distinct: dict[object, Finding] = {}
        for finding in sorted(findings, key=lambda found: found.question.trial.graph.vertices):
            distinct.setdefault(finding.key, finding)
        observer, names = self._bench.observer, []
        for finding in distinct.values():
            trial, outcome = finding.question.trial, finding.outcome
            names.append(name := f"{trial.algorithm.name}-{outcome.status}")
            folder = output / (f"{name}-{names.count(name)}" if names.count(name) > 1 else name)
            bug_report.require_writable(folder)
            small = shrink(trial, outcome, tester, _SECONDS_TO_SHRINK, finding.timeout, observer)
            threads = self.plan.resources.threads
            report = bug_report.write(folder, tester.system, small, threads)
            observer.note(
                " ".join([f"Wrote {report}, with {size_of(small.trial)}.", *small.remarks])
            )
            if small.ending == "interrupted":
                raise KeyboardInterrupt


def _usual_seconds(
    algorithms: Sequence[Algorithm], records: Sequence[Record]
) -> dict[Algorithm, float]:
    """The longest that each algorithm took to answer, leaving out those that never did."""
    usual = {}
    for algorithm in algorithms:
        own = [record for record in records if record.problem == str(algorithm)]
        seconds = [each for each in map(patience.seconds_of, own) if each is not None]
        if seconds:
            usual[algorithm] = max(seconds)
    return usual
