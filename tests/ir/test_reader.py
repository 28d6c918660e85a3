from pathlib import Path

import networkx
import pytest

import pdlpy
from tests.support import run

STRUCTURE = (Path(__file__).parent.parent / "fuzzing" / "seeds" / "structure.mlir").read_text()


def names(text):
    return [op.name for op in pdlpy.parse_ir(text).walk()]


def only(module, name):
    (op,) = (op for op in module.walk() if op.name == name)
    return op


def operand_names(op):
    return [value.name for value in op.operands]


CUSTOM_FORMS = """
#layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer>]>
util.func private @external(%arg0: tensor<?xf32>) -> %arg0
util.func public @f(%arg0: tensor<?xf32>, %n: index, %r: !stream.resource<*>) -> tensor<?xf32>
    attributes {util.note} {
  %c0 = arith.constant 0 : index
  %0 = flow.dispatch.workgroups[%n](%arg0, %n)
      : (tensor<?xf32>{%n}, index) -> %arg0{%n} =
      (%arg0: !iree_tensor_ext.dispatch.tensor<readwrite:tensor<?xf32>>, %size: index) {
    flow.return
  } count(%x: index) -> (index, index, index) {
    flow.return %x, %x, %x : index, index, index
  }
  %1 = scf.forall (%i, %j) in (4, %n) shared_outs(%out = %0) -> tensor<?xf32> {
    %k = arith.addi %i, %j : index
    scf.forall.in_parallel {
    }
  }
  %done = stream.cmd.execute with(%r as %inner: !stream.resource<*>{%n}) {
    stream.cmd.dispatch @e::@d {
      ro %inner[%c0 for %n] : !stream.resource<*>{%n}
    }
  } => !stream.timepoint
  %yes = arith.constant true
  %pick = scf.if %yes -> index { scf.yield %n : index } else { scf.yield %c0 : index }
  cf.cond_br %yes,
    ^bb1(%pick : index), ^bb1(%c0 : index)
^bb1(%chosen: index):
  util.return %1 : tensor<?xf32>
}
"""


def test_unknown_custom_forms_are_split_into_the_right_ops():
    assert names(CUSTOM_FORMS) == [
        *("util.func", "util.func", "arith.constant", "flow.dispatch.workgroups", "flow.return"),
        *(
            "flow.return",
            "scf.forall",
            "arith.addi",
            "scf.forall.in_parallel",
            "stream.cmd.execute",
        ),
        *("stream.cmd.dispatch", "arith.constant", "scf.if", "scf.yield", "scf.yield"),
        *("cf.cond_br", "util.return"),
    ]


def test_names_in_a_header_are_arguments_or_uses():
    module = pdlpy.parse_ir(CUSTOM_FORMS)
    forall, dispatch = only(module, "scf.forall"), only(module, "flow.dispatch.workgroups")
    assert operand_names(forall) == ["%n", "%0"]
    assert [value.name for value in forall.regions[0].blocks[0].arguments] == ["%i", "%j", "%out"]
    outer, inner = dispatch.operands[1], dispatch.regions[0].blocks[0].arguments[0]
    assert outer.name == inner.name == "%arg0"
    assert outer is not inner
    assert str(outer.type) == "tensor<?xf32>"


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags",
    [(), ("--mlir-print-op-generic",), ("--mlir-print-debuginfo", "--mlir-print-local-scope")],
)
def test_each_way_that_iree_prints_a_model_has_the_ops_that_iree_sees(flags):
    from iree.compiler import ir

    from tests.support import EXAMPLE

    target = ["--iree-hal-target-device=hip", "--iree-rocm-target=gfx942"]
    lowered = run("iree-compile", EXAMPLE, *target, "--compile-to=executable-sources")
    text = run("iree-opt", *flags, text=lowered)
    seen = []
    with ir.Context():
        module = ir.Module.parse(text)
        module.operation.walk(
            lambda op: seen.append(op.name) or ir.WalkResult.ADVANCE, ir.WalkOrder.PRE_ORDER
        )
    # Custom forms leave out terminators and the bodies of named linalg ops.
    written = (
        "util.",
        "func.",
        "stream.",
        "tensor.",
        "linalg.fill",
        "linalg.matmul",
        "iree_tensor_ext.",
        "hal.interface",
    )

    def kept(all_names):
        return [name for name in all_names if name.startswith(written) and name != "stream.yield"]

    assert kept(names(text)) == kept(seen)
    assert len(kept(seen)) > 50


