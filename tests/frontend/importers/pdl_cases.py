"""PDL rules, each with IR that has ops to take and near misses to leave."""

from pdlpy import Attribute, Op, Type, Value, parse_attribute, parse_type


# The native functions that mlir-opt's --test-pdl-bytecode-pass registers, in Python.
def op_constr_return_attr(op: Op) -> Attribute | None:
    return parse_attribute('"test.success"') if op.name == "test.success_op" else None


def op_constr_return_type(op: Op) -> Type | None:
    return parse_type("f32") if op.name == "test.success_op" else None


def op_constr_return_type_range(op: Op, count: int) -> list[Type] | None:
    return [parse_type("f32")] * count if op.name == "test.success_op" else None


def creator(rewriter, op: Op) -> Op:
    return rewriter.create("test.success", [], [])


def type_creator(rewriter) -> Type:
    return parse_type("f32")


def str_creator(rewriter) -> str:
    return "test.str"


def rewriter(rewriter, root: Op, value: Value):
    rewriter.create("test.success", [value], [])
    rewriter.erase(root)


NATIVES = {
    "constraints": {
        "single_entity_constraint": lambda op: op.name == "test.op",
        "multi_entity_constraint": lambda _, op: op.name == "test.op",
        "multi_entity_var_constraint": lambda values, types: len(values) == len(types) == 2,
        "op_constr_return_attr": op_constr_return_attr,
        "op_constr_return_type": op_constr_return_type,
        "op_constr_return_type_range": op_constr_return_type_range,
    },
    "rewrites": {
        "creator": creator,
        "var_creator": lambda _, op: (op.operands, tuple(value.type for value in op.operands)),
        "type_creator": type_creator,
        "str_creator": str_creator,
        "rewriter": rewriter,
    },
}
CASES = {}


def pdl_text(name, *patterns):
    """A pattern is its body, or a benefit and its body. `;` ends a line, and `pdl.` is added."""
    rules = []
    for pattern in patterns:
        benefit, body = pattern if isinstance(pattern, tuple) else (1, pattern)
        lines = (line.strip() for line in body.replace(";", "\n").splitlines())
        prefixed = (
            line
            if line in ("", "}")
            else line.replace("= ", "= pdl.", 1)
            if line[0] == "%"
            else f"pdl.{line}"
            for line in lines
        )
        head = f"pdl.pattern {'' if rules else '@' + name} : benefit({benefit}) {{"
        rules.append("\n".join([head, *prefixed, "}\n"]))
    return "".join(rules)


def case(name, *patterns, ir):
    CASES[name] = pdl_text(name, *patterns), ir


USE = '"toy.use"(%0, %1, %2) : (i32, i32, i32) -> ()'
HIT = 'rewrite %op {; %new = operation "toy.hit"; erase %op; }'

