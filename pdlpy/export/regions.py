"""Neither PDL nor a tuning spec can ask what a pattern writes in a region."""

from pdlpy.formats.converted import UnsayableError
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.blocks import INTO_A_BLOCK
from pdlpy.rules.rule import Rule
from pdlpy.rules.terms import subterms


def refuse_matched_regions(rule: Rule, reason: str) -> None:
    for test in rule.conditions:
        if any(one.builtin in (fn.REGION_COUNT, *INTO_A_BLOCK) for one in subterms([test.term])):
            raise UnsayableError(reason, test.location)
