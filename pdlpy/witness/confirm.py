"""Builds a module from the solver's answer, and trusts it only if the matcher agrees."""

from collections.abc import Sequence

from pdlpy.ir.module import read_module
from pdlpy.matcher.tree import Matcher
from pdlpy.meanings import size_facts
from pdlpy.prover.proofs import Pattern, Proofs
from pdlpy.rules.solver.formulas import UndecidedError
from pdlpy.source import PdlError, Source
from pdlpy.witness.example import find_example
from pdlpy.witness.module import write_witness


def confirmed_witness(
    proofs: Proofs, together: Sequence[Pattern], without: Sequence[Pattern]
) -> str:
    """A module on whose root the matcher finds all of `together` and none of `without`."""
    wanted = [test.term for one in together for test in one.rules[0].tests]
    facts = find_example(proofs.query(together, without, Pattern.may_match), wanted)
    matcher = Matcher([rule for one in (*together, *without) for rule in one.rules])
    for apart in (False, True) if facts else ():
        try:
            text, offset = write_witness(facts or {}, apart, proofs.catalog.find)
            module = read_module(Source(text, "<witness>"), proofs.catalog.find)
            root = next(op for op in module.walk() if op.location.offset == offset)
            names = [match.rule.name for match in matcher.matches(root, size_facts())]
        except PdlError:
            continue
        all_match = all(one.name in names for one in together)
        if all_match and not any(one.name in names for one in without):
            return text
    raise UndecidedError("no example that the matcher confirms could be built")
