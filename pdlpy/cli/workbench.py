"""The commands `test`, `bisect`, `fmt` and `lsp`."""

import gc
import json
import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from glob import escape, glob

from pdlpy import api, files
from pdlpy.cli.common import (
    jobs_of,
    module_of,
    patterns_of,
    progress_bar,
    show,
)
from pdlpy.cli.streams import emit, read_input, tell, tell_error, warn
from pdlpy.source import PdlError, printable


def test(options: Namespace) -> int:
    if options.generate is not None:
        return _generate(options)
    if not options.tests:
        raise PdlError("name the files or folders that have the tests, or give --generate FOLDER")
    gc.enable()  # each file's module is full of cycles
    report = api.test(patterns_of(options), options.tests, update=options.update)
    show(report, options)
    for path in report.untested:
        warn(f"{path}: warning: this file has no `// expect:` and no snapshot, so it tests nothing")
    for failure in report.errors.values():
        tell(failure)
    return 2 if report.errors else int(not report.passed)


def _generate(options: Namespace) -> int:
    if options.tests or options.update or options.format == "junit":
        raise PdlError("--generate only writes tests; run them with a command of their own")
    patterns = patterns_of(options)
    with progress_bar("Generating") as progress:
        made = api.generate_tests(
            patterns, options.generate, jobs=jobs_of(options), progress=progress
        )
    show(made, options)
    return int(not made.files or bool(made.without_hit and options.warnings_as_errors))


def bisect(options: Namespace) -> int:
    if not options.flags:
        raise PdlError("give the command after `--`, as in: -- mlir-opt {}")
    gc.enable()
    report = api.bisect(
        patterns_of(options),
        module_of(options.ir, options),
        options.flags,
        timeout=options.timeout,
        max_rewrites=options.max_rewrites,
    )
    show(report, options)
    return int(not report.found)


def _pattern_files(paths: Sequence[str]) -> Iterator[str]:
    """With the `.pdl` files of a folder in its place, unless they hold MLIR."""
    from pdlpy.frontend.formats import is_mlir

    for path in paths:
        if not os.path.isdir(path):
            yield path
            continue
        found = sorted(glob(os.path.join(escape(path), "**", "*.pdl"), recursive=True))
        if not found:
            raise PdlError(f"the folder {path} has no .pdl file")
        yield from (one for one in found if not is_mlir(files.read_source(one)))


def fmt(options: Namespace) -> int:
    changed, errors = [], {}
    if "-" in options.files and options.format == "json" and not options.check:
        raise PdlError("standard output has the formatted text, so it cannot have JSON too")
    for path in dict.fromkeys(_pattern_files(options.files)):
        try:
            old = read_input() if path == "-" else files.read_source(path).text
            new = api.fmt(old, name="<stdin>" if path == "-" else path)
            if not options.check and (new != old or path == "-"):
                emit([new], path)
            changed += [path] * (new != old)
        except PdlError as error:
            errors[path] = str(error)
            tell_error(error)
    if options.format == "json":
        failed = [{"path": path, "message": message} for path, message in errors.items()]
        emit([json.dumps({"changed": changed, "errors": failed}, indent=2), "\n"])
    elif options.check or "-" not in options.files:
        verb = "Would format" if options.check else "Formatted"
        emit(f"{verb} {printable(path)}\n" for path in changed)
    return 2 if errors else int(options.check and bool(changed))


def lsp(options: Namespace) -> int:
    gc.enable()  # this process lives long
    api.lsp(dialects=options.dialects)
    return 0
