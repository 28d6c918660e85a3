"""Finds the rules that match at an op, and why the others do not."""