def test_values_can_be_used_before_their_definition():
    module = pdlpy.parse_ir(STRUCTURE)
    late = only(module, "func.return").operands[0]
    assert (late.name, late.definition.name) == ("%late", "arith.addi")


def test_results_are_named_singly_or_as_a_group():
    module = pdlpy.parse_ir(STRUCTURE)
    assume, divmod_ = only(module, "util.assume.int"), only(module, "toy.divmod")
    assert only(module, "affine.apply").operands == (assume.results[1],)
    assert only(module, "toy.sub").operands[1] is divmod_.results[1]
    assert [
        str(v.type) for v in only(pdlpy.parse_ir('"a.b"() : () -> (i1, f32)'), "a.b").results
    ] == ["i1", "f32"]


def test_the_graph_has_an_edge_for_each_use_keyed_by_operand_index():
    module = pdlpy.parse_ir("func.func @f(%x: i32) {\n%0 = arith.muli %x, %x : i32\nreturn\n}")
    function, product, _ = module.walk()
    argument = function.regions[0].blocks[0].arguments[0]
    assert type(module.graph) is networkx.MultiDiGraph
    assert list(module.graph.edges(keys=True)) == [(argument, product, 0), (argument, product, 1)]
    assert argument.uses == [(product, 0), (product, 1)]


def test_properties_attributes_and_aliases_are_one_lookup():
    module = pdlpy.parse_ir(
        '"a.b"() <{p = #late}> {q = !t} : () -> ()\n#late = [#other]\n#other = 1 : i8\n!t = f32'
    )
    attributes = only(module, "a.b").attributes
    assert {key: str(value) for key, value in attributes.items()} == {"p": "[1 : i8]", "q": "f32"}


def test_several_ops_can_share_a_line():
    text = 'func.func @f(%a: i32) -> i32 { %0 = arith.addi %a, %a : i32 %1 = "t.x"(%0) : (i32) -> i32 "t.y"() : () -> () return %1 : i32 }'
    assert names(text) == ["func.func", "arith.addi", "t.x", "t.y", "func.return"]


def test_an_ops_own_syntax_can_name_another_op_share_arguments_or_have_an_empty_body():
    text = """%0 = t.c
    %1 = stablehlo.reduce(%0 init: %0) applies stablehlo.add across dimensions = [0] : (i1, i1) -> i1
    %2 = stablehlo.while(%i = %0) : i1
      cond { stablehlo.return %i : i1 } do { stablehlo.return %i : i1 }
    scf.for %j = %0 to %1 step %2 {}"""
    assert names(text) == [
        "t.c",
        "stablehlo.reduce",
        "stablehlo.while",
        *["stablehlo.return"] * 2,
        "scf.for",
    ]


def test_a_generic_ops_dictionary_is_never_a_region():
    (op,) = pdlpy.parse_ir('"t.a"() ({}) {vm.yield} : () -> ()').walk()
    assert (len(op.regions), list(op.attributes)) == (1, ["vm.yield"])


def test_aliases_and_declarations_can_share_a_line():
    text = "!t = i32 #a = 1 : i8 func.func private @a() func.func private @b(!t)"
    assert names(text) == ["func.func", "func.func"]


def test_strings_and_comments_hide_what_is_in_them():
    text = '"a.b"() {s = "} %x // \\" {"} : () -> () // } %y\n"a.c"() : () -> ()\n'
    assert names(text) == ["a.b", "a.c"]


