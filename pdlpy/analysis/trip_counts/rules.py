"""Looks up what an op's definition says of how often things run."""

from pdlpy.dialects.registry import definition_of, shipped
from pdlpy.dialects.runs import RunRule, Runs
from pdlpy.ir.nodes import Op


def run_rule(op: Op) -> RunRule | None:
    """A dialect file cannot state one, so an op that a user redefines keeps the shipped rule."""
    return definition_of(op).runs or shipped(op.name).runs


def run_kind(op: Op | None) -> Runs | None:
    rule = run_rule(op) if op else None
    return rule.kind if rule else None
