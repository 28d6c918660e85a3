"""Files as people save them give the clean result, and keep their own habits."""

from pathlib import Path

import pytest

import pdlpy
from tests.support import EXAMPLE, REPOSITORY, cli

SEEDS = Path(__file__).parent.parent / "fuzzing" / "seeds"
HABITS = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "tabs": lambda data: data.replace(b"\n    ", b"\n\t\t").replace(b"\n\t\t  ", b"\n\t\t\t"),
    "no last newline": lambda data: data.rstrip(b"\n"),
    "comments in any script": lambda data: "// 行列 😀 שלום\n".encode() + data,
    "latin-1 comments": lambda data: b"// caf\xe9\n" + data,
}
JOBS = {
    "annotate": (REPOSITORY / "patterns" / "rocm.pdl", EXAMPLE),
    "rewrite": (SEEDS / "rules.pdl", SEEDS / "structure.mlir"),
    "pdl": (SEEDS / "dialect.mlir", SEEDS / "structure.mlir"),
}


def applied(folder, rules, model):
    (folder / "rules").write_bytes(rules)
    (folder / "model").write_bytes(model)
    module = pdlpy.load_ir(folder / "model")
    assert pdlpy.apply(pdlpy.load_patterns(folder / "rules"), module).applied
    module.save(folder / "out")
    return (folder / "out").read_bytes()


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("habit", HABITS)
def test_a_habit_changes_nothing_but_itself(tmp_path, habit, job):
    rules, model = (path.read_bytes() for path in JOBS[job])
    clean, save = applied(tmp_path, rules, model), HABITS[habit]
    assert applied(tmp_path, rules, save(model)) == save(clean)
    assert applied(tmp_path, save(rules), model) == clean


def test_tabs_and_comments_can_stand_between_any_tokens():
    text = '%0\t=\t// why\n arith.constant\t0 : i32 // zero\n%1 = arith.addi %0, // left\n %0\n : i32\n"t.use"(%1) : (i32) -> ()\n'
    module = pdlpy.parse_ir(text)
    rule = (
        "pattern p priority 1 { s = arith.addi(x, arith.constant() {value = 0}) replace s with x }"
    )
    assert pdlpy.apply(pdlpy.parse_patterns(rule), module).counts == {"p": 1}
    assert (
        str(module)
        == '%0\t=\t// why\n arith.constant\t0 : i32 // zero\n"t.use"(%0) : (i32) -> ()\n'
    )


def test_names_can_be_in_any_script():
    module = pdlpy.parse_ir('func.func @"模型"() {\n  "t.a"() {"ключ" = "é"} : () -> ()\n}\n')
    rule = 'pattern größe priority 1 { 算 = t.a() {ключ = "é"} annotate 算 { ß = "😀" } }'
    assert pdlpy.apply(pdlpy.parse_patterns(rule), module).counts == {"größe": 1}
    assert '{"ß" = "😀", "ключ" = "é"}' in str(module)


def test_a_pipe_keeps_every_byte():
    data = HABITS["bom"](HABITS["crlf"](HABITS["latin-1 comments"](EXAMPLE.read_bytes())))
    assert cli("apply", "cpu", "-", input=data, text=False).stdout == data


def test_a_dump_of_several_passes_is_annotated_part_by_part():
    from tests.support import run

    dump = "".join(
        f"// -----// IR Dump After {name} //----- //\n" + run("iree-opt", EXAMPLE, f"--{name}")
        for name in ("cse", "symbol-dce")
    )
    patterns = pdlpy.load_patterns("rocm")
    once = pdlpy.apply(patterns, pdlpy.load_ir(EXAMPLE)).counts
    assert pdlpy.apply(patterns, pdlpy.parse_ir(dump)).counts == {
        name: 2 * n for name, n in once.items()
    }
