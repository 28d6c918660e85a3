"""Arithmetic on `index`."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.sizes import SizeRule, Sizes

OPS = Dialect()

for _name in "add", "sub", "mul":
    OPS.amend(_name, sizes=SizeRule(Sizes.OPERATION, f"{_name}i"))
