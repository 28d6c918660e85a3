"""Builds terms and tests, so that every rule format says the same thing in the same way."""

from collections.abc import Iterable, Sequence
from functools import partial

from attrs import evolve

from pdlpy.ir.literals.arrays import dense_array, dense_elements
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.records import frozen
from pdlpy.rules import builtins as fn
from pdlpy.rules import numbers, shapes, sorts
from pdlpy.rules.builtins.shapes import shaped_value
from pdlpy.rules.builtins.sizes import sized_value
from pdlpy.rules.conversion_terms import ONLY, is_converted
from pdlpy.rules.model import Builtin, Term, Unproved
from pdlpy.rules.rule import Test
from pdlpy.rules.sorts import (
    ANY,
    ATTR,
    ATTRS,
    BOOL,
    EMPTY,
    FLOAT,
    INT,
    INTS,
    LIST,
    NOTHING,
    NUMBER,
    NUMBERS,
    OP,
    OPS,
    ROUNDED,
    STR,
    TYPE,
    TYPES,
    VALUE,
    VALUES,
    Sort,
)
from pdlpy.rules.terms import FALSE, TRUE, listed, literal, make_term, when_absent
from pdlpy.source import Location, plural

_CONVERSIONS = {
    (VALUE, OP): fn.DEFINER,
    (VALUE, TYPE): fn.TYPE_OF,
    (VALUES, TYPES): fn.TYPES_OF,
    (ATTR, FLOAT): fn.FLOAT_OF,
    (ATTR, INTS): fn.INTS_OF,
    (ATTR, STR): fn.STRING_OF,
    (ATTR, TYPE): fn.AS_TYPE,
    (ATTR, ATTRS): fn.ITEMS,
    (ATTR, LIST): fn.ITEMS,
}
# Two sorts that can be compared, and the one in which that is done.
_COMPARED_AS = {
    frozenset({ATTR, STR}): STR,
    frozenset({ATTR, TYPE}): TYPE,
    frozenset({ATTR, BOOL}): ATTR,
    frozenset({ATTR, INTS}): INTS,
    frozenset({ATTRS, INTS}): INTS,
    frozenset({ATTR, ATTRS}): ATTRS,
    **{frozenset({NUMBERS, other}): INTS for other in (INTS, ATTR, ATTRS)},
    frozenset({OP, VALUE}): VALUE,
    frozenset({OP, VALUES}): VALUES,
}


@frozen
class Search:
    """The tests that follow may be about `user`, which is any op that uses `value`."""

    user: Term
    value: Term
    location: Location


def item_sort(items: Term) -> Sort:
    return items.sort.item or ANY


def try_convert(value: Term, sort: Sort) -> Term | None:
    have = value.sort
    if (have, sort) in ((ATTR, INT), (NUMBER, INT), (NUMBERS, INTS)):
        whole = numbers.as_integer(value)
        return None if whole.constant and type(whole.value) is Unproved else whole
    if have is NUMBER and sort in (ATTR, FLOAT):
        return numbers.in_each_kind(value, as_float if sort is FLOAT else _as_attribute)
    if sort is NUMBER and have in (INT, ATTR, ROUNDED, FLOAT):
        return value
    if have is ROUNDED and sort is FLOAT:
        return make_term(fn.FLOAT_OF, make_term(fn.AS_ATTR, value))
    fits_a_list = sort.item and have.item and (sort is LIST or have is EMPTY)
    if sort in (have, ANY) or fits_a_list:
        return value
    is_one_type = have is TYPES and value.constant and len(value.value or ()) == 1
    if have.item and not sort.item and (is_converted(value) or (is_one_type and sort is TYPE)):
        return try_convert(make_term(ONLY, value, sort=have.item), sort)
    if have is NOTHING:
        return literal(when_absent(sort), sort)  # an item of `[]` is never there
    if have is ANY:
        return None
    if (have, sort) in _CONVERSIONS:
        converted = _as_string(value) if sort is STR else make_term(_CONVERSIONS[have, sort], value)
        return None if converted.constant and converted.value is None else converted
    if have is OP and sort in (VALUE, TYPE):
        return try_convert(make_term(fn.RESULT, value, 0), sort)
    if have is OP and sort in (VALUES, TYPES):
        return try_convert(make_term(fn.RESULTS, value, 0), sort)
    is_written = value.constant and value.value is not None
    if have is STR and sort.parse and is_written:
        return literal(sort.parse(value.value))
    if have is INT and sort is FLOAT and is_written:
        return make_term(fn.AS_FLOAT, value)
    if sort is ATTR and have.innermost not in sorts.PARTS_OF_IR and not have.innermost.parse:
        return make_term(fn.AS_ATTR, value)
    if value.builtin is fn.LIST_OF and sort.item:
        items = [try_convert(item, sort.item) for item in value.args]
        return listed([item for item in items if item], sort) if all(items) else None
    if (have, sort) == (ATTRS, INTS):
        return make_term(fn.INTS_OF, make_term(fn.AS_ATTR, value))
    return make_term(fn.FIRST_RESULTS, value) if (have, sort) == (OPS, VALUES) else None


