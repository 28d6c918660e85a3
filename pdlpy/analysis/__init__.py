"""Proofs about a set of patterns: dead, shadowed and tied ones."""
