"""Hides multipliers and dividers from z3, which takes for ever to compare two wide ones.

Each becomes a function of which z3 knows only that equal arguments give equal results. That allows
more than the real op does, so what is impossible then is impossible.
"""

from collections.abc import Iterator
from functools import reduce

import z3

from pdlpy.semantics.scalars import Formula

_QUOTIENTS = z3.Z3_OP_BUDIV, z3.Z3_OP_BUDIV_I
_REMAINDERS = z3.Z3_OP_BUREM, z3.Z3_OP_BUREM_I
_SIGNED_QUOTIENTS = z3.Z3_OP_BSDIV, z3.Z3_OP_BSDIV_I
_SIGNED_REMAINDERS = z3.Z3_OP_BSREM, z3.Z3_OP_BSREM_I
_DIVISIONS = {*_QUOTIENTS, *_REMAINDERS, *_SIGNED_QUOTIENTS, *_SIGNED_REMAINDERS}
_COMMUTING_FLOATS = z3.Z3_OP_FPA_ADD, z3.Z3_OP_FPA_MUL
_OF_FLOATS = {*_COMMUTING_FLOATS, z3.Z3_OP_FPA_DIV, z3.Z3_OP_FPA_FMA, z3.Z3_OP_FPA_SQRT}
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
    text = formula.sexpr()
    if not any(word in text for word in ("mul", "div", "rem", "fp.add", "fp.fma", "fp.sqrt")):
        return None
    stand_ins: list[tuple[Formula, Formula]] = []
    facts: list[Formula] = []
    for part in parts_of(formula):
        if _is_hard(part):
            arguments = [z3.substitute(one, *stand_ins) for one in part.children()]
            stand_ins.append((part, _stand_in(part, arguments, facts)))
    return z3.And(z3.substitute(formula, *stand_ins), *facts) if stand_ins else None


def _is_hard(part: Formula) -> bool:
    kind = part.decl().kind()
    if kind == z3.Z3_OP_BMUL:
        return part.size() > _EASY_WIDTH and sum(not z3.is_bv_value(x) for x in part.children()) > 1
    if kind in _DIVISIONS:
        return bool(part.size() > _EASY_WIDTH)
    return kind in _OF_FLOATS


def _applied(name: str, result: Formula, *arguments: Formula) -> Formula:
    return z3.Function(name, *(one.sort() for one in arguments), result)(*arguments)


def _stand_in(part: Formula, arguments: list[Formula], facts: list[Formula]) -> Formula:
    kind, sort = part.decl().kind(), part.sort()
    if kind == z3.Z3_OP_BMUL:
        return reduce(lambda a, b: _product(a, b, facts), arguments)
    if kind in _DIVISIONS:
        return _division(kind, arguments[0], arguments[1], facts)
    name = f"{part.decl().name()}.{arguments[0]}"  # with its rounding mode, if that is fixed
    values = arguments[1:] if z3.is_fprm_value(arguments[0]) else arguments
    result = _applied(name, sort, *values)
    if kind in _COMMUTING_FLOATS:
        facts.append(result == _applied(name, sort, *values[:-2], values[-1], values[-2]))
    return result


def _product(a: Formula, b: Formula, facts: list[Formula]) -> Formula:
    product = _applied("product", a.sort(), a, b)
    facts.append(product == _applied("product", a.sort(), b, a))
    for one, other in (a, b), (b, a):
        facts += z3.Implies(one == 0, product == 0), z3.Implies(one == 1, product == other)
    return product


def _division(kind: int, a: Formula, b: Formula, facts: list[Formula]) -> Formula:
    """A signed one is an unsigned one of the magnitudes, as SMT-LIB defines it."""
    is_signed = kind in (*_SIGNED_QUOTIENTS, *_SIGNED_REMAINDERS)
    x, y = (z3.If(one < 0, -one, one) for one in (a, b)) if is_signed else (a, b)
    quotient, remainder = (_applied(name, a.sort(), x, y) for name in ("quotient", "remainder"))
    facts += [
        z3.Implies(y != 0, z3.And(z3.ULT(remainder, y), z3.ULE(quotient, x))),
        z3.Implies(y == 1, quotient == x),
        z3.Implies(z3.ULT(x, y), z3.And(quotient == 0, remainder == x)),
        z3.Implies(z3.And(x == y, y != 0), z3.And(quotient == 1, remainder == 0)),
    ]
    if kind in _SIGNED_QUOTIENTS:
        return z3.If((a < 0) == (b < 0), quotient, -quotient)
    if kind in _SIGNED_REMAINDERS:
        return z3.If(a < 0, -remainder, remainder)
    return quotient if kind in _QUOTIENTS else remainder
