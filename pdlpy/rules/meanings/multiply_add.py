"""Tells whether an op multiplies and adds, with nothing but widening casts before the multiply."""

from collections.abc import Sequence
from functools import lru_cache

from attrs import evolve

from pdlpy.analysis.effects import is_pure
from pdlpy.dialects.bodies import Apply, casts_in, is_signed
from pdlpy.dialects.registry import shipped
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.nodes import Block, Op, Region, Value
from pdlpy.ir.types import Type, is_complex, is_float, is_integer
from pdlpy.rules.meanings.found import MISFIT, Found, LookAlike

CASTS = ("none", "float", "signed", "unsigned")
OTHER_BODY = LookAlike("its body is not a multiply and an add", is_work=False)
_ON_BOOLS = LookAlike("on i1 it computes and/or, not multiply and add")
_ADD_FOR = {"arith.mulf": "arith.addf", "arith.muli": "arith.addi", "complex.mul": "complex.add"}
CAST_KINDS = {
    "arith.extf": "float",
    "arith.extsi": "signed",
    "arith.sitofp": "signed",
    "arith.extui": "unsigned",
    "arith.uitofp": "unsigned",
}
BODY_OPS = frozenset((*_ADD_FOR, *_ADD_FOR.values(), *CAST_KINDS, "linalg.yield"))

Casts = tuple[str, ...]  # one of CASTS for each input


def inner_names(op: Op) -> frozenset[str]:
    return op.regions[0].fact(_op_names) if op.regions else frozenset()


def _op_names(body: Region) -> frozenset[str]:
    return frozenset([inner.name for inner in body.blocks[0].ops])


def mentions_both(op: Op) -> bool:
    """A test that parses nothing, since most linalg.generic ops are elementwise."""
    return bool(op.regions) and op.regions[0].fact(_has_both)


def _has_both(body: Region) -> bool:
    names = _op_names(body)
    return any(product in names and total in names for product, total in _ADD_FOR.items())


def widens(source: Type, target: Type) -> bool:
    narrow, wide = source.bits, target.bits
    return bool(narrow and wide and narrow < wide and (is_float(target) or is_integer(source)))


def linalg_casts(op: Op) -> Casts | LookAlike:
    """Of a linalg op with two inputs, whose body is written or implied."""
    if op.regions:
        return op.regions[0].fact(_body_casts)
    dtypes = [value.type.dtype for value in op.operand_list if value.type]
    return _implied_casts(op.name, op.attribute("cast"), *dtypes)


def with_casts_by_type(found: Found, bools_are_signed: bool = False) -> Found | LookAlike:
    """For an op with no body, where only a type can say that an input is unsigned.

    To the frameworks true is 1. MLIR's own ops extend the sign of an i1, as of any integer.
    """
    if not found.shapes_fit():
        return MISFIT
    *inputs, result = (value.type.dtype for value in found.values if value.type)
    for dtype in (*inputs, result):
        if not (dtype.bits or is_complex(dtype) or dtype.text == "index"):
            return LookAlike(f"its elements are {dtype}, which is no plain number", found.products)
    signed = [
        bools_are_signed if dtype.text == "i1" else not dtype.text.startswith("ui")
        for dtype in inputs
    ]
    casts = _casts(inputs, signed, result)
    if isinstance(casts, LookAlike):
        return evolve(casts, products=found.products)
    return evolve(found, casts=casts)


@lru_cache(maxsize=1024)
def _implied_casts(name: str, asked: Attribute | None, *dtypes: Type) -> Casts | LookAlike:
    """Of a named op, whose attribute `cast` is `asked`."""
    body = shipped(name).body
    if not isinstance(body, Apply):
        return LookAlike("it has no body")
    return _casts(dtypes[:-1], [is_signed(cast, asked) for cast in casts_in(body)], dtypes[-1])


def _casts(inputs: Sequence[Type], signed: Sequence[bool], result: Type) -> Casts | LookAlike:
    if result.text == "i1":
        return _ON_BOOLS
    casts = []
    for dtype, has_sign in zip(inputs, signed):
        if dtype != result and not widens(dtype, result):
            return LookAlike(f"it casts {dtype} to {result}, which is not widening")
        signedness = "signed" if has_sign else "unsigned"
        casts.append("none" if dtype == result else "float" if is_float(dtype) else signedness)
    return tuple(casts)


def _body_casts(region: Region) -> Casts | LookAlike:
    body = region.blocks[0]
    if len(body.arguments) != 3 or not body.last or len(body.last.operand_list) != 1:
        return OTHER_BODY
    lhs, rhs, accumulator = body.arguments
    return accumulation(body, body.last.operand_list[0], accumulator, (lhs, rhs))


def accumulation(
    body: Block, yielded: Value, accumulator: Value, inputs: tuple[Value, Value]
) -> Casts | LookAlike:
    """Whether `yielded` is the accumulator plus the product of the inputs."""
    total = yielded.definition
    if total is None or len(total.operand_list) != 2 or accumulator not in total.operand_list:
        return OTHER_BODY
    product = total.operand_list[total.operand_list[0] is accumulator].definition
    if product is None or _ADD_FOR.get(product.name) != total.name:
        return OTHER_BODY
    ops = body.ops
    factors = dict(_strip_casts(factor, len(ops)) for factor in product.operand_list)
    if set(factors) != set(inputs) or len(product.operand_list) != 2:
        stray = next((value.definition for value in factors if value.definition), None)
        return LookAlike(f"its body has {stray.name} before the multiply") if stray else OTHER_BODY
    if effect := next((op for op in ops if not (is_pure(op) or op in (total, product))), None):
        return LookAlike(f"its body also has {effect.name}")
    return tuple(factors[value] for value in inputs)


def _strip_casts(value: Value, most: int) -> tuple[Value, str]:
    """The value under any widening casts, and the kind of the first that it goes through."""
    kind = "none"
    for _ in range(most):
        cast = value.definition
        if cast is None or cast.name not in CAST_KINDS or len(cast.operand_list) != 1:
            break
        inner, source = CAST_KINDS[cast.name], cast.operand_list[0]
        if not (value.type and source.type and widens(source.type, value.type)):
            break
        if (inner, kind) == ("signed", "unsigned"):
            break  # this changes a negative input
        value, kind = source, inner
    return value, kind
