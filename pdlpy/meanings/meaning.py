"""Meaning: what an op computes, whichever op spells it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.nodes import Op
from pdlpy.ir.text.writer import entries_text
from pdlpy.ir.types import Type
from pdlpy.rules.model import Builtin, Term


class OperandDimension(NamedTuple):
    operand: int
    dim: int


class Loop(NamedTuple):
    """The dimensions that one loop runs along, which are all of one size, and its usual name."""

    name: str
    places: Sequence[OperandDimension]


class Work(NamedTuple):
    """What `coverage` counts of an op. `flops` is None if a size is dynamic."""

    flops: int | None


class ExampleOp(NamedTuple):
    """What a witness needs of an op with this meaning.

    `fact(builtin, *arguments)` gives what the solver chose for a function of the op, or None.
    """

    name: str
    form: Any
    operands: Sequence[tuple[str, Type]]
    attributes: Mapping[str, Attribute]
    fact: Callable[..., object]


class Meaning(NamedTuple):
    """All that the language, the matcher, the prover and the reports know of one meaning.

    An op with the meaning has a *form*, such as a contraction's layout. A rule writes it as a
    string after the keyword, and the `form` built-in's sort parses that. What a form implies is
    stated by that built-in's axioms.
    """

    keyword: str
    noun: str  # "a contraction"
    sought: str  # how to name all the ops that can spell it
    op_names: Sequence[str]
    form: Builtin  # from an op to its form, which is absent unless the op has this meaning
    functions: Sequence[Builtin]  # its other built-ins
    usual_name: str  # of such an op in a rule that is printed
    operand_names: Sequence[str]
    operands_wanted: str  # for the message when a rule lists other operands
    ranks: Callable[[Any], Sequence[int]]  # of the operands, for a form
    loops: Callable[[Any], Sequence[Loop]]
    form_of: Callable[[Op], Any]  # None unless the op has this meaning
    # For reports
    resembles: Callable[[Op], bool]  # whether a miss at this op is worth telling
    why_not: Callable[[Op], str | None]  # for an op that only looks like one
    advice: Callable[[Op, Any, Any], str]  # how to get from the op's form to the wanted one
    describe: Callable[[Any, Sequence[str]], str]  # from a form and the operands' shapes
    work: Callable[[Op], Work | None]  # None for an op that `coverage` does not count
    # For witnesses
    usual_op: str
    usual_forms: Callable[[Sequence[Term]], Iterable[Any]]  # given the tests to pass
    write_example: Callable[[ExampleOp], tuple[str, Sequence[Type]]]  # its text and result types


def structured_text(
    head: str,
    operands: Sequence[tuple[str, Type]],
    attributes: Mapping[str, Attribute],
    body: str = "",
) -> tuple[str, Sequence[Type]]:
    """A linalg op with one output in custom form, which spares writing a named op's body."""
    *inputs, (output, output_type) = operands
    names, types = (", ".join(map(str, column)) for column in zip(*inputs))
    values = f" ins({names} : {types}) outs({output} : {output_type})"
    entries = f" {{{entries_text(attributes)}}}" if attributes else ""
    if body:
        text = head + values + (f" attrs ={entries}" if entries else "") + body
    else:
        text = head + entries + values
    if output_type.container != "tensor":
        return text, []
    return f"{text} -> {output_type}", [output_type]
