"""Finds a name that would match anything, where its author most likely meant one thing.

A new name in a match is a variable. So `{predicate = eq}` would take every predicate, and a
misspelt `TIEL` every size. Such a name is an error if nothing else in the pattern uses it.
"""

import re
from collections.abc import Iterator, Sequence

from pdlpy.dialects.attribute_kinds import AttributeKind
from pdlpy.frontend import syntax
from pdlpy.frontend.lower.comparisons import cases_of, is_a_set_of_flags
from pdlpy.frontend.lower.scope import Declaration, Scope
from pdlpy.frontend.syntax import Name, OpCall, Statement, descendants

Body = Sequence[Statement | OpCall]

_NUMBERS = {
    **{"zero": "0", "one": "1", "two": "2", "minus_one": "-1"},
    **dict.fromkeys(("inf", "infinity"), "rounded(1.0, T) / 0.0"),
    **dict.fromkeys(("neg_inf", "minus_inf"), "rounded(-1.0, T) / 0.0"),
    **{"nan": "rounded(0.0, T) / 0.0", "pi": "3.141592653589793"},
}
_LIKENESS = 0.75
_SHORTEST = 3  # `M` is no slip for a constant `m`
_HOLE = re.compile(r"\$\{.*\}", re.DOTALL)


def check_attribute(name: Name, key: str, kind: AttributeKind, body: Body, scope: Scope) -> None:
    cases = cases_of(kind)
    if name.text in cases and uses(name, body) == _uses_as_attribute(name, body):
        raise _error(name, _as_case(name.text, kind))
    if name.text == "_" or key.lower().startswith(name.text.lower()) or uses(name, body) > 1:
        return
    if case := _nearest(name.text, cases, shortest=2):
        raise _error(name, _as_case(case, kind))
    if number := _NUMBERS.get(name.text.lower()):
        raise _error(name, number)
    check_name(name, body, scope)
    if kind.is_text and len(name.text) >= _SHORTEST:
        scope.loading.warn(name.span, _message(name, f'"{name.text}"'))


def check_name(name: Name, body: Body, scope: Scope) -> None:
    """For a name that stands for an attribute, a size or a type."""
    if len(name.text) >= _SHORTEST and uses(name, body) == 1:
        constant = _nearest(name.text, list(_constants(scope)), _SHORTEST)
        if constant:
            raise _error(name, constant)


def _as_case(case: str, kind: AttributeKind) -> str:
    is_one_of_several = is_a_set_of_flags(kind) and case != "none"
    return f'flags, with `where "{case}" in flags`' if is_one_of_several else f'"{case}"'


def _message(name: Name, meant: str) -> str:
    return f"'{name.text}' is a new name, so it matches anything; write {meant}, or else _"


def _error(name: Name, meant: str) -> Exception:
    return name.span.error(_message(name, meant))


def _constants(scope: Scope) -> Iterator[str]:
    yield from scope.loading.words
    for outer in scope.chain():
        for name, meaning in outer.names.items():
            if isinstance(meaning, Declaration):
                yield from [name] if isinstance(meaning.node, syntax.Const) else []
            elif meaning.constant:
                yield name


def _nearest(name: str, known: Sequence[str], shortest: int) -> str | None:
    from difflib import SequenceMatcher

    def likeness(other: str) -> float:
        first, second = name.lower(), other.lower()
        if min(len(first), len(second)) < shortest or abs(len(first) - len(second)) > 1:
            return 0
        is_transposed = sorted(first) == sorted(second)
        return max(SequenceMatcher(None, first, second).ratio(), is_transposed * _LIKENESS)

    nearest = max(known, key=likeness, default=None)
    return nearest if nearest and likeness(nearest) >= _LIKENESS else None


def uses(name: Name, body: Body) -> int:
    count, word = 0, re.compile(rf"\b{re.escape(name.text)}\b")
    for node in descendants(body):
        if isinstance(node, Name):
            count += node.text == name.text
        elif isinstance(node, syntax.Text | syntax.Mlir) and (holes := _HOLE.search(node.written)):
            count += len(word.findall(holes[0]))
    return count


def _uses_as_attribute(name: Name, body: Body) -> int:
    values = (node.value for node in descendants(body) if isinstance(node, syntax.Entry))
    return sum(isinstance(value, Name) and value.text == name.text for value in values)


def check_names(declaration: syntax.Def | syntax.Constraint, scope: Scope) -> None:
    value = declaration.value if isinstance(declaration, syntax.Def) else None
    nodes = list(descendants([*(declaration.body or ()), value]))
    bound = {name.text for name in declaration.parameters.names}
    for node in nodes:
        if isinstance(node, syntax.Match):
            bound |= {mention.text for mention in descendants(node) if isinstance(mention, Name)}
        elif isinstance(node, syntax.Let | syntax.Named):
            bound.add(node.name.text)
        elif isinstance(node, syntax.Insert):
            bound.add(node.where.text)
        elif isinstance(node, syntax.Region):
            bound |= {one.text for one in descendants(node.arguments) if isinstance(one, Name)}
        elif isinstance(node, syntax.Comprehension | syntax.For):
            bound |= {
                mention.text for mention in descendants(node.names) if isinstance(mention, Name)
            }
        elif isinstance(node, syntax.OpCall):
            bound |= {word.text for word in (node.commutative, node.meaning) if word}
        elif isinstance(node, syntax.ResultOf):
            bound.add(node.name.text)  # checked where it is used
        elif isinstance(node, syntax.Call):
            if not scope.find(node.name.text) and node.name.text not in scope.function_names():
                raise scope.unknown_function(node.name)
            bound.add(node.name.text)
    for name in (node for node in nodes if isinstance(node, Name)):
        if not (name.text in bound or scope.callee(name.text) or scope.word(name.text)):
            raise scope.unbound(name)
