"""The rule formats that are MLIR text, and the choice of a reader for a file."""
