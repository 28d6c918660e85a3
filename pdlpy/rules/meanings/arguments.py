"""Reads the constants that torch and TOSA ops take as operands."""

from typing import Any

from pdlpy.ir.attributes import number_of
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.types import is_integer
from pdlpy.rules.meanings.found import Found, LookAlike

_TORCH_CONSTANTS = {f"torch.constant.{kind}" for kind in ("int", "bool", "float", "str")}
_SPLAT_KEYS = {"tosa.const": ("values", "value"), "arith.constant": ("value",)}


def constant(value: Value) -> Any:
    """The number or string, or None if it is not a constant."""
    source = value.definition
    held = source.attribute("value") if source and source.name in _TORCH_CONSTANTS else None
    return held.value if held else None


def constants(value: Value, count: int) -> tuple[int, ...] | None:
    """A list of integers. As in PyTorch, a list of one stands for `count` of it."""
    source = value.definition
    if source is None or source.name != "torch.prim.ListConstruct":
        return None
    items = tuple(map(constant, source.operand_list))
    if len(items) not in (1, count) or not all(isinstance(item, int) for item in items):
        return None
    return items * count if len(items) == 1 else items


def is_given(value: Value) -> bool | None:
    """Whether an optional tensor is there. None if only the running program can tell."""
    if value.type and value.type.container:
        return True
    return False if value.type and value.type.text == "!torch.none" else None


def is_zero(value: Value) -> bool:
    """Whether a tensor is a constant of zeros, or is filled with one."""
    source = value.definition
    if source and source.name == "linalg.fill" and len(source.operand_list) == 2:
        source = source.operand_list[0].definition
    if source is None:
        return False
    for key in _SPLAT_KEYS.get(source.name, ()):
        if (held := source.attribute(key)) and (number := number_of(held)):
            return bool(number.value == 0)
    return False


def is_biased(found: Found) -> bool | None:
    """Whether the products are added to what may be other than zero. None if that is not known."""
    if found.bias is None or is_zero(found.bias):
        return False
    is_optional = found.bias.type and found.bias.type.text.startswith("!torch.")
    return is_given(found.bias) if is_optional else True


def unless_shifted(op: Op, found: Found | LookAlike, first_zero_point: int) -> Found | LookAlike:
    """A TOSA op takes its zero points off its inputs. Only an integer's can be other than 0."""
    lhs = op.operand_list[0].type
    if isinstance(found, LookAlike) or not (lhs and is_integer(lhs.dtype)):
        return found
    has_older_keys = any(op.attribute(key) for key in ("quantization_info", "input_zp", "a_zp"))
    if has_older_keys or not all(map(is_zero, op.operand_list[first_zero_point:])):
        return LookAlike("its zero points are not the constant 0", found.products)
    return found


def never_broadcasts_dynamic_sizes(op: Op) -> bool:
    """torch-mlir's promise that no `?` of a function is a 1 that is stretched."""
    holder = op.parent
    while holder is not None and not holder.attribute("torch.assume_strict_symbolic_shapes"):
        holder = holder.parent
    return holder is not None