def _as_attribute(value: Term) -> Term:
    return convert(value, ATTR)


def _as_string(attribute: Term) -> Term:
    """An op's own attribute may be a number that the op has a word for, as `eq` is."""
    if attribute.builtin is fn.ATTR_OF:
        return make_term(fn.WORD, *attribute.args)
    if attribute.builtin is fn.OR_ELSE:
        given, default = attribute.args
        attribute = make_term(fn.IF, make_term(fn.PRESENT, given), given, default, sort=ATTR)
    if attribute.builtin is fn.IF:
        condition, then, otherwise = attribute.args
        return make_term(fn.IF, condition, _as_string(then), _as_string(otherwise), sort=STR)
    return make_term(fn.STRING_OF, attribute)


def convert(value: Term, sort: Sort) -> Term:
    converted = try_convert(value, sort)
    if converted is None:
        problem = f"expected {sort.description}, found {value.sort.description}"
        if sort is BOOL and value.sort is not INT:
            problem += "; present(...) asks whether it is there"
        raise MalformedError(problem)
    return converted


def apply(builtin: Builtin, arguments: Sequence[Term]) -> Term:
    """A call, with the arguments checked and converted."""
    wanted = list(builtin.parameters)
    if builtin.variadic:
        wanted[-1:] = wanted[-1:] * (len(arguments) - len(wanted) + 1)
    if len(wanted) != len(arguments):
        listing = ", ".join(sort.description for sort in builtin.parameters)
        takes = f"takes {plural(len(builtin.parameters), 'argument')} ({listing})"
        raise MalformedError(f"{builtin.wording.spelling} {takes}, not {len(arguments)}")
    if builtin is fn.ROUND:
        wanted[0] = _sort_of_number(arguments[0])
    if builtin in (fn.SUM, fn.PRODUCT) and arguments[0].sort in (ATTR, ATTRS):
        arguments = [numbers.as_integer(convert(arguments[0], ATTRS))]
    args = [convert(argument, sort) for argument, sort in zip(arguments, wanted)]
    match builtin:
        case fn.ARRAY | fn.DENSE if all(argument.constant and argument.value for argument in args):
            write = dense_array if builtin is fn.ARRAY else dense_elements
            write(*(argument.value for argument in args))  # for its reason, if it cannot
        case fn.SHAPE:
            return shapes.shape(*args)
        case fn.SHAPED:
            sizes = [try_convert(argument, INTS) or convert(argument, INT) for argument in args[2:]]
            return shapes.shaped_type(args[0], args[1], sizes)
        case fn.ALL_TRUE | fn.ANY_TRUE if args[0].builtin is fn.LIST_OF:
            return (all_of if builtin is fn.ALL_TRUE else any_of)(args[0].args)
        case fn.SIZE:
            return size(*args)
        case fn.STRING_OF:
            return _as_string(*args)
        case fn.REPEAT:
            return make_term(builtin, *args, sort=args[0].sort.list)
        case fn.INDEX_OF if args[1].sort is not EMPTY:
            args[1] = numbers.as_integer(args[1]) if args[1].sort is NUMBERS else args[1]
            args[0] = convert(args[0], item_sort(args[1]))
    return make_term(builtin, *args)


