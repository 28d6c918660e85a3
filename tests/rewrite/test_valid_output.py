"""A rewrite leaves IR that MLIR accepts and that means the same, or is refused with the reason."""

import re

import pytest

import pdlpy
from tests.rewrite.judged import applied, function, names, refusal, verified
from tests.support import rewrite, run

pytestmark = pytest.mark.llvm


@pytest.mark.slow
@pytest.mark.parametrize("tool", ["mlir-opt-22", "iree-opt"])
@pytest.mark.parametrize(
    ("line", "entry"),
    [
        (
            "%r = linalg.map { math.exp } ins(%t : tensor<2x2xf32>) outs(%t : tensor<2x2xf32>)",
            "tile = 2",
        ),
        ("%r = memref.alloca() : memref<2xf32>", "alignment = 16"),
        ("%r = memref.load %m[%i] : memref<4xf32>", "nontemporal = true"),
        ("%r = arith.addi %small, %small : i8", "overflowFlags = `#arith.overflow<nuw>`"),
        ("%r = arith.negf %x fastmath<nnan> : f32", "fastmath = `#arith.fastmath<fast>`"),
    ],
)
def test_an_annotation_lands_on_the_op_for_each_tool(line, entry, tool):
    name, key = line.split()[2].removesuffix("()"), entry.split()[0]
    output = applied(f"o = {name}(...) annotate o {{ {entry} }}", function(line))
    before, after = (
        next(op for op in pdlpy.parse_ir(printed).walk() if op.name == name).attributes
        for text in (function(line), output)
        for printed in [verified(text, "--mlir-print-op-generic", tool=tool)]
    )
    assert [one for one in after if after[one] != before.get(one)] == [key]


def test_no_dictionary_is_added_where_the_op_would_read_it_as_something_else():
    text = 'pdl.pattern : benefit(1) {\n%op = operation "t.a"\nrewrite %op with "r"\n}'
    changed, _ = rewrite("pattern p priority 1 { o = pdl.operation() annotate o { seen } }", text)
    assert '"pdl.operation"()' in changed and "seen" in run("iree-opt", text=changed)


LOOP = """scf.while : () -> () {
  "scf.condition"(%go) : (i1) -> ()
} do {
  scf.yield
}"""
WIDENED = "%w = arith.extsi %small : i8 to i32\n%r = arith.addi %w, %w : i32"
MATRIX = "tensor.empty() -> `tensor<2x3xf32>`"
NEGATED = '%r = arith.negf %x : f32\n"t.use"(%r) : (f32) -> ()'


@pytest.mark.parametrize(
    ("rule", "body", "reason"),
    [
        ("o = scf.condition(...) erase o", LOOP, "ends its block"),
        ("o = scf.yield() let n = func.return() -> () erase o", LOOP, "cannot end a block"),
        (
            "o = arith.negf(x) let n = scf.yield() -> () replace o with x",
            NEGATED,
            "must end a block",
        ),
        ("o = arith.addi(arith.extsi(a), b) replace o with arith.subi(a, b)", WIDENED, "i8, i32"),
        ("o = arith.addi(a, b) replace o with arith.mulf(a, b)", WIDENED, "needs a float"),
        ("o = arith.negf(x) replace o with arith.extf(x)", NEGATED, "f32"),
        ("o = arith.negf(x) replace o with arith.addf(x)", NEGATED, "1 operand"),
        ("o = func.return() let n = scf.yield() -> () erase o", NEGATED, "cannot end a block"),
        ("o = arith.negf(x) annotate o { fastmath = `#arith.fastmath<quick>` }", NEGATED, "quick"),
        ("o = func.func() annotate o { function_type = `() -> ()` }", NEGATED, "its callers"),
        (
            "o = memref.alloc() annotate o { alignment = 3 }",
            "%r = memref.alloc() : memref<2xf32>",
            "power_of_two",
        ),
        *(
            (f"o = arith.negf(x) let n = {new} annotate o {{ done }}", NEGATED, reason)
            for new, reason in [
                ("tensor.from_elements(x) -> `tensor<2xf32>`", "each element"),
                (
                    f"tensor.collapse_shape({MATRIX}) {{reassociation = [[0, 1]]}} -> `tensor<5xf32>`",
                    "the shape [6]",
                ),
                (
                    f"tosa.transpose({MATRIX}) {{perms = `array<i32: 1, 0>`}} -> `tensor<2x3xf32>`",
                    "the shape [3, 2]",
                ),
            ]
        ),
        ("o = arith.negf(x) replace o with scf.execute_region()", NEGATED, "needs a region"),
        ("o = arith.negf(x) let n = llvm.func() -> () replace o with x", NEGATED, "needs a region"),
        (
            'o = memref.alloc() annotate o { alignment = "wide" }',
            "%r = memref.alloc() : memref<2xf32>",
            "alignment",
        ),
    ],
)
def test_what_would_break_a_definition_is_refused(rule, body, reason):
    assert reason in refusal(rule, function(body))


