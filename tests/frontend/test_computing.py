"""Floats, bits, whole shapes, comprehensions and lists as attributes."""

import random

import pytest

import pdlpy
from pdlpy.rules.printer import Printer
from tests.support import cli, rewrite, run

OP = """func.func @f(%x: tensor<2x?x8xf32>, %y: tensor<2x?x8xf32>, %z: tensor<3x8xf16>) {
  %r = "t.op"(%x, %y, %z) {i = 7 : i8, j = -2 : i8, h = 2048.0 : f16, one = 1.0 : f16,
    f = 0.797884583 : f32, g = dense<7.968750e-01> : tensor<4xbf16>, n = 24.0 : f32,
    p = array<i64: 2, 0, 1>, d = dense<[1, 0]> : tensor<2xi32>}
    : (tensor<2x?x8xf32>, tensor<2x?x8xf32>, tensor<3x8xf16>) -> f32
  return
}"""
KEYS = ", ".join(f"{key} = {key}" for key in ("i", "j", "h", "one", "f", "g", "n", "p", "d"))
MATCH = f"op = t.op(x: T[dims...], y: T[M, rest...], z: _[small...]) {{{KEYS}}}"


def pattern(body):
    return f"pattern p priority 1 {{ {MATCH} {body} }}"


def computed(expression, before=""):
    text, _ = rewrite(pattern(f"{before} annotate op {{ out = {expression} }}"), OP)
    found = next(op for op in pdlpy.parse_ir(text).walk() if op.name == "t.op")
    return found.attributes.get("out")


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("i / 2", "3"),
        ("-i / 2", "-4"),
        ("i + j", "5"),
        ("h + one + one", "2048.0 : f16"),
        ("h + (one + one)", "2050.0 : f16"),
        ("h * 32", "0x7C00 : f16"),
        ("one / 2", "0.5 : f16"),
        ("-(one - one)", "-0.0 : f16"),
        ("g * 2.0", "dense<1.59375> : tensor<4xbf16>"),
        ("1.0 / small[1]", "0.125"),
        ("float(i) / 2", "3.5"),
        ("sqrt(16)", "4.0"),
        ("abs(j)", "2"),
        ("rounded(f, bf16)", "0.796875 : bf16"),
        ("rounded(1.0 / 3, type(z))", "dense<0.33325> : tensor<3x8xf16>"),
        ("rounded((1 << 60) + (1 << 36) + 1, f32)", "0x5D800001 : f32"),
        ("if i > 0 then h * 2.0 else one", "4096.0 : f16"),
        ("[i & 3, i | 8, i ^ j, ~i, i << 2, j >> 1, 1 | 2 << 1 + 1]", "[3, 15, -7, -8, 28, -1, 9]"),
        ("[unsigned(j, i8), signed(255, i8), wrap(300, ui8), wrap(3, i1)]", "[254, -1, 44, 1]"),
        ("if i < 0 then h + h else one + one", "2.0 : f16"),
        ("if i > 0 then i + i else 0", "14"),
        ("wrap(1 << 63, index)", str(-(1 << 63))),
        ("bf16[dims...]", "tensor<2x?x8xbf16>"),
        ("T[?, M * 2, rest...]", "tensor<?x4x?x8xf32>"),
        ("T[product(dims)]", "tensor<?xf32>"),
        ("T[]", "tensor<f32>"),
        ("T[[dims[k] for k in p]...]", "tensor<8x2x?xf32>"),
        ("shaped(vector, T, small)", "vector<3x8xf32>"),
        ("shaped(memref, i8, 4, rest)", "memref<4x?x8xi8>"),
        ("[k * 2 for k in p if k > 0]", "[4, 2]"),
        ("[[a + b for a in d] for b in range(len(d))]", "[[1, 0], [2, 1]]"),
        ("[index_of(k, [int(v) for v in p]) for k in range(len(p))]", "[1, 2, 0]"),
        ("[a * b for (a, b) in [(1, 2), (3, 4)] if a < i - 5]", "[2]"),
        ("[sum(p), product(small), sum([]), sum([k for k in p])]", "[3, 24, 0, 3]"),
        ("array(i32, [p[k] for k in p])", "array<i32: 1, 2, 0>"),
        ("h + i", "2056.0 : f16"),
        ("i * 0.5", "3.5"),
        ("array(i64, [])", "array<i64>"),
        ("`array<i32: ${small}>`", "array<i32: 3, 8>"),
        ("`array<i32: ${[]}>`", "array<i32>"),
        ("array(f32, [1, 2.5])", "array<f32: 1.0, 2.5>"),
        ("array(i1, [true, false])", "array<i1: true, false>"),
        ("dense(i64, [small, small])", "dense<[[3, 8], [3, 8]]> : tensor<2x2xi64>"),
        ("dense(`vector<2xindex>`, small)", "dense<[3, 8]> : vector<2xindex>"),
    ],
)
def test_a_value_is_computed(expression, expected):
    assert computed(expression) == pdlpy.parse_attribute(expected)


