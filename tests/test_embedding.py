import gc
from concurrent.futures import ThreadPoolExecutor

import networkx
import pytest

import pdlpy
from benchmarks.inputs import arith_dag, matmuls, replacing_rules
from pdlpy import Attribute, Op, OpForm, Rewriter, Type, Value
from tests.support import EXAMPLE, rewrite

TEXT = """func.func @f(%x: tensor<4x?xf32>) -> tensor<4x?xf32> {
  %0 = "t.a"(%x) {n = 3} : (tensor<4x?xf32>) -> tensor<4x?xf32>
  %1 = "t.b"(%0) : (tensor<4x?xf32>) -> tensor<4x?xf32>
  return %1 : tensor<4x?xf32>
}
"""


def test_the_public_names_are_these():
    assert set(pdlpy.__all__) == {
        *(
            "load_patterns",
            "parse_patterns",
            "load_ir",
            "parse_ir",
            "dialect",
            "compile",
            "tune",
            "dispatches",
            "diff",
            "parse_type",
            "parse_attribute",
            "suggest",
        ),
        *(
            "apply",
            "apply_to_text",
            "find_matches",
            "explain",
            "check",
            "verify",
            "coverage",
            "convert",
        ),
        *(
            "PatternSet",
            "Module",
            "Op",
            "Value",
            "Block",
            "Region",
            "Type",
            "Attribute",
            "Location",
        ),
        *("bisect", "fmt", "generate_tests", "lsp", "strip_comments", "test"),
        *("OpForm", "FunctionBuilder", "Rewriter", "Result", "PdlError"),
    }


def test_matches_come_with_their_bindings_and_change_nothing():
    module = pdlpy.parse_ir(TEXT)
    (match,) = pdlpy.find_matches(
        pdlpy.parse_patterns("pattern p priority 1 { a = t.a(x: T[M, N]) {n = n} erase a }"), module
    )
    found = match.bindings
    assert (
        found["a"],
        found["x"].name,
        str(found["T"]),
        found["M"],
        found["N"],
        found["n"].value,
    ) == (match.op, "%x", "f32", 4, None, 3)
    assert str(module) == TEXT


def test_python_functions_get_what_their_annotations_say():
    seen = []

    def spy(
        op: Op,
        value: Value,
        type_: Type,
        attribute: Attribute,
        number: int,
        values: tuple[Value, ...],
    ) -> bool:
        seen.extend([op.name, value.name, str(type_), attribute.kind, number, len(values)])
        return True

    rewrite(
        "pattern p priority 1 { a = t.a(all...) {n = n} where spy(a, a, a, n, n, all) }",
        TEXT,
        constraints={"spy": spy},
    )
    assert seen == ["t.a", "%0", "tensor<4x?xf32>", "integer", 3, 1]
    with pytest.raises(pdlpy.PdlError, match="expected an op, found an integer"):
        pdlpy.parse_patterns(
            "pattern p priority 1 { a = t.a() where spy(1, a, a, 1, 1, a) }",
            constraints={"spy": spy},
        )


def test_a_python_constraint_is_not_asked_about_a_dynamic_size():
    rule = "pattern p priority 1 {{ a = t.a(x: _[M, N]) where not odd({}) annotate a {{ k }} }}"
    counts = [
        len(rewrite(rule.format(size), TEXT, constraints={"odd": lambda n: n % 2})[1].applied)
        for size in "MN"
    ]
    assert counts == [1, 0]


def test_a_python_rewrite_can_make_replace_and_annotate():
    def fuse(rewriter: Rewriter, inner: Op) -> None:
        fused = rewriter.create(
            "t.ab", inner.operands, [rewriter.root.results[0].type], {"from": ["a", 1]}
        )
        rewriter.replace(rewriter.root, fused)
        rewriter.erase(inner)

    text, _ = rewrite(
        "pattern p priority 1 { a = t.a(_) b = t.b(a) do fuse(a) }", TEXT, rewrites={"fuse": fuse}
    )
    assert [op.name for op in pdlpy.parse_ir(text).walk()] == ["func.func", "t.ab", "func.return"]
    assert '"t.ab"(%x) {from = ["a", 1]}' in text


def halfway(rewriter: Rewriter, x: Value) -> Value:
    rewriter.replace(rewriter.root, rewriter.create("t.new", [x], [x.type]))
    raise ValueError("no luck")


def wrong_kind(rewriter: Rewriter, x: Value) -> Value:
    return "text"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("replace b with halfway(x)", "halfway raised ValueError: no luck"),
        ("replace b with wrong_kind(x)", "wrong_kind returned 'text'"),
        ("where divide(x) erase b", "divide raised ZeroDivisionError"),
    ],
)
def test_a_python_function_that_fails_leaves_the_module_valid(body, message):
    patterns = pdlpy.parse_patterns(
        f"pattern first priority 2 {{ a = t.a(x) annotate a {{ k }} }} pattern bad priority 1 {{ b = t.b(x) {body} }}",
        constraints={"divide": lambda x: 1 / 0},
        rewrites={"halfway": halfway, "wrong_kind": wrong_kind},
    )
    module = pdlpy.parse_ir(TEXT, name="m.ir")
    with pytest.raises(pdlpy.PdlError) as raised:
        pdlpy.apply(patterns, module)
    assert str(raised.value).startswith(f"m.ir:3:3: error: pattern bad, at this t.b: {message}")
    assert isinstance(raised.value.__cause__, Exception) == ("raised" in message)
    assert str(module).replace("k, ", "") == TEXT


