"""`compile`: from a model and rules to a binary that is known to have the rules' choices in it."""

import os
from collections.abc import Iterator, Mapping, Sequence
from tempfile import TemporaryDirectory

from attrs import evolve

from pdlpy import files
from pdlpy.ir.attributes import string_of
from pdlpy.iree import choices, plain_command
from pdlpy.iree.executables import Executable
from pdlpy.iree.fates import Fate, Verdict, its_own_kernel, kernel_in
from pdlpy.iree.model import KERNELS_FLAG, Model, annotating, require_settled
from pdlpy.iree.report import CompileReport, Dispatch
from pdlpy.iree.routes import Delivery, Router, Wish
from pdlpy.iree.tools import Iree
from pdlpy.reports.configs import KERNEL_FILE, TARGET_INFO
from pdlpy.rewrite.result import Refusal
from pdlpy.rules.parameters import with_values
from pdlpy.rules.rule import PatternSet
from pdlpy.source import PdlError

_EARLY_DUMPS = [
    *(
        f"iree-hal-dump-executable-{what}-to"
        for what in ("sources", "configurations", "benchmarks")
    ),
    "dump-compilation-phases-to",
]


def for_the_target(patterns: PatternSet, router: Router, notes: list[str]) -> PatternSet:
    """A parameter that lists the chip which IREE compiles for gets that value, unless it is set."""
    chips = {
        string_of(arch)
        for executable in router.own.values()
        for target in executable.targets
        if (info := target.get(TARGET_INFO)) and (arch := info.get("arch"))
    }
    values = {
        parameter.name: chip
        for parameter in patterns.parameters
        for chip in parameter.choices
        if {chip} == chips and not parameter.given
    }
    changed = {name: chip for name, chip in values.items() if patterns.params[name] != chip}
    notes += [f"pdlpy: set -D {name}={chip}, for the target" for name, chip in changed.items()]
    return with_values(patterns, values)


def wishes_of(patterns: PatternSet, router: Router, notes: list[str]) -> dict[str, Wish]:
    rules, told = annotating(patterns), dict[str, None]()

    def chosen(view: Executable | None) -> tuple[Sequence[choices.Choice], Sequence[Refusal]]:
        if view is None:
            return (), ()
        found, result = choices.choose(rules, view)
        require_settled(result)
        for tie in result.ties:
            told[f"{' and '.join(tie.patterns)} tie in {view.name}; the first took the op"] = None
        return found, result.refused

    wishes = {}
    for name, view in router.late.items():
        (early, refused_early), (late, refused_late) = map(chosen, (router.early.get(name), view))
        refused = [*_refused(rules, refused_early, late)] or [*_refused(rules, refused_late, early)]
        if early or late or refused:
            wishes[name] = Wish(early, late, refused)
    notes += [f"pdlpy: warning: {message}" for message in told]
    return wishes


def _refused(
    patterns: PatternSet, refusals: Sequence[Refusal], in_the_other_view: Sequence[choices.Choice]
) -> Iterator[Verdict]:
    """A refused choice is lost, unless the other view has it, or has one that goes before it."""
    for refusal in refusals:
        rule = next(one for one in patterns.rules if one.name == refusal.pattern)
        if all(other.rule.priority < rule.priority for other in in_the_other_view):
            choice = choices.Choice(rule, {}, refusal.op, place=0, phase=0)
            yield Verdict(choice, Fate.FAILED, (f"pdlpy refused it: {refusal.reason}",))


def as_the_rules_meet_it(patterns: PatternSet, model: Model, iree: Iree, with_configs: bool) -> str:
    """The model at the stage of its executables, each in the view in which a choice would hold.

    `with_configs` gives the late view with IREE's own configs in it, but not its kernels.
    """
    model.rewrite(iree, patterns)
    if (model.rewrites or model.lost_calls) and not with_configs:
        names = ", ".join([*model.rewrites, *(rule.name for rule in model.lost_calls)])
        problem = f"{names} takes ops before IREE forms its dispatches, so a report on those"
        raise PdlError(f"{problem} would miss them; leave out IREE's flags")
    if with_configs:
        router = model.router(iree.with_flags(f"--{KERNELS_FLAG}=false"))
        return router.program.with_executables(router.own.values())
    router = model.router(iree)
    views = dict(router.late)
    wishes = {name: one for name, one in wishes_of(patterns, router, []).items() if one.early}
    for name, delivery in router.deliver(wishes).items():
        places = {(choice.rule, choice.op) for choice in wishes[name].early}
        if delivery.is_kept and any(
            (v.choice.rule, v.choice.op) in places for v in delivery.verdicts
        ):
            views[name] = router.early[name]
    return router.program.with_executables(views.values())