case(
    "same_operand_twice",
    """%x = operand; %t = type
    %op = operation "toy.max"(%x, %x : !v, !v) -> (%t : !t)
    rewrite %op {; replace %op with (%x : !v); }""",
    ir=f"""%0 = "toy.max"(%a, %a) : (i32, i32) -> i32
    %1 = "toy.max"(%a, %b) : (i32, i32) -> i32
    %2 = "toy.max"(%a, %a, %a) : (i32, i32, i32) -> i32
    {USE}""",
)
case(
    "lists_left_out_are_empty",
    f'%op = operation "toy.op"; {HIT}',
    ir=""""toy.op"() {kept} : () -> ()
    "toy.op"(%a) : (i32) -> ()
    %0 = "toy.op"() : () -> i32""",
)
case(
    "types",
    f"""%t = type; %i = type : i32; %x = operand : %t; %y = operand : %i
    %op = operation "toy.op"(%x, %y : !v, !v) -> (%t : !t); {HIT}""",
    ir="""%0 = "toy.op"(%f, %a) : (f32, i32) -> f32
    %1 = "toy.op"(%f, %a) : (f32, i32) -> i32
    %2 = "toy.op"(%f, %f) : (f32, f32) -> f32""",
)
case(
    "attribute_values",
    f"""%n = attribute = 3 : i32; %s = attribute = "a`b${{c}}"; %u = attribute = unit; %y = attribute = f32
    %op = operation "toy.op" {{"n" = %n, "a key" = %s, "u" = %u, "y" = %y}}; {HIT}""",
    ir=""""toy.op"() {n = 0x3 : i32, "a key" = "a`b${c}", u, y = f32, other} : () -> ()
    "toy.op"() {n = 3 : i64, "a key" = "a`b${c}", u, y = f32} : () -> ()
    "toy.op"() {n = 3 : i32, "a key" = @a, u, y = f32} : () -> ()
    "toy.op"() {n = 3 : i32, "a key" = "a`b${c}", y = f32} : () -> ()
    "toy.op"() {n = 3 : i32, "a key" = "a`b${c}", u, y = "f32"} : () -> ()""",
)
case(
    "attributes_bound_and_made",
    """%x = attribute; %any = attribute
    %op = operation "toy.op" {"p" = %x, "q" = %x, "r" = %any}
    rewrite %op {
    %s = attribute = "${s}"; %n = attribute = -3; %w = attribute = 3 : i64; %u = attribute = unit
    %y = attribute = tensor<2xf32>; %b = attribute = true; %l = attribute = [1, {k = 2.5 : f32}]
    %new = operation "toy.hit" {"x" = %x, "s" = %s, "n" = %n, "w" = %w, "u" = %u, "y" = %y, "b" = %b, "l" = %l}
    erase %op; }""",
    ir=""""toy.op"() {p = [1, 2], q = [1, 2], r} : () -> ()
    "toy.op"() {p = 1, q = 2, r} : () -> ()
    "toy.op"() {p = 1, q = 1} : () -> ()
    "toy.op"() {r} : () -> ()""",
)
case(
    "typed_attributes",
    f'%t = type; %v = attribute : %t; %op = operation "toy.op" {{"v" = %v}} -> (%t : !t); {HIT}',
    f'%t = type : i32; %v = attribute : %t; %op = operation "toy.int" {{"v" = %v}}; {HIT}',
    f'%t = type; %v = attribute : %t; %op = operation "toy.any" {{"v" = %v}}; {HIT}',
    ir="""%0 = "toy.op"() {v = 1 : i32} : () -> i32
    %1 = "toy.op"() {v = 1 : i8} : () -> i32
    %2 = "toy.op"() {v = [1]} : () -> i32
    %3 = "toy.op"() {v = dense<1.0> : tensor<2xf32>} : () -> tensor<2xf32>
    "toy.int"() {v = 1 : i32} : () -> ()
    "toy.int"() {v = 1.0 : f32} : () -> ()
    "toy.any"() {v = [1]} : () -> ()""",
)
case(
    "nested_and_second_result",
    """%x = operand; %t = type; %u = type
    %d = operation "toy.divmod"(%x : !v) -> (%t, %u : !t, !t); %r = result 1 of %d; %q = result 0 of %d
    %op = operation "toy.op"(%r : !v) -> (%u : !t)
    rewrite %op {; replace %op with (%q : !v); }""",
    ir=f"""%d:2 = "toy.divmod"(%a) : (i32) -> (i32, i32)
    %0 = "toy.op"(%d#1) : (i32) -> i32
    %1 = "toy.op"(%d#0) : (i32) -> i32
    %2 = "toy.op"(%a) : (i32) -> i32
    {USE}""",
)
case(
    "two_results_of_one_op",
    """%ts = types; %d = operation "toy.pair" -> (%ts : !ts)
    %p = result 0 of %d; %q = result 1 of %d; %third = result 2 of %d
    %op = operation "toy.op"(%q, %p, %q : !v, !v, !v)
    rewrite %op {; %new = operation "toy.hit"(%p, %q, %third : !v, !v, !v); erase %op; }""",
    ir="""%d:3 = "toy.pair"() : () -> (i32, i32, f32)
    %e:2 = "toy.pair"() : () -> (i32, i32)
    "toy.op"(%d#1, %d#0, %d#1) : (i32, i32, i32) -> ()
    "toy.op"(%d#1, %e#0, %d#1) : (i32, i32, i32) -> ()
    "toy.op"(%e#1, %e#0, %e#1) : (i32, i32, i32) -> ()""",
)
case(
    "trailing_ranges",
    """%x = operand; %rest = operands; %t = type : i32; %ts = types
    %op = operation "toy.op"(%x, %rest : !v, !vs) -> (%t, %ts : !t, !ts)
    rewrite %op {
    %none = range : !vs; %all = range %rest, %x : !vs, !v; %types = range %t, %ts : !t, !ts
    %new = operation "toy.hit"(%all, %none, %x : !vs, !vs, !v) -> (%types : !ts)
    replace %op with %new; }""",
    ir=f"""%0 = "toy.op"(%a) : (i32) -> i32
    %1, %g = "toy.op"(%a, %b, %f) : (i32, i32, f32) -> (i32, f32)
    %2 = "toy.op"() : () -> i32
    %3 = "toy.op"(%a) : (i32) -> f32
    "toy.op"(%g) : (f32) -> ()
    {USE}""",
)
case(
    "typed_ranges",
    f"""%ts = types; %xs = operands : %ts
    %op = operation "toy.same"(%xs : !vs) -> (%ts : !ts); {HIT}""",
    f"""%ts = types : [i32, f32]; %xs = operands : %ts
    %op = operation "toy.listed"(%xs : !vs); {HIT}""",
    f'%ts = types : []; %op = operation "toy.none" -> (%ts : !ts); {HIT}',
    ir="""%0:2 = "toy.same"(%a, %f) : (i32, f32) -> (i32, f32)
    "toy.same"() : () -> ()
    "toy.listed"(%a, %f) : (i32, f32) -> ()
    "toy.listed"(%a) : (i32) -> ()
    "toy.none"() : () -> ()
    %2 = "toy.none"() : () -> i32""",
)
RESULT_USERS = """%d:3 = "toy.d"() : () -> (i32, i32, i32)
    "toy.op"(%d#0, %d#1, %d#2) : (i32, i32, i32) -> ()
    "toy.op"(%d#1, %d#2) : (i32, i32) -> ()
    "toy.op"(%d#0, %d#1) : (i32, i32) -> ()
    "toy.op"(%d#2) : (i32) -> ()
    "toy.op"(%d#1) : (i32) -> ()
    "toy.op"() : () -> ()"""
