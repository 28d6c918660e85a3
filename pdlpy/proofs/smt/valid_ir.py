"""What holds of the ops of a query because they pass MLIR's verifier.

Rules in different formats take different things for granted. PDL spells out each op's results and
their types, where a pattern leaves them unsaid, so comparing the two needs these.
"""

from collections.abc import Iterator

from pdlpy.dialects.signature import Group, Signature
from pdlpy.dialects.type_rules import EachOf, Fixed, SameAs, TypeOfAttribute
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_type
from pdlpy.proofs.smt.query import Query
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings import MEANINGS
from pdlpy.rules.meanings.functions import operand_type
from pdlpy.rules.model import Builtin, Term
from pdlpy.rules.solver.formulas import both, eq, implies, le
from pdlpy.rules.terms import make_term


def assume_valid_ir(query: Query) -> None:
    for test in query.calls_of(fn.SAME):
        asked, wanted = test.args
        if asked.builtin is fn.NAME and isinstance(wanted.value, str):
            definition, op = query.definition(wanted.value), asked.args[0]
            if definition.is_exact and definition.signature:
                is_one = both(query.use(test).true, _holds(query, fn.IS_READ, op))
                query.require(implies(is_one, *of_signature(query, op, definition.signature)))
        elif isinstance(wanted.value, Attribute) and not asked.constant:
            for formula in _of_number(query, test, wanted.value):
                query.require(formula)
    for meaning in MEANINGS:
        if meaning.functions.has_results and meaning.operand_names:
            for form in query.calls_of(meaning.form):
                last = operand_type(form.args[0], len(meaning.operand_names) - 1)
                tied = _of_destination(query, form.args[0], last, only_tensors=True)
                query.require(implies(query.use(form).known, *tied))


def _holds(query: Query, builtin: Builtin, *arguments: object) -> str:
    return query.use(make_term(builtin, *arguments)).true


def of_signature(query: Query, op: Term, signature: Signature) -> Iterator[str]:
    sides = (
        (signature.operands, fn.OPERAND, fn.OPERAND_COUNT),
        (signature.results, fn.RESULT, fn.RESULT_COUNT),
    )
    types: dict[str, Term] = {}
    for groups, part, counted in sides:
        count = query.use(make_term(counted, op)).value
        yield le(sum(group.least for group in groups), count)
        if all(group.most is not None for group in groups):
            yield le(count, sum(group.most or 0 for group in groups))
        for index, group in enumerate(groups):
            if not group.least == group.most == 1:
                break
            types[group.name] = make_term(fn.TYPE_OF, make_term(part, op, index))
    for group in signature.groups:
        if group.name in types and (implied := _implied_type(op, group, types)):
            # An attribute can have a type that its text does not show.
            is_shown = _holds(query, fn.PRESENT, implied)
            yield implies(is_shown, _holds(query, fn.SAME, types[group.name], implied))
    if len(signature.results) == 1 and isinstance(rule := signature.results[0].type, EachOf):
        if rule.group in types:
            yield from _of_destination(query, op, types[rule.group], rule.only_tensors)
        elif rule.group == signature.operands[-1].name and not rule.only_tensors:
            yield from _of_last_destination(query, op)


def _implied_type(op: Term, group: Group, types: dict[str, Term]) -> object:
    match group.type:
        case SameAs(other):
            return types.get(other)
        case Fixed(text):
            return parse_type(text)
        case TypeOfAttribute(key):
            return make_term(fn.ATTR_TYPE, make_term(fn.ATTR_OF, op, key))
    return None


def _of_destination(query: Query, op: Term, written: Term, only_tensors: bool) -> Iterator[str]:
    """An op that writes into one tensor has one result, of its type. With a buffer it has none."""
    results = query.use(make_term(fn.RESULT_COUNT, op)).value
    has_result = _holds(query, fn.SAME, make_term(fn.TYPE_OF, make_term(fn.RESULT, op, 0)), written)
    is_tensor = _holds(query, fn.SAME, make_term(fn.CONTAINER, written), "tensor")
    if only_tensors:
        yield implies(is_tensor, eq(results, 1), has_result)
        yield implies(le(1, results), is_tensor)
    else:
        yield both(eq(results, 1), has_result)


def _of_last_destination(query: Query, op: Term) -> Iterator[str]:
    """Its last operands are its destinations, and it has a result for each."""
    has_one = _holds(query, fn.EQ, make_term(fn.RESULT_COUNT, op), 1)
    result = make_term(fn.TYPE_OF, make_term(fn.RESULT, op, 0))
    for operand in query.calls_of(fn.OPERAND):
        if operand.args[0] is op:
            is_last = _holds(
                query, fn.EQ, make_term(fn.OPERAND_COUNT, op), make_term(fn.ADD, operand.args[1], 1)
            )
            is_tied = _holds(query, fn.SAME, result, make_term(fn.TYPE_OF, operand))
            yield implies(both(has_one, is_last, query.use(operand).known), is_tied)


def _of_number(query: Query, is_same: Term, number: Attribute) -> Iterator[str]:
    """A number is no more than its value and its type."""
    if number.kind in ("integer", "float") and number.type and number.value == number.value:
        asked = is_same.args[0]
        has_value = _holds(query, fn.IS_NUMBER, asked, number.value)
        has_type = _holds(query, fn.SAME, make_term(fn.ATTR_TYPE, asked), number.type)
        yield implies(has_value, _holds(query, fn.PRESENT, make_term(fn.ATTR_TYPE, asked)))
        yield implies(both(has_value, has_type), query.use(is_same).true)
