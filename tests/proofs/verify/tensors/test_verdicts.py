"""Twins: rules that differ in one place, of which one is proved and the other refuted."""

import json
import re

import pytest

import pdlpy
from pdlpy.proofs.verify.tensors.meanings.table import MEANINGS
from tests.proofs.verify.tensors.interpreter import interpreted
from tests.support import REPOSITORY, run

STATIC = "present(elements(x)), present(elements(T))"
# `RIGHT ~ WRONG` stands between « and ».
TWINS = {
    "transposes": """t = stablehlo.transpose(stablehlo.transpose(x) {permutation = p}) {permutation = q} -> T
        replace t with stablehlo.transpose(x) {permutation = «[int(p[i]) for i in q] ~ [int(q[i]) for i in p]»} -> T""",
    "negative pads": """p = stablehlo.pad(stablehlo.pad(x, f) {edge_padding_low = a, edge_padding_high = b, interior_padding = g}, f)
          {edge_padding_low = c, edge_padding_high = d, interior_padding = h} -> T
        where rank(x) == 1, h[0] == 0 «, a[0] >= 0, b[0] >= 0 ~ »
        replace p with stablehlo.pad(x, f) {edge_padding_low = [a[0] + c[0]], edge_padding_high = [b[0] + d[0]], interior_padding = g} -> T""",
    "a start out of range": """s = stablehlo.dynamic_slice(stablehlo.dynamic_update_slice(x: E[_], u: T, i), «i ~ _») -> T
        replace s with u""",
    "a reshape is no transpose": """t = stablehlo.transpose(x: E[M, N]) -> T
        where «M == 1 ~ M == 2» replace t with stablehlo.reshape(x) -> T""",
    "the operands of a dot": """d = stablehlo.dot_general(x: f32[_, _], y: f32[_, _]) {dot_dimension_numbers = `#stablehlo.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>`}
        t = stablehlo.transpose(d) {permutation = `array<i64: 1, 0>`} -> T
        replace t with stablehlo.dot_general(y, x) {dot_dimension_numbers = `#stablehlo.dot<«lhs_contracting_dimensions = [0], rhs_contracting_dimensions = [1] ~ lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]»>`} -> T""",
    "a body": """r = stablehlo.reduce(x: f32[_], s) {dimensions = d} -> T ^(a, b) { stablehlo.return(stablehlo.add(a, b)) }
        replace r with stablehlo.reduce(x, s) {dimensions = d} -> T ^(u, v) { stablehlo.return(stablehlo.«add ~ multiply»(v, u)) }""",
    "a body that is half written": """t = stablehlo.transpose(x: f32[_, _]) {permutation = `array<i64: 1, 0>`}
        r = stablehlo.reduce(t, s) {dimensions = `array<i64: 0>`} -> T ^(a, _) { stablehlo.return(stablehlo.maximum(a, _)) }
        replace r with stablehlo.reduce(x, s) {dimensions = [«1 ~ 0»]} -> T ^region(r, 0)""",
    "a pad's value": """n = stablehlo.negate(stablehlo.pad(x: f32[...], f) {edge_padding_low = a, edge_padding_high = b, interior_padding = g}) -> T
        replace n with stablehlo.pad(stablehlo.negate(x), «stablehlo.negate(f) ~ f») {edge_padding_low = a, edge_padding_high = b, interior_padding = g} -> T""",
    "a value beside a move": """a = stablehlo.add(x: f32[...], stablehlo.broadcast_in_dim(stablehlo.constant() {value = «-0.0 ~ 0.0»}))
        replace a with x""",
    "an op through a move": """n = stablehlo.«negate ~ floor»(stablehlo.reverse(stablehlo.negate(x: f32[...])) {dimensions = d}) -> T
        replace n with stablehlo.reverse(x) {dimensions = d} -> T""",
    "tensor.reshape": """r = tensor.reshape(«tensor.reshape(x: E[_, _], _) ~ linalg.transpose(x: E[_, _], _)», s) -> T
        replace r with tensor.reshape(x, s) -> T""",
    "shared starts": """s = stablehlo.dynamic_slice(stablehlo.dynamic_update_slice(x, u: T, starts...), «starts... ~ ...») -> T
        replace s with u""",
    "constant starts": """s = stablehlo.dynamic_slice(x: T[_], at...) -> f32[1]
        where all([name(definer(i)) == "stablehlo.constant" for i in at]), dim(x, 0) == 4
        let n = int(attr(definer(at[0]), "value"))  where n >= 0, n < 3
        replace s with stablehlo.slice(x) {start_indices = [«n ~ 2 - n»], limit_indices = [«n + 1 ~ 3 - n»], strides = [1]} -> f32[1]""",
    "a sum in two parts": """z = stablehlo.constant() {value = «0.0 ~ 1.0»}
        r = stablehlo.reduce(stablehlo.concatenate(x: f32[_], y), z) {dimensions = `array<i64: 0>`} -> f32[] ^(a, b) { stablehlo.return(stablehlo.add(a, b)) }
        replace r with stablehlo.add(stablehlo.reduce(x, z) {dimensions = [0]} -> f32[] ^region(r, 0), stablehlo.reduce(y, z) {dimensions = [0]} -> f32[] ^region(r, 0))""",
    "two sums in one": """z = stablehlo.constant() {value = «0.0 ~ 1.0»}
        i = stablehlo.reduce(x: f32[_, _], z) {dimensions = `array<i64: 0>`} -> f32[_] ^(c, d) { stablehlo.return(stablehlo.add(c, d)) }
        r = stablehlo.reduce(i, z) {dimensions = `array<i64: 0>`} -> f32[] ^(a, b) { stablehlo.return(stablehlo.add(a, b)) }
        replace r with stablehlo.reduce(x, z) {dimensions = [0, 1]} -> f32[] ^region(r, 0)""",
    "tosa": """r = tosa.reverse(tosa.reverse(x: T) {axis = a}) {axis = b} -> T
        where «int(a) == int(b) ~ int(a) <= int(b)» replace r with x""",
    "tensor": """e = tensor.extract_slice(tensor.insert_slice(x: T, _: E[_]) {static_offsets = a, static_strides = s}) {static_offsets = b, static_strides = t} -> T
        where rank(x) == 1, a[0] == b[0] «, s[0] == t[0] ~ » replace e with x""",
    "linalg": """t = linalg.transpose(linalg.transpose(x, _) {permutation = p}, out) {permutation = q} -> T
        replace t with linalg.transpose(x, out) {permutation = «[int(p[i]) for i in q] ~ [int(q[i]) for i in p]»} -> T""",
}  # fmt: skip


