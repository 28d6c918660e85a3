"""MLIR's pdl dialect as a rule format."""
