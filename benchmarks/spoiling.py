"""How often the generated tests of a library notice a spoilt bound, dtype or priority.

    python -m benchmarks.spoiling FOLDER [LIBRARY...]

The tests are written to FOLDER, or taken from there if an earlier run has left them.
"""

import re
import sys
from collections import Counter
from contextlib import suppress
from pathlib import Path
from random import Random

import pdlpy
from pdlpy import workers
from pdlpy.frontend.format.tokens import Tokens, Word
from pdlpy.frontend.libraries import library_names, open_patterns
from pdlpy.ir.types import SCALAR
from pdlpy.proofs.smt.overlap import Overlaps
from pdlpy.proofs.smt.prover import Proofs, live_patterns
from pdlpy.rules.solver.formulas import UndecidedError
from pdlpy.source import Source

EDITS_OF_A_KIND = 10
KINDS = "bound", "dtype", "priority"


def with_its_parts(library):
    def part(include):
        return open_patterns(include[1]).text

    return re.sub(rf'include "({library}/\w+)"', part, open_patterns(library).text)


def edits_in(phrase, outer=""):
    """A bound is doubled, a dtype gets another width, and a priority goes below all others."""
    for part in phrase.parts:
        if not isinstance(part, Word):
            yield from edits_in(part, phrase.rule)
        elif part.kind == "INT" and "pattern" in (phrase.rule, outer):
            yield "priority", part, "-1000"
        elif part.kind == "INT" and "comparison" in (phrase.rule, outer):
            yield "bound", part, str(2 * int(part.text, 0) or 1)
        elif part.kind == "NAME" and SCALAR.fullmatch(part.text):
            usual = ("i32", "i16") if "i" in part.text[:2] else ("f32", "f16")
            yield "dtype", part, usual[part.text == usual[0]]


def passes_a_rival(original, spoilt):
    """False if a priority has changed, but of a pattern that shares no op with one below it."""
    old, new = live_patterns(original), live_patterns(spoilt)
    moved = [one for name, one in old.items() if name in new and new[name].priority != one.priority]
    overlaps, proofs = Overlaps(list(old.values())), Proofs(5)
    pairs = ([one, rival] for one in moved for rival in overlaps.rivals(one))
    below = (
        pair for pair in pairs if pair[1] not in moved and pair[1].priority <= pair[0].priority
    )
    with suppress(UndecidedError):
        return not moved or any(map(proofs.can_match, below))
    return True


def outcome(original, text, tests):
    """An edit does not count if it does not load, or is proved to change nothing at any op."""
    try:
        spoilt = pdlpy.parse_patterns(text)
    except pdlpy.PdlError:
        return "void"
    if not pdlpy.test(spoilt, tests).passed:
        return "caught"
    if not passes_a_rival(original, spoilt):
        return "void"
    try:
        return "void" if pdlpy.diff(original, spoilt, timeout=2).same else "missed"
    except pdlpy.PdlError:
        return "missed"


def measure(library, tests):
    text = with_its_parts(library)
    original, counts = pdlpy.parse_patterns(text), Counter()
    if not tests.exists():
        pdlpy.generate_tests(original, tests, jobs=workers.cores())
    if not any(tests.iterdir()):
        return counts
    assert pdlpy.test(original, tests).passed
    edits = list(edits_in(Tokens(Source(text, library)).file))
    Random(0).shuffle(edits)
    chosen = [
        edit
        for kind in KINDS
        for edit in [one for one in edits if one[0] == kind][:EDITS_OF_A_KIND]
    ]
    texts = [
        text[: word.start] + new + text[word.start + len(word.text) :] for _, word, new in chosen
    ]
    tasks = [lambda text=text: outcome(original, text, tests) for text in texts]
    for number, found in workers.perform(tasks, workers.cores()):
        kind, word, new = chosen[number]
        counts[kind, found] += 1
        if found == "missed":
            line = Source(text, "").locate(word.start).line
            print(f"missed: {word.text} -> {new} in {text.splitlines()[line - 1]}", file=sys.stderr)
    return counts


if __name__ == "__main__":
    for name in sys.argv[2:] or library_names():
        counts = measure(name, Path(sys.argv[1], name))
        rates = (
            f"{counts[kind, 'caught']} of {counts[kind, 'caught'] + counts[kind, 'missed']}"
            for kind in KINDS
        )
        print(f"| `{name}` | {' | '.join(rates)} |", flush=True)
