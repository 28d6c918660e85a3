"""All built-ins. A `Builtin` that a module here assigns to a public name is thereby in `TABLE`."""

# ruff: noqa: F403
from pdlpy.rules.builtins.attributes import *
from pdlpy.rules.builtins.bitwise import *
from pdlpy.rules.builtins.blocks import *
from pdlpy.rules.builtins.constraints import *
from pdlpy.rules.builtins.floats import *
from pdlpy.rules.builtins.libraries.arith import *
from pdlpy.rules.builtins.libraries.cleanup import *
from pdlpy.rules.builtins.libraries.demote import *
from pdlpy.rules.builtins.libraries.fusions import *
from pdlpy.rules.builtins.libraries.iree_gpu import *
from pdlpy.rules.builtins.lists import *
from pdlpy.rules.builtins.logic import *
from pdlpy.rules.builtins.numbers import *
from pdlpy.rules.builtins.ops import *
from pdlpy.rules.builtins.regions import *
from pdlpy.rules.builtins.rewriting import *
from pdlpy.rules.builtins.shapes import *
from pdlpy.rules.builtins.sizes import *
from pdlpy.rules.builtins.strings import *
from pdlpy.rules.builtins.surroundings import *
from pdlpy.rules.builtins.symbols import *
from pdlpy.rules.builtins.types import *
from pdlpy.rules.model import Builtin, Calling
from pdlpy.rules.terms import LIST_OF as LIST_OF
from pdlpy.rules.terms import PARAMETER as PARAMETER

# Sorted, so that the order of overloads such as `len` does not depend on that of the imports.
TABLE: tuple[Builtin, ...] = tuple(
    value
    for _, value in sorted(globals().items())
    if isinstance(value, Builtin) and value.calling is not Calling.WITH_REWRITER
)
