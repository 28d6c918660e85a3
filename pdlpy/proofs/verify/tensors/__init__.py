"""Runs and proves rules about tensors, whose elements move between indices."""
