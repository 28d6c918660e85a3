"""Runs a `conversion`: the patterns in `driver`, and then all that needs none in `survey`."""
