"""What goes in through a real tool, and what comes out."""

import os
import pty
import shlex

import pytest

import pdlpy
from tests.dialects.mlir_opt.cases import ADD_ZERO, DOUBLE, IREE, LOCATED, SUMS, TOOLS, script
from tests.support import EXAMPLE, cli, run

RULES = pdlpy.parse_patterns(ADD_ZERO + DOUBLE)
REWRITTEN = """module {
  func.func @sums(%arg0: i32) -> i32 {
    %0 = arith.addi %arg0, %arg0 : i32
    return %0 : i32
  }
}

"""


def through(opt, text=SUMS, rules=RULES):
    module = pdlpy.parse_ir(text, name="sums.mlir", opt=opt)
    pdlpy.apply(rules, module)
    return module


def bytecode(folder, text, *flags):
    path = folder / "model.mlirbc"
    run("iree-opt", "--emit-bytecode", "-o", path, *flags, text=text)
    return path


@pytest.mark.parametrize("tool", TOOLS)
def test_new_ops_come_out_in_custom_form_with_no_locations(tool):
    assert str(through(tool)) == REWRITTEN


def test_the_command_gives_what_the_tool_makes_of_the_plain_result():
    done = cli("apply", "rocm", EXAMPLE, "--opt", IREE)
    assert done.stdout == run("iree-opt", text=cli("apply", "rocm", EXAMPLE).stdout)
    assert f"4 ops annotated in {EXAMPLE}" in done.stderr


@pytest.mark.llvm
def test_an_op_that_is_opaque_alone_is_matched():
    text = "func.func @f(%s: !shape.shape) {\n %n = shape.rank %s : !shape.shape -> !shape.size\n return\n}"
    rules = pdlpy.parse_patterns("pattern p priority 1 { o = shape.rank(s) annotate o {seen = 1} }")
    assert "--opt" in str(pdlpy.explain(rules, pdlpy.parse_ir(text)))
    assert "shape.rank %arg0 {seen = 1 : i64}" in str(through("mlir-opt-22", text, rules))


def test_the_body_that_a_named_op_implies_is_not_matched():
    rules = pdlpy.parse_patterns("pattern p priority 1 { o = arith.mulf(a, b) annotate o {k = 1} }")
    result = pdlpy.apply(rules, pdlpy.load_ir(EXAMPLE, opt=IREE))
    assert [one.op.location.line for one in result.applied] == [17]


@pytest.mark.parametrize("tool", TOOLS)
def test_a_files_own_locations_are_kept_and_new_ops_inherit_them(tool):
    text = str(through(f"{tool} --mlir-print-local-scope", LOCATED))
    assert 'arith.addi %arg0, %arg0 : i32 loc("layer"("model.py":40:2))' in text
    assert 'i32 loc("\\C3\\A9)":4:3)' in text


def test_locations_that_were_asked_for_name_the_users_file():
    text = str(through(f"{IREE} --mlir-print-debuginfo --mlir-print-local-scope"))
    assert 'arith.addi %arg0, %arg0 : i32 loc("sums.mlir":8:12)' in text
    assert "stdin" not in text


def test_locations_can_be_switched_off_and_loc_in_other_places_is_none():
    assert str(through(f"{IREE} --mlir-print-debuginfo=false", LOCATED)) == REWRITTEN
    text = '// loc("a":1:1)\nmodule attributes {t.a = " loc(unknown)", t.b = [loc("b":1:1)]} {}'
    printed = str(through(f"{IREE} --mlir-print-local-scope", text))
    assert printed.count("loc(") == 2


@pytest.mark.slow
def test_bytecode_is_read_from_a_file_and_from_standard_input(tmp_path):
    (tmp_path / "r.pdl").write_text(ADD_ZERO + DOUBLE)
    path = bytecode(tmp_path, SUMS, "--strip-debuginfo")
    assert cli("apply", tmp_path / "r.pdl", path, "--opt", IREE).stdout == REWRITTEN
    with path.open("rb") as file:
        assert cli("apply", tmp_path / "r.pdl", "-", "--opt", IREE, stdin=file).stdout == REWRITTEN
    assert "--opt iree-opt" in cli("apply", "rocm", path).stderr


def test_bytecode_keeps_its_locations(tmp_path):
    assert 'loc("model.py":40:2)' in str(through(IREE, bytecode(tmp_path, LOCATED).read_bytes()))


def test_bytecode_is_saved_if_asked_for_but_str_is_text(tmp_path):
    module = through(f"{IREE} --emit-bytecode --emit-bytecode-version 5")
    module.save(tmp_path / "out.mlirbc")
    assert (tmp_path / "out.mlirbc").read_bytes().startswith(b"ML\xefR")
    assert run("iree-opt", tmp_path / "out.mlirbc") == REWRITTEN == str(module)


