"""IREE's tuning specs as a rule format."""
