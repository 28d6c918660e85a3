"""Says how a region differs from the one that a pattern writes, and at which of its ops."""

from collections.abc import Callable
from typing import Any

from pdlpy.analysis.blocks import regions_of
from pdlpy.analysis.effects import is_pure
from pdlpy.ir.implied import ImpliedOp
from pdlpy.ir.nodes import Block, Op, Value
from pdlpy.matcher.requirements import shown
from pdlpy.rules import builtins as fn
from pdlpy.rules.builtins.blocks import INTO_A_BLOCK, is_in_a_region, with_effects
from pdlpy.rules.model import Term, Unproved
from pdlpy.rules.printer import region_text
from pdlpy.rules.sorts import OP, VALUE
from pdlpy.rules.terms import subterms
from pdlpy.source import plural


def _line(op: Op) -> str:
    return f"{'implied by ' * isinstance(op, ImpliedOp)}line {op.location.line}"


def _placed(op: Op) -> str:
    return f"{op.name} ({_line(op)})"


class Bodies:
    """`value` evaluates a term, and `subject` gives the words for one."""

    def __init__(
        self, value: Callable[[Term], Any], subject: Callable[[Term], str], test: Term
    ) -> None:
        self._value = value
        self._subject = subject
        self._test = test
        self._parts = [] if test.late else list(subterms([test]))
        self._entries = [part for part in self._parts if part.builtin in INTO_A_BLOCK]

    def reason(self) -> str | None:
        """None if the test is not about the structure of a region."""
        if self._test.late:
            return None
        if problem := self._cannot_be_entered():
            return problem
        match self._test.builtin, self._test.args:
            case fn.ONLY_EFFECTS_OF, (_, _, written):
                return self._effects(self._value(written))
            case fn.EQ, (count, wanted) if wanted.constant:
                return self._count(count, str(wanted.value))
            case fn.LE, (least, count) if least.constant:
                return self._count(count, f"at least {least.value}")
            case fn.SAME, (asked, wanted) if asked.builtin is fn.NAME and wanted.constant:
                return self._name(asked.args[0], wanted.value)
            case fn.PRESENT, (op,) if op.builtin is fn.STATEMENT:
                return self._name(op, "one")
            case fn.SAME, (found, wanted) if found.sort is VALUE and self._entries:
                return self._wrong_value(found, wanted)
        return None

    def place(self) -> str:
        """What goes before any other reason that is about an op in a region."""
        first = next((argument for argument in self._test.args if is_in_a_region(argument)), None)
        parts = subterms([first]) if first and not self._test.late else ()
        ops = [self._value(part) for part in parts if part.sort is OP and is_in_a_region(part)]
        return self._where(ops[-1]) if ops and isinstance(ops[-1], Op) else ""

    def _where(self, op: Op) -> str:
        region = self._region_of(op.block)
        return f"in {region}, {_line(op)}: " if region else f"{_line(op)}: "

    def _region(self, entry: Term) -> str:
        owner = self._value(entry.args[0])
        is_nested = is_in_a_region(entry.args[0]) and isinstance(owner, Op)
        name = self._subject(entry.args[0]) + (f" ({_line(owner)})" if is_nested else "")
        return region_text(name, self._value(entry.args[1]))

    def _block(self, entry: Term) -> Block | None:
        owner, number = map(self._value, entry.args[:2])
        regions = (regions_of(owner) or ()) if isinstance(owner, Op) else ()
        return regions[number].blocks[0] if number in range(len(regions)) else None

    def _region_of(self, block: Block) -> str | None:
        return next(
            (self._region(entry) for entry in self._entries if self._block(entry) is block), None
        )

    def _cannot_be_entered(self) -> str | None:
        for entry in self._parts:
            if entry.builtin not in (fn.REGION_COUNT, *INTO_A_BLOCK):
                continue
            owner = self._value(entry.args[0])
            if not isinstance(owner, Op) or owner.opaque:
                continue
            regions = regions_of(owner)
            if regions is None:
                return (
                    f"the body of {self._subject(entry.args[0])} is not known: {_placed(owner)}"
                    " does not write it out, and its definition does not give it"
                )
            if entry.builtin is not fn.REGION_COUNT and self._block(entry):
                blocks = len(regions[self._value(entry.args[1])].blocks)
                if blocks > 1:
                    return f"{self._region(entry)} has {blocks} blocks; a pattern matches only one"
        return None

    def _count(self, count: Term, wanted: str) -> str | None:
        have = self._value(count)
        if not isinstance(have, int):
            return None
        needs = f"; the pattern needs {wanted}"
        if count.builtin is fn.REGION_COUNT:
            owner = self._subject(count.args[0])
            return f"{self.place()}{owner} has {plural(have, 'region')}{needs}"
        if count.builtin is fn.ARGUMENT_COUNT:
            return f"{self._region(count)} takes {plural(have, 'argument')}{needs}"
        if count.builtin is fn.OPERAND_COUNT and count.args[0].builtin is fn.TERMINATOR:
            line = _line(self._value(count.args[0]))
            return f"{self._region(count.args[0])} yields {plural(have, 'value')} ({line}){needs}"
        return None

    def _name(self, asked: Term, wanted: str) -> str | None:
        op, needs = self._value(asked), f"; the pattern needs {wanted}"
        if type(op) is Unproved:
            return None
        if asked.builtin is fn.TERMINATOR:
            ending = f"ends with {_placed(op)}" if op else "is empty"
            return f"{self._region(asked)} {ending}{needs}"
        if asked.builtin is fn.STATEMENT:
            further = "further " * bool(self._value(asked.args[2]))
            found = _placed(op) if op else f"no {further}op that is there"
            return f"{self._region(asked)} has {found} only for its effect{needs}"
        if asked.builtin is fn.DEFINER and self._entries:
            return self._operand(asked.args[0], needs)
        return None

    def _wrong_value(self, found: Term, wanted: Term) -> str | None:
        value = self._value(wanted)
        if not isinstance(value, Value):
            return None
        name, origin = self._subject(wanted), self._origin(value)
        needed = origin if name == origin or not name.isidentifier() else f"{name}, {origin}"
        return self._operand(found, f"; the pattern needs {needed}")

    def _operand(self, operand: Term, needs: str) -> str | None:
        value = self._value(operand)
        if operand.builtin is not fn.OPERAND or not isinstance(value, Value):
            return None
        user, index = map(self._value, operand.args)
        if operand.args[0].builtin is fn.TERMINATOR:
            which = f" as value {index}" if user.operand_list[1:] else ""
            line = "" if value.definition else f" ({_line(user)})"
            region = self._region(operand.args[0])
            return f"{region} yields {self._origin(value, user.block)}{line}{which}{needs}"
        origin = self._origin(value, user.block)
        taken = f"the result of {origin}" if value.definition else origin
        return f"{self._where(user)}operand {index} of {user.name} is {taken}{needs}"

    def _origin(self, value: Value, seen_from: Block | None = None) -> str:
        if op := value.definition:
            return _placed(op) + (f", number {value.index}" if op.results[1:] else "")
        if value.block is seen_from:
            return f"the block's argument {value.index}"
        region = self._region_of(value.block)
        return f"argument {value.index} of {region}" if region else f"{shown(value)}, from outside"

    def _effects(self, written: object) -> str | None:
        block = self._block(self._test)
        if block is None or type(written) is not tuple:
            return None
        region, found = self._region(self._test), with_effects(block)
        wanted = [op for op in dict.fromkeys(written) if not is_pure(op)]
        if extra := [op for op in found if op not in wanted]:
            return (
                f"{region} also holds {_placed(extra[0])}, which may have an effect and is not in"
                " the pattern"
            )
        if outside := [op for op in wanted if op not in found]:
            return f"{_placed(outside[0])} may have an effect, so it must be in {region} itself"
        early, late = next(pair for pair in zip(found, wanted) if pair[0] is not pair[1])
        order = f"{_placed(early)} comes before {_placed(late)}"
        return f"in {region}, {order}; the pattern needs it after"
