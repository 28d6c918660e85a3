"""Writes rules in the formats that compilers run with no Python: tuning specs and PDL."""
