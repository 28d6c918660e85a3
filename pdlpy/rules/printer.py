"""Prints terms in the pattern language, for messages and for `convert`."""

import re
from collections.abc import Mapping
from itertools import chain, count
from typing import NamedTuple

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import QUOTED, quote
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.types import SCALAR, Type
from pdlpy.rules import build, conversion_terms, numbers, shapes, sorts, terms
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins import blocks
from pdlpy.rules.builtins.shapes import DYNAMIC, shaped_value
from pdlpy.rules.builtins.sizes import sized_value
from pdlpy.rules.model import UNSPELT, Level, Term, Wording
from pdlpy.rules.terms import ROOT, make_term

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


def wording_of(term: Term) -> Wording:
    return term.builtin.wording if term.builtin else UNSPELT


def converted_from(term: Term) -> Term:
    """The attribute that a term reads as a number, a string or a type, or else the term."""
    if term.builtin is fn.WORD:
        return make_term(fn.ATTR_OF, *term.args)
    return term.args[0] if wording_of(term).is_conversion else term


def _is_read_whole(argument: Term) -> bool:
    return argument.builtin is fn.WHOLE and argument.args[0].sort is sorts.ATTR


def _sides(comparison: Term) -> list[Term]:
    """A comparison reads an attribute as a float with no `float(...)` written."""
    return [side.args[0] if side.builtin is fn.FLOAT_OF else side for side in comparison.args]


class _Text(NamedTuple):
    text: str
    level: Level


