"""Puts a file of PDL together, with a comment for each pattern."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, groupby

from attrs import evolve

from pdlpy import limits
from pdlpy.export.converted import (
    Converted,
    UnsayableError,
    refusal,
    refuse_matched_regions,
    refuse_outlining,
    require_one_phase,
)
from pdlpy.export.pattern_language.text import comment, untaken
from pdlpy.export.pdl.cases import PatternCases, cases_of
from pdlpy.export.pdl.gaps import fall_throughs
from pdlpy.export.pdl.safety import overlooked_attributes
from pdlpy.export.requirements import Requirements
from pdlpy.ir.literals.cursor import quote
from pdlpy.records import frozen
from pdlpy.rules.parameters import as_flags
from pdlpy.rules.rule import PatternSet, Rule
from pdlpy.source import PdlError, plural, printable

_DRIVER = (
    "MLIR's greedy driver also folds ops and erases dead ones, and ranks patterns only at one root"
)
HIGHEST_BENEFIT = (1 << 15) - 1


def write_pdl(patterns: PatternSet, skip_unsupported: bool) -> Converted:
    require_one_phase(patterns, "as PDL", "MLIR runs all the patterns of a file together")
    written: list[PatternCases] = []
    warnings, left_out, total = [], list(patterns.skipped), 0
    requirements = Requirements(patterns.catalog)

    def leave_out(rule: Rule, error: UnsayableError) -> None:
        warnings.append(refusal(rule, error, "as PDL", skip_unsupported))
        left_out.append(f"{rule.name} is left out: {error}.")

    for name, group in groupby(patterns.rules, key=lambda rule: rule.name):
        rules = list(map(requirements.as_conditions, group))
        first = rules[0]
        if all(rule.switched_off for rule in rules):
            left_out.append(f"{name} is switched off by the parameters.")
            continue
        try:
            refuse_outlining(first, "PDL cannot outline ops into a function")
            refuse_matched_regions(first, "PDL cannot look into a region")
            found = cases_of(rules, patterns.catalog)
            if not found.cases:
                raise UnsayableError("; ".join(["no valid op can get its rewrite", *found.notes]))
        except UnsayableError as error:
            leave_out(first, error)
            continue
        overlooked = (overlooked_attributes(rule, patterns.catalog.find) for rule in rules)
        found = evolve(found, remarks=[*found.remarks, *dict.fromkeys(chain(*overlooked))])
        written.append(found)
        total += len(found.cases)
        if total > limits.PATTERNS:
            problem = f"the PDL goes past the limit of {limits.PATTERNS:,} patterns"
            raise PdlError(problem, first.location)
    kept = {found.rule.name: found for found in written}
    for later, reason in fall_throughs(written, patterns.catalog):
        if kept.pop(later.rule.name, None):
            leave_out(later.rule, reason)
    written = list(kept.values())
    for found in written:
        differs = f"{found.rule.location}: warning: {found.rule.name} differs in PDL"
        warnings += [f"{differs}: {note}" for note in found.notes]
    blocks = [_heading(patterns), "\n".join(map(comment, left_out)), *_blocks(written)]
    return Converted.of("\n\n".join(filter(None, blocks)) + "\n", map(printable, warnings))


def _heading(patterns: PatternSet) -> str:
    origin = f"Written by `pdlpy convert {patterns.name}{as_flags(patterns.params)} --to pdl`."
    return f"{comment(origin)}\n{comment(f'Unlike pdlpy, {_DRIVER}.')}"


def _blocks(written: list[PatternCases]) -> Iterator[str]:
    ranks = [
        Rank(pattern.rule.priority, case.root) for pattern in written for case in pattern.cases
    ]
    numbers = iter(benefits(ranks))
    taken = {pattern.rule.name for pattern in written}
    for pattern in written:
        rule, cases, notes = pattern.rule, pattern.cases, pattern.notes
        several = f", in {plural(len(cases), 'case')}" if cases[1:] else ""
        about = f"{rule.name}: priority {rule.priority} at {rule.location}{several}."
        lines = [comment(about), *(comment(f"It differs: {note}.") for note in notes)]
        for number, case in enumerate(cases):
            name = untaken(rule.name, taken) if number else rule.name
            symbol = name if re.fullmatch(r"[a-zA-Z_][a-zA-Z0-9_.]*", name) else quote(name)
            lines += [f"pdl.pattern @{symbol} : benefit({next(numbers)}) {{", *case.lines, "}"]
        yield "\n".join(lines)


@frozen
class Rank:
    priority: int
    root: str | None  # None for an op of any name


def benefits(ranks: Sequence[Rank]) -> list[int]:
    """For patterns in the order that pdlpy tries them. No two that can share a root are equal."""
    found = _counted(ranks, keep_priorities=True)
    return (
        found
        if max(found, default=0) <= HIGHEST_BENEFIT
        else _counted(ranks, keep_priorities=False)
    )


def _counted(ranks: Sequence[Rank], keep_priorities: bool) -> list[int]:
    found: list[int] = []
    lowest = 0
    for priority, group in groupby(reversed(ranks), key=lambda rank: rank.priority):
        roots = [rank.root for rank in group]
        if None in roots:
            roots = [None] * len(roots)
        if keep_priorities:
            lowest = max(lowest, priority)
        seen = Counter[str | None]()
        for root in roots:
            found.append(lowest + seen[root])
            seen[root] += 1
        lowest += max(seen.values())
    return found[::-1]
