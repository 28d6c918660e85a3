"""What built-ins give for symbolic arguments. On known ones, the matcher's own functions run.

A built-in needs no entry here. Without one, a condition that calls it on a symbolic value is taken
both ways, which is sound but cannot help a proof. A test holds those on numbers to the matcher.
"""

import operator
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any

import z3
from attrs import define

from pdlpy.ir.attributes import Attribute, string_of
from pdlpy.proofs.verify import integers, lanes, numbers
from pdlpy.proofs.verify.cases import Cases, Guarded, Symbolic, always, truth
from pdlpy.proofs.verify.integers import SymbolicInt, lifted
from pdlpy.proofs.verify.semantics.formulas import all_of
from pdlpy.proofs.verify.semantics.scalars import Formula, NotModelledError
from pdlpy.proofs.verify.symbolic_ir import SymbolicOp, SymbolicValue
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Builtin


class AnotherName(Symbolic):
    """An op's name, of which we know only that the rule does not mention it."""


@define(eq=False, repr=False)
class AttributesOf(Symbolic):
    """`attrs(op)`."""

    op: SymbolicOp


def _at(items: Sequence[SymbolicValue], index: object) -> SymbolicValue | None:
    return fn.AT.evaluate(tuple(items), _known_index(index))  # type: ignore[no-any-return]


def _from(items: Sequence[SymbolicValue], start: object) -> tuple[SymbolicValue, ...] | None:
    index = _known_index(start)
    return tuple(items[index:]) if 0 <= index <= len(items) else None


def _known_index(index: object) -> int:
    if not isinstance(index, int):
        raise NotModelledError("an index that depends on a constant is not modelled")
    return index


def attribute_cases(op: SymbolicOp, key: str) -> Cases:
    semantics = op.modelled()
    if key == semantics.constant_key:
        return always(op.constant)
    if key not in semantics.options:
        raise NotModelledError(f"the attribute {key} of {op.name} is not modelled")
    return [Guarded(*alternative) for alternative in op.alternatives(key)]


def _word(op: SymbolicOp, key: str) -> Cases:
    kind = op.definition.kind_of(key)
    return [
        Guarded(
            when,
            (kind.word_for(attribute) or string_of(attribute))
            if isinstance(attribute, Attribute)
            else None,
        )
        for when, attribute in attribute_cases(op, key)
    ]


def _with_result(old: SymbolicValue, new: tuple[SymbolicValue, ...]) -> Cases:
    op, index = old.itself.definer, old.itself.index
    return always(op and op.modelled() and (*op.results[:index], *new, *op.results[index + 1 :]))


def _part(find: Callable[..., object]) -> Callable[..., Cases]:
    def on_unknowns(op: SymbolicOp, *others: object) -> Cases:
        op.modelled()
        return always(find(op, *others))

    return on_unknowns


def _on_integers(operation: Callable[..., Any]) -> Callable[..., Cases]:
    def on_unknowns(*values: Any) -> Cases:
        result = operation(*map(lifted, values))
        if isinstance(result, list):
            return result
        return always(result) if isinstance(result, SymbolicInt) else truth(result)

    return on_unknowns


def _rounding(operation: Callable[..., Formula]) -> Callable[..., Cases]:
    return partial(numbers.compute, lambda *values: operation(z3.RNE(), *values))


