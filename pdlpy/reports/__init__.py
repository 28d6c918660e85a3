"""Explanations and coverage, from the events of a run."""
