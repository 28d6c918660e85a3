"""The commands `check` and `verify`, on one file or on several."""

import json
from argparse import Namespace
from collections.abc import Callable
from typing import TYPE_CHECKING

from pdlpy import __version__, api
from pdlpy.cli.common import (
    jobs_of,
    patterns_of,
    progress_bar,
    show,
    status_of,
)
from pdlpy.cli.streams import emit, tell_error
from pdlpy.proofs.check.findings import CheckReport
from pdlpy.rules.rule import PatternSet
from pdlpy.source import PdlError, Remark, printable

if TYPE_CHECKING:
    from pdlpy.proofs.verify.report import VerifyReport


def check(options: Namespace) -> int:
    return _for_each_file(options, lambda rules: api.check(rules, timeout=options.timeout))


def verify(options: Namespace) -> int:
    from pdlpy.proofs.verify.report import VerifyReport

    passed_over: list[str] = []

    def prove(rules: PatternSet) -> VerifyReport:
        if options.patterns[1:] and options.pattern not in (None, *rules.names):
            passed_over.append(rules.name)
            if len(passed_over) < len(set(options.patterns)):  # another file may have it
                return VerifyReport(())
        with progress_bar("Proving") as progress:
            return api.verify(
                rules,
                pattern=options.pattern,
                timeout=options.timeout,
                jobs=jobs_of(options),
                progress=progress,
            )

    return _for_each_file(options, prove)


def _for_each_file(
    options: Namespace, prove: Callable[[PatternSet], "CheckReport | VerifyReport"]
) -> int:
    """One that does not load stops no other."""
    paths, is_one = options.patterns, len(options.patterns) == 1
    reports: dict[str, CheckReport | VerifyReport] = {}
    errors: dict[str, PdlError] = {}
    warnings: list[Remark] = []
    for path in dict.fromkeys(paths):
        try:
            rules = patterns_of(options, path)
            warnings += rules.warnings
            reports[path] = prove(rules)
        except PdlError as error:
            if is_one and options.format != "sarif":
                raise
            errors[path] = error
            tell_error(error)
    if options.format == "sarif":
        from pdlpy.reports.sarif import results_of, to_sarif

        told = *errors.values(), *warnings, *reports.values()
        emit(
            [to_sarif([one for each in told for one in results_of(each)], __version__), "\n"],
            options.output,
        )
    elif is_one:
        show(reports[paths[0]], options)
    elif options.format == "json":
        listed = [{"path": path, **json.loads(one.to_json())} for path, one in reports.items()]
        failed = [{"path": path, "message": str(error)} for path, error in errors.items()]
        emit([json.dumps({"files": listed, "errors": failed}, indent=2), "\n"], options.output)
    else:
        texts = (f"{printable(path)}:\n{report}\n" for path, report in reports.items())
        emit(["\n".join(texts)], options.output)
    done = reports.values()
    has_failed = any(
        one.has_failed or (options.warnings_as_errors and one.has_warnings) for one in done
    )
    return 2 if errors else status_of(options, has_failed, all(one.passed for one in done))
