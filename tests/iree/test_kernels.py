"""Calls of kernels that a library file defines, and of the functions of IREE's plugins."""

import shutil

import pytest

import pdlpy
from tests.iree.models import HOST, TOOLS, fates, saved
from tests.support import REPOSITORY, cli, rewrite, run

LIBRARY = """!any = tensor<?xf32>
func.func @twice(%x: !any) -> !any {
  %y = func.call @add(%x, %x) : (!any, !any) -> !any
  return %y : !any
}
func.func @unused() { return }
func.func private @add(%x: !any, %y: !any) -> !any {
  %z = arith.addf %x, %y : !any
  return %z : !any
}
func.func @four(%x: tensor<4xf32>) -> tensor<4xf32> { return %x : tensor<4xf32> }
"""


def doubling(*sizes):
    return "".join(
        f"func.func @f{n}(%x: tensor<{size}xf32>) -> tensor<{size}xf32> {{\n"
        f"  %y = arith.addf %x, %x : tensor<{size}xf32>\n  return %y : tensor<{size}xf32>\n}}\n"
        for n, size in enumerate(sizes)
    )


def rules(folder, name='"twice"', library=LIBRARY):
    (folder / "kernels.mlir").write_bytes(library.encode())
    rule = f"pattern p priority 1 {{ y = arith.addf(x, x) replace y with call({name}, x) }}"
    return pdlpy.load_patterns(saved(folder, f'include "kernels.mlir" {rule}', "rules.pdl"))


@pytest.mark.parametrize("name", ['"twice"', '"twice${if rank(x) == 1 then "" else "_"}"'])
def test_a_call_brings_in_what_it_needs_once(name, tmp_path):
    output, result = rewrite(rules(tmp_path, name), doubling(4, 8, "?"))
    printed = run("iree-opt", text=output)
    assert len(result.applied) == 3 and printed.count("tensor.cast") == 4
    assert [printed.count(f"private @{one}(") for one in ("twice", "add", "unused")] == [1, 1, 0]
    again, result = rewrite(rules(tmp_path), output + doubling(2).replace("@f0", "@g"))
    assert len(result.applied) == 1 and run("iree-opt", text=again).count("private @twice") == 1


def test_a_library_as_people_save_it(tmp_path):
    library = (
        "\ufeff// Ядра\r\nmodule {\r\n"
        + LIBRARY.replace("!any", "tensor<?xf32>").partition("\n")[2].replace("\n", "\r\n")
        + "}"
    )
    outputs = [rewrite(rules(tmp_path, library=one), doubling(4))[0] for one in (LIBRARY, library)]
    assert outputs[0] == outputs[1]


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("twice", doubling(4) + "func.func private @add()", "not that of the library"),
        ("twice", doubling("2x2"), "has the type"),
        ("four", doubling("?"), "has the type"),
    ],
)
def test_a_call_that_does_not_fit_is_refused(name, text, reason, tmp_path):
    output, result = rewrite(rules(tmp_path, f'"{name}"'), text)
    assert output == text and reason in result.refused[0].reason


def test_an_edit_of_the_library_is_seen_by_the_cache_and_by_diff(tmp_path):
    old, model = rules(tmp_path), saved(tmp_path, doubling(4))
    assert "arith.addf" in cli("apply", tmp_path / "rules.pdl", model).stdout
    new = rules(tmp_path, library=LIBRARY.replace("addf", "mulf"))
    assert "arith.mulf" in cli("apply", tmp_path / "rules.pdl", model).stdout
    assert not pdlpy.diff(old, new).passed and not pdlpy.diff(old, new, [model]).passed


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("func.func private @add()", "defined again"),
        ("%x = arith.constant 1 : i32", "has no name"),
        ('#l = loc("a":1:1)\nfunc.func private @g() loc(#l)', "aliases of locations"),
    ],
)
def test_a_faulty_library(more, message, tmp_path):
    with pytest.raises(pdlpy.PdlError, match=rf"kernels.mlir:\d+:1: error: .*{message}"):
        rules(tmp_path, library=LIBRARY + more)


@pytest.mark.slow
@pytest.mark.c_compiler
def test_the_example_runs_its_kernel_in_c(tmp_path):
    example = shutil.copytree(REPOSITORY / "examples" / "c_kernel", tmp_path / "example")
    flags, binary = [*HOST, f"--iree-hal-executable-object-search-path={tmp_path}"], tmp_path / "o"
    source = (example / "dense.c").read_text()
    for floor, expected in ("0", "[6 0][15 0]"), ("42", "[6 42][15 42]"):
        run(
            "cc",
            "-O2",
            "-fPIC",
            "-ffreestanding",
            "-xc",
            "-c",
            "-",
            "-o",
            tmp_path / "dense.o",
            text=source.replace("sum : 0", f"sum : {floor}"),
        )
        patterns = pdlpy.load_patterns(example / "rules.pdl")
        report = pdlpy.compile(patterns, example / "model.mlir", flags, output=binary, iree=TOOLS)
        inputs = "--input=2x3xf32=1 2 3 4 5 6", "--input=3x2xf32=1 -1 1 -1 1 1"
        assert fates(report) == [("dense", "kept")] and report.rewrites == {"dense": 1}
        assert expected in run("iree-run-module", f"--module={binary}", *inputs)


