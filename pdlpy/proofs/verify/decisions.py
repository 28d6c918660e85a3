"""Forks a path by replay: runs a function again for each way in which it can decide."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

Option = TypeVar("Option")
Outcome = TypeVar("Outcome")


class DeadEndError(Exception):
    """With the decisions so far, the rule does not match, or its rewrite is refused."""


class Decisions:
    """Replays the decisions of the last run, but for the last one that has another option."""

    def __init__(self) -> None:
        self._taken: list[int] = []
        self._counts: list[int] = []  # of the options of each decision in this run

    def among(self, options: Sequence[Option]) -> Option:
        if not options:
            raise DeadEndError
        depth = len(self._counts)
        self._counts.append(len(options))
        if depth == len(self._taken):
            self._taken.append(0)
        return options[self._taken[depth]]

    def advance(self) -> bool:
        while self._taken and self._taken[-1] + 1 == self._counts[len(self._taken) - 1]:
            self._taken.pop()
        self._counts = []
        if self._taken:
            self._taken[-1] += 1
        return bool(self._taken)


def every_way(run: Callable[[Decisions], Outcome]) -> Iterator[Outcome | DeadEndError]:
    decisions = Decisions()
    while True:
        try:
            yield run(decisions)
        except DeadEndError as end:
            yield end
        if not decisions.advance():
            return
