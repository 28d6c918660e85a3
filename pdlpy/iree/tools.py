"""IREE's programs, run with the user's flags."""

import os
import re
from collections.abc import Sequence

from attrs import evolve

from pdlpy import files, programs
from pdlpy.programs import Finished
from pdlpy.records import frozen
from pdlpy.source import PdlError, shorten

COMPILER = "iree-compile"
# Two of IREE's stages. Before the first there are no dispatches, and after the second no choices.
SOURCES, CONFIGURATIONS = "executable-sources", "executable-configurations"

_ERROR = re.compile(r"\berror: (.+)")
_ECHO = re.compile(
    r"failed to (?:run|serialize|translate|configure) .*executable"
)  # of the real one
_LONGEST_REASON = 400
_MOST_REASONS = 3
# Locations end up in the binary, so a stop and a resume must keep them.
_FAITHFUL_PRINT = "--mlir-print-debuginfo"
_BRIEF_ERRORS = "--mlir-print-op-on-diagnostic=false"
_OURS = {"o": "give -o before the `--`", "compile-to": "pdlpy compiles to the end"}
_DUMPING = ("iree-hal-dump-", "iree-codegen-dump-", "dump-", "mlir-print-", "mlir-elide-")


def _name(flag: str) -> str:
    return flag.lstrip("-").partition("=")[0]


def value_among(flags: Sequence[str], name: str) -> str | None:
    """Empty for a flag that has no value, and None for one that is not given."""
    given = [flag.partition("=")[2] for flag in flags if _name(flag) == name]
    return given[-1] if given else None


def _joined(words: Sequence[str]) -> tuple[str, ...]:
    """IREE takes `--flag value` too. With a `=` in it, each flag is one word."""
    flags: list[str] = []
    for word in words:
        if word.startswith(("-", "@")):
            flags.append(word)
        elif flags and "=" not in flags[-1]:
            flags[-1] += f"={word}"
        else:
            raise PdlError(f"{word!r} is no flag of {COMPILER}; the model goes before the `--`")
    for name in _OURS.keys() & map(_name, flags):
        raise PdlError(f"{COMPILER} cannot be given its flag '{name}' here: {_OURS[name]}")
    return tuple(flags)


@frozen
class Iree:
    """`folder` has the programs, unless they are on PATH. Each run may take `seconds`."""

    flags: tuple[str, ...]
    folder: str | None
    seconds: float

    @classmethod
    def given(cls, flags: Sequence[str], folder: files.Path | None, seconds: float) -> "Iree":
        iree = cls(_joined(flags), None if folder is None else os.fspath(folder), seconds)
        iree.require(COMPILER)
        return iree

    def program(self, name: str) -> str:
        return name if self.folder is None else os.path.join(self.folder or ".", name)

    def require(self, name: str) -> None:
        try:
            programs.require(self.program(name))
        except PdlError as error:
            package = "iree-base-compiler" if name == COMPILER else "iree-base-runtime"
            cure = f"install {package}, or name the folder of IREE's programs with --iree"
            raise PdlError(f"{error}; {cure}") from None

    def value_of(self, name: str) -> str | None:
        return value_among(self.flags, name)

    def with_flags(self, *more: str) -> "Iree":
        """A flag that is given already gets its new value."""
        names = set(map(_name, more))
        return evolve(self, flags=(*(one for one in self.flags if _name(one) not in names), *more))

    @property
    def quiet(self) -> "Iree":
        """For a trial, which must not write the dumps that the user has asked for."""
        kept = (flag for flag in self.flags if not _name(flag).startswith(_DUMPING))
        return evolve(self, flags=tuple(kept))

    def run(self, name: str, arguments: Sequence[str], given: str = "") -> Finished:
        return programs.run([self.program(name), *arguments], given, self.seconds, "--timeout")

    def lower(self, text: str, start: str | None, stop: str, path: str = "-") -> Finished:
        """Prints the IR at a later stage. With no `start`, the user's flags say where it is."""
        stages = [f"--compile-from={start}"] * bool(start) + [f"--compile-to={stop}"]
        flags = self.quiet.with_flags(*stages, _FAITHFUL_PRINT, _BRIEF_ERRORS).flags
        return self.run(COMPILER, [path, *flags], text)

    def finish(self, configured: str, output: str) -> Finished:
        """Writes the binary."""
        flags = self.with_flags(f"--compile-from={CONFIGURATIONS}", _BRIEF_ERRORS).flags
        return self.run(COMPILER, ["-", *flags, "-o", output], configured)


def reasons(failed: Finished) -> list[str]:
    """IREE's own words, without their places in texts that the user never sees."""
    errors = list(dict.fromkeys(_ERROR.findall(failed.messages)))
    errors = ([error for error in errors if not _ECHO.match(error)] or errors)[:_MOST_REASONS]
    return [shorten(error, _LONGEST_REASON) for error in errors] or [failed.failure()]


def succeeded(finished: Finished) -> Finished:
    """For a run that no rule has a part in."""
    if finished.status != 0:
        raise PdlError(finished.failure())
    return finished
