"""Seeded random programs that carry values of one type through calls, loops, branches and blocks."""

from random import Random

from tests.rewrite import imperative

EDGES = [0, 1, -1, 2, 31, 32, 63, 2**31, 2**31 - 1, 2**32, 2**32 - 1, -(2**32), 2**63 - 1, -(2**63)]


class Function(imperative.Function):
    """On i64, with no memory. It may call the function of the seed before."""

    TYPE = "i64"
    SHOW = """%c = arith.constant 32 : i64
      %top = arith.shrui %v, %c : i64
      %high = arith.trunci %top : i64 to i32
      %low = arith.trunci %v : i64 to i32
      vector.print %high : i32
      vector.print %low : i32"""
    OPS = "addi", "subi", "muli", "andi", "ori", "xori", "minsi", "maxsi", "minui", "maxui"

    def __init__(self, seed, first):
        self.name, self.random, self.lines, self._count = f"f{seed}", Random(seed), [], 0
        self._kinds = [self._add, self._add, self._constant, self._unusual] * 2 + [self._show]
        self._kinds += [self._branch, self._loop, self._blocks, self._while, self._switch]
        self._kinds += [self._call] * (seed % 3 != 0 and seed > first)
        self._before = f"f{seed - 1}"
        self._last = self._body(["%x", "%y"], depth=0)

    @property
    def text(self):
        body = "\n".join(self.lines)
        return f"""func.func @{self.name}(%x: i64, %n: index, %y: i64) -> (i64, index, i64) {{
          %i0 = arith.constant 0 : index
          %i1 = arith.constant 1 : index
          {body}
          cf.cond_br {self._last_condition}, ^a({self._last} : i64), ^b(%y, %n, {self._last} : i64, index, i64)
        ^a(%p: i64):
          %flag = arith.index_cast %n : index to i32
          cf.switch %flag : i32, [default: ^b(%p, %n, %x : i64, index, i64), 2: ^b(%x, %i0, %p : i64, index, i64)]
        ^b(%q: i64, %k: index, %r: i64):
          return %q, %k, %r : i64, index, i64
        }}
        """.replace("i64", self.TYPE)

    def _body(self, values, depth):
        last = super()._body(values, depth)
        if depth == 0:
            self._last_condition = self._condition([*values, last])
        return last

    def _number(self):
        return self.random.choice([*EDGES, *[self.random.getrandbits(64) - 2**63] * 8])

    def _constant(self, values):
        return self._define(f"arith.constant {self._number()} : i64")

    def _add(self, values):
        kind = self.random.choice(self.OPS)
        return self._define(f"arith.{kind} {self._pick(values)}, {self._pick(values)} : i64")

    def _unusual(self, values):
        """A shift or a division, by an amount that is safe."""
        kind = self.random.choice(
            ["shli", "shrui", "shrsi", "divui", "remui", "divsi", "remsi", "floordivsi"]
        )
        mask = self._define(f"arith.constant {63 if kind[:2] == 'sh' else 2**62 - 1} : i64")
        amount = self._define(f"arith.andi {self._pick(values)}, {mask} : i64")
        amount = self._define(f"arith.ori {amount}, {self._define('arith.constant 1 : i64')} : i64")
        return self._define(f"arith.{kind} {self._pick(values)}, {amount} : i64")

    def _call(self, values):
        at, types = self._fresh(), "(i64, index, i64) -> (i64, index, i64)"
        arguments = f"{self._pick(values)}, %i1, {self._pick(values)}"
        self.lines.append(f"%c{at}:3 = func.call @{self._before}({arguments}) : {types}")
        return f"%c{at}#{self.random.choice((0, 2))}"

    def _while(self, values):
        at = self._fresh()
        self.lines.append(f"""%w{at}:2 = scf.while (%k{at} = %i0, %u{at} = {self._pick(values)}) : (index, i64) -> (i64, index) {{
          %go{at} = arith.cmpi ult, %k{at}, %n : index
          scf.condition(%go{at}) %u{at}, %k{at} : i64, index
        }} do {{
        ^bb0(%a{at}: i64, %j{at}: index):
          %next{at} = arith.addi %j{at}, %i1 : index""")
        self.lines += f"scf.yield %next{at}, {self._add([*values, f'%a{at}'])} : index, i64", "}"
        return f"%w{at}#0"

    def _switch(self, values):
        arms = (
            f"{head} {{ scf.yield {self._pick(values)} : i64 }}" for head in ("case 1", "default")
        )
        return self._define(f"scf.index_switch %n -> i64\n{chr(10).join(arms)}")


class Complex(Function):
    TYPE = "complex<f32>"
    SHOW = """%re = complex.re %v : complex<f32>
      %im = complex.im %v : complex<f32>
      vector.print %re : f32
      vector.print %im : f32"""

    def _constant(self, values):
        parts = (f"arith.constant {self.random.randint(-9, 9)}.5 : f32" for _ in "ri")
        return self._define("complex.create {}, {} : i64".format(*map(self._define, parts)))

    def _add(self, values):
        kind = self.random.choice(["add", "sub"])
        return self._define(f"complex.{kind} {self._pick(values)}, {self._pick(values)} : i64")

    def _unusual(self, values):
        return self._define(f"complex.neg {self._pick(values)} : i64")

    def _condition(self, values):
        a, b = (self._define(f"complex.{part} {self._pick(values)} : i64") for part in ("re", "im"))
        return self._define(f"arith.cmpf olt, {a}, {b} : f32")


def program(kind, seeds):
    functions, main = [kind(seed, seeds[0]) for seed in seeds], kind(-1, 0)
    main.lines = []
    for function in functions:
        for turns in range(3):
            x, y, at = main._constant([]), main._constant([]), main._fresh()
            types = "(i64, index, i64) -> (i64, index, i64)"
            main.lines.append(f"%r{at}:3 = call @{function.name}({x}, %i{turns}, {y}) : {types}")
            main._show([f"%r{at}#0"])
            main._show([f"%r{at}#2"])
    head = "\n".join(f"%i{n} = arith.constant {n} : index" for n in range(3))
    return (
        f"func.func @note(%v: {kind.TYPE}) {{\n{kind.SHOW}\nreturn\n}}\n"
        + "".join(function.text for function in functions)
        + "\n".join(["func.func @main() {", head, *main.lines, "return\n}\n"]).replace(
            "i64", kind.TYPE
        )
    )
