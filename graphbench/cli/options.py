"""Turning the descriptions of options into a command's parameters."""

from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from graphbench import schema
from graphbench.cli import completion
from graphbench.errors import unknown
from graphbench.plan.options import Options
from graphbench.results.selection import Selection

DEFAULT_STORE = Path("graphbench.db")

_COMPLETIONS = {"D": completion.drivers, "A": completion.algorithms, "G": completion.datasets}
_SIGNS = {"PERCENT": "%", "SECONDS": "s"}

Given = dict[str, Any]
Many = list[str] | None


class From:
    """Marks a parameter that receives, as `Given`, whichever of a dataclass's options are typed."""

    def __init__(self, described: type, without: Collection[str] = (), **defaults: object) -> None:
        self.described, self.defaults = described, defaults
        self.flags = {k: flag for k, flag in schema.flags(described).items() if k not in without}
        shapes = schema.shapes(described)
        self.kinds = {name: schema.plain_type(shapes[name]) for name in self.flags}

    def parameters(self) -> Iterator[Parameter]:
        for name, kind in self.kinds.items():
            kind = str if kind in (int, float) else kind  # so that our own words tell a mistake
            hint = Annotated[kind | None, flag(name, self.described, self.defaults.get(name))]  # type: ignore[valid-type]
            yield Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=hint)

    def given(self, arguments: Given) -> Given:
        typed = {name: arguments.pop(name) for name in self.flags}
        given = {name: value for name, value in typed.items() if value not in (None, [])}
        for name in given:
            kind, unit = self.kinds[name], self.flags[name].metavar or ""
            if kind in (int, float) and unit != "SIZE":
                with suppress(ValueError):
                    given[name] = kind(given[name].removesuffix(_SIGNS.get(unit, "")))
        return schema.options(self.described, self.defaults | given)


def command(function: Callable[..., None]) -> Callable[..., None]:
    """Spread each parameter that is `From` a dataclass into that dataclass's options."""
    sources = {}
    parameters: list[Parameter] = []
    for name, each in signature(function, eval_str=True).parameters.items():
        if isinstance(source := getattr(each.annotation, "__metadata__", [None])[0], From):
            sources[name] = source
            parameters += source.parameters()
        else:
            parameters.append(each.replace(kind=Parameter.KEYWORD_ONLY))

    @wraps(function)
    def spread(**arguments: Any) -> None:
        given = {name: source.given(arguments) for name, source in sources.items()}
        function(**arguments, **given)

    spread.__dict__["__signature__"] = signature(function).replace(parameters=parameters)
    spread.__annotations__ = {each.name: each.annotation for each in parameters}
    return spread


def flag(name: str, described: type = Options, default: object = None) -> Any:
    found, default = schema.flags(described)[name], default or getattr(described, name)
    return option(found.name, found.metavar, found.help + f"  [default: {default}]" * bool(default))


def option(name: str, metavar: str | None, help_text: str, **settings: Any) -> Any:
    settings.setdefault("autocompletion", _COMPLETIONS.get(metavar or ""))
    return typer.Option(name, metavar=metavar, help=help_text, **settings)


def driver_argument(metavar: str, help_text: str) -> Any:
    return typer.Argument(metavar=metavar, help=help_text, autocompletion=completion.drivers)


def short_format(name: str | None, destination: Path | None, as_json: bool) -> str:
    """The format for the outcome of `compare` or `tune`."""
    from graphbench.report import formats

    known = ("table", "markdown", "json")
    if name is None or name in known:
        name = formats.choose(name, destination, as_json=as_json)
    if name not in known:
        raise unknown("format", name, known)
    return name


def only(*names: str, **defaults: object) -> From:
    return From(Options, schema.flags(Options).keys() - set(names), **defaults)


Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on stdout.")]
StorePath = Annotated[Path, option("--store", "FILE", "The SQLite file of results.")]
Output = Annotated[Path | None, option("--output", "FILE", "Write here, and not to stdout.")]
ShortFormat = Annotated[
    str | None,
    option("--format", "F", "table, markdown or json.  [default: by --output's ending, or table]"),
]
Selected = Annotated[Given, From(Selection)]
