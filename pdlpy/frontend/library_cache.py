"""Keeps the rules of each shipped library, so that a later run need not lower its text again.

Only a library as it ships is kept, with no parameter set, so the tests can try every entry.
"""

import io
import pickle
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from importlib import import_module
from typing import Any, cast

from pdlpy.dialects.registry import Catalog
from pdlpy.frontend.cache import Pickler, Unpickler, keep, recall, this_installation
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.literals.spell import to_attribute
from pdlpy.ir.types import Type
from pdlpy.rules import terms
from pdlpy.rules.meanings import all_builtins
from pdlpy.rules.model import Builtin, Term
from pdlpy.rules.rule import PatternSet
from pdlpy.rules.sorts import Sort
from pdlpy.source import Source


def load_library(source: Source, catalog: Catalog, lower: Callable[[], PatternSet]) -> PatternSet:
    """What `lower` gives, or gave in an earlier run."""
    installation = this_installation()
    if installation is None:
        return lower()
    name, made_from = (
        f"library-{source.name.replace('/', '-')}",
        installation + source.text.encode(),
    )
    lower = cache(lower)

    def reload(values: Mapping[str, str]) -> PatternSet:
        compile_with = lower().reload
        assert compile_with is not None
        return compile_with(values)

    if stored := recall(name, made_from):
        parts = {"source": source, "catalog": catalog, "reload": reload}
        return cast(PatternSet, Unpickler(stored, parts).load())
    patterns, written = lower(), io.BytesIO()
    parts = {"source": source, "catalog": catalog, "reload": patterns.reload}
    with suppress(pickle.PicklingError, RecursionError):
        _RulePickler(written, parts).dump(patterns)
        keep(name, made_from, written.getvalue())
    return patterns


class _RulePickler(Pickler):
    """Stores terms, types and attributes as the calls that make them."""

    def reducer_override(self, part: object) -> Any:
        """A copy will not do for these: they are compared by identity, or hold a hash."""
        match part:
            case Term(builtin=Builtin()):
                return _call, (part.builtin, part.args, part.sort)
            case Term(constant=True):
                return terms.literal, (part.value, part.sort)
            case Term() if part is not terms.ROOT:
                return terms.variable, (part.value, part.sort)
            case Sort(item=Sort() as item) if part is item.list:
                return getattr, (item, "list")
            case Term() | Builtin() | Sort():
                return _how_to_find(part)
            case Type():
                return parse_type, (part.text,)
            case Attribute(is_plain_number=True):
                return to_attribute, (part.value,)
            case Attribute():
                return parse_attribute, (part.text,)
        return NotImplemented


def _call(builtin: Builtin, arguments: tuple[Term, ...], sort: Sort) -> Term:
    return terms.make_term(builtin, *arguments, sort=sort)


def _how_to_find(part: object) -> tuple[Callable[..., object], tuple[object, ...]]:
    """For an object that exists once: its place in the table, or its name in a module."""
    if part in _table():
        return _in_table, (_table().index(part),)
    for module in [name for name in list(sys.modules) if name.startswith("pdlpy.rules.")]:
        for name, value in vars(sys.modules[module]).items():
            if value is part:
                return _in_module, (module, name)
    raise pickle.PicklingError(f"another run could not find {part}")


def _in_module(module: str, name: str) -> object:
    return getattr(import_module(module), name)


def _in_table(position: int) -> object:
    return _table()[position]


@cache
def _table() -> list[object]:
    """The built-ins and their sorts, in an order that is the same in each run."""
    builtins = all_builtins()
    sorts = [
        sort.innermost for builtin in builtins for sort in (builtin.result, *builtin.parameters)
    ]
    return list(dict.fromkeys([*builtins, *sorts]))
