"""The element types and attributes of StableHLO and CHLO."""

import re
from collections.abc import Callable

from pdlpy.dialects.attribute_kinds import AttributeDefinition
from pdlpy.dialects.attribute_kinds.structs import BOOL, FLOAT_TYPE, INTEGER, INTEGERS, Struct
from pdlpy.dialects.definition import Dialect

DIRECTIONS = "EQ|NE|GE|GT|LE|LT"
COMPARED_AS = "NOTYPE|FLOAT|TOTALORDER|SIGNED|UNSIGNED"
PRECISIONS = "DEFAULT|HIGH|HIGHEST"

_WIDTH = "width(2 | 4 | 8 | 16 | 32 | 64)"
_SIGNED = f"signless & {_WIDTH}"
_INTEGER = f"{_SIGNED} | unsigned & {_WIDTH}"
_FLOAT = "float & not (tf32 | f80 | f128)"
_COMPLEX = "complex & of(f32 | f64)"
_QUANTIZED = "!quant.uniform<...> & storage(width(2 | 4 | 8 | 16 | 32))"
_PER_TENSOR = f"{_QUANTIZED} & not per_axis"
_PLAIN = f"i1 | {_INTEGER} | {_FLOAT} | {_COMPLEX}"

# By name: the words for the elements, and the condition on them.
_TENSORS = {
    "AnyTensor": ("booleans or numbers of StableHLO's widths", f"{_PLAIN} | {_QUANTIZED}"),
    "Tensor": ("booleans or numbers of StableHLO's widths", f"{_PLAIN} | {_PER_TENSOR}"),
    "Unquantized": ("booleans or numbers that are not quantized", _PLAIN),
    "Booleans": ("i1", "i1"),
    "Bits": ("booleans or integers", f"i1 | {_INTEGER}"),
    "Integers": ("integers", _INTEGER),
    "Floats": ("floats", _FLOAT),
    "Complex": ("complex numbers", _COMPLEX),
    "ComplexParts": ("f32 or f64", "f32 | f64"),
    "Quantized": ("quantized integers", _QUANTIZED),
    "Numbers": ("numbers", f"{_INTEGER} | {_FLOAT} | {_COMPLEX} | {_PER_TENSOR}"),
    "SignedNumbers": ("signed numbers", f"{_SIGNED} | {_FLOAT} | {_COMPLEX} | {_PER_TENSOR}"),
    "RealNumbers": ("booleans, integers or floats", f"i1 | {_INTEGER} | {_FLOAT}"),
    "IntegersOrFloats": ("integers or floats", f"{_INTEGER} | {_FLOAT}"),
    "FloatsOrComplex": ("floats or complex numbers", f"{_FLOAT} | {_COMPLEX}"),
    "FloatsOrQuantized": ("floats or quantized integers", f"{_FLOAT} | {_QUANTIZED}"),
    # A quantized integer stands for a float.
    "QuantizableFloats": ("floats", f"{_FLOAT} | {_PER_TENSOR}"),
    "Fractions": ("floats or complex numbers", f"{_FLOAT} | {_COMPLEX} | {_PER_TENSOR}"),
}
ANY_TENSOR = f"tensor & ranked & of({_PLAIN} | {_QUANTIZED})"


def name_constraints(dialect: Dialect, container: str = "tensor & ranked") -> None:
    words = "a ranked tensor" if "ranked" in container else "a tensor"
    for name, (elements, condition) in _TENSORS.items():
        dialect.constraint(name, f"{words} of {elements}", f"{container} & of({condition})")
    ranked = f"tensor & ranked & of({_INTEGER})"
    dialect.constraint("RankedIntegers", "a ranked tensor of integers", ranked)
    dialect.constraint(
        "OneInteger", "an integer in a tensor of rank 0", f"tensor & rank(0) & of({_INTEGER})"
    )
    dialect.constraint(
        "Sizes",
        "a list of integers, as a static tensor of rank 1",
        f"tensor & static & rank(1) & of(index | {_INTEGER})",
    )
    value = f"{ANY_TENSOR} | !stablehlo.token"
    held = f"{value} | !stablehlo.future<...> | memref & ranked"
    for name, words, condition in (
        ("Value", "a ranked tensor of StableHLO's elements, or a token", value),
        ("HeldValue", "a ranked tensor of StableHLO's elements, a token or a buffer", held),
        ("ValueOrTuple", "a ranked tensor, a token, a buffer or a tuple", f"{held} | tuple"),
        (
            "ValueOrUnranked",
            "a tensor, a token or a tuple",
            f"{held} | tuple | tensor & of({_PLAIN})",
        ),
    ):
        dialect.constraint(name, words, condition)


