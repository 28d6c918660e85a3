"""Asks the size facts about a value in a piece of IR."""

import pdlpy
from pdlpy.analysis.sizes import intervals
from pdlpy.analysis.sizes.inference import SizeFacts


def values_of(module):
    blocks = (block for op in module.walk() for region in op.regions for block in region.blocks)
    arguments = [value for block in blocks for value in block.arguments]
    results = [value for op in module.walk() for value in op.results]
    return {value.name: value for value in arguments + results}


def index_facts(body, arguments="%any: index, %other: index, %flag: i1"):
    """A function from an index's name to its (least, greatest, divisor)."""
    values = values_of(pdlpy.parse_ir(f"func.func @f({arguments}) {{\n{body}\nreturn\n}}"))
    facts = SizeFacts()
    return lambda name: intervals.parts(facts.size(values[name], None))


def allows(bounds, number):
    low, high, step = bounds
    return low <= number <= high and (number % step == 0 if step else number == 0)
