"""Puts the entries of all rules together as one spec, with a comment for each pattern."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain, groupby
from textwrap import indent, wrap
from typing import NamedTuple

from pdlpy import limits
from pdlpy.export.converted import (
    Converted,
    UnsayableError,
    refusal,
    refuse_matched_regions,
    require_one_phase,
)
from pdlpy.export.requirements import Requirements
from pdlpy.export.tuning_spec import steps as kinds
from pdlpy.export.tuning_spec.attributes import CONFIGURED_OPS_STAY, USUAL_NOTES, Written
from pdlpy.export.tuning_spec.entries import RuleEntries, Settings, SpecEntry
from pdlpy.export.tuning_spec.gaps import fall_throughs
from pdlpy.export.tuning_spec.notes import ONLY_IREES_ATTENTION, ONLY_LINALG, ONLY_TENSORS
from pdlpy.export.tuning_spec.sequences import (
    OP,
    Lines,
    SharedSequences,
    action_lines,
    include_text,
    sequence_text,
    unique,
)
from pdlpy.frontend.importers.mlir_rules import read_rules
from pdlpy.frontend.importers.tuning_spec import body_check
from pdlpy.frontend.importers.tuning_spec.order import Order
from pdlpy.frontend.importers.tuning_spec.translation import CONFIG_KEYS
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.rules.natives import Natives
from pdlpy.rules.parameters import as_flags
from pdlpy.rules.printer import Printer
from pdlpy.rules.rule import PatternSet, Rule
from pdlpy.rules.terms import ROOT
from pdlpy.source import PdlError, Source, plural, printable

_WRITTEN_AS = "in a tuning spec"
_WIDTH = 96
_MOST_NAMED = 3  # of the patterns in one warning
_NO_ENTRY = "it has no entry, as it can take no op that a spec sees; `pdlpy check` may say why"
_ON_DYNAMIC_SIZES = (
    "Of a dynamic size, this spec knows what IREE proves for the operand that a step names."
    " pdlpy can prove more, such as that it equals a static size of another operand."
)


class _Pattern(NamedTuple):
    rule: Rule  # its first
    entries: list[SpecEntry]
    notes: list[str]


def write_spec(patterns: PatternSet, skip: bool) -> Converted:
    require_one_phase(patterns, _WRITTEN_AS, "its one list gives an op to one entry only")
    left_out: dict[str, str] = {}
    live = [rule for rule in patterns.rules if not rule.switched_off]
    requirements = Requirements(patterns.catalog)
    translations: list[RuleEntries] = []
    settings: list[Settings] = []
    for rule in live:
        with _refusing(rule, left_out, skip):
            refuse_matched_regions(rule, "a spec cannot match the ops of a region one by one")
            translation = RuleEntries(rule, requirements.unproved(rule), patterns.catalog)
            settings += translation.settings
            translations.append(translation)
    values = _values_by_key(settings)
    found: list[_Pattern] = []
    for _, group in groupby(translations, lambda translated: translated.rule.name):
        readings = list(group)
        with _refusing(readings[0].rule, left_out, skip):
            found.append(_pattern(readings, values))
    kept = [translated for translated in translations if translated.rule.name not in left_out]
    read_back = partial(_read_back, patterns, values)
    for translated, error in chain(
        _out_of_turn(kept), fall_throughs(kept, read_back, patterns.catalog)
    ):
        left_out.setdefault(
            translated.rule.name, refusal(translated.rule, error, _WRITTEN_AS, skip)
        )
    found = [pattern for pattern in found if pattern.rule.name not in left_out]
    count = sum(len(pattern.entries) for pattern in found)
    if not 0 < count <= limits.PATTERNS:
        problem = f"more than the limit of {limits.PATTERNS:,} entries" if count else "no entry"
        raise PdlError(
            "\n".join([f"a spec of {patterns.name} would have {problem}", *left_out.values()])
        )
    text = _module(patterns, found, list(left_out.values()))
    return Converted.of(text, [*left_out.values(), *_warnings(found)])


def _values_by_key(settings: Sequence[Settings]) -> Written:
    values: dict[str, dict[Attribute, None]] = {}
    for key, value in chain.from_iterable(settings):
        values.setdefault(key, {})[value] = None
    return {key: list(distinct) for key, distinct in values.items()}


@contextmanager
def _refusing(rule: Rule, left_out: dict[str, str], skip: bool) -> Iterator[None]:
    try:
        yield
    except (UnsayableError, MalformedError) as error:
        reason = error if isinstance(error, UnsayableError) else UnsayableError(str(error))
        left_out.setdefault(rule.name, refusal(rule, reason, _WRITTEN_AS, skip))


def _out_of_turn(
    translations: Sequence[RuleEntries],
) -> Iterator[tuple[RuleEntries, UnsayableError]]:
    order = Order()
    for translation in translations:
        for problem in filter(None, map(order.add, translation.rule_per_path)):
            yield translation, UnsayableError(problem)


def _read_back(patterns: PatternSet, written: Written, translation: RuleEntries) -> Sequence[Rule]:
    entries = translation.entries(written)
    if not entries:
        return ()
    source = Source(_module(patterns, [_Pattern(translation.rule, entries, [])], ()), "<spec>")
    return read_rules(source, Natives({}, {}, patterns.catalog), skip=False).rules


def _pattern(readings: Sequence[RuleEntries], written: Written) -> _Pattern:
    entries = list(
        dict.fromkeys(entry for reading in readings for entry in reading.entries(written))
    )
    if len(entries) > limits.EXPORTED_ENTRIES:
        raise kinds.too_many()
    notes = {note: None for reading in readings for note in reading.notes.texts} if entries else {}
    guard = kinds.HasNoConfig(ROOT)
    if written.keys() & CONFIG_KEYS and any(guard not in entry.steps for entry in entries):
        notes[CONFIGURED_OPS_STAY] = None
        entries = [
            entry._replace(steps=tuple(dict.fromkeys((guard, *entry.steps)))) for entry in entries
        ]
    if not entries:
        notes[_NO_ENTRY] = None
    return _Pattern(readings[0].rule, entries, list(notes))


def _is_particular(note: str, rule: Rule) -> bool:
    """What holds of any spec, or of ops that no spec sees, is only a comment."""
    if note in (*USUAL_NOTES, ONLY_LINALG, ONLY_IREES_ATTENTION):
        return False
    return not (rule.graph.root_meaning and note.endswith(ONLY_TENSORS))


def _warnings(found: Sequence[_Pattern]) -> Iterator[str]:
    by_note: dict[str, list[Rule]] = {}
    for pattern in found:
        for note in (note for note in pattern.notes if _is_particular(note, pattern.rule)):
            by_note.setdefault(note, []).append(pattern.rule)
    for note, rules in by_note.items():
        names = ", ".join(rule.name for rule in rules[:_MOST_NAMED])
        unnamed = len(rules) - _MOST_NAMED
        more = f" and {plural(unnamed, 'more pattern')}" if unnamed > 0 else ""
        yield f"{rules[0].location}: warning: the spec differs from {names}{more}: {note}"


def _comment(*paragraphs: str) -> str:
    lines = (
        line
        for paragraph in paragraphs
        for line in wrap(
            printable(paragraph), _WIDTH, break_long_words=False, break_on_hyphens=False
        )
    )
    return "\n".join(f"// {line}" for line in lines)


def _module(patterns: PatternSet, found: Sequence[_Pattern], left_out: Sequence[str]) -> str:
    shared = SharedSequences()
    names = [unique(translated.rule.name, shared.taken) for translated in found]
    parts: list[str] = []
    pairs: list[str] = []
    for name, pattern in zip(names, found):
        parts.append(_pattern_text(name, pattern, shared, pairs))
    listing = ",\n".join(f"    {pair}" for pair in pairs)
    parts.append(
        "// The first matcher that succeeds takes the op.\n"
        f"transform.named_sequence @__kernel_config(%root: {OP} {{transform.consumed}}) -> {OP}\n"
        "    attributes {iree_codegen.tuning_spec_entrypoint} {\n"
        f"  %done = transform.foreach_match in %root\n{listing}\n    : ({OP}) -> {OP}\n"
        f"  transform.yield %done : {OP}\n}}"
    )
    parts += [*shared.texts, *[body_check.text().rstrip()] * shared.checks_bodies]
    file = os.path.basename(patterns.name)
    head = _comment(
        f"Written by `pdlpy convert {file}{as_flags(patterns.params)} --to tuning-spec`.",
        _ON_DYNAMIC_SIZES,
        *(line.partition(": warning: ")[2] for line in (*patterns.skipped, *left_out)),
    )
    module = unique(os.path.splitext(file)[0] + "_spec", set())
    attributes = "transform.with_named_sequence, iree_codegen.tuning_spec_with_default_entrypoint"
    body = indent("\n\n".join(parts), "  ")
    return f"{head}\nmodule @{module} attributes {{{attributes}}} {{\n{body}\n}}\n"


def _pattern_text(name: str, pattern: _Pattern, shared: SharedSequences, pairs: list[str]) -> str:
    """What all of a pattern's entries ask is written once."""
    rule, entries, notes = pattern
    place = f"{os.path.basename(rule.location.file)}:{rule.location.line}"
    several = f" It takes {len(entries)} entries to say." * (len(entries) > 1)
    title = f"Pattern {rule.name}, priority {rule.priority}, from {place}.{several}"
    comment = _comment(title, *(f"Unlike the pattern: {note}." for note in notes))
    names = Printer(rule.bindings).names
    common = _common_steps(entries)
    texts: list[str] = []
    actions: dict[Settings, str] = {}
    last = []
    if common:
        conditions = unique(f"{name}_conditions", shared.taken)
        texts.append(sequence_text(conditions, Lines(shared, names).add_all(common)))
        last.append(include_text(conditions))
    for number, (steps, settings) in enumerate(entries):
        matcher = unique(name, shared.taken) if number else name
        own = sorted((step for step in steps if step not in common), key=_is_no_head)
        head = next((step for step in own if isinstance(step, kinds.HasMeaning)), None)
        lines = Lines(shared, names, head).add_to_matcher(tuple(own))
        texts.append(sequence_text(matcher, lines + last, gives="%op"))
        if settings not in actions:
            actions[settings] = unique(f"set_{name}", shared.taken)
        pairs.append(f"@{matcher} -> @{actions[settings]}")
    texts += (sequence_text(action, action_lines(values)) for values, action in actions.items())
    return "\n".join([comment, *texts])


def _is_no_head(step: kinds.Step) -> bool:
    """What kind of op it is comes first, as that rules most ops out."""
    return not (
        isinstance(step, kinds.HasMeaning) or (isinstance(step, kinds.HasName) and step.op is ROOT)
    )


def _needs_loops(step: kinds.Step) -> bool:
    if isinstance(step, kinds.Unless):
        return any(map(_needs_loops, step.steps))
    return isinstance(step, kinds.LoopsAre | kinds.LoopsCompare)


def _common_steps(entries: Sequence[SpecEntry]) -> kinds.Steps:
    if len(entries) < 2:
        return ()
    everywhere = set.intersection(*(set(entry.steps) for entry in entries))
    steps = (step for step in entries[0].steps if step in everywhere)
    return tuple(step for step in steps if _is_no_head(step) and not _needs_loops(step))
