"""Hides multipliers, dividers and converters from z3, which takes for ever to compare two.

Each becomes a function of which z3 knows only a few laws, and that equal arguments give equal
results. That allows more than the real op does, so what is impossible then is impossible.
"""

import operator
import re
from collections.abc import Callable, Iterator, Sequence

import z3

from pdlpy.proofs.verify.semantics.formulas import all_of
from pdlpy.proofs.verify.semantics.scalars import Formula

_DIVISIONS = {z3.Z3_OP_BUDIV, z3.Z3_OP_BUREM, z3.Z3_OP_BSDIV, z3.Z3_OP_BSREM}
_PRODUCTS = {z3.Z3_OP_BMUL, z3.Z3_OP_BUMUL_NO_OVFL, z3.Z3_OP_BSMUL_NO_OVFL, z3.Z3_OP_BSMUL_NO_UDFL}
_COMMUTING = {*_PRODUCTS, z3.Z3_OP_FPA_ADD, z3.Z3_OP_FPA_MUL}
_OF_FLOATS = {z3.Z3_OP_FPA_ADD, z3.Z3_OP_FPA_SUB, z3.Z3_OP_FPA_MUL, z3.Z3_OP_FPA_DIV}
_OF_FLOATS |= {z3.Z3_OP_FPA_FMA, z3.Z3_OP_FPA_SQRT, z3.Z3_OP_FPA_TO_SBV, z3.Z3_OP_FPA_TO_UBV}
_TO_FLOAT = {z3.Z3_OP_FPA_TO_FP, z3.Z3_OP_FPA_TO_FP_UNSIGNED}
_ORDERS = {z3.Z3_OP_FPA_LT: z3.ULT, z3.Z3_OP_FPA_LE: z3.ULE, z3.Z3_OP_FPA_EQ: operator.eq}
_TESTS = {*_ORDERS, z3.Z3_OP_EQ, z3.Z3_OP_FPA_IS_NAN}
_HARD_KINDS = _DIVISIONS | _PRODUCTS | _OF_FLOATS | _TO_FLOAT
_ARITHMETIC = re.compile(r"mul|div|rem|sqrt|fp\.(add|sub|fma)")
_CONVERSION = re.compile(r"fp\.to_[su]bv|to_fp")
_EASY_WIDTH = 8


def parts_of(
    formula: Formula, is_wanted: Callable[[int], bool] = lambda kind: True
) -> Iterator[Formula]:
    """Each part of a wanted kind once, after its own parts."""
    context = formula.ctx_ref()  # z3's Python objects are slow, so the walk does without them
    seen: set[int] = set()
    pending = [(formula.ast, False)]
    while pending:
        part, is_ready = pending.pop()
        if is_ready:
            if is_wanted(z3.Z3_get_decl_kind(context, z3.Z3_get_app_decl(context, part))):
                yield z3.z3._to_expr_ref(part, formula.ctx)  # noqa: SLF001
        elif part.value not in seen:
            seen.add(part.value)
            pending.append((part, True))
            count = z3.Z3_get_app_num_args(context, part)
            pending += [(z3.Z3_get_app_arg(context, part, at), False) for at in range(count)]


def _hard_parts(formula: Formula) -> list[Formula]:
    return list(filter(_is_hard, parts_of(formula, _HARD_KINDS.__contains__)))


def hard_words(text: str) -> tuple[bool, bool]:
    """Whether a formula may have hard arithmetic, and conversions. A walk takes far longer."""
    return bool(_ARITHMETIC.search(text)), bool(_CONVERSION.search(text))


def abstracted(formula: Formula) -> Formula | None:
    """None if it has nothing to hide."""
    hard = _hard_parts(formula)
    if not hard:
        return None
    whole = z3.And(formula, *laws(hard))
    hard = _hard_parts(whole)
    widest = max((part.size() for part in hard if _kind(part) in _DIVISIONS), default=0)
    stand_ins: list[tuple[Formula, Formula]] = []
    functions = _Functions(widest)
    for part in hard:
        arguments = [z3.substitute(child, *stand_ins) for child in part.children()]
        stand_ins.append((part, functions.stand_in(part, arguments)))
    coarse = all_of(z3.substitute(whole, *stand_ins), *functions.facts)
    return by_ranks(coarse) if any(map(_is_from_integer, hard)) else coarse


