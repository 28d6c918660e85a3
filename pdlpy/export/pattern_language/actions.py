"""Writes a rule's actions as the statements of a rewrite."""

from collections.abc import Sequence

from pdlpy.export.pattern_language.text import (
    WIDTH,
    Writer,
    attribute_text,
    call_lines,
    key_text,
    listed,
    op_name,
)
from pdlpy.ir.literals.spell import spell
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Term
from pdlpy.rules.printer import string_text, value_text
from pdlpy.rules.rule import Action, Annotate, Assign, Create, Erase, Replace
from pdlpy.rules.terms import make_term

_LONGEST_NESTED = 70


class ActionWriter:
    """Writes one statement for each action, but nests a new op in its one user."""

    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.statements: list[str] = []
        # The new ops of the last statements, with their text, which may move into their one user.
        self.movable: list[tuple[Term, str]] = []

    def lines(self, actions: Sequence[Action]) -> list[str]:
        pending = list(actions)[::-1]
        while pending:
            action = pending.pop()
            if isinstance(action, Create):
                following = pending[-1] if pending else None
                if isinstance(following, Replace) and self.only_replaces(action, following):
                    self.create(action, following.op)
                    pending.pop()
                else:
                    self.create(action, None)
            else:
                statement = self.statement(action)
                self.statements.append(statement)
                self.movable.clear()
        return self.statements

    def statement(self, action: Action) -> str:
        text = self.writer.text
        if isinstance(action, Annotate):
            return self.annotate(action)
        if isinstance(action, Replace):
            return f"  replace {text(action.op)} with {self.replacement(action)}"
        if isinstance(action, Erase):
            return f"  erase {text(action.op)}"
        assert isinstance(action, Assign), "MLIR's rules have no loops or branches"
        call = text(action.value)
        if not self.writer.needs(action.variable):
            return f"  do {call}"
        return f"  let {self.writer.name(action.variable, 'made')} = {call}"

    def only_replaces(self, create: Create, replace: Replace) -> bool:
        """An op that is written after `with` infers no types, so such a one keeps its `let`."""
        alone = self.writer.needed is None or not self.writer.needs(create.variable)
        whole = replace.values == (make_term(fn.RESULTS, create.variable, 0),)
        return alone and whole and create.types is not None

    def create(self, action: Create, replaced: Term | None) -> None:
        head, operands = op_name(action.name.value), self.values(action.operands)
        entries = [self.entry(key, value) for key, value in action.attributes]
        tail = f" {{{', '.join(entries)}}}" if entries else ""
        inherits = replaced and action.types == (
            make_term(fn.TYPES_OF, make_term(fn.RESULTS, replaced, 0)),
        )
        if action.types is not None and not inherits:
            tail += f" -> {listed(list(map(self.writer.operand, action.types)))}"
        name = self.writer.name(action.variable, "new_" + action.name.value.rpartition(".")[2])
        start = f"replace {self.writer.text(replaced)} with" if replaced else f"let {name} ="
        self.statements.append(call_lines(f"{start} {head}", operands, tail))
        self.movable.append((action.variable, f"{head}({', '.join(operands)}){tail}"))
        if replaced:
            self.movable.clear()

    def moved(self, value: Term) -> str | None:
        """Only the newest op can move, so that ops are still made in the same order."""
        needed = self.writer.needed
        if needed is None or not self.movable:
            return None
        made, text = self.movable[-1]
        if (
            value is not make_term(fn.RESULT, made, 0)
            or needed[made] > 1
            or len(text) > _LONGEST_NESTED
        ):
            return None
        self.statements.pop()
        return self.movable.pop()[1]

    def values(self, values: Sequence[Term]) -> list[str]:
        return [self.moved(value) or self.writer.operand(value) for value in values[::-1]][::-1]

    def replacement(self, action: Replace) -> str:
        if len(action.values) != 1:
            return listed(self.values(action.values))
        value = action.values[0]
        whole = value.builtin is fn.RESULTS and not value.args[1].value
        return self.writer.text(value.args[0] if whole else value)

    def annotate(self, action: Annotate) -> str:
        head = f"  annotate {self.writer.text(action.op)} {{"
        entries = [self.entry(key, value) for key, value in action.attributes]
        if len(line := f"{head} {', '.join(entries)} }}") <= WIDTH:
            return line
        lines = [
            attribute_text(f"    {self.key(key)} = ", value.value, ",")
            if entry.endswith("`") and value.constant
            else f"    {entry},"
            for entry, (key, value) in zip(entries, action.attributes)
        ]
        return "\n".join([head, *lines, "  }"])

    def key(self, key: Term) -> str:
        return key_text(key.value) if key.constant else f'"${{{self.writer.text(key)}}}"'

    def entry(self, key: Term, value: Term) -> str:
        if not value.constant:
            inner = value.args[0] if value.builtin is fn.AS_ATTR else value
            return f"{self.key(key)} = {self.writer.text(inner)}"
        attribute, constants = value.value, self.writer.shared.constants
        if attribute.kind == "unit":
            return self.key(key)
        if attribute.text in constants:
            text = constants[attribute.text][1]
        elif attribute.kind == "string" and spell(attribute.value) == attribute.text:
            text = string_text(attribute.value)
        elif attribute.text in ("true", "false") or (
            attribute.kind == "integer" and str(attribute.value) == attribute.text
        ):
            text = attribute.text
        else:
            text = value_text(attribute.value if attribute.kind == "type" else attribute)
        return f"{self.key(key)} = {text}"
