"""What keeps z3 from corrupting its memory."""

import gc

import z3

from pdlpy.proofs.smt.query import interruptible


def test_no_garbage_is_collected_while_the_solver_runs():
    assert interruptible(z3.Context(), gc.isenabled) is False
    assert gc.isenabled()


def test_the_shortcut_for_diophantine_equations_is_never_taken():
    x, y, z = z3.Ints("x y z", z3.Context())
    solver = z3.SimpleSolver(ctx=x.ctx)
    solver.add(91 * x + 143 * y + 77 * z == 1000003, 35 * x - 33 * y >= 7, x >= 0, y >= 0, z >= 0)
    assert solver.check() == z3.sat
    counters = [name for name, _ in solver.statistics()]
    assert "arith-patches" in counters, "the question must reach z3's search for integers"
    assert not [name for name in counters if "dio" in name]