def by_ranks(formula: Formula) -> Formula:
    """Compares floats by their places among those in the formula, which takes only a few bits."""
    tests = [
        (part, part.children())
        for part in parts_of(formula, _TESTS.__contains__)
        if z3.is_fp(part.arg(0))
    ]
    floats = {operand.get_id() for _, operands in tests for operand in operands}
    # Rank 0 is a NaN's.
    ranks = {
        compared: z3.BitVec(f"rank {at}", len(floats).bit_length())
        for at, compared in enumerate(floats)
    }
    are_numbers = {compared: rank != 0 for compared, rank in ranks.items()}
    stand_ins = []
    for part, operands in tests:
        kind, ids = _kind(part), [operand.get_id() for operand in operands]
        first, last = ranks[ids[0]], ranks[ids[-1]]
        if kind == z3.Z3_OP_FPA_IS_NAN:
            stand_ins.append((part, first == 0))
        elif kind == z3.Z3_OP_EQ:  # zeros of both signs share a rank, and are not the same
            stand_ins.append((part, all_of(first == last, z3.FreshBool("same"))))
        else:
            in_order = _ORDERS[kind](first, last)
            stand_ins.append((part, all_of(*map(are_numbers.__getitem__, ids), in_order)))
    return z3.substitute(formula, *stand_ins)


def _kind(part: Formula) -> int:
    return int(part.decl().kind())


def _is_hard(part: Formula) -> bool:
    kind = _kind(part)
    if kind not in _PRODUCTS and kind not in _DIVISIONS:
        return kind in _OF_FLOATS or _is_from_integer(part)
    return bool(part.arg(0).size() > _EASY_WIDTH)


class _Functions:
    """An unknown for each call, which z3 copes with far better than with an unknown function."""

    def __init__(self, widest: int) -> None:
        self.facts: list[Formula] = []
        self._widest = widest  # of the divisions
        self._calls: dict[tuple[object, ...], list[tuple[Sequence[Formula], Formula]]] = {}

    def stand_in(self, part: Formula, arguments: Sequence[Formula]) -> Formula:
        kind = _kind(part)
        if kind not in (z3.Z3_OP_BUDIV, z3.Z3_OP_BUREM):
            return self._call(kind, part.sort(), arguments)
        # One function for all widths, since leading zeros make no difference.
        wide = [z3.ZeroExt(self._widest - part.size(), argument) for argument in arguments]
        return z3.Extract(part.size() - 1, 0, self._call(kind, z3.BitVecSort(self._widest), wide))

    def _call(self, kind: int, sort: Formula, arguments: Sequence[Formula]) -> Formula:
        result = z3.FreshConst(sort, "some")
        calls = self._calls.setdefault(
            (kind, sort, *(argument.sort() for argument in arguments)), []
        )
        for others, other_result in calls:
            orders = [others, [*others[:-2], *others[:-3:-1]]] if kind in _COMMUTING else [others]
            for order in orders:
                are_equal = all_of(*(a == b for a, b in zip(arguments, order) if not a.eq(b)))
                self.facts.append(z3.Implies(are_equal, result == other_result))
        calls.append((arguments, result))
        return result


