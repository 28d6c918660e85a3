"""Rules to export as PDL, each with IR that has ops to take and near misses to leave.

No op here is one that MLIR would fold or erase, unless the rule does the same.
"""

from typing import NamedTuple


class Case(NamedTuple):
    rules: str
    ir: str
    applied: int
    differences: tuple[str, ...] = ()  # a piece of each warning that it must give


def toy(*lines):
    """From `name = op operands {attributes} : result types`, and with a user for each result."""
    types = {"a": "i32", "b": "i32", "c": "i32", "f": "f32"} | dict.fromkeys(
        "mn", "tensor<4x4xf32>"
    )
    text, results = [], []
    for line in lines:
        names, _, rest = line.partition("= ")
        call, _, made = rest.rpartition(" : ")
        call, brace, attributes = call.partition(" {")
        op, *operands = call.split()
        types |= zip(names.split(), made.split())
        results += names.split()
        head = f"{_values(names.split())} = " if names else ""
        signature = f"({', '.join(map(types.get, operands))}) -> ({', '.join(made.split())})"
        op = op if "." in op else f"toy.{op}"
        text.append(f'{head}"{op}"({_values(operands)}){brace}{attributes} : {signature}')
    text.append(f'"test.use"({_values(results)}) : ({", ".join(map(types.get, results))}) -> ()')
    return "\n".join(text)


def _values(names):
    return ", ".join(f"%{name}" for name in names)


def one(body):
    return f"pattern p priority 1 {{ {body} }}"


