"""PDLL's uses of ODS's type and attribute constraints need no Python."""

import pytest

import pdlpy
from pdlpy.dialects.registry import SHIPPED
from tests.dialects.samples import through
from tests.dialects.unverified import TYPES
from tests.support import MLIR_HEADERS, rewrite, run

pytestmark = [pytest.mark.llvm, pytest.mark.mlir_headers]
PDLL = """#include "mlir/Dialect/Tosa/IR/TosaOps.td"
Pattern Constant => replace op<stablehlo.constant> {value = v: Attr<_: Tosa_Tensor>} with op<tosa.const> {values = v};
Pattern Power {
  let root = op<stablehlo.exponential>(x: Value<t: Tosa_Tensor>);
  rewrite root with { replace root with op<tosa.exp>(op<tosa.identity>(x)); };
}
Pattern Counted => replace op<toy.keep>(x: Value) {count = _: I32Attr} with x;
"""
IR = """func.func @f(%x: TYPE) -> TYPE {
  %0 = stablehlo.exponential %x : TYPE
  return %0 : TYPE
}"""


@pytest.fixture(scope="module")
def pdl():
    return run("mlir-pdll-22", "-x=mlir", "-I", MLIR_HEADERS, text=PDLL)


@pytest.mark.slow
@pytest.mark.parametrize("converted", [False, True])
@pytest.mark.parametrize(
    ("type_", "count"),
    [
        ("tensor<2x?xf32>", 1),
        ("tensor<0xf32>", 0),
        ("tensor<2xcomplex<f32>>", 0),
        ("tensor<2x!quant.uniform<i8:f32, 1.0>>", 1),
        ("tensor<2x!quant.uniform<i2:f32, 1.0>>", 0),
    ],
)
def test_a_type_constraint_decides_as_far_as_it_is_known(pdl, type_, count, converted):
    patterns = pdlpy.parse_patterns(pdl)
    patterns = pdlpy.parse_patterns(pdlpy.convert(patterns)) if converted else patterns
    text, result = rewrite(patterns, IR.replace("TYPE", type_))
    assert len(result.applied) == count and run("iree-opt", text=text).count("tosa.") == 2 * count


@pytest.mark.parametrize(("value", "count"), [("3 : i32", 1), ("3", 0), ('"3"', 0)])
def test_an_attribute_constraint(pdl, value, count):
    text = (
        f'%x = "toy.source"() : () -> f32\n%0 = "toy.keep"(%x) {{count = {value}}} : (f32) -> f32'
    )
    assert len(rewrite(pdlpy.parse_patterns(pdl), text)[1].applied) == count


def test_explain_names_the_constraint(pdl):
    module = pdlpy.parse_ir(IR.replace("TYPE", "tensor<0xf32>"))
    assert "Tosa_Tensor" in str(pdlpy.explain(pdlpy.parse_patterns(pdl), module))


def test_a_constraint_of_another_dialect_asks_for_its_file(pdl, tmp_path):
    other = pdl.replace("Tosa_Tensor", "Toy_Tensor")
    with pytest.raises(pdlpy.PdlError, match="--dialect"):
        pdlpy.parse_patterns(other)
    (tmp_path / "toy.dialect").write_text(
        "pdlpy dialect version 1\nconstraint Toy_Tensor = tensor & of(f32)"
    )
    text = pdlpy.convert(pdlpy.parse_patterns(other, dialects=tmp_path / "toy.dialect"))
    assert rewrite(text, IR.replace("TYPE", "tensor<2xf32>"))[1].applied
    assert not rewrite(text, IR.replace("TYPE", "tensor<2xf16>"))[1].applied


@pytest.mark.parametrize(
    ("name", "op", "result"),
    [
        ("Tosa_Tensor", "tosa.identity", "{0}"),
        ("FloatLike", "math.sin", "{0}"),
        ("SignlessIntegerOrIndexLike", "math.absi", "{0}"),
        ("AnyTensor", "tensor.rank", "index"),
        ("AnyRankedOrUnrankedMemRef", "memref.rank", "index"),
    ],
)
def test_a_constraint_accepts_what_the_verifier_of_an_op_that_has_it_accepts(name, op, result):
    types = [*TYPES, "tensor<0xf32>", "si8", "tensor<2xsi8>", "memref<*xf32>", "vector<f32>"]
    template = (
        f'func.func @f(%x: {{0}}) {{{{\n%0 = "{op}"(%x) : ({{0}}) -> ({result})\nreturn\n}}}}'
    )
    accepted = map(bool, through("mlir-opt-22", [template.format(one) for one in types]))
    ours = (SHIPPED.constraint(name).holds(pdlpy.parse_type(one)) for one in types)
    assert [one for one, a, b in zip(types, accepted, ours) if a != b] == []