@pytest.mark.parametrize(
    "expression",
    [
        "h + f",
        "int(h) + int(one)",
        "1 << j",
        "i << i * 1000",
        "wrap(i, f32)",
        "rounded(1, type(x))",
        "shaped(vector, T, dims)",
        "T[j]",
        "[small[k] for k in p]",
        "[k for k in dims]",
        "array(i8, [i * 100])",
        "[[a + b for a in range(i * 100)] for b in range(i * 100)]",
    ],
)
def test_what_has_no_value_is_refused(expression):
    assert computed(expression) is None


@pytest.mark.parametrize(
    ("condition", "truth"),
    [
        ("f == rounded(0.7978845608028654, type(f))", True),
        ("g == rounded(sqrt(2 / 3.141592653589793), bf16)", True),
        ("g == rounded(0.7978845608028654, f32)", False),
        ("f == rounded(0.7979, f32)", False),
        ("n == product(small) and n == rounded(product(small), f32)", True),
        ("float(n) == small[0] * small[1]", True),
        ("n == product(dims)", None),
        ("h * one > 2047.5 and h + one == 2048.0 and i + j == 5.0", True),
        ("h + one > 0", True),
        ("one + one != 2", False),
        ("h % 2 == 0", None),
        ("h + f > 0", None),
        ("dims == shape(x, 0) and len(rest) == 2 and rest[1] == 8", True),
        ("dims == shape(y, 0)", None),
        ("dims == small", False),
        ("dims[1] & 1 == 0", None),
        ("[p[p[k]] for k in p] == range(len(p))", True),
        ("p == [index_of(k, [1, 2, 0]) for k in range(len(p))]", True),
        ("all([k < 3 for k in p]) and any([k == 0 for k in d])", True),
        ("any([k > 2 for k in p])", False),
        ("all([k > 1 for k in dims])", None),
    ],
)
def test_a_condition_is_true_false_or_unproved(condition, truth):
    assert (computed("1", f"where {condition}") is not None) == (truth is True)
    assert (computed("1", f"where not ({condition})") is not None) == (truth is False)


def test_a_name_computes_as_what_it_holds():
    assert str(computed("twice + 1", "let twice = one + one")) == "3.0 : f16"
    assert str(computed("twice + 1", "let twice = i + i")) == "15"


def test_a_files_own_names_go_first():
    own = "def sum(a) = 1 def abs(a) = 2 def rounded(a, b) = 3 const product = 4"
    text, _ = rewrite(
        own + pattern("annotate op { out = [sum(p), abs(j), rounded(1, 2), product] }"), OP
    )
    assert "out = [1, 2, 3, 4]" in text


def test_a_constant_comprehension_is_known_when_the_file_loads():
    patterns = """def squares(n) = [k * k for k in range(n) if k != 1]
    for size in squares(4) { pattern p${size} priority size { op = t.op() } }"""
    assert {rule.name for rule in pdlpy.parse_patterns(patterns).rules} == {"p0", "p4", "p9"}


