"""What is proved of two random bodies holds on each of many real ones."""

import random
from itertools import permutations

import pdlpy
from pdlpy.proofs.smt.prover import Proofs, live_patterns

OPS = {"math.exp": 1, "arith.addf": 2, "my.roll": 1}  # the last may have an effect
NOTES = [(), (), ("p",), ("q",), ("p", "q")]


def tree(chooser, depth, leaves):
    if depth == 0 or chooser.random() < 0.3:
        return chooser.choice(leaves)
    name = chooser.choice(list(OPS))
    return name, *(tree(chooser, depth - 1, leaves) for _ in range(OPS[name]))


def written(node):
    return node if isinstance(node, str) else f"{node[0]}({', '.join(map(written, node[1:]))})"


def pattern(chooser, number):
    notes = "".join(f"my.note({one})  " for one in chooser.choice(NOTES))
    body = f"{notes}my.end({written(tree(chooser, 2, 'pq__'))})"
    return (
        f"pattern p{number} priority 1 {{ g = my.op() ^(p, q) {{ {body} }}  annotate g {{a.b}} }}"
    )


def real_op(chooser):
    lines = [f'"my.note"(%{one}) : (f32) -> ()' for one in chooser.choice(NOTES)]

    def value(node):
        if isinstance(node, str):
            return f"%{node}"
        used, types = ", ".join(map(value, node[1:])), ", ".join(["f32"] * OPS[node[0]])
        lines.append(f'%v{len(lines)} = "{node[0]}"({used}) : ({types}) -> f32')
        return f"%v{len(lines) - 1}"

    last = value(tree(chooser, 2, "pq"))
    body = "\n".join([*lines, f'"my.end"({last}) : (f32) -> ()'])
    return f'"my.op"() ({{\n^bb0(%p: f32, %q: f32):\n{body}\n}}) : () -> ()'


def test_no_real_body_contradicts_a_proof():
    chooser = random.Random(1)
    rules = pdlpy.parse_patterns("\n".join(pattern(chooser, number) for number in range(16)))
    module = pdlpy.parse_ir("\n".join(real_op(chooser) for _ in range(1500)))
    taken = {name: set() for name in rules.names}
    for found in pdlpy.find_matches(rules, module):
        taken[found.pattern].add(found.op)
    proofs, apart, covered = Proofs(60), 0, 0
    for first, second in permutations(live_patterns(rules).values(), 2):
        if not proofs.can_match([first, second]):
            apart += 1
            assert taken[first.name].isdisjoint(taken[second.name])
        elif not proofs.can_match([first], [second]):
            covered += 1
            assert taken[first.name] <= taken[second.name]
    assert apart > 50 and covered > 2 and sum(map(bool, taken.values())) > 12
