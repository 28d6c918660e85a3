"""Prints terms in the pattern language, for messages and for `convert`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import QUOTED, quote
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.types import SCALAR, Type
from pdlpy.rules import build, sorts
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.sizes import sized_value
from pdlpy.rules.model import Level, Term, Wording
from pdlpy.rules.terms import ROOT, term

_NAME = re.compile(r"[^\W\d]\w*")


def string_text(text: str) -> str:
    return quote(text).replace("${", "\\24{")


def mlir_text(text: str) -> str:
    """Backticks and `${` can stand only in MLIR's strings, which can spell them as escapes."""
    escaped = QUOTED.sub(lambda s: s.group().replace("`", "\\60").replace("${", "\\24{"), text)
    return f"`{escaped}`"


def value_text(value: object) -> str:
    match value:
        case Type() if SCALAR.fullmatch(value.text):
            return value.text
        case Type() | Attribute():
            return mlir_text(value.text)
        case bool() | int():
            return spell(value)
    sort = sorts.BY_PYTHON_TYPE.get(type(value))
    return string_text(str(value)) if sort and (sort is sorts.STR or sort.parse) else repr(value)


def wording_of(one: Term) -> Wording:
    return one.builtin.wording if one.builtin else Wording()


def converted_from(one: Term) -> Term:
    """The attribute that a term reads as a number, a string or a type, or else the term."""
    if one.builtin is fn.WORD:
        return term(fn.ATTR_OF, *one.args)
    return one.args[0] if wording_of(one).is_conversion else one


class _Text(NamedTuple):
    text: str
    level: Level


class Printer:
    """Writes a term by its name in the pattern if it has one, and with no needless brackets."""

    def __init__(self, bindings: Mapping[str, Term]) -> None:
        self.names: dict[Term, str] = {}
        for name, bound in bindings.items():
            if not bound.constant:
                self.names.setdefault(bound, name)

    def text(self, one: Term, level: int = Level.CHOICE) -> str:
        if one in self.names:
            return self.names[one]
        text, own_level = self._text(one)
        return text if own_level >= level else f"({text})"

    def _all(self, terms: tuple[Term, ...]) -> str:
        return ", ".join(map(self.text, terms))

    def _text(self, one: Term) -> _Text:
        args, (_, operator, level, *_) = one.args, wording_of(one)
        match one.builtin:
            case fn.OR if tested := self._tested_against_constants(one):
                options = ", ".join(self.text(option.args[1]) for option in args)
                return _Text(f"{self._compared(tested)} in ({options})", Level.COMPARISON)
            case fn.AND | fn.OR:
                parts = (self.text(arg, level + 1) for arg in args)
                return _Text(f" {operator} ".join(parts) or "true", level)
            case fn.NOT if args[0].builtin in fn.EQUALITIES:
                sides = (self.text(side, Level.SUM) for side in args[0].args)
                return _Text(" != ".join(sides), Level.COMPARISON)
            case fn.NOT:
                return _Text(f"not {self.text(args[0], Level.ATOM)}", level)
            case fn.IF:
                return _Text("if {} then {} else {}".format(*map(self.text, args)), level)
        return _Text(self._infix(one, operator, level) if operator else self._atom(one), level)

    @staticmethod
    def _tested_against_constants(either: Term) -> Term | None:
        options = either.args
        if not all(one.builtin in fn.EQUALITIES and one.args[1].constant for one in options):
            return None
        return options[0].args[0] if len({one.args[0] for one in options}) == 1 else None

    def _compared(self, side: Term) -> str:
        """Beside a constant, an attribute needs no conversion written out."""
        is_implied = side.builtin in (fn.STRING_OF, fn.WORD, fn.AS_TYPE)
        return self.text(converted_from(side) if is_implied else side, Level.SUM)

    def _infix(self, one: Term, operator: str, level: Level) -> str:
        left, right = one.args
        if operator.startswith("<") and left.constant:
            left, right, operator = right, left, operator.replace("<", ">")
        if one.builtin is fn.SAME and right.is_literal:
            first = self._compared(left)
        else:
            first = self.text(left, level + 1 if level is Level.COMPARISON else level)
        return f"{first} {operator} {self.text(right, level + 1)}"

    def _atom(self, one: Term) -> str:
        args, builtin = one.args, one.builtin
        if builtin is None:
            return (
                value_text(one.value)
                if one.constant
                else "root"
                if one is ROOT
                else f"v{one.value}"
            )
        match builtin:
            case fn.AS_FLOAT | fn.FIRST_RESULTS:
                return self.text(args[0], Level.ATOM)
            case fn.PARAMETER:
                return str(args[0].value)
            case fn.WORD:
                return f"string({self.text(converted_from(one))})"
            case fn.LIST_OF:
                return f"[{self._all(args)}]"
            case fn.JOIN:
                spread = (self.text(arg) + ("..." if arg.sort.item else "") for arg in args)
                return f"[{', '.join(spread)}]"
            case fn.AT | fn.ENTRY | fn.ITEM:
                return f"{self.text(args[0], Level.ATOM)}[{self.text(args[1])}]"
            case fn.RESULT if args[1].constant and self._has_plain_name(args[0]):
                return f"{self.text(args[0])}.{args[1].value}"
            case fn.OPERAND_SIZE if self._has_plain_name(sized_value(one)):
                return f"size({self._all((sized_value(one), args[2]))})"
            case fn.PRESENT:
                return self._presence(args[0])
            case fn.MLIR | fn.TEXT:
                text = "".join(
                    str(a.value) if a.is_literal else f"${{{self.text(a)}}}" for a in args
                )
                return f"`{text}`" if builtin is fn.MLIR else f'"{text}"'
        takes_a_type = builtin.parameters[:1] == (sorts.TYPE,) and args
        if takes_a_type and args[0].builtin is fn.TYPE_OF and args[0] not in self.names:
            args = (args[0].args[0], *args[1:])  # a value stands for its type
        return f"{builtin.wording.spelling or builtin.name}({self._all(args)})"

    def _has_plain_name(self, one: Term) -> bool:
        return _NAME.fullmatch(self.names.get(one, "")) is not None

    def _presence(self, found: Term) -> str:
        if found.builtin is fn.ATTR_OF:
            return f"has({self._all(found.args)})"
        if found.builtin is fn.DIM and found.args[0].builtin is fn.TYPE_OF:
            size = build.size(found.args[0].args[0], found.args[1])
            return f"static({self.text(size)})"
        return f"present({self.text(found)})"
