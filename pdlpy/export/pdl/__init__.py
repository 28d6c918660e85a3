"""Writes rules as PDL, which MLIR runs without pdlpy.

PDL has no conditions, so a rule is split into `cases`, each with a constant for each of its
`choices`. `match` turns a case's tests into a `graph`, `rewrite` runs the actions on that, and
`text` prints both. MLIR checks nothing, so `safety` and `validity` settle here what `apply` checks
at each match.
"""
