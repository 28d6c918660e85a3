"""`fmt`: `tokens` finds the comments, `style` says where lines may break, and `layout` breaks them.

Invariant: only the space between tokens changes. The result is read again, and is given out only if
it has the same tokens and comments, so it has the same rules.
"""

from pdlpy.frontend.format.layout import render
from pdlpy.frontend.format.style import file_layout
from pdlpy.frontend.format.tokens import Tokens
from pdlpy.frontend.formats import is_mlir
from pdlpy.frontend.parse import parse_file
from pdlpy.source import PdlError, Source, require_text


def formatted(source: Source) -> str:
    """It keeps a byte-order mark, and the file's kind of line end."""
    require_text(source)
    if is_mlir(source):
        raise source.error(0, "this is MLIR; `fmt` takes the pattern language")
    parse_file(source)  # for its errors and limits
    tokens = Tokens(source)
    content = tokens.content  # before the layout takes the comments
    text = source.text[: source.start] + render(file_layout(tokens), source.newline)
    try:
        is_same = text == source.text or Tokens(Source(text, "")).content == content
    except PdlError:
        is_same = False
    if not is_same:
        raise source.error(0, "this file would be read otherwise once formatted, so it is left")
    return text
