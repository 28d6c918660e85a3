"""Each meaning beside the real tools, on the ops that it generates itself."""

import re
from contextlib import suppress
from functools import cache
from itertools import islice
from random import Random

import pytest

import pdlpy
from pdlpy.dialects.registry import SHIPPED, definition_of
from pdlpy.dialects.verify import Candidate
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_type
from pdlpy.proofs.verify.decisions import DeadEndError
from pdlpy.proofs.verify.semantics.scalars import NotModelledError
from pdlpy.proofs.verify.tensors.examples import Example, at_random, dense_of, elements_for
from pdlpy.proofs.verify.tensors.meanings.table import MEANINGS
from pdlpy.proofs.verify.tensors.proving import Case, cases_of
from pdlpy.proofs.verify.tensors.running import Machine, indices, tensor_of
from pdlpy.proofs.verify.tensors.tensor import code_of
from pdlpy.rewrite.legality.constant_operands import constants_of
from tests.proofs.verify.tensors.interpreter import interpreted
from tests.support import run

DTYPES = [code_of(parse_type(text)) for text in ("f32", "i32", "i8", "i1")]
MAPS = "[affine_map<(i, j, k) -> (k, i + j)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i)>]"
KINDS = "[#linalg.iterator_type<parallel>, #linalg.iterator_type<reduction>, #linalg.iterator_type<reduction>]"
HEADS = {
    "linalg.generic": f"(_, _, _) {{indexing_maps = `{MAPS}`, iterator_types = `{KINDS}`}}",
    "linalg.contract": "(...) {indexing_maps = `[affine_map<(i, k) -> (k, i)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>]`}",
    "linalg.elementwise": "(...) {kind = `#linalg.elementwise_kind<sub>`, indexing_maps = `[affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>]`}",
}
STABLEHLO = [name for name in MEANINGS if name.startswith("stablehlo")]
STABLEHLO += [f"stablehlo.{name}" for name in ("select", "clamp", "convert", "compare")]
OTHERS = [name for name in MEANINGS if name not in (*STABLEHLO, "tosa.const_shape", "tensor.empty")]
OTHERS += ["tosa.sub", "tosa.select"]


def body_of(text):
    return next(iter(pdlpy.parse_ir(text).walk())).regions[0].blocks[0]


def fits_its_definition(text):
    op = body_of(text).ops[-2]
    operands, constants = [one.type for one in op.operands], constants_of(op, op.operand_list, {})
    given = Candidate(definition_of(op), operands, op.attributes, constants)
    return not given.fault([op.results[0].type])


@cache
def examples(name, count):
    pattern = (
        f"pattern p priority 1 {{ r = {name}{HEADS.get(name, '(...)')}  annotate r {{ my.k }} }}"
    )
    (rule,), random, found = pdlpy.parse_patterns(pattern).rules, Random(0), {}
    most = 6 if name.startswith("linalg") and name.count("_") else 3 if "gather" in name else 4
    cases = [
        one for one in islice(cases_of(rule, SHIPPED, DTYPES, most), 6000) if isinstance(one, Case)
    ]
    for _ in range(count * 30):
        case = random.choice(cases)
        with suppress(DeadEndError, MalformedError):
            if solution := at_random(case.path, case.firing_conditions, random, []):
                text = Example(case.sketch, solution, random, {}).text
                if fits_its_definition(text) and (name in STABLEHLO or has_a_meaning(text)):
                    found[text] = None
        if len(found) == count:
            break
    assert len(found) >= min(count, 3)
    return list(found)


def computed(text):
    """The arguments that it is run on, and its result."""
    block, random = body_of(text), Random(1)
    numbers = {one: elements_for(one.type, random, "whole") for one in block.arguments}
    machine = Machine({one: tensor_of(one.type, given) for one, given in numbers.items()})
    (result,) = machine.run(block)
    arguments = [dense_of(given, one.type) for one, given in numbers.items()]
    return arguments, [result.at(index).text for index in indices(result.sizes)]


def assert_agree(ours, theirs, text):
    """A sum of zeros can have either sign, as its order has it."""
    assert len(ours) == len(theirs), text
    for own, other in zip(ours, theirs):
        other = {"True": "1", "False": "0"}.get(other, other)
        assert (
            own is None
            or own == other
            or float(own) == pytest.approx(float(other), 1e-5, nan_ok=True)
        ), text


