"""Each kind of condition means in IREE what it means in pdlpy, or is refused, or is warned of."""

import random
from functools import cache
from itertools import product

import pytest

import pdlpy
from tests.against_iree.matmuls import ZERO, Matmul, module, numbered
from tests.export.interpreter import by_apply, by_spec, differing, exported
from tests.frontend.importers.specs import contraction
from tests.rules.meanings import structured_ops as ops
from tests.rules.meanings.test_iree_matchers import found_in, is_whole
from tests.support import cli

KEYS = ("hit",)
MM = 'contraction "mk,nk->mn" (a: f16[M, K], b: f16[N, K], acc: f32[M, N])'
BMM = 'contraction "bmk,nk->bmn" (a: f16[B, M, K], b: f16[N, K], acc: f32[B, M, N])'
ZEROED = "constraint zeroed(v) { v = linalg.fill(arith.constant() {value = 0.0}, _) }\n"


def pattern(match, where="true", action="annotate o {hit = 1}", name="p", priority=1):
    return (
        f"pattern {name} priority {priority} {{\n  o = {match}\n  where {where}\n  {action}\n}}\n"
    )


@cache
def matmuls():
    dynamic = (
        "",
        "<umin = 8, udiv = 8>",
        "<umin = 2, umax = 6, udiv = 2>",
        "<umin = 16, umax = 16, udiv = 16>",
    )
    sizes = 1, 4, 6, 8, 16, 17, *dynamic
    base = Matmul(m=8, n=8, k=8, op="contract")
    cases = [base._replace(m=m, n=n) for m, n in product(sizes, (4, 8, 16, dynamic[1]))]
    cases += [
        base._replace(layout="bmk,nk->bmn", b=b, m=m)
        for b, m in product((1, 2, 3, *dynamic), sizes)
    ]
    cases += [base._replace(accumulator=ZERO.replace("0.0", one)) for one in ("1.0", "-0.0")]
    cases += [base._replace(accumulator="%acc = util.optimization_barrier %init : $C")]
    cases += [base._replace(attributes=one) for one in ("k = 2", "k = 3", 'k = "a"', "k = [1, 2]")]
    cases += [base._replace(dtype=one) for one in ("bf16", "f32", "f8E4M3FN")]
    cases += [base._replace(layout="mk,kn->mn", op=op) for op in ("generic", "matmul")]
    shapes = [(2, 3), (4, 3), (2, 4)]
    integers = (
        contraction(f"int{n}", "mk,nk->mn", ("i8", "i8", "i32"), shapes, attributes=cast)
        for n, cast in enumerate(("", "{cast = #linalg.type_fn<cast_unsigned>}"))
    )
    return module(numbered(cases)) + "".join(integers)


def assert_agrees(rules, payload, folder):
    spec, ours = exported(rules), by_apply(rules, payload, KEYS)
    assert differing(ours, by_spec(spec, payload, folder, KEYS)) == {}
    assert differing(ours, by_apply(spec, payload, KEYS)) == {}
    assert any(ours.values()) and not all(ours.values())
    return spec


