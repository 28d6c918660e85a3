"""One rule on two programs: it is applied to the first, and would change what the second does."""

import pytest

import pdlpy
from tests.support import rewrite

M = "memref<2x2xf32>"
ZERO = f"linalg.fill ins(%zero : f32) outs(%m : {M})"
PRODUCT = f"linalg.matmul ins(%own, %own : {M}, {M}) outs(%m : {M})"
LOAD = f"%v = memref.load %m[%i, %i] : {M}"
TO_TEMPORARY = f"%t = memref.alloc() : {M}\nmemref.copy %m, %t : {M} to {M}"
FROM_TEMPORARY = f"memref.copy %t, %own : {M} to {M}"
ALLOCATION = f"%t = memref.alloc() : {M}"
VIEW = f'%c = memref.cast %t : {M} to {M}\n"t.use"(%c) : ({M}) -> ()'
GEMM = 'z = linalg.fill(_, c) p = linalg.matmul(a, b, c) do call("gemm", a, b, c) erase p'


def loop(body):
    return f"scf.for %k = %i to %n step %n {{\n{body}\n}}"


def chosen(op, type_="index"):
    return f"%r = scf.if %go -> {type_} {{\n%v = {op}\nscf.yield %v : {type_}\n}} else {{\nscf.yield %i : {type_}\n}}"


def generic(body):
    return f"""linalg.generic {{indexing_maps = [affine_map<(i, j) -> (i, j)>],
      iterator_types = ["parallel", "parallel"]}} outs(%m : {M}) {{
      ^bb0(%out{body.count("generic")}: f32):\n{body}\nlinalg.yield %zero : f32\n}}"""


SELECT = """r = scf.if(c) ^() { scf.yield(o) } ^() { scf.yield(y) }  o = OP(a, b)
  replace r with arith.select(c, OP(a, b), y)"""
INDEX, SUM = "%a = linalg.index 0 : index", "%s = arith.addi %a, %n : index"
CASES = {
    "a write that stays, before a loop": (
        GEMM,
        loop(f"{ZERO}\n{PRODUCT}"),
        f"{ZERO}\n{loop(PRODUCT)}",
        "past the linalg.matmul",
    ),
    "a write that stays, and comes later": (
        GEMM,
        f"{ZERO}\n{PRODUCT}",
        f"{PRODUCT}\n{ZERO}",
        "does not always run first",
    ),
    "two writes that go, in the other order": (
        f"{GEMM} erase z",
        f"{ZERO}\n{PRODUCT}",
        f"{PRODUCT}\n{ZERO}",
        "in the order in which they run",
    ),
    "a temporary that is read again": (
        "c = memref.copy(a, t) d = memref.copy(t, b) replace d with memref.copy(a, b) erase c",
        f"{TO_TEMPORARY}\n{FROM_TEMPORARY}\nmemref.dealloc %t : {M}",
        f"{TO_TEMPORARY}\n{FROM_TEMPORARY}\n{LOAD.replace('%m', '%t')}",
        "%t may still be read",
    ),
    "a read into a new loop": (
        """f = linalg.fill(memref.load(a, i, _), b)
        replace f with scf.for(i, i, i) -> () ^(k) {
          memref.store(memref.load(a, i, i), b, k, k)  scf.yield()
        }""",
        f"{LOAD}\nlinalg.fill ins(%v : f32) outs(%own : {M})",
        f"{LOAD}\nlinalg.fill ins(%v : f32) outs(%m : {M})",
        "into a new region",
    ),
    "an allocation with another user": (
        "c = memref.cast(memref.alloc()) replace c with memref.alloc()",
        f"{ALLOCATION}\n{VIEW}",
        f"{ALLOCATION}\n{VIEW}\n{LOAD.replace('%m', '%t')}",
        "would still use the old buffer",
    ),
    "an allocation into a loop": (
        "c = memref.cast(memref.alloc()) replace c with memref.alloc()",
        loop(f"{ALLOCATION}\n{VIEW}"),
        f"{ALLOCATION}\n{loop(VIEW)}",
        "just as often",
    ),
    "a division out of its branch": (
        SELECT.replace("o = OP", "o = _").replace("OP", '"${name(o)}"'),
        chosen("arith.muli %i, %n : index"),
        chosen("arith.remui %i, %n : index"),
        "could run where the arith.remui",
    ),
    "an index into another op": (
        "s = arith.addi(linalg.index(), n) replace s with t.add(linalg.index() {dim = 0}, n)",
        generic(f"{INDEX}\n{SUM}"),
        generic(f"{INDEX}\n{generic(SUM)}"),
        "its value differs",
    ),
}


def function(body):
    return f"""func.func @f(%m: {M}, %i: index, %n: index, %go: i1) {{
      %zero = arith.constant 0.0 : f32
      %own = memref.alloc() : {M}
      {body}
      return
    }}"""


@pytest.mark.parametrize("case", CASES)
def test_the_rule_is_applied_only_where_the_program_stays_the_same(case):
    rule, fair, unfair, reason = CASES[case]
    patterns = pdlpy.parse_patterns(f"pattern p priority 1 {{ {rule} }}")
    _, result = rewrite(patterns, function(fair))
    assert (result.counts, [one.reason for one in result.refused]) == ({"p": 1}, [])
    text, result = rewrite(patterns, function(unfair))
    assert text == function(unfair)
    assert reason in result.refused[0].reason


def test_the_index_of_an_outer_op_is_no_copy_of_an_inner_one():
    rule = "pattern p priority 1 { o = linalg.index() where present(earlier_copy(o)) }"
    inner = generic(INDEX.replace("%a", "%b"))
    assert not rewrite(rule, function(generic(f"{INDEX}\n{inner}")))[1].applied


def test_pdl_is_not_written_for_a_rule_that_relates_two_reads():
    rule = """pattern p priority 1 {
      r = arith.xori(memref.load(m, i), memref.load(m, i)) -> i8
      replace r with arith.constant() {value = 0} -> i8
    }"""
    with pytest.raises(pdlpy.PdlError, match="nothing writes to the memory in between"):
        pdlpy.convert(pdlpy.parse_patterns(rule), to="pdl")
