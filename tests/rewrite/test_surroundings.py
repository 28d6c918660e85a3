"""A rewrite keeps valid what is around its ops: parents, symbols, affine indices and constants."""

import pytest

import pdlpy
from tests.rewrite.judged import applied, function, refusal, verified
from tests.support import rewrite

pytestmark = pytest.mark.llvm
GENERIC = "--mlir-print-op-generic"

FORALL = function("""%r = scf.forall (%k) in (1) shared_outs(%o = %t) -> tensor<2x2xf32> {
  %e = math.exp %t : tensor<2x2xf32>
  scf.forall.in_parallel {
    tensor.parallel_insert_slice %e into %o[0, 0] [2, 2] [1, 1] : tensor<2x2xf32> into tensor<2x2xf32>
  }
}""")
INSERT = (
    "o = tensor.parallel_insert_slice(math.exp(x), d) replace o with tensor.parallel_insert_slice"
)
ATOMIC = function("""%r = memref.generic_atomic_rmw %m[%i] : memref<4xf32> {
^bb0(%old: f32):
  %n = scf.execute_region -> f32 {
    %inner = arith.negf %old : f32
    scf.yield %inner : f32
  }
  memref.atomic_yield %n : f32
}""")
MASKED = function("""%v = vector.broadcast %x : f32 to vector<4xf32>
%wide = vector.broadcast %x : f32 to vector<8xf32>
%mask = vector.create_mask %i : vector<4xi1>
%r = vector.mask %mask { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32""")
NEGATED = function('%r = arith.negf %x : f32\n"t.use"(%r) : (f32) -> ()')


@pytest.mark.parametrize(
    ("rule", "text", "reason"),
    [
        (f"{INSERT}(math.sin(x), d) {{attrs(o)...}}", FORALL, "cannot hold the new math.sin"),
        (f"{INSERT}(x, x) {{attrs(o)...}}", FORALL, "shared_outs"),
        (
            "o = math.exp(x) let n = tensor.parallel_insert_slice(x, x)"
            " {static_offsets = [0, 0], static_sizes = [2, 2], static_strides = [1, 1]} annotate o { done }",
            FORALL,
            "only directly inside scf.forall.in_parallel",
        ),
        ("o = arith.negf(x) replace o with t.sample(x)", ATOMIC, "may have an effect"),
        (
            'o = vector.reduction(v: f32[4]) replace o with vector.reduction(t.wide() -> `vector<8xf32>`) {kind = "add"}',
            MASKED,
            "cannot hold the new t.wide",
        ),
        (
            "wide = vector.broadcast(x) -> `vector<8xf32>`  o = vector.reduction(vector.broadcast(x) -> `vector<4xf32>`)"
            ' replace o with vector.reduction(wide) {kind = "add"}',
            MASKED,
            "needs a mask of type vector<8xi1>",
        ),
        (
            "o = pdl.type() let n = arith.constant() {value = 1} -> i32 annotate o { done }",
            'pdl.pattern : benefit(1) {\n%t = type\n%op = operation -> (%t : !pdl.type)\nrewrite %op with "r"\n}',
            "takes only pdl.*",
        ),
        (
            'o = arith.negf(x) let n = memref.global() {sym_name = "g", type = `memref<2xf32>`} replace o with x',
            NEGATED,
            "func.func cannot hold one",
        ),
        (
            "o = func.func() let n = memref.alloca() -> `memref<2xf32>` annotate o { done }",
            NEGATED,
            "needs a function around it",
        ),
    ],
)
def test_a_region_gets_only_the_ops_that_it_admits(rule, text, reason):
    assert reason in refusal(rule, text)


def test_an_op_that_a_region_admits_is_let_in():
    assert "%t, %o" in applied(f"{INSERT}(x, d) {{attrs(o)...}}", FORALL)
    assert "math.absf" in applied("o = arith.negf(x) replace o with math.absf(x)", ATOMIC)


def test_the_body_of_a_named_op_stays_as_its_name_says():
    line = "%r = linalg.matmul ins(%t, %t : tensor<2x2xf32>, tensor<2x2xf32>) outs(%t : tensor<2x2xf32>) -> tensor<2x2xf32>"
    text = verified(function(line), GENERIC)
    assert "follows from its name" in refusal(
        "o = arith.mulf(a, b) replace o with arith.divf(a, b)", text
    )


# Symbols