def test_a_copied_size_stays_dynamic_though_its_number_is_known():
    text, _ = rewrite(
        "pattern p priority 1 { op = t.op(x: _[N, rest...]) where N == 4"
        " annotate op { out = f16[rest..., N] } }",
        """%n = arith.constant 4 : index
        %x = tensor.empty(%n, %n) : tensor<?x?xf32>
        "t.op"(%x) : (tensor<?x?xf32>) -> ()""",
    )
    assert "out = tensor<?x?xf16>" in text


@pytest.mark.parametrize(
    ("expression", "message"),
    [
        ("i > 1 and true & false", "write `and`"),
        ("f16 | bf16", "a list such as (f16, bf16)"),
        ("true || false", "write `or`"),
        ("1 << 100000", "a shift must be from 0 to 3,000 bits"),
        ("f % 2.0", "expected an integer, found a float"),
        ('sqrt("a")', "expected an integer, found a string"),
        ("f32[-1]", "MLIR has no tensor of f32"),
        ("T[dims]", "expected an integer, found a list"),
        ("array(i8, [300])", "300 does not fit in i8"),
        ("[t.new(v) -> T for v in operands(op, 0)]", "use a `for` statement"),
        ("[t.new(v) -> T for v in [x, y] if i > 0]", "use a `for` statement"),
    ],
)
def test_a_mistake_is_found_when_the_file_loads(expression, message):
    with pytest.raises(pdlpy.PdlError) as raised:
        computed(expression)
    assert message in str(raised.value)


@pytest.mark.parametrize(
    "condition",
    [
        "f == rounded(0.5, T)",
        "-(h * 2.0 + one) < sqrt(f)",
        "(M | 1) & M << 2 < 3",
        "wrap(M, T) == product(rest)",
        "type(y) == T[?, M, rest...]",
        "all([int(k) < M for k in p if int(k) > 0])",
    ],
)
def test_a_term_is_printed_as_it_is_written(condition):
    (rule,) = pdlpy.parse_patterns(pattern(f"where {condition}")).rules
    assert Printer(rule.bindings).text(rule.tests[-1].term) == condition


def test_explain_names_the_condition_that_fails(tmp_path):
    (tmp_path / "p.pdl").write_text(pattern("where all([k < 2 for k in p])"))
    (tmp_path / "m.mlir").write_text(OP)
    done = cli("explain", tmp_path / "p.pdl", tmp_path / "m.mlir")
    assert " in p])` is false (p is array<i64: 2, 0, 1>)" in done.stdout


@pytest.mark.parametrize(
    ("first", "second", "kinds"),
    [
        ("where static(M), M & 3 == 0", "where static(M), M % 8 == 0", ["shadowed"]),
        ("where static(M), M & 3 == 0", "where static(M), M % 2 == 0", []),
        ("where rank(x) == 2, len(dims) == 3", "", ["never_matches"]),
        ("where unsigned(i, i8) > 255", "", ["never_matches"]),
        ("where all([k < 2 for k in p])", "", []),
        ("annotate op { t.a = [small[k] for k in p] }", "", []),
    ],
)
def test_check_claims_only_what_is_so(first, second, kinds):
    patterns = pattern(first).replace("p priority 1", "q priority 2") + pattern(second)
    findings = pdlpy.check(pdlpy.parse_patterns(patterns))
    assert [one.kind for one in findings.findings if one.kind != "unknown"] == kinds


TRANSPOSES = """
for (name, key) in [
  ("stablehlo.transpose", "permutation"), ("vector.transpose", "permutation"),
  ("tosa.transpose", "perms"),
] {
  pattern twice_${name} priority 1 {
    outer = "${name}"("${name}"(x) {"${key}" = p}) {"${key}" = q}
    replace outer with "${name}"(x) {"${key}" = [p[i] for i in q]}
  }
}
pattern twice_linalg priority 1 {
  outer = linalg.transpose(linalg.transpose(x, _) {permutation = p}, out) {permutation = q}
  replace outer with linalg.transpose(x, out) {permutation = [p[i] for i in q]}
}
"""
SPELLINGS = {
    "stablehlo": "stablehlo.transpose {x}, dims = [{order}] : ({before}) -> {after}",
    "vector": "vector.transpose {x}, [{order}] : {before} to {after}",
    "tosa": "tosa.transpose {x} {{perms = array<i32: {order}>}} : ({before}) -> {after}",
    "linalg": "linalg.transpose ins({x} : {before}) outs({out} : {after}) permutation = [{order}]",
}


