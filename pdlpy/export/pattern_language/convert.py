"""Prints rules that were loaded from MLIR text in pdlpy's own language."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from pdlpy.export.converted import Converted, UnsayableError, refusal
from pdlpy.export.pattern_language.actions import ActionWriter
from pdlpy.export.pattern_language.matches import MatchWriter
from pdlpy.export.pattern_language.round_trip import difference
from pdlpy.export.pattern_language.structure import structure_of
from pdlpy.export.pattern_language.text import Preamble, Writer, attribute_text, fresh, pattern_name
from pdlpy.frontend import loader
from pdlpy.frontend.mlir_rule_set import MlirRules
from pdlpy.ir.attributes import Attribute
from pdlpy.records import frozen
from pdlpy.rules.rule import Annotate, Assign, Create, PatternSet, Rule
from pdlpy.rules.walks import merge_annotations
from pdlpy.source import PdlError, Source, printable

_LONG_ATTRIBUTE = 60
_WRITTEN_AS = "in pdlpy's language"


class _Printed(NamedTuple):
    text: str
    bodies: list[str]  # that of each rule


@frozen
class _Fault:
    rule: Rule
    reason: str


def unparse(patterns: PatternSet, skip_unsupported: bool) -> Converted:
    if not isinstance(patterns, MlirRules):
        raise PdlError(
            f"{patterns.name} is already in pdlpy's language;"
            " convert takes MLIR's pdl dialect or an IREE tuning spec"
        )
    rules = _in_reading_order(patterns.rules)
    printed, left_out = _printed(rules, patterns.skipped), {}
    fault = _first_fault(patterns, rules, printed)
    if fault and skip_unsupported:
        # Each is tried alone, so that the work does not grow with the square of their number.
        for rule in rules:
            if own := _first_fault(patterns, [rule], _printed([rule], ())):
                left_out[rule] = refusal(rule, UnsayableError(own.reason), _WRITTEN_AS, skip=True)
        rules = [rule for rule in rules if rule not in left_out]
        printed = _printed(rules, [*patterns.skipped, *left_out.values()])
        fault = _first_fault(patterns, rules, printed)
    if fault:
        message = f"cannot write {fault.rule.name} {_WRITTEN_AS}: {fault.reason}"
        raise PdlError(message, fault.rule.location)
    return Converted.of(printed.text, map(printable, left_out.values()))


def _printed(rules: Sequence[Rule], skipped: Sequence[str]) -> _Printed:
    shared = Preamble(_repeated_attributes(rules), {})
    bodies = [_pattern(rule, shared) for rule in rules]
    notes = "\n".join(f"// {printable(line)}" for line in skipped)
    constants = [
        attribute_text(f"const {name} = ", attribute, "")
        for attribute, name in shared.constants.values()
    ]
    head = [*filter(None, [notes]), *constants, *shared.definitions.values()]
    return _Printed("\n\n".join([*head, *bodies]) + "\n", bodies)


def _in_reading_order(rules: Sequence[Rule]) -> list[Rule]:
    """A tuning spec reads best in the order of its list, and PDL in the order of its file."""
    if len({rule.priority for rule in rules}) == len(rules):
        return list(rules)
    return sorted(rules, key=lambda rule: rule.location.offset)


def _repeated_attributes(rules: Sequence[Rule]) -> dict[str, tuple[Attribute, str]]:
    entries = [
        (key.value if key.constant else "", value.value)
        for rule in rules
        for action in rule.actions
        if isinstance(action, Annotate | Create)
        for key, value in action.attributes
        if value.constant and len(value.value.text) > _LONG_ATTRIBUTE
    ]
    uses = Counter(attribute.text for _, attribute in entries)
    taken: set[str] = set()
    constants = {}
    for key, attribute in entries:
        if uses[attribute.text] > 1 and attribute.text not in constants:
            name = fresh(key.rpartition(".")[2].upper() or "ATTRIBUTE", taken)
            constants[attribute.text] = attribute, name
    return constants


def _pattern(rule: Rule, shared: Preamble) -> str:
    """Written twice: the first time names everything, and shows which names are needed."""
    structure, actions, needed = structure_of(rule), merge_annotations(rule.actions), None
    for _ in range(2):
        writer = Writer(rule, shared, needed)
        lines = MatchWriter(rule, structure, writer).lines() + ActionWriter(writer).lines(actions)
        needed = writer.uses
    head = f"pattern {pattern_name(rule.name)} priority {rule.priority}{' veto' * rule.veto} {{"
    return "\n".join([head, *lines, "}"])


def _first_fault(patterns: MlirRules, rules: Sequence[Rule], printed: _Printed) -> _Fault | None:
    """Load the text, so that a rule which the language cannot say is refused, not changed."""
    text, bodies = printed
    try:
        loaded = loader.load(Source(text, "<converted>"), {}, patterns.natives, False)
    except PdlError as error:
        offset = error.location.offset if error.location else 0
        before = [rule for rule, body in zip(rules, bodies) if text.index(body) <= offset]
        rule = (before or rules[:1])[-1]
        hint = " (a Python function needs a plain name, and a return annotation of one kind)"
        calls = any(isinstance(action, Assign) for action in rule.actions)
        calls |= any(test.term.uses_python for test in rule.tests)
        return _Fault(rule, error.message + hint * calls)
    by_name = {rule.name: rule for rule in loaded.rules}
    for rule in rules:
        if change := difference(rule, by_name[rule.name]):
            return _Fault(rule, change)
    return None
