"""Writes a rule's match: its ops, and for `where` the tests that those cannot say."""

from collections.abc import Iterator, Sequence

from attrs import evolve

from pdlpy.export.pattern_language.structure import MatchedOp, Operand, Shape, Slot, Structure
from pdlpy.export.pattern_language.text import Writer, call_lines, filled, key_text, listed, op_name
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Reach, Term
from pdlpy.rules.printer import value_text
from pdlpy.rules.rule import Annotate, Erase, Replace, Rule
from pdlpy.rules.sorts import BOOL, INT
from pdlpy.rules.terms import ROOT, subterms

_LONGEST_NESTED = 56
_WORTH_A_NAME = {fn.DEFINER: "source", fn.OPERAND_GROUP: "group"}


class MatchWriter:
    """Names each place where it first stands, if anything needs that name."""

    def __init__(self, rule: Rule, structure: Structure, writer: Writer) -> None:
        self.rule = rule
        self.structure = structure
        self.writer = writer
        self.statements: list[str] = []

    def lines(self) -> list[str]:
        ops, tests = self.structure
        for op in ops:
            self.statement(op)
        targets = {
            action.op
            for action in self.rule.actions
            if isinstance(action, Annotate | Replace | Erase)
        }
        if targets != {ROOT} and (ops[1:] or (targets and ROOT not in targets)):
            self.statements.append(f"  root {self.writer.names[ROOT]}")
        return [*self.statements, *self.lets(tests), *self.conditions(tests)]

    def statement(self, op: MatchedOp, may_nest: bool = False) -> str:
        """Returns what stands for the op in its user's operands."""
        if op.meaning:
            usual = op.meaning.usual_name
            head = f"{op.meaning.keyword} {value_text(op.form) if op.form else '_'} "
        else:
            usual = op.name.rpartition(".")[2] if op.name else "op"
            head = op_name(op.name) if op.name else "_"
        name, position = self.writer.name(op.term, usual), len(self.statements)
        operands = list(map(self.operand, op.operands))
        if op.more_operands:
            operands.append(self.more_operands(op.more_operands))
        tail = self.attributes(op) + self.results(op)
        nested = f"{head}({', '.join(operands)}){tail}"
        if may_nest and len(nested) <= _LONGEST_NESTED:
            return nested
        self.statements.insert(position, call_lines(f"{name} = {head}", operands, tail))
        return name

    def operand(self, operand: Operand) -> str:
        text, type_ = self.value(operand), operand.type
        if isinstance(type_, Shape):
            return f"{text}: {self.shape(operand.slot.term, type_)}"
        written = self.slot(type_) if type_ else None
        return f"{text}: {written}" if written else text

    def value(self, operand: Operand) -> str:
        writer, slot = self.writer, operand.slot
        if op := operand.definer:
            index, is_shaped = operand.result_index, isinstance(operand.type, Shape)
            is_named = writer.needs(op.term) or writer.needs(slot.term)
            text = self.statement(op, may_nest=not (index or is_shaped or is_named))
            writer.names[slot.term] = f"{writer.names[op.term]}.{index}"
            return writer.names[slot.term] if index else text
        if slot.same_as:
            return writer.operand(slot.same_as)
        is_wanted = slot.usual_name or writer.needs(slot.term) or slot.term in writer.given
        return writer.name(slot.term, slot.usual_name) if is_wanted else "_"

    def more_operands(self, more: Operand) -> str:
        if more.definer:
            return f"{self.statement(more.definer)}..."
        if more.slot.same_as:
            return self.writer.operand(more.slot.same_as)
        return f"{self.slot(more.slot) or ''}..."

    def shape(self, value: Term, shape: Shape) -> str:
        sizes = [self.size(value, dim, slot) for dim, slot in enumerate(shape.sizes or ())]
        dtype = self.writer.text(shape.dtype) if shape.dtype else "_"
        return f"{dtype}[{'...' if shape.sizes is None else ', '.join(sizes)}]"

    def size(self, value: Term, dim: int, slot: Slot) -> str:
        if slot.usual_name:
            return self.writer.names.get(slot.term) or self.writer.name(slot.term, slot.usual_name)
        usual = f"{self.writer.given.get(value, 'd')}{dim}".upper()
        return self.slot(evolve(slot, usual_name=usual)) or "?"

    def slot(self, slot: Slot) -> str | None:
        """What it must equal, or a new name for it, or None if nothing is said of it."""
        if slot.same_as:
            return self.writer.text(slot.same_as)
        return (
            self.writer.name(slot.term, slot.usual_name) if self.writer.needs(slot.term) else None
        )

    def attributes(self, op: MatchedOp) -> str:
        values = {key_text(key): self.slot(slot) for key, slot in op.attributes.items()}
        entries = [f"{key} = {value}" if value else key for key, value in values.items()]
        return f" {{{', '.join(entries)}}}" if entries else ""

    def results(self, op: MatchedOp) -> str:
        entries = [self.slot(slot) or "_" for slot in op.results]
        if op.more_results:
            more = self.slot(evolve(op.more_results, usual_name="Ts"))
            if not (more or entries):
                return ""
            entries.append(f"{more or ''}...")
        return f" -> {listed(entries)}"

    def lets(self, tests: Sequence[Term]) -> Iterator[str]:
        for subterm in subterms(tests):
            named = subterm in self.writer.names or subterm.sort is BOOL
            usual = (
                "found"
                if subterm.calls_python
                else subterm.builtin and _WORTH_A_NAME.get(subterm.builtin)
            )
            if usual and not named:
                text = self.writer.text(subterm)
                yield f"  let {self.writer.name(subterm, usual)} = {text}"

    def conditions(self, tests: Sequence[Term]) -> Iterator[str]:
        """One group each for other conditions, for sizes, and for sizes that must be static."""
        others, sizes = [], []
        static: dict[Term, list[Term]] = {}
        for test in tests:
            if test.builtin is fn.PRESENT and test.args[0].builtin is fn.DIM:
                static.setdefault(test.args[0].args[0].args[0], []).append(test)
            elif any(map(_is_about_sizes, subterms([test]))):
                sizes.append(test)
            else:
                others.append(self.writer.text(test))
        written = [text for value, group in static.items() for text in self.static(value, group)]
        for group in others, list(self.bounds(sizes)), written:
            if group:
                yield from filled("  where ", "  where ", group, ", ")

    def bounds(self, tests: list[Term]) -> Iterator[str]:
        while tests:
            test = tests.pop(0)
            low = test.builtin is fn.LE and test.args[0].constant
            if low and tests and tests[0].builtin is fn.LE and tests[0].args[0] is test.args[1]:
                yield " <= ".join(map(self.writer.text, (test.args[0], *tests.pop(0).args)))
            else:
                yield self.writer.text(test)

    def static(self, value: Term, tests: Sequence[Term]) -> list[str]:
        """A size in a shape also matches a `?` that is proved equal, which IREE's types do not."""
        dims = [test.args[0].args[1].value for test in tests]
        if len(dims) < 3 or any(build.size(value, dim) in self.writer.names for dim in dims):
            return list(map(self.writer.text, tests))
        in_a_row = dims == list(range(dims[0], dims[-1] + 1))
        name = "static_" + (f"{dims[0]}_to_{dims[-1]}" if in_a_row else "_".join(map(str, dims)))
        parts = [f"static(size(v, {dim}))" for dim in dims]
        lines = filled(f"def {name}(v) = ", "  and ", parts, " and ")
        self.writer.shared.definitions[name] = "\n".join(lines)
        return [f"{name}({self.writer.text(value)})"]


def _is_about_sizes(term: Term) -> bool:
    return term.sort is INT and term.builtin is not None and term.builtin.reach is Reach.FACTS
