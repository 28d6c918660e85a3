"""Turns a satisfiable query into small modules that may show it: the one way to get a witness.

    query + soft constraints --z3--> facts --variants--> blueprints --write--> witnesses

For `arith.addi(x: i32, x)`, the tests give the root its name and two operands, which are one value.
The soft constraints add that no op defines that value, and that the one result has its type:

    func.func @witness(%arg0: i32) -> (i32) {
      %0 = "arith.addi"(%arg0, %arg0) : (i32, i32) -> i32
      return %0 : i32
    }

Invariant: no witness is reported until the real matcher or driver has confirmed it on the parsed
text. The solver sees an over-approximation, so its solution may be IR that cannot exist, and the
writer guesses whatever the facts leave open. With the confirmation, a wrong guess anywhere in this
package costs an "unknown" and never gives a false finding.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TypeVar

from pdlpy.proofs.smt.query import Query
from pdlpy.proofs.witness.facts import Blueprint, Facts, solve_for_facts
from pdlpy.proofs.witness.module import Witness, write
from pdlpy.proofs.witness.variants import as_solved
from pdlpy.rules.model import Term
from pdlpy.source import PdlError

_Shown = TypeVar("_Shown")


def witnesses(
    query: Query,
    wanted: Sequence[Term],
    blueprints: Callable[[Facts], Iterable[Blueprint]] = as_solved,
) -> Iterator[Witness]:
    """Modules for one solution of the query, plainest first. There are none without one.

    `wanted` holds the tests that their root is to pass. Raises UndecidedError if the solver runs
    out of time, or if its solution cannot be written.
    """
    facts = solve_for_facts(query, wanted)
    if not facts:
        return
    for blueprint in blueprints(facts):
        with suppress(PdlError):
            yield write(blueprint, query.prover.catalog.find)


def first_confirmed(
    candidates: Iterable[Witness], confirm: Callable[[Witness], _Shown | None]
) -> _Shown | None:
    """What `confirm` makes of the first one that it accepts. One that ends in an error is none."""
    for witness in candidates:
        with suppress(PdlError):
            if shown := confirm(witness):
                return shown
    return None
