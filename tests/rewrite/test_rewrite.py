import pytest

import pdlpy
from tests.support import rewrite, run

ADD_ZERO = "pattern add_zero priority 2 { sum = arith.addi(x, arith.constant() {value = 0}) replace sum with x }"


def function(*lines, arguments="%a: i32, %b: i32"):
    return (
        f"func.func @f({arguments}) {{\n"
        + "".join(f"  {line}\n" for line in lines)
        + "  return\n}\n"
    )


def op(result, name, *operands, attributes=""):
    types = ", ".join(["i32"] * len(operands))
    call = f'"{name}"({", ".join(operands)}){attributes and " " + attributes} : ({types}) -> '
    return f"{result} = {call}i32" if result else f"{call}()"


def use(*operands):
    return op("", "t.use", *operands)


def test_a_replaced_op_goes_and_takes_its_unused_constant_along():
    before = function(
        "// keep",
        "%z = arith.constant 0 : i32",
        "%s = arith.addi %a, %z : i32",
        "t.opaque   %s // %s",
    )
    assert rewrite(ADD_ZERO, before)[0] == function("// keep", "t.opaque   %a // %s")


def test_only_matched_ops_without_side_effects_are_cleaned_up():
    rule = (
        "pattern p priority 1 { o = t.root(t.effect(), arith.constant(), y, z) replace o with z }"
    )
    kept = [op("%e", "t.effect"), "%unmatched = arith.muli %a, %a : i32"]
    before = function(
        *kept,
        "%c = arith.constant 1 : i32",
        op("%r", "t.root", "%e", "%c", "%unmatched", "%b"),
        use("%r"),
    )
    assert rewrite(rule, before)[0] == function(*kept, use("%b"))
    by_name = (
        "pattern p priority 1 { e = t.effect() o = t.root(e, _, _, z) erase e replace o with z }"
    )
    assert "t.effect" not in rewrite(by_name, before)[0]


def test_linalg_on_buffers_is_not_cleaned_up():
    rule = "pattern p priority 1 { o = t.use(linalg.generic(...)) erase o }"
    generic = """%0 = linalg.generic {indexing_maps = [], iterator_types = []} ins(%a : KIND<f32>) outs(%b : tensor<f32>) {
    ^bb0(%x: f32, %y: f32): linalg.yield %x : f32 } -> tensor<f32>"""
    before = function(
        generic, '"t.use"(%0) : (tensor<f32>) -> ()', arguments="%a: KIND<f32>, %b: tensor<f32>"
    )
    assert "linalg" in rewrite(rule, before.replace("KIND", "memref"))[0]
    assert "linalg" not in rewrite(rule, before.replace("KIND", "tensor"))[0]


def test_new_ops_go_before_the_root_under_fresh_names_with_its_location():
    rule = "pattern p priority 1 { d = t.sub(x, y) -> T replace d with t.add(x, t.neg(y) -> T) {n = bits(T) * 2} -> T }"
    place = ' loc("m.py":3:4)'
    before = function(op("%pdl_0", "t.sub", "%a", "%b") + place, use("%pdl_0"))
    made = [
        op("%pdl_1", "t.neg", "%b") + place,
        op("%pdl_2", "t.add", "%a", "%pdl_1", attributes="{n = 64}") + place,
    ]
    assert rewrite(rule, before)[0] == function(*made, use("%pdl_2"))


def test_each_result_gets_its_own_replacement():
    rule = "pattern p priority 1 { b = t.divmod(x, y) -> (T, T) replace b with (t.div(x, y) -> T, t.mod(x, y) -> T) }"
    before = function(
        '%r:2 = "t.divmod"(%a, %b) : (i32, i32) -> (i32, i32)', use("%r#1", "%r#0", "%r")
    )
    made = [op("%pdl_0", "t.div", "%a", "%b"), op("%pdl_1", "t.mod", "%a", "%b")]
    assert rewrite(rule, before)[0] == function(*made, use("%pdl_1", "%pdl_0", "%pdl_0"))


def test_a_loop_runs_over_variadic_operands_and_types_are_inferred():
    rule = """pattern p priority 1 {
      total = t.sum(first, rest...)
      let sum = first
      for value in rest { if value != first { set sum = arith.addi(sum, value) } }
      replace total with sum
    }"""
    before = function(op("%s", "t.sum", "%a", "%b", "%a", "%b"), use("%s"))
    made = [op("%pdl_0", "arith.addi", "%a", "%b"), op("%pdl_1", "arith.addi", "%pdl_0", "%b")]
    assert rewrite(rule, before)[0] == function(*made, use("%pdl_1"))


