"""Constraints and rewrites written in Python, as functions of the normal form."""

from __future__ import annotations

import typing
from collections.abc import Callable, Mapping, Sequence
from functools import update_wrapper
from types import NoneType, UnionType
from typing import Any, NamedTuple

from pdlpy.dialects.registry import SHIPPED, Catalog
from pdlpy.ir.nodes import Op
from pdlpy.rules.builtins.lists import for_exact_numbers
from pdlpy.rules.model import Builtin, Calling, Reach
from pdlpy.rules.solver.models import NOT_MODELLED
from pdlpy.rules.sorts import ANY, BOOL, BY_PYTHON_TYPE, Sort
from pdlpy.source import PdlError


class NativeError(Exception):
    """A Python function failed. Whoever knows the pattern and the op reports it."""

    def report(self, pattern: str, op: Op) -> PdlError:
        return PdlError(f"pattern {pattern}, at this {op.name}: {self}", op.location)


class Natives(NamedTuple):
    """What a caller gave for loading rules: Python functions by name, and op definitions."""

    constraints: Mapping[str, Callable[..., Any]]
    rewrites: Mapping[str, Callable[..., Any]]
    catalog: Catalog = SHIPPED

    def function(self, name: str) -> Builtin | None:
        """Its sorts come from its annotations. A rewrite's first parameter is the Rewriter."""
        rewrites = name not in self.constraints
        target = (self.rewrites if rewrites else self.constraints).get(name)
        if target is None:
            return None
        import inspect  # which is slow, and which the command never needs

        if inspect.iscoroutinefunction(target) or inspect.isgeneratorfunction(target):
            raise PdlError(
                f"the function {name} must return its answer; it cannot be async or yield"
            )
        try:
            signature = inspect.signature(target, eval_str=True)
        except (NameError, TypeError, ValueError) as error:
            raise PdlError(f"cannot read the signature of the function {name}: {error}") from None
        passed = [
            item
            for position, item in enumerate(signature.parameters.values())
            if item.kind not in (item.KEYWORD_ONLY, item.VAR_KEYWORD)
            and (position >= rewrites or item.kind is item.VAR_POSITIONAL)
        ]

        def sort_of(annotation: object, unstated: Sort) -> Sort:
            return unstated if annotation is signature.empty else _sort(name, annotation, unstated)

        result = sort_of(signature.return_annotation, ANY if rewrites else BOOL)
        return Builtin(
            name,
            [sort_of(item.annotation, ANY) for item in passed],
            result,
            update_wrapper(_guarded(name, target, result), target, (), ()),
            variadic=any(item.kind is item.VAR_POSITIONAL for item in passed),
            calling=Calling.WITH_REWRITER if rewrites else Calling.STRICT,
            reach=Reach.ANYWHERE,
            model=NOT_MODELLED,
        )


def _sort(name: str, annotation: Any, unstated: Sort) -> Sort:
    if annotation in (Any, object, None, NoneType):
        return unstated
    origin = typing.get_origin(annotation)
    inner = [part for part in typing.get_args(annotation) if part not in (NoneType, ...)]
    if origin in (UnionType, typing.Union):
        return _sort(name, inner[0], unstated) if len(inner) == 1 else ANY
    if origin in (tuple, list, Sequence):
        return (_sort(name, inner[0], ANY) if len(set(inner)) == 1 else ANY).list
    if annotation not in BY_PYTHON_TYPE:
        known = "Op, Value, Region, Type, Attribute, int, float, str, bool or a tuple of one kind"
        raise PdlError(f"the function {name} is annotated with {annotation!r}; use {known}")
    return BY_PYTHON_TYPE[annotation]


def _has_sort(value: object, sort: Sort) -> bool:
    if sort.item:
        return isinstance(value, tuple) and all(_has_sort(item, sort.item) for item in value)
    return sort is ANY or sort.python_type is type(value)


def _guarded(name: str, target: Callable[..., Any], result: Sort) -> Callable[..., Any]:
    @for_exact_numbers
    def run(*arguments: Any) -> Any:
        try:
            value = target(*arguments)
            value = bool(value) if result is BOOL else value
        except Exception as error:
            raise NativeError(f"{name} raised {type(error).__name__}: {error}") from error
        value = tuple(value) if isinstance(value, list) else value
        if value is not None and not _has_sort(value, result):
            raise NativeError(f"{name} returned {value!r}, which its annotation does not allow")
        return value

    return run