for _name, _results, _type in [
    ("all_results", "results of %d", "!vs"),
    ("results_from_an_index", "results 1 of %d -> !vs", "!vs"),
]:
    case(
        _name,
        f"""%ts = types; %d = operation "toy.d" -> (%ts : !ts); %r = {_results}
        %op = operation "toy.op"(%r : {_type})
        rewrite %op {{; %new = operation "toy.hit"(%r : {_type}); erase %op; }}""",
        ir=RESULT_USERS,
    )
case(
    "result_group_of_one",
    *(
        f"""%ts = types; %d = operation "toy.d" -> (%ts : !ts); %r = results {index} of %d -> !v
        %op = operation "toy.op"(%r : !v); {HIT}"""
        for index in (1, 2)
    ),
    ir=RESULT_USERS,
)
case(
    "range_before_a_value",
    """%xs = operands; %y = operand; %op = operation "toy.op"(%xs, %y : !vs, !v)
    rewrite %op {; %new = operation "toy.hit"(%y, %xs : !v, !vs); erase %op; }""",
    ir=""""toy.op"(%a) : (i32) -> ()
    "toy.op"(%a, %b) : (i32, i32) -> ()
    "toy.op"(%a, %b, %c) : (i32, i32, i32) -> ()""",
)
MATMUL = """%0 = linalg.matmul ins(%m, %m : tensor<4x4xf32>, tensor<4x4xf32>) outs(%n : tensor<4x4xf32>) -> tensor<4x4xf32>
    "toy.use"(%0) : (tensor<4x4xf32>) -> ()"""
