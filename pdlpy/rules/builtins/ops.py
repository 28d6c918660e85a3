"""Ops and values: their operands, results, types and users."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from operator import attrgetter
from typing import Any, NamedTuple

from pdlpy.analysis import effects, operands
from pdlpy.analysis.sizes.intervals import Number
from pdlpy.dialects.reading import SEGMENTS
from pdlpy.ir.implied import ImpliedValue
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.order import nested_position, position
from pdlpy.ir.types import Type
from pdlpy.rules.builtins.lists import AT, COUNT, for_exact_numbers, item, not_negative, rest
from pdlpy.rules.builtins.numbers import ADD
from pdlpy.rules.builtins.types import USUAL_COUNT
from pdlpy.rules.model import UNPROVED, UNSPELT, Builtin, Reach, Term, Theory, Unproved, Wording
from pdlpy.rules.solver.formulas import Relation, both, either, eq, implies, in_range, le, neg
from pdlpy.rules.solver.models import (
    PARTIAL,
    TOTAL,
    Call,
    exactly,
    never,
    of_truth,
    perhaps_unproved,
    uninterpreted,
)
from pdlpy.rules.sorts import BOOL, INT, OP, OPS, STR, TYPE, TYPES, VALUE, VALUES
from pdlpy.rules.terms import make_term

# The shape of the IR, for the solver.
READ, TYPED, DEFINED = (Relation(name, 1, "Bool") for name in ("read", "typed", "defined"))
OPERAND_COUNT_OF, RESULT_COUNT_OF = Relation("operand_count", 1), Relation("result_count", 1)
OPERAND_OF, RESULT_OF = Relation("operand", 2), Relation("result", 2)
_DEFINER_OF, _INDEX_OF_RESULT = Relation("definer", 1), Relation("result_index", 1)


def of_read_op(function: Callable[..., Any]) -> Callable[..., Any]:
    """What was not read is unknown, which is different from absent."""
    return lambda op, *others: Unproved(op) if op.parsed() is None else function(op, *others)


def operand_at(op: Op, index: Number) -> Any:
    return Unproved(op) if op.parsed() is None else item(op.operand_list, index)


def _operand_count(op: Op) -> int | Unproved:
    return Unproved(op) if op.parsed() is None else len(op.operand_list)


def _uses_of_results(op: Op) -> int:
    results = op.results
    return (
        results[0].use_count if len(results) == 1 else sum(result.use_count for result in results)
    )


def _users(*values: Value) -> tuple[Op, ...]:
    """Each once, in the order of the text."""
    found = {user for value in values for user, _ in value.uses}
    is_implied = any(isinstance(value, ImpliedValue) for value in values)  # so all in one block
    return tuple(sorted(found, key=position if is_implied else nested_position))


def _but_last(values: tuple[Value, ...], count: int) -> tuple[Value, ...] | None:
    return values[: len(values) - count] if 0 <= count <= len(values) else None


def _operand_group(op: Op, index: Number) -> Any:
    """A range as MLIR's PDL takes it: a segment if the op has those, else all the rest."""
    if not isinstance(index, int):
        return UNPROVED
    if op.attribute(SEGMENTS) is None:
        return rest(op.operand_list, index)
    group = operands.segment(op, index)
    return None if group is None else tuple(group)


def _types_of(values: tuple[Value, ...]) -> tuple[Type | None, ...] | Unproved:
    untyped = next((value for value in values if value.type is None), None)
    return Unproved(untyped) if untyped else tuple(value.type for value in values)


def _with_result(old: Value, new: tuple[Value, ...]) -> tuple[Value, ...] | None:
    """The results of an op, with others in the place of one of them."""
    if old.definition is None:
        return None
    results = old.definition.results
    return *results[: old.index], *new, *results[old.index + 1 :]


def _first_results(ops: tuple[Op, ...]) -> tuple[Value, ...] | None:
    return tuple(op.results[0] for op in ops) if all(op.results for op in ops) else None


def if_unread(call: Call) -> str:
    return neg(READ(call.values[0]))


def _beyond(count_of: Relation) -> Callable[[Call], str]:
    return lambda call: neg(in_range(call.values[1], count_of(call.values[0])))


def _if_argument(call: Call) -> str:
    return neg(DEFINED(call.values[0]))


def about_any_op(op: Term, theory: Theory) -> Iterator[str]:
    own = theory.use(op).value
    yield both(le(0, OPERAND_COUNT_OF(own)), le(0, RESULT_COUNT_OF(own)))
    for part in NAME, OPERAND_COUNT, RESULT_COUNT, IS_READ:
        theory.use(make_term(part, op))  # so that an example has them


