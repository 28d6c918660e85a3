"""Arithmetic on indices."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.sizes import SizeRule, Sizes

OPS = Dialect()

OPS.define("add", sizes=SizeRule(Sizes.OPERATION, "addi"), commutative=True)
OPS.define("sub", sizes=SizeRule(Sizes.OPERATION, "subi"))
OPS.define("mul", sizes=SizeRule(Sizes.OPERATION, "muli"), commutative=True)
