"""Constraints and rewrites written in Python, as functions of the normal form."""

from __future__ import annotations

import inspect
import typing
from collections.abc import Callable, Mapping, Sequence
from types import NoneType, UnionType
from typing import Any, NamedTuple

from pdlpy.facts.sizes.intervals import Size
from pdlpy.ir.nodes import Op
from pdlpy.rules.terms import SORTS, UNPROVED, Function
from pdlpy.source import PdlError


class NativeError(Exception):
    """A Python function failed. Whoever knows the pattern and the op reports it."""

    def report(self, pattern: str, op: Op) -> PdlError:
        return PdlError(f"pattern {pattern}, at this {op.name}: {self}", op.location)


class Natives(NamedTuple):
    constraints: Mapping[str, Callable[..., Any]]
    rewrites: Mapping[str, Callable[..., Any]]

    def function(self, name: str) -> Function | None:
        """Its sorts come from its annotations. A rewrite's first parameter is the Rewriter."""
        rewrites = name not in self.constraints
        target = (self.rewrites if rewrites else self.constraints).get(name)
        if target is None:
            return None
        if inspect.iscoroutinefunction(target) or inspect.isgeneratorfunction(target):
            raise PdlError(
                f"the function {name} must return its answer; it cannot be async or yield"
            )
        try:
            signature = inspect.signature(target, eval_str=True)
        except (NameError, TypeError, ValueError) as error:
            raise PdlError(f"cannot read the signature of the function {name}: {error}") from None
        parameters = tuple(
            _sort(name, item.annotation, "any") + "..." * (item.kind is item.VAR_POSITIONAL)
            for position, item in enumerate(signature.parameters.values())
            if item.kind not in (item.KEYWORD_ONLY, item.VAR_KEYWORD)
            and (position >= rewrites or item.kind is item.VAR_POSITIONAL)
        )
        result = _sort(name, signature.return_annotation, "any" if rewrites else "bool")
        mode = "rewrite" if rewrites else "strict"
        return Function("python", parameters, result, _guarded(name, target, result), mode, name)


def _sort(name: str, annotation: Any, unstated: str) -> str:
    if annotation in (inspect.Signature.empty, Any, object, None, NoneType):
        return unstated
    origin = typing.get_origin(annotation)
    inner = [part for part in typing.get_args(annotation) if part not in (NoneType, ...)]
    if origin in (UnionType, typing.Union):
        return _sort(name, inner[0], unstated) if len(inner) == 1 else "any"
    if origin in (tuple, list, Sequence):
        return f"[{_sort(name, inner[0], 'any') if len(set(inner)) == 1 else 'any'}]"
    if annotation not in SORTS:
        known = "Op, Value, Type, Attribute, int, float, str, bool or a tuple of one of those"
        raise PdlError(f"the function {name} is annotated with {annotation!r}; use {known}")
    return SORTS[annotation]


def _has_sort(value: Any, sort: str) -> bool:
    if sort.startswith("["):
        return isinstance(value, tuple) and all(_has_sort(item, sort[1:-1]) for item in value)
    return sort == "any" or SORTS.get(type(value)) == sort


def _guarded(name: str, target: Callable[..., Any], result: str) -> Callable[..., Any]:
    def run(*arguments: Any) -> Any:
        if any(isinstance(argument, Size) for argument in arguments):
            return UNPROVED
        try:
            value = target(*arguments)
            value = bool(value) if result == "bool" else value
        except Exception as error:
            raise NativeError(f"{name} raised {type(error).__name__}: {error}") from error
        value = tuple(value) if isinstance(value, list) else value
        if value is not None and not _has_sort(value, result):
            raise NativeError(f"{name} returned {value!r}, which its annotation does not allow")
        return value

    return run
