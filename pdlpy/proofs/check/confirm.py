"""Takes a rule's own example or the solver's, and trusts it only if the matcher agrees."""

from collections.abc import Iterator, Sequence

from pdlpy.matcher.tree import Matcher
from pdlpy.proofs.smt.prover import Pattern, Proofs
from pdlpy.proofs.witness.builder import first_confirmed, witnesses
from pdlpy.proofs.witness.module import Witness
from pdlpy.rules.meanings import size_facts
from pdlpy.rules.solver.formulas import UndecidedError


def confirmed_witness(
    proofs: Proofs, together: Sequence[Pattern], without: Sequence[Pattern]
) -> Witness:
    """A module on whose root the matcher finds all of `together` and none of `without`."""
    patterns = (*together, *without)
    matcher = Matcher([rule for pattern in patterns for rule in pattern.over_approximation])

    def candidates() -> Iterator[Witness]:
        for rule in (rule for pattern in together for rule in pattern.over_approximation):
            yield from (Witness(text, proofs.catalog.find) for text in rule.examples)
        wanted = [test.term for pattern in together for test in pattern.over_approximation[0].tests]
        yield from witnesses(proofs.query(together, without, Pattern.may_match), wanted)

    def confirm(witness: Witness) -> Witness | None:
        for op in witness.read().walk():
            if witness.root_offset in (None, op.location.offset):
                names = {match.rule.name for match in matcher.matches(op, size_facts())}
                all_match = all(pattern.name in names for pattern in together)
                if all_match and not any(pattern.name in names for pattern in without):
                    return witness
        return None

    if witness := first_confirmed(candidates(), confirm):
        return witness
    raise UndecidedError("no example that the matcher confirms could be built")
