"""`conversion`: what it changes, what it leaves, and that a failure leaves no trace."""

import pytest

import pdlpy
from pdlpy.dialects.registry import all_shipped
from pdlpy.rewrite.conversion.survey import only_passes_values_on
from tests.rewrite import carrying, imperative
from tests.support import cli, rewrite, run

SPLIT = """conversion split {
  type `complex<f32>` -> (f32, f32)
  illegal complex.*
  pattern create priority 1 { z = complex.create(re, im)  replace z with (re, im) }
  pattern re priority 1 { r = complex.re(z)  replace r with converted(z)[0] }
  pattern im priority 1 { r = complex.im(z)  replace r with converted(z)[1] }
  pattern add priority 1 {
    s = complex.add(a, b)
    replace s with (arith.addf(converted(a)[0], converted(b)[0]), arith.addf(converted(a)[1], converted(b)[1]))
  }
  pattern neg priority 1 { n = complex.neg(z)  replace n with (arith.negf(converted(z)[0]), arith.negf(converted(z)[1])) }
  pattern sub priority 1 { s = complex.sub(a, b)  replace s with complex.add(a, complex.neg(b)) }
}"""
NARROW = "conversion narrow { type f64 -> f32  retype arith.*, math.*, linalg.*, tensor.* MORE }"
C = "complex<f32>"
CAST = "builtin.unrealized_conversion_cast"


def narrow(more="", partial=False):
    return NARROW.replace("MORE", more).replace("narrow", "narrow partial" if partial else "narrow")


def converted(rules, text):
    output, result = rewrite(rules, text)
    assert result.settled and not result.refused, (result.failure, result.refused)
    return output


def as_mlir_prints(text, *flags):
    return run("mlir-opt-22", "--allow-unregistered-dialect", *flags, text=text)


def function(body, type_="f64"):
    return f"func.func @f(%x: {type_}) -> {type_} {{\n  {body}\n  return %r : {type_}\n}}\n"


@pytest.mark.llvm
@pytest.mark.parametrize("seeds", [range(3), pytest.param(range(10, 50), marks=pytest.mark.slow)])
@pytest.mark.parametrize("flags", [(), ("--mlir-print-op-generic", "--mlir-print-debuginfo")])
def test_random_programs_print_the_same(seeds, flags):
    text = carrying.program(carrying.Complex, seeds)
    output = converted(SPLIT, as_mlir_prints(text, *flags) if flags else text)
    assert "complex" not in output and CAST not in output
    assert imperative.printed(output) == imperative.printed(text)


@pytest.mark.llvm
def test_a_partial_conversion_is_finished_by_a_full_one():
    text = carrying.program(carrying.Complex, range(3))
    partial = SPLIT.replace("split", "split partial").replace("complex.neg(z)", "complex.conj(z)")
    half, result = rewrite(partial, text)
    assert result.settled and {one.op.name for one in result.left} == {"complex.neg"}
    assert CAST in as_mlir_prints(half)
    assert imperative.printed(converted(SPLIT, half)) == imperative.printed(text)


@pytest.mark.llvm
def test_copies_are_converted_and_converted_ops_are_copied():
    text = carrying.program(carrying.Complex, range(3))
    inline = 'phase clean { include "cleanup" }'
    for rules in f"{inline} {SPLIT}", f"{SPLIT} {inline}":
        assert imperative.printed(rewrite(rules, text)[0]) == imperative.printed(text)


def test_only_the_types_change_in_the_text():
    text = """!t = tensor<4xf64>
func.func @f64(%f64: f64 {my.f64 = 1.0 : f64}, %t: tensor<?xf64, "f64">) -> f64 { // f64
  %r = math.exp   %f64 fastmath<fast> {k = [f64]} : f64 loc("f64":1:1)
  %e = tensor.empty() : !t
  return %r : f64
}"""
    assert converted(narrow(), text) == text.replace(": f64 {", ": f32 {").replace(
        "?xf64", "?xf32"
    ).replace("-> f64", "-> f32").replace("f64 loc", "f32 loc").replace(
        ": !t", ": tensor<4xf32>"
    ).replace("%r : f64", "%r : f32")


