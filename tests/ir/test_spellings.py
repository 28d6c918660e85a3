"""Text that MLIR's parser takes and its printer does not write. MLIR judges each input."""

import pytest

import pdlpy
from tests.support import rewrite, run

pytestmark = pytest.mark.llvm
DROP_ZERO = """pattern drop_zero priority 1 {
  sum = arith.addi(x, arith.constant() {value = 0})
  replace sum with x
}"""
MARK = "pattern mark priority 1 { op = toy.use(...)  annotate op { marked = 1 } }"


def printed(text):
    return run("mlir-opt-22", "--allow-unregistered-dialect", "--mlir-print-op-generic", text=text)


def function(lines):
    return f"""func.func @f(%x: i32) {{
  %zero = arith.constant 0 : i32
  %sum = arith.addi %x, %zero : i32
  {lines}
  return
}}
"""


TEXTS = [
    "#toy.note<%sum>",
    "#toy<%sum>",
    "#toy.note<%nowhere, [%sum #1]>",
    "[#toy.note<a<%sum> -> %sum>]",
    "!toy.type<%sum>",
    "tensor<2xi32, #toy.note<%sum>>",
    "#toy.note<http://example/%sum>",
    "[#toy.note<%sum =>]",
    '#toy.note<">" %sum>',
    "#toy.note<{\n  %sum = toy.op\n}>",
]


@pytest.mark.parametrize("note", TEXTS)
def test_a_dialects_attribute_is_text(note):
    use = '"toy.use"(%s) {{a = {}, {}z = {}}} : (i32) -> ()'
    before = function(use.format(note, "", note).replace("(%s)", "(%sum)"))
    printed(before)
    after, _ = rewrite(DROP_ZERO + MARK, before)
    assert use.format(note, "marked = 1, ", note).replace("(%s)", "(%x)") in after
    assert "arith.addi" not in after


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("#toy.note<%sum>", "#toy.note<%zero>"),
        ("#toy.note<http://one>", "#toy.note<http://two>"),
        ("#toy.note<a<=b>c>", "#toy.note<a<=b>d>"),
    ],
)
def test_attributes_that_differ_only_in_such_text_are_different(first, second):
    text = function("\n".join(f'"toy.use"() {{a = {note}}} : () -> ()' for note in (first, second)))
    printed(text)
    notes = [op.attributes["a"] for op in pdlpy.parse_ir(text).walk() if op.name == "toy.use"]
    assert [str(note) for note in notes] == [first, second]
    assert notes[0] != notes[1]


def test_a_name_in_a_type_or_an_alias_defines_and_uses_nothing():
    text = """#note = #toy.note<%nowhere // x>
    func.func @f(%x: !toy.type<%y: i1>, %y: i32) {
      cf.br ^next(%x, %y : !toy.type<%y: i1>, i32)
    ^next(%a: !toy.type<%y: i1>, %b: i32):
      return
    }"""
    printed(text)
    blocks = next(pdlpy.parse_ir(text).walk()).regions[0].blocks
    arguments = [[(value.name, str(value.type)) for value in block.arguments] for block in blocks]
    assert arguments == [
        [("%x", "!toy.type<%y: i1>"), ("%y", "i32")],
        [("%a", "!toy.type<%y: i1>"), ("%b", "i32")],
    ]


@pytest.mark.parametrize("second", ["%r #1", "%r\t#1", "%r#01", "%r\n #1", "%r // which\n #1"])
@pytest.mark.parametrize(
    "add", ["arith.addi {}, %zero : i32", '"arith.addi"({}, %zero) : (i32, i32) -> i32']
)
def test_a_results_number_may_stand_apart(second, add):
    text = f"""func.func @f(%x: i32) -> (i32, i32, i32) {{
      %zero = arith.constant 0 : i32
      %r:2 = "toy.pair"(%x) : (i32) -> (i32, i32)
      %first = {add.format("%r" + second[2:].replace("#01", "#00").replace("#1", ""))}
      %second = {add.format(second)}
      return %first, %second, {second} : i32, i32, i32
    }}"""
    by_mlir = run("mlir-opt-22", "--allow-unregistered-dialect", "--canonicalize", text=text)
    assert printed(rewrite(DROP_ZERO, text)[0]) == printed(by_mlir)
    unpair = "pattern p priority 1 { pair = toy.pair(x)  replace pair with [x, x] }"
    after, _ = rewrite(unpair, text)
    assert "return %first, %second, %x : i32" in after
    assert "toy.pair" not in printed(after)


@pytest.mark.parametrize(
    "invoke",
    [
        "@work() to ^done unwind ^failed : () -> i32",
        "@work() to ^done unwind ^failed:() -> i32",
        "@work() to ^done unwind\n ^failed : () -> i32",
        "@work() to\n ^done unwind ^failed :\n () -> i32",
        "%callee() to ^done unwind ^failed : !llvm.ptr, () -> i32",
        "%callee() to ^done unwind ^with(%callee : !llvm.ptr) : !llvm.ptr, () -> i32",
        "%callee() to ^done unwind\n ^with(%callee : !llvm.ptr)\n : !llvm.ptr, () -> i32",
    ],
)
def test_a_successor_may_stand_before_the_ops_type(invoke):
    landing = "llvm.landingpad cleanup : i64"
    text = f"""llvm.func @work() -> i32
    llvm.func @f(%callee: !llvm.ptr) -> i32 attributes {{personality = @work}} {{
      %value = llvm.invoke {invoke}
    ^done: llvm.return %value : i32 ^failed: %a = {landing}
      llvm.resume %a : i64
    ^with(%passed: !llvm.ptr): %b = {landing}
      llvm.resume %b : i64
    }}"""
    printed(text)
    body = list(pdlpy.parse_ir(text).walk())[1].regions[0]
    assert [(block.label, len(block.ops)) for block in body.blocks] == [
        (None, 1),
        ("^done", 1),
        ("^failed", 2),
        ("^with", 2),
    ]


def test_a_label_is_told_from_a_successor_by_what_follows_its_colon():
    text = """func.func @f(%g: (i1) -> i1, %i: index) {
      cf.br
      ^a(%g : (i1) -> i1) ^a(%h: (i1) -> i1): cf.br ^b ^b: index.add %i, %i
      toy.jump ^b : index
    }"""
    blocks = next(pdlpy.parse_ir(text).walk()).regions[0].blocks
    assert [[op.name for op in block.ops] for block in blocks] == [
        ["cf.br"],
        ["cf.br"],
        ["index.add", "toy.jump"],
    ]