def test_higher_priority_goes_first_anywhere_and_then_later_ops():
    rules = "".join(
        f"pattern {n} priority {p} {{ o = t.{n}() erase o }}" for n, p in (("low", 1), ("high", 2))
    )
    _, result = rewrite(
        rules, function(*(op("", f"t.{name}") for name in ("high", "low", "high", "low")))
    )
    assert [(one.pattern, one.op.location.line) for one in result.applied] == [
        ("high", 4),
        ("high", 2),
        ("low", 5),
        ("low", 3),
    ]


def test_a_match_that_a_rewrite_makes_goes_before_lower_priorities():
    rules = """
    pattern make priority 2 { o = t.old() replace o with t.new() }
    pattern high priority 3 { o = t.use(t.new()) annotate o { high } }
    pattern low priority 1 { o = t.use(_) annotate o { low } }"""
    _, result = rewrite(rules, function(op("%0", "t.old"), use("%0")))
    assert [one.pattern for one in result.applied] == ["make", "high"]


def test_a_match_that_a_rewrite_destroys_is_not_applied():
    rules = """
    pattern first priority 2 { o = t.old() replace o with t.new() }
    pattern stale priority 1 { o = t.use(t.old()) annotate o { stale } }"""
    assert rewrite(rules, function(op("%0", "t.old"), use("%0")))[1].counts == {"first": 1}


def test_a_falling_use_count_enables_a_match():
    rules = """
    pattern lonely priority 2 { o = t.keep(x) where uses(x) == 1 annotate o { lonely } }
    pattern drop priority 1 { o = t.use(_) erase o }"""
    before = function(op("", "t.keep", "%a"), *[use("%a")] * 20)
    assert rewrite(rules, before)[1].counts == {"drop": 20, "lonely": 1}


def test_annotating_claims_the_root_but_it_can_still_be_an_operand():
    rules = """
    pattern mark priority 3 { o = t.a() annotate o { k = 2, new } }
    pattern again priority 2 { o = t.a() replace o with t.b() }
    pattern user priority 1 { o = t.use(t.a() {new}) annotate o { seen } }"""
    text, _ = rewrite(rules, function('%0 = "t.a"() <{k = 1}> {other} : () -> i32', use("%0")))
    assert text == function(
        '%0 = "t.a"() <{k = 2}> {new, other} : () -> i32',
        op("", "t.use", "%0", attributes="{seen}"),
    )


def test_a_tie_goes_to_the_first_name_and_is_reported():
    rules = "".join(
        f"pattern {name} priority 1 {{ o = t.a() annotate o {{ {name} }} }}" for name in "ba"
    )
    text, result = rewrite(rules, op("", "t.a"))
    assert (text, [tie.patterns for tie in result.ties]) == (
        op("", "t.a", attributes="{a}"),
        [("a", "b")],
    )


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (
            "o = t.a(x) replace o with t.b(t.c(x) -> i8) -> f32",
            "has type i32, but its replacement f32",
        ),
        ("o = t.a(x) replace o with (x, x)", "has 1 result, but is replaced with 2 values"),
        ("o = t.a(x) let n = t.b(x) -> i32 erase o", "%0 is still used, by the t.late on line 3"),
        ("o = t.a(x) let n = t.b(o) -> i32 replace o with x erase o", "%0, which is erased"),
        (
            "o = t.a(x) l = t.late(o) let n = t.b(l) -> i32 annotate o { k }",
            "would use %1 where it is not defined",
        ),
        ("o = t.a(x) i = t.inner(x) replace o with i", "%2 where it is not defined"),
        (
            "o = t.a(x) u = t.use(l) l = t.late(o) root u replace o with t.b(l)",
            "comes before the new t.b",
        ),
        ("o = t.a(x) replace o with t.b(t.c(x))", "result types of the new t.c are not given"),
        ('o = t.a(x) annotate o { k = attr(o, "absent") }', "does not exist here"),
        ("o = t.sized(x: _[M]) annotate o { k = M }", "depends on a dynamic size"),
        (
            "m = t.magic(...) o = t.sized(m) root o annotate m { k }",
            "custom form that was not read",
        ),
        ("o = arith.cmpi(...) annotate o { predicate = 1 }", "has no place for 'predicate'"),
        ("o = t.a(x) replace o with t.b() {k = `${16 * bits(o)} : i8`}", "512 does not fit in i8"),
        (
            "o = t.a(x) replace o with arith.constant() {value = `1 : i8`}",
            "would have type i8, not i32",
        ),
        (
            "o = t.a(x) replace o with t.b(memref.alloc(x) -> `memref<?xf32>`)",
            "sizes must be index",
        ),
        ("o = t.a(x) replace o with linalg.generic(x, x)", "needs a region"),
        ('o = t.a(x) annotate o { k = [keyword("bare")] }', "bare is not an attribute"),
        ("o = func.return() erase o", "ends its block"),
        (
            "o = t.a(x) for i in range(200) { for j in range(200) { } } erase o",
            "more than the limit",
        ),
    ],
)
def test_an_unsafe_rewrite_changes_nothing_and_says_why(body, reason):
    before = function(
        op("%0", "t.a", "%a"),
        op("%1", "t.late", "%0"),
        f'"t.region"() ({{ {op("%2", "t.inner", "%a")} }}) : () -> ()',
        use("%1"),
        "%3 = t.magic : tensor<?xi8>",
        '"t.sized"(%3) : (tensor<?xi8>) -> ()',
        "%4 = arith.cmpi eq, %a, %b : i32",
    )
    text, result = rewrite(f"pattern p priority 1 {{ {body} }}", before)
    assert (text, result.applied) == (before, ())
    (refusal,) = result.refused
    assert reason in refusal.reason


