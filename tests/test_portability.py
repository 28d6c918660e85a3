"""What differs between the Pythons that pyproject.toml allows."""

import re

from tests.support import REPOSITORY

POSSESSIVE = re.compile(r"(?:[*+?]|\{[\d,]+\})\+")
TOKEN = re.compile(r"\\.|\[\^?(?:\\.|[^\]\\])*\]|\(\?>|[()]")


def plain_groups_that_repeat_possessively(line):
    opened = []
    for token in TOKEN.finditer(line):
        if token[0].startswith("("):
            opened.append(token[0])
        elif token[0] == ")" and opened:
            is_atomic = opened.pop() == "(?>"
            if POSSESSIVE.match(line, token.end()) and not is_atomic:
                yield line


def test_the_search_tells_plain_groups_from_atomic_ones():
    assert list(plain_groups_that_repeat_possessively(r"(?:a[)]b)*+"))
    assert not list(plain_groups_that_repeat_possessively(r"(?>a(?:b)\))*+"))


def test_only_atomic_groups_repeat_possessively():
    """Python 3.11.0 to 3.11.4 match the others wrongly."""
    files = [path for kind in ("py", "lark") for path in REPOSITORY.glob(f"pdlpy/**/*.{kind}")]
    lines = [line for path in files for line in path.read_text().split("\n")]
    code = [line for line in lines if not line.lstrip().startswith("# ")]
    assert [found for line in code for found in plain_groups_that_repeat_possessively(line)] == []