class Printer:
    """Writes a term by its name in the pattern if it has one, and with no needless brackets."""

    def __init__(
        self, bindings: Mapping[str, Term], variable_names: Mapping[Term, str] | None = None
    ) -> None:
        self._variable_names = variable_names or {}
        self.names: dict[Term, str] = {}
        for name, bound in bindings.items():
            if not bound.constant:
                # Also the forms that it takes where an integer is needed, and in a new type.
                forms = bound.args[1:] if numbers.is_by_kind(bound) else [shapes.as_written(bound)]
                for form in bound, *forms:
                    self.names.setdefault(form, name)

    def text(self, term: Term, level: int = Level.CHOICE) -> str:
        if term in self.names:
            return self.names[term]
        text, own_level = self._text(term)
        return text if own_level >= level else f"({text})"

    def _all(self, parts: tuple[Term, ...]) -> str:
        return ", ".join(map(self.text, parts))

    def _text(self, term: Term) -> _Text:
        args, wording = term.args, wording_of(term)
        match term.builtin:
            case fn.OR if tested := self._tested_against_constants(term):
                options = ", ".join(self.text(option.args[1]) for option in args)
                return _Text(f"{self._compared(tested)} in ({options})", Level.COMPARISON)
            case fn.AND | fn.OR:
                parts = (self.text(arg, wording.level + 1) for arg in args)
                return _Text(f" {wording.operator} ".join(parts) or "true", wording.level)
            case fn.NOT if numbers.is_by_kind(args[0]):
                return self._text(build.negate(args[0].args[2]))
            case fn.NOT if args[0].builtin in fn.EQUALITIES:
                sides = (self.text(side, Level.SUM) for side in _sides(args[0]))
                return _Text(" != ".join(sides), Level.COMPARISON)
            case fn.NOT:
                return _Text(f"not {self.text(args[0], Level.ATOM)}", wording.level)
            case terms.NAMED:
                return _Text(args[0].value, Level.ATOM)
            case fn.IF if numbers.is_by_kind(term):
                return self._same_as(args[2])
            case fn.WHOLE | fn.AS_FLOAT | fn.FIRST_RESULTS | conversion_terms.ONLY:
                return self._same_as(args[0])
            case fn.AS_ATTR if args[0].sort in (sorts.ROUNDED, sorts.NUMBER):
                return self._same_as(args[0])
            case fn.INTS_OF:
                return self._same_as(args[0].args[0] if args[0].builtin is fn.AS_ATTR else args[0])
            case fn.IF:
                return _Text("if {} then {} else {}".format(*map(self.text, args)), wording.level)
        if wording.operator:
            return _Text(self._infix(term, wording.operator, wording.level), wording.level)
        return _Text(self._atom(term), wording.level)

    def _same_as(self, term: Term) -> _Text:
        return _Text(self.names[term], Level.ATOM) if term in self.names else self._text(term)

    @staticmethod
    def _tested_against_constants(either: Term) -> Term | None:
        options = either.args
        if not all(
            option.builtin in fn.EQUALITIES and option.args[1].constant for option in options
        ):
            return None
        return options[0].args[0] if len({option.args[0] for option in options}) == 1 else None

    def _compared(self, side: Term) -> str:
        """Beside a constant, an attribute needs no conversion written out."""
        is_implied = side.builtin in (fn.STRING_OF, fn.WORD, fn.AS_TYPE)
        return self.text(converted_from(side) if is_implied else side, Level.SUM)

    def _infix(self, term: Term, operator: str, level: Level) -> str:
        left, right = _sides(term) if level is Level.COMPARISON else term.args
        if operator.startswith("<") and left.constant:
            left, right, operator = right, left, operator.replace("<", ">")
        if term.builtin is fn.SAME and right.is_literal:
            first = self._compared(left)
        else:
            first = self.text(left, level + 1 if level is Level.COMPARISON else level)
        return f"{first} {operator} {self.text(right, level + 1)}"

    def _atom(self, term: Term) -> str:
        args, builtin = term.args, term.builtin
        if builtin is None:
            if term.constant:
                return value_text(term.value)
            return "root" if term is ROOT else self._variable_names.get(term, f"v{term.value}")
        match builtin:
            case fn.PARAMETER:
                return str(args[0].value)
            case fn.WORD:
                return f"string({self.text(converted_from(term))})"
            case fn.LIST_OF:
                return f"[{self._all(args)}]"
            case fn.JOIN:
                return f"[{self._spread(args)}]"
            case fn.EACH:
                return self._comprehension(*args)
            case fn.FLOAT_NEG:
                return f"-{self.text(args[0], Level.ATOM)}"
            case fn.OPERAND_SHAPE | fn.WRITTEN_SHAPE:
                return f"shape({self._all((shaped_value(term), args[-1]))})"
            case fn.SHAPED if args[0].value == "tensor":
                sizes = ", ".join(
                    n.value if n.value == DYNAMIC else self._spread((n,)) for n in args[2:]
                )
                return f"{self.text(args[1], Level.ATOM)}[{sizes}]"
            case fn.AT | fn.ENTRY | fn.ITEM:
                return f"{self.text(args[0], Level.ATOM)}[{self.text(args[1])}]"
            case fn.RESULT if args[1].constant and self._has_plain_name(args[0]):
                return f"{self.text(args[0])}.{args[1].value}"
            case fn.OPERAND_SIZE if self._has_plain_name(sized_value(term)):
                return f"size({self._all((sized_value(term), args[2]))})"
            case fn.PRESENT:
                return self._presence(args[0])
            case fn.MLIR | fn.TEXT:
                text = "".join(
                    str(a.value) if a.is_literal else f"${{{self.text(a)}}}" for a in args
                )
                return f"`{text}`" if builtin is fn.MLIR else f'"{text}"'
        if term.calls_python:  # which gets an integer where its annotation asks for one
            args = tuple(make_term(fn.INT_OF, *a.args) if _is_read_whole(a) else a for a in args)
        takes_a_type = sorts.TYPE in builtin.parameters[:1] and args
        if takes_a_type and args[0].builtin is fn.TYPE_OF and args[0] not in self.names:
            args = (args[0].args[0], *args[1:])  # a value stands for its type
        return f"{builtin.wording.spelling or builtin.name}({self._all(args)})"

    def _spread(self, parts: tuple[Term, ...]) -> str:
        return ", ".join(self.text(part) + ("..." if part.sort.item else "") for part in parts)

    def _comprehension(self, variable: Term, items: Term, item: Term, condition: Term) -> str:
        taken = set(self.names.values())
        own = [self._variable_names[variable]] if variable in self._variable_names else []
        names = chain(own, "ijk", (f"i{number}" for number in count(1)))
        name = self.names.setdefault(
            variable, next(candidate for candidate in names if candidate not in taken)
        )
        source = self.text(items.args[0] if items.builtin is fn.ITEMS else items, Level.OR)
        kept = "" if condition.value is True else f" if {self.text(condition, Level.OR)}"
        return f"[{self.text(item)} for {name} in {source}{kept}]"

    def _has_plain_name(self, term: Term) -> bool:
        return _NAME.fullmatch(self.names.get(term, "")) is not None

    def _presence(self, found: Term) -> str:
        if found.builtin is fn.ATTR_OF:
            return f"has({self._all(found.args)})"
        if found.builtin is fn.DIM and found.args[0].builtin is fn.TYPE_OF:
            size = build.size(found.args[0].args[0], found.args[1])
            return f"static({self.text(size)})"
        return f"present({self.text(found)})"


_WORDS = {
    blocks.ARGUMENT_COUNT: "the number of arguments of {region}",
    blocks.ARGUMENT: "argument {index} of {region}",
    blocks.ARGUMENTS: "the arguments from {index} on of {region}",
    blocks.TERMINATOR: "the last op of {region}",
    blocks.STATEMENT: "effect {index} of {region}",
    blocks.ONLY_EFFECTS_OF: "{region} has just the effects that are written",
}


def region_text(owner: str, number: object) -> str:
    return f"the body of {owner}" if str(number) == "0" else f"region {number} of {owner}"


class Prose(Printer):
    """Unlike a Printer's, its text cannot always be loaded again."""

    def _atom(self, term: Term) -> str:
        if term.builtin is blocks.REGION_COUNT:
            return f"the number of regions of {self.text(term.args[0])}"
        if term.builtin is None or term.builtin not in _WORDS:
            return super()._atom(term)
        region = region_text(*map(self.text, term.args[:2]))
        return _WORDS[term.builtin].format(region=region, index=self.text(term.args[-1]))