def test_after_a_refusal_the_next_pattern_gets_its_turn():
    rules = "pattern drop priority 2 { o = t.a() erase o } pattern mark priority 1 { o = t.a() annotate o { k } }"
    _, result = rewrite(rules, function(op("%0", "t.a"), use("%0"), op("%1", "t.a")))
    assert result.counts == {"drop": 1, "mark": 1}


def test_a_refused_rewrite_is_made_once_it_is_safe():
    rules = "pattern drop priority 2 { o = t.a() erase o } pattern user priority 1 { o = t.use(_) erase o }"
    text, result = rewrite(rules, function(op("%0", "t.a"), use("%0")))
    assert (text, result.refused) == (function(), ())


@pytest.mark.parametrize(
    ("branch", "applied"), [("cf.br ^one", 1), ("cf.cond_br %c, ^one, ^two", 0)]
)
def test_dominance_between_blocks_follows_the_branches(branch, applied):
    rule = "pattern p priority 1 { o = t.a(x) twin = t.b(x) replace o with twin }"
    before = function(
        branch,
        "^one:",
        op("%0", "t.b", "%a"),
        "cf.br ^two",
        "^two:",
        op("%1", "t.a", "%a"),
        use("%1"),
        arguments="%a: i32, %c: i1",
    )
    assert len(rewrite(rule, before)[1].applied) == applied


def test_erasing_an_op_takes_its_regions_out_of_the_text_and_the_graph():
    module = pdlpy.parse_ir(
        function('"t.box"() ({', "^bb0(%x: i32):", use("%a", "%x"), "}) : () -> ()")
    )
    pdlpy.apply(pdlpy.parse_patterns("pattern p priority 1 { o = t.box() erase o }"), module)
    assert str(module) == function()
    assert (len(module.graph), module.graph.number_of_edges()) == (4, 0)


def test_a_use_is_renamed_but_not_a_region_argument_of_the_same_name():
    dispatch = "flow.dispatch.workgroups({}) : (i32) -> () = (%s: i32) {{ t.use %s\n flow.return }}"
    before = function(
        "%z = arith.constant 0 : i32", "%s = arith.addi %a, %z : i32", dispatch.format("%s")
    )
    assert rewrite(ADD_ZERO, before)[0] == function(dispatch.format("%a"))


def test_rules_that_undo_each_other_are_both_named():
    rules = """
    pattern ping priority 1 { o = t.ping() replace o with t.pong() }
    pattern pong priority 1 { o = t.pong() replace o with t.ping() }
    pattern innocent priority 2 { o = t.use(_) annotate o { k } }"""
    _, result = rewrite(rules, function(op("%0", "t.ping"), use("%0")))
    assert (result.stop_reason, result.cycle) == ("limit", ("ping", "pong"))


