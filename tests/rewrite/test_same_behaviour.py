"""A rule that is right where its ops stand side by side changes no program, wherever they stand."""

import pytest

from tests.rewrite.imperative import Function, printed, program
from tests.support import rewrite

pytestmark = pytest.mark.llvm

# Ops with the attribute `fused` are those of the kernels, and those that a rule has made.
RULES = {
    "fuse_a_load": """
        old = memref.load(buffer, at)
        sum = arith.addi(old, v)
        where not has(old, "fused")
        replace sum with call("load_add", buffer, at, v)""",
    "fuse_a_load_upward": """
        old = memref.load(buffer, at)
        sum = arith.addi(old, v)
        root old
        where not has(old, "fused"), uses(old) == 1
        replace sum with call("load_add", buffer, at, v)""",
    "fuse_a_store": """
        sum = arith.addi(v, w)
        store = memref.store(sum, buffer, at)
        where not has(store, "fused")
        do call("add_store", buffer, at, v, w)
        erase store""",
    "fuse_a_store_upward": """
        sum = arith.addi(v, w)
        store = memref.store(sum, buffer, at)
        root sum
        where not has(store, "fused")
        do call("add_store", buffer, at, v, w)
        erase store""",
    "fuse_a_load_and_a_store": """
        old = memref.load(buffer, at)
        store = memref.store(commutative arith.addi(old, v), buffer, at)
        where not has(store, "fused")
        let was = memref.atomic_rmw(v, buffer, at) {kind = "addi"} -> i64
        erase store""",
    "fuse_two_stores": """
        first = memref.store(v, buffer, at)
        second = memref.store(w, buffer, at)
        root first
        where first != second, not has(first, "fused"), not has(second, "fused")
        let last = memref.store(w, buffer, at) {fused} -> ()
        erase first
        erase second""",
    "fuse_two_divisions": """
        quotient = arith.divui(x, y)
        rest = arith.remui(x, y)
        where not has(quotient, "fused")
        let q = arith.divui(x, y) {fused}
        replace quotient with q
        replace rest with arith.subi(x, arith.muli(q, y))""",
    "fuse_at_the_guard": """
        guard = arith.cmpi(y, _)
        rest = arith.remui(x, y)
        root guard
        replace rest with arith.subi(x, arith.muli(arith.divui(x, y), y))""",
    "forward_a_store": """
        loaded = memref.load(buffer, at)
        store = memref.store(value, buffer, at)
        replace loaded with value""",
    "forward_a_load": """
        loaded = memref.load(buffer, at)
        other = memref.load(buffer, at)
        where other != loaded
        replace loaded with other""",
    "drop_a_store": """
        first = memref.store(_, buffer, at)
        second = memref.store(_, buffer, at)
        where first != second
        erase first""",
    "drop_a_store_of_what_is_there": """
        store = memref.store(memref.load(buffer, at), buffer, at)
        erase store""",
    "sink_a_load": """
        old = memref.load(buffer, at)
        sum = commutative arith.addi(old, v)
        where not has(old, "fused")
        replace sum with arith.addi(memref.load(buffer, at) {fused} -> i64, v)""",
    "sink_a_store": """
        store = memref.store(v, buffer, at)
        sum = commutative arith.addi(v, w)
        root sum
        where not has(store, "fused"), not has(sum, "fused")
        let moved = memref.store(v, buffer, at) {fused} -> ()
        replace sum with arith.addi(v, w) {fused}
        erase store""",
    "sink_a_division": """
        quotient = arith.divui(x, y)
        sum = commutative arith.addi(quotient, v)
        where not has(quotient, "fused")
        replace sum with arith.addi(arith.divui(x, y) {fused}, v)""",
    "outline_a_load": """
        old = memref.load(buffer, at)
        sum = arith.addi(old, v)
        where not has(old, "fused"), uses(old) == 1
        replace sum with call(outline("load_and_add", sum, buffer, at, v), buffer, at, v)
        erase old""",
    "outline_a_guarded_division": """
        choice = scf.if(c) ^() { scf.yield(arith.addi(arith.divui(x, y), v)) } ^() { scf.yield(z) }
        sum = commutative arith.addi(choice, w)
        replace sum with call(outline("divide", sum, c, x, y, v, z, w), c, x, y, v, z, w)""",
}


@pytest.fixture(scope="module")
def text():
    return program([Function(seed) for seed in range(120)])


@pytest.fixture(scope="module")
def before(text):
    return printed(text)


@pytest.mark.slow
@pytest.mark.parametrize("name", RULES)
def test_the_program_prints_the_same(name, text, before):
    after, result = rewrite(f"pattern {name} priority 1 {{ {RULES[name]} }}", text)
    assert result.settled
    assert result.applied
    assert printed(after) == before
