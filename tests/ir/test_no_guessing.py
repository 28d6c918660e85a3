"""Text that a reader could misread by guessing from names and from the usual shape of an op."""

import pytest

import pdlpy
from tests.support import rewrite, run

MARK_ALL = "pattern p priority 1 { o = _(...) annotate o { seen } }"


def only(name, text):
    (op,) = (op for op in pdlpy.parse_ir(text).walk() if op.name == name)
    return op


@pytest.mark.parametrize(
    ("line", "operands", "result"),
    [
        ("stablehlo.convert %a : (tensor<2xf32>) -> tensor<2xf16>", ["f32"], "f16"),
        ("stablehlo.convert %a : tensor<2xf32>", ["f32"], "f32"),
        ("stablehlo.complex %a, %a : tensor<2xcomplex<f32>>", ["f32", "f32"], "complex<f32>"),
        ("stablehlo.is_finite %a : (tensor<2xf32>) -> tensor<2xi1>", ["f32"], "i1"),
    ],
)
def test_operands_and_results_have_their_own_types(line, operands, result):
    op = only(line.split()[0], f"func.func @f(%a: tensor<2xf32>) {{\n%r = {line}\nreturn\n}}")
    assert [str(value.type.dtype) for value in op.operands] == operands
    assert str(op.results[0].type.dtype) == result


@pytest.mark.parametrize(
    "dialect", ["stablehlo", "tosa", "arith", "math", "linalg", "tensor", "amdgpu", "toy"]
)
def test_a_custom_form_with_no_definition_is_opaque_in_any_dialect(dialect):
    text = f"func.func @f(%a: f32) {{\n%r = {dialect}.made_up %a : f32\nreturn\n}}"
    op = only(f"{dialect}.made_up", text)
    assert op.opaque and op.results[0].type is None


@pytest.mark.parametrize("name", ["t.yield", "t.return", "t.terminator", "t.br"])
def test_no_op_is_a_terminator_or_pure_because_of_its_name(name):
    text = f'"{name}"() : () -> ()\n%a = "arith.made_up"() : () -> f32\n"t.use"(%a) : (f32) -> ()\n'
    rules = f"""pattern a priority 1 {{ o = {name}() erase o }}
        pattern b priority 1 {{ o = t.use(arith.made_up()) erase o }}"""
    assert rewrite(rules, text)[0] == '%a = "arith.made_up"() : () -> f32\n'


@pytest.mark.parametrize("name", ["@attributes", "@with_attributes", '@"attributes"', "@a.attrs"])
def test_a_modules_name_is_not_its_keyword(name):
    text = f"module {name} {{\n  func.func private @f()\n}}\n"
    assert [op.name for op in pdlpy.parse_ir(text).walk()] == ["builtin.module", "func.func"]
    rules = f"""module {name} {{ pdl.pattern @p : benefit(1) {{
        %op = operation "t.op"
        rewrite %op {{ erase %op }} }} }}"""
    assert pdlpy.parse_patterns(rules).names == ("p",)


@pytest.mark.llvm
def test_a_bare_name_is_in_the_dialect_that_its_region_gives_it():
    text = """func.func @f(%a: i32) -> i32 {
      %0 = emitc.expression %a : (i32) -> i32 {
        %1 = "emitc.unary_minus"(%a) : (i32) -> i32
        yield %1 : i32
      }
      return %0 : i32
    }
    emitc.func @g() {
      return
    }"""
    generic = run("mlir-opt-22", "--mlir-print-op-generic", text=text)
    ours, theirs = ([op.name for op in pdlpy.parse_ir(one).walk()] for one in (text, generic))
    assert ["builtin.module", *ours] == theirs


def test_a_bare_name_in_an_unknown_ops_region_is_in_that_ops_dialect():
    text = 'toy.block {\n  %0 = "toy.one"() : () -> i32\n  yield %0 : i32\n}'
    assert [op.name for op in pdlpy.parse_ir(text).walk()] == ["toy.block", "toy.one", "toy.yield"]
    assert '"toy.one"() {seen}' in rewrite(MARK_ALL, text)[0]


@pytest.mark.parametrize(
    "text",
    [
        "chip.external @adder(in %left: i8, in %right: i8, out sum: i8)",
        "chip.module @empty(in %clock: !chip.clock) {}",
        'chip.repeat %i : i8 = 0 : i8 to 4 : i8 name "r" {\n  chip.use %i : i8\n}',
        'chip.repeat %i loc("f":1:2) = 0 to 4 {\n  chip.use %i : i8\n}',
    ],
)
def test_names_that_an_unknown_op_declares_need_no_definition(text):
    assert str(pdlpy.parse_ir(text)) == text


@pytest.mark.llvm
@pytest.mark.parametrize(
    ("line", "match"),
    [
        (
            "func.func private @g(i8) -> i1",
            'func.func() {function_type = `(i8) -> i1`, sym_name = "g"}',
        ),
        (
            "%r = arith.addf %t, %t : tensor<4xf32>",
            'arith.addf(...) {fastmath = "none"}',
        ),
        (
            "%r = tosa.minimum %t, %t : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>",
            'tosa.minimum(...) {nan_mode = "PROPAGATE"}',
        ),
        (
            '%r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%t : tensor<4xf32>) {\n^bb0(%x: f32):\nlinalg.yield %x : f32\n} -> tensor<4xf32>',
            "linalg.generic(...) {iterator_types = `[#linalg.iterator_type<parallel>]`}",
        ),
        (
            "%r = arith.cmpf ole, %t, %t : tensor<4xf32>",
            'arith.cmpf(...) {predicate = p} where p in ("olt", "ole"), p != "oeq", p == 5',
        ),
    ],
)
def test_what_a_custom_form_implies_matches_as_in_generic_form(line, match):
    custom = f'%t = "t.source"() : () -> tensor<4xf32>\n{line}'
    flags = "--allow-unregistered-dialect", "--mlir-print-op-generic"
    for text in custom, run("mlir-opt-22", *flags, text=custom):
        assert rewrite(f"pattern p priority 1 {{ o = {match} }}", text)[1].counts == {"p": 1}