def test_lines_that_differ_only_in_digits_keep_their_own_names():
    module = pdlpy.parse_ir("%1 = t.a\n%2 = t.a\nt.use1 %1 : i8\nt.use2 %2 : i16\n")
    assert [(op.name, operand_names(op)) for op in module.walk()][2:] == [
        ("t.use1", ["%1"]),
        ("t.use2", ["%2"]),
    ]


def test_an_opaque_op_has_unknown_attributes():
    op = only(pdlpy.parse_ir("%0 = toy.magic {a = 1} : i32"), "toy.magic")
    assert op.opaque
    assert op.attributes is None


@pytest.mark.parametrize("mark", ["// -----", "// -----// IR Dump After CSE (cse) //----- //"])
def test_each_part_of_a_split_file_has_its_own_names_and_aliases(mark):
    part = '#a = {}\n%0 = "t.c"() {{v = #a}} : () -> i32\n'
    module = pdlpy.parse_ir(f"{mark}\n{part.format(1)}\n{mark}\n{part.format(2)}")
    assert [op.attributes["v"].value for op in module.walk()] == [1, 2]
    with pytest.raises(pdlpy.PdlError, match="%0 is not defined"):
        pdlpy.parse_ir(f'{part.format(1)}{mark}\n"t.use"(%0) : (i32) -> ()')


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ("func.func @f() {\n  return\n", "1:16", "'{' is never closed"),
        ("%0 = t.a : tensor<4x", "1:18", "'<' is never closed"),
        ('t.a "abc\nt.b "x"', "1:5", "string is never closed"),
        ("%0 = t.a\nt.b %0,", "2:8", "t.b is incomplete"),
        ('%0 = "t.a"() : ()', "1:18", "t.a is incomplete"),
        ("%0 = t.a :\n%1 = t.b\nt.c %1", "1:11", "expected a type at the end of this t.a"),
        ('%0 = t.a : () ->\n%1 = "t.b"() : () -> i1', "1:17", "expected a type"),
        ("t.a (]", "1:6", "expected ')'"),
        ("t.a\n}", "2:1", "closes nothing"),
        ("func.func @f() {\n  t.use %nope : i32\n}", "2:9", "%nope is not defined"),
        (
            "flow.dispatch.workgroups(%no) : (i1) -> () = (%a: i1) { flow.return }",
            "1:26",
            "%no is not defined",
        ),
        ("%0:2 = t.a\nt.b %0#2", "2:5", "%0#2 is not defined"),
        ("%0 = t.a\nfunc.func @f() {\n  t.b %0\n}", "3:7", "%0 is not defined"),
        ("t.a {\n  %0 = t.b\n}\nt.c %0", "4:5", "%0 is not defined"),
        ("%0 = t.a\n%0 = t.b", "2:1", "%0 is defined twice"),
        ("#a = [#b]\n#b = [#a]", "1:1", "is defined by itself"),
        ("#a = 1\n#a = 2", "2:1", "#a is defined twice"),
        ("#a =", "1:5", "#a is incomplete"),
        ("pattern p priority 1 {}", "1:1", "expected an MLIR op"),
        (b"ML\xefR\x01", "1:1", "bytecode"),
        ("t.a".encode("utf-16"), "1:1", "UTF-16"),
    ],
)
def test_bad_input_is_reported_at_its_place(text, place, message):
    with pytest.raises(pdlpy.PdlError) as raised:
        pdlpy.parse_ir(text, name="m.ir")
    assert str(raised.value).startswith(f"m.ir:{place}: error:")
    assert message in raised.value.message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('"t.a"() {v = #nowhere} : () -> ()', "the alias #nowhere is not defined"),
        ('"t.a"() {v = } : () -> ()', "expected an attribute"),
        ('%0 = "t.a"() : () -> (i1, i1)', "one type for each"),
    ],
)
def test_a_fault_inside_an_op_is_reported_when_the_op_is_asked_about(text, message):
    (op,) = pdlpy.parse_ir(text).walk()
    with pytest.raises(pdlpy.PdlError, match=message):
        _ = op.attributes