@pytest.mark.slow
@pytest.mark.parametrize(
    ("match", "where"),
    [
        (MM, "M == 16"),
        (MM, "4 < M < 17, N % 8 == 0"),
        (MM, "M in (4, 17) or N >= 16"),
        (MM, "not M >= 8"),
        (MM, "not (M >= 8 and N <= 8)"),
        (MM, "M % 4 != 0, static(M)"),
        (MM, "static(M), not static(N)"),
        (MM, "static(M), M == 16"),
        (MM, "M * 2 + 1 >= 13, N / 4 <= 2"),
        (MM, "min(M, N) >= 8"),
        (MM, "max(M, N) <= 8"),
        (MM, "M * N >= 48, N % 4 == 0"),
        (MM, "M * N <= 50"),
        (MM, "(M * N) % 32 == 0"),
        (BMM, "B * M >= 12"),
        (BMM, "B * M * K >= 100, M % 2 == 0"),
        (BMM, "static(M), B == 2"),
        (MM, "zeroed(acc)"),
        (MM, "not zeroed(acc)"),
        (MM, 'attr(o, "k") == `"a"` or attr(o, "k") == `[1, 2]`'),
        (MM, 'attr(o, "k") != `2`'),
        (MM, 'name(o) != "linalg.generic", container(a) == tensor, M > 4'),
        ("contraction _ (a: f16[...], b: f16[...], c: f32[...])", 'loop_count(o, "m") == 2'),
        ("contraction _ (a: f16[M, _], b: f16[...], c: f32[...])", "M >= 8"),
        (
            "contraction _ (a: f16[...], b: f16[...], c: f32[...])",
            'layout(o) in ("mk,kn->mn", "bmk,nk->bmn")',
        ),
        ('contraction "mk,nk->mn" (a: T[...], b: T[...], c: f32[...])', "T in (bf16, f32)"),
        (
            'contraction "mk,nk->mn" (a: i8[...], b: i8[...], c: i32[...])',
            'cast(o, 0) == "unsigned", cast(o, 1) == "unsigned"',
        ),
        ('contraction "mk,nk->mn" (a: f16[...], b: f16[...], c) -> f32[8, N]', "N > 4"),
    ],
)
def test_what_a_spec_can_say_needs_no_warning(match, where, tmp_path):
    spec = assert_agrees(ZEROED + pattern(match, where), matmuls(), tmp_path)
    assert not [one for one in spec.warnings if "only as a tensor's" not in one]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("match", "where", "warning"),
    [
        (MM, "M < N, static(M), static(N)", "only if both are static"),
        (MM, 'attr(o, "k") == 2', "takes only 2 : i64"),
        (MM, 'attr(o, "k") == "a"', 'takes only the string "a"'),
        (
            'contraction "mk,nk->mn" (a: f16[...], b, c)',
            "true",
            "element type of b, so it takes only",
        ),
        ('contraction "mk,nk->mn" (a: T[...], b: T[...], c)', "bits(T) == 8", "element type of c"),
        (
            'contraction "mk,nk->mn" (a: f16[...], b: f16[...])',
            "not biased(o), size(a, 0) == 4",
            "an accumulator of zeros only as a linalg.fill",
        ),
        ("linalg.contract(a: f16[M, _], b, c)", "M >= 8", "the type of a only as a tensor's"),
    ],
)
def test_the_nearest_thing_is_said(match, where, warning, tmp_path):
    spec = assert_agrees(pattern(match, where), matmuls(), tmp_path)
    assert any(warning in one for one in spec.warnings), spec.warnings
    assert not any("linalg ops only" in one for one in spec.warnings)


def test_priorities_families_branches_and_computed_attributes(tmp_path):
    rules = (
        "for (T, rank) in [(f16, 2), (bf16, 3)] {"
        + pattern(
            'contraction "mk,nk->mn" (a: T[16, K], b: T[N, K], c: f32[M, N])',
            "true",
            'annotate o {hit = "${T}_${M}"}',
            "big_${T}",
            "rank",
        )
        + "}"
        + pattern(
            MM,
            "static(M)",
            "if M >= 8 { annotate o {hit = 1} } else { annotate o {hit = 2} }",
            "tie_b",
        )
        + pattern(MM, "N == 4", "annotate o {hit = N * 2}", "tie_a")
        + pattern(
            'contraction "mk,nk->mn" (a: T[...], b: T[...], c: f32[...])',
            "T in (f32, bf16)",
            'annotate o {hit = "for_${T}"}',
            "low",
            0,
        )
    )
    assert not assert_agrees(rules, matmuls(), tmp_path).warnings


def random_condition(chooser, depth=2):
    if depth and chooser.random() < 0.5:
        first, second = (random_condition(chooser, depth - 1) for _ in range(2))
        return (
            f"{chooser.choice(('', '', 'not '))}({first} {chooser.choice(('and', 'or'))} {second})"
        )
    size, number = chooser.choice(("M", "N", "M * N")), chooser.choice((2, 4, 6, 8, 16, 64))
    return f"{size} {chooser.choice(('<', '<=', '>', '>='))} {number}"


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(6))
def test_random_rule_sets(seed, tmp_path):
    chooser = random.Random(seed)
    rules = "".join(
        pattern(
            MM,
            f"{random_condition(chooser)}, N % {chooser.choice((1, 4, 8))} == 0",
            f"annotate o {{hit = {n}}}",
            f"p{n}",
            chooser.randrange(3),
        )
        for n in range(4)
    )
    assert_agrees(rules, matmuls(), tmp_path)


