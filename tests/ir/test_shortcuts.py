"""The reader's shortcuts and the shared parses give what the long way gives."""

import random
import re

import pytest
from attrs import evolve

import pdlpy
from pdlpy.dialects.definition import OpDefinition
from pdlpy.ir.kinds import ParsedText
from pdlpy.ir.literals import cursor
from pdlpy.ir.parse_cache import ParseCache
from pdlpy.ir.text import scanner
from pdlpy.ir.text.repeats import Repeats
from pdlpy.ir.text.scanner import Scanner
from tests.support import EXAMPLE, REPOSITORY

SAMPLES = (REPOSITORY / "tests" / "dialects" / "samples.mlir").read_text()
# Each has a line like an earlier one, after which the op does not simply end.
ENDINGS = [
    "%1 = toy.op %a\n  %b : i32",
    "%1 = toy.op %a\n  toy.key = 1",
    "%1 = toy.op %a\n  {key = 1}",
    "%1 = toy.op %a\n  : i32",
    "%1 = toy.op %a\n  // a comment\n  loc(unknown)",
    "%1 = toy.op %a,\n  %b\n  %2 = toy.op %a,\n  toy.word",
    "%1 = toy.op %a {\n  toy.end\n  }\n  %2 = toy.op %a {\n  toy.end\n  }",
    "%1 = toy.op %a  \n  %2 = toy.op %a  ",
    "%1 = toy.op %a\r\n  %2 = toy.op %a\r",
    "%1 = toy.op %later\n  %2 = toy.op %later\n  %later = toy.op %a",
    "%1 = toy.op %a : () -> %a\n  %2 = toy.op %a : () -> %a",
    "%1:2 = toy.op %a\n  %2 = toy.op %1#0\n  %3 = toy.op %1#1",
    "%0 = toy.op %a",
    "%1 = toy.op %7\n  %2 = toy.op %8",
    "%1:2 = toy.op %a\n  %2 = toy.op %1\n  %3 = toy.op %1\n  #1",
    "toy.for (%a)\n  toy.for (%a)\n  in (4) {\n  toy.use %a\n  }",
    "%1 = toy.op [%a,\n  %b]\n  %2 = toy.op [%a,\n  %1]\n  %3 = toy.op [%a,\n  %b,\n  %2]",
    '"toy.op"(%a) : (i32) -> ()\n  toy.op(%a) : i32\n  "toy.op"(%a) : i32',
]
IN_FUNCTIONS = [
    f"func.func @f(%a: i32, %b: i32) {{\n  %0 = toy.op %a\n  {ending}\n  toy.end\n}}\n"
    for ending in ENDINGS
]


def layout(text):
    try:
        module = pdlpy.parse_ir(text)
    except pdlpy.PdlError as error:
        return str(error)
    return [
        (
            (op.name, op.offset, op.span.body, op.span.end, op.parent and op.parent.offset),
            [(one.name, one.owner.offset) for one in (*op._operands, *op._results)],
        )
        for op in module.walk()
    ]


@pytest.mark.parametrize(
    "text", [SAMPLES, EXAMPLE.read_text(), *IN_FUNCTIONS], ids=["samples", "example", *ENDINGS]
)
def test_plain_lines_are_read_as_any_other(text, monkeypatch):
    by_shortcut = layout(text)
    take_the_long_way(monkeypatch)
    assert by_shortcut == layout(text)


def take_the_long_way(monkeypatch):
    def never_plain(*arguments):
        piece, names, end = Scanner.scan(*arguments)
        return evolve(piece, is_plain=False), names, end

    monkeypatch.setattr(Scanner, "piece", never_plain)
    monkeypatch.setattr(Repeats, "meet", lambda *_: None)
    for module in scanner, cursor:
        monkeypatch.setattr(module, "INERT", re.compile(""))


TOKENS = [*'()[]{}<>"%#!/-=,:\n ', "->", "=>", "<=", "#a<", "!a.b<", "%a", " // ", "x", '"a>"']


def test_brackets_end_where_they_do_token_by_token(monkeypatch):
    chance = random.Random(1)

    def nested(depth):
        if depth == 0 or chance.random() < 0.3:
            return chance.choice(TOKENS if chance.random() < 0.4 else ["a", "4x", ", ", " -> "])
        opener = chance.choice(["(", "[", "<", "{", "#a<"])
        inside = "".join(nested(depth - 1) for _ in range(chance.randrange(4)))
        return opener + inside + cursor.CLOSER[opener[-1]]

    def ends(text):
        try:
            brackets = cursor.Cursor(text).brackets()
        except pdlpy.PdlError as error:
            brackets = str(error)
        return brackets, cursor.dialect_body_end(text, 0), layout(f"%a = t.a\nt.b x{text}\nt.c")

    texts = [f"<{nested(4)}{nested(3)}>" for _ in range(1500)]
    by_shortcut = list(map(ends, texts))
    take_the_long_way(monkeypatch)
    assert by_shortcut == list(map(ends, texts))


