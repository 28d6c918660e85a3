"""Turns the solver's answer into a small module, and has the matcher confirm it."""
