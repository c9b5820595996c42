"""The `graphbench` command."""

import atexit
import gc
import signal
import sys
from typing import Annotated

import typer

from graphbench.cli import compare, datasets, drivers, history, report, results, run, tune
from graphbench.errors import InputError, of_system
from graphbench.version import VERSION

_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # imports and records make many, and little garbage

app = typer.Typer(
    name="graphbench",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(run.run)
app.command()(report.report)
app.command()(compare.compare)
app.command()(tune.tune)
app.command()(history.history)
app.add_typer(results.app, name="results")
app.add_typer(datasets.app, name="datasets")
app.add_typer(drivers.app, name="drivers")


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        typer.echo(f"graphbench {VERSION}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    """Benchmark graph-analytics systems, with every answer cross-checked.

    \b
    Example:
      graphbench run --graph karate,kron:14 --rounds 3
      graphbench report --output report.html
    """


def main() -> None:
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # or leaving would take a tenth of a second
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:  # and not ignored, as under nohup
            signal.signal(number, signal.default_int_handler)
    try:
        app(prog_name="graphbench")
    except (InputError, MemoryError, OSError) as error:
        from graphbench.cli import output

        output.error(_explained(error))
        try:
            sys.stdout.flush()
        except OSError:
            output.discard(sys.stdout)
        sys.exit(2)


def _explained(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "this graph does not fit in memory. Use a smaller graph or a larger machine."
    return str(of_system(error) if isinstance(error, OSError) else error)