case(
    "operand_segments",
    """%ins = operands; %outs = operands; %t = type
    %op = operation "linalg.matmul"(%ins, %outs : !vs, !vs) -> (%t : !t)
    rewrite %op {; %new = operation "toy.hit"(%outs, %ins : !vs, !vs); replace %op with %new; }""",
    ir=MATMUL,
)
case(
    "trailing_range_is_a_segment",
    """%x = operand; %rest = operands; %t = type
    %op = operation "linalg.matmul"(%x, %rest : !v, !vs) -> (%t : !t)
    rewrite %op {; %new = operation "toy.hit"(%rest : !vs); replace %op with %new; }""",
    ir=MATMUL,
)
case(
    "unnamed_ops",
    """%ts = types; %xs = operands; %d = operation(%xs : !vs) -> (%ts : !ts); %r = result 0 of %d
    %mark = attribute; %op = operation(%r : !v) {"mark" = %mark}
    rewrite %op {; %new = operation "toy.hit"(%xs : !vs); erase %op; }""",
    ir="""%0 = "toy.d"(%a, %b) : (i32, i32) -> i32
    "toy.p"(%0) {mark} : (i32) -> ()
    "toy.q"(%0) {mark = 1} : (i32) -> ()
    "toy.q"(%a) {mark} : (i32) -> ()
    "toy.q"(%0) : (i32) -> ()""",
)
case(
    "benefit",
    (1, '%op = operation "toy.op"; rewrite %op {; %n = operation "toy.low"; erase %op; }'),
    (7, f'%m = attribute; %op = operation "toy.op" {{"mark" = %m}}; {HIT}'),
    ir='"toy.op"() : () -> ()\n"toy.op"() {mark} : () -> ()',
)
case(
    "chain_of_new_ops_and_no_named_root",
    """%x = operand; %y = operand; %t = type
    %op = operation "toy.sub"(%x, %y : !v, !v) -> (%t : !t)
    rewrite {
    %p = operation "toy.neg"(%y : !v) -> (%t : !t); %p0 = result 0 of %p
    %q = operation "toy.pair"(%x : !v) -> (%t, %t : !t, !t); %q1 = result 1 of %q; %qs = results of %q
    %s = operation "toy.add"(%q1, %p0, %qs : !v, !v, !vs); replace %op with %s; }""",
    ir=f"""%0 = "toy.sub"(%a, %b) : (i32, i32) -> i32
    %1 = "toy.sub"(%0, %0) : (i32, i32) -> i32
    %2 = "toy.sub"(%1) : (i32) -> i32
    {USE}""",
)
case(
    "replacement_that_is_used_again",
    """%x = operand; %t = type; %op = operation "toy.op"(%x : !v) -> (%t : !t)
    rewrite %op {
    %new = operation "toy.hit"(%x : !v); %r = result 0 of %new; %log = operation "toy.log"(%r, %r : !v, !v)
    replace %op with %new; }""",
    """%x = operand; %t = type; %op = operation "toy.double"(%x : !v) -> (%t : !t)
    rewrite %op {
    %p = operation "toy.p"(%x : !v) -> (%t : !t); %q = operation "toy.q"(%x : !v) -> (%t : !t)
    %p0 = result 0 of %p; %q0 = result 0 of %q; %new = operation "toy.add"(%q0, %p0 : !v, !v) -> (%t : !t)
    %r = result 0 of %new; replace %op with (%r : !v); }""",
    ir=f"""%0 = "toy.op"(%a) : (i32) -> i32
    %1 = "toy.double"(%0) : (i32) -> i32
    %2 = "toy.op"(%1) : (i32) -> i32
    {USE}""",
)
case(
    "open_result_type",
    """%t = type; %op = operation "toy.op" -> (%t : !t)
    rewrite %op {; %open = type; %new = operation "toy.hit" -> (%open : !t); replace %op with %new; }""",
    ir='%0 = "toy.op"() : () -> f16\n"toy.use"(%0) : (f16) -> ()',
)
case(
    "inferred_result_type",
    """%x = operand; %y = operand; %op = operation "toy.op"(%x, %y : !v, !v)
    rewrite %op {
    %sum = operation "arith.addi"(%x, %y : !v, !v); %r = result 0 of %sum
    %new = operation "toy.hit"(%r : !v); erase %op; }""",
    ir='"toy.op"(%a, %b) : (i32, i32) -> ()',
)
case(
    "erase_a_producer",
    """%t = type; %d = operation "toy.d" -> (%t : !t); %r = result 0 of %d
    %op = operation "toy.op"(%r : !v)
    rewrite %op {; erase %op; erase %d; }""",
    ir='%0 = "toy.d"() : () -> i32\n"toy.op"(%0) : (i32) -> ()\n%1 = "toy.d"() : () -> i32',
)
for _name, _root in ("two_roots", "%div"), ("two_roots_neither_named", ""):
    case(
        _name,
        f"""%x = operand; %y = operand; %t = type
        %div = operation "toy.div"(%x, %y : !v, !v) -> (%t : !t)
        %mod = operation "toy.mod"(%x, %y : !v, !v) -> (%t : !t)
        rewrite {_root} {{
        %both = operation "toy.divmod"(%x, %y : !v, !v) -> (%t, %t : !t, !t)
        %q = result 0 of %both; %r = result 1 of %both
        replace %div with (%q : !v); replace %mod with (%r : !v); }}""",
        ir=f"""%0 = "toy.div"(%a, %b) : (i32, i32) -> i32
        %1 = "toy.mod"(%a, %c) : (i32, i32) -> i32
        %2 = "toy.mod"(%a, %b) : (i32, i32) -> i32
        {USE}""",
    )
