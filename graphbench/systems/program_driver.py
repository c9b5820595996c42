"""The driver that runs a program as its `[drivers.NAME]` table says."""

from __future__ import annotations

import glob
import hashlib
import os
import re
import shlex
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from graphbench.algorithms.base import Algorithm
from graphbench.driver.interface import Backend, Problem
from graphbench.driver.parameters import Parameter, Value
from graphbench.driver.process import Output, ProcessDriver, Reading
from graphbench.failures import Failure, Unavailable, Unsupported
from graphbench.graph import cache
from graphbench.instruments import programs
from graphbench.systems import code_files, code_hashes, program_output, redaction
from graphbench.systems.driver_origin import Origin, Traits
from graphbench.systems.program_command import (
    ALGORITHM_PLACEHOLDERS,
    INTEGER_LIMITS,
    PIVOTS_FILE,
    Invocation,
    Recipe,
    filled,
    literal_parts,
)
from graphbench.text import listed
from graphbench.worker.stepping import SteppedDriver

CODE_HASH_SEPARATOR = "+"  # in a program's version, between its own hash and that of what it loads


@dataclass(frozen=True, kw_only=True)
class ProgramTable(Origin):
    """The origin of a driver that is a program, as its table describes it."""

    folder: Path  # where its commands run
    recipes: Mapping[str, Recipe]  # by algorithm
    algorithms: Mapping[str, Algorithm]  # by name
    parameters: tuple[Parameter, ...]

    def traits(self) -> Traits:
        filled_in = set(ALGORITHM_PLACEHOLDERS) - {p.name for p in self.parameters}
        return Traits(
            self.parameters,
            tuple(self.recipes),
            honours=tuple(
                f"{algorithm}:{name}"
                for algorithm, recipe in self.recipes.items()
                for name in sorted(filled_in & recipe.passed)
            ),
            lacks={
                name: f"its command does not pass {{{name}}}" for name in ALGORITHM_PLACEHOLDERS
            },
            file_formats={name: recipe.format for name, recipe in self.recipes.items()},
            is_process=True,
            paced=tuple(name for name, recipe in self.recipes.items() if "runs" in recipe.passed),
        )

    def create(self, params: Mapping[str, Value]) -> Program:
        return Program(self, params)

    def loaded_files(self, params: Mapping[str, Value]) -> set[str]:
        return self.create(params).loaded_files()

    @property
    def location(self) -> object:
        return self.folder

    def with_code_hash(self, backend: Backend, digest: str) -> Backend:
        return replace(backend, version=f"{backend.version}{CODE_HASH_SEPARATOR}{digest}")

    @property
    def secrets(self) -> list[redaction.Secret]:
        variables = (pair for recipe in self.recipes.values() for pair in recipe.env.items())
        return redaction.secrets_in_variables(variables)


