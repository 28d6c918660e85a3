"""Standard input, output and error, as bytes and as text that cannot drive the terminal."""

import sys
from collections.abc import Iterable
from contextlib import suppress

from pdlpy import files
from pdlpy.source import BYTECODE_MARK, PdlError, printable_lines

warned: list[str] = []


def read_input() -> str:
    if sys.stdin is None:
        raise PdlError("standard input is closed")
    return files.decode(sys.stdin.buffer.read())


def tell(message: str) -> None:
    if sys.stderr is not None:
        with suppress(OSError):
            print(printable_lines(message), file=sys.stderr, flush=True)


def tell_error(error: PdlError) -> None:
    tell(str(error) if error.location else f"pdlpy: error: {error}")


def warn(message: str) -> None:
    warned.append(message)
    tell(message)


def emit(pieces: Iterable[str], path: str | None = None) -> None:
    if path not in (None, "-"):
        files.replace_file(path, pieces)
        return
    if sys.stdout is None:
        raise PdlError("standard output is closed")
    if sys.stdout.isatty():
        pieces = list(pieces)
        if pieces and pieces[0].startswith(BYTECODE_MARK):
            raise PdlError(
                "the result is bytecode, which is not for a terminal; name a file with -o"
            )
    try:
        files.write_pieces(sys.stdout.buffer, pieces)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise PdlError(f"cannot write to standard output: {error.strerror}") from error
