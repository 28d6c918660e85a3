"""Finds rules that can keep each other firing for ever.

`supply` sets aside the rules that must run out of ops. `chains` follows the others, by symbolic
execution (`symbolic`), until one comes round again. The solver then writes an input for that chain,
and `search` runs it.
"""
