"""Integer and float arithmetic."""

from functools import partial
from typing import Any

from pdlpy.dialects.attribute_kinds import optional, required
from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.notation import FAST, NOT_FAST, ROUNDING
from pdlpy.dialects.summaries import SizeRule, Sizes, ValueRule, define_each
from pdlpy.dialects.traits import Effects

OPS = Dialect()

_pure = partial(OPS.define, effects=Effects.NONE)
_each = partial(define_each, _pure)

_INTEGERS = "lhs: integers, rhs: %lhs -> result: %lhs"
_FLOATS = "lhs: floats, rhs: %lhs -> result: %lhs"
_TYPE = "attr-dict : type(lhs)"
_OVERFLOW = "[[ overflow $overflowFlags:#arith.overflow ]]"
_NO_OVERFLOW = {"overflowFlags": optional(default="#arith.overflow<none>")}
_COMMUTATIVE = ("addi", "muli", "andi", "ori", "xori", "maxsi", "maxui", "minsi", "minui")


def _integer_ops(names: str, options: str = "", **facts: Any) -> None:
    for name in names.split():
        sizes = SizeRule(Sizes.OPERATION, name)
        syntax = f"%lhs , %rhs {options} {_TYPE}"
        commutes = name in _COMMUTATIVE
        _each("integer", name, _INTEGERS, syntax, sizes=sizes, commutative=commutes, **facts)


_ALIKE = "same_shape(in, result) same_encoding(in, result)"


def _casts(
    names: str, source: str, target: str, where: str = "", options: str = "", **facts: Any
) -> None:
    signature = f"in: {source} -> result: {target} where {_ALIKE} {where}"
    function = "float" if source == target == "floats" else "cast"
    _each(
        function, names, signature, f"%in {options} attr-dict : type(in) to type(result)", **facts
    )


_pure(
    "constant",
    "-> result: $value where arith.constant()",
    "attr-dict $value:constant",
    attributes={"value": required("constant", "integer_attr | float_attr | elements_attr")},
    sizes=SizeRule(Sizes.CONSTANT),
    value=ValueRule("constant", "value"),
)

_integer_ops("addi subi muli shli", _OVERFLOW, attributes=_NO_OVERFLOW)
_integer_ops("divsi divui shrsi shrui", "[[ exact $isExact:unit ]]")
_integer_ops("ceildivsi ceildivui floordivsi remsi remui andi ori xori maxsi maxui minsi minui")
_each(
    "integer",
    "mulsi_extended mului_extended",
    "lhs: integers, rhs: %lhs -> low: %lhs, high: %lhs",
    f"%lhs , %rhs {_TYPE}",
    commutative=True,
)
_each(
    "integer",
    "addui_extended",
    "lhs: integers, rhs: %lhs -> sum: %lhs, overflow: like(%lhs, i1)",
    f"%lhs , %rhs {_TYPE} , any-type",
    commutative=True,
)
_each(
    "integer",
    "subui_extended",
    "lhs: integers, rhs: %lhs -> difference: %lhs, borrow: like(%lhs, i1)",
    f"%lhs , %rhs {_TYPE} , any-type",
)

_each(
    "float",
    "maximumf minimumf maxnumf minnumf maximumnumf minimumnumf",
    _FLOATS,
    f"%lhs , %rhs {FAST} {_TYPE}",
    attributes=NOT_FAST,
    commutative=True,
)
_ROUNDED = f"%lhs , %rhs {ROUNDING} {FAST} {_TYPE}"
_each("float", "addf mulf", _FLOATS, _ROUNDED, attributes=NOT_FAST, commutative=True)
_each("float", "subf divf", _FLOATS, _ROUNDED, attributes=NOT_FAST)
_each("function", "remf", _FLOATS, f"%lhs , %rhs {FAST} {_TYPE}", attributes=NOT_FAST)
_each(
    "float",
    "negf flush_denormals",
    "lhs: floats -> result: %lhs",
    f"%lhs {FAST} {_TYPE}",
    attributes=NOT_FAST,
)

_SIZED, _NON_NEGATIVE = "sized_integers", "[[ nneg $nonNeg:unit ]]"
_WIDER, _NARROWER, _INDEX = "wider(result, in)", "wider(in, result)", "one_is_index(in, result)"
_casts("extsi=signed", _SIZED, _SIZED, _WIDER, sizes=SizeRule(Sizes.SAME_VALUE))
_casts("extui=unsigned", _SIZED, _SIZED, _WIDER, _NON_NEGATIVE, sizes=SizeRule(Sizes.UNSIGNED_CAST))
_casts(
    "trunci=signed",
    _SIZED,
    _SIZED,
    _NARROWER,
    _OVERFLOW,
    attributes=_NO_OVERFLOW,
    sizes=SizeRule(Sizes.SAME_VALUE),
)
_casts("extf=convertf", "floats", "floats", _WIDER, FAST)
_casts("truncf=convertf", "floats", "floats", _NARROWER, f"{ROUNDING} {FAST}")
_casts(
    "convertf",
    "floats",
    "floats",
    "same_width(in, result) other_dtype(in, result)",
    f"{ROUNDING} {FAST}",
)
_casts("sitofp", _SIZED, "floats")
_casts("uitofp", _SIZED, "floats", options=_NON_NEGATIVE)
_casts("fptosi fptoui", "floats", _SIZED)
_INDICES = "integers | memref & ranked & of(integers)"
_casts("index_cast=signed", _INDICES, _INDICES, _INDEX, sizes=SizeRule(Sizes.SAME_VALUE))
_casts(
    "index_castui=unsigned",
    _INDICES,
    _INDICES,
    _INDEX,
    _NON_NEGATIVE,
    sizes=SizeRule(Sizes.UNSIGNED_CAST),
)
_BITS = "sized_integers | floats | memref & ranked & of(signless | float)"
_casts("bitcast", _BITS, _BITS, "same_width(in, result)")

_each(
    "integer",
    "cmpi",
    "lhs: integers, rhs: %lhs -> result: like(%lhs, i1)",
    f"$predicate:eq|ne|slt|sle|sgt|sge|ult|ule|ugt|uge , %lhs , %rhs {_TYPE}",
    sizes=SizeRule(Sizes.COMPARISON),
)
_each(
    "float",
    "cmpf",
    "lhs: floats, rhs: %lhs -> result: like(%lhs, i1)",
    "$predicate:false|oeq|ogt|oge|olt|ole|one|ord|ueq|ugt|uge|ult|ule|une|uno|true"
    f" , %lhs , %rhs {FAST} {_TYPE}",
    attributes=NOT_FAST,
)
_pure(
    "select",
    "condition: bools, lhs, rhs: %lhs -> result: %lhs where scalar_or_same_shape(condition, lhs)",
    f"%condition:i1 , %lhs , %rhs {_TYPE}",
    "%condition , %lhs , %rhs attr-dict : type(condition) , type(lhs)",
    sizes=SizeRule(Sizes.SELECT),
    value=ValueRule("select"),
)
_SCALED = "scalar_or_same_shape(scale, in) same_shape(in, out)"
OPS.amend("scaling_extf", where=f"{_SCALED} wider(out, in)")
OPS.amend("scaling_truncf", where=f"{_SCALED} wider(in, out)")