def test_a_rule_that_grows_for_ever_is_stopped_with_valid_ir():
    text, result = rewrite(
        "pattern grow priority 1 { o = t.a(x) -> T replace o with t.b(t.a(x) -> T) }",
        function(op("%0", "t.a", "%a"), use("%0")),
    )
    assert result.cycle == ("grow",)
    assert len(list(pdlpy.parse_ir(text).walk())) == len(result.applied) + 4


@pytest.mark.slow
def test_a_chain_of_50000_ops_collapses_without_recursion():
    chain = [f"%{n + 1} = arith.addi %{n}, %z : i32" for n in range(50_000)]
    text, _ = rewrite(
        ADD_ZERO,
        function("%z = arith.constant 0 : i32", *chain, use("%50000"), arguments="%0: i32"),
    )
    assert text == function(use("%0"), arguments="%0: i32")


@pytest.mark.llvm
def test_ops_made_inside_a_loop_from_values_outside_it_verify():
    rule = "pattern p priority 1 { o = arith.muli(arith.addi(x, y), z) replace o with arith.addi(arith.muli(x, z), arith.muli(y, z)) }"
    loop = "%r = scf.for %i = %a to %b step %a iter_args(%acc = %a) -> i32 : i32 {\n%m = arith.muli %s, %acc : i32\nscf.yield %m : i32\n}"
    text, _ = rewrite(rule, function("%s = arith.addi %a, %b : i32", loop))
    outside, inside = run("mlir-opt-22", text=text).split("scf.for")
    assert ("arith." in outside, inside.count("arith.")) == (False, 3)


def test_an_erasure_is_tried_again_as_soon_as_the_last_use_goes():
    rules = "".join(
        f"pattern {n} priority {p} {{ o = t.{n}(_) erase o }}" for n, p in (("a", 2), ("b", 1))
    )
    chain = [op(f"%{n + 1}", f"t.{'ab'[n % 2]}", f"%{n}") for n in range(6)]
    _, result = rewrite(
        rules + "pattern last priority 0 { o = t.use() erase o }",
        function(use(), *chain, arguments="%0: i32"),
    )
    assert [one.pattern for one in result.applied] == [*"bababa", "last"]


@pytest.mark.parametrize(("inner", "applied"), [("%x", 0), ("%y", 1)])
def test_a_use_is_never_renamed_to_a_name_that_means_another_value_there(inner, applied):
    region = f'"t.region"() ({{ {op(inner, "t.seven")} {use("%s")} }}) : () -> ()'
    late = [op("%x", "t.late"), "%z = arith.constant 0 : i32", "%s = arith.addi %x, %z : i32"]
    before = function(
        "cf.br ^define", "^use:", region, "cf.br ^end", "^define:", *late, "cf.br ^use", "^end:"
    )
    assert len(rewrite(ADD_ZERO, before)[1].applied) == applied


def test_the_last_op_of_a_function_is_its_terminator_whatever_its_name():
    before = f"func.func @f() {{\n  {op('', 't.done')}\n}}"
    assert rewrite("pattern p priority 1 { o = t.done() erase o }", before)[0] == before


@pytest.mark.llvm
@pytest.mark.parametrize("type_", ["i8", "index", "f32", "vector<2xf16>"])
def test_a_bare_number_in_a_new_constant_takes_its_type(type_):
    before = (
        f'func.func @f() -> {type_} {{\n%0 = "t.zero"() : () -> {type_}\nreturn %0 : {type_}\n}}'
    )
    text, _ = rewrite(
        "pattern p priority 1 { o = t.zero() replace o with arith.constant() {value = 0} }", before
    )
    assert "arith.constant" in run("mlir-opt-22", text=text)


@pytest.mark.llvm
def test_a_predicate_can_go_by_its_word():
    rule = 'pattern p priority 1 { o = arith.cmpi(x, y) {predicate = "slt"} replace o with arith.cmpi(y, x) {predicate = "sgt"} }'
    text, _ = rewrite(rule, function("%0 = arith.cmpi slt, %a, %b : i32"))
    assert "arith.cmpi sgt, %arg1, %arg0" in run("mlir-opt-22", text=text)


def test_a_result_without_a_name_cannot_be_a_replacement():
    before = function('"t.b"(%a) : (i32) -> i32', op("%0", "t.a", "%a"), use("%0"))
    text, result = rewrite(
        "pattern p priority 1 { o = t.a(x) twin = t.b(x) replace o with twin }", before
    )
    assert (text, "has no name" in result.refused[0].reason) == (before, True)
