"""What the library needs of the engine: products, callees, outlined calls and long names."""

import pytest

from tests.support import rewrite

T = "tensor<2x2xf32>"


def function(body):
    return f"func.func @f(%x: {T}) -> {T} {{\n{body}\nreturn %y : {T}\n}}\n"


def holds(condition, body):
    rule = f"pattern p priority 1 {{ r = func.return(y)  where {condition}  annotate r {{ a }} }}"
    return bool(rewrite(rule, function(body))[1].counts)


def test_a_square_is_two_factors_but_a_root_does_not_go_into_it():
    square = f"%y = stablehlo.multiply %x, %x : {T}"
    assert holds("len(factors_with(y, [], 1.0)) == 2", square)
    rooted = f"{square.replace('%y', '%s')}\n%y = stablehlo.sqrt %s : {T}"
    assert holds("factors_with(y, [], 0.5) == [operand(y, 0)]", rooted)


def test_a_factor_that_lies_in_two_ways_has_no_dims():
    body = f"%t = stablehlo.transpose %x, dims = [1, 0] : ({T}) -> {T}\n"
    body += f"%y = stablehlo.multiply %t, %x : {T}"
    assert holds("not present(factor_dims(y, [], operand(y, 1)))", body)


@pytest.mark.parametrize(
    ("dtype", "is_passed"), [("bf16", True), ("f8E5M2", False), ("i32", False)]
)
def test_a_convert_that_quantizes_is_a_factor(dtype, is_passed):
    narrow = T.replace("f32", dtype)
    body = f"%n = stablehlo.convert %x : ({T}) -> {narrow}\n"
    body += f"%y = stablehlo.convert %n : ({narrow}) -> {T}"
    assert holds("factors(y, []) != [y]", body) == is_passed


@pytest.mark.parametrize(
    ("inside", "is_outlined"),
    [(f"%y = stablehlo.tanh %x : {T}", True), (f'%y = "my.log"(%x) : ({T}) -> {T}', False)],
)
def test_a_call_is_outlined_only_if_its_function_has_no_effect(inside, is_outlined):
    text = function(inside).replace("@f", "@g")
    text += function(f"%c = call @g(%x) : ({T}) -> {T}\n%y = stablehlo.abs %c : {T}")
    rule = """pattern p priority 1 { y = stablehlo.abs(c)  c = func.call(x)
        where attr(callee(c), "sym_name") == "g"  replace y with call(outline("h", y, x), x) }"""
    output, result = rewrite(rule, text)
    assert bool(result.refused) != is_outlined
    assert ("%c =" in output) != is_outlined


def test_names_for_values_do_not_multiply_the_size_of_a_condition():
    step = "let v{1} = if uses(v{0}) > 5 then operand(v{0}, 0) else v{0}"
    lets = "  ".join(step.format(i, i + 1) for i in range(15))
    body = f"r = func.return(v0)  {lets}  where v15 == v0  annotate r {{ a }}"
    rule = f"pattern p priority 1 {{ {body} }}"
    assert rewrite(rule, function(f"%y = stablehlo.abs %x : {T}"))[1].counts == {"p": 1}


@pytest.mark.parametrize(
    "change",
    [
        "c = stablehlo.constant() {value = 2.0}"
        "  replace c with stablehlo.constant() {value = SIX} -> type(c)",
        "c = stablehlo.constant() {value = 2.0}  annotate c { value = SIX }",
    ],
)
def test_a_product_is_worked_out_again_after_a_rewrite(change):
    rules = f"""const SIX = `dense<6.0> : {T}`
    pattern change priority 2 {{ {change} }}
    pattern six priority 1 {{ r = func.return(y)  where coefficient(y, []) == 6.0
        annotate r {{ six }} }}"""
    body = f"%c = stablehlo.constant dense<2.0> : {T}\n%y = stablehlo.multiply %x, %c : {T}"
    assert rewrite(rules, function(body))[1].counts == {"change": 1, "six": 1}
