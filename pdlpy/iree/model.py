"""Takes a model as far as its executables, with the rules that rewrite it on the way."""

import os
from collections import Counter
from collections.abc import Sequence

from attrs import Factory, define, evolve

from pdlpy import files
from pdlpy.analysis.symbol_tables import name_of
from pdlpy.ir.module import Module, read_module
from pdlpy.iree.executables import Program
from pdlpy.iree.routes import Router
from pdlpy.iree.tools import CONFIGURATIONS, SOURCES, Iree, succeeded
from pdlpy.matcher.tree import Match
from pdlpy.reports.configs import TARGET_INFO
from pdlpy.rewrite import driver
from pdlpy.rewrite.outcome import outcome_of
from pdlpy.rewrite.plan import Plan
from pdlpy.rewrite.result import Observer, Refusal, Result
from pdlpy.rules.builtins.symbols import CALL
from pdlpy.rules.rule import Create, Erase, PatternSet, Replace, Rule, all_actions, uses_rewriter
from pdlpy.source import BYTECODE_MARK, PdlError, Source

_IMPORTED = "input"  # the stage at which StableHLO, TOSA and torch have become linalg
KERNELS_FLAG = "iree-rocm-enable-tensor-ukernels"
_PROVIDER = "iree_codegen.ukernel_provider"
_TOO_LATE = ("executable-targets", "hal", "vm", "end")


def restructures(rule: Rule) -> bool:
    actions = all_actions(rule.actions)
    return any(isinstance(one, Create | Replace | Erase) or uses_rewriter(one) for one in actions)


def _makes_a_call(rule: Rule) -> bool:
    made = (one for one in all_actions(rule.actions) if isinstance(one, Create))
    return any(one.name.value == CALL for one in made)


def annotating(patterns: PatternSet) -> PatternSet:
    return evolve(patterns, rules=tuple(rule for rule in patterns.rules if not restructures(rule)))


def require_settled(result: Result) -> None:
    if result.failure:
        raise PdlError(result.failure)


class _Kernels(Observer):
    """Notes which rule brings in each executable."""

    def __init__(self, rules: dict[str, Rule]) -> None:
        self._rules = rules

    def planned(self, winner: Match, plan: Plan) -> None:
        for op in plan.functions:
            if op.name.endswith(".executable"):
                self._rules[name_of(op) or ""] = winner.rule


@define
class Model:
    """IREE reads `path` itself, unless there is a `text`."""

    path: str | None
    text: str | None = None
    rewrites: Counter[str] = Factory(Counter)
    kernels: dict[str, Rule] = Factory(dict)  # the executables that rewrites brought in
    lost_calls: dict[Rule, list[Refusal]] = Factory(dict)  # of kernels, which were refused
    warnings: list[str] = Factory(list)

    @classmethod
    def given(cls, model: files.Path | Module, *outputs: files.Path | None) -> "Model":
        """Fails at once if what will be made of it has no place to go."""
        path = None if isinstance(model, Module) else files.require_readable(model)
        taken = [path] if path else []
        for output in (os.fspath(one) for one in outputs if one is not None):
            files.require_writable(output)
            if clash := next((other for other in taken if files.are_one(output, other)), None):
                raise PdlError(f"{output} would replace {clash}; name another file")
            taken.append(output)
        return cls(path, None if path else str(model))

    def lowered(self, iree: Iree, stage: str) -> str:
        if self.text is None and self.path is not None:
            return succeeded(iree.lower("", None, stage, files.as_argument(self.path))).output
        return succeeded(iree.lower(self.text or "", None, stage)).output

    def _source(self) -> Source:
        if self.text is None and self.path is not None:
            return files.read_source(self.path)
        return Source(self.text or "", self.path or "<ir>")

    def rewrite(self, iree: Iree, patterns: PatternSet) -> None:
        """A pattern that takes nothing in the model as it is gets a turn once IREE has read it."""
        rules = [rule for rule in patterns.rules if restructures(rule) and not rule.switched_off]
        if rules and not (source := self._source()).text.startswith(BYTECODE_MARK):
            self._apply(patterns, rules, source)
        unused = [rule for rule in rules if rule.name not in self.rewrites]
        if unused and iree.value_of("compile-from") in (None, "start"):
            name = f"<{self.path or 'the model'}, as IREE imports it>"
            self._apply(patterns, unused, Source(self.lowered(iree, _IMPORTED), name))

    def _apply(self, patterns: PatternSet, rules: Sequence[Rule], source: Source) -> None:
        module = read_module(source, patterns.catalog.find)
        only = evolve(patterns, rules=tuple(rules))
        result = driver.run(only, module, observer=_Kernels(self.kernels))
        require_settled(result)
        outcome = outcome_of(module, result)
        self.warnings += map(str, (*outcome.ties, *outcome.refused))
        for rule in filter(_makes_a_call, rules):
            refused = [one for one in result.refused if one.pattern == rule.name]
            if refused or rule.name in result.counts:
                self.lost_calls.pop(rule, None)
            if refused:
                self.lost_calls[rule] = refused
        if result.applied:
            self.text = str(module)
            self.rewrites.update(result.counts)

    def router(self, iree: Iree) -> Router:
        stage = iree.value_of("compile-from")
        if stage in _TOO_LATE:
            raise PdlError(f"at {stage}, IREE has made its choices; start at an earlier stage")
        if stage in (SOURCES, CONFIGURATIONS):
            text = self._source().text
            if text.startswith(BYTECODE_MARK):
                raise PdlError(f"a model at {stage} must be text, not bytecode")
        else:
            text = self.lowered(iree, SOURCES)
        if iree.value_of(KERNELS_FLAG) in ("", "true") and _PROVIDER not in text:
            # The flag only reaches a model that has no target yet.
            named = f"{_PROVIDER} = #rocm.tensor_ukernel_provider, {TARGET_INFO} ="
            text = text.replace(f"{TARGET_INFO} =", named)
        return Router(iree, Program(text), is_configured=stage == CONFIGURATIONS)
