"""A new reduce, map, generic or cast is refused just where MLIR rejects it."""

import re
import subprocess
from pathlib import Path

import pytest

import pdlpy
from pdlpy import Op, Rewriter, Value
from tests.rewrite.judged import verified
from tests.support import TIME_LIMIT, located, rewrite

pytestmark = pytest.mark.llvm

ROOT = Path(__file__).parents[2]


def tensor(sizes):
    return f"tensor<{sizes}f32>"


def is_made(new, first, second):
    text = f"""func.func @f(%x: {first}, %o: {second}) {{
      "my.op"(%x, %o) : ({first}, {second}) -> ()
      return
    }}"""
    rule = f"pattern p priority 1 {{ r = my.op(x, o) let n = {new} replace r with my.use(n) }}"
    output, result = rewrite(rule, text)
    assert result.counts or result.refused
    return bool(result.counts), output


def assert_as_mlir(new, first, second, written):
    made, output = is_made(new, first, second)
    text = f"func.func @f(%x: {first}, %o: {second}) {{\n%n = {written}\nreturn\n}}"
    judged = subprocess.run(
        [located("mlir-opt-22")],
        input=text,
        text=True,
        capture_output=True,
        check=False,
        timeout=TIME_LIMIT,
    )
    assert made == (judged.returncode == 0), judged.stderr
    verified(output)


@pytest.mark.parametrize("dims", [[0], [1], [0, 1], [1, 0], [1, 1], [2], [-1]])
@pytest.mark.parametrize("init", ["", "2x", "?x"])
def test_a_reduce(dims, init):
    x, o = tensor("2x3x"), tensor(init)
    new = (
        f"linalg.reduce(x, o) {{dimensions = {dims}}} ^(a, b) {{ linalg.yield(arith.addf(a, b)) }}"
    )
    written = f"linalg.reduce {{ arith.addf }} ins(%x: {x}) outs(%o: {o}) dimensions = {dims}"
    assert_as_mlir(new, x, o, written)


@pytest.mark.parametrize("init", ["2x3x", "3x2x", "?x3x", "2x"])
def test_a_map(init):
    x, o = tensor("2x3x"), tensor(init)
    new = "linalg.map(x, o) ^(a, _) { linalg.yield(math.exp(a)) }"
    assert_as_mlir(new, x, o, f"linalg.map {{ math.exp }} ins(%x: {x}) outs(%o: {o})")


@pytest.mark.parametrize(
    ("first", "second", "loops", "dim"),
    [
        ("(i) -> (i)", "(i) -> (i)", 1, 0),
        ("(i) -> (i)", "(i) -> (i)", 1, 1),
        ("(i) -> (i)", "(i) -> (i)", 2, 0),
        ("(i, j) -> (i)", "(i, j) -> (i)", 2, 0),
        ("(i, j) -> (j)", "(i, j) -> (i)", 2, 1),
        ("(i, j) -> (i + j)", "(i, j) -> (i)", 2, 0),
        ("(i, j) -> (j)", "(i) -> (i)", 2, 0),
        ("(i)[s] -> (i)", "(i)[s] -> (i)", 1, 0),
    ],
)
def test_a_generic(first, second, loops, dim):
    t, maps = "tensor<?xindex>", f"[affine_map<{first}>, affine_map<{second}>]"
    kinds = str(["parallel"] * loops).replace("'", '"')
    new = f"""linalg.generic(x, o) {{indexing_maps = `{maps}`, iterator_types = {kinds},
      operandSegmentSizes = array(i32, [1, 1])}}
      ^(a, b) {{ linalg.yield(linalg.index() {{dim = {dim}}}) }}"""
    written = f"""linalg.generic {{indexing_maps = {maps}, iterator_types = {kinds}}}
      ins(%x: {t}) outs(%o: {t}) {{ ^bb0(%a: index, %b: index):
        %i = linalg.index {dim} : index
        linalg.yield %i : index }} -> {t}"""
    assert_as_mlir(new, t, t, written)


