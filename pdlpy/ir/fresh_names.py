"""The names of new values: %pdl_0, %pdl_1 and so on, in the order in which they are made."""

import re

FRESH = "%pdl_"


def first_fresh_number(text: str) -> int:
    """The text may have been rewritten before."""
    taken = re.findall(rf"{FRESH}([0-9]{{1,18}})\b", text)
    return max(map(int, taken), default=-1) + 1