@pytest.mark.slow
def test_convolutions(tmp_path):
    cases = [case for case in ops.convolutions() if case.name.startswith("named")]
    rules = ""
    for number, case in enumerate(cases[::6]):
        found = found_in(case)
        match = f'convolution "{found.form}" (x: f16[...], w: f16[...], y: f32[...])'
        where = f"strides(o) == {list(found.sliding.strides)}, dilations(o)[0] <= 2"
        where += ", dilations(o)[1] <= 2" * (len(found.sliding.strides) > 1)
        if len(found.sliding.strides) < 3:
            rules += pattern(match, where, f"annotate o {{hit = {number}}}", f"p{number}")
    rules += pattern(
        'convolution "nc(h+r)(w+s),crs->nchw" (x: f16[...], w: f16[...], y: f32[...])',
        "strides(o)[0] <= 2, strides(o)[1] < 3, dilations(o) in ([1, 1], [1, 2], [2, 1], [2, 2])",
        name="depthwise",
    )
    rules += pattern(
        "convolution _ (x: f16[...], w: f16[...], y: f32[...])",
        'loop_count(o, "image") == 3',
        name="any",
        priority=0,
    )
    others = [
        case
        for case in ops.convolutions()[len(cases) :]
        if is_whole(case) and len(found_in(case).sliding.strides) == 3
    ]
    payload = "".join(case.text for case in (*cases, *others, *ops.other_windows()))
    spelling, halves = assert_agrees(rules, payload, tmp_path).warnings
    assert "but not d4 + d1 * 2" in spelling and "has lost a loop" in halves


def test_a_convolution_with_no_warning_is_proved_to_be_its_spec():
    match = 'convolution "n(h+r)(w+s)c,rscf->nhwf" (x: f16[N, _, _, _], w: f16[3, 3, _, _], y: f32[...])'
    rules = pdlpy.parse_patterns(
        pattern(match, "strides(o) == [1, 1], dilations(o) == [1, 1], N >= 2")
    )
    spec = exported(rules)
    assert not spec.warnings and pdlpy.diff(rules, pdlpy.parse_patterns(spec)).same


def test_open_strides_are_the_usual_ones():
    spec = exported(
        pattern(
            'convolution "n(w+s)c,scf->nwf" (x: f16[...], w: f16[...], y: f32[...])',
            "dilations(o) == [1]",
        )
    )
    assert "the strides, so it takes only these: [1], [2], [3], [4]" in spec.warnings[0]


