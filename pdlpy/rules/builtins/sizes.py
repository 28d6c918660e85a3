"""The sizes of values, with what the IR proves of the dynamic ones."""

from collections.abc import Iterator
from typing import Any

from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.analysis.sizes.intervals import LARGEST, Number
from pdlpy.ir.nodes import Op, Value
from pdlpy.rules.builtins.ops import OPERAND, OPERAND_OF, TYPE_OF, operand_at
from pdlpy.rules.builtins.types import DIM, RANK
from pdlpy.rules.model import Builtin, Calling, Reach, Term, Theory, Unproved, Wording
from pdlpy.rules.solver import numbers
from pdlpy.rules.solver.formulas import Relation, both, either, eq, implies, in_range, ite, le
from pdlpy.rules.solver.models import Call, perhaps_unproved, uninterpreted
from pdlpy.rules.sorts import INT, OP, VALUE
from pdlpy.rules.terms import make_term

# Whether an op has a meaning that ties the sizes of its operands together.
TIES_SIZES = Relation("ties_sizes", 1, "Bool")
# Whether it holds two dimensions of its layout as one, as a grouped convolution may.
REGROUPED = Relation("regrouped", 1, "Bool")
_REGROUPED_SIZE = Relation("regrouped_size", 3)
_SIZE_OF_VALUE, _TIED_SIZE = Relation("value_size", 2), Relation("tied_size", 3)


def written_size(value: Value, dim: Number) -> Any:
    """The size in the type, or `...` where that is `?`."""
    type_ = value.type
    if type_ is None or not isinstance(dim, int):
        return Unproved(None if type_ else value)
    shape = type_.shape
    if shape is None or not 0 <= dim < len(shape):
        return None
    return ... if shape[dim] is None else shape[dim]


def _size(facts: SizeFacts, value: Value, dim: int) -> Any:
    written = written_size(value, dim)
    return facts.size(value, dim) if written is ... else written


def _operand_size(facts: SizeFacts, op: Op, index: int, dim: int) -> Any:
    value = operand_at(op, index)
    written = written_size(value, dim) if isinstance(value, Value) else value
    return facts.operand_size(op, index, dim) if written is ... else written


def _number_of_value(call: Call) -> numbers.Interval:
    return numbers.size(_SIZE_OF_VALUE(*call.values))


def _number_of_operand(call: Call) -> numbers.Interval:
    return numbers.size(_identity_of_operand(*call.values))


def number_in_layout(call: Call) -> numbers.Interval:
    own = _REGROUPED_SIZE(*call.values)
    return numbers.size(ite(REGROUPED(call.values[0]), own, _identity_of_operand(*call.values)))


def _identity_of_operand(op: str, index: str, dim: str) -> str:
    of_value = _SIZE_OF_VALUE(OPERAND_OF(op, index), dim)
    return ite(TIES_SIZES(op), _TIED_SIZE(op, index, dim), of_value)


def sized_value(size: Term) -> Term:
    """The value that a call of `size` or `operand_size` is about."""
    return make_term(OPERAND, *size.args[:2]) if size.builtin is OPERAND_SIZE else size.args[0]


def _about_size(size: Term, theory: Theory) -> Iterator[str]:
    use, dim, type_ = theory.use, size.args[-1], make_term(TYPE_OF, sized_value(size))
    own, rank, written = use(size), use(make_term(RANK, type_)), use(make_term(DIM, type_, dim))
    number = own.as_number
    yield le(0, number.low, number.high)
    yield either(le(number.high, LARGEST), number.exact)
    yield implies(written.known, number.exact, eq(number.low, written.value))
    if dim.constant and dim.value is not None:
        inside = both(rank.known, in_range(use(dim).value, rank.value))
        yield both(eq(own.known, inside), eq(own.unproved, rank.unproved))


SIZE = Builtin(
    "size",
    [VALUE, INT],
    INT,
    _size,
    reach=Reach.FACTS,
    model=uninterpreted(number=_number_of_value, unproved=perhaps_unproved, is_complete=True),
    implies=_about_size,
    wording=Wording("size", noun="dimension {}"),
    calling=Calling.WITH_FACTS,
)
OPERAND_SIZE = Builtin(
    "operand_size",
    [OP, INT, INT],
    INT,
    _operand_size,
    reach=Reach.FACTS,
    model=uninterpreted(number=_number_of_operand, unproved=perhaps_unproved, is_complete=True),
    implies=_about_size,
    calling=Calling.WITH_FACTS,
)
