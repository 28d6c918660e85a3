"""Writes a dialect file for the ops and constraints of TableGen's records."""

import re
from collections.abc import Container, Iterable

from pdlpy.dialects.constraints import is_reserved
from pdlpy.dialects.dialect_file import HEADING, VERSION, DialectFile
from pdlpy.dialects.tablegen.ops import TranslatedOp, translate_op
from pdlpy.dialects.tablegen.predicates import UNKNOWN, condition_of
from pdlpy.dialects.tablegen.records import Record, Records, dialect_of, op_name
from pdlpy.records import frozen
from pdlpy.source import PdlError, Source

_LONGEST_UNNAMED = 30
# MLIR's own constraints are shipped, so a file repeats only those that its ops use.
COMMON_FILES = ("CommonTypeConstraints.td", "CommonAttrConstraints.td")


@frozen
class Translation:
    """The text of a dialect file, and what it lacks."""

    text: str
    ops: list[str]
    constraints: list[str]
    shortfalls: dict[str, str]  # for each op whose custom form can stay opaque, the reason


class Translator:
    """Collects the definitions of one or more .td files. `leave_out` names ops to skip."""

    def __init__(self, leave_out: Container[str] = ()) -> None:
        self._leave_out = leave_out
        self._dialects: dict[str, None] = {}
        self._constraints: dict[str, str] = {}
        self._ops: dict[str, TranslatedOp] = {}

    def add_ops(self, ops: Iterable[Record]) -> None:
        for op in ops:
            self._dialects[dialect_of(op)] = None
            if op_name(op) not in self._leave_out:
                translated = translate_op(op, self._name_for)
                self._ops[op_name(op)] = self._checked(op_name(op), translated)

    def add_constraints(self, constraints: Iterable[Record]) -> None:
        """For PDLL, whose patterns use them by name."""
        for record in constraints:
            condition = condition_of(record)
            if _can_be_named(record) and condition != UNKNOWN:
                self._constraints[record.name] = condition

    def _name_for(self, constraint: Record) -> str:
        condition = condition_of(constraint)
        if len(condition) <= _LONGEST_UNNAMED or not _can_be_named(constraint):
            return condition
        if re.fullmatch(r"[#!][\w.]+(<\.\.\.>)?", condition):
            return condition
        self._constraints[constraint.name] = condition
        return constraint.name

    def _checked(self, name: str, op: TranslatedOp) -> TranslatedOp:
        """What pdlpy would not read back is left out: first the syntax, then all but the name."""
        words = set(re.findall(r"\w+", " ".join(op.lines)))
        used = {key: text for key, text in self._constraints.items() if key in words}
        try:
            DialectFile(Source(_text({}, used, {name: op}), name)).check()
        except PdlError as error:
            lines = tuple(line for line in op.lines if not line.startswith("syntax"))
            rest = TranslatedOp(lines if op.has_syntax else (), False, error.message)
            return self._checked(name, rest) if op.lines else op
        return op

    def finish(self) -> Translation:
        ops = dict(sorted(self._ops.items()))
        text = _text(self._dialects, dict(sorted(self._constraints.items())), ops)
        shortfalls = {name: op.shortfall for name, op in ops.items() if op.shortfall}
        return Translation(text, list(ops), list(self._constraints), shortfalls)


def constraints_in(records: Records) -> list[Record]:
    return records.of_class("TypeConstraint") + records.of_class("AttrConstraint")


def translate(records: Records) -> Translation:
    translator = Translator()
    translator.add_ops(records.of_class("Op"))
    translator.add_constraints(
        record for record in constraints_in(records) if record.file not in COMMON_FILES
    )
    return translator.finish()


def _can_be_named(constraint: Record) -> bool:
    """An enum's cases are attributes to TableGen, but no pattern uses one as a constraint."""
    is_case = constraint.is_a("EnumCase", "EnumAttrCaseInfo", "Variadic", "Optional")
    return not (constraint.is_anonymous or is_case or is_reserved(constraint.name))


def _text(
    dialects: Iterable[str], constraints: dict[str, str], ops: dict[str, TranslatedOp]
) -> str:
    """Ops that have the same definition share it."""
    sharing: dict[TranslatedOp, list[str]] = {}
    for name, op in ops.items():
        sharing.setdefault(op, []).append(name)
    paragraphs = [
        [f"{HEADING} {VERSION}", *(f"dialect {name}" for name in dialects)],
        [f"constraint {name} = {text}" for name, text in constraints.items()],
    ]
    for op, names in sharing.items():
        note = [f"// Can be opaque: {' '.join(op.shortfall.split())}."] if op.shortfall else []
        paragraphs.append([f"op {' '.join(names)}", *(f"  {line}" for line in (*op.lines, *note))])
    return "\n\n".join("\n".join(lines) for lines in paragraphs if lines) + "\n"