class Program(SteppedDriver):
    def __init__(self, table: ProgramTable, params: Mapping[str, Value]) -> None:
        super().__init__(params)
        self._table, self.working_folder = table, table.folder

    def probe(self) -> Backend:
        """The version is a hash of the table and of the files it names, so builds stay apart."""
        table, files = self._table, []
        for algorithm, recipe in table.recipes.items():
            values = {**self.params, "algorithm": algorithm}
            for command in filter(None, (recipe.command, recipe.convert)):
                files += self._files_named_in([filled(word, values) for word in command])
            for pattern in recipe.files:
                files += self._files_matching(filled(pattern, values))
        build = f"build {_digest(table.recipes, files)[:8]}"
        return Backend(f"{table.commit[:12]}, {build}" if table.commit else build)

    def loaded_files(self) -> set[str]:
        """The libraries and modules that any of its commands will load."""
        files: set[str] = set()
        for algorithm, recipe in self._table.recipes.items():
            values = {**self.params, "algorithm": algorithm}
            variables = {name: filled(value, values) for name, value in recipe.env.items()}
            for command in filter(None, (recipe.command, recipe.convert)):
                files |= self._loaded_by([filled(word, values) for word in command], variables)
        return files

    def _loaded_by(self, command: Sequence[str], variables: Mapping[str, str]) -> set[str]:
        return code_files.by_command(
            command, self._files_named_in(command), self._table.folder, variables
        )

    def _files_named_in(self, command: Sequence[str]) -> list[Path]:
        """The program, and those of its arguments that are files."""
        folder = self._table.folder
        name, *arguments = command
        program = shutil.which(folder / name if "/" in name else name)
        if program is None:
            raise Unavailable(
                f"there is no program {name} that can be run from {folder}. Build it, make it "
                "executable, or correct the command, as in ./my_program"
            )
        return [Path(program), *(folder / w for w in arguments if os.path.isfile(folder / w))]

    def _files_matching(self, pattern: str) -> list[Path]:
        folder = self._table.folder
        names = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207 (it may be absolute)
        if files := sorted(filter(Path.is_file, (folder / name for name in names))):
            return files
        raise Unavailable(f"no file in {folder} matches {pattern}. Build it, or correct files")

    def prepare(self, problem: Problem) -> None:
        self._accept(problem)
        if self._recipe.convert:
            self._values["converted"] = str(self._convert_graph())

    def _accept(self, problem: Problem) -> None:
        super().prepare(problem)
        graph, recipe = problem.graph, self._table.recipes[problem.algorithm]
        self._recipe, self.time_line = recipe, re.compile(recipe.time, re.MULTILINE)
        limit = INTEGER_LIMITS.get(recipe.precision)
        if limit and not (graph.has_integer_weights and max(map(abs, graph.weight_range)) < limit):
            raise Unsupported(
                f"it computes in {recipe.precision}, which cannot hold these weights. "
                "Use --weights unit|random"
            )
        if recipe.format in ("metis", "gap"):
            from graphbench.graph.writers import WRITERS

            if obstacle := WRITERS[recipe.format].obstacle(graph, "Use --weights unit|random"):
                raise Unsupported(f"the format {recipe.format} {obstacle}")
        self._values: dict[str, Value] = {
            "iterations": problem.iterations or 0,
            "damping": problem.damping,
            "weighted": problem.weighted,
            "resolution": problem.resolution,
            "seed": problem.seed,
            "threads": os.environ.get("OMP_NUM_THREADS", 1),
            "vertices": graph.vertices,
            "arcs": graph.arcs,
            **self.params,
            "graph": str(problem.file),
            "algorithm": problem.algorithm,
        }

    def by_hand(self, problem: Problem, source: int | None) -> Invocation:
        """What to type for one run, in a folder that has the program and the problem's files."""
        self._accept(problem)
        recipe, answer = self._recipe, program_output.ANSWER_FILE
        values: dict[str, Value] = {"source": source or 0, "runs": 1, "answer": answer}
        values |= {"converted": "converted", "pivots": self.params.get("pivots", PIVOTS_FILE)}
        commands = [self._words(each, values) for each in (recipe.convert, recipe.command) if each]
        if "answer" in recipe.passed:
            commands.append(["cat", answer])
        variables = {
            name: None if any(literal_parts(recipe.env[name])) else value
            for name, value in self._variables(values).items()
        }
        return Invocation(commands, variables)

    def _convert_graph(self) -> Path:
        """Run `convert`, unless the cache has its result, and return the path of that."""
        recipe, name = self._recipe, "converted"

        def fill(folder: Path) -> None:
            command = self._words(recipe.convert, {"converted": str(folder / name)})
            try:
                output = Output.of(command, self._table.folder, None, self._variables({}))
                output.require_success()
                if not any(folder.iterdir()):
                    raise output.missing("file at {converted}")
            except Failure as failure:
                raise self._with_command(failure, "convert", command) from None

        assert self.problem.file is not None
        command = self._words(recipe.convert, {"graph": "{graph}"})
        code = code_hashes.fingerprints(
            self._loaded_by(command, self._variables({})), with_releases=True
        )
        key = _digest((command, recipe.env, *sorted(code)), self._files_named_in(command))[:24]
        return cache.obtain(self.problem.file.with_name(f"{name}-{key}"), fill).folder / name

    def can_repeat(self) -> bool:
        return "runs" in self._recipe.passed

    def command(self, graph_file: Path, source: int | None, runs: int) -> Sequence[str]:
        self._runs = runs
        self._case: dict[str, Value] = {"source": source or 0, "runs": runs}
        places = {"graph": graph_file, "answer": graph_file.with_name(program_output.ANSWER_FILE)}
        if "pivots" in self._recipe.passed and "pivots" not in self.params:
            self._case["pivots"] = str(self._pivots_file(source))
        values = self._case | {name: str(path) for name, path in places.items()}
        self.variables = self._variables(values)
        return self._words(self._recipe.command, values)

    def _pivots_file(self, source: int | None) -> Path:
        """A file of bc's sources, since there may be too many for a command line."""
        assert self.problem.file is not None
        text = "".join(f"{vertex}\n" for vertex in self.problem.pivots or [source or 0])
        place = self.problem.file.with_name(f"pivots-{_digest(text, ())[:24]}")

        def fill(folder: Path) -> None:
            (folder / PIVOTS_FILE).write_text(text)

        return cache.obtain(place, fill).folder / PIVOTS_FILE

    def read(self, output: Output) -> Reading:
        algorithm = self._table.algorithms[self.problem.algorithm]
        vertices = self.problem.graph.vertices
        try:
            return program_output.read(output, self._recipe, algorithm, vertices, self._runs)
        except Failure as failure:  # show paths that still exist, so that the user can repeat it
            values = self._case | {"answer": program_output.ANSWER_FILE}
            command = self._words(self._recipe.command, values)
            raise self._with_command(failure, "command", command) from None

    def _with_command(self, failure: Failure, key: str, command: Sequence[str]) -> Failure:
        """Add the command to the message. Variables are only named, since the message is stored."""
        env = self._recipe.env
        what = f"{key}, with {listed(env)} set as in its table," if env else key
        message = f"{str(failure).rstrip('.')}. Its {what} was: {shlex.join(command)}"
        return type(failure)(message, reason=failure.reason)

    def _words(self, command: Sequence[str], values: Mapping[str, Value]) -> list[str]:
        words = self._recipe.words(command, directed=self.problem.graph.directed)
        return [filled(word, {**self._values, **values}) for word in words]

    def _variables(self, values: Mapping[str, Value]) -> dict[str, str]:
        return {k: filled(v, {**self._values, **values}) for k, v in self._recipe.env.items()}


def invocation(
    origin: Origin, params: Mapping[str, Value], problem: Problem, source: int | None
) -> Invocation:
    """How any driver of a program would run it. A worker calls this."""
    driver = origin.create(params)
    assert isinstance(driver, ProcessDriver)
    assert problem.file is not None
    name = Path(problem.file.name)
    if isinstance(driver, Program):
        return driver.by_hand(replace(problem, file=name), source)
    driver.start(problem.algorithm)
    with programs.folder_with(problem.file) as file:  # it may write beside the graph
        driver.prepare(replace(problem, file=file))
        command = list(driver.command(name, source, 1))
    return Invocation([command], dict.fromkeys(driver.variables))


def _digest(described: object, files: Sequence[Path]) -> str:
    digest = hashlib.sha256(repr(described).encode())
    for path in dict.fromkeys(files):
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
