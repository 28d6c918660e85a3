"""Keeps `-o` from replacing a file that the command reads."""

import os
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager

from pdlpy import files
from pdlpy.source import PdlError


class _WouldReplaceError(Exception):
    """No PdlError, which the code on its way up would take for a file that cannot be read."""


@contextmanager
def inputs_kept(options: Namespace) -> Iterator[None]:
    """`apply` may replace its IR and `convert` its rules, each by more of the same kind."""
    written = {"-o": options.output, "--spec": getattr(options, "spec", None)}
    outputs = {flag: path for flag, path in written.items() if path and os.path.isfile(path)}
    if not outputs:
        yield
        return
    replaceable = [options.ir] if options.command == "apply" else []
    if options.command == "convert" and options.to == "pdlpy":
        replaceable.append(options.patterns)

    def guard(path: str) -> None:
        if path in replaceable:
            replaceable.remove(path)
            return
        for flag, output in outputs.items():
            if files.are_one(path, output):
                raise _WouldReplaceError(f"{flag} would replace the input {path}")

    listening = files.on_read.set(guard)
    try:
        for path in _read_elsewhere(options):
            guard(path)
        yield
    except _WouldReplaceError as error:
        raise PdlError(f"{error}; name another file") from None
    finally:
        files.on_read.reset(listening)


def _read_elsewhere(options: Namespace) -> Iterator[str]:
    """The inputs that a worker or another program reads, or that are read only late."""
    if options.command in ("coverage", "diff"):
        from pdlpy.reports.coverage.survey import expand

        yield from (path for path in expand(options.ir, True, {}, []) if isinstance(path, str))
    if options.command == "dialect" and options.output.endswith(".td"):
        yield options.output  # which the given one may include
    if options.command != "apply" and "-" in _listed(getattr(options, "ir", [])):
        yield "/dev/stdin"


def _listed(paths: str | list[str]) -> list[str]:
    return [paths] if isinstance(paths, str) else paths