@pytest.mark.parametrize("count", [4, pytest.param(60, marks=pytest.mark.slow)])
def test_stablehlo_beside_its_interpreter(count):
    # It lacks `broadcast`, which the library proves to be a `broadcast_in_dim`.
    left_out = ["stablehlo.broadcast"] + ["stablehlo.gather", "stablehlo.convolution"] * (
        count < 60
    )
    names = [name for name in STABLEHLO if name not in left_out]
    texts = [(name, text) for name in names for text in examples(name, count)]
    runs = [computed(text) for _, text in texts]
    judged = interpreted([(text, arguments) for (_, text), (arguments, _) in zip(texts, runs)])
    for (_, text), (_, ours), theirs in zip(texts, runs, judged):
        if theirs is not None:
            assert_agree(ours, theirs[0], text)
    ran = {
        name for (name, _), (_, ours), theirs in zip(texts, runs, judged) if theirs and any(ours)
    }
    assert ran == set(names) and judged.count(None) <= len(texts) // 20


def spoilt(text, random):
    """With one number of the last op's attributes, or one size of its result, off by a little."""
    head, last, result = re.fullmatch(
        r"(?s)(.*?\"\w+\.\w+\"\([^)]*\))(.*) -> (\S+)\n  return.*", text
    ).groups()
    places = [*re.finditer(r"(?<![\w%])-?\d+(?=[,\]> ])", last.split("({")[0])]
    if places and random.random() < 0.8:
        at = random.choice(places)
        changed = f"{last[: at.start()]}{int(at[0]) + random.choice([-1, 1])}{last[at.end() :]}"
        return text.replace(head + last, head + changed)
    other = re.sub(r"\d+(?=x)", lambda size: str(int(size[0]) + random.randrange(2)), result)
    return re.sub(rf"(-> \(?|return %\w+ : ){re.escape(result)}", lambda hit: hit[1] + other, text)


def has_a_meaning(text):
    try:
        computed(text)
    except DeadEndError:
        return False
    except NotModelledError:
        pass
    return True


@pytest.mark.slow
@pytest.mark.parametrize(
    "name", [name for name in STABLEHLO[:-4] + OTHERS if name != "tensor.reshape"]
)  # `expect`ed
def test_a_proof_leaves_out_no_op_that_the_driver_lets_pass(name):
    """It takes a new op that has no meaning for one that is refused."""
    random = Random(2)
    texts = [
        spoilt(text, random)
        for text in examples(name, 60 if name in STABLEHLO else 4)
        for _ in range(4)
    ]
    texts = [text for text in texts if not (name.startswith("tosa") and "-1" in text)]  # `expect`ed
    valid = (
        interpreted([(text, None) for text in texts]) if name in STABLEHLO else [None] * len(texts)
    )
    for text, verified in zip(texts, valid):
        if verified is not None or fits_its_definition(text):
            assert has_a_meaning(text), text


LOWERING = (
    "builtin.module(inline,symbol-dce,func.func(tosa-to-linalg-named,tosa-to-linalg,tosa-to-tensor,tosa-to-arith,canonicalize),"
    "one-shot-bufferize{bufferize-function-boundaries},convert-linalg-to-loops,expand-strided-metadata,"
    "lower-affine,convert-scf-to-cf,convert-math-to-llvm,convert-math-to-libm,convert-vector-to-llvm,convert-to-llvm,reconcile-unrealized-casts)"
)
RUNTIME = "--shared-libs=/usr/lib/llvm-22/lib/libmlir_c_runner_utils.so.22.1"


def printed_by_mlir(text, arguments):
    """None if MLIR 22 does not have the op, or not with these types."""
    block = body_of(text)
    types, result = (
        ", ".join(str(one.type) for one in block.arguments),
        block.ops[-2].results[0].type,
    )
    lines = [
        f"%a{n} = arith.constant {value}".replace("true : i1", "true").replace(
            "false : i1", "false"
        )
        for n, value in enumerate(arguments)
    ]
    lines += [f"%c{n} = arith.constant {n} : index" for n in range(max([0, *result.shape]))]
    names = ", ".join(f"%a{n}" for n in range(len(arguments)))
    lines.append(f"%r = call @example({names}) : ({types}) -> {result}")
    for n, index in enumerate(indices(result.shape)):
        lines.append(
            f"%e{n} = tensor.extract %r[{', '.join(f'%c{at}' for at in index)}] : {result}"
        )
        lines.append(f"vector.print %e{n} : {result.dtype}")
    program = "\n".join(
        [text.replace("func.func", "func.func private"), "func.func @main() {", *lines, "return }"]
    )
    with suppress(AssertionError):
        lowered = run("mlir-opt-22", f"--pass-pipeline={LOWERING}", text=program)
        return run(
            "mlir-runner-22", "-O0", "--entry-point-result=void", RUNTIME, text=lowered
        ).split()


@pytest.mark.llvm
@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in OTHERS if "matmul_transpose" not in name])
def test_the_others_beside_mlir(name):
    ran = 0
    for text in examples(name, 4 if name.startswith("linalg") and name.count("_") else 12):
        with suppress(DeadEndError):
            arguments, ours = computed(text)
            if (theirs := printed_by_mlir(text, arguments)) is not None:
                assert_agree(ours, theirs, text)
                ran += any(ours)
    assert ran
