"""The user's `*-opt` command, and which of its flags go to which run."""

from __future__ import annotations

import os
import shlex
import tempfile
from collections.abc import Container, Sequence

from attrs import evolve

from pdlpy import files, limits, programs
from pdlpy.programs import Finished
from pdlpy.records import frozen
from pdlpy.source import PdlError, Source

GENERIC = "--mlir-print-op-generic"
DEBUG_INFO = "--mlir-print-debuginfo"

_BYTECODE_FLAGS = {
    "emit-bytecode",
    "emit-bytecode-dialect-version",
    "emit-bytecode-producer",
    "emit-bytecode-version",
    "elide-resource-data-from-bytecode",
}
# These shape the result. While reading they would lose data, or hide it from pdlpy.
_PRINTING_FLAGS = _BYTECODE_FLAGS | {
    "mlir-elide-elementsattrs-if-larger",
    "mlir-elide-resource-strings-if-larger",
    "mlir-pretty-debuginfo",
    "mlir-print-debuginfo",
    "mlir-print-local-scope",
    "mlir-print-op-generic",
    "mlir-print-skip-regions",
    "mlir-print-value-users",
    "mlir-use-nameloc-as-prefix",
    "output-split-marker",
}
_TAKES_VALUE = {
    "emit-bytecode-dialect-version",
    "emit-bytecode-producer",
    "emit-bytecode-version",
    "mlir-elide-elementsattrs-if-larger",
    "mlir-elide-resource-strings-if-larger",
    "output-split-marker",
}
_REFUSED_FLAGS = {
    "o": "pdlpy takes the tool's output; give -o to pdlpy",
    "verify-diagnostics": "the tool would leave invalid IR out, and still succeed",
}


@frozen
class Tool:
    """A program with its flags, and how long each run of it may take."""

    program: str
    flags: tuple[str, ...]
    seconds: float

    def read(self, source: Source, *extra_flags: str) -> Finished:
        """Have the user's text or bytecode printed in generic form."""
        flags = [*_without(self.flags, _PRINTING_FLAGS), GENERIC, *extra_flags]
        if not source.is_bytecode:
            return self._run([*flags, "-"], source.text[source.start :])
        # MLIR refuses bytecode whose resources are not aligned in memory, as those from a pipe.
        with programs.cleanup_on_sigterm(), tempfile.NamedTemporaryFile(suffix=".mlirbc") as copy:
            files.write_pieces(copy, [source.text])
            done = self._run([*flags, copy.name], "")
        return evolve(done, messages=done.messages.replace(f"{copy.name}:0:0", source.name))

    def print(self, text: str, *, with_locations: bool, as_text: bool) -> Finished:
        """Have pdlpy's result verified and printed."""
        flags = _without(self.flags, _BYTECODE_FLAGS if as_text else ())
        # Whichever marker split the user's file, the first run printed the usual one.
        flags = ["--split-input-file" if _name(f) == "split-input-file" else f for f in flags]
        if with_locations and _name(DEBUG_INFO) not in map(_name, flags):
            flags.append(DEBUG_INFO)
        return self._run([*flags, "-"], text)

    def _run(self, arguments: Sequence[str], text: str) -> Finished:
        return programs.run([self.program, *arguments], text, self.seconds, "--opt-timeout")


def make_tool(command: files.Path | Sequence[str], seconds: float) -> Tool:
    """A string is split as a shell would split it, but no shell runs."""
    words = _words(command)
    if not words or any("\0" in word for word in words):
        raise PdlError("--opt needs a program, such as iree-opt or mlir-opt")
    for flag in words[1:]:
        if reason := _REFUSED_FLAGS.get(_name(flag)):
            raise PdlError(f"--opt cannot pass on {flag}: {reason}")
    if not (isinstance(seconds, int | float) and 0 < seconds <= limits.LONGEST_SECONDS):
        most = f"{limits.LONGEST_SECONDS:,}"
        raise PdlError(f"--opt-timeout must be above 0 and at most {most} seconds, not {seconds!r}")
    program = os.path.expanduser(words[0])  # in quotes with flags, the shell has left it alone
    programs.require(program)
    return Tool(program, tuple(words[1:]), seconds)


def _words(command: files.Path | Sequence[str]) -> list[str]:
    try:
        if isinstance(command, str):
            return shlex.split(command)
        if isinstance(command, os.PathLike):
            return [os.fspath(command)]
        return [os.fsdecode(word) for word in command]
    except (ValueError, TypeError) as error:
        raise PdlError(f"cannot read --opt {command!r} as a command: {error}") from None


def _name(flag: str) -> str:
    """LLVM's flags have one dash or two."""
    return flag.lstrip("-").partition("=")[0] if flag.startswith("-") else ""


def _without(flags: Sequence[str], names: Container[str]) -> list[str]:
    kept = []
    remaining = iter(flags)
    for flag in remaining:
        if _name(flag) not in names:
            kept.append(flag)
        elif _name(flag) in _TAKES_VALUE and "=" not in flag:
            next(remaining, None)
    return kept
