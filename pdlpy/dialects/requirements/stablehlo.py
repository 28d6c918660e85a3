"""What StableHLO and CHLO require of element types and attributes. `shapes` has the rest."""

import re
from collections.abc import Hashable, Sequence
from itertools import combinations

from pdlpy.dialects.hlo import ANY_TENSOR
from pdlpy.dialects.op_view import OpView, need
from pdlpy.dialects.quantized import quantized, stored_type
from pdlpy.dialects.requirements.pairwise import pairwise
from pdlpy.dialects.shapes.common import (
    agree,
    dimension,
    field,
    known_integers,
    need_dimensions,
    one_size,
    product,
    sizes_agree,
)
from pdlpy.dialects.shapes.stablehlo import each, number_in, scatter_operands, set_dimension_size
from pdlpy.dialects.signature import deferred
from pdlpy.dialects.type_rules import members_of
from pdlpy.ir.attributes import integers_of, items_of, string_of
from pdlpy.ir.types import Type, extras_of, is_complex, is_float, is_integer, part_of

# Element types.


def _kind(dtype: Type) -> Hashable:
    """Two quantized types count as one if only their scales and zero points differ."""
    parts = quantized(dtype)
    return (parts.storage, parts.limits, parts.expressed, parts.axis is None) if parts else dtype


def _expressed(dtype: Type) -> Type | None:
    parts = quantized(dtype)
    return parts.expressed if parts else dtype


def _are_alike(a: Type, b: Type) -> bool:
    if a.container and a.container == b.container:
        return _kind(a.dtype) == _kind(b.dtype) and agree(a.shape, b.shape)
    return a == b


def _all_types(op: OpView) -> list[Type]:
    groups = op.definition.signature.groups if op.definition.signature else ()
    return [type_ for group in groups for type_ in op.types(group.name)]


def _paired(op: OpView, first: str, second: str) -> list[tuple[Type, Type]]:
    left, right = op.types(first), op.types(second)
    need(len(left) == len(right), f"{first} and {second} must have as many values")
    return list(zip(left, right))


def _real(dtype: Type) -> Type:
    return part_of(dtype) if is_complex(dtype) else dtype


alike = pairwise(
    lambda a, b: _kind(a.dtype) == _kind(b.dtype), "{0} and {1} must have one element type"
)
real_part = pairwise(
    lambda a, b: _kind(_real(a.dtype)) == _kind(b.dtype),
    "the elements of {1} must have the type of the real part of those of {0}",
)
same_expressed = pairwise(
    lambda a, b: _expressed(a.dtype) == _expressed(b.dtype),
    "{0} and {1} must stand for floats of one type",
)


def all_alike(op: OpView) -> None:
    kinds = {_kind(type_.dtype) for type_ in _all_types(op)}
    need(len(kinds) == 1, "all must have one element type")


def each_alike(op: OpView, first: str, second: str) -> None:
    fits = all(_are_alike(a, b) for a, b in _paired(op, first, second))
    need(fits, f"each of {second} must have the type of one of {first}, in turn")


def each_dtype(op: OpView, first: str, second: str) -> None:
    fits = all(_kind(a.dtype) == _kind(b.dtype) for a, b in _paired(op, first, second))
    need(fits, f"each of {second} must have the element type of one of {first}, in turn")


def _width(dtype: Type) -> int:
    return (stored_type(_real(dtype)).bits or 0) * (2 if is_complex(dtype) else 1)


def _promotes(narrow: Type, wide: Type) -> bool:
    """A reduction may work in a wider type of the same sort."""
    sorts = [
        (
            is_integer(dtype),
            is_float(dtype),
            is_complex(dtype),
            quantized(dtype) and _expressed(dtype),
        )
        for dtype in (narrow, wide)
    ]
    return sorts[0] == sorts[1] and _width(narrow) <= _width(wide)


def promoted(op: OpView, narrow: str, wide: str) -> None:
    fits = all(_promotes(a.dtype, b.dtype) for a, b in _paired(op, narrow, wide))
    need(fits and op.types(wide), f"{wide} must have the element types of {narrow}, or wider ones")


