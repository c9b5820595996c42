"""`graphbench drivers`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from graphbench.cli import options

if TYPE_CHECKING:
    from graphbench.run.contenders import Contender

app = typer.Typer()


@app.callback(invoke_without_command=True)
def drivers(
    context: typer.Context,
    device: options.Device = None,
    config: options.Config = None,
    as_json: options.Json = False,
) -> None:
    """List the drivers: each one's version, or why it cannot run here.

    \b
    Example:
      graphbench drivers
      graphbench drivers check scipy
    """
    if context.invoked_subcommand:
        return
    from rich.text import Text

    from graphbench.cli import output
    from graphbench.run.contenders import Roster

    roster = Roster(config, device)
    found = roster.named(roster.origins)
    if as_json:
        output.show_json([_facts(contender) for contender in found])
        return
    rows: list[tuple[str, Text | str, str]] = []
    for contender in found:
        if backend := contender.backend:
            remarks = "; ".join(filter(None, (backend.device, contender.caveat)))
            rows.append((contender.setting.driver, backend.version, remarks))
        else:
            rows.append(
                (contender.setting.driver, Text("unavailable", "yellow"), f"{contender.obstacle}.")
            )
    output.show(output.table(["driver", "version", "remarks"], rows))
    parameters = [
        (f"{contender.setting.driver}:{each.name}", f"{each.help}: {each.values}")
        for contender in found
        for each in contender.traits.parameters
        if contender.backend
    ]
    if parameters:
        output.emit("\n")
        output.show(output.table(["parameter", "meaning"], parameters))


@app.command()
def check(
    driver: Annotated[str, options.driver_argument("D", "NAME or NAME:key=value.")],
    device: options.Device = None,
    timeout: options.Timeout = 60,
    config: options.Config = None,
    as_json: options.Json = False,
) -> None:
    """Run a driver on graphs of the kinds that backends get wrong.

    Nothing is stored. The exit codes are those of `run`.

    \b
    Example:
      graphbench drivers check gunrock
    """
    from rich.text import Text

    from graphbench.cli import measuring, output
    from graphbench.report import findings, tables
    from graphbench.report.formats import table
    from graphbench.report.summary import summarize
    from graphbench.results import export
    from graphbench.run import conformance

    plan = conformance.plan(driver, device=device, timeout=timeout, config=config)
    records, exit_code = measuring.measure([plan], store=None)
    summary = summarize(records)
    if as_json:
        output.emit(export.as_json(records))
    else:
        verdicts: dict[str, list[Text]] = {record.graph.name: [] for record in records}
        for _, row, _, cell in summary.cells():
            style = table.STYLES[tables.tone_of(cell.status)]
            verdicts[row.subject.name].append(Text(cell.status, style))
        header = ["graph", *(section.algorithm for section in summary.sections)]
        output.show(output.table(header, ([name, *line] for name, line in verdicts.items())))
        output.show(table.problems(summary))
    output.note(
        f"{driver} {'does not pass' if exit_code else 'passes'}: {findings.tally(summary)}."
    )
    raise typer.Exit(exit_code)


def _facts(contender: Contender) -> dict[str, Any]:
    backend = contender.backend
    return {
        "name": contender.setting.driver,
        "available": backend is not None,
        "version": backend.version if backend else None,
        "device": backend.device if backend else None,
        "detail": contender.caveat if backend else contender.obstacle,
        "parameters": [
            {"name": each.name, "help": each.help, "default": each.default, "choices": each.choices}
            for each in contender.traits.parameters
        ],
    }
