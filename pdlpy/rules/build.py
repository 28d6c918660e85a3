"""Builds terms and tests, so that every rule format says the same thing in the same way."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pdlpy.facts.layout import parse_layout
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.rules.functions import term
from pdlpy.rules.model import Test
from pdlpy.rules.terms import FALSE, TRUE, Function, Term, call, list_sort, listed, literal
from pdlpy.source import Location

SORT_NAMES = {
    "bool": "a condition",
    "int": "an integer",
    "float": "a float",
    "str": "a string",
    "type": "a type",
    "attr": "an attribute",
    "layout": "a layout",
    "op": "an op",
    "value": "a value",
}
_CONVERSIONS = {
    ("value", "op"): "definer",
    ("value", "type"): "type",
    ("[value]", "[type]"): "types",
    ("attr", "int"): "int",
    ("attr", "float"): "float",
    ("attr", "[int]"): "ints",
    ("attr", "str"): "string",
    ("attr", "type"): "as_type",
    ("attr", "[attr]"): "items",
    ("attr", "[any]"): "items",
}


class Search(NamedTuple):
    """The tests that follow may be about `user`, which is any op that uses `value`."""

    user: Term
    value: Term
    location: Location


def describe_sort(sort: str) -> str:
    if not sort.startswith("["):
        return SORT_NAMES.get(sort, "anything")
    item_name = SORT_NAMES.get(sort[1:-1])
    return f"a list of {item_name.split()[1]}s" if item_name else "a list"


def try_convert(value: Term, sort: str) -> Term | None:
    have = value.sort
    if sort in (have, "any") or (sort == "[any]" and have.startswith("[")):
        return value
    if have == "any":
        return None
    if (have, sort) in _CONVERSIONS:
        converted = term(_CONVERSIONS[have, sort], value)
        return None if converted.constant and converted.value is None else converted
    if have == "op" and sort in ("value", "type"):
        return try_convert(term("result", value, 0), sort)
    if have == "op" and sort in ("[value]", "[type]"):
        return try_convert(term("results", value, 0), sort)
    if (have, sort) == ("str", "layout") and value.constant and value.value is not None:
        return literal(parse_layout(value.value))
    if (have, sort) == ("int", "float") and value.constant and value.value is not None:
        return term("as_float", value)
    if sort == "attr" and have.strip("[]") not in ("op", "value", "layout"):
        return term("as_attr", value)
    if value.fn == "list" and sort.startswith("["):
        items = [try_convert(item, sort[1:-1]) for item in value.args]
        return listed([item for item in items if item], sort) if all(items) else None
    return None


def convert(value: Term, sort: str) -> Term:
    converted = try_convert(value, sort)
    if converted is None:
        cure = "; present(...) asks whether it is there" * (sort == "bool" and value.sort != "int")
        found = describe_sort(value.sort)
        raise MalformedError(f"expected {describe_sort(sort)}, found {found}{cure}")
    return converted


def apply(function: Function, arguments: Sequence[Term]) -> Term:
    """A call, with the arguments checked and converted."""
    wanted = list(function.parameters)
    if wanted and wanted[-1].endswith("..."):
        wanted[-1:] = [wanted[-1][:-3]] * (len(arguments) - len(wanted) + 1)
    if len(wanted) != len(arguments):
        listing = ", ".join(describe_sort(sort.rstrip(".")) for sort in function.parameters)
        count = len(function.parameters)
        raise MalformedError(
            f"{function.spelling} takes {count} argument{'s' * (count != 1)} ({listing}),"
            f" not {len(arguments)}"
        )
    args = [convert(argument, sort) for argument, sort in zip(arguments, wanted)]
    match function.name:
        case "size":
            return size(*args)
        case "repeat":
            return call(function, *args, sort=f"[{args[0].sort}]")
        case "index_of":
            args[0] = convert(args[0], args[1].sort[1:-1])
    return call(function, *args)


def item(items: Term, index: Term) -> Term:
    if items.fn == "list" and index.constant and index.value in range(len(items.args)):
        return items.args[index.value]  # type: ignore[no-any-return]
    return term("at", items, index, sort=items.sort[1:-1])


def joined(parts: Sequence[Term]) -> Term:
    """One list of the given items and of the items of the given lists."""
    if not any(part.sort.startswith("[") for part in parts):
        return listed(parts)
    sort = list_sort(part.sort[1:-1] if part.sort[0] == "[" else part.sort for part in parts)
    return parts[0] if len(parts) == 1 else term("join", *parts, sort=sort)


def size(value: Term, dim: Term | int) -> Term:
    if value.fn == "operand":
        return term("operand_size", *value.args, dim)
    return term("size", value, dim)


def is_static(number: Term) -> Term:
    """For a size, whether its type spells it as a number."""
    if number.fn not in ("size", "operand_size"):
        return term("exact", number)
    value = term("operand", *number.args[:2]) if number.fn == "operand_size" else number.args[0]
    return term("present", term("dim", term("type", value), number.args[-1]))


def has(op: Term, key: Term | str) -> Term:
    return term("present", term("attr", op, key))


def negate(condition: Term) -> Term:
    return condition.args[0] if condition.fn == "not" else term("not", condition)


def _junction(name: str, conditions: Iterable[Term], neutral: Term, decisive: Term) -> Term:
    flat = (part for one in conditions for part in (one.args if one.fn == name else (one,)))
    parts = [part for part in dict.fromkeys(flat) if part is not neutral]
    if decisive in parts:
        return decisive
    return parts[0] if len(parts) == 1 else term(name, *parts)


def all_of(conditions: Iterable[Term]) -> Term:
    return _junction("and", conditions, TRUE, FALSE)


def any_of(conditions: Iterable[Term]) -> Term:
    return _junction("or", conditions, FALSE, TRUE)


def equals(first: Term, second: Term) -> Term:
    """A constant goes on the right, where the matcher's hash tables look for it."""
    if first.constant and not second.constant:
        first, second = second, first
    for one, other in (first, second), (second, first):
        if one.sort == "attr" and other.sort in ("int", "float"):
            return term("is_number", one, other)
        if other.fn == "list" and (one.sort in ("attr", "[attr]") or other.sort == "[int]"):
            return _equal_items(convert(one, "[any]"), other)
    if first.sort == second.sort:
        return term("eq" if first.sort == "int" else "same", first, second)
    sorts = {first.sort, second.sort}
    shared = {
        frozenset({"attr", "str"}): "str",
        frozenset({"attr", "type"}): "type",
        frozenset({"attr", "bool"}): "attr",
        frozenset({"op", "value"}): "value",
        frozenset({"op", "[value]"}): "[value]",
        frozenset({"layout", "str"}): "layout",
    }.get(frozenset(sorts))
    if shared:
        return equals(convert(first, shared), convert(second, shared))
    if "[any]" in sorts and all(sort.startswith("[") for sort in sorts):
        return term("same", first, second)
    names = [describe_sort(side.sort) for side in (first, second)]
    raise MalformedError(f"cannot compare {names[0]} with {names[1]}")


