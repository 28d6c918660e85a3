"""Prints terms in the pattern language, for messages and for `convert`."""

import re
from collections.abc import Mapping

from pdlpy.facts.layout import Layout
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import QUOTED, quote
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.types import SCALAR, Type
from pdlpy.rules import build, functions
from pdlpy.rules.terms import EQUALITIES, ROOT, Term

_CHOICE, _OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _ATOM = range(8)
_INFIX = {
    "eq": ("==", _COMPARISON),
    "same": ("==", _COMPARISON),
    "is_number": ("==", _COMPARISON),
    "le": ("<=", _COMPARISON),
    "lt": ("<", _COMPARISON),
    "float_le": ("<=", _COMPARISON),
    "float_lt": ("<", _COMPARISON),
    "holds": ("in", _COMPARISON),
    "member": ("in", _COMPARISON),
    "add": ("+", _SUM),
    "sub": ("-", _SUM),
    "mul": ("*", _PRODUCT),
    "div": ("/", _PRODUCT),
    "mod": ("%", _PRODUCT),
}
_NAME = re.compile(r"[^\W\d]\w*")


def string_text(text: str) -> str:
    return quote(text).replace("${", "\\24{")


def mlir_text(text: str) -> str:
    """Backticks and `${` can stand only in MLIR's strings, which can spell them as escapes."""
    escaped = QUOTED.sub(lambda s: s.group().replace("`", "\\60").replace("${", "\\24{"), text)
    return f"`{escaped}`"


def value_text(value: object) -> str:
    match value:
        case str() | Layout():
            return string_text(str(value))
        case Type() if SCALAR.fullmatch(value.text):
            return value.text
        case Type() | Attribute():
            return mlir_text(value.text)
        case bool() | int():
            return spell(value)
    return repr(value)


def _operand(size: Term) -> Term:
    return functions.term("operand", *size.args[:2])


class Printer:
    def __init__(self, bindings: Mapping[str, Term]) -> None:
        self.names: dict[Term, str] = {}
        for name, term in bindings.items():
            if not term.constant:
                self.names.setdefault(term, name)

    def text(self, term: Term, level: int = _CHOICE) -> str:
        if term in self.names:
            return self.names[term]
        text, own_level = self._text(term)
        return text if own_level >= level else f"({text})"

    def _all(self, terms: tuple[Term, ...]) -> str:
        return ", ".join(map(self.text, terms))

    def _text(self, term: Term) -> tuple[str, int]:
        fn, args = term.fn, term.args
        if fn in _INFIX:
            return self._infix(term), _INFIX[fn][1]
        if fn in ("and", "or"):
            level = _AND if fn == "and" else _OR
            if fn == "or" and (tested := self._tested_against_constants(term)):
                options = ", ".join(self.text(option.args[1]) for option in args)
                return f"{self.text(tested, _SUM)} in ({options})", _COMPARISON
            return f" {fn} ".join(self.text(arg, level + 1) for arg in args) or "true", level
        if fn == "not" and args[0].fn in EQUALITIES:
            return " != ".join(self.text(side, _SUM) for side in args[0].args), _COMPARISON
        if fn == "not":
            return f"not {self.text(args[0], _ATOM)}", _NOT
        if fn == "if":
            return "if {} then {} else {}".format(*map(self.text, args)), _CHOICE
        return self._atom(term), _ATOM

    @staticmethod
    def _tested_against_constants(term: Term) -> Term | None:
        options = term.args
        if not all(one.fn in EQUALITIES and one.args[1].constant for one in options):
            return None
        return options[0].args[0] if len({one.args[0] for one in options}) == 1 else None

    def _infix(self, term: Term) -> str:
        symbol, level = _INFIX[term.fn]
        left, right = term.args
        if symbol[0] == "<" and left.constant:
            left, right, symbol = right, left, symbol.replace("<", ">")
        if term.fn == "same" and left.fn in ("string", "as_type") and right.fn == "literal":
            left = left.args[0]
        left_level = level + (level == _COMPARISON)
        return f"{self.text(left, left_level)} {symbol} {self.text(right, level + 1)}"

    def _atom(self, term: Term) -> str:
        args = term.args
        match term.fn:
            case "literal":
                return value_text(term.value)
            case "as_float":
                return self.text(args[0], _ATOM)
            case "parameter":
                return str(args[0].value)
            case "list":
                return f"[{self._all(args)}]"
            case "join":
                spread = (self.text(arg) + "..." * arg.sort.startswith("[") for arg in args)
                return f"[{', '.join(spread)}]"
            case "at" | "entry" | "item":
                return f"{self.text(args[0], _ATOM)}[{self.text(args[1])}]"
            case "result" if args[1].constant and _NAME.fullmatch(self.names.get(args[0], "")):
                return f"{self.text(args[0])}.{args[1].value}"
            case "operand_size" if _NAME.fullmatch(self.names.get(_operand(term), "")):
                return f"size({self._all((_operand(term), args[2]))})"
            case "present":
                return self._presence(args[0])
            case "mlir" | "text":
                pieces = (
                    str(a.value) if a.fn == "literal" else f"${{{self.text(a)}}}" for a in args
                )
                return f"`{''.join(pieces)}`" if term.fn == "mlir" else f'"{"".join(pieces)}"'
            case "dtype" | "rank" | "container" | "dim" | "bits" | "memory_space" | "stride":
                if args[0].fn == "type" and args[0] not in self.names:
                    args = (args[0].args[0], *args[1:])
        if term.function is None:
            return "root" if term is ROOT else f"v{term.value}"
        return f"{term.function.spelling or term.fn}({self._all(args)})"

    def _presence(self, found: Term) -> str:
        if found.fn == "attr":
            return f"has({self._all(found.args)})"
        if found.fn == "dim" and found.args[0].fn == "type":
            size = build.size(found.args[0].args[0], found.args[1])
            return f"static({self.text(size)})"
        return f"present({self.text(found)})"
