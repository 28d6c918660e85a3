"""Decides whether a plan may be committed. `checker` runs the checks, in the order of its table."""
