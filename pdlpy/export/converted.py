"""What `convert` gives, and how it refuses a rule, whatever it writes."""

from __future__ import annotations

from collections.abc import Iterable

from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.blocks import INTO_A_BLOCK
from pdlpy.rules.rule import PatternSet, Rule, all_actions, outlines
from pdlpy.rules.terms import subterms
from pdlpy.source import Location, PdlError


class Converted(str):
    """The text. `warnings` says which rules were left out, and where the others differ."""

    warnings: tuple[str, ...] = ()

    @classmethod
    def of(cls, text: str, warnings: Iterable[str]) -> Converted:
        made = cls(text)
        made.warnings = tuple(warnings)
        return made


class UnsayableError(Exception):
    """The format has no way to say this. `location` is that of the condition or action."""

    def __init__(self, reason: str, location: Location | None = None) -> None:
        super().__init__(reason)
        self.location = location


def require_one_phase(patterns: PatternSet, written_as: str, why: str) -> None:
    """Leaving rules out is no cure, since a later phase is written for what the earlier make."""
    for conversion in patterns.conversions:
        problem = f"cannot write conversion {conversion.name} {written_as}"
        raise PdlError(f"{problem}: that has no way to change a type", conversion.location)
    phases = patterns.live_phases
    if len(phases) > 1:
        problem = f"cannot write phase {phases[1].phase} after phase {phases[0].phase} {written_as}"
        cure = "put each phase in a file of its own, and run what they convert to in turn"
        raise PdlError(f"{problem}: {why}; {cure}", phases[1].rules[0].location)


def refusal(rule: Rule, error: UnsayableError, written_as: str, skip: bool) -> str:
    """The warning for a rule that is left out. Without `skip`, the conversion stops here."""
    place = error.location or rule.location
    problem = f"cannot write {rule.name} {written_as}: {error}"
    if not skip:
        raise PdlError(f"{problem}; --skip-unsupported leaves it out and goes on", place)
    return f"{place}: warning: {problem}; it is left out"


def refuse_matched_regions(rule: Rule, reason: str) -> None:
    for test in rule.conditions:
        if any(part.builtin in (fn.REGION_COUNT, *INTO_A_BLOCK) for part in subterms([test.term])):
            raise UnsayableError(reason, test.location)


def refuse_outlining(rule: Rule, reason: str) -> None:
    for action in filter(outlines, all_actions(rule.actions)):
        raise UnsayableError(reason, action.location)
