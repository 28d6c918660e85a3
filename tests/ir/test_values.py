"""Types and attributes are equal exactly where MLIR's own parser makes them so."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from iree.compiler import ir

import pdlpy
from pdlpy.ir.affine import Binary, Input
from pdlpy.ir.literals.affine_maps import affine_map_of
from tests.support import rewrite

SPELLINGS = """
15 : i4 | -1 : i4 | 7 : i4 | 15 : ui4 | -1 : si4 | true | -1 : i1 | 0xFFFFFF : i24 | -1 : i24
1.0e39 : f32 | 0x7F800000 : f32 | 0x7FC00000 : f32 | 0x7fc00000 : f32 | 0x7FC00001 : f32
1.0 : f128 | 0x3FFF0000000000000000000000000000 : f128 | 0x3FFF0000000000000000000000000001 : f128
dense<[1.0, 2.0]> : tensor<2xf32> | dense<[1.000000e+00, 2.0]> : tensor<2xf32> | dense<"0x0000803F00000040"> : tensor<2xf32>
dense<[0.0, 0.0]> : tensor<2xf32> | dense<0.0> : tensor<2xf32> | dense<[0.0, -0.0]> : tensor<2xf32> | dense<"0x00000000"> : tensor<2xf32>
dense<[[255, 1]]> : tensor<1x2xi8> | dense<[[-1, 0x1]]> : tensor<1x2xi8> | dense<"0xFF01"> : tensor<1x2xi8> | dense<"0xFF01"> : tensor<1x2xsi8> | dense<[[-1, 1]]> : tensor<1x2xsi8>
dense<(1.0, 2.0)> : tensor<2xcomplex<f32>> | dense<[(1.0, 2.0), (1.0, 2.00)]> : tensor<2xcomplex<f32>> | dense<[(1.0, 2.0), (2.0, 1.0)]> : tensor<2xcomplex<f32>>
dense<[true, true]> : vector<2xi1> | dense<1> : vector<2xi1> | dense<"0x0100"> : vector<2xi1> | dense<[1, 0]> : vector<2xi1> | dense<> : tensor<0xf32> | dense<[]> : tensor<0xf32>
#arith.fastmath<ninf,nnan> | #arith.fastmath<nnan, ninf> | #arith.fastmath<nnan> | #arith.fastmath<fast> | #arith.fastmath<nnan,ninf,reassoc,nsz,arcp,contract,afn> | #arith<fastmath<nnan>>
#arith.overflow<nuw, nsw> | #arith.overflow<nsw, none, nuw> | #arith.overflow<none> | #llvm.fastmath<afn, nsz> | #llvm.fastmath<nsz, afn>
#util.int.assumption<umin = 1, udiv = 2> | #util.int.assumption<udiv = 0x2, umin = 1> | #util.int.assumption<udiv = 1, umin = 2>
#iree_gpu.lowering_config<{a = 1, b = [2]}> | #iree_gpu.lowering_config<{b = [2 : i64], a = 1}> | #iree_gpu.lowering_config<{b = [2 : i32], a = 1}>
#toy.pairs<a = 1, b = 2> | #toy.pairs<b = 2, a = 1> | @a::@b | @"a"::@"b" | @"a::@b"
memref<4xf32> | memref<4xf32, 0> | memref<4xf32, 0 : i32> | memref<4xf32, 1> | memref<4xf32, 1 : i32> | memref<04xf32, affine_map<(i) -> (i)>>
memref<4xf32, strided<[1]>> | memref<4xf32, strided<[1], offset: 0>, 0> | memref<4xf32, strided<[1], offset: ?>>
memref<4xf32, affine_map<(d0) -> ((d0 + 1) * 8)>> | memref<4xf32, affine_map<(i) -> (8 * (1 + i))>> | memref<4xf32, affine_map<(d0) -> (d0 * 8 + 8)>>
(i32) -> (i32) | (i32) -> i32 | (memref<4xf32, 0>) -> () | (memref<4xf32>) -> () | tuple<memref<4xf32, 0>> | tuple<memref<4xf32>> | complex< f32 > | complex<f32>
tensor<4xf32> | tensor<4xf32, 0> | tensor<4xf32, {a, b}> | tensor<4xf32, {b, a}> | !llvm.ptr<1> | !llvm.ptr<0x1> | !util.list<memref<4xf32, 0>> | !util.list<memref<4xf32>>
affine_set<(i)[n] : (i >= n)> | affine_set<(d0)[s0] : (d0 - s0 >= 0)> | affine_set<(d0)[s0] : (s0 <= d0)> | affine_set<(d0)[s0] : (d0 - s0 == 0)>
"""


@pytest.fixture(scope="module")
def context():
    made = ir.Context()
    made.allow_unregistered_dialects = True
    return made


def test_two_spellings_are_equal_if_mlir_says_so(context):
    texts = [text.strip() for line in SPELLINGS.split("\n") for text in line.split("|") if text]
    ours = {text: pdlpy.parse_attribute(text) for text in texts}
    theirs = {text: ir.Attribute.parse(f"[{text}]", context) for text in texts}
    pairs = list(combinations(texts, 2))
    equal = [(a, b) for a, b in pairs if theirs[a] == theirs[b]]
    assert [(a, b) for a, b in pairs if ours[a] == ours[b]] == equal
    assert [(a, b) for a, b in equal if hash(ours[a]) != hash(ours[b])] == []


def expressions(inner):
    divisor = st.sampled_from(["1", "2", "4", "6", "s1"])
    factor = st.sampled_from(["-1", "0", "1", "2", "4", "s0"])
    return st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from("+-"), inner),
        st.builds("({} * {})".format, inner, factor),
        st.builds("({} * {})".format, factor, inner),
        st.builds(
            "({} {} {})".format, inner, st.sampled_from(["floordiv", "ceildiv", "mod"]), divisor
        ),
        st.builds("({0} - ({0} floordiv {1}) * {1})".format, inner, divisor),
    )


def as_mlir_builds_it(expression):
    """With every bracket, since MLIR's printer leaves out some that its comparison sees."""
    marks = {"Add": "+", "Mul": "*", "FloorDiv": "floordiv", "CeilDiv": "ceildiv", "Mod": "mod"}
    for kind, mark in marks.items():
        if isinstance(expression, getattr(ir, f"Affine{kind}Expr")):
            return mark, as_mlir_builds_it(expression.lhs), as_mlir_builds_it(expression.rhs)
    return str(expression)


