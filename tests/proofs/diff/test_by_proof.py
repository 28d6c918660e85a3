"""`diff` with no IR: what it proves the same, what it shows to differ, and what it leaves open."""

import pytest

import pdlpy
from pdlpy.proofs.smt.query import Query
from tests.frontend.importers.judge import ALIASES
from tests.frontend.importers.pdl_cases import CASES, NATIVES
from tests.frontend.importers.test_pdl import NOT_CONVERTIBLE
from tests.support import REPOSITORY, rewrite

OP = "o = t.op(x: T[M], y)"
MATMUL = 'o = contraction "mk,nk->mn" (a: f16[M, K], b: f16[N, K], acc: f32[M, N])'
ADD_ZERO = "o = arith.addi(x, arith.constant() {value = 0}) replace o with x"
MUL_ONE = "o = arith.muli(x, arith.constant() {value = 1}) replace o with x"
FUSE = "o = t.b(t.a(x)) -> T replace o with t.ab(x) -> T"
LOWER = "o = t.a(x) -> T replace o with t.low(x) -> T"
ROCM = (REPOSITORY / "patterns" / "rocm.pdl").read_text()


def ranked(*bodies, name="p", **options):
    """The first has the highest priority."""
    patterns = (f"pattern {name}{n} priority {-n} {{ {body} }}" for n, body in enumerate(bodies))
    return pdlpy.parse_patterns("\n".join(patterns), **options)


def tile(value, where="true", match=OP):
    return f"{match} where {where} annotate o {{ tile = {value} }}"


def shows_itself(old, new, difference):
    return rewrite(old, difference.witness)[0] != rewrite(new, difference.witness)[0]


SAME = {
    "split": ([tile(1)], [tile(1, "T == f16"), tile(1, "T != f16")]),
    "disjoint rules reordered": (
        [tile(1, "M > 8"), tile(2, "M < 8")],
        [tile(2, "M < 8"), tile(1, "M > 8")],
    ),
    "overlapping rules that agree": (
        [tile(1, "M > 8"), tile(1, "M > 4")],
        [tile(1, "M > 4")],
    ),
    "a dead rule": ([tile(1), tile(2, "M > 8")], [tile(1)]),
    "bounds for an equation": ([tile(1, "M == 64")], [tile(1, "63 < M <= 64")]),
    "order of attributes": (
        [f"{OP} annotate o {{ a = 1, b = `{{p = 1, q = 2}}` }}"],
        [f"{OP} annotate o {{ b = `{{q = 2, p = 1}}` }} annotate o {{ a = 1 }}"],
    ),
    "equal arithmetic": ([tile("M + M")], [tile("M * 2")]),
    "a size that is fixed": ([tile("[M, 1]", "M == 64")], [tile("[64, 1]", "M == 64")]),
    "a template and its instances": (
        [tile("`#t.cfg<${M / 2}>`", "M in (4, 8)")],
        [tile("`#t.cfg<2>`", "M == 4"), tile("`#t.cfg<4>`", "M == 8")],
    ),
    "one loop from two operands": (
        [tile("`#t.cfg<${K}>`", match=MATMUL)],
        [tile("`#t.cfg<${operand_size(o, 1, 1)}>`", match=MATMUL)],
    ),
    "an if for two rules": (
        [f"{OP} if M > 8 {{ annotate o {{ tile = 1 }} }} else {{ annotate o {{ tile = 2 }} }}"],
        [tile(1, "M > 8"), tile(2, "M <= 8")],
    ),
    "a claim for a negation": ([f"{OP} where T == f16", tile(1)], [tile(1, "T != f16")]),
    "a value that the op has": ([tile(1, 'attr(o, "tile") == `1 : i64`')], []),
    "a requirement that is met": (
        [f"{OP} where M % 8 == 0 require M % 4 == 0 annotate o {{ tile = 1 }}"],
        [tile(1, "M % 8 == 0")],
    ),
    "names of variables": (
        ["o = t.a(x) -> T let n = t.b(x) {p = 1, q = 2} -> T replace o with t.c(n) -> T"],
        ["r = t.a(v) -> U replace r with t.c(t.b(v) {q = 2, p = 1} -> U) -> U"],
    ),
    "rewrites that cannot meet": ([ADD_ZERO, MUL_ONE], [MUL_ONE, ADD_ZERO]),
    "a rewrite that is split": (
        ["o = t.a(x: T) replace o with x"],
        ["o = t.a(x: f16) replace o with x", "o = t.a(x: T) where T != f16 replace o with x"],
    ),
    "rewrites that keep their order": ([FUSE, LOWER], [FUSE, LOWER]),
}
DIFFERENT = {
    "a value": ([tile(1)], [tile(2)]),
    "a value's type": ([tile(1)], [tile("`1 : i32`")]),
    "the sign of zero": ([tile("0.0")], [tile("-0.0")]),
    "one more attribute": ([tile(1)], [f"{OP} annotate o {{ tile = 1, more }}"]),
    "a bound": ([tile(1, "M >= 8")], [tile(1, "M > 8")]),
    "a split that loses dynamic sizes": ([tile(1)], [tile(1, "M > 8"), tile(1, "M <= 8")]),
    "overlapping rules reordered": (
        [tile(1, "M > 8"), tile(2, "M > 4")],
        [tile(2, "M > 4"), tile(1, "M > 8")],
    ),
    "arithmetic": ([tile("M / 2")], [tile("M / 4")]),
    "one instance of a template": (
        [tile("`#t.cfg<${M}>`", "M in (4, 8)")],
        [tile("`#t.cfg<4>`", "M in (4, 8)")],
    ),
    "another size": ([tile("[M, N]", match=MATMUL)], [tile("[N, M]", match=MATMUL)]),
    "a requirement": ([f"{OP} require M % 4 == 0 annotate o {{ tile = 1 }}"], [tile(1)]),
    "an operand": (
        ["o = t.a(x: T, y: T) -> T replace o with x"],
        ["o = t.a(x: T, y: T) -> T replace o with y"],
    ),
    "the way that a commutative op is read": (
        ["o = commutative t.a(x: T, y: T) -> T replace o with x"],
        ["o = commutative t.a(y: T, x: T) -> T replace o with x"],
    ),
    "a refused reading, after which no other is tried": (
        [tile("M", match="o = commutative t.a(x: T[M], y)")],
        [tile("M", match=f"o = t.a({operands})") for operands in ("x: T[M], y", "y, x: T[M]")],
    ),
    "a new op": ([LOWER], [LOWER.replace("t.low", "t.lower")]),
    "a producer's attribute": (
        ["o = t.b(p) p = t.a() root o annotate p { k = 1 }"],
        ["o = t.b(p) p = t.a() root o annotate p { k = 2 }"],
    ),
    "rewrites that compete for an op": ([FUSE, LOWER], [LOWER, FUSE]),
}