# For each op that passes values on and writes `-> types`, a body that gives %r.
ARROWS = {
    "scf.for": "%r = scf.for %i = %n to %n step %n iter_args(%a = %x) -> T { scf.yield %a : T }",
    "scf.if": "%r = scf.if %c -> T { scf.yield %x : T } else { scf.yield %x : T }",
    "scf.execute_region": "%r = scf.execute_region -> T { scf.yield %x : T }",
    "scf.index_switch": "%r = scf.index_switch %n -> T default { scf.yield %x : T }",
    "affine.for": "%r = affine.for %i = 0 to %n iter_args(%a = %x) -> T { affine.yield %a : T }",
    "affine.if": "%r = affine.if affine_set<(i) : (i >= 0)>(%n) -> T { affine.yield %x : T } else { affine.yield %x : T }",
    "memref.alloca_scope": "%r = memref.alloca_scope -> (T) { memref.alloca_scope.return %x : T }",
    "func.call_indirect": "%g = func.constant @g : (T) -> T\n%r = func.call_indirect %g(%x) : (T) -> T",
}
# These cannot split a value, or have no such type.
OTHER_ARROWS = {"scf.parallel", "scf.forall", "affine.parallel", "torch.prim.If", "vector.mask"}
OTHER_ARROWS |= {"tosa.cond_if"}


def test_each_op_with_an_arrow_has_a_case():
    passing = ((name, one) for name, one in all_shipped() if only_passes_values_on(one))
    with_arrows = {name for name, one in passing if any("-> types(" in f for f in one._formats)}
    assert with_arrows <= {*ARROWS, *OTHER_ARROWS}


@pytest.mark.llvm
@pytest.mark.parametrize("body", ARROWS.values(), ids=ARROWS)
def test_a_split_result_is_spelt_as_mlir_reads_it(body):
    text = f"""func.func private @g(%z: T {{my.a}}) -> (T {{my.b}})
    func.func @f(%x: T, %n: index, %c: i1) -> T {{\n{body}\nreturn %r : T\n}}""".replace("T", C)
    custom = as_mlir_prints(converted(SPLIT, text))
    assert "@g(f32 {my.a}, f32 {my.a}) -> (f32 {my.b}, f32 {my.b})" in custom
    generic = as_mlir_prints(text, "--mlir-print-op-generic")
    assert as_mlir_prints(converted(SPLIT, generic)) == custom


@pytest.mark.parametrize(
    ("line", "old", "new"),
    [
        ("f64 -> f32", "memref<2xvector<4xf64>, 3>", "memref<2xvector<4xf32>, 3>"),
        ("f64 -> f32", "tuple<f64, i1>", "tuple<f32, i1>"),
        ("(f16, bf16) -> f32", "tensor<bf16>", "tensor<f32>"),
        ("`complex<${T}>` -> (T, T)", "complex<f16>", "f16, f16"),
        ("`!toy.pair<${A}, ${B}>` -> (B, A)", "!toy.pair<tensor<2xf32>,i8>", "i8, tensor<2xf32>"),
        ("`!toy.int<${N}>` -> `i${N}`", "!toy.int<7>", "i7"),
        ("T -> i32 where is_integer(T), bits(T) > 32", "vector<2xi48>", "vector<2xi32>"),
        ("T[M, N] -> shaped(memref, T, [N, M]) where container(T[M, N]) == tensor and M != N", "tensor<2x3xf32>", None),
        ("f32[M, N] -> f16[N, M]", "tensor<?x3xf32>", "tensor<3x?xf16>"),
        ("T -> shaped(memref, dtype(T), [dim(T, 0)]) where container(T) == tensor", "tensor<4xi8>", "memref<4xi8>"),
    ],
)  # fmt: skip
def test_type_lines(line, old, new):
    rules, text = f"conversion c {{ type {line} }}", f"func.func private @f({old})"
    if new is None:
        with pytest.raises(pdlpy.PdlError, match="changes too; write two conversions"):
            rewrite(rules, text)
    else:
        assert converted(rules, text) == f"func.func private @f({new})"


