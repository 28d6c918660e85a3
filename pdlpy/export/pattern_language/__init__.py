"""Prints rules in the pattern language."""