SYMBOLS = """memref.global "private" @table : memref<2xf32> = dense<1.0>
func.func private @other(f64) -> f64
func.func @g(%x: f32) -> f32 {
  return %x : f32
}
func.func @f(%x: f32) -> f32 {
  %m = memref.get_global @table : memref<2xf32>
  %r = call @g(%x) : (f32) -> f32
  return %r : f32
}
"""
G = 'o = func.func() {sym_name = "g"} where not has(o, "t.new")'
TABLE = 'o = memref.global() where not has(o, "t.new")'
CALL = 'o = func.call(x) where not has(o, "done")'


def _function(taken, made):
    entries = f'sym_name = "g", function_type = `({taken}) -> {taken}`, t.new'
    return f"{G} replace o with func.func() {{{entries}}} ^(x: {made}) {{ func.return(x) }}"


def _global(type_):
    value = type_.replace("memref", "dense<1.0> : tensor")
    new = f'sym_name = "table", type = `{type_}`, initial_value = `{value}`, t.new'
    return f'{TABLE} and has(o, "initial_value") replace o with memref.global() {{{new}}}'


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        (_function("f16", "f16"), "@g would have another function_type, but the func.call"),
        (_function("f32", "f16"), "must take (f32), not (f16)"),
        (_global("memref<3xf32>"), "@table would have another type, but the memref.get_global"),
        (
            f"{TABLE} annotate o {{ type = `memref<2xi32>`, initial_value = `dense<1> : tensor<2xi32>` }}",
            "@table would have another type",
        ),
        (f"{TABLE} annotate o {{ constant }}", "@table would have another constant"),
        (
            f"{TABLE} annotate o {{ initial_value = `dense<1> : tensor<2xi32>` }}",
            "initial_value must have",
        ),
        (
            f'{G} replace o with memref.global() {{sym_name = "g", type = `memref<2xf32>`}}',
            "@g would become a memref.global",
        ),
        (
            'o = func.func() {sym_name = "other"} annotate o { sym_visibility = "public" }',
            "has no body",
        ),
        (f'{G} annotate o {{ sym_visibility = "hidden" }}', "must be"),
        (f"{CALL} annotate o {{ callee = `@other` }}", "@other has the type (f64) -> f64"),
        (f"{CALL} annotate o {{ callee = `@nowhere` }}", "which its module does not have"),
        ("o = memref.get_global() annotate o { name = `@g` }", "needs a memref.global"),
        (
            f"{CALL} let n = memref.get_global() {{name = `@table`}} -> `memref<3xf32>` annotate o {{ done }}",
            "@table has the type memref<2xf32>",
        ),
        (
            f"{CALL} let n = func.constant() {{value = `@gone`}} -> `(f32) -> f32` annotate o {{ done }}",
            "which its module does not have",
        ),
    ],
)
def test_a_symbol_and_its_users_keep_agreeing(rule, reason):
    assert reason in refusal(rule, verified(SYMBOLS, GENERIC))


@pytest.mark.parametrize(
    "rule",
    [
        _function("f32", "f32"),
        _global("memref<2xf32>"),
        f"{TABLE} annotate o {{ initial_value = `dense<2.0> : tensor<2xf32>`, seen }}",
        f'{G} annotate o {{ sym_visibility = "private" }}',
    ],
)
def test_what_no_user_of_a_symbol_sees_can_change(rule):
    text = verified(SYMBOLS, GENERIC)
    assert applied(rule, text) != text


def test_a_symbol_that_nothing_uses_can_change_its_type():
    assert "f16" in applied(_function("f16", "f16"), SYMBOLS.partition("func.func @f")[0])


def test_a_global_with_no_definition_keeps_its_type_while_it_is_used():
    text = "util.global private mutable @n : i32\nutil.func @f() -> i32 {\n%n = util.global.load @n : i32\nutil.return %n : i32\n}"
    text = verified(text, GENERIC, tool="iree-opt")
    for entries, is_applied in ("type = f32", False), ("t.note = f32, seen", True):
        _, result = rewrite(
            f"pattern p priority 1 {{ o = util.global() annotate o {{ {entries} }} }}", text
        )
        assert bool(result.applied) == is_applied


def test_a_variable_that_is_read_stays():
    text = "tosa.variable @v : tensor<2xf32>\nfunc.func @f() {\n%r = tosa.variable_read @v : tensor<2xf32>\nreturn\n}"
    assert "@v is still used" in refusal("o = tosa.variable() erase o", text)


# Affine indices

