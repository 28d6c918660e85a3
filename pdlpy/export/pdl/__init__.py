"""Writes rules as plain PDL, which calls no native function and so runs in any MLIR compiler."""
