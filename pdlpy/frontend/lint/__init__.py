"""Holds the ops that a rule names against their definitions, before any IR is read.

Each finding is a warning at load, since the user's MLIR may be newer than the definition. For
`check`, one that keeps the rule from ever firing is an error.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pdlpy.dialects.attribute_kinds import is_float_kind
from pdlpy.dialects.definition import OpDefinition
from pdlpy.dialects.registry import Catalog
from pdlpy.dialects.signature import Group, Signature
from pdlpy.dialects.type_equations import count_bounds
from pdlpy.dialects.type_rules import TypeOfAttribute
from pdlpy.frontend.lint.mentions import Mention, keys_in, mentions_in
from pdlpy.frontend.lint.types import holds_floats, type_conflict
from pdlpy.rules import builtins as fn
from pdlpy.rules import numbers
from pdlpy.rules.model import Term
from pdlpy.rules.pattern_graph import Count
from pdlpy.rules.printer import Printer
from pdlpy.rules.rule import Rule
from pdlpy.rules.terms import make_term
from pdlpy.source import Location, Remark, plural, warning_text

_WORD = re.compile(r'[\w$."-]*')
_LONGEST_NAME = 100
_LIKENESS_OF_OPS, _LIKENESS_OF_KEYS = 0.6, 0.85


class _Mistake(NamedTuple):
    location: Location
    message: str
    is_fatal: bool = False  # by these definitions, the rule can never fire


def warnings_about(rules: Sequence[Rule], catalog: Catalog) -> tuple[Remark, ...]:
    """One for each place, however many rules a family makes of it."""
    found: dict[tuple[str, int], Remark] = {}
    for rule in rules:
        for location, message, _ in _mistakes(rule, catalog):
            word = _WORD.match(location.source.text, location.offset)
            text = warning_text(message, location, word.end() if word else location.offset)
            found.setdefault((location.file, location.offset), text)
    return tuple(text for _, text in sorted(found.items()))


def impossibility(rule: Rule, catalog: Catalog) -> str | None:
    return next((mistake.message for mistake in _mistakes(rule, catalog) if mistake.is_fatal), None)


def _mistakes(rule: Rule, catalog: Catalog) -> Iterator[_Mistake]:
    mentions = mentions_in(rule)
    if not mentions:
        return
    names = {mention.op: mention.name for mention in mentions}
    for key in keys_in(rule):
        if key.op in names and (problem := _stray_key(names[key.op], key.name, catalog)):
            yield _Mistake(key.location, problem)
    sound = []
    for mention in mentions:
        definition = catalog.find(mention.name)
        if not definition.is_known:
            problem = _unknown_name(mention.name, catalog)
        else:
            problem = _wrong_count(mention, definition) or _missing_attribute(mention, definition)
        if problem:
            yield _Mistake(mention.location, problem, _is_certain(mention, rule))
        elif definition.signature:
            sound.append((mention, definition.signature))
    yield from _floats_as_integers(rule, sound, catalog)
    if sound and (conflict := type_conflict(rule, sound)):
        mention, problem = conflict
        yield _Mistake(
            mention.location, f"{_verdict(mention)}: {problem}", _is_certain(mention, rule)
        )


def _floats_as_integers(
    rule: Rule, mentions: Sequence[tuple[Mention, Signature]], catalog: Catalog
) -> Iterator[_Mistake]:
    """A condition on the bits or the remainder of a float is never proved."""
    matched = {
        matched.op: (matched, signature) for matched, signature in mentions if not matched.is_new
    }
    if not matched:
        return
    for test in rule.conditions:
        for attribute in _needed_as_integers(test.term):
            if attribute.builtin is not fn.ATTR_OF or attribute.args[0] not in matched:
                continue
            op, key = attribute.args[0], attribute.args[1].value
            mention, signature = matched[op]
            if [group.type for group in signature.results] == [TypeOfAttribute(key)]:
                is_float = holds_floats(rule, mentions, make_term(fn.RESULT, op, 0))
            else:
                is_float = is_float_kind(catalog.find(mention.name).kind_of(key))
            if is_float:
                name = Printer(rule.bindings).text(attribute)
                yield _Mistake(test.location, f"{name} is a float, and this needs an integer")


def _needed_as_integers(condition: Term) -> Iterator[Term]:
    pending, seen = [condition], {condition}
    while pending:
        part = pending.pop()
        if part.builtin is fn.WHOLE:
            yield part.args[0]
        inside = part.args[2:] if numbers.is_by_kind(part) else part.args
        fresh = [argument for argument in dict.fromkeys(inside) if argument not in seen]
        seen.update(fresh)
        pending += fresh


def _is_certain(mention: Mention, rule: Rule) -> bool:
    """An op in one arm of an `if` need not be made."""
    return mention.creation is None or mention.creation in rule.actions


def _verdict(mention: Mention) -> str:
    return "this op would be refused" if mention.is_new else "this can never match"


def _unknown_name(name: str, catalog: Catalog) -> str | None:
    dialect, _, op = name.partition(".")
    known = catalog.all_ops_of(dialect)
    if known is None:
        return None
    # The dialect's name is left out, since all of them share it.
    ops = [known_name.partition(".")[2] for known_name in known]
    nearest = " or ".join(f"'{dialect}.{near}'" for near in _nearest(op, ops, _LIKENESS_OF_OPS))
    advice = f"; did you mean {nearest}?" if nearest else ""
    return f"{name} is not one of the ops of {dialect} that pdlpy knows{advice}"


def _stray_key(op_name: str, key: str, catalog: Catalog) -> str | None:
    """Any op can have further attributes, so only a name that looks like a slip is pointed out."""
    definition = catalog.find(op_name)
    if "." in key or key in definition.attributes or not definition.attributes:
        return None
    if meant := definition.key_for_word(key):
        return f"{op_name} has no attribute {key}; what its text writes so is called {meant}"
    if nearest := _nearest(key, list(definition.attributes), _LIKENESS_OF_KEYS):
        return f"{op_name} has no attribute {key} of its own; did you mean '{nearest[0]}'?"
    return None


def _nearest(name: str, known: Sequence[str], least: float) -> list[str]:
    """Two can be equally near."""
    from difflib import SequenceMatcher

    own = name[:_LONGEST_NAME]
    likeness = {candidate: SequenceMatcher(None, own, candidate).ratio() for candidate in known}
    best = max(likeness.values(), default=0)
    return sorted(candidate for candidate in likeness if likeness[candidate] == best >= least)[:3]


def _wrong_count(mention: Mention, definition: OpDefinition) -> str | None:
    if definition.signature is None or not definition.is_exact:
        return None
    operands, results = definition.signature.operands, definition.signature.results
    for noun, groups, count in (
        ("operand", operands, mention.operands),
        ("result", results, mention.results),
    ):
        if not _can_be(groups, count):
            given = count.least if count.is_exact else f"{count.least} or more"
            return f"{_verdict(mention)}: {mention.name} has {_allowed(groups, noun)}, not {given}"
    return None


def _can_be(groups: Sequence[Group], count: Count) -> bool:
    least, most = count_bounds(groups)
    return (most is None or count.least <= most) and (count.least >= least or not count.is_exact)


def _allowed(groups: Sequence[Group], noun: str) -> str:
    least, most = count_bounds(groups)
    if most is None:
        return f"at least {plural(least, noun)}"
    return plural(least, noun) if least == most else f"{least} to {plural(most, noun)}"


def _missing_attribute(mention: Mention, definition: OpDefinition) -> str | None:
    if mention.keys is None or not definition.is_exact:
        return None
    for key, attribute in definition.attributes.items():
        if attribute.required and key not in mention.keys:
            return f"{_verdict(mention)}: {mention.name} needs the attribute {key}"
    return None
