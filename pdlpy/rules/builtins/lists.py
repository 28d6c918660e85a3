"""Lists."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from pdlpy import limits
from pdlpy.analysis.sizes.intervals import Number, Size, add, multiply, parts
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.rules.model import (
    UNPROVED,
    UNSPELT,
    Builtin,
    Calling,
    Level,
    Reach,
    Term,
    Theory,
    Wording,
)
from pdlpy.rules.solver.formulas import both, either, eq, implies, in_range, le, neg
from pdlpy.rules.solver.models import (
    HOLDS_DYNAMIC,
    NOT_MODELLED,
    PARTIAL,
    TOTAL,
    any_number,
    never,
    uninterpreted,
)
from pdlpy.rules.sorts import ANY, BOOL, BOOLS, INT, INTS, LIST
from pdlpy.rules.terms import LIST_OF, about_dynamic_items, make_term


def item(items: Sequence[Any], index: Number) -> Any:
    if not isinstance(index, int):
        return UNPROVED
    return items[index] if 0 <= index < len(items) else None


def rest(items: Sequence[Any], start: Number) -> Any:
    if not isinstance(start, int):
        return UNPROVED
    return tuple(items[start:]) if 0 <= start <= len(items) else None


def spliced(pieces: Iterable[Any]) -> list[Any]:
    items: list[Any] = []
    for part in pieces:
        if type(part) is tuple:
            items += part
        else:
            items.append(part)
    if len(items) > limits.COMPUTED_LENGTH:
        raise MalformedError("this list is past the limit of its length")
    return items


def _steps(count: int) -> range:
    if count > limits.LOOP_STEPS:
        raise MalformedError(f"{count:,} steps are past the limit of {limits.LOOP_STEPS:,}")
    return range(count)


def _repeat(value: Any, count: Number) -> Any:
    return (value,) * len(_steps(count)) if isinstance(count, int) else UNPROVED


def _index_of(wanted: Any, items: Sequence[Any]) -> int | None:
    return items.index(wanted) if wanted in items else None


def for_exact_numbers(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, but unproved for a dynamic size, which has no number to work with."""

    return lambda *values: UNPROVED if _holds_a_size(values) else function(*values)


def _holds_a_size(values: tuple[Any, ...]) -> bool:
    for value in values:
        if type(value) is Size or (type(value) is tuple and _holds_a_size(value)):
            return True
    return False


def not_negative(number: Term, theory: Theory) -> Iterator[str]:
    yield le(0, theory.use(number).value)


def holds_no_sizes(items: Term, theory: Theory) -> Iterator[str]:
    own = theory.use(items)
    yield implies(own.known, neg(HOLDS_DYNAMIC(own.value)))


def _about_item(found: Term, theory: Theory) -> Iterator[str]:
    own, items, index = map(theory.use, (found, *found.args))
    if own.number:
        yield implies(own.known, either(own.number.exact, HOLDS_DYNAMIC(items.value)))
    if found.sort is not BOOL:
        inside = in_range(index.value, theory.use(make_term(COUNT, found.args[0])).value)
        asked = both(items.known, index.known, index.as_number.exact)
        yield implies(asked, eq(own.known, inside), neg(own.unproved))


def _about_count(count: Term, theory: Theory) -> Iterator[str]:
    own, items = theory.use(count), count.args[0]
    yield le(0, own.value)
    if items.builtin is LIST_OF:
        yield implies(own.known, eq(own.value, len(items.args)))


def _total(name: str, combine: Callable[[Number, Number], Number], start: int) -> Builtin:
    def evaluate(numbers: Sequence[Number]) -> Number | None:
        total: Number = start
        for number in numbers:
            total = combine(total, number)
            if max(map(abs, parts(total))).bit_length() > limits.NUMBER_BITS:
                return None
        return total

    return Builtin(
        name,
        [INTS],
        INT,
        evaluate,
        reach=Reach.ARGUMENTS,
        model=uninterpreted(number=any_number, takes_dynamic=True),
    )


SUM, PRODUCT = _total("sum", add, 0), _total("product", multiply, 1)
ALL_TRUE = Builtin("all", [BOOLS], BOOL, all, reach=Reach.ARGUMENTS, model=PARTIAL)
ANY_TRUE = Builtin("any", [BOOLS], BOOL, any, reach=Reach.ARGUMENTS, model=PARTIAL)
# A comprehension: its variable, the list that this goes through, the item, and the condition.
EACH = Builtin(
    "each",
    [ANY, LIST, ANY, BOOL],
    LIST,
    lambda *arguments: None,
    reach=Reach.ARGUMENTS,
    model=NOT_MODELLED,
    wording=UNSPELT,
    calling=Calling.LOOP,
)
COUNT = Builtin(
    "count",
    [LIST],
    INT,
    len,
    reach=Reach.TYPES,
    model=uninterpreted(absent=never, takes_dynamic=True),
    implies=_about_count,
    wording=Wording("len"),
)
AT = Builtin(
    "at",
    [LIST, INT],
    ANY,
    item,
    reach=Reach.ARGUMENTS,
    model=uninterpreted(number=any_number),
    implies=_about_item,
    wording=UNSPELT,
)
JOIN = Builtin(
    "join",
    [ANY],
    LIST,
    lambda *pieces: tuple(spliced(pieces)),
    reach=Reach.ARGUMENTS,
    model=uninterpreted(absent=never, takes_dynamic=True),
    implies=about_dynamic_items,
    wording=UNSPELT,
    variadic=True,
)
REPEAT = Builtin(
    "repeat",
    [ANY, INT],
    LIST,
    _repeat,
    reach=Reach.ARGUMENTS,
    model=TOTAL,
    implies=about_dynamic_items,
)
RANGE = Builtin(
    "range",
    [INT],
    INTS,
    for_exact_numbers(lambda count: tuple(_steps(count))),
    reach=Reach.ARGUMENTS,
    model=TOTAL,
    implies=holds_no_sizes,
)
INDEX_OF = Builtin(
    "index_of",
    [ANY, LIST],
    INT,
    for_exact_numbers(_index_of),
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    implies=not_negative,
)
MEMBER = Builtin(
    "member",
    [ANY, LIST],
    BOOL,
    for_exact_numbers(lambda wanted, items: wanted in items),
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    wording=Wording(operator="in", level=Level.COMPARISON),
    ignores_shapes=True,
)
