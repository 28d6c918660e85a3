"""Writes the rules as a tuning spec, and finds the plain `iree-compile` that does what pdlpy did.

Invariant: a command is given only if it has been run, and its binary had the same bytes.
"""

import filecmp
import os
from collections.abc import Iterator, Mapping

from attrs import evolve

from pdlpy import files
from pdlpy.export.tuning_spec.write import write_spec
from pdlpy.iree.model import Model, annotating
from pdlpy.iree.routes import VETOED, Delivery
from pdlpy.iree.tools import COMPILER, Iree
from pdlpy.records import frozen
from pdlpy.reports.configs import VETO
from pdlpy.rules.rule import Annotate, PatternSet
from pdlpy.rules.terms import ROOT, literal
from pdlpy.source import PdlError

_LATE = "iree-codegen-tuning-spec-path"
_EARLY = (
    "--iree-hal-preprocess-executables-with=builtin.module(hal.executable.variant(builtin.module("
    "iree-transform-dialect-interpreter{{library-file-name={} entry-point=__kernel_config}})))"
)
_ONE_THREAD = "--mlir-disable-threading"  # IREE can deadlock if several load the spec early


@frozen
class Shipping:
    """`binary` is what pdlpy has built, in a folder of its own."""

    iree: Iree
    model: Model
    binary: str
    spec: files.Path
    output: files.Path | None

    def ship(
        self, patterns: PatternSet, deliveries: Mapping[str, Delivery], notes: list[str]
    ) -> tuple[str, ...] | None:
        try:
            text = write_spec(_with_vetoes(annotating(patterns), deliveries), skip=True)
        except PdlError as error:
            if os.path.exists(self.spec):
                stale = f"{os.fspath(self.spec)} would be out of date"
                raise PdlError(f"{stale}, and there is no new spec: {error.message}") from None
            notes.append(f"pdlpy: warning: wrote no spec: {error.message}")
            return None
        trial = os.path.join(os.path.dirname(self.binary), "spec.mlir")
        files.replace_file(trial, [text])
        command = self._command(trial)
        files.replace_file(self.spec, [text])
        notes += text.warnings
        if command is None:
            notes.append(f"pdlpy: warning: no plain command gives this binary: {self._why_not()}")
        return command

    def _command(self, trial: str) -> tuple[str, ...] | None:
        if self.model.text is not None or self.model.path is None:
            return None
        model, again = files.as_argument(self.model.path), f"{self.binary}.again"
        for flags, final in zip(self._ways(trial), self._ways(os.fspath(self.spec))):
            finished = self.iree.run(COMPILER, [model, *flags.quiet.flags, "-o", again])
            if finished.status == 0 and filecmp.cmp(self.binary, again, shallow=False):
                output = () if self.output is None else ("-o", files.as_argument(self.output))
                return self.iree.program(COMPILER), model, *final.flags, *output
        return None

    def _ways(self, spec: str) -> Iterator[Iree]:
        """A spec can run late, as IREE intends; early, as a kernel needs; or at both times."""
        quoted = spec if spec.replace("/", "").replace(".", "").isalnum() else f'"{spec}"'
        late, early = f"--{_LATE}={spec}", (_EARLY.format(quoted), _ONE_THREAD)
        for flags in [late], early, [late, *early]:
            yield self.iree.with_flags(*flags)

    def _why_not(self) -> str:
        if self.model.rewrites:
            return "a tuning spec cannot rewrite the model"
        if self.model.path is None:
            return "the model is in no file"
        return "with the spec, iree-compile fails or gives other bytes. Build with `pdlpy compile`"


def _with_vetoes(patterns: PatternSet, deliveries: Mapping[str, Delivery]) -> PatternSet:
    verdicts = [verdict for delivery in deliveries.values() for verdict in delivery.verdicts]
    names = {verdict.choice.rule.name for verdict in verdicts if VETOED in verdict.details}
    veto = tuple((literal(key), literal(value)) for key, value in VETO.items())
    rules = (
        evolve(rule, actions=(*rule.actions, Annotate(ROOT, veto, rule.location)))
        if rule.name in names
        else rule
        for rule in patterns.rules
    )
    return evolve(patterns, rules=tuple(rules))
