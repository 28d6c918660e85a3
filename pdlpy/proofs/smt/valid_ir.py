"""What holds of the ops of a query because they pass MLIR's verifier.

Rules in different formats take different things for granted. PDL spells out each op's results and
their types, where a pattern leaves them unsaid, so comparing the two needs these.
"""

from collections.abc import Iterator

from pdlpy.dialects.signature import Signature
from pdlpy.dialects.type_equations import TypeEquation, ValueSlot, count_bounds, type_equations
from pdlpy.dialects.type_rules import EachOf, Fixed, SameAs, TypeOfAttribute
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_type
from pdlpy.proofs.smt.query import Query
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings.functions import operand_type
from pdlpy.rules.meanings.table import MEANINGS
from pdlpy.rules.model import Builtin, Term
from pdlpy.rules.pattern_graph import name_test
from pdlpy.rules.solver.formulas import both, eq, implies, le
from pdlpy.rules.terms import literal, make_term


def assume_valid_ir(query: Query) -> None:
    for test in query.calls_of(fn.SAME):
        asked, wanted = test.args
        if named := name_test(test):
            op, name = named
            definition = query.definition(name)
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


def type_at(op: Term, slot: ValueSlot) -> Term:
    part = fn.OPERAND if slot.side == "operand" else fn.RESULT
    return make_term(fn.TYPE_OF, make_term(part, op, slot.position))


def equal_type(op: Term, equation: TypeEquation) -> Term | None:
    """The term for the type that the equation gives its slot, if it names a whole type."""
    match equation.rule:
        case SameAs() if equation.source:
            return type_at(op, equation.source)
        case Fixed(text):
            return literal(parse_type(text))
        case TypeOfAttribute(key):
            return make_term(fn.ATTR_TYPE, make_term(fn.ATTR_OF, op, key))
    return None


def of_signature(query: Query, op: Term, signature: Signature) -> Iterator[str]:
    """Formulas that hold of every op with this signature."""
    sides = (signature.operands, fn.OPERAND_COUNT), (signature.results, fn.RESULT_COUNT)
    for groups, counted in sides:
        count = query.use(make_term(counted, op)).value
        least, most = count_bounds(groups)
        yield le(least, count)
        if most is not None:
            yield le(count, most)
    equations = type_equations(signature)
    for equation in equations:
        if implied := equal_type(op, equation):
            # An attribute can have a type that its text does not show.
            is_shown = _holds(query, fn.PRESENT, implied)
            yield implies(is_shown, _holds(query, fn.SAME, type_at(op, equation.slot), implied))
    if len(signature.results) == 1 and isinstance(rule := signature.results[0].type, EachOf):
        destinations = [equation.slot for equation in equations if equation.group == rule.group]
        if len(destinations) == 1:
            yield from _of_destination(query, op, type_at(op, destinations[0]), rule.only_tensors)
        elif rule.group == signature.operands[-1].name and not rule.only_tensors:
            yield from _of_last_destination(query, op)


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
