"""The functions that new calls need, and where they go."""

from collections.abc import Sequence

from pdlpy.analysis.symbol_tables import NAME_KEY as NAME_KEY
from pdlpy.analysis.symbol_tables import SymbolTable as SymbolTable
from pdlpy.analysis.symbol_tables import name_of as name_of
from pdlpy.analysis.symbol_tables import tables_of as tables_of
from pdlpy.dialects.registry import definition_of
from pdlpy.ir import drafts
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_type
from pdlpy.ir.literals.spell import to_attribute
from pdlpy.ir.nodes import Op
from pdlpy.ir.order import enclosing_ops
from pdlpy.ir.types import Type
from pdlpy.rewrite.refusal import RefusedError, named
from pdlpy.rules.builtins.symbols import CALL

FUNCTION, RETURN, TYPE_KEY = "func.func", "func.return", "function_type"


def holder_of(root: Op) -> Op:
    """The op around the root that stands in the nearest symbol table: usually its function."""
    for op in enclosing_ops(root):
        parent = op.parent
        if parent is None or definition_of(parent).traits.symbol_table or op.name == FUNCTION:
            return op
        if op.kind.is_function:
            raise RefusedError(f"{named(parent)} is not known to be able to hold a {FUNCTION}")
        if not parent.kind.is_known and not any(inner.name == CALL for inner in parent.walk()):
            doubt = "has no definition, so it may have symbols of its own"
            raise RefusedError(f"{named(parent)} {doubt}, which would hide the function")
    raise AssertionError("the outermost op has no parent")


def function_type(inputs: Sequence[Type], results: Sequence[Type]) -> Type:
    return parse_type(f"({', '.join(map(str, inputs))}) -> ({', '.join(map(str, results))})")


def type_of(function: Op) -> Type | None:
    written = function.attribute(TYPE_KEY)
    return written.value if written and written.kind == "type" else None


def draft_function(holder: Op, name: str, type_: Type, **more: Attribute) -> Op:
    """A private function, with no region yet."""
    attributes = {NAME_KEY: name, TYPE_KEY: type_, "sym_visibility": "private", **more}
    entries = {key: to_attribute(value) for key, value in attributes.items()}
    return drafts.draft_op(FUNCTION, holder.block, holder.offset, [], entries, ())