def verdict(body, **options):
    patterns = pdlpy.parse_patterns(f"pattern p priority 1 {{ {body} }}", **options)
    return pdlpy.verify(patterns, timeout=120).patterns[0]


def twin(name, side):
    return re.sub(r"«(.*?) ~ (.*?)»", rf"\{side}", TWINS[name])


@pytest.mark.parametrize("name", TWINS)
def test_the_right_twin_is_proved(name):
    found = verdict(twin(name, 1))
    assert (found.verdict, found.ranks) == ("proved", (0, 1, 2, 3, 4)), found.reason


@pytest.mark.llvm
@pytest.mark.parametrize("name", TWINS)
def test_the_wrong_twin_is_refuted_on_a_valid_module(name):
    found = verdict(twin(name, 2)).counterexample
    texts = found.module, found.rewritten
    if "stablehlo" in found.module:
        arguments = [
            f"dense<{one.value if one.value != '[]' else ''}> : {one.type}" for one in found.inputs
        ]
        before, after = interpreted([(text, arguments) for text in texts])
        assert before and after and before != after
    else:
        assert all(run("mlir-opt-22", text=text) for text in texts)


def test_the_counterexample_is_small_and_names_the_element():
    found = verdict(twin("transposes", 2))
    assert [one.type for one in found.counterexample.inputs] == ["tensor<2x2x2xf32>"]
    assert re.fullmatch(r"%t\[\d, \d, \d\] was \d\.0, and becomes \d\.0", found.reason)