LOOPS = function("""affine.for %k = 0 to 2 {
  %next = affine.apply affine_map<(d0) -> (d0 + 1)>(%k)
  %far = affine.apply affine_map<(d0) -> (d0 * 2)>(%next)
  %a = affine.load %m[%far] : memref<4xf32>
  %fixed = arith.addi %i, %i : index
  affine.for %j = 0 to %fixed {
    %b = memref.load %m[%j] : memref<4xf32>
    "t.use"(%b) : (f32) -> ()
  }
  scf.for %j = %i to %i step %i {
    %c = memref.load %m[%j] {in_scf} : memref<4xf32>
    "t.use"(%c) : (f32) -> ()
  }
}""")
TO_AFFINE = "replace o with affine.load(m, j) {map = `affine_map<(d0) -> (d0)>`}"
NEXT = "o = affine.apply(k) {map = `affine_map<(d0) -> (d0 + 1)>`}"


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        (f"o = memref.load(m, j) {{in_scf}} {TO_AFFINE}", "%j, which is no affine dimension"),
        (f"{NEXT} replace o with arith.muli(k, k)", "affine.load"),
        ("o = arith.addi(x, x) replace o with arith.divui(x, x)", "no affine symbol"),
        ("o = arith.addi(x, x) replace o with t.twice(x)", "no affine symbol"),
        (
            f"{NEXT} annotate o {{ map = `affine_map<()[s0] -> (s0 + 1)>` }}",
            "%k, which is no affine symbol",
        ),
    ],
)
def test_an_affine_op_takes_only_affine_indices(rule, reason):
    assert reason in refusal(rule, LOOPS)


@pytest.mark.parametrize(
    "rule",
    [
        f'o = memref.load(m, j) where not has(o, "in_scf") {TO_AFFINE}',
        f"{NEXT} replace o with k",
        "o = arith.addi(x, x) replace o with arith.muli(x, arith.constant() {value = 2} -> index)",
        "o = arith.addi(x, x) replace o with arith.divui(x, arith.constant() {value = 2} -> index)",
    ],
)
def test_an_index_that_stays_affine_can_change(rule):
    assert applied(rule, LOOPS) != LOOPS


def test_a_swap_that_was_fine_in_one_place_is_checked_again_in_another():
    text = function("""affine.for %k = 0 to 2 {
      %free = affine.apply affine_map<(d0) -> (d0 + 1)>(%k)
      "t.use"(%free) : (index) -> ()
      %bound = affine.apply affine_map<(d0) -> (d0 + 1)>(%k)
      %a = affine.load %m[%bound] : memref<4xf32>
      %last = affine.apply affine_map<(d0) -> (d0 + 1)>(%k)
      "t.use"(%last) : (index) -> ()
    }""")
    output, result = rewrite(
        "pattern p priority 1 { o = affine.apply(k) replace o with math.absi(k) }", text
    )
    assert (len(result.applied), len(result.refused)) == (2, 1) and verified(output)


# Constant operands

RESHAPE = function("""%s = tosa.const_shape {values = dense<[4, 1]> : tensor<2xindex>} : () -> !tosa.shape<2>
%r = tosa.reshape %t, %s : (tensor<2x2xf32>, !tosa.shape<2>) -> tensor<4x1xf32>""")
SHAPE = "o = tosa.const_shape() {values = [4, 1]}"


@pytest.mark.parametrize(
    ("rule", "reason"),
    [
        (f"{SHAPE} replace o with tosa.const_shape() {{values = [1, 4]}}", "the shape [1, 4]"),
        (f"{SHAPE} annotate o {{ values = [5, 1] }}", "must hold the input's elements"),
        (f"{SHAPE} replace o with t.shape()", "must come from tosa.const_shape"),
        (
            'o = tosa.reshape(x, s) replace o with call(outline("g", o, x, s), x, s)',
            "cannot take a !tosa.shape<2> as input",
        ),
    ],
)
def test_a_constant_must_suit_the_ops_that_read_it(rule, reason):
    assert reason in refusal(rule, RESHAPE)


def test_a_constant_can_change_to_another_that_suits_them():
    assert "[-1, 1]" in applied(f"{SHAPE} annotate o {{ values = [-1, 1] }}", RESHAPE)


# What a rule writes in backticks


