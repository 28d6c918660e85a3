"""Complex numbers."""

from pdlpy.dialects.attribute_kinds import element_of_result
from pdlpy.dialects.definition import Dialect

OPS = Dialect()

OPS.amend("bitcast", where="complex.bitcast()")
OPS.amend(
    "constant",
    where="complex.constant()",
    attributes={"value": element_of_result("array_attr")},
)