@pytest.mark.parametrize(("order", "word"), [(1, "unknown"), (-1, "wrong")])
def test_a_rule_in_python_is_run(order, word):
    def merged(rewriter, op):
        inner = op.operands[0].definition
        first, second = (
            [
                one.attribute("permutation").get(n).value
                for n in range(len(op.results[0].type.shape))
            ]
            for one in (inner, op)[::order]
        )
        new = rewriter.create(
            "stablehlo.transpose",
            inner.operands,
            op.results[0].type,
            {"permutation": [first[i] for i in second]},
        )
        rewriter.replace(op, new)

    found = verdict(
        "t = stablehlo.transpose(stablehlo.transpose(_))  do merged(t)", rewrites={"merged": merged}
    )
    assert found.verdict == word and (found.tried > 20) == (word == "unknown")


@pytest.mark.parametrize(
    ("body", "assumes"),
    [
        ("s = stablehlo.slice(x: T) -> T  replace s with x", ["the shapes are static"]),
        (f"s = stablehlo.slice(x: T) -> T  where {STATIC}  replace s with x", []),
        ("r = tosa.reshape(x: T, _) -> T  replace r with x", ["the shapes are static"]),
        ("c = stablehlo.concatenate(x, _)  replace c with x", ["the shapes are static"]),
        (
            f"c = stablehlo.concatenate(x, ...) -> T  where {STATIC}  replace c with x",
            ["each stablehlo.concatenate has at most three operands", "the shapes are static"],
        ),
    ],
)
def test_what_a_proof_leaves_out_is_said(body, assumes):
    report = pdlpy.verify(pdlpy.parse_patterns(f"pattern p priority 1 {{ {body} }}"))
    (found,) = json.loads(report.to_json())["patterns"]
    assert (found["verdict"], found["assumes"], found["ranks"]) == (
        "proved",
        assumes,
        [0, 1, 2, 3, 4],
    )


def test_a_width_that_the_rule_compares_with_is_tried():
    found = verdict("r = stablehlo.reverse(x: T) -> T  where bits(dtype(x)) == 2  replace r with x")
    assert (found.verdict, found.types) == ("wrong", ("i2",))


@pytest.mark.parametrize(
    "other",
    [
        'stablehlo.transpose(x) {permutation = attr(r, "my.order")} -> T',
        "stablehlo.constant() {value = true} -> T",
    ],
)
def test_a_branch_that_only_the_driver_can_take_is_not_passed_over(other):
    body = f"r = stablehlo.reshape(x: T) -> T  if rank(x) == 2 {{ replace r with {other} }} else {{ replace r with x }}"
    assert verdict(body).verdict != "proved"


def test_an_elementwise_rule_may_mention_another_op():
    body = 'r = stablehlo.and(x: T, x) -> T  where name(definer(x)) != "stablehlo.iota"  replace r with x'
    assert (verdict(body).verdict, verdict(body).ranks) == ("proved", None)


def test_a_rule_that_never_fires_is_not_proved():
    found = verdict("t = stablehlo.transpose(x)  where rank(x) > rank(t)  replace t with x")
    assert (found.verdict, found.reason) == (
        "unknown",
        "no IR was found that it rewrites, up to rank 4",
    )


def test_the_manual_lists_the_ops():
    rows = re.findall(
        r"(?m)^\| `(stablehlo|tosa|tensor|linalg)` \| (.*)",
        (REPOSITORY / "docs/tensors.md").read_text(),
    )
    listed = {f"{dialect}.{name}" for dialect, row in rows for name in re.findall(r"`(\w+)`", row)}
    assert listed <= set(MEANINGS) and {name.split(".")[0] for name in set(MEANINGS) - listed} == {
        "linalg"
    }


@pytest.mark.parametrize(("new", "is_proved"), [("arith.andi(c, x)", False), ("c", True)])
def test_poison_counts_beside_a_move(new, is_proved):
    yes = "tensor.splat(arith.constant() {value = true})" if is_proved else "x"
    old = f"arith.select(c: i1[_], {yes}, tensor.splat(arith.constant() {{value = false}}))"
    assert (verdict(f"r = {old}  replace r with {new}").verdict == "proved") == is_proved
