"""Sorts: the types of the values that a rule computes with, as against MLIR's own types."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.nodes import Op, Region, Value
from pdlpy.ir.types import Type


class Sort:
    """There is one object for each sort, so `is` compares them."""

    def __init__(
        self,
        name: str,
        description: str,
        python_type: type | None = None,
        *,
        item: Sort | None = None,
        parse: Callable[[str], object] | None = None,
    ) -> None:
        self.name = name
        self.description = description
        self.python_type = python_type
        self.item = item  # of a list
        self.parse = parse  # for a sort whose constants are written as strings
        self.innermost: Sort = item.innermost if item else self
        if python_type:
            BY_PYTHON_TYPE[python_type] = self

    @cached_property
    def list(self) -> Sort:
        """The sort of a list of these."""
        noun = self.description.partition(" ")[2] if self.python_type else ""
        return Sort(f"{self.name}s", f"a list of {noun}s" if noun else "a list", item=self)

    @property
    def may_hold_sizes(self) -> bool:
        return self.innermost is NUMBER or (self.item is not None and self.innermost in (INT, ANY))

    def __repr__(self) -> str:
        return self.name


BY_PYTHON_TYPE: dict[type, Sort] = {}

BOOL = Sort("bool", "a condition", bool)
INT = Sort("int", "an integer", int)  # or a dynamic size
FLOAT = Sort("float", "a float", float)
ROUNDED = Sort("rounded", "a float with a type")  # computed, and held as an Attribute
NUMBER = Sort("number", "a number")  # computed from attributes: one of the three above
STR = Sort("str", "a string", str)
TYPE = Sort("type", "a type", Type)
ATTR = Sort("attr", "an attribute", Attribute)
OP = Sort("op", "an op", Op)
VALUE = Sort("value", "a value", Value)
REGION = Sort("region", "a region", Region)
ANY = Sort("any", "anything")
NOTHING = Sort("nothing", "nothing")  # of the items of `[]`, which fits any list

# Made here, before any thread can race to make them.
INTS, STRS, TYPES, ATTRS = INT.list, STR.list, TYPE.list, ATTR.list
OPS, VALUES, LIST, EMPTY = OP.list, VALUE.list, ANY.list, NOTHING.list
BOOLS, NUMBERS = BOOL.list, NUMBER.list
PARTS_OF_IR = OP, VALUE, REGION  # they have no text, and cannot be attributes


def common(sorts: Iterable[Sort]) -> Sort:
    """The one sort that all of these fit."""
    distinct = set(sorts) - {NOTHING}
    if distinct == {INT, NUMBER}:
        return NUMBER
    if len(distinct) > 1 and all(sort.item for sort in distinct):
        distinct.discard(EMPTY)
    return ANY if len(distinct) > 1 else distinct.pop() if distinct else NOTHING
