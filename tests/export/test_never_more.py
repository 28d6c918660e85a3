"""A spec gives an op what the rules give it, or nothing. Where it could not, it is refused."""

import re

import pytest

import pdlpy
from tests.export.interpreter import by_apply, by_spec, exported
from tests.export.test_conditions import MM, pattern
from tests.support import rewrite, run

KEYS = ("hit",)
ANY_TYPES = 'contraction "mk,nk->mn" (a, b, acc)'
CONV = 'convolution "n(w+s)c,scf->nwf" (x: f16[...], w: f16[...], y: f32[...])'
FLOAT_BODY = "%p = arith.mulf %x, %y : f32\n%s = arith.addf %z, %p : f32"


def generic(name, body=FLOAT_BODY, dtypes=("f32",) * 3, n="parallel", own="", box="tensor"):
    a, b, c = (f"{box}<4x4x{dtype}>" for dtype in dtypes)
    maps = ", ".join(f"affine_map<(m, n, k) -> ({one})>" for one in ("m, k", "n, k", "m, n"))
    return f"""func.func @{name}(%a: {a}, %b: {b}, %c: {c}) {{
      linalg.generic {{indexing_maps = [{maps}], iterator_types = ["parallel", "{n}", "reduction"]}}
        ins(%a, %b : {a}, {b}) outs(%c : {c}) attrs = {{{own}}} {{
      ^bb0(%x: {dtypes[0]}, %y: {dtypes[1]}, %z: {dtypes[2]}):
        {body}
        linalg.yield %s : {dtypes[2]}
      }} {f"-> {c}" * (box == "tensor")}
      return
    }}
    """


def integers(name, casts):
    body = f"{casts}\n%v = arith.extsi %y : i8 to i32\n%p = arith.muli %u, %v : i32"
    return generic(name, f"{body}\n%s = arith.addi %z, %p : i32", ("i8", "i8", "i32"))


PAYLOAD = "".join(
    [
        generic("plain"),
        generic("marked", own="k = 1"),
        generic("marked_inside", FLOAT_BODY.replace("%y :", "%y {k = 1} :")),
        generic("hit_inside", FLOAT_BODY.replace("%y :", "%y {my.hit} :")),
        generic("two_reductions", n="reduction"),
        generic("on_buffers", box="memref"),
        integers("widened", "%u = arith.extsi %x : i8 to i32"),
        integers("changed", "%t = arith.extsi %x : i8 to i16\n%u = arith.extui %t : i16 to i32"),
    ]
)
F32 = 'contraction "mk,nk->mn" (a: f32[M, K], b: f32[N, K], acc: f32[M, N])'


@pytest.mark.parametrize(
    ("match", "where"),
    [
        (F32, "true"),
        (F32, 'attr(o, "k") == `1`'),
        (F32, 'attr(o, "k") != `1`'),
        (F32, "size(o, 0) >= 4"),
        ("linalg.generic(...)", 'attr(o, "k") == `1`'),
        ("linalg.generic(a, ...)", 'size(a, 2) >= 0 or attr(o, "k") == `1`'),
        ("linalg.generic(a, ...)", 'max(size(a, 0), size(a, 2)) >= 4 or attr(o, "k") == `1`'),
        ('contraction "mk,nk->mn" (a: i8[...], b: i8[...], acc: i32[...])', "true"),
    ],
)
def test_iree_leaves_what_the_rules_leave(match, where, tmp_path):
    rules = pattern(match, where)
    ours = by_apply(rules, PAYLOAD, KEYS)
    assert by_spec(exported(rules), PAYLOAD, tmp_path, KEYS) == ours
    assert any(ours.values()) and not all(ours.values())


def test_a_mark_inside_an_op_does_not_hand_it_to_a_later_rule(tmp_path):
    rules = pattern(F32, 'not has(o, "my.hit")', "annotate o {my.hit, hit = 1}", "high", 2)
    rules += pattern(F32, "true", "annotate o {hit = 2}", "low")
    found = by_spec(exported(rules), PAYLOAD, tmp_path, KEYS)
    assert found == by_apply(rules, PAYLOAD, KEYS) and found["hit_inside"] == {"hit": "1 : i64"}