def _about_operand(operand: Term, theory: Theory) -> Iterator[str]:
    own = theory.use(operand)
    yield implies(own.known, TYPED(own.value))


def _about_result(result: Term, theory: Theory) -> Iterator[str]:
    own, op, index = map(theory.use, (result, *result.args))
    yield implies(
        own.known,
        eq(_DEFINER_OF(own.value), op.value),
        eq(_INDEX_OF_RESULT(own.value), index.value),
        DEFINED(own.value),
        implies(READ(op.value), TYPED(own.value)),
    )


def _about_definer(definer: Term, theory: Theory) -> Iterator[str]:
    op, value, index = map(
        theory.use, (definer, definer.args[0], make_term(RESULT_INDEX, *definer.args))
    )
    is_that_result = eq(RESULT_OF(op.value, index.value), value.value)
    yield implies(op.known, is_that_result, in_range(index.value, RESULT_COUNT_OF(op.value)))


def _about_result_index(index: Term, theory: Theory) -> Iterable[str]:
    theory.use(make_term(DEFINER, *index.args))
    return ()


def _about_tail(values: Term, theory: Theory) -> Iterator[str]:
    """The operands or the results from some index on."""
    use, (op, first) = theory.use, values.args
    single, _, counted = OPERAND_SIDE if values.builtin is OPERANDS else RESULT_SIDE
    own, count, start = use(values), use(make_term(counted, op)), use(first)
    is_asked = both(count.known, start.known, start.as_number.exact)
    yield implies(is_asked, eq(own.absent, neg(le(0, start.value, count.value))))
    length = use(make_term(COUNT, values))
    yield implies(own.known, eq(length.value, f"(- {count.value} {start.value})"))
    for at in range(USUAL_COUNT):
        by_index = use(make_term(single, op, make_term(ADD, first, at)))
        listed = use(make_term(AT, values, at, sort=VALUE))
        same = both(listed.known, eq(listed.value, by_index.value))
        yield implies(both(own.known, by_index.known), same)


def _about_op_uses(uses: Term, theory: Theory) -> Iterator[str]:
    own, op = theory.use(uses), uses.args[0]
    first = theory.use(make_term(USES, make_term(RESULT, op, 0)))
    results = RESULT_COUNT_OF(theory.use(op).value)
    yield le(0, own.value)
    yield implies(both(own.known, eq(results, 0)), eq(own.value, 0))
    yield implies(first.known, le(first.value, own.value))
    yield implies(both(first.known, eq(results, 1)), eq(first.value, own.value))


def _about_uses_shown(uses: Term, theory: Theory) -> Iterator[str]:
    """A value has at least as many uses as the pattern shows."""
    use = theory.use
    count, value = use(uses), use(uses.args[0])
    takes = {
        term: both(count.known, use(term).known, eq(use(term).value, value.value))
        for term in theory.calls_of(OPERAND)
        if term.args[1].constant
    }
    yield implies(either(*takes.values()), le(1, count.value))
    for a, b in combinations(takes, 2):
        is_one_use = both(*(eq(use(x).value, use(y).value) for x, y in zip(a.args, b.args)))
        yield implies(both(takes[a], takes[b], neg(is_one_use)), le(2, count.value))


