"""Hands what the solver chose for an op with a meaning to the writer of that op."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from attrs import define

from pdlpy.dialects.builder import FunctionText, Handle
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.types import TORCH_CONTAINERS, Type, is_signless
from pdlpy.proofs.witness.spelling import Speller
from pdlpy.proofs.witness.writers import writers_of
from pdlpy.proofs.witness.writers.common import Generic, Written, shaped_like
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.meanings.nest import Nest
from pdlpy.rules.meanings.table import MEANINGS, with_keyword
from pdlpy.rules.solver.formulas import UndecidedError

_MakeOperand = Callable[[int, Type | None], Handle]


@define
class ChosenOp:
    """The `ExampleOp` that a writer is given."""

    meaning: Meaning
    op: object  # the solver's name for it
    name: str
    form: Any
    attributes: Mapping[str, Attribute]
    function: FunctionText
    spelling: Speller
    make_operand: _MakeOperand

    def write(self) -> Written | Generic:
        write = writers_of(self.meaning).get(self.name)
        if write is None:
            raise UndecidedError(f"pdlpy cannot write an example of {self.name}")
        written, spelling = write(self), self.meaning.functions.spellings.by_name[self.name]
        inputs = written.operands[:2] if isinstance(written, Generic) else ()
        for type_ in (input_.type for input_ in inputs):
            has_no_sign = type_.container in TORCH_CONTAINERS and is_signless(type_.dtype)
            if type_.container != spelling.container or has_no_sign:
                raise UndecidedError(f"an example would give {self.name} a {type_}")
        return written

    def fact(self, spelling: str, *arguments: object) -> Any:
        functions = (
            meaning.functions.by_spelling for meaning in with_keyword(self.meaning.keyword)
        )
        keys = [(own[spelling], self.op, *arguments) for own in functions if spelling in own]
        return next((fact for fact in map(self.spelling.facts.get, keys) if fact is not None), None)

    def numbers(self, spelling: str, count: int, usual: int) -> list[int]:
        chosen = self.fact(spelling)
        items = (
            dict(enumerate(chosen)) if type(chosen) is tuple else self.spelling.about(fn.AT, chosen)
        )
        return [items.get(index, usual) for index in range(count)]

    def operand(self, index: int, usual: Type | None = None) -> Handle:
        chosen = self._type_of(fn.OPERAND, index)
        if chosen and usual and not self.is_chosen(index):
            has_another_rank = len(chosen.shape or ()) != len(usual.shape or ())
            if has_another_rank or chosen.container != usual.container:
                own = shaped_like(usual, usual.shape or (), chosen.dtype)
                return self.function.argument(own if usual.container else chosen.dtype)
        return self.make_operand(index, usual)

    def chosen_type(self, index: int) -> Type:
        return self._type_of(fn.OPERAND, index) or self.spelling.type(None)

    def argument(self, type_: Type) -> Handle:
        return self.function.argument(type_)

    def bias(self, result: Type, dim: int) -> Handle:
        return self.function.argument(
            shaped_like(result, (result.shape or ())[dim:][:1], result.dtype)
        )

    def result_dtype(self, usual: Type) -> Type:
        return (self._type_of(fn.RESULT, 0) or usual).dtype

    def add(self, name: str, operands: Sequence[Handle], result: str, **attributes: str) -> Handle:
        entries = {key: parse_attribute(text) for key, text in attributes.items()}
        return self.function.add_op(name, list(operands), [result], entries)[0]

    def is_chosen(self, index: int) -> bool:
        get = self.spelling.facts.get
        return bool(get((fn.DEFINER, get((fn.OPERAND, self.op, index)))))

    def _type_of(self, side: object, index: int) -> Type | None:
        get = self.spelling.facts.get
        chosen = get((fn.TYPE_OF, get((side, self.op, index))))
        return self.spelling.type(chosen) if chosen else None


def example_of(
    op: object,
    name: str,
    attributes: Mapping[str, Attribute],
    function: FunctionText,
    spelling: Speller,
    make_operand: _MakeOperand,
) -> ChosenOp | None:
    """None unless the solver gave the op a layout."""
    for meaning in MEANINGS:
        form = spelling.facts.get((meaning.form, op))
        if isinstance(form, Nest):
            return ChosenOp(meaning, op, name, form, attributes, function, spelling, make_operand)
    return None
