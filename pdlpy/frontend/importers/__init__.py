"""Reads the rule formats that are MLIR text: PDL, and IREE's tuning specs."""
