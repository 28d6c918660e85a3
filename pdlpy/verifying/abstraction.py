"""Hides multipliers and dividers from z3, which takes for ever to compare two wide ones.

Each becomes a function of which z3 knows only a few laws, and that equal arguments give equal
results. That allows more than the real op does, so what is impossible then is impossible.
"""

from collections.abc import Iterator, Sequence

import z3

from pdlpy.semantics.scalars import Formula

_DIVISIONS = {z3.Z3_OP_BUDIV, z3.Z3_OP_BUREM, z3.Z3_OP_BSDIV, z3.Z3_OP_BSREM}
_PRODUCTS = {z3.Z3_OP_BMUL, z3.Z3_OP_BUMUL_NO_OVFL, z3.Z3_OP_BSMUL_NO_OVFL, z3.Z3_OP_BSMUL_NO_UDFL}
_COMMUTING = {*_PRODUCTS, z3.Z3_OP_FPA_ADD, z3.Z3_OP_FPA_MUL}
_OF_FLOATS = {z3.Z3_OP_FPA_ADD, z3.Z3_OP_FPA_SUB, z3.Z3_OP_FPA_MUL, z3.Z3_OP_FPA_DIV}
_OF_FLOATS |= {z3.Z3_OP_FPA_FMA, z3.Z3_OP_FPA_SQRT}
_EASY_WIDTH = 8


def parts_of(formula: Formula) -> Iterator[Formula]:
    """Each part once, after its own parts."""
    seen: set[int] = set()
    pending = [(formula, False)]
    while pending:
        part, is_ready = pending.pop()
        if is_ready:
            yield part
        elif part.get_id() not in seen:
            seen.add(part.get_id())
            pending.append((part, True))
            pending += [(child, False) for child in part.children()]


def abstracted(formula: Formula) -> Formula | None:
    """None if it has nothing to hide."""
    text = formula.sexpr()  # a walk in Python takes far longer
    if not any(
        word in text for word in ("mul", "div", "rem", "fp.add", "fp.sub", "fp.fma", "sqrt")
    ):
        return None
    hard = [part for part in parts_of(formula) if _is_hard(part)]
    if not hard:
        return None
    whole = z3.And(formula, *laws(hard))
    hard = [part for part in parts_of(whole) if _is_hard(part)]
    widest = max((part.size() for part in hard if _kind(part) in _DIVISIONS), default=0)
    stand_ins: list[tuple[Formula, Formula]] = []
    turned = []
    for part in hard:
        arguments = [z3.substitute(one, *stand_ins) for one in part.children()]
        stand_ins.append((part, _stand_in(part, arguments, widest)))
        if _kind(part) in _COMMUTING:
            swapped = [*arguments[:-2], arguments[-1], arguments[-2]]
            turned.append(stand_ins[-1][1] == _stand_in(part, swapped, widest))
    return z3.And(z3.substitute(whole, *stand_ins), *turned)


def _kind(part: Formula) -> int:
    return int(part.decl().kind())


def _is_hard(part: Formula) -> bool:
    kind = _kind(part)
    if kind not in _PRODUCTS and kind not in _DIVISIONS:
        return kind in _OF_FLOATS
    return bool(part.arg(0).size() > _EASY_WIDTH)


def _stand_in(part: Formula, arguments: Sequence[Formula], widest: int) -> Formula:
    name, sort = part.decl().name(), part.sort()
    if _kind(part) in (z3.Z3_OP_BUDIV, z3.Z3_OP_BUREM):
        # One function for all widths, since leading zeros make no difference.
        wide = [z3.ZeroExt(widest - part.size(), one) for one in arguments]
        return z3.Extract(part.size() - 1, 0, _applied(name, z3.BitVecSort(widest), wide))
    return _applied(name, sort, arguments)


def _applied(name: str, result: Formula, arguments: Sequence[Formula]) -> Formula:
    return z3.Function(f"some {name}", *(one.sort() for one in arguments), result)(*arguments)


def laws(parts: Sequence[Formula]) -> Iterator[Formula]:
    """Truths about these products and quotients. A test proves each at a narrow width."""
    products = [part.children() for part in parts if _kind(part) == z3.Z3_OP_BMUL]
    factors = [pair for a, b, *more in products if not more for pair in ((a, b), (b, a))]
    for a, b in factors:
        yield z3.And(z3.Implies(a == 0, a * b == 0), z3.Implies(a == 1, a * b == b))
        yield z3.Implies(a == -1, a * b == -b)
    for part in parts:
        if _kind(part) in _DIVISIONS:
            x, y = part.children()
            is_signed = _kind(part) in (z3.Z3_OP_BSDIV, z3.Z3_OP_BSREM)
            fitting = [pair for pair in factors if pair[0].size() == x.size()]
            yield from (_signed_laws if is_signed else _unsigned_laws)(x, y, fitting)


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
    top, bottom = (z3.If(one < 0, -one, one) for one in (x, y))
    yield x == quotient * y + rest
    yield quotient == z3.If((x < 0) == (y < 0), z3.UDiv(top, bottom), -z3.UDiv(top, bottom))
    yield rest == z3.If(x < 0, -z3.URem(top, bottom), z3.URem(top, bottom))
    yield from _unsigned_laws(top, bottom, ())
    for a, b in factors:
        fits = z3.BVMulNoOverflow(a, b, True), z3.BVMulNoUnderflow(a, b)
        yield z3.Implies(
            z3.And(x == a * b, y == b, b != 0, *fits), z3.And(quotient == a, rest == 0)
        )
