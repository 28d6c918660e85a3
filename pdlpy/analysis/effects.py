"""What one op does to memory, as far as its definition says. `accesses` adds regions and calls.

Invariant: `is_pure` is true, and `may_overlap` false, only where that is certain. The first lets a
dead op be erased and the second lets a load pass a store, so a wrong guess would change what the
program does. An op with no definition is therefore not pure, and a value of unknown type may be a
buffer.

A definition's `Effects` are about the buffers among the operands:

    linalg.fill ins(%c : f32) outs(%t : tensor<4xf32>)    // pure: a tensor is a value
    linalg.fill ins(%c : f32) outs(%m : memref<4xf32>)    // writes %m

`buffers_read` and `buffers_written` list only what a definition states. They are empty for
`Effects.UNKNOWN`, which their callers must treat as touching anything.
"""

from collections.abc import Sequence

from pdlpy.dialects.reading import SEGMENTS
from pdlpy.dialects.registry import definition_named, definition_of
from pdlpy.dialects.traits import Effects
from pdlpy.dialects.verify import operand_groups
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.types import Type, is_mutable

_READING = Effects.READS, Effects.READS_AND_WRITES
_WRITING = Effects.WRITES, Effects.READS_AND_WRITES


def is_pure(op: Op) -> bool:
    """Whether an op can be erased once nothing uses its results."""
    return all(map(_has_no_effect, op.walk())) if op.regions else _has_no_effect(op)


def _has_no_effect(op: Op) -> bool:
    effects = definition_of(op).effects
    if effects in (*_READING, *_WRITING) and buffers_among(op.operand_list):
        return False
    if not may_be_pure(effects):
        return False
    if not definition_of(op).traits.regions or op.regions:
        return True
    parsed = op.parsed()
    payload = parsed.payload if parsed else None
    return not payload or definition_named(payload.name, op).effects is Effects.NONE


def may_be_pure(effects: Effects) -> bool:
    """An op that reads and writes only tensors does nothing, because tensors are values."""
    return effects not in (Effects.UNKNOWN, Effects.ALLOCATES)


def buffers_among(values: Sequence[Value]) -> list[Value]:
    """Those that can be written to, or could because their type is not known."""
    return [value for value in values if value.type is None or is_mutable(value.type)]


def may_be_memory(type_: Type | None) -> bool:
    """For an op with no definition: a dialect's own type may be a pointer or a handle."""
    if type_ is None or is_mutable(type_):
        return True
    return type_.text.startswith("!") and not type_.text.startswith("!torch.")


def buffers_read(op: Op) -> list[Value]:
    return buffers_among(op.operand_list) if definition_of(op).effects in _READING else []


def buffers_written(op: Op) -> list[Value]:
    definition = definition_of(op)
    if definition.effects not in _WRITING:
        return []
    written = op.operand_list
    if definition.written and not op.opaque:
        groups = operand_groups(definition, written, op.attribute(SEGMENTS))
        written = groups[definition.written] if groups else written
    return buffers_among(written)


def may_overlap(first: Value, second: Value) -> bool:
    """Two buffers are apart if one is newly allocated, and the other is too or was there before."""
    first, second = viewed(first), viewed(second)
    if first is second:
        return True
    is_new = [is_allocated(first), is_allocated(second)]
    is_given = [_is_function_argument(first), _is_function_argument(second)]
    return not (all(is_new) or (any(is_new) and any(is_given)))


def viewed(buffer: Value) -> Value:
    """The buffer under any chain of views, such as subviews and casts."""
    seen = set()  # a graph region can hold a cycle
    while (op := buffer.definition) and definition_of(op).traits.view and op.operand_list:
        if op in seen:
            break
        seen.add(op)
        buffer = op.operand_list[0]
    return buffer


def is_allocated(buffer: Value) -> bool:
    op = buffer.definition
    return op is not None and definition_of(op).effects is Effects.ALLOCATES


def _is_function_argument(buffer: Value) -> bool:
    region = buffer.block.region
    is_entry = buffer.definition is None and region is not None and buffer.block is region.blocks[0]
    return is_entry and region is not None and region.parent.kind.is_function