@pytest.mark.parametrize("case", SAME)
def test_the_same(case):
    old, new = ranked(*SAME[case][0]), ranked(*SAME[case][1], name="q")
    for report in pdlpy.diff(old, new), pdlpy.diff(new, old):
        assert report.same is True, str(report)


@pytest.mark.parametrize("case", DIFFERENT)
def test_different(case):
    old, new = ranked(*DIFFERENT[case][0]), ranked(*DIFFERENT[case][1], name="q")
    for report in pdlpy.diff(old, new), pdlpy.diff(new, old):
        assert report.same is False and not report.undecided, str(report)
        assert all(shows_itself(old, new, one) for one in report.differences)


def test_an_order_that_matters_is_never_the_same():
    """The mark is seen only if it is set first, though each op alone is treated alike."""
    mark, look = "o = t.a() annotate o { seen }", 'p = t.a() o = t.b(p) where not has(p, "seen")'
    look += " annotate o { early }"
    report = pdlpy.diff(ranked(mark, look), ranked(look, mark))
    assert report.same is False
    far = 'o = t.b() where not present(inherited(o, "seen")) annotate o { early }'
    mark = "o = t.a() annotate o { seen }"
    report = pdlpy.diff(ranked(mark, far), ranked(far, mark))
    assert report.same is None and "has moved" in report.undecided[0]


def test_a_rule_behind_a_rewrite_that_may_be_refused_is_not_dead():
    first = "o = t.a(x) replace o with x"
    old, new = ranked(first, "o = t.a(x) annotate o { kept }"), ranked(first)
    module = '%x = "t.x"() : () -> i1\n%y = "t.a"(%x) : (i1) -> i8\n"t.use"(%y) : (i8) -> ()'
    assert pdlpy.diff(old, new, pdlpy.parse_ir(module)).same is False
    assert pdlpy.diff(old, new).same is not True


def test_a_python_function_is_equal_only_to_itself():
    def load(function):
        return ranked(tile(1, "wanted(o)"), constraints={"wanted": function})

    def always(op):
        return True

    assert pdlpy.diff(load(always), load(always)).same is True
    assert pdlpy.diff(load(always), load(lambda op: False)).same is False
    report = pdlpy.diff(load(always), load(lambda op: True))
    assert report.same is None and "Python function" in report.undecided[0]


def test_a_changed_tile_differs_on_each_chip_and_a_rename_does_not():
    rocm = pdlpy.load_patterns("rocm")
    renamed = ROCM.replace("pattern pingpong_dt", "pattern tiled").replace(
        "priority 20", "priority 25"
    )
    report = pdlpy.diff(rocm, pdlpy.parse_patterns(renamed))
    assert report.same and report.params == ({"arch": "gfx942"}, {"arch": "gfx950"})
    edited = ROCM.replace("then 38 else 32", "then 38 else 31")
    differences = pdlpy.diff(rocm, pdlpy.parse_patterns(edited)).differences
    assert differences and all(one.params == {"arch": "gfx950"} for one in differences)
    assert all(one.old == one.new and "<8, 31>" in one.details[0] for one in differences)
    fixed = (pdlpy.parse_patterns(text, {"arch": "gfx942"}) for text in (ROCM, edited))
    assert pdlpy.diff(*fixed).same