PLUGIN = """pdl.pattern @scale : benefit(1) {
  %type = pdl.type
  %f32 = pdl.type : f32
  %x = pdl.operand : %type
  %y = pdl.operand : %type
  %product = pdl.operation "arith.mulf"(%x, %y : !pdl.value, !pdl.value) -> (%type : !pdl.type)
  pdl.apply_native_constraint "checkTensorElementType"(%type, %f32 : !pdl.type, !pdl.type)
  pdl.rewrite %product {
    %index = pdl.type : index
    %i32 = pdl.type : i32
    %first = pdl.attribute = 0 : index
    %zero_op = pdl.operation "arith.constant" {"value" = %first} -> (%index : !pdl.type)
    %zero = pdl.result 0 of %zero_op
    %rows_op = pdl.operation "tensor.dim"(%x, %zero : !pdl.value, !pdl.value) -> (%index : !pdl.type)
    %rows = pdl.result 0 of %rows_op
    %count_op = pdl.operation "arith.index_cast"(%rows : !pdl.value) -> (%i32 : !pdl.type)
    %count = pdl.result 0 of %count_op
    %inputs = pdl.range %x, %y : !pdl.value, !pdl.value
    %result = pdl.result 0 of %product
    %results = pdl.range %result : !pdl.value
    %sizes = pdl.range SIZES
    %others = pdl.range %count : !pdl.value
    %name = pdl.attribute = "scale"
    pdl.apply_native_rewrite "rewriteAsFlowDispatch"(%product, %name, %inputs, %results, %sizes, %others
      : !pdl.operation, !pdl.attribute, !pdl.range<value>, !pdl.range<value>, !pdl.range<value>, !pdl.range<value>)
  }
}"""
DYNAMIC, STATIC = (
    PLUGIN.replace("SIZES", one) for one in ("%rows : !pdl.value", ": !pdl.range<value>")
)


def products(type_):
    return f"""func.func @f(%a: {type_}, %b: {type_}) -> {type_} {{
      %0 = arith.mulf %a, %b : {type_}
      %1 = arith.mulf %0, %b : {type_}
      return %1 : {type_}
    }}"""


@pytest.mark.parametrize(
    ("text", "type_", "count"),
    [
        (DYNAMIC, "tensor<?x8xf32>", 2),
        (DYNAMIC, "tensor<?xf32>", 2),
        (STATIC, "tensor<2x3x4xf32>", 2),
        (STATIC, "tensor<4xf16>", 0),
        (STATIC, "vector<4xf32>", 0),
    ],
    ids=lambda value: str(value)[:20],
)
def test_irees_natives_give_what_iree_gives(text, type_, count, tmp_path):
    theirs = (
        f"iree-preprocessing-apply-pdl-patterns{{patterns-file={saved(tmp_path, text, 'p.mlir')}}},"
    )
    patterns = pdlpy.parse_patterns(text)
    output, result = rewrite(patterns, products(type_))
    printed = [
        run("iree-opt", f"--pass-pipeline=builtin.module({passes}cse,canonicalize)", text=given)
        for passes, given in (("", output), (theirs, products(type_)))
    ]
    assert printed[0] == printed[1] and len(result.applied) == count
    assert rewrite(str(pdlpy.convert(patterns)), products(type_))[0] == output


def test_a_plugin_needs_the_dynamic_sizes_and_an_executable_for_each_signature():
    assert "the rule gives 0" in rewrite(STATIC, products("tensor<?xf32>"))[1].refused[0].reason
    both = "\n".join(products(f"tensor<{n}xf32>").replace("@f", f"@f{n}") for n in (4, 8))
    assert run("iree-opt", text=rewrite(STATIC, both)[0]).count("stream.executable private") == 2


def test_a_kernel_that_is_lost_fails_and_one_that_is_called_is_not_reported_as_unused(tmp_path):
    example = REPOSITORY / "examples" / "c_kernel"
    patterns = pdlpy.load_patterns(example / "rules.pdl")
    wide = saved(tmp_path, (example / "model.mlir").read_text().replace("2x2xf32", "2x2xf64"))
    report = pdlpy.compile(patterns, wide, HOST, output=tmp_path / "out.vmfb", iree=TOOLS)
    assert fates(report) == [("dense", "failed")] and not (tmp_path / "out.vmfb").exists()
    with pytest.raises(pdlpy.PdlError, match="dense takes ops before"):
        pdlpy.dispatches(patterns, example / "model.mlir", HOST, iree=TOOLS)
