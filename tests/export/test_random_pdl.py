"""Seeded random rules give the same graph in pdlpy and, exported, in MLIR.

Each rule takes a `toy.root` and makes ops that no rule asks for, and no root uses another. So the
order of the roots cannot show, while several rules still compete for one.
"""

import random
import re

import pytest

import pdlpy
from tests.export.pdl_cases import toy
from tests.frontend.importers.judge import by_mlir, function, graphs
from tests.support import rewrite

pytestmark = pytest.mark.llvm

INNER = ("p", "q")
TYPES = ("i32", "i32", "f32")
NUMBERS = ("1 : i32", "1 : i64", "2 : i32")


class RandomRule:
    def __init__(self, rng):
        self.rng = rng
        self.statements = []
        self.values, self.ranges, self.types, self.attributes = [], [], [], []

    def named(self, names, letter, share):
        """A new name, or sometimes one that is there."""
        if names and self.rng.random() < share:
            return self.rng.choice(names)
        names.append(f"{letter}{len(names)}")
        return names[-1]

    def type(self):
        return self.rng.choice(["i32", "f32", "(i32, f32)", *[None] * 3]) or self.named(
            self.types, "T", 0.5
        )

    def operand(self, depth):
        if depth and self.rng.random() < 0.4:
            result = f"{self.op(self.rng.choice(INNER), depth - 1)}.{self.rng.choice((0, 0, 1))}"
            self.values.append(result)
            return result
        value = self.named(self.values, "x", 0.2)
        return f"{value}: {self.type()}" if self.rng.random() < 0.25 else value

    def op(self, name, depth):
        rng = self.rng
        operands = [self.operand(depth) for _ in range(rng.choice((0, 1, 1, 2, 2)))]
        turns = "commutative " * (len(operands) == 2 and rng.random() < 0.4)
        if not turns and rng.random() < 0.5:
            operands.append(f"{self.named(self.ranges, 'xs', 0.1)}...")
        tail = ""
        if rng.random() < 0.3:
            wanted = rng.choice(["1", "`1 : i32`", None]) or self.named(self.attributes, "k", 0.5)
            tail = f" {{k = {wanted}}}"
        if rng.random() < 0.25:
            tail += f" -> ({self.type()}, {rng.choice(['...', None]) or self.type()})"
        own = "top" if name == "root" else f"o{len(self.statements)}"
        self.statements.append(f"{own} = {turns}toy.{name}({', '.join(operands)}){tail}")
        return own

    def new_op(self, name):
        rng, spread = self.rng, [f"{one}..." for one in self.ranges]
        operands = [one for one in (*self.values, *spread) if rng.random() < 0.5]
        entries = ", ".join(f"{one} = {one}" for one in self.attributes)
        return f"new.{name}({', '.join(operands)})" + (f" {{{entries}}}" if entries else "")

    def text(self, name):
        rng = self.rng
        self.op("root", 2)
        if self.types and rng.random() < 0.3:
            self.statements.append(f"where {self.types[0]} == f32 or {self.types[-1]} == i32")
        made = f"{self.new_op(name)} -> {rng.choice(['i32', *self.types])}"
        ways = [self.new_op(name)] * 3 + [f"new.outer({made})", f"({made}, {made})"]
        replacement = rng.choice(ways + self.values[:1])
        if "commutative" in "".join(self.statements):
            replacement = ways[0]  # which is never refused, so that only the first order counts
        body = "\n".join([*self.statements, f"replace top with {replacement}"])
        return f"pattern {name} priority {rng.choice((-1, 1, 1, 40000))} {{\n{body}\n}}\n"


def random_graph(rng, numbers=NUMBERS):
    values, lines = ["a", "b", "f"], []
    for number in range(70):
        name = rng.choice(INNER) if number < 14 else "root"
        results = [f"v{number}_{index}" for index in range(rng.choice((1, 1, 2)))]
        operands = " ".join(rng.choices(values, k=rng.choice((0, 1, 1, 2, 2, 2, 3))))
        attribute = f" {{k = {rng.choice(numbers)}}}" * (rng.random() < 0.7)
        types = " ".join(rng.choice(TYPES) for _ in results)
        lines.append(f"{' '.join(results)} = {name} {operands}{attribute} : {types}")
        values += results * (name != "root")
    return function(toy(*lines))


def exports(seeds):
    """A rule that would get another's ops is refused. The set is then exported without it."""
    for seed in seeds:
        rng = random.Random(seed)
        texts = {f"r{n}": RandomRule(rng).text(f"r{n}") for n in range(4)}
        while texts:
            rules = pdlpy.parse_patterns("".join(texts.values()))
            try:
                yield seed, rng, rules, pdlpy.convert(rules, to="pdl")
                break
            except pdlpy.PdlError as error:
                assert re.search("no valid op|belongs to|swapped", error.message), seed
                del texts[error.message.split()[2]]


@pytest.mark.slow
@pytest.mark.parametrize("seeds", [range(40), range(40, 80)])
def test_random_rules(seeds):
    tried, pairs, outputs, loaded_back, fired = [], [], [], [], 0
    for seed, rng, rules, pdl in exports(seeds):
        ir = random_graph(rng)
        output, result = rewrite(rules, ir)
        fired += len(result.counts)
        tried.append(seed)
        pairs.append((pdl, ir))
        outputs.append(output)
        loaded_back.append(rewrite(pdl, ir)[0])
    assert fired > len(seeds)
    for seed, *three in zip(tried, graphs(outputs), by_mlir(pairs), graphs(loaded_back)):
        assert three[0] == three[1] == three[2], seed


@pytest.mark.slow
def test_an_op_that_pdl_cannot_name_stays_as_it_is():
    cases = [
        (rules, pdl, random_graph(rng, ["1 : i7"])) for _, rng, rules, pdl in exports(range(60))
    ]
    own = graphs([rewrite(rules, ir)[0] for rules, _, ir in cases])
    left = 0
    for by_pdlpy, found in zip(own, by_mlir([case[1:] for case in cases])):
        assert not [op for op in found - by_pdlpy if op.startswith("new.")]
        left += found != by_pdlpy
    assert left > 5