def scatter_elements(op: OpView) -> None:
    inputs, indices, updates = scatter_operands(op)
    results = op.types("result")
    need(is_integer(indices.dtype) and indices.dtype.bits != 1, "the indices must be integers")
    need(len(results) == len(inputs), "there must be a result for each input")
    pairs = (*zip(inputs, results), *zip(updates, results))
    fits = all(_promotes(a.dtype, b.dtype) for a, b in pairs)
    need(fits, "a result must have the element type of its input and its update, or a wider one")


def reinterprets(op: OpView, source: str, target: str) -> None:
    """Between two widths, the narrow elements have one more dimension, which fills a wide one."""
    narrow, wide = sorted((op.type(source), op.type(target)), key=lambda type_: _width(type_.dtype))
    need(is_complex(narrow.dtype) == is_complex(wide.dtype), "both or neither must be complex")
    ratio, rest = divmod(_width(wide.dtype), _width(narrow.dtype))
    expected = (*(wide.shape or ()), *([ratio] if ratio > 1 else []))
    need(not rest and agree(narrow.shape, expected), "the shapes must hold the same bits")


def fft_elements(op: OpView) -> None:
    taken, made, kind = op.type("operand").dtype, op.type("result").dtype, op.word("fft_type")
    fits = is_complex(taken) == (kind != "RFFT") and is_complex(made) == (kind != "IRFFT")
    need(fits and _real(taken) == _real(made), f"these are not the element types of an {kind}")


def holds_constant(op: OpView, group: str) -> None:
    type_ = op.type(group)
    fits = deferred(ANY_TENSOR).accepts(type_) and product(type_.shape) is not None
    need(fits, f"{group} must be a static tensor of booleans, or of numbers of StableHLO's widths")


def distribution(op: OpView) -> None:
    is_uniform = op.word("rng_distribution") == "UNIFORM"
    need(is_uniform or is_float(op.type("result").dtype), "a normal distribution needs floats")


# Quantized types.


def scales_fit(op: OpView) -> None:
    for type_ in _all_types(op):
        parts, shape = quantized(type_.dtype), type_.shape
        if parts and parts.axis is not None and shape is not None:
            fits = parts.axis < len(shape) and sizes_agree(shape[parts.axis], len(parts.scales))
            need(fits, f"{type_} must have a scale for each slice along its quantized dimension")


def per_tensor(op: OpView, group: str) -> None:
    axes = {parts.axis for type_ in op.types(group) if (parts := quantized(type_.dtype))}
    need(axes <= {None}, f"a quantized value of {group} must have one scale")


def same_scales(op: OpView, source: str, target: str) -> None:
    old, new = (quantized(op.type(group).dtype) for group in (source, target))
    if old and new:
        # Broadcasting repeats the one scale of a dimension of size 1.
        times = len(new.scales) if len(old.scales) == 1 else 1
        fits = (old.scales * times, old.zero_points * times) == (new.scales, new.zero_points)
        need(fits, f"{source} and {target} must have the same scales and zero points")


def transposes_axis(op: OpView) -> None:
    old, new = (quantized(op.type(group).dtype) for group in ("operand", "result"))
    if old and new and new.axis is not None:
        moved = op.integers("permutation")[new.axis : new.axis + 1]
        need(moved == (old.axis,), "the quantized dimension must move with the permutation")


def adds(op: OpView) -> None:
    types = [type_.dtype for type_ in _all_types(op)]
    parts = [found for dtype in types if (found := quantized(dtype))]
    if len(parts) < len(types):
        need(len(set(types)) == 1, "operands and result must have one element type")
        return
    kinds = {(found.storage, found.expressed) for found in parts}
    need(len(kinds) == 1, "operands and result must have one element type")
    axes = {found.axis for found in parts[:-1]} - {None}
    need((axes or {None}) == {parts[-1].axis}, "the result must be quantized as the operands are")


def _quantized_product(op: OpView) -> None:
    """Either all is quantized, or only the weights on the right."""
    dtypes = [type_.dtype for type_ in (*op.types("operands"), op.type("result"))]
    lhs, rhs, result = map(quantized, dtypes)
    if lhs or rhs or result:
        need(rhs and bool(lhs) == bool(result), "the right side must be quantized, or all, or none")
        need(len(set(map(_expressed, dtypes))) == 1, "all must stand for floats of one type")
    if lhs and rhs and result:
        need(lhs.storage == rhs.storage, "both sides must be stored in one type")
        fits = lhs.axis is None and (rhs.axis is not None or result.axis is None)
        need(fits, "only the right side, and then the result, can have a scale for each slice")


