"""How often pdlpy agrees with MLIR and IREE on whether a new op is valid.

    python -m tests.dialects.rates [DIALECT...]

tries every spoilt op, where the tests try a sample, and prints a row of a table for each dialect.
"""

import random
import sys
from functools import cache
from typing import NamedTuple

import pdlpy
from tests.dialects.judges import complaints, verdicts
from tests.dialects.spoiling import spoilt
from tests.dialects.uses import DIALECTS, Setup, Use, uses_of
from tests.support import rewrite

_MAKE = "pattern make priority 1 { here = test.here(...) do make(here) }"


class Trial(NamedTuple):
    """What pdlpy wrote; or, if it refused, why, and what the op would have been."""

    use: Use
    text: str
    refusal: str | None


@cache
def made(use):
    """The trial of a rule that makes the op, and the op with the attributes that pdlpy gave it."""
    setup = Setup(use)
    module = pdlpy.parse_ir(setup.before())
    result = pdlpy.apply(pdlpy.parse_patterns(setup.rule()), module)
    if not result.applied:
        return Trial(use, setup.unchecked(), result.refused[0].reason), None
    new = (op for op in module.walk() if op.span is None and op.name != "test.value")
    return Trial(use, str(module), None), _as_written(use, new)


def _as_written(use, ops):
    attributes = tuple((key, value.text) for key, value in next(ops).set_attributes.items())
    regions = (x._replace(ops=tuple(_as_written(op, ops) for op in x.ops)) for x in use.regions)
    return use._replace(attributes=attributes, regions=tuple(regions))


def by_python(uses):
    """A rewrite in Python goes through the same checks as a rule, and needs no parsing."""

    def make(rewriter, here: pdlpy.Op):
        setup.make(rewriter, here)

    patterns = pdlpy.parse_patterns(_MAKE, rewrites={"make": make})
    for use in uses:
        setup = Setup(use)
        try:
            text, result = rewrite(patterns, setup.before())
        except pdlpy.PdlError as error:
            if not isinstance(error.__cause__ or error, pdlpy.PdlError):
                raise
            yield Trial(use, setup.unchecked(), str(error))  # as for a number that does not fit
        else:
            reason = None if result.applied else result.refused[0].reason
            yield Trial(use, text if result.applied else setup.unchecked(), reason)


def with_real_operands(uses):
    """Without those whose operands could not be in a module, such as a `vector<0xf32>`."""
    wanted = [{operand.type for operand in Setup(use).inputs} for use in uses]
    types = sorted(set().union(*wanted))
    texts = [f'"test.value"() : () -> ({type_})' for type_ in types]
    unreal = {type_ for type_, complaint in zip(types, complaints("iree-opt", texts)) if complaint}
    return [use for use, types in zip(uses, wanted) if not types & unreal]


def spoilt_uses(dialect, count=None):
    """`count` is the size of a seeded sample, as `spoilt` takes it."""
    valid = filter(None, (made(use)[1] for use in uses_of(dialect)))
    chooser = random.Random(dialect) if count else None
    return with_real_operands([other for use in valid for other in spoilt(use, chooser, count)])


class Outcome(NamedTuple):
    """The trials, by what the tools said of them."""

    accepted: list[Trial]
    rejected: list[tuple[Trial, str]]

    @property
    def missed(self):
        return [(trial, complaint) for trial, complaint in self.rejected if not trial.refusal]

    @property
    def made(self):
        return [trial for trial in self.accepted if not trial.refusal]


def judged(trials):
    trials = list(trials)
    pairs = list(zip(trials, verdicts([trial.text for trial in trials])))
    return Outcome(
        [trial for trial, said in pairs if not said], [pair for pair in pairs if pair[1]]
    )


def row(dialect, others):
    valid = judged(made(use)[0] for use in uses_of(dialect))
    outcome = judged(by_python(others))
    shares = (
        (len(valid.made), len(valid.accepted) + len(valid.rejected)),
        (len(outcome.rejected) - len(outcome.missed), len(outcome.rejected)),
        (len(outcome.made), len(outcome.accepted)),
    )
    for trial, complaint in outcome.missed[:20]:
        print(f"{trial.use}\n  {complaint}", file=sys.stderr)
    return f"| `{dialect}` | {' | '.join(f'{part:,} of {whole:,}' for part, whole in shares)} |"


if __name__ == "__main__":
    for name in sys.argv[1:] or DIALECTS:
        print(row(name, spoilt_uses(name)), flush=True)
