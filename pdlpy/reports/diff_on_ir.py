"""Lists the ops of models whose outcome is not the same under two rule sets."""

from collections.abc import Callable, Iterable

from pdlpy import files
from pdlpy.ir.module import Module
from pdlpy.proofs.diff.parameters import described
from pdlpy.proofs.diff.report import Difference, DiffReport
from pdlpy.proofs.diff.runs import changes
from pdlpy.reports.coverage.survey import expand
from pdlpy.rules.rule import PatternSet
from pdlpy.rules.solver.formulas import UndecidedError
from pdlpy.source import PdlError, Source


def diff_on_ir(
    old: PatternSet,
    new: PatternSet,
    inputs: Iterable[files.Path | Module],
    read: Callable[[Source], Module],
    reads_bytecode: bool,
) -> DiffReport:
    errors: dict[str, str] = {}
    unread: list[str] = []
    sources = list(dict.fromkeys(expand(inputs, reads_bytecode, errors, unread)))
    undecided = [f"passed over {path}; bytecode needs --opt TOOL" for path in unread]
    params, differences, compared = described(old, new), [], 0
    for source in sources:
        name = source if isinstance(source, str) else source.name
        try:
            module = read(files.read_source(source)) if isinstance(source, str) else source
            for change in changes(old, new, module):
                op = change.op
                found = Difference(
                    change.old, change.new, None, op.location, op.name, change.details, params
                )
                differences.append(found)
            compared += 1
        except UndecidedError as error:
            undecided.append(f"{name}: {error}")
        except PdlError as error:
            errors[name] = str(error) if error.location else f"error: {error}"
    skipped = (*old.skipped, *new.skipped)
    return DiffReport(tuple(differences), tuple(undecided), (params,), skipped, compared, errors)
