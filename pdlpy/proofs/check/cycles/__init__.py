"""Finds rules that can keep each other firing for ever.

`supply` sets aside the rules that must run out of ops. `chains` follows the others, on `sketches`
of what they make, until one comes round again. The solver then writes an input for that chain, and
`search` runs it. All but the run is guesswork: it can miss a ring, but never claims one.
"""
