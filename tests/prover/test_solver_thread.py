"""A z3 context is used by one thread at a time."""

import gc

import z3

from pdlpy.prover.query import interruptible


def test_no_garbage_is_collected_while_the_solver_runs():
    assert interruptible(z3.Context(), gc.isenabled) is False
    assert gc.isenabled()
