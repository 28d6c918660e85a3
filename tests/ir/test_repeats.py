"""A region that is left unread, as its text has come before, acts as if it had been read."""

import random
from unittest.mock import Mock

import pytest

import pdlpy
from pdlpy import limits
from pdlpy.ir.text.repeats import Repeats
from pdlpy.ir.text.scopes import Scopes

BODY = "{\n^bb0(%x: i32):\n  %y = arith.addi %x, OTHER : i32\n  toy.yield %y : i32\n}"
CLOSED, CAPTURING = BODY.replace("OTHER", "%x"), BODY.replace("OTHER", "%outer")
RULES = """
pattern zero priority 2 { sum = arith.addi(x, arith.constant() {value = 0})
  replace sum with x }
pattern twice priority 1 { product = arith.muli(x, x)
  replace product with arith.addi(x, x) }
"""


def holders(body, count=5):
    return f'"toy.holder"() ({body}) : () -> ()\n' * count


def unread(text):
    return pdlpy.parse_ir(text).unread_ops


def test_a_text_is_left_unread_from_its_third_time():
    assert [unread(holders(CLOSED, count)) for count in range(1, 6)] == [0, 0, 2, 4, 6]


def test_a_walk_reads_only_the_regions_that_have_what_is_sought():
    module = pdlpy.parse_ir(holders(CLOSED))
    assert len(list(module.walk(["toy.holder"]))) == 9
    assert module.unread_ops == 6
    assert len(list(module.walk(["arith.addi"]))) == 15
    assert module.unread_ops == 0


def test_a_use_in_an_unread_region_counts():
    module = pdlpy.parse_ir("%outer = arith.constant 1 : i32\n" + holders(CAPTURING))
    assert module.unread_ops == 6
    assert next(module.walk()).results[0].use_count == 5


def test_a_region_that_is_read_late_knows_its_uses():
    module = pdlpy.parse_ir(holders(CLOSED))
    *_, last = (op for op in module.walk([]) if op.regions)
    module._document.find_uses()
    assert module.unread_ops == 6
    assert last.regions[0].blocks[0].arguments[0].use_count == 2


def test_a_region_that_is_read_late_knows_the_uses_in_its_own_regions():
    module = pdlpy.parse_ir(holders(f"{{\n%outer = toy.value\n{holders(CAPTURING, 3)}}}"))
    module._document.find_uses()
    assert module.unread_ops
    assert [op.results[0].use_count for op in module.walk() if op.name == "toy.value"] == [3] * 5


def test_a_repeat_whose_outer_value_is_missing_is_an_error():
    defined = f"toy.scope {{\n%outer = toy.value\n{holders(CAPTURING)}}}\n"
    with pytest.raises(pdlpy.PdlError, match="%outer is not defined") as raised:
        pdlpy.parse_ir(defined + holders(CAPTURING, 1))
    assert raised.value.location.line == defined.count("\n") + 3


def test_a_repeat_counts_towards_the_limit_of_nesting():
    depth = limits.REGION_DEPTH - 1
    nested = f"{{\n{holders(CLOSED, 1)}}}"
    text = holders(nested) + "toy.scope {\n" * depth + holders(nested, 1) + "}\n" * depth
    with pytest.raises(pdlpy.PdlError, match="regions nest deeper"):
        pdlpy.parse_ir(text)


def test_a_fact_is_shared_only_by_regions_with_no_value_from_outside():
    for body, expected in (CLOSED, 3), (CAPTURING, 5):
        module, asked = pdlpy.parse_ir("%outer = toy.value\n" + holders(body)), []
        regions = [op.regions[0] for op in module.walk([]) if op.regions]
        for region in regions:
            region.fact(asked.append)
        assert len(asked) == expected


def test_a_region_whose_reading_is_interrupted_is_read_again(monkeypatch):
    *_, last = (op for op in pdlpy.parse_ir(holders(CLOSED)).walk([]) if op.regions)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Scopes, "close", Mock(side_effect=KeyboardInterrupt))
        list(last.walk())
    assert [op.name for op in last.walk()] == ["toy.holder", "arith.addi", "toy.yield"]


def test_a_late_region_takes_its_arguments_from_its_own_op():
    loop = "toy.loop (%i: TYPE) {\n  toy.use %i\n}\n"
    types = ["i8", "i16", "i32", "i64"]
    module = pdlpy.parse_ir("".join(loop.replace("TYPE", one) for one in types))
    assert module.unread_ops == 2
    assert [str(op.operands[0].type) for op in module.walk() if op.name == "toy.use"] == types


def program(chance):
    """Few names and few bodies, so that one text comes in many settings."""

    def name():
        return chance.choice(["%a", "%a", "%b", "%c"])

    def lines(depth):
        fresh = iter(chance.sample(["%b", "%c", "%d", "%e"], 4))
        return "".join(line(depth, next(fresh)) for _ in range(chance.randint(1, 4)))

    def line(depth, result):
        if depth and chance.random() < 0.6:
            if len(bodies[depth]) < 2:
                bodies[depth].append(lines(depth - 1))
            body = f"{{\n{chance.choice(bodies[depth])}toy.end\n}}"
            forms = ['"toy.holder"() (BODY) : () -> ()', "toy.loop (%c) BODY", "toy.loop BODY"]
            forms += ["scf.execute_region BODY", "func.func @f(%a: i32, %b: i32) BODY"]
            return chance.choice(forms).replace("BODY", body) + "\n"
        op = chance.choice(["addi", "muli", None])
        computed = f"{op} {name()}, {name()}" if op else "constant 0"
        return f"{result} = arith.{computed} : i32\n"

    bodies = {1: [], 2: []}
    return [f"func.func @f(%a: i32) {{\n{lines(2)}%z = toy.end\n}}\n" for _ in range(8)]


def outcome(text, rules):
    try:
        module = pdlpy.parse_ir(text)
    except pdlpy.PdlError as error:
        return str(error)
    result = pdlpy.apply(rules, module)
    graph = [
        (op.name, op.offset, op.block.offset, [(use.name, use.use_count) for use in op.operands])
        for op in module.walk()
    ]
    return str(module), [(one.pattern, one.op.offset) for one in result.applied], graph


def test_rewrites_give_what_they_give_if_all_is_read_at_once(monkeypatch):
    chance, rules = random.Random(4), pdlpy.parse_patterns(RULES)
    texts = []
    for _ in range(60):
        functions = program(chance)
        valid = [one for one in functions if not isinstance(outcome(one, rules), str)]
        texts += ["".join(valid * 2), "".join(valid * 2 + functions)]
    assert sum(unread(text) for text in texts[::2]) > 500
    lazily = [outcome(text, rules) for text in texts]
    monkeypatch.setattr(Repeats, "meet", lambda *_: None)
    assert lazily == [outcome(text, rules) for text in texts]
