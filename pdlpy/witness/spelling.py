"""Spells the types, attributes and strings of an example, from the facts about each."""

from collections import defaultdict
from typing import Any

from pdlpy.ir.literals.cursor import quote, spell_key
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.types import Type, is_float
from pdlpy.prover.encoding import ARRAY, FLOAT, INTEGER, TYPE
from pdlpy.prover.smt import UndecidedError
from pdlpy.witness.example import Amount, Facts, Unnamed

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
        self._about: dict[tuple[str, Any], dict[Any, Any]] = defaultdict(dict)
        for (fn, *arguments), result in facts.items():
            if len(arguments) == 2:
                self._about[fn, arguments[0]][arguments[1]] = result
        self._types: dict[Any, Type] = {}

    def about(self, fn: str, subject: Any) -> dict[Any, Any]:
        """A function of two arguments, by its second, without the results that are absent."""
        found = self._about[fn, subject]
        return {key: one for key, one in found.items() if one is not None and one is not False}

    def type(self, found: Any) -> Type:
        if isinstance(found, Type):
            return found
        if found not in self._types:
            self._types[found] = parse_type("f32")  # in case it is its own dtype
            self._types[found] = self._new_type(found)
        return self._types[found]

    def _new_type(self, found: Unnamed) -> Type:
        get = self.facts.get
        container, rank = get(("container", found)), get(("rank", found))
        if container is None:
            bits = get(("bits", found))
            return parse_type(f"i{bits}" if bits else f"!test.t{len(self._types)}")
        sizes = [get(("dim", found, dim), USUAL_SIZE) for dim in range(few(rank, 0))]
        shape = "".join(f"{'?' if n is None else n}x" for n in sizes) if rank is not None else "*x"
        extras = [get((fn, found)) for fn in ("encoding", "memory_space")]
        parts = [self.attribute(extra) for extra in extras if extra is not None]
        strides, offset = self.about("stride", found), get(("offset", found))
        if strides or offset:
            numbers = [*(strides.get(dim, 1) for dim in range(len(sizes))), offset or 0]
            *listed, start = (str(n) if isinstance(n, int) else "?" for n in numbers)
            parts.insert(0, f"strided<[{', '.join(listed)}], offset: {start}>")
        dtype = self.type(get(("dtype", found)) or parse_type("f32"))
        type_ = parse_type(f"{container}<{', '.join([f'{shape}{dtype}', *parts])}>")
        if self._apart and type_ in self._types.values() and not parts:
            return parse_type(f"{container}<{shape}{dtype}, {len(self._types)}>")
        return type_

    def attribute(self, found: Any, typed: Type | None = None, depth: int = 0) -> str:
        """`typed` is the type that a number should have, as for a constant's value."""
        if not isinstance(found, Unnamed):
            return str(found)
        get = self.facts.get
        amount: Amount = self.facts["amount", found]
        if amount.kind in (INTEGER, FLOAT):
            own = get(("attr_type", found))
            return _number(amount, self.type(own) if own else typed)
        if amount.kind == TYPE and (type_ := get(("as_type", found))):
            return self.type(type_).text
        if depth > _MOST:
            raise UndecidedError("an example would be too large")
        if amount.kind == ARRAY:
            listed = get(("items", found))
            items = self.about("item", found) | self.about("at", listed)
            count = few(get(("count", listed)), max(items, default=-1) + 1)
            spelt = (self.attribute(items.get(n, 0), None, depth + 1) for n in range(count))
            held = (k[1] for k, true in self.facts.items() if true and k[::2] == ("holds", listed))
            members = [spell(one) for one in held if not isinstance(one, Unnamed)]
            return f"[{', '.join([*spelt, *members])}]"
        entries = ", ".join(
            f"{spell_key(self.string(key))} = {self.attribute(one, None, depth + 1)}"
            for key, one in self.about("entry", found).items()
        )
        string, mnemonic = get(("string", found)), get(("mnemonic", found))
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
        parts = [
            max(self.about(fn, found), key=len, default="") for fn in ("starts_with", "ends_with")
        ]
        middle = "".join(self.about("contains", found))
        for mark, pieces in self.about("split", found).items():
            members = (
                key[1]
                for key, true in self.facts.items()
                if true and key[::2] == ("member", pieces)
            )
            middle += mark.join(map(self.string, members))
        return f"{parts[0]}{middle or filler or f's{abs(found.number)}'}{parts[1]}"


def _number(amount: Amount, type_: Type | None) -> str:
    integer = amount.kind == INTEGER
    if 1 < amount.wraps_at <= 64 and integer and amount.value < 0:
        type_ = parse_type(f"i{amount.wraps_at}")
    if type_ is None or type_.container or not (type_.bits or type_.text == "index"):
        type_ = parse_type("i64" if integer else "f64")
    if is_float(type_) or not integer:
        value = -0.0 if amount.minus_zero else float(amount.value)
        return f"{spell(value)} : {type_ if is_float(type_) else 'f64'}"
    return f"{int(amount.value)} : {type_}"
