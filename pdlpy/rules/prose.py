"""Prints terms for messages, with words for the way into a region, which no pattern spells out."""

from pdlpy.rules.builtins import blocks
from pdlpy.rules.model import Term
from pdlpy.rules.printer import Printer

_WORDS = {
    blocks.ARGUMENT_COUNT: "the number of arguments of {region}",
    blocks.ARGUMENT: "argument {index} of {region}",
    blocks.ARGUMENTS: "the arguments from {index} on of {region}",
    blocks.TERMINATOR: "the last op of {region}",
    blocks.STATEMENT: "effect {index} of {region}",
    blocks.ONLY_EFFECTS_OF: "{region} has just the effects that are written",
}


def region_text(owner: str, number: object) -> str:
    return f"the body of {owner}" if str(number) == "0" else f"region {number} of {owner}"


class Prose(Printer):
    """Unlike a Printer's, its text cannot always be loaded again."""

    def _atom(self, one: Term) -> str:
        if one.builtin is blocks.REGION_COUNT:
            return f"the number of regions of {self.text(one.args[0])}"
        if one.builtin is None or one.builtin not in _WORDS:
            return super()._atom(one)
        region = region_text(*map(self.text, one.args[:2]))
        return _WORDS[one.builtin].format(region=region, index=self.text(one.args[-1]))
