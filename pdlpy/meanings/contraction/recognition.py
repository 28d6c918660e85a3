"""Recognises a contraction by what it computes, whichever linalg op spells it."""

from functools import lru_cache
from typing import NamedTuple

from pdlpy.dialects.bodies import Apply, casts_in, is_signed
from pdlpy.dialects.reading import SEGMENTS
from pdlpy.dialects.registry import shipped
from pdlpy.facts.effects import is_pure
from pdlpy.ir.attributes import Attribute, string_of
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.nodes import Block, Op, Value
from pdlpy.ir.types import Type, is_float, is_integer
from pdlpy.meanings.contraction.layout import Layout, layout_of_maps

OP_NAMES = tuple(
    f"linalg.{name}"
    for name in (
        *("generic", "contract", "matmul", "batch_matmul", "batch_reduce_matmul", "dot", "matvec"),
        *("vecmat", "batch_matvec", "batch_vecmat", "matmul_transpose_a", "matmul_transpose_b"),
        *("batch_matmul_transpose_a", "batch_matmul_transpose_b", "mmt4d", "batch_mmt4d"),
    )
)
CASTS = ("none", "float", "signed", "unsigned")
_ADD_FOR = {"arith.mulf": "arith.addf", "arith.muli": "arith.addi", "complex.mul": "complex.add"}
_CAST_KINDS = {
    "arith.extf": "float",
    "arith.extsi": "signed",
    "arith.sitofp": "signed",
    "arith.extui": "unsigned",
    "arith.uitofp": "unsigned",
}


class Contraction(NamedTuple):
    """What an op is found to compute."""

    layout: Layout
    casts: tuple[str, ...]  # one of CASTS for each input


class LookAlike(NamedTuple):
    """An op with a contraction's loops that computes something else."""

    reason: str


def might_contract(op: Op) -> bool:
    """A test that parses nothing, since most linalg.generic ops are elementwise."""
    if op.name != "linalg.generic":
        return op.name in OP_NAMES
    if len(op.operand_list) != 3 or not op.regions:
        return False
    names = {inner.name for inner in op.regions[0].blocks[0].ops}
    return any(product in names and total in names for product, total in _ADD_FOR.items())


def contraction(op: Op) -> Contraction | None:
    found = examine(op) if might_contract(op) else None
    return found if isinstance(found, Contraction) else None


def layout_of(op: Op) -> Layout | None:
    found = contraction(op)
    return found.layout if found else None


def resembles(op: Op) -> bool:
    return might_contract(op) if op.opaque else examine(op) is not None


def why_not(op: Op) -> str | None:
    found = examine(op)
    return found.reason if isinstance(found, LookAlike) else None


def examine(op: Op) -> Contraction | LookAlike | None:
    if op.name not in OP_NAMES or len(op.operand_list) != 3 or op.opaque:
        return None
    layout = _layout(op)
    types = [type_ for value in op.operand_list if (type_ := value.type)]
    if layout is None or len(types) != 3:
        return None
    if not _shapes_fit(layout, types):
        return LookAlike("its operands' shapes do not fit its indexing maps")
    if op.regions:
        casts = _body_casts(op.regions[0].blocks[0])
    else:
        casts = _implied_casts(op.name, op.attribute("cast"), *[type_.dtype for type_ in types])
    return casts if isinstance(casts, LookAlike) else Contraction(layout, casts)


def _layout(op: Op) -> Layout | None:
    fixed = shipped(op.name).maps
    maps = parse_attribute(fixed) if fixed else op.attribute("indexing_maps")
    layout = layout_of_maps(maps) if maps else None
    if layout is None or op.name != "linalg.generic":
        return layout
    segments = op.attribute(SEGMENTS)
    two_inputs = segments is None or getattr(segments.get(0), "value", None) == 2
    iterators = op.attribute("iterator_types")
    return layout if two_inputs and iterators and _iterators_fit(layout, iterators) else None


@lru_cache(maxsize=1024)
def _iterators_fit(layout: Layout, iterators: Attribute) -> bool:
    wanted = ["parallel" if loop in layout.maps[2] else "reduction" for loop in layout.loops]
    return iterators.kind == "array" and list(map(string_of, iterators.value)) == wanted


def _shapes_fit(layout: Layout, types: list[Type]) -> bool:
    sizes: dict[int, int] = {}
    for loops, type_ in zip(layout.maps, types):
        shape = type_.shape or ()
        if len(shape) != len(loops):
            return False
        for loop, size in zip(loops, shape):
            if size is not None and sizes.setdefault(loop, size) != size:
                return False
    return True


def widens(source: Type, target: Type) -> bool:
    narrow, wide = source.bits, target.bits
    return bool(narrow and wide and narrow < wide and (is_float(target) or is_integer(source)))


@lru_cache(maxsize=1024)
def _implied_casts(
    name: str, asked: Attribute | None, *dtypes: Type
) -> tuple[str, ...] | LookAlike:
    """Of a named op, whose attribute `cast` is `asked`."""
    *inputs, result = dtypes
    if result.text == "i1":
        return LookAlike("on i1 it computes and/or, not multiply and add")
    body = shipped(name).body
    if not isinstance(body, Apply):
        return LookAlike("it has no body")
    casts = []
    for dtype, cast in zip(inputs, casts_in(body)):
        signedness = "signed" if is_signed(cast, asked) else "unsigned"
        if dtype != result and not widens(dtype, result):
            return LookAlike(f"it casts {dtype} to {result}, which is not widening")
        casts.append("none" if dtype == result else "float" if is_float(dtype) else signedness)
    return tuple(casts)


def _body_casts(body: Block) -> tuple[str, ...] | LookAlike:
    ops = body.ops
    other = LookAlike("its body is not a multiply and an add")
    if len(body.arguments) != 3 or not ops or len(ops[-1].operand_list) != 1:
        return other
    total = ops[-1].operand_list[0].definition
    if total is None or len(total.operand_list) != 2 or body.arguments[2] not in total.operand_list:
        return other
    product = total.operand_list[total.operand_list[0] is body.arguments[2]].definition
    if product is None or _ADD_FOR.get(product.name) != total.name:
        return other
    factors = dict(_strip_casts(factor, len(ops)) for factor in product.operand_list)
    if set(factors) != set(body.arguments[:2]) or len(product.operand_list) != 2:
        stray = next((value.definition for value in factors if value.definition), None)
        return LookAlike(f"its body has {stray.name} before the multiply") if stray else other
    if effect := next((op for op in ops if not (is_pure(op) or op in (total, product))), None):
        return LookAlike(f"its body also has {effect.name}")
    return tuple(factors[argument] for argument in body.arguments[:2])


def _strip_casts(value: Value, most: int) -> tuple[Value, str]:
    """The value under any widening casts, and the kind of the first that it goes through."""
    kind = "none"
    for _ in range(most):
        cast = value.definition
        if cast is None or cast.name not in _CAST_KINDS or len(cast.operand_list) != 1:
            break
        inner, source = _CAST_KINDS[cast.name], cast.operand_list[0]
        if not (value.type and source.type and widens(source.type, value.type)):
            break
        if (inner, kind) == ("signed", "unsigned"):
            break  # this changes a negative input
        value, kind = source, inner
    return value, kind
