"""Arithmetic on `index`."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.summaries import SizeRule, Sizes, ValueRule

OPS = Dialect()

# Each computes what the op of arith does whose name has an `i` more.
for _name in "add", "sub", "mul":
    _sizes = SizeRule(Sizes.OPERATION, f"{_name}i")
    OPS.amend(_name, sizes=_sizes, value=ValueRule("integer", f"{_name}i"))
_OTHERS = "and or xor maxs maxu mins minu divs divu ceildivu floordivs rems remu shl shrs shru cmp"
for _name in _OTHERS.split():
    OPS.amend(_name, value=ValueRule("integer", f"{_name}i"))

OPS.amend("ceildivs", value=ValueRule("integer", "ceildivs"))
_ONE_INDEX = "one_is_index(input, output)"
OPS.amend("casts", where=_ONE_INDEX, value=ValueRule("cast", "signed"))
OPS.amend("castu", where=_ONE_INDEX, value=ValueRule("cast", "unsigned"))
OPS.amend("constant bool.constant", value=ValueRule("constant", "value"))
OPS.amend("sizeof", value=ValueRule("width"))
