"""Reads, verifies and prints MLIR through the user's own `*-opt` program."""