@pytest.mark.parametrize("where", ["not masked(o)", "masked(o), M <= 4", "M >= 4"])
def test_attention(where, tmp_path):
    rules = pattern('attention "bhmd,bhsd,bhsn->bhmn" (q: f16[B, H, M, D], k, v)', where)
    rules += pattern('attention "bmd,bsd,bsn->bmn" (q: f16[B, M, D], k, v)', where, name="flat")
    # Of a `?` in the query, pdlpy knows the size from the other operands, and IREE does not.
    chooser = random.Random(0)
    both = [ops.attention(f"case{n}", chooser, is_online=n % 2 > 0) for n in range(150)]
    cases = [case for case in both if "?" not in case.text.partition("%a1")[0]]
    plain = next(
        one
        for one in cases
        if not found_in(one).masked and str(found_in(one).form).startswith("bhmd,bhsd,bhsn->bhmn")
    )
    shifted = plain.text.replace(plain.name, "shifted").replace(
        "iree_linalg_ext.yield %score", "%t = math.tanh %score : f32\niree_linalg_ext.yield %t"
    )
    payload = "".join(case.text for case in cases) + shifted * (not where.startswith("masked"))
    assert_agrees(rules, payload, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "words"),
    [
        (pattern(MM, "M + N >= 8"), "3:9: error: cannot write p in a tuning spec: `M + N >= 8`"),
        (pattern(MM, "M % 8 == 1"), "`M % 8 == 1`"),
        (pattern(MM, 'has(o, "k")'), "but not ask whether it is there"),
        (pattern(MM, "uses(o) == 1"), "`uses(o) == 1`: a spec has no way"),
        (pattern(MM, "M * N * K >= 1000000000000"), "the limit of 2,000 entries"),
        (
            pattern(MM, "true", "annotate o {hit = M}"),
            "4:12: error: cannot write p in a tuning spec: `M` depends on the op",
        ),
        (pattern(MM, "true", "replace o with acc"), "a spec can only set attributes"),
        (pattern("scaled_contraction _ (...)"), "no matcher for a scaled contraction"),
        (pattern('convolution "c(w),fc->fw" (...)'), "a window that has lost a loop"),
        (pattern("contraction _ (...)", 'layout(o) != "mk,kn->mn"'), "cannot rule one out"),
    ],
    ids=range(10),
)
def test_what_a_spec_cannot_say_is_refused_by_name_and_condition(rules, words, tmp_path):
    path = tmp_path / "rules.pdl"
    path.write_text(rules + pattern(MM, name="fine"))
    stopped = cli("convert", path, "--to", "tuning-spec")
    assert (stopped.returncode, stopped.stdout) == (2, "") and words in stopped.stderr
    skipped = cli("convert", path, "--to", "tuning-spec", "--skip-unsupported")
    assert pdlpy.parse_patterns(skipped.stdout).names == ("fine",)
    assert "cannot write p" in skipped.stderr and "// cannot write p" in skipped.stdout


def test_names_and_texts_stay_text(tmp_path):
    rules = pattern(MM, "M == 4", 'annotate o {hit = "a\\"b\\n// c"}', '"1 é\\n}"') + pattern(
        MM, "M == 6", name="producers_of"
    )
    assert_agrees(rules, matmuls(), tmp_path)


def test_a_requirement_that_is_not_proved_becomes_a_condition(tmp_path):
    rules = pattern(
        MM,
        "M % 8 == 0",
        "require M % 4 == 0 and uses(o) >= 0\n require N >= 8\n annotate o {hit = 1}",
    )
    (warning,) = assert_agrees(rules, matmuls(), tmp_path).warnings
    assert "what it requires is not proved" in warning
    with pytest.raises(pdlpy.PdlError, match=r":4:11: .* no op meets what it requires"):
        exported(pattern(MM, "M == 8", "require M == 4\n annotate o {hit = 1}"))


@pytest.mark.parametrize("bound", [">= 256", "<= 100"])
def test_the_stairs_of_a_product_have_no_dead_entry(bound, tmp_path):
    spec = assert_agrees(pattern(MM, f"M % 4 == 0, N % 4 == 0, M * N {bound}"), matmuls(), tmp_path)
    assert not pdlpy.check(pdlpy.parse_patterns(spec)).findings


@pytest.mark.slow
@pytest.mark.parametrize(
    ("where", "value"),
    [
        ("true", "if N % 8 == 0 and N >= 8 then 128 else 64"),
        ("true", "if M >= 8 then (if N >= 16 then 1 else 2) else 3"),
        ("N >= 8", "[if M > 4 then 1 else 2, (if N == 8 then 3 else 4) * 2]"),
        ("true", "`#iree_gpu.lowering_config<{thread = [${if M < 8 then 1 else 8}]}>`"),
        ("true", 'if attr(o, "k") == `2` then "two" else "other"'),
        ("true", "M >= 8"),
        ("N >= (if M >= 8 then 16 else 8)", "1"),
    ],
)
def test_each_case_of_an_expression_has_an_entry(where, value, tmp_path):
    rules = pattern(MM, where, f"annotate o {{hit = {value}}}")
    assert not assert_agrees(rules, matmuls(), tmp_path).warnings


def test_other_numbers_of_a_condition_are_not_taken_for_strides():
    match = 'convolution "n(w+s)c,scf->nwf" (x: f16[N, _, _], w: f16[...], y: f32[...])'
    spec = exported(pattern(match, "dilations(o) == [1], strides(o) != [1] or N >= 30"))
    assert spec.warnings[0].endswith("only these: [1], [2], [3], [4]")