LEFT = {
    "%r = arith.constant 0.1 : f64": "arith.constant has the old type f64, and with the new types",
    '%r = "toy.id"(%x) : (f64) -> f64': "`retype` does not list it",
    "%r = math.exp %x : f64\n toy.print 1 as f64": "toy.print has the old type f64, and is in a custom form",
    "%i = arith.bitcast %x : f64 to i64\n %r = math.exp %x : f64": "arith.bitcast has the old type",
    "%s = arith.truncf %x : f64 to f32\n %r = math.exp %x : f64": "arith.truncf has the old type",
    "%m = memref.alloc() : memref<f64>\n %r = math.exp %x : f64": "old type memref<f64>",
    "%t = tensor.empty() : tensor<f64>\n %s = tensor.empty() : tensor<f32>\n %r = math.exp %x : f64\n"
    " %m = linalg.map { arith.extf } ins(%s : tensor<f32>) outs(%t : tensor<f64>)": "its arith.extf",
}


@pytest.mark.parametrize(("body", "reason"), LEFT.items())
def test_a_full_conversion_that_leaves_an_op_changes_nothing(body, reason):
    rules = narrow(
        "pattern e priority 1 { e = math.exp(x)  replace e with math.cos(converted(x)) }"
    )
    module = pdlpy.parse_ir(text := function(body))
    before = [(op, op.operands, op.results, [v.uses for v in op.results]) for op in module.walk()]
    result = pdlpy.apply(pdlpy.parse_patterns(rules), module)
    assert (result.stop_reason, result.applied, len(result.left)) == ("unconverted", (), 1)
    assert reason in str(result.left[0]) and str(module) == text
    assert before == [
        (op, op.operands, op.results, [v.uses for v in op.results]) for op in module.walk()
    ]
    mark = "pattern m priority 1 { r = func.return(x: f64)  annotate r { seen } }"
    assert pdlpy.apply(pdlpy.parse_patterns(mark), module).counts == {"m": 1}


def test_an_error_in_python_undoes_the_conversion():
    def fail(rewriter, op):
        raise ValueError

    rules = narrow("""pattern c priority 1 { c = math.cos(x)  replace c with converted(x) }
                      pattern e priority 1 { e = math.exp(x)  root e  do fail(e) }""")
    module = pdlpy.parse_ir(text := function("%e = math.exp %x : f64\n%r = math.cos %e : f64"))
    with pytest.raises(pdlpy.PdlError):
        pdlpy.apply(pdlpy.parse_patterns(rules, rewrites={"fail": fail}), module)
    assert str(module) == text


def test_a_cycle_among_illegal_ops_is_undone():
    rules = "conversion c { illegal toy.*  pattern p priority 1 { a = toy.a(x)  replace a with toy.a(x) } }"
    output, result = rewrite(rules, text := function('%r = "toy.a"(%x) : (f64) -> f64'))
    assert (output, result.stop_reason, result.cycle) == (text, "limit", ("p",))


def test_a_pattern_sees_its_operands_as_written_and_no_legal_op_twice():
    rules = narrow("""
      pattern c priority 9 { c = arith.constant() {value = v} -> T  replace c with arith.constant() {value = rounded(v, converted(T))} }
      pattern twice priority 1 { m = arith.mulf(x, arith.constant() {value = 2.0})  replace m with arith.addf(converted(x), converted(x)) }""")
    body = (
        "%k = arith.constant 2.0 : f64\n%m = arith.mulf %x, %k : f64\n%r = arith.subf %m, %k : f64"
    )
    assert rewrite(rules, function(body))[1].counts == {"twice": 1, "c": 1}


