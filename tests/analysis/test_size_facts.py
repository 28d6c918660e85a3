"""What a pattern can conclude about `?`."""

import pytest

import pdlpy
from pdlpy.rules.meanings import size_facts
from tests.analysis.probes import index_facts, values_of
from tests.support import rewrite


def holds(operand, condition, ir):
    where = f"where {condition}" if condition else ""
    rule = f"pattern p priority 1 {{ use = toy.use(x: {operand}) {where} annotate use {{ hit }} }}"
    return bool(rewrite(rule, ir)[1].applied)


def using(body, type_="tensor<?x?xf32>"):
    return f"""func.func @f(%any: index, %other: index, %unknown: tensor<?x?xf32>) {{
      %m = util.assume.int %any<umin = 16, umax = 64, udiv = 16> : index
      {body}
      "toy.use"(%t) : ({type_}) -> ()
      return
    }}"""


@pytest.mark.parametrize(
    ("body", "square"),
    [
        ("%t = tensor.cast %unknown : tensor<?x?xf32> to tensor<?x?xf32>", False),
        ("%t = tensor.empty(%any, %other) : tensor<?x?xf32>", False),
        (
            "%n = util.assume.int %other<umin = 16, umax = 64, udiv = 16> : index\n%t = tensor.empty(%m, %n) : tensor<?x?xf32>",
            False,
        ),
        ("%t = tensor.empty(%any, %any) : tensor<?x?xf32>", True),
        (
            "%s = arith.addi %any, %other : index\n%n = arith.subi %s, %other : index\n%t = tensor.empty(%any, %n) : tensor<?x?xf32>",
            True,
        ),
    ],
)
def test_two_unknown_sizes_are_equal_only_where_the_ir_shows_it(body, square):
    assert holds("f32[N, N]", "", using(body)) == square
    assert not holds("f32[M, N]", "M != N", using(body))


@pytest.mark.parametrize(
    ("condition", "proved"),
    [
        ("16 <= M <= 64 and M % 16 == 0", True),
        ("not M > 64", True),
        ("M >= 17", False),
        ("not M >= 17", False),
        ("M % 32 == 0", False),
        ("not M % 32 == 0", False),
        ("static(M)", False),
    ],
)
def test_only_what_is_proved_matches(condition, proved):
    ir = using("%t = tensor.empty(%m, %any) : tensor<?x?xf32>")
    assert holds("f32[M, _]", condition, ir) == proved


def test_a_list_of_assumptions_is_their_union():
    cases = "[<umin = 8, umax = 8, udiv = 8>, <umin = 24, umax = 36, udiv = 12>]"
    assert index_facts(f"%n = util.assume.int %any{cases} : index")("%n") == (8, 36, 4)


USE = '%t = tensor.empty(%n) : tensor<?xf32>\n"toy.use"(%t) : (tensor<?xf32>) -> ()'


@pytest.mark.parametrize(
    ("inner", "crosses"),
    [
        (f"scf.execute_region {{\n{USE}\nscf.yield\n}}", True),
        (f"flow.dispatch.region {{\n{USE}\nflow.return\n}}", True),
        (
            f"flow.dispatch.workgroups[%n](%n) : (index) -> () = (%n: index) {{\n{USE}\nflow.return\n}}",
            False,
        ),
        (
            f'"flow.dispatch.workgroups"(%n) ({{\n^bb0(%n: index):\n{USE}\n}}) : (index) -> ()',
            False,
        ),
        (f"func.call @g(%n) : (index) -> ()\nfunc.func @g(%n: index) {{\n{USE}\nreturn\n}}", False),
    ],
    ids=["plain_region", "dispatch_region", "workgroups", "generic_workgroups", "function"],
)
def test_facts_never_cross_into_an_isolated_region(inner, crosses):
    ir = f"""func.func @f(%any: index) {{
      %n = util.assume.int %any<udiv = 16> : index
      {inner}
      return
    }}"""
    assert holds("f32[_]", "", ir)
    assert holds("f32[M]", "M % 16 == 0", ir) == crosses


