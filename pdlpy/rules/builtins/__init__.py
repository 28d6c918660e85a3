"""The built-ins, which other packages name as `fn.RANK`. docs/language.md lists them for users.

The modules that the engine itself needs are imported here. The others wait until a rule from the
cache calls into one, or until code asks for a name that only `table` has, as the parser does.
"""

# ruff: noqa: F403, F405
from importlib import import_module
from typing import TYPE_CHECKING

from pdlpy.rules.builtins.attributes import *
from pdlpy.rules.builtins.lists import *
from pdlpy.rules.builtins.logic import *
from pdlpy.rules.builtins.numbers import *
from pdlpy.rules.builtins.ops import *
from pdlpy.rules.builtins.shapes import *
from pdlpy.rules.builtins.sizes import *
from pdlpy.rules.builtins.surroundings import *
from pdlpy.rules.builtins.types import *
from pdlpy.rules.terms import LIST_OF as LIST_OF
from pdlpy.rules.terms import PARAMETER as PARAMETER

if TYPE_CHECKING:
    from pdlpy.rules.builtins.table import *
else:

    def __getattr__(name):
        if not name.isupper():  # Python asks for a module of the package before it imports one
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"{__name__}.table"), name)
        return globals()[name]


EQUALITIES = EQ, SAME, IS_NUMBER
SIZES = SIZE, OPERAND_SIZE
SHAPES = SHAPE, OPERAND_SHAPE
