"""Rewriting: the `arith` library beside MLIR's canonicalizer, and inputs that tempt N² work."""

import random
from collections.abc import Callable
from typing import NamedTuple

_BINARY = ("addi", "subi", "muli", "andi", "ori", "xori", "maxsi", "minui")


def foldable(count, per_function=200, seed=0):
    """Chains of integer ops. A quarter are constants, many of which an op can do without."""
    chooser = random.Random(seed)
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


class Job(NamedTuple):
    """Rules, a module of any size, and how many rewrites that makes for each unit of size."""

    patterns: str
    module: Callable[[int], str]
    rewrites: int


def _patterns(*bodies):
    return "".join(
        f"pattern p{n} priority 1 {{ root o {body} }}\n" for n, body in enumerate(bodies)
    )


def _function(lines, name="f"):
    """One op uses all the values that are named `%r...`."""
    kept = [line.split()[0] for line in lines if line.startswith("%r")]
    keep = f'"t.keep"({", ".join(kept)}) : ({", ".join(["i32"] * len(kept))}) -> ()'
    return f"func.func @{name}(%x: i32) {{\n  " + "\n  ".join([*lines, keep, "return\n}\n"])


def _each(count, *lines):
    return [line.replace("#", str(number)) for number in range(count) for line in lines]


def _chain(user):
    def module(count):
        lines = ["%zero = arith.constant 0 : i32", "%0 = arith.muli %x, %x : i32"]
        for n in range(1, count + 1):
            lines.append(f"%{n} = arith.addi %{n - 1}, %zero : i32")
            lines.append(f"%r{n} = {user} %x, %{n} : i32")
        return _function(lines)

    return Job(
        _patterns("o = arith.addi(x, arith.constant() {value = 0}) replace o with x"), module, 1
    )


_A, _B = '%r_a# = "t.a"(%x) : (i32) -> i32', '%r_b# = "t.b"(%x) : (i32) -> i32'
_FIND = _patterns("o = t.a(x) b = t.b(x) replace o with t.c(x)")
_PAIR = _patterns("""o = t.a(x) -> T  b = t.b(x)
  let both = t.both(x) -> (T, T)  replace o with both.0  replace b with both.1""")
_OWN = "%y# = arith.constant # : i32"
_A2, _B2 = (f'%r_{op}# = "t.{op}"(%x, %y#) : (i32, i32) -> i32' for op in "ab")


def _sharing(patterns, rewrites, *lines, last=()):
    return Job(patterns, lambda count: _function([*_each(count, *lines), *last]), rewrites)


JOBS = {
    "a user found late": _sharing(_FIND, 1, _A, last=_each(1, _B)),
    "a user never found": _sharing(_FIND, 0, _A),
    "a user for every op": _sharing(_PAIR, 1, _A, _B),
    "a user with a second operand": _sharing(
        _patterns("o = t.a(x, y) b = t.b(x, y) replace o with t.c(x) replace b with x"),
        *(1, _OWN, _A2, _B2),
    ),
    "a user of the wrong constant": _sharing(
        _patterns("o = t.a(x, _) b = t.b(x, arith.constant() {value = -1}) erase o"),
        *(0, _OWN, _A2, _B2),
    ),
    "uses(x)": _sharing(_patterns("o = t.a(x) where uses(x) > 1 replace o with t.c(x)"), 1, _A),
    "a chain, with other users": _chain("arith.muli"),
    "a chain, with adds as users": _chain("arith.addi"),
}

JOBS["a chain, under arith"] = _chain("math.ipowi")._replace(patterns='include "arith"')

_NEW = {
    "regions": "scf.execute_region() ^() { scf.yield(t.c(x) -> T) }",
    "calls": 'call("kernel_${int(n)}", x)',
    "outlines": 'call(outline("part", o, x), x)',
}
_NUMBERED = '%r# = "t.a"(%x) {n = #} : (i32) -> i32'


def _functions(count):
    return "".join(_function([line], f"f{n}") for n, line in enumerate(_each(count, _NUMBERED)))


for _kind, _new in _NEW.items():
    _rule = _patterns(f"o = t.a(x) {{n = n}} -> T replace o with {_new}")
    JOBS[f"{_kind} in one function"] = _sharing(_rule, 1, _NUMBERED)
    JOBS[f"{_kind} in many functions"] = Job(_rule, _functions, 1)