@pytest.mark.llvm
def test_casts_stand_at_the_borders():
    text = function('%e = math.exp %x : f64\n%r = "toy.id"(%e) : (f64) -> f64')
    assert as_mlir_prints(rewrite(narrow(partial=True), text)[0]).count(CAST) == 2
    casts = "cast (x: f32) -> f64 = arith.extf(x)  cast (x: f64) -> f32 = arith.truncf(x)"
    for rules in narrow(casts, partial=True), narrow(f"{casts} legal toy.id"):
        names = [op.name for op in pdlpy.parse_ir(converted(rules, text)).walk()]
        assert names[1:-1] == ["math.exp", "arith.extf", "toy.id", "arith.truncf"]


@pytest.mark.llvm
@pytest.mark.parametrize(
    "stays",
    [
        'func.func @g(%x: f64) -> f64 {\n"toy.throw"(%x) : (f64) -> ()\n}',
        'func.func private @g(f64) -> f64\n"toy.export"() {of = @g} : () -> ()',
    ],
    ids=["its terminator", "a user"],
)
def test_a_function_that_must_stay_keeps_its_calls(stays):
    text = function("%r = call @g(%x) : (f64) -> f64") + stays
    output, result = rewrite(narrow(partial=True), text)
    assert "@f(%arg0: f32)" in as_mlir_prints(output) and output.count(CAST) == 2
    assert [one.op.name[:4] for one in result.left] == ["toy."]


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("scf.for %i = %x to %x step %x : i64 {\n}", "its lower cannot be (i32, i32)"),
        ("cf.switch %x : i64, [default: ^a]\n^a:", "its flag cannot be (i32, i32)"),
        ("%s = arith.addi %x, %x : i64", "only a pattern can make several"),
    ],
)
def test_what_cannot_be_split(body, reason):
    rules = "conversion c { type i64 -> (i32, i32)  retype arith.* }"
    assert reason in rewrite(rules, f"func.func @f(%x: i64) {{\n{body}\nreturn\n}}")[1].failure


def test_a_loop_keeps_the_type_of_its_bounds_unless_it_is_listed():
    text = "func.func @f(%x: i8) {\nscf.for %i = %x to %x step %x : i8 {\n}\nreturn\n}"
    rules = "conversion c { type i8 -> i32 MORE }"
    assert "its lower cannot be (i32)" in rewrite(rules.replace("MORE", ""), text)[1].failure
    assert "step %x : i32" in converted(rules.replace("MORE", "retype scf.for"), text)


@pytest.mark.parametrize(
    "type_",
    [
        "complex<f64>",
        "tensor<2xcomplex<f64>>",
        "!llvm.struct<(i32, f64)>",
        "!my.grid<4x?xf64>",
        "tensor<4xf64, #my.encoding<{zero = 0.0 : f64}>>",
    ],
)
def test_an_old_type_inside_another_is_left(type_):
    _, result = rewrite(narrow(), f"func.func private @f({type_})")
    assert "needs a `type` line of its own" in result.failure


def test_a_new_type_may_name_the_old_one():
    rules = "conversion c { type f64 -> `!my.box<f64>` }"
    text = 'func.func private @f(f64, !my.name<"f64">)'
    assert converted(rules, text) == text.replace("(f64", "(!my.box<f64>")


@pytest.mark.llvm
def test_an_alias_of_a_function_type_can_be_a_result():
    text = "!f = (f64) -> f64\nfunc.func @k(%g: !f) -> !f { return %g : !f }"
    assert "-> ((f32) -> f32)" in as_mlir_prints(converted(narrow(), text))


@pytest.mark.llvm
def test_a_parallel_insertion_stays_with_its_loop():
    body = """%r = scf.forall (%i) in (1) shared_outs(%o = %x) -> T { scf.forall.in_parallel {
      tensor.parallel_insert_slice %x into %o[0][4][1] : T into T } }"""
    text = function(body.replace("T", "tensor<4xf64>"), "tensor<4xf64>")
    output, _ = rewrite("conversion c partial { type f64 -> f32 }", text)
    assert "@f(%arg0: tensor<4xf32>)" in as_mlir_prints(output)
    assert "f64" not in as_mlir_prints(converted(narrow(), text))


