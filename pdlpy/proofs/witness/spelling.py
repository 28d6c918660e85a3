"""Spells the types, attributes and strings of an example, from the facts about each."""

import sys
from collections import defaultdict
from itertools import cycle
from typing import Any

from pdlpy.ir.attributes import Attribute, number_of
from pdlpy.ir.literals.cursor import quote, spell_key
from pdlpy.ir.literals.parse import parse_attribute, parse_type
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.types import TORCH_CONTAINERS, Type, dense, is_float, splat, with_element, with_extras
from pdlpy.proofs.witness.facts import Amount, Blueprint, Unnamed
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.attributes import A_FLOAT, A_TYPE, AMOUNT, AN_ARRAY, AN_INTEGER
from pdlpy.rules.model import Builtin
from pdlpy.rules.solver.formulas import UndecidedError

USUAL_SIZE = 16
_USUAL_TYPE = parse_type("f32")
_REAL_TYPES = "i32", "i64", "i16"
_MOST = 64


def few(count: Any, usual: int) -> int:
    """The count that the solver chose, or the usual one if it chose none."""
    if isinstance(count, int) and count > _MOST:
        raise UndecidedError("an example would be too large")
    return count if isinstance(count, int) else usual


class Speller:
    """Spells the parts of one module. `dtypes` gathers those that it has given out."""

    def __init__(self, blueprint: Blueprint) -> None:
        self.facts = blueprint.facts
        self.dtypes: dict[Type, None] = {}
        self._blueprint = blueprint
        self._real_types = cycle(_REAL_TYPES)
        self._about: dict[tuple[Builtin, Any], dict[Any, Any]] = defaultdict(dict)
        for (builtin, *arguments), result in self.facts.items():
            if len(arguments) == 2:
                self._about[builtin, arguments[0]][arguments[1]] = result
        self._types: dict[Any, Type] = {}

    def about(self, builtin: Builtin, subject: Any) -> dict[Any, Any]:
        """A function of two arguments, by its second, without the results that are absent."""
        found = self._about[builtin, subject]
        return {
            key: answer
            for key, answer in found.items()
            if answer is not None and answer is not False
        }

    def operand_sizes(self, op: object, index: int) -> dict[int, Any]:
        subject = fn.OPERAND_SIZE, op, index
        return {key[-1]: size for key, size in self.facts.items() if key[:-1] == subject}

    def _members(self, builtin: Builtin, items: object) -> list[Any]:
        """The values of which `value in items` is true."""
        asked = (
            (key[1], self._about[key[:2]].get(items)) for key in self._about if key[0] is builtin
        )
        return [value for value, is_member in asked if is_member]

    def type(self, found: Type | Unnamed | None) -> Type:
        """None is a type of which nothing is said."""
        if not isinstance(found, Unnamed):
            return self._retyped(found or _USUAL_TYPE)
        if found not in self._types:
            self._types[found] = _USUAL_TYPE  # in case it is its own dtype
            self._types[found] = self._new_type(found)
        return self._types[found]

    def _retyped(self, type_: Type) -> Type:
        self.dtypes[type_.dtype] = None
        dtype = self._blueprint.retyped.get(type_.dtype)
        return parse_type(with_element(type_, dtype.text)) if dtype else type_

    def _new_type(self, found: Unnamed) -> Type:
        get = self.facts.get
        container, rank = get((fn.CONTAINER, found)), get((fn.RANK, found))
        if container is None:
            return self._retyped(parse_type(self._scalar(found)))
        sizes = [get((fn.DIM, found, dim), USUAL_SIZE) for dim in range(few(rank, 0))]
        extras = self._extras(found, len(sizes))
        dtype = self.type(get((fn.DTYPE, found)))
        type_ = Type.shaped(container, None if rank is None else sizes, dtype)
        if container in TORCH_CONTAINERS:
            return type_
        if self._blueprint.keeps_apart and not extras and type_ in self._types.values():
            extras = [str(len(self._types))]
        return parse_type(with_extras(type_, extras))

    def _scalar(self, found: Unnamed) -> str:
        if bits := self.facts.get((fn.BITS, found)):
            return f"i{bits}"
        if self._blueprint.has_real_types:
            return next(self._real_types)
        return f"!test.t{len(self._types)}"

    def _extras(self, found: Unnamed, rank: int) -> list[str]:
        """What follows a container's element: its layout, encoding and memory space."""
        get = self.facts.get
        chosen = [get((builtin, found)) for builtin in (fn.ENCODING, fn.MEMORY_SPACE)]
        extras = [self.attribute(extra) for extra in chosen if extra is not None]
        strides, offset = self.about(fn.STRIDE, found), get((fn.OFFSET, found))
        if strides or offset:
            numbers = [*(strides.get(dim, 1) for dim in range(rank)), offset or 0]
            *listed, start = (str(n) if isinstance(n, int) else "?" for n in numbers)
            extras.insert(0, f"strided<[{', '.join(listed)}], offset: {start}>")
        return extras

    def retyped_number(self, attribute: Attribute, typed: Type | None) -> Attribute:
        """A number or a splat follows the blueprint's change of dtype. Its value stays."""
        number = number_of(attribute)
        if number is None or attribute.type is None:
            return attribute
        type_ = self._retyped(attribute.type)
        if typed and self._blueprint.retyped:
            type_ = typed
        if type_ == attribute.type:
            return attribute
        if is_float(type_.dtype):
            return parse_attribute(dense(spell(float(number.value)), type_))
        if number.value % 1:
            raise UndecidedError("an example would have a fraction as an integer")
        return parse_attribute(splat(int(number.value), type_))

    def attribute(self, found: Any, typed: Type | None = None, depth: int = 0) -> str:
        """`typed` is the type that a number should have, as for a constant's value."""
        if not isinstance(found, Unnamed):
            return str(found)
        get = self.facts.get
        amount: Amount = self.facts[AMOUNT, found]
        if amount.kind in (AN_INTEGER, A_FLOAT):
            own = get((fn.ATTR_TYPE, found))
            return _number(amount, self.type(own) if own else typed)
        if amount.kind == A_TYPE and (type_ := get((fn.AS_TYPE, found))):
            return self.type(type_).text
        if depth > _MOST:
            raise UndecidedError("an example would be too large")
        if amount.kind == AN_ARRAY:
            listed = get((fn.ITEMS, found))
            items = self.about(fn.ITEM, found) | self.about(fn.AT, listed)
            count = few(get((fn.COUNT, listed)), max(items, default=-1) + 1)
            spelt = (self.attribute(items.get(n, 0), None, depth + 1) for n in range(count))
            held = self._members(fn.HOLDS, listed)
            members = [spell(item) for item in held if not isinstance(item, Unnamed)]
            return f"[{', '.join([*spelt, *members])}]"
        entries = ", ".join(
            f"{spell_key(self.string(key))} = {self.attribute(entry, None, depth + 1)}"
            for key, entry in self.about(fn.ENTRY, found).items()
        )
        string, mnemonic = get((fn.STRING_OF, found)), get((fn.MNEMONIC, found))
        if isinstance(mnemonic, str):
            return f"#{mnemonic}<{entries or (self.string(string) if string else '')}>"
        if string is not None:
            return quote(self.string(string))
        if entries:
            return f"{{{entries}}}"
        return f"{{a{abs(found.number)}}}" if self._blueprint.keeps_apart else "unit"

    def string(self, found: Any, filler: str = "") -> str:
        if isinstance(found, str):
            return found
        start = max(self._written(fn.STARTS_WITH, found), key=len, default="")
        end = max(self._written(fn.ENDS_WITH, found), key=len, default="")
        middle = "".join(self._written(fn.CONTAINS, found))
        for mark, pieces in self._written(fn.SPLIT, found).items():
            middle += mark.join(
                piece for piece in self._members(fn.MEMBER, pieces) if type(piece) is str
            )
        return f"{start}{middle or filler or f's{abs(found.number)}'}{end}"

    def _written(self, builtin: Builtin, string: Unnamed) -> dict[str, Any]:
        """As `about`, for second arguments that a rule writes out and does not compute."""
        return {
            key: answer for key, answer in self.about(builtin, string).items() if type(key) is str
        }


def _number(amount: Amount, type_: Type | None) -> str:
    integer = amount.kind == AN_INTEGER
    if type_ and type_.container in ("tensor", "vector") and None not in (type_.shape or (None,)):
        number, _, dtype = _number(amount, type_.dtype).partition(" : ")
        if (dtype or "i1") == type_.dtype.text:
            return dense(number, type_)
    widest = 63 if type_ else 64  # 64 is preferred where the width does not matter
    if (
        integer
        and 1 < amount.wraps_at <= widest
        and -(1 << amount.wraps_at - 1) <= amount.value < 0
    ):
        type_ = parse_type(f"i{amount.wraps_at}")
    if integer and amount.wraps_at == 1 and amount.value == 1:
        return "true"
    if abs(amount.value) > sys.float_info.max and not integer:
        return f"0x{'F' if amount.value < 0 else '7'}FF0000000000000 : f64"  # infinity
    if type_ is None or type_.container or not (type_.bits or type_.text == "index"):
        type_ = parse_type("i64" if integer else "f64")
    if is_float(type_) or not integer:
        value = -0.0 if amount.minus_zero else float(amount.value)
        return f"{spell(value)} : {type_ if is_float(type_) else 'f64'}"
    return f"{int(amount.value)} : {type_}"
