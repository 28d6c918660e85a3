"""The conditions after a signature's `where`, which tie an op's types and attributes together.

Each is a function that takes an OpView and the words in its brackets, and raises UnmetError.
`tosa.zero_point(...)` is in this package's `tosa`, and a name with no module is in `common`.
A module is loaded when an op that needs it is first checked.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import cast

from pdlpy.dialects.requirements.pairwise import PAIRWISE


@cache
def requirement_named(name: str) -> Callable[..., None]:
    if name in PAIRWISE:
        return PAIRWISE[name]
    module, _, function = name.rpartition(".")
    found = getattr(import_module(f"{__name__}.{module or 'common'}"), function)
    return cast(Callable[..., None], found)
