"""Dialect files as people write and save them."""

import contextlib
import json
import random
import sys

import pytest

import pdlpy
from pdlpy.dialects.registry import SHIPPED, Catalog
from tests.support import EXAMPLE, cli, run

HEAD = "pdlpy dialect version 1\n"
TOY = f"""{HEAD}dialect toy
// größer — a comment
constraint Small = signless & width(<=16)
constraint Smalls = tensor & of(Small)

op toy.scale
  signature in: Smalls -> result: %in
  attribute by: i32 = 1 : i32
  syntax %in [[ by $by ]] attr-dict : type(in)
  effects none
"""
IR = """func.func @f(%x: tensor<4xi8>) -> tensor<4xi8> {
  %0 = toy.scale %x by 3 : tensor<4xi8>
  %1 = toy.scale %0 : tensor<4xi8>
  return %1 : tensor<4xi8>
}
"""
RULE = """pattern fold priority 1 {
  o = toy.scale(toy.scale(x) {by = a}) {by = b}
  where meets(x, "Smalls")
  replace o with toy.scale(x) {by = `${a * b} : i32`}
}"""


@pytest.fixture
def files(tmp_path):
    for name, text in ("toy.dialect", TOY), ("m.mlir", IR), ("r.pdl", RULE):
        (tmp_path / name).write_text(text)
    return tmp_path


@pytest.mark.slow
@pytest.mark.parametrize(
    "saved",
    [
        TOY,
        "\ufeff" + TOY,
        TOY.replace("\n", "\r\n"),
        TOY.replace("\n", "\r"),
        TOY.replace(" ", "\t"),
        TOY.rstrip(),
    ],
    ids=["plain", "bom", "crlf", "cr", "tabs", "no last newline"],
)
def test_a_file_gives_the_same_result_however_it_is_saved(files, saved):
    (files / "toy.dialect").write_bytes(saved.encode())
    done = cli("apply", "r.pdl", "m.mlir", "--dialect", "toy.dialect", cwd=files)
    assert done.stdout.splitlines()[1:3] == [
        '  %pdl_0 = "toy.scale"(%x) {by = 3 : i32} : (tensor<4xi8>) -> tensor<4xi8>',
        "  return %pdl_0 : tensor<4xi8>",
    ]


@pytest.mark.slow
def test_every_command_takes_dialect_files(files):
    def command(*arguments):
        return cli(*arguments, "--dialect", "toy.dialect", cwd=files)

    (files / "n.mlir").write_text(IR)
    report = json.loads(command("coverage", "r.pdl", ".", "-j", "2", "--format", "json").stdout)
    assert report["patterns"][0]["applied"] == 2
    assert "fold" in command("explain", "r.pdl", "m.mlir").stdout
    assert command("check", "r.pdl").returncode == 0
    assert (
        "would replace the input" in command("apply", "r.pdl", "m.mlir", "-o", "toy.dialect").stderr
    )


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("def Toy_Op;", 1, "`pdlpy dialect` makes one"),
        ("", 1, "begins with"),
        ("pdlpy dialect version 2", 1, "upgrade pdlpy"),
        (HEAD + "op t.a\nsintax %a", 3, "did you mean 'syntax'"),
        (HEAD + "syntax %a", 2, "needs an 'op' line"),
        (HEAD + "op t.a\nop t.b t.a", 3, "defined twice"),
        (HEAD + "op add", 2, "such as toy.add"),
        (HEAD + "op t.a\nsignature a, b", 3, "needs one '->'"),
        (HEAD + "op t.a\nsignature a: %b ->", 3, "%b is not a group"),
        (HEAD + "op t.a\nsignature a: tenser ->", 3, "'tenser' is not a type"),
        (HEAD + "op t.a\nsignature a, a ->", 3, "two groups are called a"),
        (HEAD + "op t.a\nsignature a -> where big(a, a)", 3, "not a requirement"),
        (HEAD + "op t.a\nsignature a, b ->\nsyntax %a , %c", 4, "%c is not an operand"),
        (HEAD + "op t.a\nsignature a, b ->\nsyntax %a", 4, "leaves out the operand %b"),
        (HEAD + "op t.a\nsyntax [[ %a", 3, "never closed"),
        (HEAD + "op t.a\nsyntax attr_dict", 3, "write attr-dict"),
        (HEAD + "op t.a\nsyntax $m", 3, "needs an 'attribute' line"),
        (HEAD + "op t.a\nsignature x ->\nsyntax %y", 4, "%y is not an operand"),
        (HEAD + "op t.a\nsyntax " + "[[ " * 30, 3, "limit"),
        (HEAD + "op t.a\nattribute k: i32 = 1.5", 3, "default is not"),
        (HEAD + "op t.a\ntraits terminater", 3, "did you mean 'terminator'"),
        (HEAD + "op t.a\ntraits regions", 3, "regions = 1"),
        (HEAD + "op t.a\neffects pure", 3, "there are unknown, none"),
        (HEAD + "constraint A = B\nconstraint B = A", 2, "defined above"),
        (HEAD + "constraint tensor = f32", 2, "is taken"),
        (
            HEAD
            + "constraint C0 = f32\n"
            + "".join(f"constraint C{n + 1} = C{n} & C{n}\n" for n in range(60)),
            14,
            "limit",
        ),
    ],
)
def test_a_mistake_is_reported_with_its_line(tmp_path, text, line, message):
    (tmp_path / "t.dialect").write_text(text)
    with pytest.raises(pdlpy.PdlError) as caught:
        pdlpy.parse_ir("", dialects=[tmp_path / "t.dialect"])
    assert message in caught.value.message and caught.value.location.line == line