def test_a_module_takes_only_attributes_with_a_dialect():
    assert "'my.seen'" in refusal("o = builtin.module() annotate o { seen }", "module {\n}")
    assert "my.seen" in applied("o = builtin.module() annotate o { my.seen }", "module {\n}")


def test_a_value_is_not_carried_into_a_region_that_may_be_isolated():
    body = '"t.launch"() ({\n"t.inner"() : () -> ()\n}) {with} : () -> ()'
    body = body.replace('"t.launch"()', '"t.launch"(%x)').replace("{with} : ()", ": (f32)")
    rule = "o = t.inner() let n = t.copy(operand(parent(o), 0)) -> () annotate o { done }"
    assert "may be isolated" in refusal(rule, function(body))


@pytest.mark.parametrize(
    "text",
    [
        'module {\n  "t.only"() : () -> ()\n}\n',
        '"builtin.module"() ({\n  "t.only"() : () -> ()\n}) : () -> ()\n',
    ],
)
def test_a_module_that_loses_its_only_op_keeps_its_block(text):
    assert verified(applied("o = t.only() erase o", text)).split() == ["module", "{", "}"]


@pytest.mark.parametrize(
    "new",
    [
        "linalg.transpose(t, t) {permutation = `array<i64: 1, 0>`}",
        "linalg.matmul(t, t, t)",
        "linalg.add(t, t, t)",
        "linalg.copy(t, t)",
    ],
)
def test_a_new_named_op_has_the_body_that_it_implies(new):
    text = function('%r = "t.op"(%t) : (tensor<2x2xf32>) -> tensor<2x2xf32>')
    assert "linalg.yield" in applied(f"o = t.op(t) replace o with {new}", text)


@pytest.mark.parametrize(
    "location",
    [
        'fused<{pass = "a"}>["a.py":1:2, "b.py":3:4]',
        'fused<"tag">["a.py":1:2]',
        'callsite("f"("a.py":1:2) at "b.py":3:4)',
    ],
)
def test_a_new_op_has_the_location_of_the_root(location):
    text = function(f"%r = arith.negf %x : f32 loc({location})")
    output = applied("o = arith.negf(x) replace o with math.exp(x)", text)
    assert f"-> f32 loc({location})" in output


LOAD, STORE = "%v = memref.load %m[%i] : memref<4xf32>", "memref.store %x, %m[%i] : memref<4xf32>"
USE = '%r = math.exp %v : f32\n"t.use"(%r) : (f32) -> ()'
FUSE = "o = math.exp(memref.load(m, i)) replace o with t.load_exp(m, i)"
VIEW = "%view = memref.cast %m : memref<4xf32> to memref<?xf32>"


@pytest.mark.parametrize(
    "body",
    [
        f"{LOAD}\n{STORE}\n{USE}",
        f"{LOAD}\nscf.if %go {{\n{STORE}\n}}\n{USE}",
        f"{LOAD}\nscf.for %n = %i to %i step %i {{\n{USE}\n{STORE}\n}}",
        f"{VIEW}\n{LOAD}\nmemref.store %x, %view[%i] : memref<?xf32>\n{USE}",
        f"{LOAD}\nlinalg.fill ins(%x : f32) outs(%m : memref<4xf32>)\n{USE}",
    ],
    ids=["store", "in a branch", "later in a loop", "through a view", "fill"],
)
def test_a_read_does_not_move_past_a_write(body):
    assert "would move the read of the memref.load" in refusal(FUSE, function(body))


@pytest.mark.parametrize(
    "body",
    [
        f"{STORE}\n{LOAD}\n{USE}\n{STORE}",
        f"%own = memref.alloc() : memref<4xf32>\n{LOAD}\n{STORE.replace('%m', '%own')}\n{USE}",
    ],
    ids=["before and after", "another buffer"],
)
def test_a_read_moves_where_no_write_is_in_the_way(body):
    assert "t.load_exp" in applied(FUSE, function(body))


