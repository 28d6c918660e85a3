"""Asks z3 whether some op can pass these tests and fail those."""
