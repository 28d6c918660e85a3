"""Seeded random functions with loops, branches, calls, loads, stores and guarded divisions."""

from random import Random

from tests.proofs.verify.semantics.judges import LIBRARY
from tests.support import run

BUFFER = "memref<2xi64>"
PRELUDE = f"""
memref.global "private" @shared : {BUFFER} = dense<5>
func.func private @printI64(i64)
func.func private @printNewline()
func.func private @show(%v: i64) {{
  call @printI64(%v) : (i64) -> ()
  call @printNewline() : () -> ()
  return
}}
func.func private @load_add(%m: {BUFFER}, %i: index, %v: i64) -> i64 {{
  %old = memref.load %m[%i] {{fused}} : {BUFFER}
  %sum = arith.addi %old, %v {{fused}} : i64
  return %sum : i64
}}
func.func private @add_store(%m: {BUFFER}, %i: index, %v: i64, %w: i64) {{
  %sum = arith.addi %v, %w {{fused}} : i64
  memref.store %sum, %m[%i] {{fused}} : {BUFFER}
  return
}}
func.func private @bump_shared(%i: index, %v: i64) {{
  %m = memref.get_global @shared : {BUFFER}
  call @add_store(%m, %i, %v, %v) : ({BUFFER}, index, i64, i64) -> ()
  return
}}
"""
SIGNATURE = f"({BUFFER}, {BUFFER}, i64, i64, index) -> ()"
# Two buffers, which may be one; two numbers, which may be 0; and how often loops turn.
CALLS = [
    "%p, %q, %seven, %two, %i2",
    "%p, %p, %seven, %zero, %i2",
    "%global, %q, %zero, %seven, %i0",
    "%q, %global, %two, %zero, %i1",
]


class Function:
    """`values` are those that the next op may use."""

    def __init__(self, seed):
        self.name, self.random, self.lines, self._count = f"f{seed}", Random(seed), [], 0
        every = ["%a", "%b", "%local", "%view", "%global"]
        self._buffers = self.random.sample(every, self.random.choice([1, 2, 2, 3]))
        self._kinds = [self._load, self._store, self._add] * 3 + [self._divide, self._call]
        self._kinds += [self._branch, self._branch, self._loop, self._blocks, self._show]
        self._body(["%x", "%y"], depth=0)
        for buffer in self._buffers:
            for index in "%i0", "%i1":
                self._show([self._define(f"memref.load {buffer}[{index}] {{fused}} : {BUFFER}")])

    @property
    def text(self):
        body = "\n".join(self.lines)
        return f"""func.func @{self.name}(%a: {BUFFER}, %b: {BUFFER}, %x: i64, %y: i64, %n: index) {{
          %i0 = arith.constant 0 : index
          %i1 = arith.constant 1 : index
          %zero = arith.constant 0 : i64
          %local = memref.alloca() : {BUFFER}
          memref.copy %b, %local : {BUFFER} to {BUFFER}
          %view = memref.cast %local : {BUFFER} to {BUFFER}
          %global = memref.get_global @shared : {BUFFER}
          {body}
          return
        }}
        """

    def _fresh(self):
        self._count += 1
        return self._count

    def _define(self, text):
        name = f"%v{self._fresh()}"
        self.lines.append(f"{name} = {text}")
        return name

    def _pick(self, values):
        return self.random.choice(values[-self.random.choice([1, 2, 4, 100]) :])

    def _place(self):
        return self.random.choice(self._buffers), self.random.choice(["%i0", "%i0", "%i0", "%i1"])

    def _body(self, values, depth):
        values = list(values)
        for _ in range(self.random.randint(6, 14) if depth == 0 else self.random.randint(1, 4)):
            kind = self.random.choice(self._kinds)
            nests = kind in (self._branch, self._loop, self._blocks)
            made = (depth < 2 and kind(values, depth + 1)) if nests else kind(values)
            values += [made] if made else []
        for value in values[-2:]:
            self._show([value])
        return self._pick(values)

    def _load(self, values):
        return self._define("memref.load {}[{}] : {}".format(*self._place(), BUFFER))

    def _store(self, values):
        buffer, index = self._place()
        self.lines.append(f"memref.store {self._pick(values)}, {buffer}[{index}] : {BUFFER}")

    def _add(self, values):
        kind = self.random.choice(["addi", "addi", "addi", "xori"])
        return self._define(f"arith.{kind} {self._pick(values)}, {self._pick(values)} : i64")

    def _show(self, values):
        # Most calls would stop every rewrite, so this keeps the value and prints it later.
        self.lines.append(f"func.call @note({self._pick(values)}) : (i64) -> ()")

    def _divide(self, values):
        number, divisor = self.random.choice([("%x", "%y"), ("%y", "%x")])
        guard = self._define(f"arith.cmpi ne, {divisor}, %zero : i64")
        result = self._define(f"scf.if {guard} -> i64 {{")
        inner = list(values)
        for kind in self.random.choices(["divui", "remui"], k=self.random.randint(1, 2)):
            inner.append(self._define(f"arith.{kind} {number}, {divisor} : i64"))
            inner.append(self._add(inner))
        self.lines += f"scf.yield {inner[-1]} : i64", "} else {", "scf.yield %zero : i64", "}"
        return result

    def _call(self, values):
        (buffer, index), value = self._place(), self._pick(values)
        match self.random.randrange(4):
            case 0:
                return self._define(
                    f"func.call @load_add({buffer}, {index}, {value}) : ({BUFFER}, index, i64) -> i64"
                )
            case 1:
                types = f"({BUFFER}, index, i64, i64) -> ()"
                self.lines.append(f"func.call @add_store({buffer}, {index}, {value}, %x) : {types}")
            case 2:
                self.lines.append(f"func.call @bump_shared({index}, {value}) : (index, i64) -> ()")
            case _:
                self.lines.append(f"func.call @show({value}) : (i64) -> ()")
        return None

    def _condition(self, values):
        return self._define(f"arith.cmpi ult, {self._pick(values)}, {self._pick(values)} : i64")

    def _branch(self, values, depth):
        result = self._define(f"scf.if {self._condition(values)} -> i64 {{")
        for ending in "} else {", "}":
            self.lines += f"scf.yield {self._body(values, depth)} : i64", ending
        return result

    def _loop(self, values, depth):
        at = self._fresh()
        head = f"scf.for %t{at} = %i0 to %n step %i1 iter_args(%s{at} = {self._pick(values)})"
        result = self._define(f"{head} -> i64 {{")
        self.lines += f"scf.yield {self._body([*values, f'%s{at}'], depth)} : i64", "}"
        return result

    def _blocks(self, values, depth):
        """A loop of blocks, which turns at least once, with a block in it that may be passed by."""
        result, at = self._define("scf.execute_region -> i64 {"), self._fresh()
        before = self._body(values, depth)
        self.lines += f"cf.br ^head{at}(%i0 : index)", f"^head{at}(%t{at}: index):"
        values = [*values, before]
        values.append(self._body(values, depth))
        self.lines += f"cf.cond_br {self._condition(values)}, ^arm{at}, ^end{at}", f"^arm{at}:"
        self._body(values, depth)
        self.lines += f"cf.br ^end{at}", f"^end{at}:"
        last = self._body(values, depth)
        turn = self._define(f"arith.addi %t{at}, %i1 : index")
        again = self._define(f"arith.cmpi ult, {turn}, %n : index")
        self.lines += f"cf.cond_br {again}, ^head{at}({turn} : index), ^out{at}", f"^out{at}:"
        self.lines += f"scf.yield {last} : i64", "}"
        return result


