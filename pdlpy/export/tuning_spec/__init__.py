"""Writes annotating rules as a tuning spec for IREE.

A matcher of a spec is one fixed list of steps. So `splitting` first makes a case of a rule for each
value of what a matcher must name, such as an element type. Each case's `conditions` then become
alternatives of `steps`, and each alternative is an entry of the spec's list.
"""
