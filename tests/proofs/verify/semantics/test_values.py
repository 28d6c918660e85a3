"""Each op's model against MLIR, LLVM and IREE, wherever it says that there is a result."""

import math
from functools import cache

import pytest

from pdlpy.ir import floats
from pdlpy.proofs.verify.semantics.scalars import IllTypedError
from tests.proofs.verify.semantics import judges
from tests.proofs.verify.semantics.cases import (
    FLOATS,
    POISON,
    UNDEFINED,
    accepted,
    bits_in,
    candidates,
    dtype,
    op_names,
    rows,
)
from tests.support import run

pytestmark = pytest.mark.llvm

SCALAR = ("arith", "index", "math")
ULPS = 4
# These are lowered by way of exp and log, and so are accurate only as compared with 1.
CANCELLING = ("expm1", "log1p", "logistic")


@cache
def scalar_cases():
    """Those of MLIR 22, and those that only IREE's newer MLIR has."""
    every = candidates(*SCALAR)
    own = accepted("mlir-opt-22", every)
    names = {case.name for case in own}
    is_rounded = lambda case: dict(case.attributes).get("roundingmode") is not None  # noqa: E731
    rest = [case for case in every if case.name not in names or is_rounded(case)]
    return own, [case for case in accepted("iree-opt", rest) if case not in own]


def is_close(case, row, got, expected):
    if case.result not in FLOATS:
        return False
    a, b = (floats.from_bits(dtype(case.result), bits) for bits in (got, expected))
    if math.isnan(a) or math.isnan(b):
        return math.isnan(a) and math.isnan(b) and case.symbolic[0].nan_bits is None
    if case.result == "bf16" and a == 0 and 0 < abs(b) <= 2.0**-126:
        return True  # some processors flush when they round to bf16
    if any(one.name in CANCELLING for one in case.symbolic[1].applications):
        step = {"f16": 2**-10, "bf16": 2**-7, "f32": 2**-23, "f64": 2**-52}[case.result]
        return math.isclose(a, b, rel_tol=ULPS * step, abs_tol=ULPS * step)
    ulps = ULPS
    if case.name == "math.fpowi":  # it rounds at each of its products
        ulps += min(row[1], (1 << bits_in(case.operands[1])) - row[1], 1 << 12)
    return not case.is_exact and abs(got - expected) <= ulps


def assert_agrees(answers):
    """Gives the names of the ops that were judged."""
    wrong, judged = [], set()
    for case, found in answers.items():
        for row, got in found.items():
            if got is not None:
                judged.add(case.name)
                expected = case.defined[row]
                if got not in expected and not any(
                    is_close(case, row, got, one) for one in expected
                ):
                    wrong.append(f"{case} of {[*map(hex, row)]}: {got:#x}, {[*map(hex, expected)]}")
    assert not wrong, "\n".join(wrong[:: len(wrong) // 30 + 1])
    return judged


def defined(cases):
    return {case: list(case.defined) for case in cases}


def runnable():
    """A rounding mode does not set the processor's, and MLIR 22 lowers the others not at all."""
    return [
        case
        for case in scalar_cases()[0]
        if dict(case.attributes).get("roundingmode") is None
        and case.name not in ("math.isinf", "math.isnormal")
        and not (case.name in ("math.ipowi", "arith.addui_extended") and "index" in case.operands)
    ]


@pytest.mark.slow
def test_scalar_ops_give_what_the_runner_and_the_folders_do():
    own, newer = scalar_cases()
    asked = defined(runnable())
    judged = assert_agrees(judges.executed(asked, judges.functions(asked)))
    judged |= assert_agrees(judges.folded("mlir-opt-22", defined(own)))
    judged |= assert_agrees(judges.folded("iree-opt", defined(accepted("iree-opt", own) + newer)))
    assert judged == set(op_names(*SCALAR))


@pytest.mark.slow
def test_poison_and_undefined_behaviour_are_where_llvm_folds_to_poison():
    """The other divisions are lowered to several, and ipowi to a loop: see test_poison.py."""
    cases = [
        case
        for case in runnable()
        if case.dialect != "math" and "ceildiv" not in case.name and "floordiv" not in case.name
    ]
    answers = judges.folded_by_llvm({case: rows(case.operands) for case in cases})
    wrong, seen = [], 0
    for case, found in answers.items():
        for row, text in found.items():
            has_none = row not in case.defined and case.outcomes(row) <= {POISON, UNDEFINED}
            # In one bit, LLVM takes a divisor for 1 and a shift for 0 before it knows them.
            is_hidden = has_none and case.operands == ("i1", "i1")
            seen += has_none
            if has_none != (text == "poison") and not is_hidden:
                wrong.append(f"{case} of {[*map(hex, row)]}: {text}")
    assert seen > 500
    assert not wrong, "\n".join(wrong[:: len(wrong) // 30 + 1])


@pytest.mark.slow
def test_stablehlo_gives_what_iree_lowers_it_to():
    asked = defined(accepted("iree-opt", candidates("stablehlo", "chlo")))
    passes = "--chlo-legalize-to-stablehlo", "--iree-stablehlo-to-iree-input"
    module = run("iree-opt", *passes, "--mlir-print-local-scope", text=judges.functions(asked))
    lowered = module.strip().removeprefix("module {").removesuffix("}")
    assert assert_agrees(judges.executed(asked, lowered)) == set(op_names("stablehlo", "chlo"))


def can_be_lowered(case):
    """MLIR's verifier lets pass more types than TOSA has, and than its lowering takes."""
    try:
        case.symbolic  # noqa: B018
    except IllTypedError:
        return False
    if case.name == "tosa.mul":
        return case.result in (*FLOATS, "i32")
    return {case.result, *case.operands} != {"f16", "bf16"}


@pytest.mark.slow
def test_tosa_gives_what_mlir_lowers_it_to():
    asked = defined(filter(can_be_lowered, accepted("mlir-opt-22", candidates("tosa"))))
    assert assert_agrees(judges.executed(asked, judges.functions(asked))) == set(op_names("tosa"))


@pytest.mark.slow
def test_tosa_gives_what_iree_lowers_it_to():
    cases = accepted("iree-opt", accepted("mlir-opt-22", candidates("tosa")))
    asked = defined(filter(can_be_lowered, cases))
    passes = "builtin.module(func.func(tosa-to-linalg,tosa-to-arith{include-apply-rescale}))"
    options = f"--pass-pipeline={passes}", "--mlir-print-local-scope"
    module = run("iree-opt", *options, text=judges.functions(asked))
    lowered = module.strip().removeprefix("module {").removesuffix("}")
    assert assert_agrees(judges.executed(asked, lowered)) == set(op_names("tosa"))
