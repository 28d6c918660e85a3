"""All that `mutation` can change in a document, kept so that a failed conversion can be undone.

The source text never changes, so this costs a few fields for each op, and copies no text.
"""

from copy import copy
from operator import attrgetter

from pdlpy.ir.nodes import Document

_OF_DOCUMENT = "_touched", "_written_operands", "_reprinted", "_declared", "_renamed", "_labels"
_OF_OP = "_results", "_parsed", "_spelling", "_changes", "_next", "_previous", "erased", "rank"
_OF_BLOCK = "_first", "_last", "arguments"


class Snapshot:
    def __init__(self, document: Document) -> None:
        document.finish_moves()
        ops = list(document.walk())
        for op in ops:
            op.parsed()  # which fills in fields, once only
        document.find_uses()
        blocks = [block for op in ops for region in op.regions for block in region.blocks]
        blocks += [part.body for part in document.parts]
        values = [value for op in ops for value in op._results]
        values += [value for block in blocks for value in block.arguments]
        self._document, self._next_name = document, document._next_name
        self._records = {name: copy(getattr(document, name)) for name in _OF_DOCUMENT}
        self._operands = [(op, op._operands.copy()) for op in ops]
        self._uses = [(value, value._uses and value._uses.copy()) for value in values]
        self._fields = [
            (names, owners, list(map(attrgetter(*names), owners)))
            for names, owners in ((_OF_OP, list[object](ops)), (_OF_BLOCK, list[object](blocks)))
        ]

    def restore(self) -> None:
        """It can be called only once."""
        vars(self._document).update(self._records, _next_name=self._next_name)
        for op, operands in self._operands:
            op._operands = operands
        for value, uses in self._uses:
            value._uses = uses
        for names, owners, rows in self._fields:
            for owner, row in zip(owners, rows):
                for name, value in zip(names, row):
                    setattr(owner, name, value)
        self._document.forget()