@pytest.mark.parametrize("source", ["tensor<4xf32>", 'tensor<4xf32, "e">'])
@pytest.mark.parametrize("extra", ["", ', "e"', ', "f"'])
@pytest.mark.parametrize(
    ("name", "dtype"), [("truncf", "f16"), ("bitcast", "i32"), ("fptosi", "i8")]
)
def test_a_cast(source, extra, name, dtype):
    target = f"tensor<4x{dtype}{extra}>"
    written = f"arith.{name} %x : {source} to {target}"
    assert_as_mlir(f"arith.{name}(x) -> type(o)", source, target, written)


@pytest.mark.parametrize(
    ("dims", "start", "result", "is_valid"),
    [
        ([1], "", "2x", True),
        ([1, 0], "", "", True),
        ([1], "", "?x", True),
        ([0], "", "2x", False),
        ([1, 1], "", "2x", False),
        ([2], "", "2x", False),
        ([1], "2x", "2x", False),
    ],
)
def test_a_reduce_of_stablehlo(dims, start, result, is_valid):
    new = f"""stablehlo.reduce(x, o) {{dimensions = {dims}}} -> `{tensor(result)}`
      ^(a, b) {{ stablehlo.return(stablehlo.add(a, b)) }}"""
    made, output = is_made(new, tensor("2x3x"), tensor(start))
    assert made == is_valid
    verified(output, tool="iree-opt")


def documented(page, name):
    return re.search(rf"pattern {name} .*?\n}}\n", (ROOT / page).read_text(), re.DOTALL)[0]


@pytest.mark.parametrize(
    ("page", "name"),
    [("README.md", "vector_exp"), ("docs/regions.md", "kernel"), ("docs/regions.md", "fuse")],
)
@pytest.mark.parametrize(
    ("container", "read", "count"),
    [("tensor", "i, j", 1), ("tensor", "j, i", 0), ("memref", "i, j", 0)],
)
def test_the_documented_rules_take_only_elementwise_ops_on_tensors(
    page, name, container, read, count
):
    t, has_results = f"{container}<2x2xf32>", container == "tensor"

    def generic(result, source, function):
        return f"""{f"{result} =" * has_results} linalg.generic {{iterator_types = ["parallel", "parallel"],
          indexing_maps = [affine_map<(i, j) -> ({read})>, affine_map<(i, j) -> (i, j)>]}}
          ins({source}: {t}) outs(%o: {t}) {{ ^bb0(%v: f32, %w: f32):
            %e = {function} %v : f32
            linalg.yield %e : f32 }} {f"-> {t}" * has_results}\n"""

    body = generic("%a", "%x", "math.exp") + generic(
        "%b", "%a" if has_results else "%o", "arith.negf"
    )
    text = f"func.func @f(%x: {t}, %o: {t}) {{\n{body}return\n}}"
    output, result = rewrite(documented(page, name), text)
    assert result.counts.get(name, 0) == count
    verified(output)


def applied_in_python(function):
    module = pdlpy.parse_ir(
        "func.func @f(%x: f32) -> f32 {\n%r = arith.negf %x : f32\nreturn %r : f32\n}"
    )
    rule = "pattern p priority 1 { r = arith.negf(x) replace r with f(x) }"
    pdlpy.apply(pdlpy.parse_patterns(rule, rewrites={"f": function}), module)
    return str(module)


def test_one_region_needs_no_list():
    def wrap(rewriter: Rewriter, x: Value) -> Op:
        with rewriter.region() as body:
            rewriter.create("scf.yield", [x])
        return rewriter.create("scf.execute_region", [], x.type, regions=body)

    assert "scf.execute_region" in verified(applied_in_python(wrap))


def test_a_region_needs_its_with():
    def wrap(rewriter: Rewriter, x: Value) -> Op:
        return rewriter.create("scf.execute_region", [], x.type, regions=[rewriter.region([])])

    with pytest.raises(pdlpy.PdlError, match=r"with rewriter\.region"):
        applied_in_python(wrap)
