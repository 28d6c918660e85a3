"""Reads the loops of an op that has indexing maps, as linalg's ops and `vector.contract` do."""

from collections.abc import Sequence
from functools import lru_cache

from pdlpy.dialects.reading import SEGMENTS
from pdlpy.dialects.registry import shipped
from pdlpy.ir.attributes import Attribute, string_of
from pdlpy.ir.literals.affine_maps import affine_map_of
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.nodes import Op
from pdlpy.rules.meanings.multiply_add import mentions_both
from pdlpy.rules.meanings.nest import Nest

GENERIC = "linalg.generic"


def may_multiply_two(op: Op) -> bool:
    return len(op.operand_list) == 3 and mentions_both(op)


def items_of_maps(maps: Attribute | None) -> Sequence[Attribute]:
    return maps.value if maps and maps.kind == "array" else ()


def indexing_maps(op: Op) -> Attribute | None:
    """Those that its definition fixes, or else its own."""
    fixed = shipped(op.name).maps
    return parse_attribute(fixed) if fixed else op.attribute("indexing_maps")


def is_typed(op: Op) -> bool:
    return all(value.type for value in op.operand_list)


def loops_fit(op: Op, layout: Nest) -> bool:
    """Whether the op has the layout's inputs, and reduces just the loops that its result lacks."""
    segments, iterators = op.attribute(SEGMENTS), op.attribute("iterator_types")
    if segments is not None and getattr(segments.get(0), "value", None) != layout.input_count:
        return False
    return iterators is not None and _iterators_fit(layout, iterators)


@lru_cache(maxsize=1024)
def _iterators_fit(layout: Nest, iterators: Attribute) -> bool:
    return iterators.kind == "array" and list(map(string_of, iterators.value)) == layout.iterators


def picked_loops(item: Attribute) -> Sequence[int]:
    affine_map = affine_map_of(item)
    return (affine_map.picked_dimensions if affine_map else None) or ()