def test_an_ops_own_attribute_is_set_as_apply_sets_it(tmp_path):
    rules = pattern("arith.addf(_, _)", action='annotate o {fastmath = "nnan"}')
    (tmp_path / "spec.mlir").write_text(exported(rules))
    interpreter = f"library-file-name={tmp_path / 'spec.mlir'} entry-point=__kernel_config"
    pipeline = (
        f"--pass-pipeline=builtin.module(iree-transform-dialect-interpreter{{{interpreter}}})"
    )
    ours = run("iree-opt", text=rewrite(rules, PAYLOAD)[0])
    assert run("iree-opt", pipeline, text=PAYLOAD) == ours and "fastmath<nnan>" in ours


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        (pattern(MM, 'attr(o, "k") != 1'), "only 1 : i64, and would let the others through"),
        (pattern(MM, 'attr(o, "k") not in (1, 2)'), "would let the others through"),
        (pattern(MM, 'attr(o, "k") != "a"'), "would let the others through"),
        (
            pattern(MM, 'not (attr(o, "k") == 1.5 and name(o) == "linalg.generic")'),
            "would let the others through",
        ),
        (
            pattern(MM, action='if attr(o, "k") == 1 { } else { annotate o {hit = 1} }'),
            "would let the others through",
        ),
        (pattern(MM, 'attr(o, "cast") != `#linalg.type_fn<cast_signed>`'), "IREE fills it in"),
        (pattern(MM, "dim(type(acc), 0) != 4"), "only of a tensor"),
        (pattern(MM, 'not has(o, "skip")'), "the rules themselves give"),
        (pattern(MM, 'not has(o, "lowering_config")'), "the rules themselves give"),
        (pattern(MM, 'attr(o, "ops") == `1`'), "an attribute named ops"),
        (pattern('contraction "mk,nk->mn" (a: f16[...], b: f16[...])', "biased(o)"), "of zeros"),
        (pattern("math.exp(x: `tensor<?xf32>`)"), "with an encoding"),
        (
            pattern("linalg.generic(...)", 'layout(o) in ("mk,kn->mn", "mk,nk->mn")'),
            "matched as a contraction",
        ),
        (pattern("_(...)"), "give the key a dialect"),
        (pattern("builtin.module()"), "cannot check that builtin.module"),
        (pattern("memref.alloc()", action="annotate o {alignment = 3}"), "cannot check"),
        (
            pattern("math.exp(math.exp(_) {k = `1`})", action="annotate o {k = 2}"),
            "comes to the producer first",
        ),
    ],
    ids=lambda value: value[-30:].strip(),
)
def test_a_rule_whose_entries_would_take_more_is_refused(rules, reason):
    with pytest.raises(pdlpy.PdlError, match=re.escape(reason)):
        exported(rules)


def two(high, low):
    return pattern(*high, action="annotate o {hit = 1}", name="high", priority=2) + pattern(
        *low, action="annotate o {hit = 2}", name="low"
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "gap"),
    [
        (two((MM, 'attr(o, "k") == 1'), (MM,)), "only 1 : i64"),
        (two((MM, 'attr(o, "k") == "a"'), (MM,)), "only the string"),
        (two((MM, "M < N"), (MM,)), "both are static"),
        (two((ANY_TYPES,), (MM.replace("f32", "f80"),)), "must name the element type"),
        (two((CONV,), (CONV, "strides(o) == [5], dilations(o) == [1]")), "must name the strides"),
        (two((MM,), ("linalg.generic(...)",)), "an unused op"),
        (two(("math.exp(x: f32[_])",), ("math.exp(_)",)), "only as a tensor's"),
        (two(("attention _ (q, k, v)", "masked(o)"), ("attention _ (q, k, v)",)), "body masks"),
        (
            two((MM, 'attr(o, "k") == 1'), (MM,)).replace("annotate o {hit = 1}", ""),
            "only 1 : i64",
        ),
    ],
    ids=range(9),
)
def test_a_rule_that_would_get_the_ops_of_a_higher_one_is_refused(rules, gap):
    with pytest.raises(pdlpy.PdlError, match=r"cannot write low .* belongs to high") as refusal:
        exported(rules)
    assert gap in refusal.value.message
    rest = pdlpy.convert(pdlpy.parse_patterns(rules), to="tuning-spec", skip_unsupported=True)
    assert "// Pattern high" in rest and "// Pattern low" not in rest


OPEN_SUM = 'contraction "mk,nk->mn" (a: f16[M, K], b: f16[N, K], _)'
INPUTS = 'contraction "mk,nk->mn" (a: f16[M, K], b: f16[N, K])'


@pytest.mark.parametrize(
    "rules",
    [
        two((OPEN_SUM, "M >= 8"), (OPEN_SUM,)),
        two((ANY_TYPES, "size(a, 0) >= 8"), (MM,)),
        two((INPUTS, "not biased(o), M >= 8"), (INPUTS, "not biased(o)")),
        two((MM, 'attr(o, "k") == 1, M >= 8'), (MM, 'attr(o, "k") == 1')),
        two((MM, 'attr(o, "k") == 1, M >= 8'), (MM, "M < 8")),
        two((MM, 'attr(o, "k") == 1'), (MM,)).replace("hit = 2", "hit = 1"),
        two((CONV, "size(x, 0) >= 2"), (CONV,)),
        two((MM,), ("linalg.matmul(...)",)),
    ],
    ids=range(8),
)
def test_a_gap_that_no_later_rule_fills_is_no_reason_to_refuse(rules):
    assert "// Pattern low" in exported(rules)