def test_random_numbers_keep_the_type_of_their_range():
    text = """func.func @f(%a: f64, %s: i32, %b: memref<2x2xf32>) {
      linalg.fill_rng_2d ins(%a, %a, %s : f64, f64, i32) outs(%b : memref<2x2xf32>)
      return }"""
    assert [one.op.name for one in rewrite(narrow(), text)[1].left] == ["linalg.fill_rng_2d"]


@pytest.mark.llvm
def test_a_kept_region_takes_the_new_types():
    rules = SPLIT.replace("illegal", """pattern loop priority 1 {
        f = scf.for(a, b, c, zs...)
        replace f with scf.for(a, b, c, converted(zs)) {seen} ^region(f, 0)
      } illegal""")  # fmt: skip
    text = carrying.program(carrying.Complex, range(3))
    output = converted(rules, text)
    assert "{seen}" in output and imperative.printed(output) == imperative.printed(text)


def test_python_has_converted_values_and_replaces_with_them():
    def swap(rewriter, op):
        rewriter.replace(op, rewriter.converted(op.operands[0])[::-1])

    rules = SPLIT.replace(
        "illegal", "pattern p priority 1 { c = complex.conj(_)  do swap(c) } illegal"
    )
    text = function(f"%r = complex.conj %x : {C}", C)
    output = rewrite(rules, text, rewrites={"swap": swap})[0]
    (arguments, returned) = (op for op in pdlpy.parse_ir(output).walk())
    assert returned.operands == arguments.regions[0].blocks[0].arguments[::-1]


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("type f64 -> f32", "belongs in `conversion NAME"),
        ("phase p { illegal toy.* }", "belongs in `conversion NAME"),
        ("conversion c { illegal toy }", r"write toy\.\*"),
        ("conversion c { type f64 -> () }", "at least one type"),
        ("conversion c { type f64 -> f32  type f32 -> f16 }", "write two conversions"),
        ("pattern p priority 1 { a = toy.a(x)  replace a with converted(x) }", "of a `conversion`"),
        ("conversion c { pattern p priority 1 { a = toy.a(x)  where uses(converted(x)) == 1 } }", "after the last"),
    ],
)  # fmt: skip
def test_mistakes(rules, message):
    with pytest.raises(pdlpy.PdlError, match=message):
        pdlpy.parse_patterns(rules)


def test_the_new_words_are_still_names():
    rules = """const conversion = 1  const partial = 2  def converted(illegal) = illegal + conversion
    pattern retype priority partial {
      legal = toy.a(x)  type = toy.b(legal)  cast = toy.c(type)
      annotate cast { k = converted(1), t = type(x) }
    }"""
    body = '%a = "toy.a"(%x) : (f64) -> f64\n%b = "toy.b"(%a) : (f64) -> f64\n%r = "toy.c"(%b) : (f64) -> f64'
    assert "k = 2, t = f64" in rewrite(rules, function(body))[0]


# The commands.

STUCK = function(f"%a = complex.add %x, %x : {C}\n  %r = complex.mul %a, %x : {C}", C)
NEAR = "pattern mul priority 1 { m = complex.mul(a, a)  replace m with converted(a) } illegal"


def test_apply_names_each_op_that_is_left_and_writes_nothing(tmp_path):
    (tmp_path / "r.pdl").write_text(SPLIT.replace("illegal", NEAR))
    (tmp_path / "m.mlir").write_text(STUCK)
    for _ in range(2):  # the second time from the cache
        done = cli("apply", "r.pdl", "m.mlir", "-o", "out.mlir", cwd=tmp_path)
        assert done.returncode == 1 and not (tmp_path / "out.mlir").exists()
        assert "m.mlir:3:3: error: complex.mul is illegal\n  nearest miss: mul: " in done.stderr