case(
    "root_with_users_two_deep",
    """%t = type; %op = operation "toy.op" -> (%t : !t); %r = result 0 of %op
    %other = operation "toy.other" -> (%t : !t); %o = result 0 of %other
    %mid = operation "toy.mid"(%o, %r : !v, !v) -> (%t : !t); %m = result 0 of %mid
    %top = operation "toy.top"(%m : !v)
    rewrite %op {; %new = operation "toy.hit" -> (%t : !t); replace %op with %new; erase %top; }""",
    ir="""%o = "toy.other"() : () -> i32
    %0 = "toy.op"() : () -> i32
    %1 = "toy.mid"(%o, %0) {first} : (i32, i32) -> i32
    %2 = "toy.mid"(%o, %0) : (i32, i32) -> i32
    "toy.top"(%2) : (i32) -> ()
    %3 = "toy.op"() : () -> i32
    %4 = "toy.mid"(%3, %o) : (i32, i32) -> i32
    "toy.top"(%4) : (i32) -> ()""",
)
case(
    "roots_that_share_a_range",
    """%xs = operands; %op = operation "toy.op"(%xs : !vs); %twin = operation "toy.twin"(%xs : !vs)
    rewrite %op {; erase %twin; erase %op; }""",
    ir=""""toy.op"(%a, %b) : (i32, i32) -> ()
    "toy.twin"(%a, %c) : (i32, i32) -> ()
    "toy.twin"(%a, %b) : (i32, i32) -> ()
    "toy.op"(%b) : (i32) -> ()""",
)
MARKED = '%m = attribute; %op = operation {"mark" = %m}'
TEST_OPS = """"test.op"() {mark} : () -> ()
    "test.success_op"() {mark} : () -> ()
    "toy.op"() {mark} : () -> ()"""