CASES = {
    "tree_with_a_shared_value": Case(
        one("s = toy.sub(toy.add(x, y), y) replace s with x"),
        toy("p = add a b : i32", "q = sub p b : i32", "r = sub p a : i32", "s = sub b p : i32"),
        1,
    ),
    "one_result_used_twice": Case(
        one("two = toy.two(x) e = toy.e(two.1, two.1) replace e with x"),
        toy(
            *("p q = two a : i32 i32", "r s = two b : i32 i32"),
            *("t = e q q : i32", "u = e q p : i32", "v = e q s : i32", "w = e q a : i32"),
        ),
        1,
    ),
    "a_replacement_of_another_type_is_no_match": Case(
        one("c = toy.cast(x) replace c with x"),
        toy("p = cast a : i32", "q = cast f : i32", "r s = cast a : i32 i32"),
        1,
    ),
    "types": Case(
        one("o = toy.op(x: T, y: T, z: f32) -> T replace o with toy.new(z) -> T"),
        toy("p = op a b f : i32", "q = op a f f : i32", "r = op a b c : i32", "s = op a b f : f32"),
        1,
    ),
    "attributes": Case(
        one(
            "o = toy.op() {k = `1 : i8`, flag, v = v, w = v, t = f32, on = true}"
            ' replace o with toy.new() {v = v, s = "a\\"b", n = 2, unit}'
        ),
        toy(
            "p = op {k = 1 : i8, flag, v = 3, w = 3, t = f32, on = true} : i32",
            "q = op {k = 1 : i8, flag, v = 3, w = 4, t = f32, on = true} : i32",
            "r = op {k = 1 : i8, v = 3, w = 3, t = f32, on = true} : i32",
            "s = op {k = 1, flag, v = 3, w = 3, t = f32, on = true} : i32",
            "t = op {k = 1 : i8, flag, v = 3, w = 3, t = f16, on = true} : i32",
        ),
        1,
    ),
    "an_attribute_that_only_the_rewrite_reads": Case(
        one('o = toy.op() replace o with toy.new() {k = attr(o, "k")}'),
        toy("p = op {k = 1} : i32", "q = op : i32"),
        1,
    ),
    "a_number_of_any_width": Case(
        one("s = toy.add(x, toy.const() {value = 255}) replace s with x"),
        toy(
            *("p = const {value = -1 : i8} : i32", "q = const {value = 255 : index} : i32"),
            *("r = const {value = -1} : i32", "s = add a p : i32", "t = add b q : i32"),
            "u = add a r : i32",
        ),
        2,
        ("takes only a number of type i8, i16, i32, i64 or index",),
    ),
    "commutative_rules_that_meet_only_where_their_types_are_one": Case(
        "".join(
            f"""pattern by_{n} priority {n} {{
              s = commutative arith.muli(x, arith.constant() {{value = {n}}})
              replace s with toy.times{n}(x)
            }}"""
            for n in (3, 5)
        ),
        "%3 = arith.constant 3 : i32\n%5 = arith.constant 5 : i32\n%0 = arith.muli %3, %a : i32\n"
        '%1 = arith.muli %b, %5 : i32\n"test.use"(%0, %1) : (i32, i32) -> ()',
        2,
        ("`value = 5` takes only", "`value = 3` takes only"),
    ),
    "the_matched_ops_promise_what_the_new_ones_need": Case(
        one("o = arith.addf(x, x) replace o with arith.mulf(x, x)"),
        '%0 = arith.addf %m, %m : tensor<4x4xf32>\n"test.use"(%0) : (tensor<4x4xf32>) -> ()',
        1,
        ("has 'roundingmode'",),
    ),
    "a_number_whose_type_the_definitions_give": Case(
        one("s = arith.addi(x: i32, arith.constant() {value = 7}) replace s with toy.add7(x)"),
        "%7 = arith.constant 7 : i32\n%8 = arith.constant 8 : i32\n%0 = arith.addi %a, %7 : i32\n"
        '%1 = arith.addi %b, %8 : i32\n"test.use"(%0, %1) : (i32, i32) -> ()',
        1,
    ),
    "a_whole_number_beside_floats": Case(
        one("s = arith.mulf(x, arith.constant() {value = 2}) replace s with arith.addf(x, x)"),
        '%2 = arith.constant 2.0 : f32\n%0 = arith.mulf %f, %2 : f32\n"test.use"(%0) : (f32) -> ()',
        1,
        ("f16, bf16, f32 or f64", "has 'roundingmode'"),
    ),
    "cases_of_an_enum": Case(
        one(
            'c = arith.cmpi(x, y) {predicate = "slt"}'
            ' replace c with toy.not(arith.cmpi(x, y) {predicate = "sge"})'
        ),
        "%0 = arith.cmpi slt, %a, %b : i32\n%1 = arith.cmpi ult, %a, %b : i32\n"
        '"test.use"(%0, %1) : (i1, i1) -> ()',
        1,
        ("must infer the result types of the new arith.cmpi",),
    ),
    "words_and_lists": Case(
        one('o = toy.op(x) {mode = "fast", order = [1, 0]} replace o with x'),
        toy(
            'p = op a {mode = "fast", order = [1, 0]} : i32',
            'q = op b {mode = "fast", order = array<i64: 1, 0>} : i32',
            'r = op c {mode = "fast", order = [0, 1]} : i32',
            's = op c {mode = "slow", order = [1, 0]} : i32',
        ),
        2,
        ('`mode` must be "fast"', "`order` must be [1, 0] or array<i64: 1, 0>"),
    ),
    "a_default": Case(
        one("o = toy.op(x) {n = n default 1} replace o with toy.new(x) {n = n}"),
        toy("p = op a {n = 2} : i32"),
        1,
        ("leaves out 'n'",),
    ),
    "a_default_of_the_definition": Case(
        one("o = arith.muli(x, y) {overflowFlags = v} replace o with toy.mul(x, y) {v = v}"),
        '%0 = arith.muli %a, %b : i32\n"test.use"(%0) : (i32) -> ()',
        1,
        ("only if MLIR fills in the default",),
    ),
    "a_new_constant_takes_the_results_type": Case(
        one("s = toy.sub(x, x) replace s with arith.constant() {value = 0}"),
        toy("p = sub a a : i32", "q = sub b b : index", "r = sub a b : i32"),
        2,
        ("the new constant 0 has the type i1, i8",),
    ),
    "new_ops_with_implied_types": Case(
        one("o = toy.fma(x, y, z) replace o with arith.addi(arith.muli(x, y), z)"),
        toy("p = fma a b c : i32", "q = fma a f c : i32", "r = fma f f f : f32"),
        1,
        ("makes the arith.muli only on the type i1, i8",),
    ),
    "ranges": Case(
        one("o = toy.call(x, rest...) -> (T, Ts...) replace o with toy.new(rest..., x)"),
        toy("p = call a : i32", "q r = call a b f : i32 f32", "s = call : i32", "= call a : "),
        2,
    ),
    "a_range_used_twice": Case(
        one("o = toy.op(toy.pack(xs...), xs...) replace o with toy.new(xs...)"),
        toy("p = pack a b : i32", "q = op p a b : i32", "r = op p b a : i32", "s = op p a : i32"),
        1,
    ),
    "types_of_a_range": Case(
        one("o = toy.op(x, xs...) replace o with toy.last(toy.new(x) -> (types(xs)...)...)"),
        toy("p = op a b f : i32"),
        1,
    ),
    "all_the_results_of_an_op": Case(
        one("d = toy.d(x) o = toy.op(y, d...) replace o with toy.new(x, y, d...)"),
        toy("p q = d a : i32 f32", "r = op b p q : i32", "s = op b p : i32", "t = op b q p : i32"),
        1,
    ),
    "several_results": Case(
        one("o = toy.divmod(x, y) -> (T, U) replace o with (toy.div(x, y) -> T, toy.mod(y) -> U)"),
        toy("p q = divmod a b : i32 f32", "r = divmod a b : i32"),
        1,
    ),
    "families_and_alternatives": Case(
        """for (T, lanes) in [(f32, 4), (i32, 8)] {
          pattern p_${T} priority 1 {
            o = _(x: T) {mark} -> U
            where name(o) in ("toy.a", "toy.b"), U == T or U == index, U != i32
            replace o with toy.new(x) {lanes = lanes * bits(T)}
          }
        }""",
        toy(
            *("p = a f {mark} : f32", "q = b a {mark} : index", "r = a a {mark} : i32"),
            *("s = c f {mark} : f32", "t = a f : f32"),
        ),
        2,
    ),
    "constraints_under_or": Case(
        """constraint neg(v) { v = toy.neg(_) }
        constraint double(v) { v = commutative toy.mul(toy.two(), _) }"""
        + one("o = toy.op(x) where neg(x) or double(x) replace o with toy.new(x)"),
        toy(
            *("p = neg a : i32", "z = two : i32", "q = mul a z : i32", "r = mul a b : i32"),
            *("s = op p : i32", "t = op q : i32", "u = op r : i32"),
        ),
        2,
    ),
    "static_shapes": Case(
        one("o = toy.op(x: f32[M, 4]) where M in (2, 4) replace o with toy.new(x) {rows = M * 2}"),
        toy(
            *("p = op m : i32", "v = v : vector<2x4xf32>", "q = op v : i32"),
            *("w = v : tensor<3x4xf32>", "r = op w : i32", "s = op f : i32"),
        ),
        2,
        ("a shape is one whole type",),
    ),
    "loops_and_branches_that_the_case_decides": Case(
        one("""o = toy.sum(x: (i32, f32), y, z) -> T
          let sum = x
          for v in [y, z] { set sum = toy.add(sum, v) -> T }
          if is_float(x) { set sum = toy.round(sum) -> T }
          let last = toy.last(sum) -> T
          annotate last { done }
          replace o with last"""),
        toy("p = sum a b c : i32", "q = sum f a b : f32"),
        2,
    ),
    "priorities_past_16_bits": Case(
        """pattern low priority -5 { o = toy.op(_, _) replace o with toy.low() }
        pattern mid priority 70000 { o = toy.op(x, x) replace o with toy.mid() }
        pattern high priority 70001 { o = toy.op(_: f32, _) replace o with toy.high() }""",
        toy("p = op a b : i32", "q = op a a : i32", "r = op f f : i32"),
        3,
    ),
    "ties_go_by_name": Case(
        """pattern b priority 1 { o = toy.op(x, x) replace o with toy.b() }
        pattern a priority 1 { o = _(_, _) {k} -> _ replace o with toy.a() }
        pattern c priority 1 { o = commutative toy.mul(toy.neg(x), _) replace o with toy.c(x) }""",
        toy("p = op a a {k} : i32", "q = neg a : i32", "r = neg b : i32", "s = mul q r : i32"),
        2,
    ),
    "what_a_rule_requires": Case(
        one("o = toy.op(x, y: T) require T == f32 replace o with toy.new(x)"),
        toy("p = op a f : i32", "q = op a b : i32"),
        1,
    ),
    "erase": Case(
        one("o = toy.free(toy.tmp()) erase o"),
        '%0 = "toy.tmp"() : () -> i32\n"toy.free"(%0) : (i32) -> ()\n"toy.free"(%a) : (i32) -> ()\n'
        '%1 = "toy.free"(%0) : (i32) -> i32\n"test.use"(%1) : (i32) -> ()',
        1,
        ("erases the toy.free only if it has no result",),
    ),
    "a_producer_gives_way_to_its_own_operand": Case(
        one("c = toy.copy(x) o = toy.op(c) root o replace c with x replace o with toy.new(x)"),
        toy("p = copy a : i32", "q = early p : i32", "r = op p : i32"),
        1,
    ),
    "a_user_that_the_rewrite_leaves": Case(
        one("s = toy.op(x) u = toy.watch(s) root s replace s with toy.new(x)"),
        toy("p = op a : i32", "= watch p : ", "q = op b : i32"),
        1,
    ),
}
