"""Facts about what loops and branches pass on."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.analysis.probes import allows, index_facts

small = st.integers(-6, 12)


def constants(**values):
    return "".join(f"%{name} = arith.constant {value} : index\n" for name, value in values.items())


@pytest.mark.parametrize("dialect", ["scf", "affine"])
@given(start=small, stop=small, step=st.integers(1, 5), first=small, more=small)
def test_a_loop_of_known_length_is_followed_exactly(dialect, start, stop, step, first, more):
    head = "%start to %stop step %step" if dialect == "scf" else f"{start} to {stop} step {step}"
    facts = index_facts(f"""{constants(start=start, stop=stop, step=step, first=first, more=more)}
      %last = {dialect}.for %i = {head} iter_args(%sum = %first) -> index {{
        %next = arith.addi %sum, %more : index
        {dialect}.yield %next : index
      }}""")
    turns = range(start, stop, step)
    assert facts("%last")[:2] == (first + more * len(turns),) * 2
    assert all(allows(facts("%sum"), first + more * turn) for turn in range(len(turns)))
    assert not turns or facts("%i")[:2] == (turns[0], turns[-1])


def test_a_sum_of_counters_is_bounded():
    facts = index_facts(f"""{constants(zero=0, two=2, eight=8)}
      %last = scf.for %i = %zero to %eight step %two iter_args(%sum = %zero) -> index {{
        %next = arith.addi %sum, %i : index
        scf.yield %next : index
      }}""")
    assert facts("%last") == (0, 24, 2)


@pytest.mark.parametrize("order", [("%rows", "%last"), ("%last", "%rows")])
def test_the_order_of_questions_does_not_matter(order):
    facts = index_facts(f"""{constants(zero=0, one=1)}
      %m = util.assume.int %any<umin = 8, umax = 64, udiv = 8> : index
      %x = tensor.empty(%m) : tensor<?xf32>
      %y = scf.for %i = %zero to %other step %one iter_args(%old = %x) -> tensor<?xf32> {{
        %rows = tensor.dim %old, %zero : tensor<?xf32>
        %new = tensor.empty(%rows) : tensor<?xf32>
        scf.yield %new : tensor<?xf32>
      }}
      %last = tensor.dim %y, %zero : tensor<?xf32>""")
    assert list(map(facts, order)) == [(8, 64, 8)] * 2


def test_an_unsigned_loop_can_count_past_a_negative_bound():
    facts = index_facts(f"""{constants(zero=0, one=1, stop=-1)}
      scf.for unsigned %i = %zero to %stop step %one {{
      }}""")
    assert allows(facts("%i"), 5)


def test_what_holds_in_one_branch_does_not_leak():
    # A size is never negative, but %any is when the other branch is taken.
    facts = index_facts(f"""{constants(zero=0)}
      %clamped = scf.if %flag -> index {{
        %t = tensor.empty(%any) : tensor<?xf32>
        %size = tensor.dim %t, %zero : tensor<?xf32>
        scf.yield %size : index
      }} else {{
        scf.yield %zero : index
      }}
      %n = arith.subi %clamped, %any : index""")
    assert allows(facts("%n"), 7) and allows(facts("%n"), 0)


def test_deeply_nested_loops_hit_no_recursion_limit():
    depth = 400
    heads = (
        f"%r{n} = scf.for %i{n} = %zero to %any step %one iter_args(%p{n + 1} = %p{n}) -> index {{"
        for n in range(depth)
    )
    tails = (f"}}\nscf.yield %r{n} : index" for n in reversed(range(1, depth)))
    body = [constants(zero=0, one=1, p0=7), *heads, f"scf.yield %p{depth} : index", *tails, "}"]
    assert index_facts("\n".join(body))("%r0") == (7, 7, 7)