def test_a_changed_default_is_a_difference():
    text = f"param n in (1, 2) = DEFAULT pattern p priority 1 {{ {tile('n')} }}"
    assert (
        pdlpy.diff(*(pdlpy.parse_patterns(text.replace("DEFAULT", n)) for n in "12")).same is False
    )


@pytest.mark.parametrize(
    "where", ["M == 64", "M % 64 == 0, N >= 128, static(K)", "M in (64, 128), zeroed(acc)"]
)
def test_a_rule_that_exports_with_no_warning_is_the_same_as_its_spec(where):
    zeroed = "constraint zeroed(v) { v = linalg.fill(arith.constant() {value = 0.0} -> f32, _) }"
    patterns = pdlpy.parse_patterns(f"{zeroed} pattern p priority 7 {{ {tile(1, where, MATMUL)} }}")
    spec = pdlpy.convert(patterns, to="tuning-spec")
    assert not spec.warnings and pdlpy.diff(patterns, pdlpy.parse_patterns(spec)).same is True


@pytest.mark.slow
def test_the_solver_is_asked_only_about_what_changed(monkeypatch):
    shapes = [tile(n, f"M == {n}") for n in range(1, 301)]
    old = ranked(*shapes, tile(0))
    sizes, solve = [], Query.solve
    monkeypatch.setattr(Query, "solve", lambda q, *on: sizes.append(len(q.terms)) or solve(q, *on))
    assert pdlpy.diff(old, ranked(*shapes[::-1], tile(0), name="q")).same and not sizes
    edited = ranked(*shapes[:-1], tile(7, "M == 300"), tile(0), name="q")
    assert [(one.old, one.new) for one in pdlpy.diff(old, edited).differences] == [("p299", "q299")]
    wide = [tile(n, f"M == {n}") for n in range(5000, 5300)]
    report = pdlpy.diff(ranked(*wide, tile(0)), ranked(*wide, tile(-1)))
    assert [(one.old, one.new) for one in report.differences] == [("p300", "p300")]
    assert max(sizes) < 100


def test_a_catch_all_is_still_told_from_the_many_rules_before_it():
    shapes = [tile(n, f"M == {n}") for n in range(30)]
    old, new = (ranked(*shapes, tile(value, "M < 30, static(M)")) for value in (100, 101))
    assert pdlpy.diff(old, new).same is True
    old, new = (ranked(*shapes, tile(value, "M <= 30, static(M)")) for value in (100, 101))
    (difference,) = pdlpy.diff(old, new).differences
    assert "tensor<30x" in difference.witness


@pytest.mark.parametrize("case", [one for one in CASES if one not in NOT_CONVERTIBLE])
def test_pdl_is_the_same_as_its_conversion(case):
    original = pdlpy.parse_patterns(ALIASES + CASES[case][0], **NATIVES)
    report = pdlpy.diff(original, pdlpy.parse_patterns(pdlpy.convert(original), **NATIVES))
    searches = any(test.term.late for rule in original.rules for test in rule.tests)
    # Its conversion reaches the producer by a condition, and so would not erase it if it were pure.
    may_be_open = searches or case == "results_from_an_index"
    assert report.same or (may_be_open and report.same is None), str(report)


@pytest.mark.parametrize(
    ("match", "old", "new"),
    [
        ("o = t.a(x)", "t.b(x) {attrs(o)...}", "t.b(x)"),
        ("i = t.i(x) o = t.a(i)", "t.b(x) {attrs(i)...}", "t.b(x)"),
        ("i = t.i(x) o = t.a(i)", "t.b(x) {attrs(i)...}", "t.b(x) {attrs(o)...}"),
        ("o = t.a(x)", "t.b(x) {n = len(attr_names(o))}", "t.b(x) {n = 0}"),
        ("o = arith.addi(x, y)", "arith.subi(x, y) {attrs(o)...}", "arith.subi(x, y)"),
        ("o = t.a(x, rest...)", "t.b(x, rest...)", "t.b(x)"),
    ],
)
def test_what_only_one_rewrite_passes_on_has_a_witness(match, old, new):
    old, new = (ranked(f"{match} replace o with {made}") for made in (old, new))
    report = pdlpy.diff(old, new)
    assert report.same is False and shows_itself(old, new, report.differences[0])


def test_accesses_that_are_listed_in_another_order_are_not_the_same():
    load, update = "a = memref.load(b, i)", "c = memref.atomic_rmw(v, b, i)"
    rest = "r = arith.addf(a, c) replace r with t.fused(v, b, i) erase c erase a"
    old, new = ranked(f"{load} {update} {rest}"), ranked(f"{update} {load} {rest}")
    assert pdlpy.diff(old, new).same is not True
    assert pdlpy.diff(old, ranked(f"{load} {update} {rest}", name="q")).same is True
