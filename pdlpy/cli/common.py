"""What the commands share: loading their inputs, and ending."""

import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from pdlpy import api, workers
from pdlpy.cli.streams import emit, read_input, tell, warn
from pdlpy.ir.module import Module
from pdlpy.rewrite.outcome import Outcome
from pdlpy.rules.rule import PatternSet
from pdlpy.source import PdlError

kept: list[Module | Outcome] = []  # freeing a large module takes longer than exiting with it


def reading(options: Namespace) -> dict[str, Any]:
    return {"dialects": options.dialects, "opt": options.opt, "opt_timeout": options.opt_timeout}


def jobs_of(options: Namespace) -> int:
    return options.jobs or workers.cores()


def patterns_of(options: Namespace, path: str | None = None) -> PatternSet:
    patterns = api.load_patterns(
        options.patterns if path is None else path,
        dict(options.params),
        skip_unsupported=options.skip_unsupported,
        **reading(options),
    )
    for warning in (*patterns.skipped, *patterns.warnings):
        warn(warning)
    return patterns


def module_of(path: str, options: Namespace) -> Module:
    if path == "-":
        module = api.parse_ir(read_input(), name="<stdin>", **reading(options))
    else:
        module = api.load_ir(path, **reading(options))
    kept[:] = [module]
    for remark in module.remarks:
        tell(remark)
    return module


def as_seen(patterns: PatternSet, path: str, options: Namespace) -> Module:
    """With flags for IREE, the model as the rules meet it there."""
    if options.flags is None:
        return module_of(path, options)
    if getattr(options, "line", None) or options.opt:
        raise PdlError("--line and --opt are about the file as it is, so they take no `--` flags")
    model = module_of(path, options) if path == "-" else path
    tools = {"iree": options.iree, "timeout": options.timeout}
    with_configs = options.command == "suggest"
    return api.dispatches(patterns, model, options.flags, with_configs=with_configs, **tools)


def status_of(options: Namespace, has_failed: bool, has_passed: bool) -> int:
    """What is left undecided is no success."""
    if has_failed:
        return 1
    return 0 if has_passed or options.allow_unknown else 3


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None] | None]:
    if sys.stderr is None or not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    # No refresh thread: worker processes are forked while the bar is up.
    with Progress(console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task(title)
        yield lambda done, total: bar.update(task, completed=done, total=total, refresh=True)


def show(report: Any, options: Namespace) -> None:
    """In the format that was asked for."""
    text = str(report) if options.format == "text" else getattr(report, f"to_{options.format}")()
    emit([text, "\n"], options.output)
