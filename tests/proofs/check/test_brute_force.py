"""`check` against trying every op of a universe that is large enough to tell the rules apart."""

import random
from functools import cache
from itertools import combinations, combinations_with_replacement, product

import pytest

import pdlpy

BOUNDS = (2, 4)
SIZES = [str(n) for n in (0, 1, 2, 3, 4, 5, 6, 8)]
ASSUMED = [
    f"umin = {low}, umax = {high}, udiv = {step}"
    for step in (1, 2, 4)
    for low, high in combinations_with_replacement((0, 1, 2, 3, 4, 5, 6, 8, 12), 2)
    if low % step == high % step == 0
]


@cache
def universe():
    lines = ['%zero = "t.zero"() : () -> i1']
    tensors = []
    for number, (dtype, size) in enumerate(product(("f16", "f32", "i8"), SIZES + ASSUMED)):
        type_ = f"tensor<{size if size in SIZES else '?'}x{dtype}>"
        lines.append(f"%n{number} = util.assume.int %any<{size}> : index" * (size in ASSUMED))
        lines.append(f"%t{number} = tensor.empty({f'%n{number}' * (size in ASSUMED)}) : {type_}")
        tensors.append((f"%t{number}", type_))
    for (value, type_), flag, entry in product(
        tensors, ("%zero", "%flag"), ("", "k = 0", "k = 1", "k = 2")
    ):
        lines.append(f'"t.op"({value}, {flag}) {{{entry}}} : ({type_}, i1) -> ()')
    return pdlpy.parse_ir("func.func @f(%any: index, %flag: i1) {\n" + "\n".join(lines) + "\n}")


def condition(chooser, depth=1):
    if depth and chooser.random() < 0.3:
        return f"({condition(chooser, 0)} or {condition(chooser, 0)})"
    bound = chooser.choice(BOUNDS)
    atom = chooser.choice(
        [
            *[f"M % {bound} == 0", f"M >= {bound}", f"M <= {bound}"] * 2,
            *[f"M == {bound}", f"M * 2 > {bound}", "static(M)", "T == f16", "T in (f16, f32)"],
            *["zero(flag)", 'has(o, "k")', f'attr(o, "k") == {bound // 4}'],
        ]
    )
    return f"not {atom}" if chooser.random() < 0.3 else atom


def rule_set(seed):
    chooser = random.Random(seed)
    priorities = {f"p{n}": chooser.randrange(4) for n in range(chooser.randint(3, 6))}
    text = "constraint zero(v) { v = t.zero() }\n"
    for name, priority in priorities.items():
        conditions = ", ".join(condition(chooser) for _ in range(chooser.choice((1, 1, 2, 3))))
        text += f"pattern {name} priority {priority} {{ o = t.op(x: T[M], flag) where {conditions} annotate o {{ {name} }} }}\n"
    return text, priorities


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(25))
def test_check_finds_what_enumeration_finds(seed):
    text, priorities = rule_set(seed)
    patterns = pdlpy.parse_patterns(text)
    takes = {name: set() for name in priorities}
    for match in pdlpy.find_matches(patterns, universe()):
        takes[match.pattern].add(match.op)
    reaches = {
        name: ops.difference(
            *(takes[other] for other in takes if priorities[other] > priorities[name])
        )
        for name, ops in takes.items()
    }
    wanted = {("never_matches", name) for name in takes if not takes[name]}
    wanted |= {("shadowed", name) for name in takes if takes[name] and not reaches[name]}
    wanted |= {
        ("tie", second, first)
        for first, second in combinations(takes, 2)
        if priorities[first] == priorities[second] and reaches[first] & reaches[second]
    }
    findings = pdlpy.check(patterns).findings
    assert {(f.kind, f.pattern, *f.by[: f.kind == "tie"]) for f in findings} == wanted, text
    for finding in findings:
        if finding.kind == "shadowed":
            assert takes[finding.pattern] <= set().union(*(takes[name] for name in finding.by))
