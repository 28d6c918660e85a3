"""Sums of products that are written out op by op, and that no meaning matches."""

from collections.abc import Sequence

from pdlpy.analysis.effects import viewed
from pdlpy.dialects.reading import SEGMENTS
from pdlpy.ir.affine import Binary, Expression, Input
from pdlpy.ir.attributes import integers_of, string_of
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.ir.nodes import Block, Op, Value
from pdlpy.records import frozen
from pdlpy.rules.meanings.found import Extent, LookAlike, Products, dimensions
from pdlpy.rules.meanings.multiply_add import CAST_KINDS, inner_names
from pdlpy.rules.meanings.structured import GENERIC, items_of_maps

# Each of these multiplies its first two operands. On i1, MLIR multiplies with `and`.
_FUSED = {"math.fma", "vector.fma", "llvm.intr.fma", "llvm.intr.fmuladd"}
_MULTIPLY = {"arith.mulf", "arith.muli", "complex.mul", "llvm.fmul"}
_MULTIPLY_TENSORS = {"stablehlo.multiply", "tosa.mul", "torch.aten.mul.Tensor"}
_ADD = {"arith.addf", "arith.addi", "arith.subf", "arith.subi", "complex.add", "complex.sub"}
_ADD |= {"llvm.fadd", "llvm.fsub"}
_AND, _ADD_BITS = "arith.andi", {"arith.ori", "arith.xori"}
_CASTS = {*CAST_KINDS, "arith.truncf", "arith.trunci", "stablehlo.convert", "tosa.cast"}
_SUMS = {"tosa.reduce_sum", "torch.aten.sum", "torch.aten.sum.dim_IntList"}
_VECTOR_REDUCTIONS = {"vector.reduction", "vector.multi_reduction"}
_REDUCTIONS = {"stablehlo.reduce", "linalg.reduce"}
_LOADS = {"memref.load", "affine.load", "vector.load", "vector.transfer_read"}
_STORES = {"memref.store", "affine.store", "vector.store", "vector.transfer_write"}
_MOST_CASTS = 4

_IN_A_LOOP = LookAlike("it accumulates one product at a time")
_OF_A_PRODUCT = LookAlike("it sums products that another op makes")


def accumulation_in(op: Op) -> LookAlike | None:
    """The multiply-adds of such an op. Its `products` are None if they cannot be counted."""
    if op.name == GENERIC:
        return _of_generic(op)
    if op.name in _FUSED or op.name in _ADD:
        # What is in the body of a linalg op is that op's work.
        is_in_a_body = op.parent is not None and op.parent.name.startswith("linalg.")
        return _IN_A_LOOP if not is_in_a_body and _accumulates(op) else None
    if op.name in _SUMS or op.name in _VECTOR_REDUCTIONS or op.name in _REDUCTIONS:
        is_of_product = op.operand_list and _is_product(op.operand_list[0])
        return _OF_A_PRODUCT if is_of_product and _is_sum(op) else None
    return None


def _under_casts(value: Value) -> Value:
    for _ in range(_MOST_CASTS):
        cast = value.definition
        if cast is None or cast.name not in _CASTS or not cast.operand_list:
            break
        value = cast.operand_list[0]
    return value


def _is_product(value: Value) -> bool:
    op = _under_casts(value).definition
    return op is not None and op.name in (*_MULTIPLY, *_MULTIPLY_TENSORS) and _has_two_inputs(op)


def _has_two_inputs(product: Op) -> bool:
    """A square is part of a norm, and a constant factor only scales."""
    factors = set(map(_under_casts, product.operand_list[:2]))
    makers = filter(None, (factor.definition for factor in factors))
    return len(factors) == 2 and all(maker.operand_list for maker in makers)


def _is_sum(reduction: Op) -> bool:
    if reduction.name in _VECTOR_REDUCTIONS:
        kind = reduction.attribute("kind")
        return kind is None or string_of(kind) == "add"
    if reduction.name in _SUMS:
        return True
    parsed = reduction.parsed()
    names = {parsed.payload.name} if parsed and parsed.payload else inner_names(reduction)
    return not names.isdisjoint((*_ADD, "stablehlo.add"))


def _accumulates(add: Op) -> bool:
    """Whether it adds a product to what it gave on an earlier turn."""
    operands = add.operand_list
    if add.name in _FUSED:
        totals = operands[2:] if _has_two_inputs(add) else ()
    else:
        totals = [total for total, term in zip(operands, reversed(operands)) if _is_product(term)]
    totals = [total for total in totals if not (total.type and total.type.text == "index")]
    return any(_comes_round(add, total) for total in totals)


