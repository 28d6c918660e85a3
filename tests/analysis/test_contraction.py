"""A contraction is known by what it computes."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pdlpy
from pdlpy.analysis.effects import is_pure
from pdlpy.rules.meanings.contraction import CONTRACTION
from pdlpy.rules.meanings.contraction.layout import Layout
from tests.support import rewrite, run

SIZES = {"b": 2, "m": 3, "n": 4, "k": 5}
FLOAT = "%product = arith.mulf %x, %y : f32\n%sum = arith.addf %z, %product : f32"


def function(op, layout="mk,kn->mn", dtypes=("f32", "f32", "f32"), tail="", sizes=SIZES):
    a, b, c = (
        f"tensor<{''.join(f'{sizes[letter]}x' for letter in dims)}{dtype}>"
        for dims, dtype in zip(layout.replace("->", ",").split(","), dtypes)
    )
    return f"""func.func @f(%a: {a}, %b: {b}, %c: {c}) {{
      %mm = {op} ins(%a, %b : {a}, {b}) outs(%c : {c}) {tail} -> {c}
      return
    }}"""


def generic(body=FLOAT, layout="mk,kn->mn", loops="mnk", dtypes=("f32", "f32", "f32"), sizes=SIZES):
    operands = layout.replace("->", ",").split(",")
    maps = ", ".join(
        f"affine_map<({', '.join(loops)}) -> ({', '.join(dims)})>" for dims in operands
    )
    kinds = ", ".join('"parallel"' if loop in operands[2] else '"reduction"' for loop in loops)
    x, y, z = dtypes
    region = f"{{\n^bb0(%x: {x}, %y: {y}, %z: {z}):\n{body}\nlinalg.yield %sum : {z}\n}}"
    op = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
    return function(op, layout, dtypes, region, sizes)


def the_op(text):
    return next(op for op in pdlpy.parse_ir(text).walk() if op.name.startswith("linalg."))


def recognised(text):
    return CONTRACTION.found(the_op(text))


@given(*(st.permutations(letters).map("".join) for letters in ("bmk", "bnk", "bmn", "bmnk")))
def test_any_order_of_dimensions_and_loops(lhs, rhs, result, loops):
    layout = f"{lhs},{rhs}->{result}"
    found = recognised(generic(layout=layout, loops=loops)).form
    assert found == Layout.parse(f"{layout} loops {loops}") == Layout.parse(str(found))
    assert (found == Layout.parse(layout)) == (loops == result + "k")
    assert [found.role(loop)[0] for loop in found.loops] == list(loops)


@pytest.mark.parametrize(
    ("op", "layout"),
    [
        ("matmul", "mk,kn->mn"),
        ("batch_matmul", "bmk,bkn->bmn"),
        ("matmul_transpose_b", "mk,nk->mn"),
        ("matvec", "mk,k->m"),
        ("vecmat", "k,kn->n"),
        ("batch_matvec", "bmk,bk->bm"),
        ("dot", "k,k->"),
    ],
)
def test_named_ops(op, layout):
    found = recognised(function(f"linalg.{op}", layout))
    assert (found.form, found.casts) == (Layout.parse(layout), ("none", "none"))


@pytest.mark.parametrize(
    "text",
    [
        generic(FLOAT.replace("addf", "subf")),
        generic(FLOAT.replace("%x, %y", "%x, %x")),
        generic(FLOAT.replace("%x, %y", "%x, %z")),
        generic(FLOAT.replace("%z, %product", "%product, %product")),
        generic("%e = math.exp %x : f32\n" + FLOAT.replace("%x", "%e")),
        generic(FLOAT.replace("%sum", "%s") + "\n%sum = arith.negf %s : f32"),
        generic('"toy.print"(%x) : (f32) -> ()\n' + FLOAT),
        generic(
            "%t = arith.truncf %x : f64 to f32\n" + FLOAT.replace("%x", "%t"),
            dtypes=("f64", "f32", "f32"),
        ),
        generic().replace('"reduction"', '"parallel"'),
        generic().replace("-> (m, k)", "-> (m, k + 1)"),
        generic(layout="mn,mn->mn", loops="mn"),
        function("linalg.matmul", dtypes=("f32", "f32", "f16")),
        function("linalg.matmul", dtypes=("i1", "i1", "i1")),
        function("linalg.matmul", "mk,nk->mn"),
    ],
    ids=[
        *(
            "subtracts",
            "squares",
            "multiplies_the_sum",
            "drops_the_sum",
            "exp",
            "negates",
            "prints",
        ),
        *("narrows", "no_reduction", "shifted", "elementwise", "named_narrows", "bits", "shapes"),
    ],
)
def test_look_alikes_are_not_contractions(text):
    assert recognised(text) is None


@pytest.mark.parametrize(
    ("first", "second", "cast"),
    [
        ("extsi", "extsi", "signed"),
        ("extui", "extui", "unsigned"),
        ("extui", "extsi", "unsigned"),
        ("extsi", "extui", None),
    ],
)
@pytest.mark.parametrize("factors", ["%p, %q", "%q, %p"])
def test_each_input_has_the_signedness_of_its_own_casts(first, second, cast, factors):
    body = f"""%half = arith.{first} %x : i8 to i16
      %p = arith.{second} %half : i16 to i32
      %q = arith.extsi %y : i8 to i32
      %product = arith.muli {factors} : i32
      %sum = arith.addi %product, %z : i32"""
    found = recognised(generic(body, dtypes=("i8", "i8", "i32")))
    assert (found and found.casts) == (cast and (cast, "signed"))


@pytest.mark.parametrize(
    ("attributes", "dtypes", "casts"),
    [
        ("", ("i8", "i32", "i32"), ("signed", "none")),
        ("{cast = #linalg.type_fn<cast_unsigned>}", ("i8", "i8", "i32"), ("unsigned", "unsigned")),
        ("{cast = #linalg.type_fn<cast_unsigned>}", ("f16", "i8", "f32"), ("float", "unsigned")),
    ],
)
def test_named_ops_imply_their_casts(attributes, dtypes, casts):
    assert recognised(function(f"linalg.matmul {attributes}", dtypes=dtypes)).casts == casts


@pytest.mark.llvm
@pytest.mark.parametrize(
    ("name", "layout"),
    [
        ("matmul", "mk,kn->mn"),
        ("batch_matmul", "bmk,bkn->bmn"),
        ("batch_reduce_matmul", "bmk,bkn->mn"),
        ("matvec", "mk,k->m"),
        ("vecmat", "k,kn->n"),
        ("batch_matvec", "bmk,bk->bm"),
        ("dot", "k,k->"),
    ],
)
def test_a_cast_attribute_counts_only_where_mlir_heeds_it(name, layout):
    op = f"linalg.{name} {{cast = #linalg.type_fn<cast_unsigned>}}"
    text = function(op, layout, ("i8", "i8", "i32"))
    spelt_out = run("mlir-opt-22", "--mlir-print-op-generic", text=text)
    cast = "unsigned" if "arith.extui" in spelt_out else "signed"
    assert recognised(text).casts == recognised(spelt_out).casts == (cast, cast)


def test_sizes_along_one_loop_are_equal_and_no_others():
    text = generic(sizes=dict.fromkeys("mnk", "?"))

    def matches(operands):
        rule = f'pattern p priority 1 {{ mm = contraction "mk,kn->mn" ({operands}) annotate mm {{ hit }} }}'
        return bool(rewrite(rule, text)[1].applied)

    assert matches("a: f32[M, K], b: f32[K, N], c: f32[M, N]")
    assert not matches("a: f32[M, K], b: f32[K, M], _")


def test_linalg_is_pure_only_on_tensors():
    text = function("linalg.matmul")
    buffers = (
        text.replace("%mm = ", "").replace("-> tensor<3x4xf32>", "").replace("tensor", "memref")
    )
    assert is_pure(the_op(text)) and not is_pure(the_op(buffers))
