"""What a writer is given to write an op of a witness, and the parts that all writers share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from pdlpy.dialects.builder import Handle
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.literals.spell import spell
from pdlpy.ir.text.writer import entries_text
from pdlpy.ir.types import Type, is_float, splat
from pdlpy.records import frozen
from pdlpy.rules.meanings.nest import Axis, Nest

Constant = bool | int | float | str | list[int] | None
Shape = Sequence[int | None]


class ExampleOp(Protocol):
    """An op of a witness, with what the solver chose for it."""

    name: str
    form: Any
    attributes: Mapping[str, Attribute]

    def fact(self, spelling: str, *arguments: object) -> Any:
        """What one of the meaning's functions is to give for it, or None if nothing is said."""

    def numbers(self, spelling: str, count: int, usual: int) -> list[int]:
        """The same for a function that gives a list."""

    def operand(self, index: int, usual: Type | None = None) -> Handle:
        """It gets the shape of `usual`, unless the solver chose one of that rank."""

    def is_chosen(self, index: int) -> bool:
        """Whether a rule says where that operand comes from."""

    def argument(self, type_: Type) -> Handle: ...

    def bias(self, result: Type, dim: int) -> Handle:
        """The third operand, with one number for each position along a dimension of the result."""

    def chosen_type(self, index: int) -> Type: ...

    def result_dtype(self, usual: Type) -> Type: ...

    def add(self, name: str, operands: Sequence[Handle], result: str, **attributes: str) -> Handle:
        """Make another op before it."""


@frozen
class Written:
    """An op in custom form, without the names of its results."""

    text: str
    results: Sequence[Type]


@frozen
class Generic:
    """An op that the witness writes in generic form."""

    operands: Sequence[Handle]
    result: Type
    attributes: Mapping[str, str]


Writer = Callable[[ExampleOp], Written | Generic]


def shaped_like(other: Type, shape: Shape, dtype: Type) -> Type:
    return Type.shaped(other.container or "tensor", shape, dtype)


def loop_sizes(layout: Nest, inputs: Sequence[Handle]) -> dict[Axis, int | None]:
    sizes: dict[Axis, int | None] = {}
    for axes, value in zip(layout.maps, inputs):
        for axis, size in zip(axes, value.type.shape or ()):
            sizes[axis] = sizes.get(axis) or size
    return sizes


def result_type(op: ExampleOp, inputs: Sequence[Handle]) -> Type:
    sizes, first = loop_sizes(op.form, inputs), inputs[0].type
    shape = [sizes.get(loop, 1) for loop in op.form.maps[-1]]
    return shaped_like(first, shape, op.result_dtype(first.dtype))


def torch_constant(op: ExampleOp, index: int, value: Constant) -> Handle:
    """The operand at that index, if no rule asks for another."""
    return op.operand(index) if op.is_chosen(index) else _torch_constant(op, value)


def _torch_constant(op: ExampleOp, value: Constant) -> Handle:
    if value is None:
        return op.add("torch.constant.none", [], "!torch.none")
    if isinstance(value, list):
        items = [_torch_constant(op, item) for item in value]
        return op.add("torch.prim.ListConstruct", items, "!torch.list<int>")
    kind = type(value).__name__
    return op.add(f"torch.constant.{kind}", [], f"!torch.{kind}", value=spell(value))


def tosa_zeros(op: ExampleOp, index: int, dtype: Type) -> Handle:
    if op.is_chosen(index):
        return op.operand(index)
    type_ = Type.shaped("tensor", [1], dtype)
    return op.add("tosa.const", [], str(type_), values=splat(0, type_))


def structured_text(
    head: str,
    operands: Sequence[Handle],
    attributes: Mapping[str, Attribute],
    body: str = "",
    outputs: int = 1,
) -> Written:
    """A linalg op in custom form, which spares writing a named op's body."""
    values = f" ins({listed(operands[:-outputs])}) outs({listed(operands[-outputs:])})"
    entries = f" {{{entries_text(attributes)}}}" if attributes else ""
    if body:
        text = head + values + (f" attrs ={entries}" if entries else "") + body
    else:
        text = head + entries + values
    return with_results(text, operands[-outputs:])


def listed(values: Sequence[Handle]) -> str:
    names, types = (", ".join(map(str, column)) for column in zip(*values))
    return f"{names} : {types}"


def with_results(text: str, outputs: Sequence[Handle], around: str = "({})") -> Written:
    """Each tensor that is written into is a result."""
    results = [output.type for output in outputs if output.type.container == "tensor"]
    types = ", ".join(map(str, results))
    arrow = f" -> {around.format(types) if results[1:] else types}" if results else ""
    return Written(text + arrow, results)


def generic_text(op: ExampleOp, operands: Sequence[Handle], maps: str, lines: list[str]) -> Written:
    """A `linalg.generic`. In the lines of its body, the arguments are %x0, %x1 and so on."""
    attributes = dict(op.attributes)
    written_maps = attributes.pop("indexing_maps", parse_attribute(maps))
    kinds = ", ".join(f'"{kind}"' for kind in op.form.iterators)
    head = f"linalg.generic {{indexing_maps = {written_maps}, iterator_types = [{kinds}]}}"
    arguments = ", ".join(f"%x{n}: {operand.type.dtype}" for n, operand in enumerate(operands))
    body = "".join(f"  {line}\n" for line in lines)
    outputs = len(operands) - op.form.input_count
    return structured_text(
        head, operands, attributes, f" {{\n^bb0({arguments}):\n{body}}}", outputs
    )


def multiply_add(op: ExampleOp, operands: Sequence[Handle], positions: Sequence[int]) -> list[str]:
    """Lines that add the product of two arguments to a third, %xN, and call the sum %sumN."""
    *inputs, at = positions
    total, factors, lines = operands[at].type.dtype, [], []
    for index in inputs:
        dtype, name = operands[index].type.dtype, f"%x{index}"
        if dtype != total:
            sign = "u" if op.fact("cast", index) == "unsigned" else "s"
            of_integer = f"{sign}itofp" if is_float(total) else f"ext{sign}i"
            cast = "extf" if is_float(dtype) else of_integer
            lines.append(f"{name}_for{at} = arith.{cast} {name} : {dtype} to {total}")
        factors.append(name if dtype == total else f"{name}_for{at}")
    kind = "f" if is_float(total) else "i"
    lines.append(f"%product{at} = arith.mul{kind} {', '.join(factors)} : {total}")
    lines.append(f"%sum{at} = arith.add{kind} %x{at}, %product{at} : {total}")
    return lines


def with_accumulator(op: ExampleOp) -> list[Handle]:
    *inputs, total = (op.operand(index) for index in range(3))
    if op.fact("biased") is False and not op.is_chosen(2):
        total = op.add("arith.constant", [], str(total.type), value=splat(0, total.type))
    return [*inputs, total]


def generic_of_two(op: ExampleOp, maps: str) -> Written:
    operands = with_accumulator(op)
    lines = multiply_add(op, operands, (0, 1, 2))
    lines.append(f"linalg.yield %sum2 : {operands[2].type.dtype}")
    return generic_text(op, operands, maps, lines)