def link(router: Router, deliveries: Mapping[str, Delivery], binary: str) -> Mapping[str, Delivery]:
    """Writes the binary if all is kept, and else finds out which choices IREE cannot compile."""
    if not all(delivery.is_kept for delivery in deliveries.values()):
        return router.blamed(deliveries)
    chosen = {name: delivery.executable for name, delivery in deliveries.items()}
    text = router.program.with_executables({**router.own, **chosen}.values())
    finished = router.iree.finish(text, binary)
    if finished.status == 0 and os.path.isfile(binary):
        return deliveries
    blamed = router.blamed(deliveries)
    if all(delivery.is_kept for delivery in blamed.values()):
        raise PdlError(finished.failure() if finished.status else "iree-compile wrote no binary")
    return blamed


def compile_model(
    patterns: PatternSet,
    model: Model,
    iree: Iree,
    output: files.Path | None,
    spec: files.Path | None,
) -> CompileReport:
    notes = [
        f"pdlpy: warning: --{flag} writes nothing, since pdlpy runs IREE in stages"
        for flag in _EARLY_DUMPS
        if iree.value_of(flag) is not None
    ]
    model.rewrite(iree, patterns)
    router = model.router(iree)
    patterns = for_the_target(patterns, router, notes)
    wishes = wishes_of(patterns, router, told := list[str]())
    if _needs_kernels(wishes) and iree.value_of(KERNELS_FLAG) is None:
        notes.append(f"pdlpy: added --{KERNELS_FLAG}, which the chosen kernels need")
        router = model.router(iree.with_flags(f"--{KERNELS_FLAG}"))
        wishes = wishes_of(patterns, router, told := list[str]())
    with TemporaryDirectory(prefix="pdlpy-") as folder:
        binary = os.path.join(folder, "model.vmfb")
        deliveries = link(router, router.deliver(wishes), binary)
        report = CompileReport(tuple(_dispatches(router, deliveries, model)), None, model.rewrites)
        if report.passed and spec is not None:
            shipping = plain_command.Shipping(router.iree, model, binary, spec, output)
            report = evolve(report, command=shipping.ship(patterns, deliveries, notes))
        if report.passed and output is not None:
            files.copy_over(binary, output)
    if not (deliveries or model.rewrites):
        notes.append(f"pdlpy: warning: no pattern of {patterns.name} applied; `explain` says why")
    return evolve(report, warnings=(*model.warnings, *told, *notes))


def _needs_kernels(wishes: Mapping[str, Wish]) -> bool:
    every = (choice for wish in wishes.values() for choice in (*wish.early, *wish.late))
    return any(KERNEL_FILE in choice.settings for choice in every)


def _dispatches(
    router: Router, deliveries: Mapping[str, Delivery], model: Model
) -> Iterator[Dispatch]:
    for name, own in router.own.items():
        verdicts = deliveries[name].verdicts if name in deliveries else ()
        yield from dict.fromkeys(map(Dispatch.of, verdicts))
        chosen, rule = {verdict.choice.dispatch for verdict in verdicts}, model.kernels.get(name)
        kernel = None if verdicts else kernel_in(own.op)
        for export in (router.early.get(name) or own).exports:
            if rule:
                yield Dispatch(export, rule.name, Fate.KEPT, (), rule.location)
            elif export not in chosen:
                yield Dispatch(export, details=(its_own_kernel(kernel),) if kernel else ())
    for rule, refusals in model.lost_calls.items():
        for refusal in refusals:
            call, why = f"the call at {refusal.op.location}", f"pdlpy refused it: {refusal.reason}"
            yield Dispatch(call, rule.name, Fate.FAILED, (why,), rule.location)
    for name, rule in model.kernels.items():
        if name not in router.own:
            why = "IREE's binary does not have this executable; is the call's result used?"
            yield Dispatch(name, rule.name, Fate.DROPPED, (why,), rule.location)
