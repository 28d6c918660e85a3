"""MLIR text as ops, values and blocks: reading, querying, changing and printing it."""
