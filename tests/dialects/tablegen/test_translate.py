"""From a .td file to definitions, and from there to reading, rewriting and checking."""

import pytest

import pdlpy
from pdlpy.dialects.registry import Catalog
from pdlpy.dialects.traits import Effects
from tests.support import MLIR_HEADERS, REPOSITORY, cli, run

pytestmark = pytest.mark.mlir_headers
KIT = REPOSITORY / "tests" / "dialects" / "tablegen" / "Kit.td"
ARGUMENTS = "%f: f32, %g: f32, %c: i1, %i: index, %m: memref<4xf32>, %box: !kit.box<f32>"


@pytest.fixture(scope="module")
def kit(tmp_path_factory):
    path = tmp_path_factory.mktemp("kit") / "kit.dialect"
    path.write_text(pdlpy.dialect(KIT).text)
    return path


def read(kit, line):
    module = pdlpy.parse_ir(
        f"func.func @f({ARGUMENTS}) {{\n{line}\n^next:\nreturn\n}}", dialects=kit
    )
    op = list(module.walk())[1]
    values = [value.name for value in op.operands], [value.type for value in op.results]
    return *values, op.attributes


@pytest.mark.parametrize(
    ("custom", "generic"),
    [
        (
            "%r:2 = kit.wrap %f <4> : f32 -> <f32>",
            '%r:2 = "kit.wrap"(%f) {tile = #kit.tile<4>, mode = #kit<mode slow>} : (f32) -> (!kit.box<f32>, !kit.token)',
        ),
        (
            "%r:2 = kit.wrap %f #kit.tile<4>, fast {x} : f32 -> !kit.box<f32>",
            '%r:2 = "kit.wrap"(%f) {tile = #kit.tile<4>, mode = #kit<mode fast>, x} : (f32) -> (!kit.box<f32>, !kit.token)',
        ),
        ("kit.send", '"kit.send"() {operandSegmentSizes = array<i32: 0, 0>} : () -> ()'),
        (
            'kit.send "a" eager to(%i, %i) when %c attributes {x}',
            '"kit.send"(%c, %i, %i) {operandSegmentSizes = array<i32: 1, 2>, eager, label = "a", x} : (i1, index, index) -> ()',
        ),
        (
            "%r = kit.pick last fast %f, %g : f32",
            '%r = "kit.pick"(%g, %f) {last, mode = 7 : i32} : (f32, f32) -> f32',
        ),
        (
            "%r = kit.pick region slow %f, %g : f32",
            '%r = "kit.pick"(%g, %f) {mode = 3 : i32} : (f32, f32) -> f32',
        ),
        (
            "%r:2 = kit.groups (%f, %c), (), (%i) : (f32, i1), (), (index) -> i8, f16",
            '%r:2 = "kit.groups"(%f, %c, %i) {lengths = array<i32: 2, 0, 1>} : (f32, i1, index) -> (i8, f16)',
        ),
        (
            "%r:2 = kit.split [2, %i] : [] [i8, f16]",
            '%r:2 = "kit.split"(%i) {static_sizes = array<i64: 2, -9223372036854775808>, resultSegmentSizes = array<i32: 0, 2>} : (index) -> (i8, f16)',
        ),
        (
            "kit.scope @inner 2 {\nkit.end\n} {x}",
            '"kit.scope"() ({\n"kit.end"() : () -> ()\n}) {sym_name = "inner", depth = 2, x} : () -> ()',
        ),
        ("kit.jump ^next(%f : f32)", '"kit.jump"(%f)[^next] : (f32) -> ()'),
        (
            "kit.copy %m, %m : memref<4xf32>, memref<4xf32>",
            '"kit.copy"(%m, %m) : (memref<4xf32>, memref<4xf32>) -> ()',
        ),
        (
            "%r = kit.peek %box : (!kit.box<f32>) -> f32",
            '%r = "kit.peek"(%box) : (!kit.box<f32>) -> f32',
        ),
    ],
)
def test_a_custom_form_reads_as_its_generic_form(kit, custom, generic):
    assert read(kit, custom) == read(kit, generic)
    assert read(kit, custom)[2] is not None


@pytest.mark.parametrize(
    "line",
    [
        "kit.hard %f",
        "kit.copy %m, %m with 3 : memref<4xf32>, memref<4xf32>",
        "kit.send eager eager",
    ],
)
def test_what_only_cpp_can_read_stays_opaque(kit, line):
    assert read(kit, line)[2] is None