def test_a_taught_form_is_matched_annotated_and_cleaned_up_in_its_module_only():
    text = "%0 = toy.one : i8\n%1 = toy.scale %0 by 2 : i8\n%2 = toy.scale %1 by 1 : i8\ntoy.print %2\n"
    forms = {
        "toy.scale": OpForm(
            "%in by $factor:i64 attr-dict : type(in, result)", defaults={"exact": "true"}
        ),
        "toy.*": OpForm(pure=True),
    }
    patterns = pdlpy.parse_patterns("""
    pattern identity priority 2 { s = toy.scale(x) {factor = 1, exact = true} replace s with x }
    pattern fold priority 1 { s = toy.scale(toy.one(...)) {factor = n} replace s with toy.const() {value = n} }""")
    module = pdlpy.parse_ir(text, forms=forms)
    pdlpy.apply(patterns, module)
    assert str(module) == '%pdl_0 = "toy.const"() {value = 2 : i64} : () -> i8\ntoy.print %pdl_0\n'
    assert rewrite(patterns, text)[0] == text


@pytest.mark.parametrize(
    "format_",
    [
        "[[ %a",
        "%a, %b",
        "%a : type(a",
        "typo(a)",
        "%a mixed(a)",
        "implied(result, $missing)",
        "implied(result, %missing)",
        "spread(x)",
    ],
)
def test_a_bad_format_is_reported_at_once(format_):
    with pytest.raises(pdlpy.PdlError, match="bad op format"):
        pdlpy.parse_ir("", forms={"t.a": OpForm(format_)})


def test_a_built_module_has_a_graph_that_rewrites_keep_current():
    builder = pdlpy.FunctionBuilder("chain")
    value = builder.argument("i32")
    for name in "t.a", "t.b", "t.a":
        (value,) = builder.op(name, [value], ["i32"])
    module = builder.build([value])
    graph = module.graph
    assert networkx.dag_longest_path_length(graph) == 4
    pdlpy.apply(
        pdlpy.parse_patterns("pattern p priority 1 { a = t.a(x) replace a with x }"), module
    )
    assert [node.name for node in networkx.dag_longest_path(graph)] == [
        "%arg0",
        "t.b",
        "func.return",
    ]


def test_one_pattern_set_serves_many_threads():
    for load, texts in [
        (
            lambda: pdlpy.load_patterns("rocm"),
            [EXAMPLE.read_text() + matmuls(n) for n in range(20, 36)],
        ),
        (lambda: pdlpy.parse_patterns(replacing_rules()), [arith_dag(n) for n in range(200, 216)]),
    ]:
        with ThreadPoolExecutor(8) as pool:
            together = list(pool.map(rewrite, [load()] * len(texts), texts))
        assert [text for text, _ in together] == [rewrite(load(), text)[0] for text in texts]
    assert gc.isenabled()


@pytest.mark.parametrize("enabled", [True, False])
def test_the_garbage_collector_is_left_as_it_was(enabled):
    (gc.enable if enabled else gc.disable)()
    try:
        rewrite(replacing_rules(), arith_dag(10))
        pdlpy.coverage(pdlpy.load_patterns("rocm"), [EXAMPLE])
        with pytest.raises(pdlpy.PdlError):
            pdlpy.parse_ir("t.a {")
        assert gc.isenabled() == enabled
    finally:
        gc.enable()


def test_floats_and_arrays_reach_python_as_numbers():
    def wanted(scale: float, sizes: tuple[int, ...]) -> bool:
        return (scale, sizes) == (1.5, (1, 2))

    rule = "pattern p priority 1 { o = t.a() {s = s, l = l} where wanted(s, l) }"
    text = '"t.a"() {s = 1.5 : f32, l = [1, 2]} : () -> ()'
    assert rewrite(rule, text, constraints={"wanted": wanted})[1].counts == {"p": 1}


async def later(op):
    return False


@pytest.mark.parametrize(
    "misuse",
    [
        lambda patterns, module: pdlpy.apply(module, patterns),
        lambda patterns, module: pdlpy.explain(patterns, TEXT),
        lambda patterns, module: pdlpy.check("rocm"),
        lambda patterns, module: pdlpy.parse_ir(EXAMPLE),
        lambda patterns, module: pdlpy.parse_ir(TEXT, forms=[OpForm()]),
        lambda patterns, module: pdlpy.parse_ir(TEXT, forms={"t.a": OpForm(defaults={"k": 1})}),
        lambda patterns, module: pdlpy.load_patterns("rocm", constraints=[len]),
        lambda patterns, module: pdlpy.parse_patterns(
            "pattern p priority 1 { o = t.a() where f(o) }", constraints={"f": later}
        ),
        lambda patterns, module: pdlpy.FunctionBuilder().op("t.a", ["%x"]),
    ],
)
def test_misuse_is_a_pdl_error(misuse):
    with pytest.raises(pdlpy.PdlError):
        misuse(pdlpy.load_patterns("cpu"), pdlpy.parse_ir(TEXT))


def test_the_graph_is_what_networkx_would_have_built():
    module = pdlpy.parse_ir(arith_dag(50))
    graph = module.graph
    _ = graph.edges, graph.adj, networkx.is_directed_acyclic_graph(graph)
    pdlpy.apply(pdlpy.parse_patterns(replacing_rules()), module)
    built = networkx.MultiDiGraph()
    built.add_nodes_from(module.walk())
    built.add_edges_from(
        (v.definition or v, op, n) for op in module.walk() for n, v in enumerate(op.operands)
    )
    assert networkx.utils.graphs_equal(graph, built)
    assert networkx.utils.graphs_equal(graph.reverse(), built.reverse())
    assert dict(graph.in_degree) == dict(built.in_degree)
