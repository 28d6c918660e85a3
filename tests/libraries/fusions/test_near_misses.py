"""`explain` names the one cause of a near miss, and leaves out the ops that are nothing like it."""

import pytest

import pdlpy

T, ROW, CELL = "tensor<4x4xf32>", "tensor<4xf32>", "tensor<f32>"
GELU = f"""%square = stablehlo.multiply %x, %x : {T}
%cube = stablehlo.multiply %square, %x : {T}
%b = stablehlo.constant dense<0.044715> : {T}
%cubic = stablehlo.multiply %b, %cube : {T}
%terms = stablehlo.add %x, %cubic : {T}
%a = stablehlo.constant dense<0.797884583> : {T}
%inner = stablehlo.multiply %a, %terms : {T}
%curve = stablehlo.tanh %inner : {T}
%one = stablehlo.constant dense<1.0> : {T}
%gate = stablehlo.add %one, %curve : {T}
%half = stablehlo.constant dense<0.5> : {T}
%share = stablehlo.multiply %half, %gate : {T}
%y = stablehlo.multiply %x, %share : {T}"""
ACROSS = f"across dimensions = [1] : ({T}, {CELL}) -> {ROW}"
SOFTMAX = f"""%low = stablehlo.constant dense<0xFF800000> : {CELL}
%max = stablehlo.reduce(%x init: %low) applies stablehlo.maximum {ACROSS}
%top = stablehlo.broadcast_in_dim %max, dims = [0] : ({ROW}) -> {T}
%shifted = stablehlo.subtract %x, %top : {T}
%e = stablehlo.exponential %shifted : {T}
%zero = stablehlo.constant dense<0.0> : {CELL}
%sum = stablehlo.reduce(%e init: %zero) applies stablehlo.add {ACROSS}
%total = stablehlo.broadcast_in_dim %sum, dims = [0] : ({ROW}) -> {T}
%y = stablehlo.divide %e, %total : {T}"""


@pytest.fixture(scope="module")
def fusions():
    return pdlpy.load_patterns("fusions")


@pytest.mark.parametrize(
    ("body", "right", "wrong", "reason"),
    [
        (GELU, "0.044715", "0.04", "the cubic's coefficient is 0.04, not 0.044715"),
        (GELU, "0.797884583", "0.8", "the factor inside the stablehlo.tanh is 0.8, not 0.7978846"),
        (GELU, "<0.5>", "<0.25>", "the gate is not multiplied by just x / 2"),
        (
            SOFTMAX,
            "%max, dims = [0]",
            "%max, dims = [1]",
            "the max is broadcast along the wrong dimension",
        ),
        (
            SOFTMAX,
            "%sum, dims = [0]",
            "%sum, dims = [1]",
            "the sum is broadcast along the wrong dimension",
        ),
        (SOFTMAX, "<0.0>", "<1.0>", "the divisor is not a sum that starts at 0"),
    ],
    ids=range(6),
)
def test_a_near_miss_has_one_reason(fusions, body, right, wrong, reason):
    text = f"func.func @f(%x: {T}) -> {T} {{\n{body}\nreturn %y : {T}\n}}"
    assert pdlpy.apply(fusions, pdlpy.parse_ir(text)).counts
    told = pdlpy.explain(fusions, pdlpy.parse_ir(text.replace(right, wrong)))
    failures = [one for story in told.ops for miss in story.misses for one in miss.failures]
    assert [one.reason for one in failures] == [reason]
    assert len(str(told).splitlines()) < 20
