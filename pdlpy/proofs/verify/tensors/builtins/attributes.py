"""The built-ins on attributes, in which placeholders stand for unknown numbers."""

import re
from collections.abc import Callable
from typing import Any

from pdlpy.ir.attributes import Attribute, items_of, mnemonic, number_of
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.types import Type
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.tensors.builtins.numbers import Same, as_whole, item_at
from pdlpy.proofs.verify.tensors.integers import Num, Sym, Truth, eq, every, le, lt, some
from pdlpy.proofs.verify.tensors.path import PLACEHOLDER, Path
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Builtin


def is_known(value: Any) -> bool:
    if isinstance(value, tuple | list):
        return all(map(is_known, value))
    if isinstance(value, Attribute):
        return not PLACEHOLDER.search(value.text)
    return isinstance(value, int | float | str | Type)


class Attributes:
    def __init__(self, path: Path, same: Same) -> None:
        self._path, self._same = path, same

    def models(self) -> dict[Builtin, Callable[..., Any]]:
        def number(attribute: Any) -> Num | None:
            found = number_of(_attribute(attribute))
            if found is not None and found.kind != "integer":
                raise NotModelledError("a float beside a size is not modelled")
            return None if found is None else self._path.integer(found.value)

        def whole(value: Any) -> Any:
            if isinstance(value, tuple):
                return tuple(map(whole, value))
            return as_whole(value if isinstance(value, int | Sym) else number(value))

        def numbers(attribute: Any) -> tuple[Num, ...] | None:
            found = fn.INTS_OF.evaluate(_attribute(attribute))
            return found and tuple(map(self._path.integer, found))

        def is_number(attribute: Any, wanted: Any) -> Truth:
            found = number(attribute)
            if found is None:
                return False
            # A negative number has a second reading, as an unsigned one.
            may_wrap = every([lt(found, 0), le(1 << 31, as_whole(wanted))])
            if isinstance(wanted, int) and self._path.is_possible(may_wrap):
                raise NotModelledError("the unsigned reading of an attribute is not modelled")
            return eq(found, as_whole(wanted))

        return {
            fn.INT_OF: number,
            fn.FLOAT_OF: number,
            fn.WHOLE: whole,
            fn.ARE_INTEGERS: lambda *values: whole(values) is not None,
            fn.INTS_OF: numbers,
            fn.ITEM: self._item,
            fn.IS_NUMBER: is_number,
            fn.HOLDS: lambda wanted, items: some(is_number(one, wanted) for one in items),
        }

    def _item(self, attribute: Any, position: Num) -> Any:
        if isinstance(position, int):
            return _attribute(attribute).get(position)
        items = items_of(_attribute(attribute))
        if not items or any(one.kind != "integer" for one in items):
            return attribute.get(self._path.settled(position))
        found = item_at(self._path, [self._path.integer(one.value) for one in items], position)
        if found is None:
            return None
        return parse_attribute(f"{self._path.placeholders(found)} : {items[0].type}")

    def are_same(self, first: Attribute, second: Attribute) -> Truth:
        if first.kind == second.kind == "integer":
            numbers = (self._path.integer(one.value) for one in (first, second))
            return first.type == second.type and eq(*numbers)
        if (name := mnemonic(first)) and name == mnemonic(second):
            return self._same_fields(first, second)
        forms = {
            one.text.partition(":")[0].rstrip(">") if one.text[0] == "a" else one.text[0]
            for one in (first, second)
        }
        if len(forms) > 1 or not forms.pop().startswith(("array", "[")):
            raise NotModelledError("whether two such attributes are the same is not modelled")
        return self._same(items_of(first), items_of(second))

    def _same_fields(self, first: Attribute, second: Attribute) -> Truth:
        """Equal ones can still differ in their spelling, so only a difference is sure."""
        keys = dict.fromkeys(re.findall(r"(\w+) ?=", first.text + second.text))
        pairs = [(first.get(key), second.get(key)) for key in keys]
        alike = (self._same(a, b) for a, b in pairs if a is not None and b is not None)
        return every([*alike, self._path.new("truth")])


def _attribute(value: Any) -> Attribute:
    if not isinstance(value, Attribute):
        raise NotModelledError("the value of this attribute is not modelled")
    return value