def _sort_of_number(number: Term) -> Sort:
    if number.sort in (INT, FLOAT, NUMBER):
        return number.sort
    return ATTR if number.sort in (ATTR, ROUNDED) else FLOAT


def as_float(number: Term) -> Term:
    """For a comparison with a float, in which a size may take part too."""
    return make_term(fn.AS_FLOAT, number) if number.sort is INT else convert(number, FLOAT)


def item(items: Term, index: Term) -> Term:
    if items.builtin in fn.SHAPES and index.is_literal and (index.value or 0) >= 0:
        start = items.args[-1]
        if start.is_literal and (start.value or 0) >= 0:  # the prover knows more of one size
            return size(shaped_value(items), make_term(fn.ADD, start, index))
    if items.builtin is fn.LIST_OF and index.constant and index.value in range(len(items.args)):
        return items.args[index.value]  # type: ignore[no-any-return]
    return make_term(fn.AT, items, index, sort=item_sort(items))


def joined(parts: Sequence[Term]) -> Term:
    """One list of the given items and of the items of the given lists."""
    if not any(part.sort.item for part in parts):
        return listed(parts)
    if {part.sort.item or part.sort for part in parts} - {NOTHING} == {OP, VALUE}:
        parts = [convert(part, VALUES if part.sort.item else VALUE) for part in parts]
    sort = sorts.common(part.sort.item or part.sort for part in parts).list
    return parts[0] if len(parts) == 1 else make_term(fn.JOIN, *parts, sort=sort)


def size(value: Term, dim: Term | int) -> Term:
    if value.builtin is fn.OPERAND:
        return make_term(fn.OPERAND_SIZE, *value.args, dim)
    return make_term(fn.SIZE, value, dim)


def is_static(number: Term) -> Term:
    """For a size, whether its type spells it as a number."""
    if number.builtin not in fn.SIZES:
        return make_term(fn.EXACT, number)
    return make_term(
        fn.PRESENT, make_term(fn.DIM, make_term(fn.TYPE_OF, sized_value(number)), number.args[-1])
    )


def has(op: Term, key: Term | str) -> Term:
    return make_term(fn.PRESENT, make_term(fn.ATTR_OF, op, key))


def negate(condition: Term) -> Term:
    return condition.args[0] if condition.builtin is fn.NOT else make_term(fn.NOT, condition)


def _junction(builtin: Builtin, conditions: Iterable[Term], neutral: Term, decisive: Term) -> Term:
    flat = (
        part
        for condition in conditions
        for part in (condition.args if condition.builtin is builtin else (condition,))
    )
    parts = [part for part in dict.fromkeys(flat) if part is not neutral]
    if decisive in parts:
        return decisive
    return parts[0] if len(parts) == 1 else make_term(builtin, *parts)


def all_of(conditions: Iterable[Term]) -> Term:
    return _junction(fn.AND, conditions, TRUE, FALSE)


def any_of(conditions: Iterable[Term]) -> Term:
    return _junction(fn.OR, conditions, FALSE, TRUE)


def equals(first: Term, second: Term) -> Term:
    """A constant goes on the right, where the matcher's hash tables look for it."""
    for number, other in (first, second), (second, first):
        if number.sort is NUMBER:
            return numbers.in_each_kind(number, partial(_equals_as_held, other))
    first, second = _beside_a_float(first), _beside_a_float(second)
    if first.constant and not second.constant:
        first, second = second, first
    for side, other in (first, second), (second, first):
        if side.sort is ATTR and other.sort in (INT, FLOAT):
            return make_term(fn.IS_NUMBER, side, other)
        if other.builtin is fn.LIST_OF and (
            side.sort in (ATTR, ATTRS, NUMBERS) or other.sort in (INTS, NUMBERS)
        ):
            return _equal_items(convert(side, LIST), other)
    if first.sort is second.sort:
        return make_term(fn.EQ if first.sort is INT else fn.SAME, first, second)
    both = frozenset({first.sort, second.sort})
    if both == {INT, FLOAT}:
        low, high = as_float(first), as_float(second)
        return all_of([make_term(fn.FLOAT_LE, low, high), make_term(fn.FLOAT_LE, high, low)])
    written_as_string = (sort for sort in both if sort.parse and STR in both)
    if shared := _COMPARED_AS.get(both) or next(written_as_string, None):
        return equals(convert(first, shared), convert(second, shared))
    if NOTHING in both:
        return FALSE
    if both & {LIST, EMPTY} and first.sort.item and second.sort.item:
        return make_term(
            fn.SAME,
            try_convert(first, second.sort) or first,
            try_convert(second, first.sort) or second,
        )
    raise MalformedError(f"cannot compare {first.sort.description} with {second.sort.description}")