ON_UNKNOWNS: dict[Builtin, Callable[..., Cases]] = {
    # Ops and values.
    fn.IS_READ: lambda op: always(True),
    fn.NAME: lambda op: always(op.name or AnotherName()),
    fn.OPERAND_COUNT: _part(lambda op: len(op.operands)),
    fn.RESULT_COUNT: _part(lambda op: len(op.results)),
    fn.REGION_COUNT: _part(lambda op: 0),
    fn.OPERAND: _part(lambda op, index: _at(op.operands, index)),
    fn.RESULT: _part(lambda op, index: _at(op.results, index)),
    fn.OPERANDS: _part(lambda op, start: _from(op.operands, start)),
    fn.OPERAND_GROUP: _part(lambda op, start: _from(op.operands, start)),
    fn.RESULTS: _part(lambda op, start: _from(op.results, start)),
    fn.FIRST_RESULTS: lambda ops: always(tuple(op.modelled() and op.results[0] for op in ops)),
    fn.WITH_RESULT: _with_result,
    fn.TYPE_OF: lambda value: always(value.type),
    fn.TYPES_OF: lambda values: always(tuple(value.type for value in values)),
    fn.ATTR_OF: attribute_cases,
    fn.WORD: _word,
    fn.ATTRS: _part(AttributesOf),
    # Numbers and constants.
    fn.ADD: _on_integers(integers.add),
    fn.SUB: _on_integers(integers.subtract),
    fn.MUL: _on_integers(integers.multiply),
    fn.DIV: _on_integers(integers.divide),
    fn.MOD: _on_integers(integers.remainder),
    fn.MIN: _on_integers(integers.smaller),
    fn.MAX: _on_integers(integers.larger),
    fn.EQ: _on_integers(integers.equal),
    fn.LT: _on_integers(integers.less),
    fn.LE: _on_integers(integers.at_most),
    fn.BIT_AND: _on_integers(partial(integers.bitwise, operator.and_)),
    fn.BIT_OR: _on_integers(partial(integers.bitwise, operator.or_)),
    fn.BIT_XOR: _on_integers(partial(integers.bitwise, operator.xor)),
    fn.SHIFT_LEFT: _on_integers(integers.shift_left),
    fn.SHIFT_RIGHT: _on_integers(integers.shift_right),
    fn.SUM: lambda items: always(reduce(integers.add, map(lifted, items))),
    fn.PRODUCT: lambda items: always(reduce(integers.multiply, map(lifted, items))),
    fn.EXACT: lambda number: always(True),
    **{builtin: partial(numbers.wrapped, builtin) for builtin in (fn.WRAP, fn.SIGNED, fn.UNSIGNED)},
    fn.INT_OF: partial(numbers.plain_number, may_be_a_float=False),
    fn.WHOLE: numbers.as_integer,
    fn.ARE_INTEGERS: lambda *values: truth(all_of(*map(numbers.holds_an_integer, values))),
    fn.FLOAT_OF: partial(numbers.plain_number, may_be_a_float=True),
    fn.AS_FLOAT: always,
    fn.AS_ATTR: numbers.as_attribute,
    fn.MLIR: numbers.filled_in,
    fn.ATTR_TYPE: lambda attribute: always(numbers.type_of(attribute)),
    fn.STRING_OF: lambda attribute: always(None),
    fn.AS_TYPE: lambda attribute: always(None),
    fn.IS_NUMBER: numbers.equals_number,
    fn.FLOAT_LT: lambda first, second: truth(numbers.ordered(first, second, or_equal=False)),
    fn.FLOAT_LE: lambda first, second: truth(numbers.ordered(first, second, or_equal=True)),
    fn.FLOAT_ADD: _rounding(z3.fpAdd),
    fn.FLOAT_SUB: _rounding(z3.fpSub),
    fn.FLOAT_MUL: _rounding(numbers.float_product),
    fn.FLOAT_DIV: _rounding(z3.fpDiv),
    fn.FLOAT_MOD: partial(numbers.compute, numbers.float_remainder),
    fn.SQRT: _rounding(z3.fpSqrt),
    fn.FLOAT_NEG: partial(numbers.compute, z3.fpNeg),
    fn.FLOAT_ABS: partial(numbers.compute, z3.fpAbs),
    fn.FLOAT_MIN: partial(numbers.compute, partial(numbers.extreme, True)),
    fn.FLOAT_MAX: partial(numbers.compute, partial(numbers.extreme, False)),
    fn.ROUND: numbers.rounded,
    fn.TO_SIGNED: partial(numbers.whole_part, True),
    fn.TO_UNSIGNED: partial(numbers.whole_part, False),
    fn.BITCAST: numbers.bitcast,
    # The elements of constants.
    fn.SIDE_BY_SIDE: lanes.side_by_side,
    fn.FROM_ELEMENTS: lanes.from_elements,
    fn.ALL_TRUE: lanes.all_true,
}
