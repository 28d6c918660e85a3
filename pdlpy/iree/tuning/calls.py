"""The functions of a model that are timed, with their inputs."""

import math
import os
import re
from collections.abc import Sequence

from pdlpy.analysis.symbol_tables import name_of
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.types import Type, signature_of
from pdlpy.iree.executables import Program, text_of
from pdlpy.iree.tools import value_among
from pdlpy.iree.tuning import numbers
from pdlpy.records import frozen
from pdlpy.source import PdlError

_ELEMENT = re.compile(r"hal\.element_type<(.+?)> :")
_CALLEE = re.compile(r'util\.call @("[^"]*"|[\w$.-]+)')
_MOST_CALLS = 4  # that an argument is followed through


@frozen
class Tensor:
    shape: tuple[int, ...]
    dtype: Type


@frozen
class Call:
    """`arguments` is empty if the user's flags have the inputs."""

    function: str
    arguments: Sequence[Tensor]

    def flags(self, folder: str, is_signed: bool) -> list[str]:
        """Writes the inputs. Those after the first are as small as weights, so sums stay finite."""
        flags = [f"--function={self.function}"]
        for number, tensor in enumerate(self.arguments):
            count, path = math.prod(tensor.shape), os.path.join(folder, f"input{number}.bin")
            fan = count ** (1 / 2 if len(tensor.shape) < 3 else 2 / 3) if number and count else 1
            size = fan ** (-1 / 2 if is_signed else -1) * 2
            with open(path, "wb") as file:
                file.write(numbers.random_bytes(tensor.dtype, count, size, is_signed, number))
            flags.append(f"--input={'x'.join(map(str, (*tensor.shape, tensor.dtype)))}=@{path}")
        return flags


def calls_of(program: Program, run_flags: Sequence[str]) -> list[Call]:
    functions = {name_of(op) or "": op for op in program.ops if op.kind.is_function}
    entries = {name: op for name, op in functions.items() if _is_an_entry(op)}
    listed = ", ".join(entries) or "none"
    if wanted := value_among(run_flags, "function"):
        if wanted not in entries:
            raise PdlError(f"the model has no public function '{wanted}' to time; it has {listed}")
        entries = {wanted: entries[wanted]}
    has_inputs = value_among(run_flags, "input") is not None
    if not entries or (has_inputs and len(entries) > 1):
        raise PdlError(f"name the function to time with --function; the model has {listed}")
    return [
        Call(name, () if has_inputs else _arguments(op, functions)) for name, op in entries.items()
    ]


def _is_an_entry(function: Op) -> bool:
    """One that takes a fence is the asynchronous twin of another."""
    type_ = function.attribute("function_type")
    takes_fence = type_ and "!hal.fence" in map(str, signature_of(type_.value).inputs)
    return str(function.attribute("sym_visibility")) == '"public"' and not takes_fence


def _arguments(function: Op, functions: dict[str, Op]) -> list[Tensor]:
    tensors = []
    for number, argument in enumerate(function.regions[0].blocks[0].arguments):
        tensor = _asserted(argument, functions, _MOST_CALLS)
        if tensor is None:
            problem = (
                f"argument {number} of @{name_of(function)} is no plain tensor of a fixed size"
            )
            raise PdlError(f"{problem}; give each argument with --input, as --input=8x4xf32=@x.bin")
        tensors.append(tensor)
    return tensors


def _asserted(value: Value, functions: dict[str, Op], calls_left: int) -> Tensor | None:
    """By now a tensor is a buffer view, and only IREE's check of it tells its type."""
    for user, index in value.uses:
        if user.name == "hal.buffer_view.assert":
            *sizes, element, _ = (operand.definition for operand in user.operands[1:])
            written = [size and size.attribute("value") for size in sizes]
            shape = tuple(size.value for size in written if size)
            spelt = _ELEMENT.search(text_of(element)) if element else None
            if spelt and len(shape) == len(sizes) and numbers.can_make(parse_type(spelt[1])):
                return Tensor(shape, parse_type(spelt[1]))
        elif calls_left and (called := _CALLEE.search(text_of(user))):
            callee = functions.get(called[1].strip('"'))
            if callee and callee.regions:
                inner = callee.regions[0].blocks[0].arguments[index]
                if found := _asserted(inner, functions, calls_left - 1):
                    return found
    return None