def laws(parts: Sequence[Formula]) -> Iterator[Formula]:
    """Truths about these parts. A test proves each at a narrow width."""
    products = [part.children() for part in parts if _kind(part) == z3.Z3_OP_BMUL]
    factors = [pair for a, b, *more in products if not more for pair in ((a, b), (b, a))]
    for a, b in factors:
        yield z3.And(z3.Implies(a == 0, a * b == 0), z3.Implies(a == 1, a * b == b))
        yield z3.Implies(a == -1, a * b == -b)
    for part in parts:
        if _kind(part) in (z3.Z3_OP_FPA_MUL, z3.Z3_OP_FPA_DIV):
            yield from _float_laws(part)
        if _is_from_integer(part):
            yield from _conversion_laws(part, parts)
        if _kind(part) in _DIVISIONS:
            x, y = part.children()
            is_signed = _kind(part) in (z3.Z3_OP_BSDIV, z3.Z3_OP_BSREM)
            fitting = [pair for pair in factors if pair[0].size() == x.size()]
            yield from (_signed_laws if is_signed else _unsigned_laws)(x, y, fitting)


def _float_laws(part: Formula) -> Iterator[Formula]:
    mode, a, b = part.children()
    one = z3.FPVal(1.0, part.sort())
    yield z3.Implies(b == one, part == a)
    if _kind(part) == z3.Z3_OP_FPA_MUL:
        yield z3.Implies(a == one, part == b)
    yield part == part.decl()(mode, z3.simplify(-a), z3.simplify(-b))


def _is_from_integer(part: Formula) -> bool:
    return _kind(part) in _TO_FLOAT and part.num_args() == 2 and bool(z3.is_bv(part.arg(1)))


def _conversion_laws(part: Formula, others: Sequence[Formula]) -> Iterator[Formula]:
    """Rounding keeps the order of integers."""
    (mode, x), convert = part.children(), part.decl()
    is_signed = _kind(part) == z3.Z3_OP_FPA_TO_FP
    least = z3.BitVecVal(is_signed << x.size() - 1, x.size())
    lowest, highest = (z3.simplify(convert(mode, end)) for end in (least, ~least))
    yield z3.And(z3.fpLEQ(lowest, part), z3.fpLEQ(part, highest))
    for other in others:
        if other.decl().eq(convert) and other.arg(0).eq(mode) and not other.eq(part):
            is_below = x <= other.arg(1) if is_signed else z3.ULE(x, other.arg(1))
            yield z3.Implies(is_below, z3.fpLEQ(part, other))


def _unsigned_laws(
    x: Formula, y: Formula, factors: Sequence[tuple[Formula, Formula]]
) -> Iterator[Formula]:
    quotient, rest = z3.UDiv(x, y), z3.URem(x, y)
    yield x == quotient * y + rest
    yield z3.Implies(y != 0, z3.And(z3.ULT(rest, y), z3.ULE(quotient, x), z3.ULE(rest, x)))
    yield z3.Implies(y == 1, quotient == x)
    yield z3.Implies(z3.ULT(x, y), z3.And(quotient == 0, rest == x))
    yield z3.Implies(z3.And(x == y, y != 0), z3.And(quotient == 1, rest == 0))
    for a, b in factors:
        undoes = z3.And(x == a * b, y == b, b != 0, z3.BVMulNoOverflow(a, b, False))
        yield z3.Implies(undoes, z3.And(quotient == a, rest == 0))


def _signed_laws(
    x: Formula, y: Formula, factors: Sequence[tuple[Formula, Formula]]
) -> Iterator[Formula]:
    """SMT-LIB defines a signed division by that of the magnitudes."""
    quotient, rest = x / y, z3.SRem(x, y)
    top, bottom = (z3.If(operand < 0, -operand, operand) for operand in (x, y))
    yield x == quotient * y + rest
    yield quotient == z3.If((x < 0) == (y < 0), z3.UDiv(top, bottom), -z3.UDiv(top, bottom))
    yield rest == z3.If(x < 0, -z3.URem(top, bottom), z3.URem(top, bottom))
    yield from _unsigned_laws(top, bottom, ())
    for a, b in factors:
        fits = z3.BVMulNoOverflow(a, b, True), z3.BVMulNoUnderflow(a, b)
        yield z3.Implies(
            z3.And(x == a * b, y == b, b != 0, *fits), z3.And(quotient == a, rest == 0)
        )