FORWARD = 's = memref.store(v, m, i) l = memref.load(m, i) where has(s, "k") replace l with v'
MARKED = STORE.replace("] :", "] {k} :")


@pytest.mark.parametrize(
    ("rule", "body"),
    [
        (FORWARD, f"{MARKED}\n{STORE}\n{LOAD}\n{USE}"),
        (FORWARD, f"{LOAD}\n{MARKED}\n{USE}"),
        (FORWARD, f"scf.if %go {{\n{MARKED}\n}}\n{LOAD}\n{USE}"),
        (
            "c = memref.copy(a, b) l = memref.load(b, i) replace l with t.load(a, i)",
            f"%own = memref.alloc() : memref<4xf32>\nmemref.copy %m, %own : memref<4xf32> to memref<4xf32>\n{STORE}\n{LOAD.replace('%m', '%own')}\n{USE}",
        ),
    ],
    ids=["overwritten", "stored later", "stored at times", "through a copy"],
)
def test_a_read_does_not_get_what_memory_holds_at_another_time(rule, body):
    assert re.search("would move the (read|write) of the memref", refusal(rule, function(body)))


def test_a_stored_value_is_forwarded_to_a_load_that_must_see_it():
    assert "memref.load" not in applied(FORWARD, function(f"{STORE}\n{MARKED}\n{LOAD}\n{USE}"))


@pytest.mark.parametrize("order", [("min", "max"), ("max", "min")])
def test_two_siblings_fuse_whichever_comes_first(order):
    rule = """low = t.min(x) high = t.max(x) let both = t.extremes(x) -> (f32, f32)
        replace low with both.0 replace high with both.1"""
    body = "\n".join(
        f'%{one} = "t.{one}"(%x) : (f32) -> f32\n"t.use"(%{one}) : (f32) -> ()' for one in order
    )
    assert names(applied(rule, function(body))) == ["t.extremes", "t.use", "t.use"]


def test_an_op_that_its_replacement_uses_stays_as_it_was():
    line = '%r = math.exp %x {note = "kept"} : f32'
    text = function(f'{line}\n"t.use"(%r) : (f32) -> ()')
    output = applied("o = math.exp(x) replace o with t.watch(o)", text)
    assert line in output and names(output) == ["math.exp", "t.watch", "t.use"]
    assert '"t.watch"(%r)' in output and '"t.use"(%r)' not in output


def test_a_list_can_start_empty():
    rule = """o = t.call(given...) let kept = []
        for v in given { set kept = [kept..., arith.negf(v) -> f32] }
        let n = t.negated_call(kept...) -> () erase o"""
    text = function('"t.call"(%x, %x) : (f32, f32) -> ()\n"t.call"() : () -> ()')
    assert names(applied(rule, text)) == [*["arith.negf"] * 2, *["t.negated_call"] * 2]


def test_a_lower_priority_does_not_overwrite_what_a_higher_one_set_from_elsewhere():
    rules = """pattern high priority 2 { o = t.inner() let p = parent(o) annotate p { by = "high" } }
        pattern low priority 1 { o = t.outer() annotate o { by = "low" } }"""
    output, result = rewrite(rules, '"t.outer"() ({\n"t.inner"() : () -> ()\n}) : () -> ()')
    assert 'by = "high"' in output and "higher priority" in result.refused[0].reason


@pytest.mark.parametrize("written", ["15", "-1", "0xF"])
def test_a_narrow_integer_folds_as_mlir_folds_it(written):
    text = f"func.func @f() -> i8 {{\n%a = arith.constant {written} : i4\n%b = arith.extsi %a : i4 to i8\nreturn %b : i8\n}}"
    rule = "o = arith.extsi(arith.constant() {value = v}) replace o with arith.constant() {value = int(v)}"
    assert verified(applied(rule, text)) == verified(text, "--canonicalize")


@pytest.mark.parametrize("value", ["300", "`dense<300> : vector<4xi8>`"])
def test_a_splat_that_does_not_fit_its_type_is_refused(value):
    text = function('%r = "my.op"() : () -> vector<4xi8>')
    rule = f"r = my.op()  replace r with arith.constant() {{value = {value}}}"
    assert "300 does not fit in i8" in refusal(rule, text)
