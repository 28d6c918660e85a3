"""Checks what a caller gives the public functions, so that a slip is a PdlError with its name."""

import os
from collections.abc import Callable, Iterable, Mapping
from functools import wraps
from typing import Any, NamedTuple, ParamSpec, TypeVar

from pdlpy import limits
from pdlpy.source import PdlError, shorten

Parameters = ParamSpec("Parameters")
Result = TypeVar("Result")


class Kind(NamedTuple):
    description: str
    holds: Callable[[Any], bool]

    @property
    def or_none(self) -> "Kind":
        return Kind(self.description, lambda given: given is None or self.holds(given))

    def check(self, given: object, name: str) -> None:
        if not self.holds(given):
            is_number = isinstance(given, float | None) or (
                isinstance(given, int) and is_printable(given)
            )
            found = shorten(repr(given)) if is_number else f"a {type(given).__name__}"
            raise PdlError(f"as {name}, expected {self.description}, but was given {found}")


def is_printable(number: int) -> bool:
    return number.bit_length() <= limits.NUMBER_BITS


def instance(description: str, *classes: type) -> Kind:
    return Kind(description, lambda given: isinstance(given, classes))


def several(description: str, item: Kind) -> Kind:
    """One alone will do too. An iterator is not looked into, since that would use it up."""

    def holds(given: Any) -> bool:
        if item.holds(given) or not isinstance(given, Iterable):
            return item.holds(given)
        return iter(given) is given or all(map(item.holds, given))

    return Kind(description, holds)


def by_name(description: str, value: Kind) -> Kind:
    def holds(given: Any) -> bool:
        entries = given.items() if isinstance(given, Mapping) else [(None, None)]
        return all(isinstance(key, str) and value.holds(item) for key, item in entries)

    return Kind(f"a dictionary of {description} by name", holds).or_none


def _is_path(given: object) -> bool:
    path = os.fspath(given) if isinstance(given, os.PathLike) else given
    return isinstance(path, str) and "\0" not in path


ANYTHING = Kind("anything", lambda given: True)
TEXT = instance("a string", str)
PATH = Kind("a path", _is_path)
FUNCTION = Kind("a function", callable)
COUNT = Kind("a whole number", lambda given: isinstance(given, int) and 0 <= given < 1 << 63)
SECONDS = Kind("a time above zero", lambda given: isinstance(given, int | float) and given > 0)


def checked(
    **kinds: Kind,
) -> Callable[[Callable[Parameters, Result]], Callable[Parameters, Result]]:
    """Each argument that is named here must be of its kind."""

    def decorate(function: Callable[Parameters, Result]) -> Callable[Parameters, Result]:
        code = getattr(function, "__wrapped__", function).__code__
        positional = code.co_varnames[: code.co_argcount]

        @wraps(function)
        def call(*args: Parameters.args, **keywords: Parameters.kwargs) -> Result:
            for name, given in (*zip(positional, args), *keywords.items()):
                if name in kinds:
                    kinds[name].check(given, name)
            return function(*args, **keywords)

        return call

    return decorate