def dot_elements(op: OpView) -> None:
    _quantized_product(op)
    if weights := quantized(op.types("operands")[1].dtype):
        summed = field(op.attribute("dot_dimension_numbers"), "rhs_contracting_dimensions")
        need(set(weights.zero_points) == {"0"}, "the right side must have a zero point of 0")
        need(weights.axis not in summed, "a summed dimension cannot be the quantized one")


def convolution_elements(op: OpView) -> None:
    _quantized_product(op)
    lhs, rhs, result = (type_.dtype for type_ in (*op.types("operands"), op.type("result")))
    numbers = op.attribute("dimension_numbers")
    for dtype, key in (
        (rhs, "kernel_output_feature_dimension"),
        (result, "output_feature_dimension"),
    ):
        axis = parts.axis if (parts := quantized(dtype)) else None
        need(axis in (None, number_in(numbers, key)), "only output features can have own scales")
    fits = quantized(rhs) or lhs == rhs or all(is_float(x) and x.bits == 8 for x in (lhs, rhs))
    need(fits, "the input and the kernel must have one element type")


# Shapes that the op is given, and does not work out.


def ranked_alike(op: OpView) -> None:
    need(
        len({type_.shape is None for type_ in _all_types(op)}) == 1, "all or none must have a rank"
    )


def bounded(op: OpView, group: str) -> None:
    type_ = op.type(group)
    has_bounds = "bounds" in (extras_of(type_).encoding or "")
    need(has_bounds or product(type_.shape) is not None, f"{group} must have a static shape")


def keeps_count(op: OpView) -> None:
    fits = sizes_agree(product(op.shape("operand")), product(known_integers(op, "output_shape")))
    need(fits, "output_shape must have as many elements as the operand")


def placed(op: OpView) -> None:
    places, narrow, wide = (
        op.integers("broadcast_dimensions"),
        op.shape("operand"),
        op.shape("result"),
    )
    wording = "broadcast_dimensions must give each size of operand its place in result"
    need(len(places) == len(narrow), wording)
    need_dimensions(places, len(wide), "broadcast_dimensions")
    need(all(size == 1 or sizes_agree(size, wide[at]) for size, at in zip(narrow, places)), wording)
    known = [dim for x in ("", "non") for dim in op.integers(f"known_{x}expanding_dimensions")]
    need_dimensions(known, len(narrow), "the dimensions that are known to expand or not")
    old, new = (quantized(op.type(group).dtype) for group in ("operand", "result"))
    if old and new and old.axis is not None:
        fits = places[old.axis : old.axis + 1] == (new.axis,)
        need(fits, "the quantized dimension must move with broadcast_dimensions")


def sizes_of(op: OpView, lists: str, group: str) -> None:
    fits = all(shape == (len(op.shape(group)),) for shape in each(op, lists))
    need(fits, f"each of {lists} must have a number for each dimension of {group}")
    need(len(set(op.types(lists))) == 1, f"the values of {lists} must have one type")


def within_bound(op: OpView) -> None:
    """A size that is set when the program runs is at most the size that there was."""
    dim = dimension(op, "dimension", op.shape("operand"))
    room = op.shape("operand")[dim]
    sizes = [*op.shape("result")[dim : dim + 1], set_dimension_size(op)[dim]]
    need(room is None or all((size or 0) <= room for size in sizes), "the size cannot grow")


def square(op: OpView, group: str) -> None:
    shape = op.shape(group)
    need(len(shape) >= 2 and sizes_agree(*shape[-2:]), f"{group} must hold square matrices")


def maps_every_dimension(op: OpView) -> None:
    fits = op.integers("dimensions") == tuple(range(len(op.shape("operands"))))
    need(fits, "dimensions must list all, in order")


