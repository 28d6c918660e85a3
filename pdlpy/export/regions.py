"""Neither PDL nor a tuning spec can match the ops of a region, or make a function of ops."""

from pdlpy.export.converted import UnsayableError
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.blocks import INTO_A_BLOCK
from pdlpy.rules.rule import Rule, all_actions, outlines
from pdlpy.rules.terms import subterms


def refuse_matched_regions(rule: Rule, reason: str) -> None:
    for test in rule.conditions:
        if any(
            subterm.builtin in (fn.REGION_COUNT, *INTO_A_BLOCK) for subterm in subterms([test.term])
        ):
            raise UnsayableError(reason, test.location)


def refuse_outlining(rule: Rule, reason: str) -> None:
    for action in filter(outlines, all_actions(rule.actions)):
        raise UnsayableError(reason, action.location)
