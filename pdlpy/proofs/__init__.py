"""The tools that ask z3 about rules: `check`, `diff` and `verify`, and what they share."""
