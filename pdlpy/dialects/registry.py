"""Finds an op's definition by its name: among the user's first, then among the shipped ones."""

import os
from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from importlib import import_module
from typing import cast

from pdlpy.dialects.definition import UNKNOWN, OpDefinition
from pdlpy.dialects.forms import OpForm, definitions_of
from pdlpy.ir.nodes import Op

FindDefinition = Callable[[str], OpDefinition]


@cache
def _modules() -> dict[str, str]:
    """The module of each dialect. One whose name is a Python keyword has `_` after it."""
    files = os.listdir(os.path.join(os.path.dirname(__file__), "shipped"))
    stems = (name[:-3] for name in files if name.endswith(".py") and name != "__init__.py")
    return {stem.removesuffix("_"): f"pdlpy.dialects.shipped.{stem}" for stem in sorted(stems)}


def _dialect(name: str) -> Mapping[str, OpDefinition]:
    return import_module(_modules()[name]).OPS if name in _modules() else {}


@lru_cache(maxsize=4096)
def shipped(name: str) -> OpDefinition:
    dialect, _, op = name.partition(".")
    return _dialect(dialect).get(op, UNKNOWN)


def all_shipped() -> Iterator[tuple[str, OpDefinition]]:
    for dialect in _modules():
        for op, definition in _dialect(dialect).items():
            yield f"{dialect}.{op}", definition


def finder(forms: Mapping[str, OpForm] | None = None) -> FindDefinition:
    """The look-up for one module. A user's `toy.*` stands for each op that nothing else defines."""
    own = definitions_of(forms)

    @cache
    def find(name: str) -> OpDefinition:
        found = own.get(name) or shipped(name)
        return found if found.is_known else own.get(name.partition(".")[0] + ".*", UNKNOWN)

    return find


def definition_of(op: Op) -> OpDefinition:
    return cast(OpDefinition, op.part.document.find_kind(op.name))


def definition_named(name: str, beside: Op) -> OpDefinition:
    """The definition that an op of this name would have in another op's module."""
    return cast(OpDefinition, beside.part.document.find_kind(name))
