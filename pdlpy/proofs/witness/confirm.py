"""Takes a rule's own example or the solver's, and trusts it only if the matcher agrees."""

from collections.abc import Sequence
from contextlib import suppress

from pdlpy.ir.module import read_module
from pdlpy.matcher.tree import Matcher
from pdlpy.proofs.smt.prover import Pattern, Proofs
from pdlpy.proofs.witness.example import find_example
from pdlpy.proofs.witness.module import write_witness
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.solver.formulas import UndecidedError
from pdlpy.source import PdlError, Source


def confirmed_witness(
    proofs: Proofs, together: Sequence[Pattern], without: Sequence[Pattern]
) -> str:
    """A module on whose root the matcher finds all of `together` and none of `without`."""
    matcher = Matcher([rule for pattern in (*together, *without) for rule in pattern.rules])

    def is_confirmed(text: str, offset: int | None) -> bool:
        for op in read_module(Source(text, "<witness>"), proofs.catalog.find).walk():
            if offset in (None, op.location.offset):
                names = {match.rule.name for match in matcher.matches(op, size_facts())}
                all_match = all(pattern.name in names for pattern in together)
                if all_match and not any(pattern.name in names for pattern in without):
                    return True
        return False

    for text in (text for pattern in together for rule in pattern.rules for text in rule.examples):
        with suppress(PdlError):
            if is_confirmed(text, None):
                return text
    wanted = [test.term for pattern in together for test in pattern.rules[0].tests]
    facts = find_example(proofs.query(together, without, Pattern.may_match), wanted)
    for apart in (False, True) if facts else ():
        with suppress(PdlError):
            text, offset = write_witness(facts or {}, apart, proofs.catalog.find)
            if is_confirmed(text, offset):
                return text
    raise UndecidedError("no example that the matcher confirms could be built")