def as_pdlpy_builds_it(expression):
    if isinstance(expression, Binary):
        sides = map(as_pdlpy_builds_it, (expression.left, expression.right))
        return expression.operator.value, *sides
    if isinstance(expression, Input):
        return f"{'s' if expression.is_symbol else 'd'}{expression.position}"
    return str(expression)


@settings(max_examples=500)
@given(st.recursive(st.sampled_from(["d0", "d1", "s0", "0", "3", "4"]), expressions, max_leaves=5))
def test_affine_expressions_are_tidied_as_mlir_tidies_them(context, expression):
    text = f"affine_map<(d0, d1)[s0, s1] -> ({expression})>"
    (theirs,) = ir.Attribute.parse(text, context).value.results
    (ours,) = affine_map_of(pdlpy.parse_attribute(text)).results
    assert as_pdlpy_builds_it(ours) == as_mlir_builds_it(theirs)


@pytest.mark.parametrize(
    ("attribute", "condition"),
    [
        ("15 : i4", "a == 15, a == -1, int(a) == -1"),
        ("true", "a == 1, a == -1, int(a) == 1"),
        ("15 : ui4", "int(a) == 15, a != -1"),
        ("dense<[0.0, 0.0]> : tensor<2xf32>", "a == 0, a[1] == 0, not present(a[2])"),
        ("dense<1> : tensor<2xi64>", "a == 1, a == [1, 1]"),
        ("dense<[[1, 2], [3, 4]]> : tensor<2x2xi8>", "a[1][0] == 3, a[0] == [1, 2], a != 1"),
        ("#arith.overflow<nuw, nsw>", '"nsw" in a, contains(a, "nuw"), a == "nsw, nuw"'),
        ("#arith.overflow<nuw>", '"nsw" not in a, a == "nuw"'),
        ("#arith.fastmath<fast>", '"nnan" in a, "fast" in a, a == "fast"'),
        ("#arith.fastmath<none>", 'len(items(a)) == 0, a == "none"'),
        (
            "memref<4xf32, affine_map<(d0) -> ((d0 + 1) * 8)>>",
            "stride(a, 0) == 8, offset(a) == 8, memory_space(a) == 0",
        ),
    ],
)
def test_a_rule_sees_the_value_and_not_the_spelling(attribute, condition):
    rule = f"pattern p priority 1 {{ o = t.a() {{k = a}} where {condition} }}"
    assert rewrite(rule, f'"t.a"() {{k = {attribute}}} : () -> ()')[1].counts == {"p": 1}
