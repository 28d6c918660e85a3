"""Rewriting: the `arith` library beside MLIR's canonicalizer, and inputs that tempt N² work."""

import random

_BINARY = ("addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minui")


def foldable(count, per_function=200):
    """Chains of integer ops. A quarter are constants, many of which an op can do without."""
    chooser = random.Random(0)
    pieces = []
    for first in range(0, count, per_function):
        lines, values = [], ["%x", "%y"]
        while len(lines) < per_function - 2:
            number, other = len(lines), chooser.choice(values[-20:-1])
            if chooser.random() < 1 / 3:
                name = chooser.choice(("addi", "subi", "muli", "xori"))
                constant, other = chooser.choice((name == "muli", 3, 5, 7)), f"%c{number}"
                lines.append(f"  {other} = arith.constant {constant:d} : i32\n")
            else:
                name = chooser.choice(_BINARY)
            lines.append(f"  %{number} = arith.{name} {values[-1]}, {other} : i32\n")
            values.append(f"%{number}")
        pieces.append(f"func.func @f{first}(%x: i32, %y: i32) -> i32 {{\n")
        pieces += [*lines, f"  return {values[-1]} : i32\n}}\n"]
    return "".join(pieces)