def test_explain_tells_what_is_retyped_and_what_is_left():
    rules = pdlpy.parse_patterns(SPLIT.replace("illegal", NEAR))
    failed = pdlpy.explain(rules, pdlpy.parse_ir(STUCK))
    assert not failed.settled and "is undone" in str(failed)
    assert "complex.mul: left: it is illegal" in str(failed) and "missed: mul" in str(failed)
    done = pdlpy.explain(rules, pdlpy.parse_ir(STUCK.replace(".mul", ".add")))
    assert "func.func, func.return: retyped, with no pattern" in str(done)


def test_coverage_counts_nothing_of_a_failed_conversion_and_follows_a_retyped_op():
    types = "tensor<2x2xf64>"
    text = function(
        f"%r = linalg.matmul ins(%x, %x : {types}, {types}) outs(%x : {types}) -> {types}", types
    )
    pick = "pattern pick priority 1 { m = contraction _ (a: DTYPE[_, _], _, _)  annotate m { k } }"
    later = narrow() + f"phase later {{ {pick.replace('DTYPE', 'f32')} }}"
    failing = narrow(pick.replace("DTYPE", "f64") + " illegal func.return")
    reports = (
        pdlpy.coverage(pdlpy.parse_patterns(one), [pdlpy.parse_ir(text)])
        for one in (later, failing)
    )
    assert [(one.models[0].covered, one.models[0].settled) for one in reports] == [
        (1, True),
        (0, False),
    ]


@pytest.mark.parametrize(
    ("other", "same"),
    [
        (narrow(), True),
        (narrow().replace("f32", "f16"), False),
        (narrow(partial=True), False),
        (narrow().replace("math.*,", ""), None),
        ("phase narrow { }", False),
    ],
)
def test_diff_compares_the_declarations(other, same):
    old, new = pdlpy.parse_patterns(narrow()), pdlpy.parse_patterns(other)
    assert pdlpy.diff(old, new).same is same
    module = pdlpy.parse_ir(function("%r = math.exp %x : f64"))
    assert pdlpy.diff(old, new, [module]).same is (same is True or "partial" in other)


def test_check_finds_a_shadow_in_a_conversion():
    again = "pattern again priority 0 { r = complex.re(z: `complex<f32>`) -> f32  replace r with converted(z)[1] } illegal"
    findings = pdlpy.check(pdlpy.parse_patterns(SPLIT.replace("illegal", again))).findings
    assert [(one.kind, one.pattern, one.by) for one in findings] == [("shadowed", "again", ("re",))]


def test_verify_needs_to_know_how_a_value_is_rebuilt():
    rules = """conversion c { type i8 -> i32  CAST
      pattern p priority 1 { r = arith.OP(a: i8, b)  replace r with arith.OP(converted(a), converted(b)) } }"""
    cast = "cast (x: i32) -> i8 = arith.trunci(x)"
    for line, op, verdict in (
        ("", "addi", "unknown"),
        (cast, "addi", "proved"),
        (cast, "maxui", "wrong"),
    ):
        patterns = pdlpy.parse_patterns(rules.replace("CAST", line).replace("OP", op))
        assert pdlpy.verify(patterns).patterns[0].verdict == verdict


@pytest.mark.parametrize(
    ("split", "verdict"),
    [("arith.extui(x)", "proved"), ("arith.constant() {value = 0} -> i32", "wrong")],
)
def test_verify_runs_the_cast_at_a_border(split, verdict):
    patterns = pdlpy.parse_patterns(f"""conversion c partial {{ type i8 -> i32
      cast (x: i32) -> i8 = arith.trunci(x)
      cast (x: i8) -> i32 = {split}
      pattern p priority 1 {{ r = arith.addi(a: i8, b)  replace r with arith.addi(converted(a), converted(b)) }} }}""")
    assert pdlpy.verify(patterns).patterns[0].verdict == verdict


def test_no_export_drops_a_conversion():
    for to in "pdl", "tuning-spec":
        with pytest.raises(pdlpy.PdlError, match="cannot write conversion narrow"):
            pdlpy.convert(pdlpy.parse_patterns(narrow()), to=to, skip_unsupported=True)
