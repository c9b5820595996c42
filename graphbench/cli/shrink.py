"""`graphbench shrink`: from a case that fails to a bug report with a small graph."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from graphbench.cli import options
from graphbench.cli.option_groups import OptionGroup, OptionValues, with_option_groups
from graphbench.plan.options import CASE_OPTIONS, SHRINK_DEFAULTS, Options, ShrinkOptions

if TYPE_CHECKING:
    from graphbench.fuzz.shrink import Shrunk
    from graphbench.fuzz.trial import Outcome


@with_option_groups
def shrink(
    driver: Annotated[
        str, options.driver_argument("DRIVER", "The driver that fails, as NAME or NAME:key=value.")
    ],
    folder: Annotated[Path, options.option("--output", "DIR", "Write the bug report here.")],
    values: Annotated[
        OptionValues, OptionGroup(Options, only=CASE_OPTIONS, defaults=SHRINK_DEFAULTS)
    ],
    shrink_values: Annotated[OptionValues, OptionGroup(ShrinkOptions)],
    as_json: options.Json = False,
) -> None:
    """Find a small graph on which a driver fails as it does on a large one.

    It runs one --algo on one --graph as `run` would, until a call is wrong, crashes or hangs. Then
    it cuts the graph down, and writes a folder that shows the bug without graphbench. Ctrl-C writes
    the smallest graph so far. Nothing is stored.

    The exit code is 0 if it wrote the folder, and 4 if the case did not fail or could not run.

    \b
    Example:
      graphbench shrink mine --algo tc --graph kron:16 --output bug
    """
    from graphbench.cli import exit_codes
    from graphbench.cli.progress import Display
    from graphbench.fuzz import bug_report
    from graphbench.fuzz import shrink as shrinking
    from graphbench.fuzz.shrink.replay import load_case, replay
    from graphbench.fuzz.tester import Tester
    from graphbench.fuzz.trial import FINDINGS
    from graphbench.measure.machine_lock import exclusive_use
    from graphbench.plan.plan import Plan
    from graphbench.systems.finder import Systems

    plan, budget_s = Plan(drivers=[driver], **values), ShrinkOptions(**shrink_values).budget
    bug_report.require_writable(folder)
    with (
        exit_codes.on_early_end(),
        Display(is_brief=True) as display,
        exclusive_use(display),
        Systems(display) as systems,
    ):
        system, workload = load_case(plan, systems, display)
        with Tester(system, systems, plan) as tester:
            trial, outcome, calls = replay(plan, workload, tester, display)
            if not outcome.is_finding:
                _end_without_a_failure(outcome, calls)
            # The outcome's detail is left out, since its vertex numbers are not the file's ids.
            display.note(f"{system.name} {FINDINGS[outcome.status]} on {shrinking.size_of(trial)}.")
            shrunk = shrinking.shrink(trial, outcome, tester, budget_s, plan.timeout, display)
        report = bug_report.write(folder, system, shrunk, plan.resources.threads)
    _print_result(shrunk, report, as_json=as_json)
    raise typer.Exit(exit_codes.INTERRUPTED if shrunk.ending == "interrupted" else 0)


def _end_without_a_failure(outcome: Outcome, calls: int) -> NoReturn:
    from graphbench.cli import exit_codes, output
    from graphbench.text import counted

    if outcome.status.ranked:
        output.error(
            f"there is nothing to shrink: the case did not fail in {counted(calls, 'call')}. Use "
            "the --source, --weights, --order, --seed and --threads with which it failed, or more "
            "--rounds."
        )
    else:
        output.error(f"there is nothing to shrink: the case is {outcome.status}: {outcome.detail}.")
    raise typer.Exit(exit_codes.FAILED)


def _print_result(shrunk: Shrunk, report: Path, *, as_json: bool) -> None:
    from graphbench.cli import output
    from graphbench.fuzz.shrink import size_of
    from graphbench.text import counted, printable

    trial, outcome = shrunk.trial, shrunk.outcome
    if as_json:
        output.show_json(
            {
                "status": outcome.status,
                "reason": outcome.reason,
                "detail": outcome.detail,
                "algorithm": str(trial.algorithm),
                "vertices": trial.graph.vertices,
                "edges": trial.graph.edges,
                "source": trial.source,
                "earlier_calls": len(trial.earlier),
                "failed": shrunk.failed,
                "tried": shrunk.tried,
                "candidates": shrunk.candidates,
                "ending": shrunk.ending,
                "remarks": shrunk.remarks,
            }
        )
    else:
        lines = [
            f"Shrunk to {size_of(trial)}, after trying {counted(shrunk.candidates, 'graph')}.",
            "The vertices are now numbered from 0.",
            f"It failed in {shrunk.failed} of {counted(shrunk.tried, 'try', 'tries')}.",
            f"{outcome.status}: {outcome.detail}",
            *shrunk.remarks,
        ]
        output.emit("".join(f"{printable(line)}\n" for line in lines))
    output.note(f"Wrote {report}")
