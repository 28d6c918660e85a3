"""Work that repeats is done once, and what saves it changes no result. Work is counted in calls."""

import cProfile
import gc
import re

import pytest

import pdlpy
from benchmarks import tuned
from benchmarks.transformer import FUSED_IN_A_LAYER, transformer
from pdlpy import collector
from pdlpy.proofs.smt.prover import Proofs
from tests.frontend.importers import specs
from tests.support import rewrite


def calls(job, name=None):
    """Of the functions with this name, or of all."""
    with cProfile.Profile() as profile:
        job()
    entries = profile.getstats()
    return sum(one.callcount for one in entries if name in (None, getattr(one.code, "co_name", "")))


def spec(count, retuned=False):
    return pdlpy.parse_patterns(tuned.spec(count, retuned))


ROCM, FUSIONS = pdlpy.load_patterns("rocm"), pdlpy.load_patterns("fusions")
JOBS = {
    "coverage": lambda n: pdlpy.coverage(ROCM, [pdlpy.parse_ir(tuned.dispatches(n))]),
    "convert": lambda n: pdlpy.convert(spec(n)),
    "to a spec": lambda n: pdlpy.convert(spec(n), to="tuning-spec"),
    "to PDL": lambda n: pdlpy.convert(pdlpy.parse_patterns(tuned.folding_rules(n)), to="pdl"),
    "diff": lambda n: pdlpy.diff(spec(n), spec(n, retuned=True)),
    "check": lambda n: pdlpy.check(spec(n)),
    "fusions": lambda n: rewrite(FUSIONS, transformer(n // 5)),
}


@pytest.mark.slow
@pytest.mark.parametrize("job", JOBS.values(), ids=JOBS)
def test_ten_times_the_size_is_at_most_twelve_times_the_work(job):
    job(10)  # loads what it needs
    assert calls(lambda: job(100)) <= 12 * calls(lambda: job(10))


def test_exporting_a_spec_leaves_little_for_the_collector():
    patterns = spec(10)
    pdlpy.convert(patterns, to="tuning-spec")
    gc.collect()
    with collector.paused():
        pdlpy.convert(patterns, to="tuning-spec")
        assert gc.collect() < 10_000


def test_equal_layers_are_copied_once():
    outputs = []
    assert calls(lambda: outputs.append(rewrite(FUSIONS, transformer(3))[0]), "_draft") == 4
    assert re.findall(r'name = "pdlpy\.(\w+)"', outputs[0]) == list(FUSED_IN_A_LAYER) * 3


V = "tensor<4xf32>"


def generic(body):
    return (
        "linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],"
        f' iterator_types = ["parallel"]}} ins(%a : {V}) outs(%b : {V})'
        f" {{ ^bb0(%x: f32, %y: f32): {body}\nlinalg.yield %z : f32 }} -> {V}"
    )


def test_cuts_that_differ_anywhere_get_functions_of_their_own():
    ops = [
        f"linalg.map {{ math.exp }} ins(%a : {V}) outs(%b : {V})",
        f"linalg.map {{ math.log }} ins(%a : {V}) outs(%b : {V})",
        f"linalg.map {{ math.log }} ins(%b : {V}) outs(%b : {V})",
        generic("%z = arith.subf %x, %y : f32"),
        generic("%z = arith.subf %y, %x : f32"),
        generic("%z = arith.subf %y, %x fastmath<nsz> : f32"),
    ]
    lines = "".join(f"%r{number} = {op}\n" for number, op in enumerate(ops * 2))
    rule = """pattern p priority 1 { o = _(a, b)  where name(o) in ("linalg.map", "linalg.generic")
        replace o with call(outline("k", o, a, b), a, b) }"""
    output, _ = rewrite(rule, f"func.func @f(%a: {V}, %b: {V}) {{\n{lines}return\n}}")
    callees = re.findall(r"callee = @(\w+)", output) or re.findall(r"call @(\w+)", output)
    assert len(set(callees)) == len(ops) and callees[: len(ops)] == callees[len(ops) :]


def test_one_step_on_two_handles_asks_two_things():
    is_even = f"transform.iree.match.dim_is_multiple_of %side[0], 2 : {specs.VALUE}"
    named = specs.named("linalg.matmul")
    text = specs.spec({f"side{n}": [named, specs.operand("side", n), is_even] for n in (0, 1)})
    shapes = [[3, 4], [4, 5], [3, 5]]
    ir = specs.contraction("f", "mk,kn->mn", ("f32",) * 3, shapes, "matmul")
    assert rewrite(text, ir)[1].counts == {"side1": 1}


def test_a_family_of_rules_shares_a_solver_and_keeps_its_verdicts(monkeypatch):
    patterns = spec(40)
    assert calls(lambda: pdlpy.check(patterns), "from_string") == 1
    family = "".join(
        f"""pattern p{size} priority {size} {{ o = contraction "mk,kn->mn" (a: f16[M, K], _, _)
        where M == {size}, M % 4 == 0, K > 8, K < {size}  annotate o {{ a }} }}\n"""
        for size in range(4, 20, 2)
    )
    together = pdlpy.check(pdlpy.parse_patterns(family)).findings
    monkeypatch.setattr(Proofs, "try_families", lambda *_: None)
    alone = pdlpy.check(pdlpy.parse_patterns(family)).findings
    assert [one.pattern for one in together] == ["p4", "p6", "p8", "p10", "p14", "p18"]
    assert [one.message for one in together] == [one.message for one in alone]