def program(functions):
    """It prints a line for each call of `show`, and after each function a digest of its notes."""
    calls = [
        f"""func.call @{function.name}({arguments}) : {SIGNATURE}
        %d{function.name}_{at} = memref.load %digest[] {{fused}} : memref<i64>
        func.call @show(%d{function.name}_{at}) : (i64) -> ()"""
        for function in functions
        for at, arguments in enumerate(CALLS)
    ]
    return f"""{PRELUDE}
    memref.global "private" @digest : memref<i64> = dense<0>
    func.func private @note(%v: i64) {{
      %digest = memref.get_global @digest : memref<i64>
      %factor = arith.constant 1000003 : i64
      %old = memref.load %digest[] {{fused}} : memref<i64>
      %shifted = arith.muli %old, %factor : i64
      %new = arith.xori %shifted, %v : i64
      memref.store %new, %digest[] {{fused}} : memref<i64>
      return
    }}
    {"".join(function.text for function in functions)}
    func.func @main() {{
      %i0 = arith.constant 0 : index
      %i1 = arith.constant 1 : index
      %i2 = arith.constant 2 : index
      %zero = arith.constant 0 : i64
      %two = arith.constant 2 : i64
      %seven = arith.constant 7 : i64
      %digest = memref.get_global @digest : memref<i64>
      %global = memref.get_global @shared : {BUFFER}
      %p = memref.alloca() : {BUFFER}
      %q = memref.alloca() : {BUFFER}
      memref.copy %global, %p : {BUFFER} to {BUFFER}
      memref.copy %global, %q : {BUFFER} to {BUFFER}
      {chr(10).join(calls)}
      return
    }}"""


def printed(text):
    passes = "--convert-complex-to-standard", "--convert-scf-to-cf", "--convert-to-llvm"
    passes += ("--reconcile-unrealized-casts",)
    lowered = run("mlir-opt-22", *passes, text=text)
    options = "--entry-point-result=void", f"--shared-libs={LIBRARY}", "-O0"
    return run("mlir-runner-22", *options, text=lowered).split()
