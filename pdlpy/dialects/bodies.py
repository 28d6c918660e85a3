"""The body that a named linalg op implies, and the scalar ops that spell it for given types."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from pdlpy.ir.attributes import Attribute, string_of
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.types import Type, is_complex, is_float, is_integer
from pdlpy.records import frozen

OUT = -1  # the position of the block's last argument, which is the output's element


@frozen
class Cast:
    """An argument, converted to the output's type. With `signed` of None, `cast` says how."""

    argument: int
    signed: bool | None = True


@frozen
class Apply:
    """One of the functions in `_SPELLINGS`."""

    function: str
    arguments: tuple[Body, ...]


Body = int | Cast | Apply  # what the block yields; a number is an argument's position


@frozen
class ByCase:
    """One of several bodies, as an enum among the op's attributes says."""

    key: str
    bodies: Mapping[str, Body]


class ScalarOp(NamedTuple):
    """An op of a body. Its operands count the block's arguments first, then these ops."""

    name: str
    operands: tuple[int, ...]
    type: Type | None


@frozen
class _Spelling:
    for_floats: str | None
    for_integers: str | None = None
    for_complex: str | None = None
    for_bools: str | None = None


_SPELLINGS = {
    "add": _Spelling("arith.addf", "arith.addi", "complex.add", "arith.ori"),
    "sub": _Spelling("arith.subf", "arith.subi", "complex.sub"),
    "mul": _Spelling("arith.mulf", "arith.muli", "complex.mul", "arith.andi"),
    "div": _Spelling("arith.divf", "arith.divsi", "complex.div"),
    "div_unsigned": _Spelling(None, "arith.divui"),
    "max": _Spelling("arith.maximumf", "arith.maxsi", None, "arith.maxsi"),
    "min": _Spelling("arith.minimumf", "arith.minsi", None, "arith.minsi"),
    "max_unsigned": _Spelling(None, "arith.maxui"),
    "min_unsigned": _Spelling(None, "arith.minui"),
    "select": _Spelling("arith.select", "arith.select", None, "arith.select"),
    "abs": _Spelling("math.absf"),
    "negf": _Spelling("arith.negf"),
    **{
        name: _Spelling(f"math.{name}")
        for name in ("exp", "log", "ceil", "floor", "round", "sqrt", "rsqrt", "tanh", "erf", "powf")
    },
}


def apply(function: str, *arguments: Body) -> Apply:
    return Apply(function, arguments)


def is_signed(cast: Cast, attribute: Attribute | None) -> bool:
    if cast.signed is None:
        return attribute is None or string_of(attribute) != "cast_unsigned"
    return cast.signed


def casts_in(body: Body) -> list[Cast]:
    if isinstance(body, Apply):
        return [cast for argument in body.arguments for cast in casts_in(argument)]
    return [body] if isinstance(body, Cast) else []


def block_arguments(operands: Sequence[Type]) -> list[Type]:
    return [
        operand.dtype if operand.container in ("tensor", "memref") else operand
        for operand in operands
    ]


def spell_body(
    body: Body | ByCase, operands: Sequence[Type], attribute: Callable[[str], Attribute | None]
) -> list[ScalarOp]:
    """The block's ops, with its terminator last. `attribute` gives those of the op, by key."""
    if isinstance(body, ByCase):
        case = attribute(body.key)
        word = (case and string_of(case)) or ""
        if word not in body.bodies:
            raise MalformedError(f"pdlpy knows no body for the {body.key} {word}")
        body = body.bodies[word]
    arguments, cast = block_arguments(operands), attribute("cast")
    ops: list[ScalarOp] = []
    types = list(arguments)

    def add(name: str, operands: tuple[int, ...], type_: Type) -> int:
        ops.append(ScalarOp(name, operands, type_))
        types.append(type_)
        return len(types) - 1

    def value(part: Body) -> int:
        if isinstance(part, Apply):
            used = tuple(map(value, part.arguments))
            type_ = types[used[-1]]
            return add(_op_name(part.function, type_), used, type_)
        if isinstance(part, Cast) and arguments[part.argument] != arguments[OUT]:
            name = _cast_name(arguments[part.argument], arguments[OUT], is_signed(part, cast))
            return add(name, (part.argument,), arguments[OUT])
        return (part.argument if isinstance(part, Cast) else part) % len(arguments)

    yielded = value(body)
    if types[yielded] != arguments[OUT]:
        raise MalformedError(f"its body would give {types[yielded]}, not {arguments[OUT]}")
    return [*ops, ScalarOp("linalg.yield", (yielded,), None)]


def _op_name(function: str, type_: Type) -> str:
    spelling, name = _SPELLINGS[function], None
    if is_float(type_):
        name = spelling.for_floats
    elif is_complex(type_):
        name = spelling.for_complex
    elif is_integer(type_):
        name = spelling.for_bools if type_.bits == 1 else spelling.for_integers
    if name is None:
        raise MalformedError(f"its body has no {function} for {type_}")
    return name


def _cast_name(source: Type, target: Type, signed: bool) -> str:
    sign = "s" if signed else "u"
    if source.text == "index" and is_integer(target):
        return "arith.index_cast"
    if is_integer(source) and is_float(target):
        return f"arith.{sign}itofp"
    if is_float(source) and is_integer(target):
        return f"arith.fpto{sign}i"
    if source.bits is None or target.bits is None or source.bits == target.bits:
        raise MalformedError(f"its body has no cast from {source} to {target}")
    if is_float(source):
        return "arith.extf" if source.bits < target.bits else "arith.truncf"
    return f"arith.ext{sign}i" if source.bits < target.bits else "arith.trunci"