def test_a_chain_of_50_000_ops_hits_no_recursion_limit():
    lines = ["%zero = arith.constant 0 : index", "%n0 = arith.addi %m, %zero : index"]
    for n in range(12_500):
        lines += [
            f"%e{n} = tensor.empty(%n{n}) : tensor<?xf32>",
            f"%c{n} = tensor.cast %e{n} : tensor<?xf32> to tensor<?xf32>",
            f"%d{n} = tensor.dim %c{n}, %zero : tensor<?xf32>",
            f"%n{n + 1} = arith.addi %d{n}, %m : index",
        ]
    ir = using("\n".join([*lines, "%t = tensor.empty(%n12500) : tensor<?xf32>"]), "tensor<?xf32>")
    assert holds("f32[M]", "M >= 16 * 12501, M % 16 == 0", ir)


def test_a_long_chain_of_ties_hits_no_recursion_limit():
    lines = ["%n0 = util.assume.int %any<umin = 4, umax = 100> : index"]
    lines += [
        f"%n{n + 1} = affine.max affine_map<()[a, b] -> (a, b - {n})>()[%n{n}, %other]"
        for n in range(1200)
    ]
    assert index_facts("\n".join(lines))("%n1200")[0] == 4


def test_a_cycle_in_a_graph_region_proves_nothing():
    module = pdlpy.parse_ir("%a = arith.addi %b, %b : index\n%b = arith.addi %a, %a : index\n")
    bounds = size_facts().size(values_of(module)["%a"], None)
    assert bounds.low < -(2**62) and bounds.high > 2**62


def test_a_rewrite_inside_a_loop_renews_the_facts_about_its_result():
    rules = """
    pattern use priority 2 { use = toy.use(x: f32[M, _]) where M >= 16 annotate use { hit } }
    pattern unwrap priority 1 { wrap = toy.wrap(x) replace wrap with x }
    """
    ir = using("""%x = tensor.empty(%m, %m) : tensor<?x?xf32>
      %t = scf.for %i = %any to %other step %m iter_args(%old = %x) -> tensor<?x?xf32> {
        %new = "toy.wrap"(%old) : (tensor<?x?xf32>) -> tensor<?x?xf32>
        %same = tensor.cast %new : tensor<?x?xf32> to tensor<?x?xf32>
        scf.yield %same : tensor<?x?xf32>
      }""")
    assert rewrite(rules, ir)[1].counts == {"unwrap": 1, "use": 1}
    directly = ir.replace("scf.yield %same", "scf.yield %new")
    assert rewrite(rules, directly)[1].counts == {"unwrap": 1, "use": 1}


def test_a_rewrite_inside_a_branch_renews_the_facts_about_its_result():
    rules = """
    pattern use priority 2 { use = toy.use(x: f32[M, _]) where M >= 16 annotate use { hit } }
    pattern unwrap priority 1 { wrap = toy.wrap(x) replace wrap with x }
    """
    ir = using("""%x = tensor.empty(%m, %m) : tensor<?x?xf32>
      %flag = arith.cmpi eq, %any, %other : index
      %t = scf.if %flag -> tensor<?x?xf32> {
        %new = "toy.wrap"(%x) : (tensor<?x?xf32>) -> tensor<?x?xf32>
        scf.yield %new : tensor<?x?xf32>
      } else {
        scf.yield %x : tensor<?x?xf32>
      }""")
    assert rewrite(rules, ir)[1].counts == {"unwrap": 1, "use": 1}


@pytest.mark.parametrize(
    ("shape", "sizes", "proved"),
    [
        ("?x64", "%any, %c64", "N == 64"),
        ("?x?", "%any, %c64", "N == 64"),
        ("64x?", "%c64, %any", "M == 64"),
        ("?x?", "%c64, %any", "M == 64"),
    ],
)
def test_each_expanded_size_comes_from_its_own_operand(shape, sizes, proved):
    text = f"""func.func @f(%flat: tensor<?xf32>, %any: index) {{
      %c64 = arith.constant 64 : index
      %t = tensor.expand_shape %flat [[0, 1]] output_shape [{sizes}] : tensor<?xf32> into tensor<{shape}xf32>
      "t.use"(%t) : (tensor<{shape}xf32>) -> ()
      return
    }}"""
    for condition in "M == 64", "N == 64":
        rule = f"pattern p priority 1 {{ o = t.use(_: f32[M, N]) where {condition} }}"
        assert bool(rewrite(rule, text)[1].counts) == (condition == proved)