@pytest.mark.parametrize(
    "literal",
    [
        "dense<[1, 2, 3]> : tensor<2xi32>",
        "dense<[[1, 2], [3]]> : tensor<2x2xi32>",
        "dense<[1, 2]> : tensor<1x2xi32>",
        "dense<[1, 300]> : tensor<2xi8>",
        "dense<[1.5, 2]> : tensor<2xi32>",
        "dense<[1, 2]> : tensor<2xf32>",
        "dense<[true, false]> : tensor<2xi32>",
        "dense<[1.0, 2.0]> : tensor<2xcomplex<f32>>",
        "dense<1> : tensor<?xi32>",
        "dense<1> : i32",
        "dense<> : tensor<2xi32>",
        "dense<[1, x]> : tensor<2xi32>",
        'dense<"0x0102"> : tensor<2xi32>',
        "[dense<[1]> : tensor<2xi32>]",
        "array<i1: 1>",
        "affine_map<(d0) -> (d1)>",
        "affine_map<(d0, d0) -> (d0)>",
        "vector<0xf32>",
        "tensor<2xtensor<2xf32>>",
        "memref<2xf32, strided<[1, 1]>>",
        "complex<index>",
    ],
)
def test_a_literal_that_mlir_cannot_read_is_never_written(literal):
    with pytest.raises(AssertionError, match="error"):
        verified(f'"t.a"() {{k = {literal}}} : () -> ()')
    try:
        assert refusal(f"o = arith.negf(x) annotate o {{ k = `{literal}` }}", NEGATED)
    except pdlpy.PdlError as error:  # some are found when the rule loads
        assert "<patterns>" in str(error)


@pytest.mark.parametrize(
    "literal",
    [
        "dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>",
        "dense<[(1.0, 2.0)]> : tensor<1xcomplex<f32>>",
        "dense<> : tensor<0x2xi32>",
        "dense<[]> : tensor<0xi32>",
        "dense<[true, false]> : vector<2xi1>",
        "dense<0x7FC00000> : tensor<f32>",
        'dense<"0x0102"> : tensor<2xi8>',
        'dense<["a", "b"]> : tensor<2x!t.string>',
        "affine_set<(d0)[s0] : (d0 - s0 >= 0)>",
    ],
)
def test_a_literal_that_mlir_reads_is_written(literal):
    assert literal in applied(f"o = arith.negf(x) annotate o {{ k = `{literal}` }}", NEGATED)


SIZED = function("""affine.for %k = 0 to 4 {
  %size = arith.maxsi %i, %i : index
  %buffer = memref.alloc(%size) : memref<?xf32>
  %zero = arith.constant 0 : index
  %length = memref.dim %buffer, %zero : memref<?xf32>
  affine.for %j = 0 to %length { }
}""")


@pytest.mark.parametrize(
    "rule",
    [
        "o = memref.alloc(n) -> T replace o with memref.alloca(n) -> T",
        "o = arith.maxsi(x, _) replace o with t.varying(x)",
    ],
)
def test_the_size_of_a_buffer_stays_an_affine_symbol(rule):
    assert "no affine symbol" in refusal(rule, SIZED)


@pytest.mark.parametrize("body", ["{ scf.reduce }", "{\n scf.reduce\n}"])
def test_a_step_does_not_become_the_constant_zero(body):
    text = function(
        f"%k = arith.subi %i, %i : index\nscf.parallel (%p) = (%i) to (%i) step (%k) {body}"
    )
    rule = "o = arith.subi(x, x) replace o with arith.constant() {value = 0}"
    assert "scf.parallel" in refusal(rule, text)


@pytest.mark.parametrize(
    "symbol",
    [
        "%s = memref.alloc(%i) : memref<?xf32>\n%d = memref.dim %s, %zero : memref<?xf32>",
        "%d = arith.divui %i, %two : index",
    ],
)
def test_a_constant_that_an_affine_symbol_rests_on_stays(symbol):
    text = function(f"""%zero = arith.constant 0 : index
    %two = arith.constant 2 : index
    affine.for %k = 0 to 4 {{
      {symbol}
      %u = affine.load %m[symbol(%d)] : memref<4xf32>
    }}""")
    rule = "pattern p priority 1 { r = arith.constant() where uses(r) == 1 replace r with t.o() }"
    output, result = rewrite(rule, text)
    assert output == text and "no affine symbol" in result.refused[0].reason


def test_an_op_that_gains_a_name_cannot_take_anothers():
    text = '"t.g"() {sym_name = "a"} : () -> ()\n"t.h"() : () -> ()\n'
    assert "@a a second time" in refusal('h = t.h() annotate h {sym_name = "a"}', text)


def test_a_body_that_is_too_large_to_count_in_is_named_as_the_reason():
    text = '"t.w"() ({\n' + '"t.x"() : () -> ()\n' * 1001 + "}) : () -> ()"
    rule = "w = t.w() annotate w {n = count_inside(w, [], `{}`)}"
    assert "more than 1,000 ops" in refusal(rule, text)