def _comes_round(add: Op, total: Value) -> bool:
    """The sum is yielded by the loop whose argument it adds to, or stored where that was read."""
    users = [user for result in add.results for user, _ in result.uses]
    if load := total.definition:
        buffers = map(viewed, load.operand_list[:1] if load.name in _LOADS else ())
        stores = [user for user in users if user.name in _STORES and user.operand_list[1:]]
        return any(
            buffer is viewed(store.operand_list[1]) for buffer in buffers for store in stores
        )
    holder = total.block.parent
    return holder is not None and not holder.kind.is_function and total.block.last in users


@frozen
class _Origin:
    """What a value in a body is computed from."""

    arguments: frozenset[int] = frozenset()
    products: frozenset[Op] = frozenset()


def _of_generic(op: Op) -> LookAlike | None:
    names = inner_names(op)
    multiplies = _AND in names or not names.isdisjoint(_MULTIPLY)
    if names.isdisjoint(_FUSED) and (not multiplies or names.isdisjoint((*_ADD, *_ADD_BITS))):
        return None
    body = op.regions[0].blocks[0]
    # Nothing is parsed for the many elementwise ops, which do not read their outputs.
    outputs = body.arguments[-len(body.last.operand_list) :] if body.last else ()
    if not any(value in outputs for inner in body.ops for value in inner.operand_list):
        return None
    maps = list(map(affine_map_of, items_of_maps(op.attribute("indexing_maps"))))
    iterators = list(map(string_of, items_of_maps(op.attribute("iterator_types"))))
    segments = integers_of(op.attribute(SEGMENTS))
    if op.opaque or not segments or None in maps or len(maps) != len(op.operand_list):
        return LookAlike("its indexing maps cannot be read")
    inputs = [_loops_in(*map_.results) for map_ in maps[: segments[0]] if map_]
    reduced = {loop for loop, kind in enumerate(iterators) if kind == "reduction"}
    count = len(_accumulated_products(body, inputs, reduced))
    if not count:
        return None
    along: list[list[Extent]] = [[] for _ in iterators]
    for value, affine_map in zip(op.operand_list, filter(None, maps)):
        for dimension, index in zip(dimensions(value), affine_map.results):
            if isinstance(index, Input) and index.position < len(along):
                along[index.position].append(dimension)
    products: Products | None = [along] * count if all(along) else None
    return LookAlike("the length of one of its loops is not known", products)


def _loops_in(*indices: Expression) -> set[int]:
    loops = {index.position for index in indices if isinstance(index, Input)}
    return loops.union(*(_loops_in(x.left, x.right) for x in indices if isinstance(x, Binary)))


def _accumulated_products(body: Block, inputs: Sequence[set[int]], reduced: set[int]) -> set[Op]:
    """The multiplies whose results are added to an output. `inputs` has each one's loops."""
    origins = {value: _Origin(frozenset([value.index])) for value in body.arguments}
    found: set[Op] = set()
    for op in body.ops:
        operands = [origins.get(value, _Origin()) for value in op.operand_list]
        arguments = frozenset[int]().union(*(operand.arguments for operand in operands))
        products = frozenset[Op]().union(*(operand.products for operand in operands))
        is_on_bits = op.name in (_AND, *_ADD_BITS) and all(str(v.type) == "i1" for v in op.results)
        multiplies = op.name in _MULTIPLY or op.name in _FUSED or (is_on_bits and op.name == _AND)
        if multiplies and _contracts(operands[:2], inputs, reduced):
            # An earlier multiply only prepares a factor, as a dequantizing scale does.
            products = frozenset([op]).union(*(operand.products for operand in operands[2:]))
        adds = op.name in _ADD or op.name in _FUSED or (is_on_bits and op.name != _AND)
        if adds and max(arguments, default=-1) >= len(inputs):
            found |= products
        origins |= dict.fromkeys(op.results, _Origin(arguments, products))
    return found


def _contracts(factors: Sequence[_Origin], inputs: Sequence[set[int]], reduced: set[int]) -> bool:
    """Two different inputs meet along a reduced loop, or each has a loop of its own."""
    read = [{index for index in factor.arguments if index < len(inputs)} for factor in factors]
    if len(read) != 2 or read[0] == read[1]:
        return False
    left, right = (set[int]().union(*(inputs[index] for index in positions)) for positions in read)
    return bool(left & right & reduced or (left - right and right - left))
