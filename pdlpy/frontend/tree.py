"""Turns what lark has parsed into the typed nodes of `syntax`."""

from collections.abc import Sequence
from typing import Any

from lark import Token, Tree

from pdlpy import limits
from pdlpy.frontend import syntax
from pdlpy.frontend.syntax import Span
from pdlpy.source import Source

# The grammar's rules whose children are the node's fields, in order.
_PLAIN: dict[str, Any] = {
    "option": syntax.Option,
    "const": syntax.Const,
    "def": syntax.Def,
    "include": syntax.Include,
    "constraint": syntax.Constraint,
    "family": syntax.Family,
    "phase": syntax.Phase,
    "type_line": syntax.TypeLine,
    "cast": syntax.Cast,
    "comprehension": syntax.Comprehension,
    "insert": syntax.Insert,
    "root": syntax.Root,
    "let": syntax.Let,
    "set": syntax.Set,
    "annotate": syntax.Annotate,
    "replace": syntax.Replace,
    "erase": syntax.Erase,
    "do": syntax.Do,
    "loop": syntax.For,
    "choice": syntax.Choice,
    "attribute": syntax.Entry,
    "named": syntax.Named,
    "typed": syntax.Typed,
    "explained": syntax.Explained,
}
_SEQUENCES = {
    "start",
    "choices",
    "shadowed_by",
    "items",
    "block",
    "statements",
    "operands",
    "attributes",
    "region_body",
}
_CHAINS = {"comparison", "bit_or", "bit_xor", "bit_and", "shift", "sum", "product"}
_BRACKETS = {"LPAR", "RPAR", "LSQB", "RSQB", "COMMA"}


class TreeBuilder:
    """`base` is where the parsed text starts in its file, since `${...}` is parsed on its own."""

    def __init__(self, source: Source, base: int) -> None:
        self._source = source
        self._base = base
        self._end = base  # of the last token so far
        self._regions = 0  # around the node that is being built

    def build(self, tree: Tree[Token] | Token | None, depth: int = 0) -> Any:
        if tree is None:
            return None
        if isinstance(tree, Token):
            return self._token(tree)
        start = self._first_offset(tree)
        if depth > limits.EXPRESSION_DEPTH:
            problem = f"this nests deeper than the limit of {limits.EXPRESSION_DEPTH}"
            raise self._source.error(start, problem)
        self._regions += tree.data == "region"
        if self._regions > limits.BODY_DEPTH:
            problem = f"regions nest deeper than the limit of {limits.BODY_DEPTH}"
            raise self._source.error(start, problem)
        parts = []
        for child in tree.children:
            if isinstance(child, Token) and child.type in _BRACKETS:
                self._end = self._base + (child.end_pos or 0)
            else:
                parts.append(self.build(child, depth + 1))
        self._regions -= tree.data == "region"
        if tree.data in _SEQUENCES:
            return tuple(parts)
        return _node(tree.data, Span(self._source, start, self._end), parts)

    def _first_offset(self, tree: Tree[Token]) -> int:
        first: Tree[Token] | Token | None = tree
        while isinstance(first, Tree):
            first = next((child for child in first.children if child is not None), None)
        return self._end if first is None else self._base + (first.start_pos or 0)

    def _token(self, token: Token) -> object:
        start, text = self._base + (token.start_pos or 0), token.value
        self._end = start + len(text)
        span = Span(self._source, start, self._end)
        match token.type:
            case "INT":
                return syntax.Integer(span, text)
            case "FLOAT":
                return syntax.Float(span, float(text))
            case "STRING" | "OP_NAME" | "OP_NAMES" | "KEY" | "PATTERN_NAME":
                return syntax.Text(span, text, token.type == "STRING")
            case "MLIR":
                return syntax.Mlir(span, text)
            case "RESULT":
                name, _, digits = text.partition(".")
                return syntax.ResultOf(span, syntax.Name(span, name), digits)
            case "QUESTION":
                return syntax.AnySize(span)
            case "ELLIPSIS":
                return syntax.Rest(span, None)
        return syntax.Name(span, text)  # or an operator or a keyword, which its node takes apart


def _node(rule: str, span: Span, parts: Sequence[Any]) -> object:
    if rule in _PLAIN:
        return _PLAIN[rule](span, *parts)
    match rule, parts:
        case "call", (name, *arguments):
            return syntax.Call(span, name, tuple(arguments))
        case "subscript", (whole, *keys):
            return syntax.Subscript(span, whole, tuple(keys))
        case "tuple" | "list", _:
            return syntax.Listing(span, tuple(parts), is_tuple=rule == "tuple")
        case _, (first, *others) if rule in _CHAINS:
            pairs = zip(others[::2], others[1::2])
            links = tuple(syntax.Link(sign.span, sign.text, operand) for sign, operand in pairs)
            chain = syntax.Comparison if rule == "comparison" else syntax.Arithmetic
            return chain(span, first, links)
        case "op", (commutative, name, operands, entries, results, *regions):
            return syntax.OpCall(
                span, commutative, None, name, operands, entries or (), results, tuple(regions)
            )
        case "meaning", (keyword, form, operands, entries, results, *regions):
            return syntax.OpCall(
                span, None, keyword, form, operands, entries or (), results, tuple(regions)
            )
        case "region", (_, arguments, body):
            return syntax.Region(span, arguments, body)
        case "kept_region", (_, kept):
            return syntax.Region(span, (), (), kept)
        case "match", (name, op, *others):
            return syntax.Match(span, name, op, tuple(others))
        case "procedure", (name, parameters, body, value):
            return syntax.Def(span, name, parameters, value, body)
        case "typed_call", (call, results):
            return syntax.Call(span, call.name, call.arguments, results)
        case "passed_on", (key, arguments, _):
            name = syntax.Name(key.span, key.written)
            return syntax.Rest(
                span, name if arguments is None else syntax.Call(span, name, arguments)
            )
        case "where", _:
            return syntax.Where(span, tuple(parts))
        case "require", _:
            return syntax.Require(span, tuple(parts))
        case "and" | "or", _:
            return syntax.Junction(span, rule == "and", tuple(parts))
        case "not", (_, operand):
            return syntax.Not(span, operand)
        case "in" | "not_in", (item, *_, items):
            return syntax.Membership(span, item, items, is_negated=rule == "not_in")
        case "negative", (_, operand):
            return syntax.Negative(span, operand)
        case "inverted", (_, operand):
            return syntax.Inverted(span, operand)
        case "negative_choice", (number,):
            return syntax.Integer(span, f"-{number.digits}")
        case "spread", (items, _):
            return syntax.Rest(span, items)
        case "names", _:
            return syntax.Names(span, tuple(parts))
        case "branch" | "guard", (condition, then, otherwise):
            node = syntax.If if rule == "branch" else syntax.Guard
            return node(span, condition, then, otherwise or ())
        case "param", (name, choices, default):
            return syntax.Param(span, name, choices or (), default)
        case "conversion", (name, partial, items):
            return syntax.Phase(span, name, items, converts=True, is_partial=partial is not None)
        case "op_list", (keyword, *names):
            return syntax.OpList(span, keyword, tuple(names))
        case "pattern", (name, priority, veto, shadowed_by, body):
            return syntax.Pattern(span, name, priority, veto is not None, shadowed_by or (), body)
    raise AssertionError(f"the grammar's rule {rule} has no node")
