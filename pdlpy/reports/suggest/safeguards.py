"""What a draft for a GPU needs beside its config: a veto against kernels, and a requirement."""

from pdlpy.analysis.sizes.inference import SizeFacts
from pdlpy.export.pattern_language.text import fresh
from pdlpy.ir.attributes import Attribute, string_of
from pdlpy.ir.nodes import Op
from pdlpy.matcher.requirements import first_unmet
from pdlpy.matcher.tree import Matcher
from pdlpy.reports.configs import (
    COMPILATION,
    KERNEL,
    TARGET_INFO,
    Settings,
    has_kernel,
    is_for_a_gpu,
    own_settings,
)
from pdlpy.reports.suggest.included import Included
from pdlpy.reports.suggest.layout import Body, pattern_text
from pdlpy.reports.suggest.subject import Subject
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings.contraction import CONTRACTION
from pdlpy.rules.printer import string_text
from pdlpy.rules.rule import Annotate, Rule, all_actions
from pdlpy.source import PdlError

CHECKS = 'include "iree_gpu"'


def _sets_a_kernel(rule: Rule) -> bool:
    annotations = (one for one in all_actions(rule.actions) if isinstance(one, Annotate))
    return not rule.veto and any(
        key.value == KERNEL and not (value.constant and not has_kernel({KERNEL: value.value}))
        for annotation in annotations
        for key, value in annotation.attributes
    )


def needs_a_veto(op: Op, settings: Settings, included: Included, facts: SizeFacts) -> bool:
    """IREE's own kernel overwrites a config. Rules that choose no kernel cannot tell where."""
    if KERNEL in settings or not is_for_a_gpu(settings):
        return False
    matches = included.patterns.derived(Matcher).matches(op, facts)
    if has_kernel(own_settings(op)) or any(_sets_a_kernel(match.rule) for match in matches):
        return True
    return bool(CONTRACTION.found(op)) and not any(map(_sets_a_kernel, included.patterns.rules))


def with_valid_config(
    op: Op, subject: Subject, body: Body, included: Included, facts: SizeFacts
) -> Body:
    """Only if the config passes as it is, so that the requirement speaks up after an edit."""
    if COMPILATION not in body.settings or not is_for_a_gpu(body.settings):
        return body
    name = fresh("config", included.declared | dict(subject.names).keys())
    given = name
    if decomposition := body.settings.get("decomposition_config"):
        given = f"`{{{COMPILATION} = ${{{name}}}, decomposition_config = ${{{name}_parts}}}}`"
    for chip in _chips(op, included):
        required = f"valid_config({subject.names[0][0]}, {given}, {string_text(chip)})"
        names = {COMPILATION: name} | (
            {"decomposition_config": f"{name}_parts"} if decomposition else {}
        )
        guarded = Body(
            body.settings, body.conditions, [*body.requires, required], body.withheld, names
        )
        probe = fresh("probe", set(included.patterns.names))
        text = pattern_text(probe, 0, (), subject, guarded)
        try:
            loaded = included.load("\n".join([included.line, CHECKS, included.placed(text)]))
        except PdlError:
            continue
        matches = Matcher([rule for rule in loaded.rules if rule.name == probe]).matches(op, facts)
        if matches and first_unmet(matches[0].rule, matches[0].env) is None:
            return guarded
    return body


def _chips(op: Op, included: Included) -> list[str]:
    """That of the op's target, or else what the parameters might name."""
    target = fn.INHERITED.evaluate(op, "hal.executable.variant:target", "hal.executable.target")
    info = target.get(TARGET_INFO) if isinstance(target, Attribute) else None
    if info and (arch := info.get("arch")) and (chip := string_of(arch)):
        return [chip]
    return [parameter.value for parameter in included.patterns.parameters if parameter.choices]