def _struct(
    name: str,
    lists: str = "",
    integers: str = "",
    optional: bool = True,
    is_drawn: Callable[[str], bool] | None = None,
    **others: str,
) -> AttributeDefinition:
    fields = dict.fromkeys(lists.split(), INTEGERS) | dict.fromkeys(integers.split(), INTEGER)
    return AttributeDefinition(Struct(name, fields | others, optional, is_drawn), True)


# In each, the lists that play one part stand in the same place.
GATHER_FIELDS = (
    "offset_dims collapsed_slice_dims operand_batching_dims start_indices_batching_dims"
    " start_index_map"
)
SCATTER_FIELDS = (
    "update_window_dims inserted_window_dims input_batching_dims scatter_indices_batching_dims"
    " scatter_dims_to_operand_dims"
)
_DOT_FIELDS = (
    "lhs_batching_dimensions rhs_batching_dimensions lhs_contracting_dimensions"
    " rhs_contracting_dimensions"
)


def _are_layouts(text: str) -> bool:
    """`[b,0,1,f]x[0,1,i,o]->[b,0,1,f]`: each has its two letters, and numbers the rest from 0."""
    found = re.fullmatch(r"\[(.*)\]x\[(.*)\]->\[(.*)\]", text)
    layouts = [layout.split(",") for layout in found.groups()] if found else []
    return bool(layouts) and all(
        sorted(layout) == sorted([*letters, *map(str, range(len(layout) - 2))])
        for layout, letters in zip(layouts, ("bf", "io", "bf"))
    )


GATHER = _struct("#stablehlo.gather", GATHER_FIELDS, "index_vector_dim")
SCATTER = _struct("#stablehlo.scatter", SCATTER_FIELDS, "index_vector_dim")
DOT = _struct("#stablehlo.dot", _DOT_FIELDS)
RAGGED_DOT = _struct(
    "#chlo.ragged_dot", f"{_DOT_FIELDS} lhs_ragged_dimensions rhs_group_dimensions"
)
CONVOLUTION = _struct(
    "#stablehlo.conv",
    "input_spatial_dimensions kernel_spatial_dimensions output_spatial_dimensions",
    "input_batch_dimension input_feature_dimension kernel_input_feature_dimension"
    " kernel_output_feature_dimension output_batch_dimension output_feature_dimension",
    is_drawn=_are_layouts,
)
CHANNEL = _struct("#stablehlo.channel_handle", integers="handle type", optional=False)
ALIAS = _struct(
    "#stablehlo.output_operand_alias",
    "output_tuple_indices operand_tuple_indices",
    "operand_index",
    optional=False,
)
ALGORITHM = _struct(
    "#stablehlo.dot_algorithm",
    integers="lhs_component_count rhs_component_count num_primitive_operations",
    optional=False,
    lhs_precision_type=FLOAT_TYPE,
    rhs_precision_type=FLOAT_TYPE,
    accumulation_type=FLOAT_TYPE,
    allow_imprecise_accumulation=BOOL,
)
ACCURACY = _struct(
    "#stablehlo.result_accuracy",
    ulps=r"\d+",
    atol=r"\d[-+.\de]*",
    rtol=r"\d[-+.\de]*",
    mode="(#stablehlo.result_accuracy_mode)?<(DEFAULT|HIGHEST|TOLERANCE)>",
)
