"""The value of a term, as messages show it."""

from typing import Any

from pdlpy.analysis.sizes.intervals import LARGEST, Size
from pdlpy.ir.attributes import Attribute, string_of
from pdlpy.ir.nodes import Op, Value
from pdlpy.ir.places import value_name
from pdlpy.rules.model import Unproved
from pdlpy.source import shorten


def shown(value: Any) -> str:
    match value:
        case None:
            return "absent"
        case Unproved():
            return "unknown"
        case Size():
            return "dynamic"
        case bool():
            return str(value).lower()
        case Value():
            return value_name(value)
        case Op():
            return value.name
        case Attribute() if value.text[0] == "#" and (case := string_of(value)):
            return case
        case tuple():
            return shorten(f"[{', '.join(map(shown, value))}]", 80)
    return shorten(str(value), 80)


def known(size: Size) -> str:
    facts = [f"at least {size.low}"] * (size.low > 0)
    facts += [f"at most {size.high}"] * (size.high < LARGEST // 2)
    facts += [f"a multiple of {size.step}"] * (size.step > 1)
    return f" (only that it is {', '.join(facts)})" if facts else ""
