"""What loads but does not mean what its author thinks is pointed out, and nothing else is."""

import pytest

import pdlpy

DIVIDE = "op = arith.divf(x, arith.constant() {value = b}) -> T"
ADD = "op = arith.addi(x, arith.constant() {value = b}) -> T"
CONSTANT = "op = arith.constant() {value = b}"
IR = """func.func @f(%x: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %c = arith.constant 4.0 : f32
  %e = math.exp %x : tensor<?x4xf32>
  return %e : tensor<?x4xf32>
}"""


def loaded(body, before=""):
    return pdlpy.parse_patterns(f"{before}\npattern p priority 1 {{ {body} }}")


def warnings(body, before=""):
    return [one.splitlines()[0].partition("warning: ")[2] for one in loaded(body, before).warnings]


@pytest.mark.parametrize("op", [DIVIDE, f"{CONSTANT} -> f16", f"{CONSTANT} -> f32[4]"])
@pytest.mark.parametrize("test", ["b % 4 != 0", "b & 1 == 0", "1 << b > 2"])
def test_a_float_that_is_read_as_an_integer(op, test):
    (warning,) = warnings(f"{op} where {test} annotate op {{k}}")
    assert warning.startswith("b is a float")


@pytest.mark.parametrize(
    ("op", "test"),
    [
        *((DIVIDE, one) for one in ("b - 4 != 0", "abs(b) > 1", "b > 1", "float(-b) == b")),
        (ADD, "b - 4 != 0"),
        (CONSTANT, "b - 4 != 0"),
    ],
)
def test_sound_arithmetic_has_no_warning(op, test):
    assert warnings(f"{op} where {test} annotate op {{k}}") == []


def test_explain_finds_the_float_that_no_definition_shows():
    patterns = loaded(f"{CONSTANT} where b % 2 == 0 annotate op {{k}}")
    assert "b is a float" in str(pdlpy.explain(patterns, pdlpy.parse_ir(IR)))


@pytest.mark.parametrize(
    "use",
    [
        "replace op with arith.constant() {value = ?} -> T",
        "replace op with arith.constant() {value = b * (?)}",
        "let q = ? replace op with arith.constant() {value = -q} -> f32",
        "let q = ? where b > q * 2.0 annotate op {k}",
        "where float(b) > ? annotate op {k}",
        "annotate op {k = rounded(?, f16)}",
        "annotate op {k = sqrt(same(?))}",
        "annotate op {k = b * (?)}",
        "annotate op {k = dense(f32, [?])}",
        "where b > ? annotate op {k}",
        "where b in [?, 2] annotate op {k}",
        "x = arith.constant() {value = ?} annotate op {k}",
    ],
)
def test_a_truncated_quotient_that_becomes_a_float_is_an_error(use):
    def load(number):
        return warnings(f"{DIVIDE} {use.replace('?', number)}", "const Q = 1 / 4 def same(n) = n")

    for number in "1 / 4", "Q":
        with pytest.raises(pdlpy.PdlError, match=r"1 / 4 divides integers, .* write 1\.0 / 4"):
            load(number)
    assert load("1.0 / 4") == load("8 / 4") == load("int(1 / 4)") == []


def test_a_truncated_quotient_may_stay_an_integer():
    made = "replace op with arith.constant() {value = 7 / 2} -> i32"
    assert warnings(f"{ADD} where b > 7 / 2 annotate op {{k = 7 / 2}} {made}") == []


@pytest.mark.parametrize(
    "new", ['call("@f", x)', 'call("@f${T}", x)', 'call(outline("@f", op, x), x)']
)
def test_a_function_s_name_with_an_at_sign(new):
    with pytest.raises(pdlpy.PdlError, match="the @ would become a part of the name"):
        loaded(f"{DIVIDE} replace op with {new}")


def test_a_bare_symbol_is_an_error_that_shows_the_way():
    with pytest.raises(pdlpy.PdlError, match=r'as in call\("f", x\)'):
        loaded(f"{DIVIDE} replace op with call(@f, x)")


def test_only_an_attribute_counts_from_its_end():
    with pytest.raises(pdlpy.PdlError, match=r"xs\[len\(xs\) - 1\]"):
        loaded("op = math.exp(x: T[d...]) where d[-1] != 4 annotate op {k}")
    assert warnings("op = my.op() {d = d} where d[-1] == 4 annotate op {k}") == []


def test_an_unproved_comprehension_is_told_in_its_author_s_words():
    body = "op = math.exp(x: T[d...]) where all([s % 4 == 0 for s in d]) annotate op {k}"
    told = str(pdlpy.explain(loaded(body), pdlpy.parse_ir(IR)))
    assert "`all([s % 4 == 0 for s in d])` is not proved" in told


def test_an_op_that_fails_a_gate_is_explained_only_when_asked_for():
    patterns = loaded('op = math.exp(x) where rank(x) == 1 else "", uses(x) == 2 annotate op {k}')
    assert pdlpy.explain(patterns, pdlpy.parse_ir(IR)).ops == ()
    (story,) = pdlpy.explain(patterns, pdlpy.parse_ir(IR), line=3).ops
    (failure,) = story.misses[0].failures
    assert "rank of x is 2" in failure.reason


@pytest.mark.parametrize(("name", "hints"), [("math.exp", 1), ("math.log", 0)])
def test_explain_names_an_option_that_would_match(name, hints):
    rules = f"""param more in ("no", "yes") {{
      pattern p priority 1 {{ op = {name}(x) where more == "yes" annotate op {{k}} }} }}"""
    told = str(pdlpy.explain(pdlpy.parse_patterns(rules), pdlpy.parse_ir(IR)))
    assert told.splitlines()[1:] == ["With -D more=yes, further patterns would match 1 op."] * hints


def test_a_constant_of_both_arms_of_an_if_is_no_wildcard_outside_them():
    text = """if 1 < 2 { const K = 1 } else { const K = 2 }
    pattern p priority 1 { r = arith.constant() {value = K}  annotate r { my.k = K } }"""
    with pytest.raises(pdlpy.PdlError, match="const K = if"):
        pdlpy.parse_patterns(text)