def _equals_as_held(other: Term, number: Term) -> Term:
    """As an attribute, a computed float equals `0.1` if that rounds to it."""
    is_literal = other.sort in (INT, FLOAT) and number.sort is not INT
    return equals(convert(number, ATTR) if is_literal else _as_plain(number), other)


def _as_plain(number: Term) -> Term:
    return number if number.sort is INT else convert(number, FLOAT)


def _beside_a_float(number: Term) -> Term:
    """A computed float is compared as a number, so that a splat can equal it."""
    return convert(number, FLOAT) if number.sort is ROUNDED else number


def _equal_items(items: Term, written: Term) -> Term:
    pairs = (equals(item(items, literal(at)), argument) for at, argument in enumerate(written.args))
    return all_of([make_term(fn.EQ, make_term(fn.COUNT, items), len(written.args)), *pairs])


def numbers_wanted(items: Term, tests: Sequence[Term]) -> tuple[int, ...] | None:
    """The `[1, 2]` of `items == [1, 2]`, if `equals` turns that into just these tests."""
    numbers = tuple(test.args[1].value for test in tests[1:] if test.builtin is fn.EQ)
    if items.sort is not INTS or not numbers or not all(type(number) is int for number in numbers):
        return None
    return numbers if equals(items, literal(numbers)) is all_of(tests) else None


def is_in(value: Term, items: Term) -> Term:
    if items.builtin is fn.LIST_OF:
        return any_of(equals(value, argument) for argument in items.args)
    if value.sort is NUMBER:
        return numbers.in_each_kind(value, lambda number: is_in(_as_plain(number), items))
    items = convert(convert(items, ATTR) if items.sort is NUMBERS else items, LIST)
    value = _beside_a_float(value)
    if value.sort is FLOAT and items.sort is INTS:
        items = convert(convert(items, ATTR), LIST)
    if items.sort is EMPTY:
        return FALSE
    if items.sort is ATTRS and value.sort in (STR, INT, FLOAT):
        return make_term(fn.HOLDS, value, items)
    return make_term(fn.MEMBER, convert(value, item_sort(items)), items)


def conjuncts(condition: Term) -> tuple[Term, ...]:
    return condition.args if condition.builtin is fn.AND else (condition,)


def close_searches(steps: Sequence[Test | Search]) -> list[Test]:
    """Fold each search, and the tests about its user, into one test."""
    tests: list[Test] = []
    for step in reversed(steps):
        if isinstance(step, Search):
            number = step.user.value
            inner = [test.term for test in reversed(tests) if number in test.term.variables]
            tests = [test for test in tests if number not in test.term.variables]
            step = Test(
                make_term(fn.SOME_USER, step.user, step.value, all_of(inner)), step.location
            )
        if step.term.builtin is fn.AND:
            tests += [evolve(step, term=part) for part in reversed(step.term.args)]
        else:
            tests.append(step)
    distinct: dict[Term, Test] = {}
    for test in reversed(tests):
        if test.term is not TRUE:
            distinct.setdefault(test.term, test)
    return list(distinct.values())


def overload(builtins: Sequence[Builtin], arguments: list[Term]) -> Builtin:
    """Of those with one spelling, the one whose first parameter suits the argument best."""

    def fit(builtin: Builtin) -> int:
        wanted, given = builtin.parameters[0], arguments[0].sort
        if wanted is given:
            return 3
        if wanted.item and (given.item or given in (ATTR, ANY)):
            return 2
        return 0 if try_convert(arguments[0], wanted) is None else 1

    return max(builtins, key=fit) if arguments else builtins[0]