def scans(op: OpView) -> None:
    shapes = [type_.shape for group in ("inputs", "outputs") for type_ in op.types(group)]
    need(shapes, "there must be an input or an output")
    need(all(type_.shape is not None for type_ in _all_types(op)), "each value must have a rank")
    sizes = [shape[dimension(op, "dimension", shape)] for shape in shapes if shape is not None]
    sizes += [op.integer("scan_dim_size")] if op.attribute("scan_dim_size") else []
    one_size(sizes, "the inputs and outputs must have one size in the scanned dimension")


# Attributes.


def precisions(op: OpView) -> None:
    words = [string_of(item) for item in op.items("precision_config")]
    need(len(words) <= 2, "precision_config has one word for each side")


# The ways to multiply that some hardware has: the factors' type, the sum's, and how many passes.
_ALGORITHMS = {
    ("f8E4M3FN", "f32"): (1, 3, 4),
    ("bf16", "bf16"): (1,),
    ("bf16", "f32"): (1, 3, 6, 9),
    ("f16", "f16"): (1,),
    ("f16", "f32"): (1,),
    ("tf32", "f32"): (1, 3),
    ("f32", "f32"): (1,),
    ("f64", "f64"): (1,),
}


def algorithm(op: OpView) -> None:
    chosen = op.attribute("algorithm")
    if chosen is None:
        return
    words = {string_of(item) for item in op.items("precision_config")}
    need(words <= {"DEFAULT"}, "with an algorithm, the precision must be DEFAULT")
    lhs, rhs, total = (
        str(chosen.get(f"{x}_type")) for x in ("lhs_precision", "rhs_precision", "accumulation")
    )
    passes = number_in(chosen, "num_primitive_operations")
    are_small = all(re.match("f8E[345]", factor) for factor in (lhs, rhs)) and (total, passes) == (
        "f32",
        1,
    )
    is_listed = lhs == rhs and passes in _ALGORITHMS.get((lhs, total), ())
    is_known = are_small or (is_listed and not number_in(chosen, "allow_imprecise_accumulation"))
    is_whole = all(number_in(chosen, f"{side}_component_count") == 1 for side in ("lhs", "rhs"))
    need(is_known and is_whole, "the algorithm must be one that some hardware has")


def accuracy(op: OpView) -> None:
    if asked := op.attribute("result_accuracy"):
        bounds = (asked.get(key) for key in ("atol", "rtol", "ulps"))
        need(asked.get("mode"), "result_accuracy must have a mode")
        fits = any(bound and bound.value for bound in bounds) == ("TOLERANCE" in asked.text)
        need(fits, "result_accuracy has a bound above 0 just if its mode is TOLERANCE")


def namespaced(op: OpView, key: str) -> None:
    fits = re.fullmatch(r"[a-zA-Z]\w*(\.[\w$]+)+", op.word(key) or "", re.ASCII)
    need(fits, f'{key} must be like an op\'s name, as in "my.op"')


def custom_call(op: OpView) -> None:
    config = op.attribute("backend_config")
    fits = config is None or (config.kind == "dictionary") == (op.integer("api_version") == 4)
    need(fits, "backend_config is a dictionary for api_version 4, and a string for any other")
    has_layouts = [bool(op.attribute(f"{side}_layouts")) for side in ("operand", "result")]
    need(has_layouts[0] == has_layouts[1], "operand_layouts and result_layouts go together")
    results = op.types("result")
    if has_layouts[0]:
        is_tuple = len(results) == 1 and results[0].text.startswith("tuple")
        _need_layouts(op, "operand_layouts", op.types("operands"))
        _need_layouts(op, "result_layouts", members_of(results[0]) if is_tuple else results)
    need(len(op.items("result_tilings")) in (0, len(results)), "each result must have a tiling")
    buffers = sum(result.container == "memref" for result in results)
    has_aliases = len(op.items("output_operand_aliases")) >= buffers
    is_new = op.word("call_target_name") in ("CreateBuffer", "Pin")
    need(has_aliases or is_new, "a result that is a buffer must alias an operand")
    for alias in op.items("output_operand_aliases"):
        path = (number_in(alias, "operand_index"), *field(alias, "operand_tuple_indices"))
        output = (*([0] if len(results) == 1 else []), *field(alias, "output_tuple_indices"))
        fits = _member_at(op.types("operands"), path) == _member_at(results, output)
        need(fits, "an output must have the type of the operand that it aliases")