def _equal_items(items: Term, written: Term) -> Term:
    pairs = (equals(item(items, literal(at)), one) for at, one in enumerate(written.args))
    return all_of([term("eq", term("count", items), len(written.args)), *pairs])


def is_in(value: Term, items: Term) -> Term:
    if items.fn == "list":
        return any_of(equals(value, one) for one in items.args)
    items = convert(items, "[any]")
    element = items.sort[1:-1]
    if element == "attr" and value.sort in ("str", "int", "float"):
        return term("holds", value, items)
    return term("member", convert(value, element), items)


def conjuncts(condition: Term) -> tuple[Term, ...]:
    return condition.args if condition.fn == "and" else (condition,)


def close_searches(steps: Sequence[Test | Search]) -> list[Test]:
    """Fold each search, and the tests about its user, into one test."""
    tests: list[Test] = []
    for step in reversed(steps):
        if isinstance(step, Search):
            number = step.user.value
            inner = [test.term for test in reversed(tests) if number in test.term.variables]
            tests = [test for test in tests if number not in test.term.variables]
            step = Test(term("some_user", step.user, step.value, all_of(inner)), step.location)
        tests += [step._replace(term=part) for part in reversed(conjuncts(step.term))]
    distinct: dict[Term, Test] = {}
    for test in reversed(tests):
        if test.term is not TRUE:
            distinct.setdefault(test.term, test)
    return list(distinct.values())