def test_bytecode_is_not_printed_on_a_terminal():
    leader, terminal = pty.openpty()
    done = cli("apply", "rocm", EXAMPLE, "--opt", f"{IREE} --emit-bytecode", stdout=terminal)
    os.close(terminal)
    os.close(leader)
    assert done.returncode == 2
    assert "not for a terminal" in done.stderr


@pytest.mark.parametrize("as_bytecode", [False, True])
def test_resources_and_large_constants_survive(tmp_path, as_bytecode):
    weights, inline = os.urandom(400_000).hex().upper(), os.urandom(400_000).hex().upper()
    text = f"""func.func @f() {{
      %a = arith.constant dense_resource<weights> : tensor<100000xi32>
      %b = arith.constant dense<"0x{inline}"> : tensor<100000xi32>
      return
    }}
    {{-# dialect_resources: {{ builtin: {{ weights: "0x40000000{weights}" }} }} #-}}"""
    given = bytecode(tmp_path, text).read_bytes() if as_bytecode else text
    printed = str(through(IREE, given))
    assert (weights in printed, inline in printed) == (True, True)


@pytest.mark.parametrize(
    "flag", ["--mlir-elide-elementsattrs-if-larger=1", "-mlir-elide-elementsattrs-if-larger 1"]
)
def test_a_flag_that_elides_hides_nothing_from_the_patterns(flag):
    module = through(f"{IREE} {flag}", "%c = arith.constant dense<[1, 2, 3]> : tensor<3xi32>")
    assert "[1, 2, 3]" in list(module.walk())[1].attributes["value"].text
    assert "__elided__" in str(module)


def test_generic_form_can_be_asked_for():
    assert '"arith.addi"(%arg0, %arg0)' in str(through(f"{IREE} --mlir-print-op-generic"))


def test_passes_run_before_the_patterns_and_after_them():
    rules = pdlpy.parse_patterns(
        "pattern p priority 1 { o = arith.muli(x, y) -> T replace o with arith.subi(x, x) -> T }"
    )
    module = through(f"{IREE} --canonicalize", rules=rules)
    assert "arith.addi" not in [op.name for op in module.walk()]
    assert "return %c0_i32" in str(module)


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize(("flag", "marker"), [("", "// -----"), ("='// cut'", "// cut")])
def test_split_files_stay_split_and_keep_their_lines(tool, flag, marker):
    module = pdlpy.parse_ir(f"{SUMS}{marker}\n{SUMS}", opt=f"{tool} --split-input-file{flag}")
    result = pdlpy.apply(RULES, module)
    assert sorted(one.op.location.line for one in result.applied) == [7, 8, 19, 20]
    assert str(module) == f"{REWRITTEN}// -----\n{REWRITTEN}"


@pytest.mark.llvm
def test_unregistered_dialects_need_the_tools_flag():
    text = '"toy.a"() : () -> ()'
    with pytest.raises(pdlpy.PdlError, match="allow-unregistered-dialect"):
        through("mlir-opt-22", text)
    assert text in str(through("mlir-opt-22 --allow-unregistered-dialect", text))


def test_a_tool_is_a_string_a_list_or_a_path_and_no_shell_sees_it(tmp_path):
    path = script(tmp_path, f'exec {IREE} "$@"', "my $tool; x")
    for opt in f"{shlex.quote(str(path))} --mlir-disable-threading", [path, "--cse"], path:
        assert str(through(opt)) == REWRITTEN


@pytest.mark.slow
def test_rules_in_bytecode_are_read_by_the_commands_that_take_no_ir(tmp_path):
    rules = (
        'pdl.pattern @gone : benefit(1) {\n %o = operation "t.a"\n rewrite %o {\n erase %o\n }\n}'
    )
    path = bytecode(tmp_path, rules)
    assert "pattern gone" in cli("convert", path, "--opt", IREE).stdout
    assert "Checked 1 pattern" in cli("check", path, "--opt", IREE).stdout
    assert cli("convert", "cpu", "--opt", IREE).stdout == cli("convert", "cpu").stdout


def test_nothing_of_it_is_imported_without_the_flag():
    imported = cli(
        "apply", "rocm", EXAMPLE, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    ).stderr
    assert " pdlpy.api" in imported
    assert [
        name
        for name in ("pdlpy.dialects.mlir_opt", "pdlpy.programs", "subprocess")
        if f" {name}" in imported
    ] == []