def test_a_damaged_file_gives_an_error_or_works(files):
    chooser, words, loaded = random.Random(0), TOY.split(" "), 0
    others = [
        *words,
        "\n",
        "",
        "[[",
        "}}",
        "(",
        "$by:x",
        "%in*",
        "mixed(in, by)",
        "types(in)",
        "?",
        "9" * 30,
    ]
    for _ in range(400):
        changed = list(words)
        changed[chooser.randrange(3, len(words))] = chooser.choice(others)
        (files / "toy.dialect").write_text(" ".join(changed))
        with contextlib.suppress(pdlpy.PdlError):
            given = {"dialects": files / "toy.dialect"}
            pdlpy.apply(pdlpy.parse_patterns(RULE, **given), pdlpy.parse_ir(IR, **given))
            loaded += 1
    assert 20 < loaded < 380


def test_the_last_file_counts_but_an_op_with_no_syntax_hides_no_shipped_one(files):
    (files / "later.dialect").write_text(f"{HEAD}op toy.scale arith.constant\n")
    paths = [files / "toy.dialect", files / "later.dialect"]
    text = "%c = arith.constant dense<1> : tensor<4xi8>\n%0 = toy.scale %c : tensor<4xi8>"
    assert [op.opaque for op in pdlpy.parse_ir(text, dialects=paths).walk()] == [False, True]
    assert [op.opaque for op in pdlpy.parse_ir(text, dialects=paths[::-1]).walk()] == [False, False]


@pytest.mark.parametrize(
    ("condition", "text", "expected"),
    [
        ("tensor & of(f32 | f16) & rank(>=2)", "tensor<2x?xf16>", True),
        ("tensor & static", "tensor<2x?xf16>", False),
        ("tensor", "!torch.vtensor<[2],f16>", False),
        ("vector & scalable & elements(8)", "vector<2x[4]xi1>", True),
        ("sizes(not 0)", "tensor<?x0xi1>", False),
        ("complex & of(f64)", "complex<f64>", True),
        ("f32 | unknown", "f32", True),
        ("f32 & unknown", "f16", False),
        ("not (f32 | unknown)", "f16", None),
        ("!toy.ptr<...>", "!toy<ptr<f32>>", True),
        ("!toy.ptr<...>", "!toy.ptrs", False),
    ],
)
def test_conditions_on_types(condition, text, expected):
    assert SHIPPED.parse_constraint(condition).holds(pdlpy.parse_type(text)) is expected


def test_a_run_loads_only_the_dialects_that_it_meets():
    script = """
import sys, pdlpy
pdlpy.apply(pdlpy.load_patterns("rocm"), pdlpy.load_ir(sys.argv[1]))
print(*(name for name in sys.modules if name.startswith("pdlpy.dialects")))
"""
    loaded = run(sys.executable, "-c", script, EXAMPLE)
    assert "shipped.linalg" in loaded
    assert [
        word
        for word in (
            "torch",
            "stablehlo",
            "tosa",
            "dialect_file",
            "tablegen",
            "mlir_opt",
            "shapes",
            "requirements",
            "constraints",
        )
        if word in loaded
    ] == []


def test_a_file_may_have_named_a_constraint_like_a_word_that_came_later(tmp_path):
    path = tmp_path / "toy.dialect"
    lines = ["constraint strided = f32", "constraint storage = i8", "op toy.a"]
    path.write_text(
        "\n".join(["pdlpy dialect version 1", *lines, "signature x: strided | storage ->"])
    )
    (group,) = Catalog(paths=path).find("toy.a").signature.operands
    taken = [
        text for text in ("f32", "i8", "memref<2xf32>") if group.type.holds(pdlpy.parse_type(text))
    ]
    assert taken == ["f32", "i8"]


def test_a_condition_narrows_the_kind_of_an_attribute(tmp_path):
    path = tmp_path / "toy.dialect"
    path.write_text(
        "pdlpy dialect version 1\nop toy.a\nattribute n: i32 where value(>=1) = 4 : i32"
    )
    wanted = Catalog(paths=path).find("toy.a").attributes["n"]
    taken = [
        text
        for text in ("0 : i32", "1 : i32", "1 : i64")
        if wanted.accepts(pdlpy.parse_attribute(text))
    ]
    assert (taken, wanted.default) == (["1 : i32"], "4 : i32")
