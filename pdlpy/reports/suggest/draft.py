"""One draft: where its attributes come from, and its text."""

import os
from collections.abc import Sequence
from itertools import groupby
from types import MappingProxyType

from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.nodes import Op
from pdlpy.records import frozen
from pdlpy.reports.configs import CONFIGS, VETO, Settings, has_kernel, own_settings
from pdlpy.reports.figures import flops_text
from pdlpy.reports.outcomes import DRAFT_MARK
from pdlpy.reports.suggest.included import Included
from pdlpy.reports.suggest.layout import Body, pattern_text
from pdlpy.reports.suggest.lending import Loan, loans
from pdlpy.reports.suggest.safeguards import needs_a_veto, with_valid_config
from pdlpy.reports.suggest.subject import Subject
from pdlpy.reports.suggest.targets import Target
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.printer import Printer
from pdlpy.rules.rule import Rule, Test
from pdlpy.rules.terms import subterms
from pdlpy.source import PdlError, plural

_PLACEHOLDER = {DRAFT_MARK: parse_attribute("unit")}
_NO_CONFIG = (
    "No config to start from: the op has none, and no rule sets one on such an op. Put yours in"
    " the place of the mark. To start from IREE's own, give `suggest` the flags of iree-compile."
)
_SPLIT = (
    "IREE splits its dynamic size in two, so this is for the op as IREE then has it. On IR from"
    " before that, `coverage` shows no use of it."
)
_VETOED = 'The "none" keeps IREE\'s own kernels away, which would overwrite the config.'


@frozen
class Start:
    """What a draft sets, and what its comment says of that."""

    settings: Settings
    notes: list[str]
    warning: str | None = None
    withheld: Settings = MappingProxyType({})  # written as a comment
    conditions: Sequence[str] = ()  # that the settings rely on
    requires: Sequence[str] = ()


@frozen
class Draft:
    name: str
    target: Target
    subject: Subject
    body: Body
    notes: Sequence[str]
    warning: str | None

    def text(self, priority: int) -> str:
        warnings = [f"WARNING: {self.warning}."] * bool(self.warning)
        notes = [_about(self.target), *self.notes, *warnings]
        return pattern_text(self.name, priority, notes, self.subject, self.body)


def draft_for(
    name: str, target: Target, subject: Subject, included: Included, facts: SizeFacts
) -> Draft:
    op = target.seen
    start = start_for(op, subject, included, facts)
    settings, notes = start.settings, [*[_SPLIT] * bool(target.split), *start.notes]
    if needs_a_veto(op, settings, included, facts):
        settings = {**settings, **VETO}
        notes.append(_VETOED)
    guards = [] if target.taker else included.guards(op, facts)
    body = Body(settings, [*start.conditions, *guards], start.requires, start.withheld)
    body = with_valid_config(op, subject, body, included, facts)
    return Draft(name, target, subject, body, notes, start.warning)


def _about(target: Target) -> str:
    cost = f": {plural(target.runs, 'run')} of this shape" if target.runs else ""
    cost += f", {flops_text(target.flops, 'FLOPs')}" if target.flops else ""
    line = f":{target.op.location.line}" if target.op.location.line else ""
    return f"For the {target.op.name} at {os.path.basename(target.op.location.file)}{line}{cost}."


def named(rule: Rule) -> str:
    return f"{rule.name} ({os.path.basename(rule.location.file)}:{rule.location.line})"


def start_for(op: Op, subject: Subject, included: Included, facts: SizeFacts) -> Start:
    if own := own_settings(op):
        return _from_the_op(own)
    nearest = None
    for loan in loans(included.patterns, op, facts):
        nearest = nearest or loan
        if not loan.problems:
            return _from_a_rule(loan, nearest, subject, included)
    return _unfit(nearest) if nearest else Start(_PLACEHOLDER, [_NO_CONFIG])


def _from_the_op(own: Settings) -> Start:
    notes = ["It starts from the config that the op already has."]
    if not has_kernel(own):
        return Start(own, notes)
    # Nothing here says which other ops of this shape the kernel is right for.
    warning = "the op also has a kernel, which is left as a comment, since its needs are not known"
    configs, others = _apart(own)
    return Start(configs, notes, warning, others)


def _from_a_rule(loan: Loan, nearest: Loan, subject: Subject, included: Included) -> Start:
    notes = [f"It starts from the config of {named(loan.rule)}, the nearest rule."]
    if loan is not nearest:
        notes = [
            f"It starts from the config of {named(loan.rule)}, the nearest rule whose config fits.",
            f"That of {named(nearest.rule)} is nearer, but {'; '.join(nearest.problems)}.",
        ]
    differences = "; ".join(loan.differences)
    notes += [f"The op misses {loan.rule.name}: {differences}."] if differences else []
    requires = _kept(loan.required, subject, included)
    if set(loan.settings) <= set(CONFIGS):
        return Start(loan.settings, notes, requires=requires)
    warning = None
    if differences:
        warning = f"{loan.rule.name} does not set this on such an op; make sure that it works there"
    conditions = _kept(loan.kept, subject, included)
    return Start(loan.settings, notes, warning, conditions=conditions, requires=requires)


def _unfit(loan: Loan) -> Start:
    """A config that does not fit fails to compile, but such a kernel can give wrong numbers."""
    notes = [f"It starts from the config of {named(loan.rule)}, the nearest rule."]
    warning = f"as it is, this config cannot be expected to work here: {'; '.join(loan.problems)}"
    if not has_kernel(loan.settings):
        return Start(loan.settings, notes, warning)
    configs, others = _apart(loan.settings)
    warning += ". So its kernel is left as a comment"
    return Start(configs or _PLACEHOLDER, notes, warning, others)


def _apart(settings: Settings) -> tuple[Settings, Settings]:
    """The config, and what belongs to the kernel."""
    configs = {key: value for key, value in settings.items() if key in CONFIGS}
    return configs, {key: value for key, value in settings.items() if key not in configs}


def _kept(tests: Sequence[Test], subject: Subject, included: Included) -> list[str]:
    printer = Printer(dict(subject.names))
    conditions: list[str] = []
    for via, group in groupby(tests, key=lambda test: test.via):
        terms = [test.term for test in group]
        call = _as_a_call(via, terms, subject, included) if via else None
        conditions += [call] if call else map(printer.text, terms)
    return list(dict.fromkeys(conditions))


def _as_a_call(via: str, terms: Sequence[Term], subject: Subject, included: Included) -> str | None:
    """A test keeps the name of its constraint but not the arguments, so a guess is tried out."""
    parts = set(subterms(terms))
    operands = [
        name for name, term in subject.names if term.builtin is fn.OPERAND and term in parts
    ]
    call = f"{via}({operands[0] if len(operands) == 1 else subject.names[0][0]})"
    name = "_".join(["probe", subject.title, str(len(included.patterns.rules))])
    pattern = f"pattern {name} priority 0 {{ {subject.statement} where {call} }}"
    text = f"{included.line} {included.placed(pattern)}"
    try:
        probe = next(rule for rule in included.load(text).rules if rule.name == name)
    except PdlError:
        return None
    said = {test.term for test in probe.tests if test.via == via}
    return call if said == set(terms) else None
