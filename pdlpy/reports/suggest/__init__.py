"""Drafts patterns for the ops that a rule set leaves uncovered."""
