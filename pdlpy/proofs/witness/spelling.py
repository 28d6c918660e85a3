"""Spells the types, attributes and strings of an example, from the facts about each."""

import sys
from collections import defaultdict
from typing import Any

from pdlpy.ir.literals.cursor import quote, spell_key
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.types import TORCH_CONTAINERS, Type, is_float
from pdlpy.proofs.witness.example import Amount, Facts, Unnamed
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.attributes import A_FLOAT, A_TYPE, AMOUNT, AN_ARRAY, AN_INTEGER
from pdlpy.rules.model import Builtin
from pdlpy.rules.solver.formulas import UndecidedError

USUAL_SIZE = 16
_MOST = 64


def few(count: Any, usual: int) -> int:
    if isinstance(count, int) and count > _MOST:
        raise UndecidedError("an example would be too large")
    return count if isinstance(count, int) else usual


class Spelling:
    """With `apart`, types that the solver keeps distinct are made to differ in their text."""

    def __init__(self, facts: Facts, apart: bool) -> None:
        self.facts = facts
        self._apart = apart
        self._about: dict[tuple[Builtin, Any], dict[Any, Any]] = defaultdict(dict)
        for (builtin, *arguments), result in facts.items():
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

    def type(self, found: Any) -> Type:
        if isinstance(found, Type):
            return found
        if found not in self._types:
            self._types[found] = parse_type("f32")  # in case it is its own dtype
            self._types[found] = self._new_type(found)
        return self._types[found]

    def _new_type(self, found: Unnamed) -> Type:
        get = self.facts.get
        container, rank = get((fn.CONTAINER, found)), get((fn.RANK, found))
        if container is None:
            bits = get((fn.BITS, found))
            return parse_type(f"i{bits}" if bits else f"!test.t{len(self._types)}")
        sizes = [get((fn.DIM, found, dim), USUAL_SIZE) for dim in range(few(rank, 0))]
        shape = "".join(f"{'?' if n is None else n}x" for n in sizes) if rank is not None else "*x"
        extras = [get((builtin, found)) for builtin in (fn.ENCODING, fn.MEMORY_SPACE)]
        parts = [self.attribute(extra) for extra in extras if extra is not None]
        strides, offset = self.about(fn.STRIDE, found), get((fn.OFFSET, found))
        if strides or offset:
            numbers = [*(strides.get(dim, 1) for dim in range(len(sizes))), offset or 0]
            *listed, start = (str(n) if isinstance(n, int) else "?" for n in numbers)
            parts.insert(0, f"strided<[{', '.join(listed)}], offset: {start}>")
        dtype = self.type(get((fn.DTYPE, found)) or parse_type("f32"))
        if container in TORCH_CONTAINERS:
            listed_sizes = f"[{shape.replace('x', ',')[:-1]}]" if rank is not None else "*"
            return parse_type(f"{container}<{listed_sizes},{dtype}>")
        type_ = parse_type(f"{container}<{', '.join([f'{shape}{dtype}', *parts])}>")
        if self._apart and type_ in self._types.values() and not parts:
            return parse_type(f"{container}<{shape}{dtype}, {len(self._types)}>")
        return type_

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
        return (
            f"{{{entries}}}" if entries else f"{{a{abs(found.number)}}}" if self._apart else "unit"
        )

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
            return f"dense<{number}> : {type_}"
    widest = 63 if type_ else 64  # 64 is what is wished for where the width does not matter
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
