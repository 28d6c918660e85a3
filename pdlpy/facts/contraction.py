"""Recognises a contraction by what it computes, whichever linalg op spells it."""

from functools import lru_cache
from typing import NamedTuple

from pdlpy.facts.effects import is_pure
from pdlpy.facts.layout import Layout, layout_of_maps, parse_layout
from pdlpy.ir.attributes import Attribute, string_of
from pdlpy.ir.nodes import Block, Op, Value
from pdlpy.ir.types import Type, is_float, is_integer

_FIXED_LAYOUTS = {
    "linalg.dot": "k,k->",
    "linalg.matvec": "mk,k->m",
    "linalg.vecmat": "k,kn->n",
    "linalg.batch_matvec": "bmk,bk->bm",
    "linalg.batch_vecmat": "bk,bkn->bn",
    "linalg.matmul_transpose_a": "km,kn->mn",
    "linalg.matmul_transpose_b": "mk,nk->mn",
    "linalg.batch_matmul_transpose_a": "bkm,bkn->bmn",
    "linalg.batch_matmul_transpose_b": "bmk,bnk->bmn",
    "linalg.mmt4d": "mkac,nkbc->mnab loops mnkabc",
    "linalg.batch_mmt4d": "zmkac,znkbc->zmnab loops zmnkabc",
}
OP_NAMES = (
    *("linalg.generic", "linalg.contract", "linalg.matmul", "linalg.batch_matmul"),
    *("linalg.batch_reduce_matmul", *_FIXED_LAYOUTS),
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
_fixed_layout = lru_cache(parse_layout)


class Contraction(NamedTuple):
    layout: Layout
    casts: tuple[str, ...]  # one of CASTS for each input


class Imitation(NamedTuple):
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


def examine(op: Op) -> Contraction | Imitation | None:
    if op.name not in OP_NAMES or len(op.operand_list) != 3 or op.opaque:
        return None
    layout = _layout(op)
    types = [type_ for value in op.operand_list if (type_ := value.type)]
    if layout is None or len(types) != 3:
        return None
    if not _shapes_fit(layout, types):
        return Imitation("its operands' shapes do not fit its indexing maps")
    if op.regions:
        casts = _body_casts(op.regions[0].blocks[0])
    else:
        casts = _implied_casts(op.attribute("cast"), [type_.dtype for type_ in types])
    return casts if isinstance(casts, Imitation) else Contraction(layout, casts)


def _layout(op: Op) -> Layout | None:
    if op.name in _FIXED_LAYOUTS:
        return _fixed_layout(_FIXED_LAYOUTS[op.name])
    maps = op.attribute("indexing_maps")
    layout = layout_of_maps(maps) if maps else None
    if layout is None or op.name != "linalg.generic":
        return layout
    segments = op.attribute("operandSegmentSizes")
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


def _implied_casts(cast: Attribute | None, dtypes: list[Type]) -> tuple[str, ...] | Imitation:
    *inputs, result = dtypes
    if result.text == "i1":
        return Imitation("on i1 it computes and/or, not multiply and add")
    signedness = "unsigned" if cast and string_of(cast) == "cast_unsigned" else "signed"
    casts = []
    for dtype in inputs:
        if dtype != result and not widens(dtype, result):
            return Imitation(f"it casts {dtype} to {result}, which is not widening")
        casts.append("none" if dtype == result else "float" if is_float(dtype) else signedness)
    return tuple(casts)


def _body_casts(body: Block) -> tuple[str, ...] | Imitation:
    ops = body.ops
    other = Imitation("its body is not a multiply and an add")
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
        return Imitation(f"its body has {stray.name} before the multiply") if stray else other
    if effect := next((op for op in ops if not (is_pure(op) or op in (total, product))), None):
        return Imitation(f"its body also has {effect.name}")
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