def test_effects_are_known_only_on_memrefs(kit):
    find = Catalog(paths=kit).find
    assert (find("kit.copy").effects, find("kit.copy").written) == (Effects.READS_AND_WRITES, "to")
    assert find("kit.peek").effects is Effects.UNKNOWN
    assert find("kit.scope").effects is find("kit.pick").effects is Effects.NONE
    assert find("kit.scope").traits.ends_with == "kit.end" and find("kit.jump").traits.branches


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("Kit_Small", "8 : i32", True),
        ("Kit_Small", "9 : i32", False),
        ("Kit_Small", "4 : i64", False),
        ("Kit_Box", "!kit.box<i8>", True),
        ("Kit_Box", "!kit.token", False),
        ("Kit_Odd", "f32", False),
        ("Kit_Odd", "tensor<3xf32>", None),
    ],
)
def test_a_constraint_says_what_its_cpp_says_or_else_nothing(kit, name, text, expected):
    subject = pdlpy.parse_attribute(text) if name == "Kit_Small" else pdlpy.parse_type(text)
    assert Catalog(paths=kit).constraint(name).holds(subject) is expected


def test_the_command_writes_the_file_and_lists_what_it_could_not_translate(tmp_path):
    done = cli("dialect", KIT, "-o", tmp_path / "kit.dialect")
    assert (
        done.returncode == 0 and (tmp_path / "kit.dialect").read_text() == pdlpy.dialect(KIT).text
    )
    assert "kit.hard can be opaque in custom form: its parser is C++" in done.stderr
    assert "kit.copy can be opaque in custom form: in some clauses, custom<Extra>" in done.stderr
    assert "translated 9 of 11 ops in full" in done.stderr


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        ('include "Missing.td"', [], "Ops.td:1:9"),
        ("def Nothing;", [], "defines no ops"),
        ("", ["--tblgen", "no-such-tblgen"], "cannot run no-such-tblgen"),
        ("", ["--tblgen", "true"], "did not print TableGen's records"),
    ],
)
def test_a_failure_writes_nothing(tmp_path, text, flags, message):
    (tmp_path / "Ops.td").write_text(text)
    done = cli("dialect", tmp_path / "Ops.td", "-o", tmp_path / "out", *flags)
    assert done.returncode == 2 and message in done.stderr and not (tmp_path / "out").exists()


def test_includes_are_found_in_the_given_folders(tmp_path):
    (tmp_path / "Ops.td").write_text('include "Kit.td"')
    assert "op kit.wrap" in cli("dialect", tmp_path / "Ops.td", "-I", KIT.parent).stdout


def test_check_knows_the_words_of_the_users_enums(kit):
    rules = """
    pattern both priority 1 { o = kit.pick(...) {mode = m} where m == "fast", m == 7 }
    pattern neither priority 0 { o = kit.pick(...) {mode = m} where m == "fast", m == 3 }
    """
    findings = pdlpy.check(pdlpy.parse_patterns(rules, dialects=kit)).findings
    assert [(one.kind, one.pattern) for one in findings] == [
        ("never_matches", "neither"),
    ]


@pytest.mark.llvm
@pytest.mark.parametrize(
    "action",
    ["replace o with llvm.mul(x, y) {overflowFlags = 1}", "annotate o { overflowFlags = 1 }"],
)
@pytest.mark.parametrize("add", ["llvm.add %x, %x : i32", '"llvm.add"(%x, %x) : (i32, i32) -> i32'])
def test_a_property_is_written_where_mlir_takes_it(llvm, action, add):
    module = pdlpy.parse_ir(
        f"func.func @f(%x: i32) -> i32 {{\n%0 = {add}\nreturn %0 : i32\n}}", dialects=llvm
    )
    pdlpy.apply(
        pdlpy.parse_patterns(
            f"pattern p priority 1 {{ o = llvm.add(x, y) {action} }}", dialects=llvm
        ),
        module,
    )
    assert "overflow<nsw>" in run("mlir-opt-22", text=str(module))


@pytest.fixture(scope="module")
def llvm(tmp_path_factory):
    path = tmp_path_factory.mktemp("llvm") / "llvm.dialect"
    path.write_text(pdlpy.dialect(MLIR_HEADERS / "mlir/Dialect/LLVMIR/LLVMOps.td").text)
    return path
