"""IREE's vector layouts."""

from pdlpy.dialects.definition import Dialect
from pdlpy.dialects.summaries import SizeRule, Sizes

OPS = Dialect()

OPS.define("to_layout", sizes=SizeRule(Sizes.SAME_SHAPE))
