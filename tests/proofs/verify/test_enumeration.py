"""On random rules for i3, a verdict is what trying every constant, flag and input gives.

The judge runs the real matcher and rewriter on each module, and has its own small interpreter.
"""

import operator
import random
from itertools import product

import pytest

import pdlpy

BITS = 3
VALUES = range(-(1 << BITS - 1), 1 << BITS - 1)
POISON = "poison"
FLAGS = ("none", "nsw", "nuw", "nsw, nuw")
WRAPPING = {
    "addi": operator.add,
    "subi": operator.sub,
    "muli": operator.mul,
    "shli": operator.lshift,
}
PLAIN = {"andi": operator.and_, "ori": operator.or_, "xori": operator.xor, "maxsi": max}
NAMES = [*WRAPPING, *PLAIN, "divui", "divsi", "remui", "shrsi", "minui"]


class UndefinedError(Exception):
    pass


def signed(number):
    return (number - VALUES[0]) % len(VALUES) + VALUES[0]


def computed(name, a, b, flags):
    if name in ("divui", "divsi", "remui") and b in (0, POISON):
        raise UndefinedError
    if name == "divsi" and b == -1 and a in (VALUES[0], POISON):
        raise UndefinedError
    if POISON in (a, b):
        return POISON
    ua, ub = a % len(VALUES), b % len(VALUES)
    if name in ("shli", "shrsi") and ub >= BITS:
        return POISON
    if name in WRAPPING:
        exact, unsigned = WRAPPING[name](a, b), WRAPPING[name](ua, ub)
        wraps = "nsw" in flags and exact not in VALUES, "nuw" in flags and unsigned >> BITS
        return POISON if any(wraps) else signed(exact)
    others = {
        "divui": lambda: ua // ub,
        "divsi": lambda: int(a / b),
        "remui": lambda: ua % ub,
        "shrsi": lambda: a >> b,
        "minui": lambda: min(ua, ub),
    }
    return signed(PLAIN[name](a, b) if name in PLAIN else others[name]())


def program(module):
    function, *ops = module.walk()
    steps = [
        (
            op.name[6:],
            op.operands,
            op.results,
            op.attribute("value"),
            str(op.attribute("overflowFlags")),
        )
        for op in ops[:-1]
    ]
    return function.regions[0].blocks[0].arguments, steps, ops[-1].operands[0]


def result_of(found, inputs):
    arguments, steps, returned = found
    values = dict(zip(arguments, inputs))
    for name, operands, (result,), constant, flags in steps:
        given = [values[one] for one in operands]
        values[result] = constant.value if constant else computed(name, *given, flags)
    return values[returned]


def refines(before, after):
    for inputs in product([*VALUES, POISON], repeat=2):
        try:
            old = result_of(before, inputs)
        except UndefinedError:
            continue
        try:
            if old not in (POISON, result_of(after, inputs)):
                return False
        except UndefinedError:
            return False
    return True


def modules(tree):
    """Every module that has these ops: each value of the constant, and each set of flags."""
    ops = []

    def add(node):
        if isinstance(node, str):
            return f"%{node}"
        operands = [add(one) for one in node[1:]]
        ops.append((node[0], operands))
        return f"%{len(ops)}"

    last = add(tree)
    flags = [FLAGS if name in WRAPPING else [None] for name, _ in ops]
    for constant, *chosen in product(VALUES if "'c'" in str(tree) else [0], *flags):
        lines = [f"func.func @f(%x: i3, %y: i3) -> i3 {{\n%c = arith.constant {constant} : i3"]
        for number, ((name, operands), flag) in enumerate(zip(ops, chosen), 1):
            overflow = f"overflow<{flag}>" if flag else ""
            lines.append(f"%{number} = arith.{name} {', '.join(operands)} {overflow} : i3")
        yield "\n".join([*lines, f"return {last} : i3\n}}"])


def by_enumeration(patterns, tree):
    fired = False
    for text in modules(tree):
        module = pdlpy.parse_ir(text)
        before = program(module)
        if pdlpy.apply(patterns, module, max_rewrites=1).applied:
            fired = True
            if not refines(before, program(module)):
                return "wrong"
    return "proved" if fired else "unknown"


CONDITIONS = ["true", "c == 0", "c == 1", "c == 7", "c > 0", "c != 0", "c % 2 == 0", "c > 3"]
CONSTANTS = [
    "0",
    "1",
    "-1",
    "c",
    "-c",
    "wrap(c + c, i3)",
    "c * c",
    "~c",
    "1 << c",
    "c >> 1",
    "3 / c",
]


def random_rule(draw):
    """Most random rules are wrong, so the replacement is small or much like the match."""
    inner = draw.choice(NAMES), *draw.choice(["xy", "xx", "xc", "cx"])
    outer = draw.choice([inner[0], *NAMES])
    tree = draw.choice([inner, (outer, inner, draw.choice("xy")), (outer, inner, inner[2])])
    if tree[1:] == (inner, "c"):
        tree = outer, inner, "x"
    has_constant, leaves = "c" in inner, [one for one in "xy" if f"'{one}'" in str(tree)]

    def matched(node):
        if isinstance(node, str):
            return "arith.constant() {value = c}" if node == "c" else f"{node}: i3"
        flags = draw.choice(
            ["", ' {overflowFlags = "nsw"}', " {overflowFlags = `#arith.overflow<nuw>`}"]
        )
        return f"arith.{node[0]}({matched(node[1])}, {matched(node[2])}){flags * (node[0] in WRAPPING)}"

    def leaf():
        constant = f"arith.constant() {{value = {draw.choice(CONSTANTS[: 99 if has_constant else 3])}}} -> i3"
        return draw.choice([*leaves, constant])

    name = draw.choice([tree[0], inner[0], draw.choice(NAMES)])
    flags = draw.choice(["", " {attrs(r)...}", ' {overflowFlags = "nuw"}']) * (name in WRAPPING)
    new = draw.choice([leaf(), leaf(), f"arith.{name}({leaf()}, {leaf()}){flags}"])
    condition = draw.choice(CONDITIONS) if has_constant else "true"
    body = f"r = {matched(tree)}  where {condition}  replace r with {new}"
    return f"pattern p priority 1 {{ {body} }}", tree


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_verdicts_equal_enumeration(seed):
    draw, verdicts = random.Random(seed), set()
    for _ in range(60):
        text, tree = random_rule(draw)
        patterns = pdlpy.parse_patterns(text)
        (found,) = pdlpy.verify(patterns).patterns
        assert found.verdict == by_enumeration(patterns, tree), (text, found.reason)
        verdicts.add(found.verdict)
    assert verdicts >= {"proved", "wrong"}
