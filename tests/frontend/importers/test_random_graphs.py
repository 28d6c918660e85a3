"""Rules in pdlpy's own language reach the fixed point that MLIR reaches with the same rules in PDL.

The rules are confluent, and MLIR neither folds nor erases unregistered ops, so order cannot show.
"""

import random
from collections import Counter

import pytest

import pdlpy
from tests.frontend.importers.judge import ALIASES, by_mlir, function, graphs
from tests.frontend.importers.pdl_cases import pdl_text
from tests.support import rewrite

pytestmark = pytest.mark.llvm

OWN = """
pattern add_zero priority 2 {
  sum = commutative toy.add(x, toy.const() {value = 0})
  replace sum with x
}
pattern expand_sub priority 1 {
  diff = toy.sub(x, y) -> T
  replace diff with toy.add(x, toy.neg(y) -> T)
}
pattern same_max priority 1 {
  most = toy.max(x, x)
  replace most with x
}
pattern split_divmod priority 1 {
  both = toy.divmod(x, y) -> (T, T)
  replace both with (toy.div(x, y) -> T, toy.mod(x, y) -> T)
}
pattern second_of_pair priority 1 {
  pair = toy.pair(_, y)
  copy = toy.copy(pair.1)
  replace copy with y
}
pattern unroll_sum priority 1 {
  total = toy.sum(x, y, rest...) {tag = tag} -> T
  replace total with toy.sum(toy.add(x, y) {tag = tag} -> T, rest...) {tag = tag}
}
pattern sum_of_one priority 1 {
  total = toy.sum(x)
  replace total with x
}
"""
ZERO = '%v = attribute = 0 : i32; %z = operation "toy.const" {"value" = %v} -> (%t : !t); %zero = result 0 of %z'
XY = "%x = operand; %y = operand; %t = type"
PDL = pdl_text(
    "rules",
    *(
        f"""%x = operand; %t = type; {ZERO}; %op = operation "toy.add"({order} : !v, !v) -> (%t : !t)
        rewrite %op {{; replace %op with (%x : !v); }}"""
        for order in ("%x, %zero", "%zero, %x")
    ),
    f"""{XY}; %op = operation "toy.sub"(%x, %y : !v, !v) -> (%t : !t)
    rewrite %op {{; %neg = operation "toy.neg"(%y : !v) -> (%t : !t); %n = result 0 of %neg
    %add = operation "toy.add"(%x, %n : !v, !v); replace %op with %add; }}""",
    """%x = operand; %t = type; %op = operation "toy.max"(%x, %x : !v, !v) -> (%t : !t)
    rewrite %op {; replace %op with (%x : !v); }""",
    f"""{XY}; %op = operation "toy.divmod"(%x, %y : !v, !v) -> (%t, %t : !t, !t)
    rewrite %op {{; %div = operation "toy.div"(%x, %y : !v, !v) -> (%t : !t); %q = result 0 of %div
    %mod = operation "toy.mod"(%x, %y : !v, !v) -> (%t : !t); %r = result 0 of %mod
    replace %op with (%q, %r : !v, !v); }}""",
    f"""{XY}; %pair = operation "toy.pair"(%x, %y : !v, !v) -> (%t, %t : !t, !t); %r = result 1 of %pair
    %op = operation "toy.copy"(%r : !v) -> (%t : !t); rewrite %op {{; replace %op with (%y : !v); }}""",
    f"""{XY}; %rest = operands; %tag = attribute
    %op = operation "toy.sum"(%x, %y, %rest : !v, !v, !vs) {{"tag" = %tag}} -> (%t : !t)
    rewrite %op {{; %add = operation "toy.add"(%x, %y : !v, !v) {{"tag" = %tag}} -> (%t : !t); %s = result 0 of %add
    %sum = operation "toy.sum"(%s, %rest : !v, !vs) {{"tag" = %tag}}; replace %op with %sum; }}""",
    """%x = operand; %t = type; %op = operation "toy.sum"(%x : !v) -> (%t : !t)
    rewrite %op {; replace %op with (%x : !v); }""",
)
OPS = {"add": 2, "sub": 2, "max": 2, "divmod": 2, "pair": 2, "copy": 1, "sum": None}


def random_graph(seed):
    """There is one zero, so that it does not matter which of two zeros a sum keeps."""
    chance = random.Random(seed)
    lines = [f'%k{n} = "toy.const"() {{value = {n} : i32}} : () -> i32' for n in range(2)]
    values = ["%a", "%b", "%k1"]
    for number in range(chance.randint(5, 40)):
        kind = chance.choice(list(OPS))
        count = OPS[kind] or chance.randint(0, 4)
        operands = [
            chance.choice([*values[-3:], chance.choice(values), "%k0"]) for _ in range(count)
        ]
        results = [f"%v{number}_{n}" for n in range(2 if kind in ("divmod", "pair") else 1)]
        tag = f"{{tag = {number}}}" if chance.random() < 0.8 else ""
        types = f"({', '.join(['i32'] * count)}) -> ({', '.join(['i32'] * len(results))})"
        lines.append(f'{", ".join(results)} = "toy.{kind}"({", ".join(operands)}) {tag} : {types}')
        values += results
    lines += [f'"toy.use"({value}) {{at = {n}}} : (i32) -> ()' for n, value in enumerate(values)]
    return function("\n".join(lines))


@pytest.mark.slow
def test_same_fixed_point_as_mlir():
    inputs = [random_graph(seed) for seed in range(100)]
    expected = by_mlir([(PDL, ir) for ir in inputs])
    own, loaded = pdlpy.parse_patterns(OWN), pdlpy.parse_patterns(ALIASES + PDL)
    for patterns in own, loaded:
        texts, results = zip(*(rewrite(patterns, ir) for ir in inputs))
        assert graphs(texts) == expected
        fired = Counter(one.pattern for result in results for one in result.applied)
        assert min(fired[name] for name in patterns.names) >= 10
    converted = pdlpy.parse_patterns(pdlpy.convert(loaded))
    assert tuple(rewrite(converted, ir)[0] for ir in inputs) == texts
