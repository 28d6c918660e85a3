"""Writes a contraction for a witness: a plain one, a scaled one, or several in one op."""

from attrs import evolve

from pdlpy.dialects.registry import shipped
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.proofs.witness.writers.common import (
    ExampleOp,
    Generic,
    Writer,
    Written,
    generic_of_two,
    generic_text,
    multiply_add,
    result_type,
    structured_text,
    torch_constant,
    tosa_zeros,
    with_accumulator,
)
from pdlpy.rules.meanings.contraction import linalg
from pdlpy.rules.meanings.contraction.frameworks import DOT_KEY
from pdlpy.rules.meanings.scaled_contraction import SCALING
from pdlpy.rules.meanings.structured import (
    GENERIC,
)


def _write_named(op: ExampleOp) -> Written:
    attributes = dict(op.attributes)
    if "unsigned" in (op.fact("cast", 0), op.fact("cast", 1)):
        attributes["cast"] = parse_attribute("#linalg.type_fn<cast_unsigned>")
    maps = "" if shipped(op.name).maps else f" indexing_maps = {op.form.affine_maps()}"
    return structured_text(op.name + maps, with_accumulator(op), attributes)


def _write_plain(op: ExampleOp) -> Generic:
    inputs = op.operand(0), op.operand(1)
    return Generic(inputs, result_type(op, inputs), {})


def _write_dot_general(op: ExampleOp) -> Generic:
    fields = (
        f"{side}_{kind}_dimensions = {[axes.index(loop) for loop in op.form.loops_of(role)]}"
        for kind, role in (("batching", "batch"), ("contracting", "k"))
        for side, axes in zip(("lhs", "rhs"), op.form.maps)
    )
    return evolve(_write_plain(op), attributes={DOT_KEY: f"#stablehlo.dot<{', '.join(fields)}>"})


def _write_linear(op: ExampleOp) -> Generic:
    plain = _write_plain(op)
    bias = op.bias(plain.result, -1) if op.fact("biased") else torch_constant(op, 2, None)
    return evolve(plain, operands=[*plain.operands, bias])


def _write_tosa(op: ExampleOp) -> Generic:
    plain = _write_plain(op)
    zeros = [tosa_zeros(op, at, operand.type.dtype) for at, operand in enumerate(plain.operands, 2)]
    return evolve(plain, operands=[*plain.operands, *zeros])


def _write_vector_contract(op: ExampleOp) -> Generic:
    plain = _write_plain(op)
    kinds = ", ".join(f"#vector.iterator_type<{kind}>" for kind in op.form.iterators)
    attributes = {"indexing_maps": op.form.affine_maps(), "iterator_types": f"[{kinds}]"}
    accumulator = op.operand(2, plain.result)
    return Generic([*plain.operands, accumulator], accumulator.type, attributes)


def _write_multi(op: ExampleOp) -> Written:
    operands = [op.operand(index) for index in range(len(op.form.maps))]
    outputs, lines = range(op.form.input_count, len(operands)), []
    for rhs, output in enumerate(outputs, 1):
        lines += multiply_add(op, operands, (0, rhs, output))
    dtypes = ", ".join(str(operands[output].type.dtype) for output in outputs)
    lines.append(f"linalg.yield {', '.join(f'%sum{output}' for output in outputs)} : {dtypes}")
    return generic_text(op, operands, op.form.affine_maps(), lines)


def _write_scaled(op: ExampleOp) -> Written:
    operands = [op.operand(index) for index in range(5)]
    *inputs, total = (operand.type.dtype for operand in operands)
    lines = [
        *(
            f"%scaled{n} = {SCALING} %x{n}, %x{n + 2} : {inputs[n]}, {inputs[n + 2]} to {total}"
            for n in range(2)
        ),
        f"%product = arith.mulf %scaled0, %scaled1 : {total}",
        f"%sum = arith.addf %x4, %product : {total}",
        f"linalg.yield %sum : {total}",
    ]
    return generic_text(op, operands, op.form.affine_maps(), lines)


_IN_TORCH = "mm", "_int_mm", "bmm", "mv", "dot", "matmul"
WRITERS: dict[str, Writer] = {
    **dict.fromkeys(linalg.SPELLINGS, _write_named),
    GENERIC: lambda op: generic_of_two(op, op.form.affine_maps()),
    "stablehlo.dot_general": _write_dot_general,
    "stablehlo.dot": _write_plain,
    "tosa.matmul": _write_tosa,
    "tosa.matmul_t": _write_tosa,
    **{f"torch.aten.{name}": _write_plain for name in _IN_TORCH},
    "torch.aten.linear": _write_linear,
    "vector.contract": _write_vector_contract,
}
SCALED_WRITERS: dict[str, Writer] = {GENERIC: _write_scaled}
MULTI_WRITERS: dict[str, Writer] = {GENERIC: _write_multi}
