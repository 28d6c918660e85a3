"""The record of one op's change of types. Making it changes nothing; `mutation` carries it out."""

from collections.abc import Mapping

from pdlpy.ir.attributes import Attribute
from pdlpy.ir.kinds import ParsedText
from pdlpy.ir.spans import Spelling
from pdlpy.records import frozen


@frozen
class Retyping:
    """All that changes beside the op's values. Like ops share one."""

    attributes: Mapping[str, Attribute]  # those that its new text does not give
    spelling: Spelling | None = None  # with none, it is printed in generic form
    parsed: ParsedText | None = None  # of that spelling
