"""Writes the file of drafts, and runs it to see that each takes its op."""

import os
from collections.abc import Iterable, Sequence
from functools import cache

from attrs import evolve

from pdlpy import files
from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.export.converted import Converted
from pdlpy.export.pattern_language.text import comment, fresh
from pdlpy.export.tuning_spec.write import write_spec
from pdlpy.ir.module import Module
from pdlpy.ir.nodes import GENERIC_HINT, Op
from pdlpy.reports.configs import TARGET_INFO, is_for_a_gpu, own_settings
from pdlpy.reports.outcomes import why_uncovered
from pdlpy.reports.suggest import targets
from pdlpy.reports.suggest.draft import Draft, draft_for, named
from pdlpy.reports.suggest.included import Included
from pdlpy.reports.suggest.lending import loans
from pdlpy.reports.suggest.safeguards import CHECKS
from pdlpy.reports.suggest.splitting import once_split
from pdlpy.reports.suggest.subject import Subject, subject_of
from pdlpy.reports.suggest.targets import Target, Trial
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.rule import Create, Erase, PatternSet, Replace, all_actions
from pdlpy.source import PdlError, printable

MOST_DRAFTS = 10
_LEFT_OUT = "There is no `{}`: a tuning spec cannot say its rules, and IREE has them built in."


def write_drafts(
    patterns: PatternSet, module: Module, line: int | None, output: files.Path | None
) -> Converted:
    included, module, facts = Included(patterns, output), module.copy(), size_facts()
    before = Trial(included.patterns, module)

    @cache
    def describe(op: Op) -> Subject:
        return subject_of(op, facts, included.declared)

    candidates: Iterable[Target] = targets.uncovered(module, before, describe)
    if line is not None:
        candidates = [targets.at_line(module, before, line)]
    drafts: list[Draft] = []
    passed_over: dict[Op, str] = {}
    names = set(included.patterns.names)
    for target in candidates:
        if len(drafts) == MOST_DRAFTS:
            break
        if target.op.opaque:
            passed_over[target.op] = f"its custom form was not read; {GENERIC_HINT}"
            continue
        target = _as_iree_has_it(target, included, facts)
        if target.taker and line is None:
            why = "takes it once IREE has split it" if target.split else why_uncovered(target.taker)
            passed_over[target.op] = f"{named(target.taker)} {why}; --line drafts one even so"
        else:
            subject = describe(target.seen)
            name = fresh(f"draft_{subject.title}", names)
            drafts.append(draft_for(name, target, subject, included, facts))
    loaded = included.load(_text(included, module, drafts, {}))
    after = Trial(loaded, module)
    for draft in drafts:
        split = draft.target.split
        if failure := _failure(draft, Trial(loaded, split[0]) if split else after):
            passed_over[draft.target.op] = failure
    drafts = [draft for draft in drafts if draft.target.op not in passed_over]
    if line is not None and passed_over:
        ((op, reason),) = passed_over.items()
        raise PdlError(f"cannot draft a pattern for this {op.name}: {reason}", op.location)
    text = _text(included, module, drafts, passed_over)
    if _only_hinders_a_spec(included, drafts):
        text = text.replace(included.line, comment(_LEFT_OUT.format(included.line)), 1)
    return Converted.of(text, map(printable, _warnings(module, drafts, passed_over)))


def _as_iree_has_it(target: Target, included: Included, facts: SizeFacts) -> Target:
    """For a GPU, if the IR or the rules show that it is one, and IREE has not configured it yet."""
    op = target.op
    split = None if own_settings(op) else once_split(op, facts)
    if split is None:
        return target
    lent = (loan.settings for loan in loans(included.patterns, op, facts))
    if TARGET_INFO not in op.part.source.text and not any(map(is_for_a_gpu, lent)):
        return target
    return evolve(target, split=split, taker=Trial(included.patterns, split[0]).taker(split[1]))


def _only_hinders_a_spec(included: Included, drafts: Sequence[Draft]) -> bool:
    """A shipped library that only annotates does what IREE does, so a spec can do without it."""
    actions = [action for rule in included.patterns.rules for action in all_actions(rule.actions)]
    if not (drafts and actions and included.is_shipped) or any(
        one.body.conditions for one in drafts
    ):
        return False
    if any(isinstance(action, Create | Replace | Erase) for action in actions):
        return False
    try:
        write_spec(included.patterns, skip=False)
    except PdlError:
        return True
    return False


def _failure(draft: Draft, after: Trial) -> str | None:
    op = draft.target.seen
    taker = after.taker(op)
    if taker and taker.name == draft.name:
        return None
    if refusal := after.refusals(op).get(draft.name):
        return f"the rewrite of a draft is refused: {refusal}"
    return f"{taker.name} takes it first" if taker else "a rewrite changes it before a draft's turn"


def _priorities(included: Included, drafts: Sequence[Draft]) -> dict[str, int]:
    """Below all rules, so that what they cover stays theirs; and the narrowest draft first."""
    if any(draft.target.taker for draft in drafts):
        return {drafts[0].name: max(included.priorities) + 1}
    top = min(included.priorities, default=len(drafts) + 1) - 1
    ranked = sorted(drafts, key=lambda draft: draft.subject.breadth)
    return {draft.name: top - place for place, draft in enumerate(ranked)}


def _overriding(draft: Draft) -> str | None:
    taker = draft.target.taker
    if taker and taker.phase:
        return (
            f"{named(taker)} takes this op in phase {taker.phase}. The draft runs after that,"
            " and leaves the attributes that it does not set itself"
        )
    if taker:
        return (
            f"{named(taker)} has this op now, so the draft goes before all rules."
            " If `check` finds that this leaves a rule with no op, change that rule instead"
        )
    return None


def _text(
    included: Included, module: Module, drafts: Sequence[Draft], passed_over: dict[Op, str]
) -> str:
    given = [
        f"-D {parameter.name}={parameter.value}"
        for parameter in included.patterns.parameters
        if parameter.given
    ]
    head = f"Drafts by `pdlpy suggest` for {os.path.basename(module.name)}."
    head += f" They were made for {' '.join(given)}; give that to each command." if given else ""
    notes = [
        f"No draft for the {op.name} at line {op.location.line}: {reason}."
        for op, reason in passed_over.items()
    ]
    notes += [f"{note}." for note in map(_overriding, drafts) if note]
    priorities = _priorities(included, drafts)
    includes = [included.line, *[CHECKS] * any(draft.body.names for draft in drafts)]
    blocks = [comment(head), "\n".join(dict.fromkeys(includes)), "\n".join(map(comment, notes))]
    blocks.append(
        included.placed("\n\n".join(draft.text(priorities[draft.name]) for draft in drafts))
    )
    return "\n\n".join(filter(None, blocks)) + "\n"


def _warnings(module: Module, drafts: Sequence[Draft], passed_over: dict[Op, str]) -> list[str]:
    warnings = [
        f"{op.location}: warning: no draft for this {op.name}: {reason}"
        for op, reason in passed_over.items()
    ]
    for draft in drafts:
        for note in filter(None, [draft.warning, _overriding(draft)]):
            warnings.append(f"{draft.target.op.location}: warning: {draft.name}: {note}")
    if not drafts and not passed_over:
        warnings.append(
            f"pdlpy: warning: no drafts, since {module.name} has no contraction, convolution or"
            " attention op that is uncovered; --line takes any op"
        )
    return warnings
