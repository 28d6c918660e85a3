"""Lifts an op with a value for one element, from `verify/semantics`, to whole tensors."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.verify import Candidate
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.types import Type
from pdlpy.proofs.verify.semantics.records import Semantics
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.semantics.table import semantics_of
from pdlpy.proofs.verify.tensors.integers import Num, Truth, eq, every, is_in, ite, same, some
from pdlpy.proofs.verify.tensors.meanings.moves import stretched
from pdlpy.proofs.verify.tensors.tensor import DTYPES, Element, Function, Index, Tensor, code_of
from pdlpy.proofs.verify.tensors.view import View

_I1, _I8, _I32 = map(parse_type, ["i1", "i8", "i32"])


def elementwise(op: View) -> Tensor:
    semantics, rule, signature = (
        semantics_of(op.definition),
        op.definition.value,
        op.definition.signature,
    )
    assert semantics and rule and signature
    if semantics.constant_key:
        value = op.value(semantics.constant_key)
        return op.gives(value.sizes, value.dtype, value.at, value.container)
    count = sum(group.least for group in signature.operands)
    if not count or len(signature.results) != 1 or rule.detail == "bitcast_convert":
        raise NotModelledError(f"{op.name} is not modelled beside ops that move elements")
    broadcasts = semantics.broadcasts
    # One number can stand for a select's condition, and for the bounds of a clamp.
    may_be_one = (
        ()
        if broadcasts
        else {"select": (0,), "clamp": (0, 2)}.get(rule.detail or rule.function, ())
    )
    main = 1 if may_be_one else 0
    container = op.container(main)
    like, operands = op.operand(main, op.wanted_rank, container=container), []
    sizes = like.sizes
    for at in range(count):
        if at in semantics.single_operands:
            operands.append(op.operand(at, 1))
            op.require(eq(operands[at].sizes[0], 1))
            continue
        rank = op.rank_among(at, sorted({like.rank, 0})) if at in may_be_one else like.rank
        operands.append(one := op.operand(at, rank, container=op.container(at)))
        if broadcasts:
            op.require(
                every(some([eq(a, b), eq(a, 1), eq(b, 1)]) for a, b in zip(sizes, one.sizes))
            )
            sizes = [ite(eq(a, 1), b, a) for a, b in zip(sizes, one.sizes)]
        elif rank:
            op.require(same(sizes, one.sizes))
    dtypes = tuple(one.dtype for one in operands)
    function = Function(op.name, op.definition, op.options(), dtypes, _result(op, dtypes))

    def element(number: int, index: Index) -> Element:
        one = operands[number]
        if number in semantics.single_operands or not one.rank:
            return one.at([0] * one.rank)
        return stretched(one, index) if broadcasts else one.at(index)

    def at_(index: Index) -> Element:
        return op.elements.apply(function, [element(number, index) for number in range(count)])

    return op.gives(sizes, function.result, at_, container)


def _result(op: View, dtypes: Sequence[Num]) -> Num:
    if op.declared and all(isinstance(dtype, int) for dtype in (*dtypes, op.declared.dtype)):
        return op.declared.dtype
    typings = _typings(op.definition, len(dtypes), len(DTYPES))
    if not typings:
        raise NotModelledError(f"{op.name} is not modelled beside ops that move elements")
    usual: Num = dtypes[-1]
    for results, takers in typings.items():
        if len(results) == 1 and results[0] != takers[0][-1]:
            usual = ite(_is_among(dtypes, takers), results[0], usual)
    result = op.result_dtype(usual)
    fits = (every([_is_among(dtypes, of), is_in(result, gives)]) for gives, of in typings.items())
    op.require(some(fits))
    return result


def _is_among(dtypes: Sequence[Num], options: Sequence[Sequence[int]]) -> Truth:
    return some(same(dtypes, option) for option in options)


@cache
def _typings(
    definition: OpDefinition, count: int, known: int
) -> dict[tuple[int, ...], list[tuple[int, ...]]]:
    """For each set of dtypes that the result can have, those of the operands that allow it."""
    semantics = semantics_of(definition)
    assert isinstance(semantics, Semantics)
    attributes = {key: options[0] for key, options in semantics.options.items() if options[0]}
    found = defaultdict(list)
    for dtype in DTYPES[:known]:
        alike = [dtype] * count
        results = DTYPES[:known] if count == 1 else dict.fromkeys([dtype, _I1, _I32])
        for operands in dict.fromkeys([(*alike,), (_I1, *alike[1:]), (*alike[1:], _I8)]):
            op = Candidate(
                definition, [Type.shaped("tensor", [1], one) for one in operands], attributes
            )
            fitting = [one for one in results if not op.fault([Type.shaped("tensor", [1], one)])]
            if fitting and (count > 1 or operands == (dtype,)):
                found[tuple(map(code_of, fitting))].append(tuple(map(code_of, operands)))
    return found
