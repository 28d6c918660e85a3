"""Reads what became of a choice from the executable that IREE has configured."""

from collections.abc import Iterator
from enum import StrEnum

from pdlpy.analysis.symbol_tables import name_of
from pdlpy.ir.nodes import Op
from pdlpy.iree.choices import Choice
from pdlpy.iree.executables import Executable, function_around, variant_around
from pdlpy.records import frozen
from pdlpy.reports.configs import (
    DECIDING,
    KERNEL,
    TRANSLATION,
    VETO,
    Settings,
    has_kernel,
    unpacked,
)
from pdlpy.reports.shapes import shape_of
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.meanings.work import work_of


class Fate(StrEnum):
    KEPT = "kept"
    OVERWRITTEN = "overwritten"  # IREE made a choice of its own for the op
    DROPPED = "dropped"  # IREE made the op anew without it, or never reads it
    FAILED = "failed"  # IREE cannot compile it, or the rule's own `require` forbids it


@frozen
class Verdict:
    choice: Choice
    fate: Fate
    details: tuple[str, ...] = ()


def judge(choice: Choice, spelt: Settings, given: Executable, configured: Executable) -> Verdict:
    """`spelt` has the choice's attributes as IREE prints them. `given` is what it was given."""
    wanted = {key: value for key, value in unpacked(spelt).items() if key in DECIDING}
    if KERNEL in wanted and wanted[KERNEL].kind == "string" and wanted[KERNEL] != VETO[KERNEL]:
        problem = f"IREE takes the string {wanted[KERNEL]} for a veto, not for a kernel"
        return Verdict(choice, Fate.DROPPED, (f"{problem}; write a ukernel_descriptor",))
    for function in _heirs(choice, given, configured):
        if loss := _loss(choice, wanted, function):
            return Verdict(choice, loss[0], (loss[1],))
    return Verdict(choice, Fate.KEPT)


def _heirs(choice: Choice, given: Executable, configured: Executable) -> Iterator[Op]:
    """The choice's function, and the copies that IREE makes of it for ranges of its sizes."""
    older, variant = set(map(name_of, given.functions)), _variant_name(choice.op)
    heirs = [
        function
        for function in configured.functions
        for name in [name_of(function) or ""]
        if name == choice.dispatch or (name not in older and name.startswith(choice.dispatch))
        if _variant_name(function) == variant
    ]
    yield from heirs or [configured.op]


def _variant_name(op: Op) -> str | None:
    variant = variant_around(op)
    return name_of(variant) if variant else None


def kernel_in(holder: Op) -> str | None:
    """The name of one that is chosen for an op in a function or an executable."""
    for op in holder.walk():
        if (descriptor := op.attribute(KERNEL)) and has_kernel({KERNEL: descriptor}):
            return str((descriptor.get(0) or descriptor).value)
    return None


def its_own_kernel(name: str) -> str:
    return f"IREE's own rules chose the kernel {name}"


def _loss(choice: Choice, wanted: Settings, function: Op) -> tuple[Fate, str] | None:
    """A veto has been kept if there is no kernel, wherever the attribute itself has gone."""
    is_vetoed, kernel = KERNEL in wanted and not has_kernel(wanted), kernel_in(function)
    own = {key: value for key, value in wanted.items() if key != TRANSLATION}
    if is_vetoed:
        del own[KERNEL]
    is_there = any(
        all(op.attribute(key) == value for key, value in own.items()) for op in function.walk()
    )
    if kernel and (is_vetoed or not is_there):
        return Fate.OVERWRITTEN, its_own_kernel(kernel)
    if not is_there:
        return _what_became_of(choice.op, function)
    if TRANSLATION in wanted and function.attribute(TRANSLATION) != wanted[TRANSLATION]:
        is_read = function_around(choice.op) is choice.op or TRANSLATION not in choice.settings
        if is_read:
            return Fate.OVERWRITTEN, f"IREE set {TRANSLATION} = {function.attribute(TRANSLATION)}"
        return Fate.DROPPED, f"IREE reads {TRANSLATION} only on a function, or in compilation_info"
    return None


def _what_became_of(chosen: Op, function: Op) -> tuple[Fate, str]:
    facts = size_facts()
    working = [op for op in function.walk() if work_of(op, facts)]
    if not work_of(chosen, facts) or not working:
        return Fate.DROPPED, f"IREE did not keep it on the {chosen.name}"
    if shape_of(chosen) in map(shape_of, working):
        return Fate.OVERWRITTEN, "IREE set a config of its own"
    return Fate.DROPPED, f"IREE made the op anew, as {working[0].name} {shape_of(working[0])}"