case(
    "native_constraints",
    f"""{MARKED}; apply_native_constraint "single_entity_constraint"(%op : !o)
    apply_native_constraint "multi_entity_constraint"(%op, %op : !o, !o); {HIT}""",
    ir=TEST_OPS,
)
case(
    "negated_constraint",
    f"""{MARKED}
    apply_native_constraint "single_entity_constraint"(%op : !o) {{isNegated = true}}; {HIT}""",
    ir=TEST_OPS,
)
case(
    "constraint_on_ranges",
    f"""%xs = operands; %ts = types; %op = operation "toy.op"(%xs : !vs) -> (%ts : !ts)
    apply_native_constraint "multi_entity_var_constraint"(%xs, %ts : !vs, !ts); {HIT}""",
    ir="""%0:2 = "toy.op"(%a, %b) : (i32, i32) -> (i32, i32)
    %1 = "toy.op"(%a, %b) : (i32, i32) -> i32""",
)
case(
    "constraints_with_results",
    f"""{MARKED}; %two = attribute = 2 : i32
    %s = apply_native_constraint "op_constr_return_attr"(%op : !o) : !a
    %t = apply_native_constraint "op_constr_return_type"(%op : !o) : !t
    %ts = apply_native_constraint "op_constr_return_type_range"(%op, %two : !o, !a) : !ts
    rewrite %op {{; %new = operation "toy.hit" {{"s" = %s}} -> (%t, %ts : !t, !ts); erase %op; }}""",
    ir=TEST_OPS,
)
case(
    "result_of_a_constraint_in_the_match",
    f"""%ts = types; %d = operation "test.success_op" -> (%ts : !ts); %r = result 0 of %d
    %t = apply_native_constraint "op_constr_return_type"(%d : !o) : !t
    %op = operation "toy.op"(%r : !v) -> (%t : !t); {HIT}""",
    ir="""%0 = "test.success_op"() : () -> i32
    %1 = "toy.op"(%0) : (i32) -> f32
    %2 = "toy.op"(%0) : (i32) -> i32""",
)
case(
    "native_rewrites",
    """%op = operation "toy.op"
    rewrite %op {
    %made = apply_native_rewrite "creator"(%op : !o) : !o
    %t = apply_native_rewrite "type_creator" : !t; %s = apply_native_rewrite "str_creator" : !a
    %new = operation "toy.hit" {"s" = %s} -> (%t : !t); erase %op; }""",
    ir='"toy.op"() : () -> ()',
)
case(
    "native_rewrite_with_two_results",
    """%xs = operands; %op = operation "toy.op"(%xs : !vs)
    rewrite %op {
    %r:2 = apply_native_rewrite "var_creator"(%op : !o) : !vs, !ts
    %new = operation "toy.hit"(%r#0 : !vs) -> (%r#1 : !ts); erase %op; }""",
    ir='"toy.op"(%a, %f) : (i32, f32) -> ()',
)
case(
    "external_rewrite",
    '%x = operand; %op = operation "toy.op"(%x : !v); rewrite %op with "rewriter"(%x : !v)',
    ir='"toy.op"(%a) : (i32) -> ()',
)
case(
    "awkward_names",
    """%where = operand; %f32 = type; %a-b.c = attribute; %fp16 = operand : %f32; %size = type
    %root = operation "toy.const"(%where, %fp16 : !v, !v) {"default" = %a-b.c} -> (%size : !t)
    %_ = result 0 of %root; %tensor = operation "toy.a-b"(%_, %where : !v, !v)
    rewrite %tensor {
    %let = operation "toy.0"(%fp16, %_ : !v, !v) {"if" = %a-b.c} -> (%f32, %size : !t, !t)
    erase %tensor; }""",
    ir="""%0 = "toy.const"(%a, %f) {default = 1} : (i32, f32) -> i8
    "toy.a-b"(%0, %a) : (i8, i32) -> ()
    "toy.a-b"(%0, %b) : (i8, i32) -> ()""",
)
