"""Whether a rewrite of ops that broadcast keeps the shapes of their results.

A proof follows one element, which says nothing of how many there are. `xor(xor(x, y), y)` has the
elements of `x`. But if `x` is a `tensor<?xi32>` of one element and `y` has four, it has four.
"""

from collections.abc import Iterator, Sequence

from pdlpy.ir.types import Type
from pdlpy.proofs.verify.evaluation import Evaluation
from pdlpy.proofs.verify.symbolic_ir import SymbolicValue
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.sizes import sized_value
from pdlpy.rules.model import Term
from pdlpy.rules.terms import make_term

MAY_CHANGE_A_SHAPE = (
    "its ops broadcast, so a size that is `?` can change when an operand is left out or added;"
    " ask for a static shape, as `where present(elements(r))` does"
)


def keeps_shape(old: SymbolicValue, new: SymbolicValue, static: set[SymbolicValue]) -> bool:
    """The two have one type, so only a size that it leaves open can differ."""
    before, after = set(_sources(old)), set(_sources(new))
    if before == after:
        return True
    is_known = all(_is_static(source, static) for source in before | after)
    return is_known or _is_static(old, static) or _is_static(new, static)


def _sources(value: SymbolicValue) -> Iterator[SymbolicValue]:
    """The values whose shapes broadcast to this one's."""
    op = value.itself.definer
    if op is None or op.semantics is None or not op.operands:
        yield value.itself
        return
    for at, operand in enumerate(op.operands):
        if at not in op.semantics.single_operands:
            yield from _sources(operand)


def _is_static(value: SymbolicValue, static: set[SymbolicValue]) -> bool:
    op = value.itself.definer
    return value.itself in static or bool(op and op.constant)


def static_values(tests: Sequence[Term], evaluation: Evaluation) -> set[SymbolicValue]:
    """Those that have a static shape wherever all the tests hold."""
    types = set(_static_types(tests))
    ties = [test.args for test in tests if test.builtin is fn.SAME]
    for _ in ties:
        types.update(type_ for tie in ties if not types.isdisjoint(tie) for type_ in tie)
    values = (type_.args[0] for type_ in types if type_.builtin is fn.TYPE_OF)
    found = (case.value for value in values for case in evaluation.cases(value))
    return {value.itself for value in found if isinstance(value, SymbolicValue)}


def _static_types(tests: Sequence[Term]) -> Iterator[Term]:
    ranks: dict[Term, int] = {}
    written: set[tuple[Term, object]] = set()
    for test in tests:
        if test.builtin not in (fn.PRESENT, fn.EQ, fn.LE, fn.LT, fn.SAME):
            continue
        asked, other = test.args[0], test.args[-1]
        yield from (side.args[0] for side in test.args if side.builtin is fn.ELEMENTS)
        if isinstance(other.value, Type) and other.value.shape is not None:
            yield from [asked] if None not in other.value.shape else []
        elif asked.builtin is fn.RANK and test.builtin is fn.EQ and other.constant:
            ranks[asked.args[0]] = other.value
        elif asked.builtin is fn.DIM:
            written.add((asked.args[0], asked.args[1].value))
        elif asked.builtin in fn.SIZES and test.builtin is fn.EQ and other.constant:
            written.add((make_term(fn.TYPE_OF, sized_value(asked)), asked.args[-1].value))
    for type_, rank in ranks.items():
        if all((type_, dim) in written for dim in range(rank)):
            yield type_