@pytest.mark.llvm
@pytest.mark.parametrize("dialect", SPELLINGS)
def test_two_transposes_of_any_rank_become_one(dialect):
    chooser, functions = random.Random(dialect), []
    container = "vector" if dialect == "vector" else "tensor"
    for rank in range(1, 7):
        # All sizes differ, so only the right permutation verifies.
        sizes, types, lines, order = list(range(2, rank + 2)), [], [], []
        for step in range(3):
            types.append(f"{container}<{'x'.join(map(str, sizes))}xf32>")
            if step:
                parts = {"x": f"%v{step - 1}", "out": f"%out{step}", "order": str(order)[1:-1]}
                op = SPELLINGS[dialect].format(before=types[-2], after=types[-1], **parts)
                lines.append(f"%v{step} = {op}")
            order = chooser.sample(range(rank), rank)
            sizes = [sizes[at] for at in order]
        arguments = f"%v0: {types[0]}, %out1: {types[1]}, %out2: {types[2]}"
        body = "\n".join([*lines, f"return %v2 : {types[2]}"])
        functions.append(f"func.func @f{rank}({arguments}) -> {types[2]} {{\n{body}\n}}")
    text, _ = rewrite(TRANSPOSES, "\n".join(functions))
    verified = run("iree-opt" if dialect == "stablehlo" else "mlir-opt-22", text=text)
    assert verified.count(f"{dialect}.transpose") == len(functions)


@pytest.mark.llvm
def test_a_list_takes_the_kind_that_the_definition_gives():
    patterns = """
    pattern slice priority 1 {
      op = t.slice(x) {at = at}
      replace op with vector.extract_strided_slice(x) {offsets = [n for n in at], sizes = [2], strides = [1]}
    }
    pattern conv priority 1 {
      op = t.conv(x, w, out) {at = at}
      replace op with linalg.conv_1d_nwc_wcf(x, w, out) {strides = [n for n in at], dilations = [1]}
    }
    pattern shape priority 1 {
      op = t.shape(x: _[dims...])
      replace op with tosa.variable() {sym_name = "v", var_shape = dims, type = f32}
    }"""
    ir = """func.func @f(%v: vector<8xf32>, %x: tensor<1x5x1xf32>, %w: tensor<1x1x1xf32>,
                         %out: tensor<1x3x1xf32>) {
      %0 = "t.slice"(%v) {at = array<i32: 2>} : (vector<8xf32>) -> vector<2xf32>
      %1 = "t.conv"(%x, %w, %out) {at = array<i32: 2>}
        : (tensor<1x5x1xf32>, tensor<1x1x1xf32>, tensor<1x3x1xf32>) -> tensor<1x3x1xf32>
      return
    }
    %source = tensor.empty() : tensor<1x5x1xf32>
    "t.shape"(%source) : (tensor<1x5x1xf32>) -> ()"""
    text, result = rewrite(patterns, ir)
    assert '"t.' not in text, result
    verified = run("mlir-opt-22", text=text)
    assert "offsets = [2]" in verified
    assert "strides = dense<2> : tensor<1xi64>" in verified
    assert "dense<[1, 5, 1]> : tensor<3xindex>" in text


def test_diff_proves_that_a_number_may_stand_on_either_side():
    old, new = (pattern(f"annotate op {{ t.a = {one} }}") for one in ("i + 1", "1 + i"))
    assert "The same" in str(pdlpy.diff(pdlpy.parse_patterns(old), pdlpy.parse_patterns(new)))
