"""Finds the comments of MLIR text, and takes them out."""

import re
from collections.abc import Iterator

from pdlpy.ir.literals.cursor import COMMENT, DIALECT_HEAD, STRING, dialect_body_end
from pdlpy.ir.text.reader import PART_MARK

_COMMENT_OR_NOT_CODE = re.compile(rf"{STRING}|{COMMENT}|{DIALECT_HEAD}")
_IN_BODY = re.compile(rf"{STRING}|{COMMENT}")
_LINE_END = re.compile(r"\r\n?|\n|")
_FOR_FILECHECK = re.compile(r"//[ \t]*(?:CHECK[\w-]*:|RUN:.*FileCheck)")


def comments(text: str) -> Iterator[re.Match[str]]:
    pos = 0
    while found := _COMMENT_OR_NOT_CODE.search(text, pos):
        first, pos = text[found.start()], found.end()
        if first == "/":
            yield found
        elif first != '"' and (end := dialect_body_end(text, pos - 1)):
            # A `//` that the body's closing bracket follows on its line, as in a URL, starts none.
            inside = _IN_BODY.finditer(text, pos, end)
            yield from (one for one in inside if one[0][0] == "/" and one.end() < end)
            pos = end


def without_comments(text: str) -> str:
    """A line that had nothing else goes too. The `// -----` between two modules stays."""
    pieces, pos = [], 0
    for found in comments(text):
        start, end = found.span()
        while start > pos and text[start - 1] in " \t":
            start -= 1
        if PART_MARK.match(text, start):
            continue
        if start == 0 or text[start - 1] in "\r\n\ufeff":
            end += len(next(_LINE_END.finditer(text, end))[0])
        pieces.append(text[pos:start])
        pos = end
    return "".join([*pieces, text[pos:]])


def directive_for_filecheck(text: str) -> int | None:
    """Where the first one is."""
    is_possible = "CHECK" in text or "FileCheck" in text  # far quicker than the search
    found = (one for one in comments(text) if _FOR_FILECHECK.match(one[0])) if is_possible else ()
    return next((one.start() for one in found), None)