IS_READ = Builtin(
    "is_read",
    [OP],
    BOOL,
    lambda op: op.parsed() is not None,
    reach=Reach.ARGUMENTS,
    model=exactly(lambda call: of_truth(READ(call.values[0]))),
)
NAME = Builtin(
    "name",
    [OP],
    STR,
    attrgetter("name"),
    reach=Reach.ARGUMENTS,
    model=uninterpreted(absent=never, is_complete=True),
    wording=Wording("name", noun="the name"),
)
OPERAND_COUNT = Builtin(
    "operand_count",
    [OP],
    INT,
    _operand_count,
    reach=Reach.ARGUMENTS,
    model=uninterpreted(value=OPERAND_COUNT_OF, absent=never, unproved=if_unread, is_complete=True),
    wording=Wording("operand_count", noun="the number of operands", distance=4),
)
OPERAND = Builtin(
    "operand",
    [OP, INT],
    VALUE,
    operand_at,
    reach=Reach.ARGUMENTS,
    model=uninterpreted(
        value=OPERAND_OF, absent=_beyond(OPERAND_COUNT_OF), unproved=if_unread, is_complete=True
    ),
    implies=_about_operand,
    wording=Wording("operand", noun="operand {}"),
)
OPERANDS = Builtin(
    "operands",
    [OP, INT],
    VALUES,
    of_read_op(lambda op, start: rest(op.operand_list, start)),
    reach=Reach.ARGUMENTS,
    model=uninterpreted(unproved=if_unread),
    implies=_about_tail,
)
OPERAND_GROUP = Builtin(
    "operand_group",
    [OP, INT],
    VALUES,
    of_read_op(_operand_group),
    reach=Reach.ARGUMENTS,
    model=uninterpreted(unproved=if_unread),
)
RESULT_COUNT = Builtin(
    "result_count",
    [OP],
    INT,
    lambda op: len(op.results),
    reach=Reach.ARGUMENTS,
    model=uninterpreted(value=RESULT_COUNT_OF, absent=never, is_complete=True),
    wording=Wording("result_count", noun="the number of results"),
)
RESULT = Builtin(
    "result",
    [OP, INT],
    VALUE,
    lambda op, index: item(op.results, index),
    reach=Reach.ARGUMENTS,
    model=uninterpreted(value=RESULT_OF, absent=_beyond(RESULT_COUNT_OF), is_complete=True),
    implies=_about_result,
    wording=Wording("result", noun="result {}"),
)
RESULTS = Builtin(
    "results",
    [OP, INT],
    VALUES,
    lambda op, start: rest(op.results, start),
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    implies=_about_tail,
)
FIRST_RESULTS = Builtin(
    "first_results",
    [OPS],
    VALUES,
    _first_results,
    reach=Reach.ARGUMENTS,
    model=PARTIAL,
    wording=Wording(is_conversion=True),
)
WITH_RESULT = Builtin(
    "with_result",
    [VALUE, VALUES],
    VALUES,
    _with_result,
    reach=Reach.DEFINER,
    model=PARTIAL,
    wording=UNSPELT,
)
DEFINER = Builtin(
    "definer",
    [VALUE],
    OP,
    attrgetter("definition"),
    reach=Reach.DEFINER,
    model=uninterpreted(value=_DEFINER_OF, absent=_if_argument, is_complete=True),
    implies=_about_definer,
)
VIEWED = Builtin("viewed", [VALUE], VALUE, effects.viewed, reach=Reach.FACTS, model=TOTAL)
RESULT_INDEX = Builtin(
    "result_index",
    [VALUE],
    INT,
    lambda value: value.index if value.definition else None,
    reach=Reach.ARGUMENTS,
    model=uninterpreted(value=_INDEX_OF_RESULT, absent=_if_argument, is_complete=True),
    implies=_about_result_index,
    wording=Wording("result_index", noun="the result number"),
)
TYPE_OF = Builtin(
    "type",
    [VALUE],
    TYPE,
    lambda value: value.type or Unproved(value),
    reach=Reach.TYPES,
    model=uninterpreted(
        absent=never, unproved=lambda call: neg(TYPED(call.values[0])), is_complete=True
    ),
    wording=Wording("type", noun="the type", distance=2),
)
TYPES_OF = Builtin(
    "types",
    [VALUES],
    TYPES,
    _types_of,
    reach=Reach.TYPES,
    model=uninterpreted(absent=never, unproved=perhaps_unproved),
    wording=Wording("types", noun="the types"),
)
USES = Builtin(
    "uses",
    [VALUE],
    INT,
    attrgetter("use_count"),
    reach=Reach.USERS,
    model=TOTAL,
    implies=not_negative,
    wording=Wording("uses", noun="the number of uses"),
    relates=_about_uses_shown,
)
OP_USES = Builtin(
    "op_uses",
    [OP],
    INT,
    _uses_of_results,
    reach=Reach.USERS,
    model=TOTAL,
    implies=_about_op_uses,
    wording=Wording("uses", noun="the number of uses"),
)
USERS = Builtin(
    "users",
    [VALUE],
    OPS,
    _users,
    reach=Reach.USERS,
    model=TOTAL,
    wording=Wording("users", noun="the users"),
)
OP_USERS = Builtin(
    "op_users",
    [OP],
    OPS,
    lambda op: _users(*op.results),
    reach=Reach.USERS,
    model=TOTAL,
    wording=USERS.wording,
)
BUT_LAST = Builtin(
    "but_last",
    [VALUES, INT],
    VALUES,
    for_exact_numbers(_but_last),
    reach=Reach.ARGUMENTS,
    wording=UNSPELT,
)


class Side(NamedTuple):
    """The built-ins for an op's operands, or those for its results."""

    one: Builtin
    rest: Builtin
    length: Builtin


OPERAND_SIDE = Side(OPERAND, OPERANDS, OPERAND_COUNT)
RESULT_SIDE = Side(RESULT, RESULTS, RESULT_COUNT)
