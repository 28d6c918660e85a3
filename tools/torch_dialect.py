"""Writes shipped/torch.dialect, by asking IREE's verifier about each of torch's operators.

    python -m tools.torch_dialect

torch-mlir's .td files come with no package. Its verifier says how many operands and results an op
needs, and of what types. It does not say what the op does, and IREE erases none of these ops when
it is unused. So only the functions of tensors are given effects here, less those that are listed.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from iree.compiler import ir

import pdlpy
from pdlpy.dialects.constraints import parse_constraint
from pdlpy.dialects.dialect_file import HEADING, VERSION
from pdlpy.dialects.registry import SHIPPED_FOLDER, shipped_dialects
from pdlpy.dialects.type_rules import no_constraints
from tools.iree_ops import registered_ops

NOTE = "// Written by tools/torch_dialect.py, from what the verifier of IREE 3.14 accepts."
SYNTAX = "%all_operands* attr-dict [[ : types(all_operands) ]] [[ -> types(result) ]]"

_TENSOR = "!torch.vtensor<...> | !torch.tensor<...>"
_SCALAR = "!torch.int | !torch.float | !torch.number"
_SOME_LIST = "!torch.list<...> & unknown"
_OR_NONE = "!torch.none | !torch.optional<...> & unknown"


def _optional(name: str) -> str:
    return f"!torch.{name} | !torch.optional<{name}> | !torch.none"


class Kind(NamedTuple):
    """A constraint, by its name in torch-mlir."""

    name: str
    condition: str


KINDS = [
    Kind("Torch_NonValueTensorType", "!torch.tensor<...>"),
    Kind("Torch_ValueTensorType", "!torch.vtensor<...>"),
    Kind("AnyTorchTensorType", _TENSOR),
    Kind("AnyTorchOptionalTensorType", f"{_TENSOR} | {_OR_NONE}"),
    Kind("AnyTorchOptionalNonValueTensorType", f"!torch.tensor<...> | {_OR_NONE}"),
    Kind("AnyTorchScalarType", _SCALAR),
    Kind("AnyTorchOptionalScalarType", f"{_SCALAR} | {_OR_NONE}"),
    *(
        Kind(f"Torch_{word}Type", f"!torch.{name}")
        for word, name in (
            *(("Int", "int"), ("Float", "float"), ("Bool", "bool"), ("String", "str")),
            *(("None", "none"), ("Device", "Device"), ("Generator", "Generator")),
            *(("Number", "number"), ("LinearParams", "LinearParams")),
        )
    ),
    *(
        Kind(f"AnyTorchOptional{word}Type", _optional(name))
        for word, name in (
            *(("Int", "int"), ("Float", "float"), ("Bool", "bool"), ("String", "str")),
            *(("Device", "Device"), ("Generator", "Generator")),
            *(("ListOfTorchInt", "list<int>"), ("ListOfTorchFloat", "list<float>")),
        )
    ),
    *(
        Kind(f"AnyTorchListOfTorch{word}Type", f"!torch.list<{name}>")
        for word, name in (("Int", "int"), ("Float", "float"), ("Bool", "bool"), ("String", "str"))
    ),
    Kind("AnyTorchListType", "!torch.list<...>"),
    Kind("Torch_TupleType", "!torch.tuple<...>"),
    Kind("Torch_DictType", "!torch.dict<...>"),
]
# One type of each sort. Which of them an operand takes tells its kind.
PROBES = [
    *("vtensor", "tensor", "int", "float", "bool", "number", "str", "none", "Device", "Generator"),
    *("LinearParams", "list<int>", "list<float>", "list<bool>", "list<str>", "list<vtensor>"),
    *("list<tensor>", "list<optional<int>>", "tuple<int>", "dict<str, int>"),
]

# They draw random numbers, or belong to the interpreter.
HAVE_EFFECTS = re.compile(
    r".*\.(bernoulli_?|dropout_?|exponential|multinomial|native_dropout|normal_functional"
    r"|rand|rand_like|randint|randn|randn_like|random|rrelu\w*|uniform_?|scaled_dot_product_attention)(\.\w+)?"
    r"|torch\.prim\..*"
)
# In training, they update the running statistics that they are given.
CAN_WRITE = re.compile(
    r"torch\.aten\.(batch_norm|native_batch_norm|instance_norm|arange\.start_out)"
)


def _complaint(name: str, operands: list[str], results: list[str]) -> str:
    module = ir.Module.create()
    with ir.InsertionPoint(module.body):
        taken, given = (
            [ir.Type.parse(f"!torch.{x}") for x in side] for side in (operands, results)
        )
        source = ir.Operation.create("builtin.unrealized_conversion_cast", taken)
        op = ir.Operation.create(name, given, list(source.results))
    try:
        op.verify()
    except ir.MLIRError as error:
        return str(error.error_diagnostics[0].message)
    return ""


def _counts(name: str) -> tuple[int, int]:
    """The verifier checks the number of results, then that of operands, then their types."""

    def fits(operands: int, results: int, noun: str) -> bool:
        return not re.search(
            rf"{noun}s?(,|$)", _complaint(name, ["int"] * operands, ["int"] * results)
        )

    results = next(count for count in range(9) if fits(0, count, "result"))
    return next(count for count in range(30) if fits(count, results, "operand")), results


def _accepted(name: str) -> tuple[list[list[str]], int]:
    """For each operand and then each result, the probes that it takes; and how many operands."""
    operands, results = _counts(name)
    chosen, accepted = ["int"] * (operands + results), []
    for position in range(len(chosen)):
        place = (
            f"operand #{position} " if position < operands else f"result #{position - operands} "
        )
        taken = []
        for chosen[position] in PROBES:
            if place + "must be" not in _complaint(name, chosen[:operands], chosen[operands:]):
                taken.append(chosen[position])
        assert taken, f"{name} takes none of the probes as {place}"
        chosen[position] = taken[0]
        accepted.append(taken)
    return accepted, operands


def _conditions() -> dict[tuple[str, ...], str]:
    """From the probes that a kind takes to its shortest spelling."""
    found = {}
    for kind in KINDS:
        holds = parse_constraint(kind.condition, no_constraints).holds
        taken = tuple(one for one in PROBES if holds(pdlpy.parse_type(f"!torch.{one}")))
        found[taken] = kind.name if "|" in kind.condition else kind.condition
    return found


def _lines(name: str, conditions: dict[tuple[str, ...], str]) -> tuple[str, ...]:
    accepted, count = _accepted(name)
    groups = []
    for position, taken in enumerate(accepted):
        is_list = all(one.startswith("list") for one in taken)
        condition = conditions.get(tuple(taken), _SOME_LIST if is_list else "")
        group = f"a{position}" if position < count else f"r{position - count}"
        groups.append(f"{group}: {condition}" if condition else group)
    signature = f"{', '.join(groups[:count])} -> {', '.join(groups[count:])}".strip()
    lines = [f"signature {signature}", f"syntax {SYNTAX}"]
    writes = ["tensor"] in accepted[:count] or CAN_WRITE.fullmatch(name)
    # A result that can also be an integer can be anything, such as an item of a list.
    are_tensors = [
        "int" not in taken and "list<int>" not in taken and any("tensor" in x for x in taken)
        for taken in accepted[count:]
    ]
    if are_tensors and all(are_tensors) and not HAVE_EFFECTS.fullmatch(name):
        lines.append("effects reads and writes" if writes else "effects reads")
    return tuple(lines)


def texts() -> Iterator[tuple[Path, str]]:
    defined = shipped_dialects()["torch"].written.defined
    sharing: dict[tuple[str, ...], list[str]] = {}
    conditions = _conditions()
    with ir.Context() as context, ir.Location.unknown():
        context.enable_multithreading(False)
        for name in registered_ops(context, ["torch"]):
            if name.removeprefix("torch.") not in defined:
                sharing.setdefault(_lines(name, conditions), []).append(name)
    paragraphs = [f"{NOTE}\n{HEADING} {VERSION}\ndialect torch"]
    paragraphs.append("\n".join(f"constraint {kind.name} = {kind.condition}" for kind in KINDS))
    paragraphs += [
        "\n  ".join([f"op {' '.join(names)}", *lines]) for lines, names in sharing.items()
    ]
    yield Path(SHIPPED_FOLDER, "torch.dialect"), "\n\n".join(paragraphs) + "\n"


if __name__ == "__main__":
    for path, text in texts():
        path.write_text(text)