def _need_layouts(op: OpView, key: str, types: Sequence[Type]) -> None:
    orders = [sorted(integers_of(layout) or ()) for layout in op.items(key)]
    fits = orders == [list(range(len(type_.shape or ()))) for type_ in types]
    need(fits, f"{key} must have a permutation of the dimensions of each value")


def _member_at(types: Sequence[Type], path: Sequence[int]) -> Sequence[Type]:
    for depth, index in enumerate(path):
        types = members_of(types[0]) if depth else types
        need(0 <= index < len(types), "an index must be inside its tuple")
        types = [types[index]]
    return types


def bundles(op: OpView, members: str, bundle: str) -> None:
    fits = members_of(op.type(bundle)) == list(op.types(members))
    need(fits, f"{bundle} must hold the types of {members}")


def picks(op: OpView) -> None:
    (member,) = _member_at(op.types("operand"), (0, op.integer("index")))
    need(_are_alike(member, op.type("result")), f"the result must have the type {member}")


# Between devices.


def _rows(op: OpView, key: str) -> list[tuple[int, ...]]:
    table = op.attribute(key)
    need(table and table.type and len(table.type.shape or ()) == 2, f"{key} must have rank 2")
    return [integers_of(row) or () for row in (table and items_of(table)) or ()]


def replicas(op: OpView, members: str = "all") -> None:
    """`uneven` groups are filled up with -1. With `some`, not every replica need take part."""
    ids = [number for row in _rows(op, "replica_groups") for number in row]
    ids = [number for number in ids if number != -1 or members != "uneven"]
    need_dimensions(
        ids, max(ids, default=0) + 1 if members == "some" else len(ids), "replica_groups"
    )
    if op.attribute("use_global_device_ids"):
        has_channel = number_in(op.attribute("channel_handle"), "handle") > 0
        need(ids and has_channel, "global ids need replica_groups, and a positive channel handle")
    need(op.types("operands"), "there must be an operand")


def pairs_devices(op: OpView) -> None:
    pairs = _rows(op, "source_target_pairs")
    need(all(len(pair) == 2 and min(pair) >= 0 for pair in pairs), "each pair must be two ids")
    fits = all(a[0] != b[0] and a[1] != b[1] for a, b in combinations(pairs, 2))
    need(fits, "a device can send only once, and receive only once")


def rooted(op: OpView, results: str = "alike") -> None:
    """The last operand may list, for each of the others, the device that has the result."""
    data, given = list(op.types("operands")), op.types("result")
    if op.attribute("has_dynamic_root"):
        roots = data.pop()
        fits = data and roots.dtype.text == "i32" and roots.shape == (len(data),)
        need(fits, "the last operand must have an i32 for each of the others")
    fits = len(data) == len(given) and all(
        _promotes(a.dtype, b.dtype) and agree(a.shape, b.shape)
        if results == "promoted"
        else _are_alike(a, b)
        for a, b in zip(data, given)
    )
    need(fits, "each result must have the type of its operand")


def _need_multiple(op: OpView, key: str, parts: str, wholes: str) -> None:
    for part, whole in _paired(op, parts, wholes):
        a, b = (shape[dimension(op, key, shape)] for shape in (part.shape or (), whole.shape or ()))
        fits = 0 not in (a, b) and (a is None or b is None or b % a == 0)
        need(fits, f"along {key}, the size of {wholes} must be a multiple of that of {parts}")


def divides_along(op: OpView, key: str) -> None:
    _need_multiple(op, key, "result", "operands")


def multiplies_along(op: OpView, key: str) -> None:
    _need_multiple(op, key, "operands", "result")


def infeed_layout(op: OpView) -> None:
    fits = not op.attribute("layout") or len(op.items("layout")) == len(op.types("outputs"))
    need(fits, "layout must have a list for each output")


def channel(op: OpView, with_host: str) -> None:
    """A channel's type is 1 between devices, 2 to the host, and 3 from it."""
    wanted = int(with_host) if op.integer("is_host_transfer") else 1
    fits = number_in(op.attribute("channel_handle"), "type") == wanted
    need(fits, f"the channel must have the type {wanted}")
    if op.attribute("source_target_pairs"):
        pairs_devices(op)
