"""Keeping the answer of every run for its check, in the memory of one or two."""

from __future__ import annotations

import pickle
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from tempfile import NamedTemporaryFile

from graphbench.algorithms.answer import Answer
from graphbench.driver.interface import Measurement


class Answers:
    """Most runs repeat the answer before, and cost nothing. One that is replaced goes to a file."""

    last: Answer

    def __init__(self) -> None:
        self._digests: list[str] = []
        self._files: dict[str, Path] = {}

    def add(self, answer: Answer) -> None:
        answer = answer.as_plain_data()
        if self._digests and self.last.digest not in (answer.digest, *self._files):
            with NamedTemporaryFile(suffix=".answer", delete=False) as file:
                pickle.dump(self.last, file)
            self._files[self.last.digest] = Path(file.name)
        self.last = answer
        self._digests.append(answer.digest)

    @property
    def earlier(self) -> tuple[Path | None, ...]:
        if same := self._files.pop(self.last.digest, None):
            same.unlink()
        return tuple(map(self._files.get, self._digests[:-1]))


def distinct_answers(measurement: Measurement) -> Iterator[tuple[Answer, int]]:
    """Each, with how many runs gave it. The files are used up."""
    for file, runs in Counter([*measurement.earlier, None]).items():
        yield pickle.loads(file.read_bytes()) if file else measurement.answer, runs
        if file:
            file.unlink()
