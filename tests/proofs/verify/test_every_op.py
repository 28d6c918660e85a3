"""Each op that has semantics can stand in a rule, with types that the real tools accept."""

from contextlib import suppress

import pytest

import pdlpy
from pdlpy.dialects.registry import SHIPPED
from pdlpy.proofs.verify.examples import examples
from pdlpy.proofs.verify.paths import Path, paths_through
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.solving import Clock, satisfy
from tests.proofs.verify.semantics.cases import op_names
from tests.support import run


@pytest.mark.slow
@pytest.mark.llvm
@pytest.mark.parametrize("dialect", ["arith", "index", "math", "ub", "stablehlo", "chlo", "tosa"])
def test_the_examples_of_every_op_are_valid(dialect):
    texts = []
    for name in op_names(dialect):
        (rule,) = pdlpy.parse_patterns(f"pattern p priority 1 {{ r = {name}(...) erase r }}").rules
        found = [one for one in paths_through(rule, SHIPPED) if isinstance(one, Path)]
        assert found, name
        for path in found[:: max(1, len(found) // 5)]:
            with suppress(NotModelledError):  # for some types, as a bitcast to another width
                solution = satisfy(path.obligation.premise, Clock(60))
                texts += [example.text for example in examples(path, solution)]
    assert texts
    run(
        "mlir-opt-22" if dialect == "index" else "iree-opt",
        "--split-input-file",
        text="\n// -----\n".join(texts),
    )
