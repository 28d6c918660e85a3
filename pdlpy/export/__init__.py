"""Writes rules out again: in the pattern language, as PDL, or as a tuning spec for IREE."""
