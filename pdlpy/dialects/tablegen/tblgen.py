"""Runs `llvm-tblgen --dump-json` on a .td file."""

import glob
import json
import os
import re
import shutil
from collections.abc import Iterable

from pdlpy import files, limits, programs
from pdlpy.dialects.tablegen.records import Records
from pdlpy.source import PdlError

PROGRAM = "llvm-tblgen"


def _headers_of(program: str) -> str:
    """The `include` folder of the LLVM that the program belongs to."""
    binaries = os.path.dirname(os.path.realpath(shutil.which(program) or program))
    return os.path.join(os.path.dirname(binaries), "include")


def _installed() -> str:
    """Debian can have several, such as llvm-tblgen-22. The one with MLIR's headers is taken."""
    patterns = (os.path.join(glob.escape(folder), f"{PROGRAM}-*") for folder in os.get_exec_path())
    found = [
        path for pattern in patterns for path in glob.glob(pattern) if re.search(r"-\d+$", path)
    ]
    found.sort(key=lambda path: int(path.rpartition("-")[2]), reverse=True)
    if shutil.which(PROGRAM):
        found.insert(0, PROGRAM)
    if not found:
        advice = "install LLVM's tools, or name the program with --tblgen"
        raise PdlError(f"cannot run {PROGRAM}: it is not on PATH; {advice}")
    return max(found, key=lambda path: os.path.isdir(os.path.join(_headers_of(path), "mlir")))


def read_records(
    path: files.Path, include: Iterable[files.Path] = (), program: str | None = None
) -> Records:
    """After `include`, files are looked for beside this one, then in the program's own headers."""
    name = os.fspath(path)
    files.read_source(name)  # for the same message as for any other file that cannot be read
    program = program or _installed()
    programs.require(program)
    folders = [*include, os.path.dirname(name) or ".", _headers_of(program)]
    command = [
        program,
        "--dump-json",
        *(f"-I={os.fspath(folder)}" for folder in folders),
        "--",
        name,
    ]
    finished = programs.run(command, "", limits.TBLGEN_SECONDS, "")
    if finished.status:
        raise PdlError(finished.failure())
    try:
        dump = json.loads(finished.output)
        _ = dump["!instanceof"]
    except (ValueError, LookupError, TypeError):
        raise PdlError(f"{program} did not print TableGen's records; is it {PROGRAM}?") from None
    return Records(dump)
