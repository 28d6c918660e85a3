"""Random index arithmetic, as MLIR text and as Python that computes the same numbers."""

from typing import NamedTuple

WORD = 1 << 64


def _truncated(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _unsigned(function):
    return lambda a, b: (function(a % WORD, b % WORD) + WORD // 2) % WORD - WORD // 2


ANY_OPERANDS = {
    "addi": lambda a, b: a + b,
    "subi": lambda a, b: a - b,
    "minsi": min,
    "maxsi": max,
    "minui": _unsigned(min),
    "maxui": _unsigned(max),
}
BY_FACTOR = {
    "muli": lambda a, b: a * b,
    "divsi": _truncated,
    "floordivsi": lambda a, b: a // b,
    "ceildivsi": lambda a, b: -(-a // b),
    "remsi": lambda a, b: a - b * _truncated(a, b),
    "divui": _unsigned(lambda a, b: a // b),
    "ceildivui": _unsigned(lambda a, b: -(-a // b)),
    "remui": _unsigned(lambda a, b: a % b),
    "andi": lambda a, b: a & b,
    "ori": lambda a, b: a | b,
    "xori": lambda a, b: a ^ b,
}
MAPS = {
    "affine.apply affine_map<()[a, b] -> (a - b * 2 + 3)>": lambda a, b: a - b * 2 + 3,
    "affine.apply affine_map<()[a, b] -> ((a + b) ceildiv 4 * 4)>": lambda a, b: (
        -(-(a + b) // 4) * 4
    ),
    "affine.apply affine_map<()[a, b] -> (a - a mod 8 + b floordiv 2)>": lambda a, b: (
        a - a % 8 + b // 2
    ),
    "affine.min affine_map<()[a, b] -> (-a + b, 16)>": lambda a, b: min(b - a, 16),
    "affine.max affine_map<()[a, b] -> (a, b - 1, 0)>": lambda a, b: max(a, b - 1, 0),
}
ARGUMENTS = "%in0: index, %in1: index, %in2: index, %flag: i1"


class Program(NamedTuple):
    """Step i defines `%v{i}`, from earlier values and a source of free choices."""

    lines: list
    steps: list

    @property
    def text(self):
        return "\n".join(self.lines)

    def run(self, random):
        values, flag = [], random.random() < 0.5
        for step in self.steps:
            values.append(step(values, random, flag))
        return values


def _input(random, index):
    step = random.choice([1, 1, 2, 4, 8])
    low = random.choice([0, 1, 3, 8])
    high = low + random.choice([1, 2, 5, 20])
    if random.random() < 0.2:
        line = f"util.assume.int %in{index}<udiv = {step}> : index"
        return line, lambda _, free, __: free.randint(-9, 9) * step * free.choice([1, 1, 10**7])
    line = f"util.assume.int %in{index}<umin = {low * step}, umax = {high * step}, udiv = {step}> : index"
    return line, lambda _, free, __: free.choice([low, high, free.randint(low, high)]) * step


def _operation(random, index):
    a, b = (max(random.randrange(index), random.randrange(index)) for _ in range(2))
    kind = random.random()
    if kind < 0.45:
        name = random.choice([*ANY_OPERANDS, "subi", "subi", "addi"])
        return (
            "",
            f"arith.{name} %v{a}, %v{b} : index",
            lambda v, *_: ANY_OPERANDS[name](v[a], v[b]),
        )
    if kind < 0.7:
        name, by = random.choice(list(BY_FACTOR)), random.choice([2, 3, 4, 8, -4])
        setup = f"%k{index} = arith.constant {by} : index"
        return (
            setup,
            f"arith.{name} %v{a}, %k{index} : index",
            lambda v, *_: BY_FACTOR[name](v[a], by),
        )
    if kind < 0.76:
        name = random.choice(list(BY_FACTOR))
        setup = f"%k{index} = affine.max affine_map<()[b] -> (b, 1)>()[%v{b}]"
        line = f"arith.{name} %v{a}, %k{index} : index"
        return setup, line, lambda v, *_: BY_FACTOR[name](v[a], max(v[b], 1))
    if kind < 0.84:
        line = f"arith.select %flag, %v{a}, %v{b} : index"
        return "", line, lambda v, _, flag: v[a if flag else b]
    head = random.choice(list(MAPS))
    return "", f"{head}()[%v{a}, %v{b}]", lambda v, *_: MAPS[head](v[a], v[b])


def program(random, length):
    lines, steps = [], []
    for index in range(3 + length):
        *setup, line, step = _input(random, index) if index < 3 else _operation(random, index)
        lines += [*setup, f"%v{index} = {line}"]
        steps.append(step)
    return Program(lines, steps)
