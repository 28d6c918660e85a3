"""The names of the ops that IREE has."""

import mmap
import re
from pathlib import Path

import iree.compiler
from iree.compiler import ir


def registered_ops(context: ir.Context, dialects: list[str]) -> list[str]:
    """No call lists them, so this asks about each likely name among its library's strings."""
    for dialect in dialects:
        context.dialects[dialect]
    library = next(Path(iree.compiler.__file__).parent.rglob("libIREECompiler.so"))
    with library.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        found = {name for one in dialects for name in re.findall(rf"{one}\.[\w.]+".encode(), data)}
    return sorted(filter(context.is_registered_operation, map(bytes.decode, found)))