def parses(text):
    return [(parsed := op.parsed()) and facts(parsed) for op in pdlpy.parse_ir(text).walk()]


def facts(parsed):
    """Each field, with its offsets as they count in the op's own template."""
    place = parsed.in_template

    def moved(insertion):
        return insertion and insertion._replace(offset=place(insertion.offset))

    return {field: getattr(parsed, field) for field in ParsedText.__slots__} | {
        "entries": {
            key: (entry.text, *map(place, (entry.start, entry.end, entry.key_start)))
            for key, entry in parsed.entries.items()
        },
        "dictionary": moved(parsed.dictionary),
        "dictionary_keys": {key: place(at) for key, at in parsed.dictionary_keys.items()},
        "property_places": {key: moved(at) for key, at in parsed.property_places.items()},
        "facts": None,
        "stand_ins": None,
        "actual_types": None,
    }


def with_other_sizes(text):
    other = str.maketrans("123456789", "234567891")
    return re.sub(r"(?<=tensor<)[\dx]+", lambda sizes: sizes[0].translate(other), text)


@pytest.mark.parametrize("text", [SAMPLES, EXAMPLE.read_text()], ids=["samples", "example"])
def test_an_op_with_other_tensors_is_parsed_as_if_alone(text, monkeypatch):
    parts = text.split("// -----")
    without_aliases = (re.sub(r"(?m)^[#!]\w+ = .*", "", part) for part in parts)
    twice = "\n// -----\n".join(
        f"{part}\nmodule {{\n{with_other_sizes(again)}\n}}"
        for part, again in zip(parts, without_aliases)
    )
    shared = parses(twice)
    monkeypatch.setattr(ParseCache, "_from_skeleton", lambda *_: None)
    assert shared == parses(twice)


@pytest.mark.parametrize(
    "op",
    [
        "linalg.fill ins(%a : f32) outs(%a : T) {key = 1} -> T",
        "arith.constant dense<1.0> : T",
        "stablehlo.reshape %a : (T) -> T",
        "tensor.extract %a[%a] : T",
        '"toy.op"(%a) : (T) -> tuple<i1, T>',
        '"toy.op"(%a) {"a T" = 1} : (T) -> T',
        '"toy.op"(%a) {kind = T} : (T) -> T',
        "linalg.fill ins(%a : f32) outs(%a : T) -> T loc(#loc3)",
        'arith.constant dense<1.0> : T loc("T":1:2)',
        "linalg.map { toy.op {kind = T} } ins(%a : T) outs(%a : T)",
    ],
)
def test_a_parse_is_shared_only_where_the_types_do_not_matter(op, monkeypatch):
    types = "tensor<4xf32>", "tensor<8xf16>", "tensor<1024xf32>", "tensor<4xf32, 1>"
    ops = [f"%{number} = {op.replace('T', one)}" for number, one in enumerate(types)]
    text = "\n".join(["%a = toy.source", *ops])
    shared = parses(text)
    monkeypatch.setattr(ParseCache, "_from_skeleton", lambda *_: None)
    assert all(shared[1:]) and shared == parses(text)


def test_many_shapes_cost_one_parse(monkeypatch):
    calls, parse = [], OpDefinition.parse
    monkeypatch.setattr(OpDefinition, "parse", lambda *given: calls.append(1) or parse(*given))
    lines = [f"%{n} = tensor.empty() : tensor<{n}xf32> loc(#loc{n})" for n in range(1, 200)]
    ops = pdlpy.parse_ir("\n".join(lines)).walk()
    assert [op.results[0].type.shape for op in ops] == [(size,) for size in range(1, 200)]
    assert len(calls) == 1


def test_a_location_that_is_an_attribute_is_not_shared():
    text = 'toy.at loc("a":1:1)\ntoy.at loc("b":2:2)'
    ops = pdlpy.parse_ir(text, forms={"toy.at": pdlpy.OpForm("$place")}).walk()
    assert [op.attribute("place").text for op in ops] == ['loc("a":1:1)', 'loc("b":2:2)']


def test_like_ops_share_a_fact_until_one_is_annotated():
    lines = [f'%{n} = "toy.op"() {{k = 1}} : () -> tensor<{n}xf32>' for n in (1, 20, 300)]
    module, asked = pdlpy.parse_ir("\n".join(lines)), []

    def value_of_k(op):
        asked.append(op)
        return op.attribute("k").value

    assert [op.fact(value_of_k) for op in module.walk()] == [1, 1, 1]
    assert len(asked) == 1
    rule = "pattern p priority 1 { op = toy.op() {k = 1} -> f32[20]\n annotate op {k = 2} }"
    pdlpy.apply(pdlpy.parse_patterns(rule), module)
    assert [op.fact(value_of_k) for op in module.walk()] == [1, 2, 1]
    assert '%20 = "toy.op"() {k = 2' in str(module)
