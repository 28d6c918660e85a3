"""`check` warns of rules that never settle, and of no others."""

import json

import pytest

import pdlpy
from pdlpy.proofs.check.cycles.supply import renewable
from tests.support import cli, run


def rules(*bodies):
    """Each body is `match => replacement`. The patterns are a, b, c and so on."""
    return "".join(
        f"pattern {chr(ord('a') + at)} priority {at + 1} {{\n"
        f"  op = {body.replace('=>', chr(10) + 'replace op with')}\n}}\n"
        for at, body in enumerate(bodies)
    )


def const(value):
    return f"arith.constant() {{value = {value}}}"


C = const("c")
TO_SUM = f"arith.muli(x, {const(2)}) -> T => arith.addi(x, x)"
TO_PRODUCT = f"arith.addi(x, x) -> T => arith.muli(x, {const(2)} -> T)"
SWAP = "arith.addi(x, y) => arith.addi(y, x)"


def negating(old, new, condition="true"):
    negated = const("wrap(-c, T)")
    return f"arith.{old}(x, {C}) -> T\n where {condition} => arith.{new}(x, {negated} -> T)"


def counting(condition, step):
    return f"toy.count(x) {{n = n}}\n where {condition} => toy.count(x) {{n = {step}}}"


CYCLES = {
    "double": rules(TO_SUM, TO_PRODUCT),
    "negate": rules(negating("subi", "addi"), negating("addi", "subi")),
    "shift": rules(
        f"arith.muli(x, {const(2)}) -> T => arith.shli(x, {const(1)} -> T)",
        f"arith.shli(x, {const(1)}) -> T => arith.muli(x, {const(2)} -> T)",
    ),
    "swap": rules(SWAP),
    "associate": rules(
        "arith.addi(arith.addi(x, y), z) => arith.addi(x, arith.addi(y, z))",
        "arith.addi(x, arith.addi(y, z)) => arith.addi(arith.addi(x, y), z)",
    ),
    "long": rules(*(f"toy.s{n}(x) => toy.s{(n + 1) % 7}(x)" for n in range(7))),
    "grow": rules("arith.negf(x) => arith.negf(arith.negf(arith.negf(x)))"),
    "some constants": rules(
        negating("subi", "addi", "c > 1000"), negating("addi", "subi", "c % 97 == 3")
    ),
    "lowest number": rules(negating("subi", "addi", "c < 0"), negating("addi", "subi", "c < 0")),
    "one type": rules(TO_SUM, TO_PRODUCT.replace("=>", "\n where T == i16 =>")),
    "compare": rules(
        'arith.cmpi(x, y) {predicate = "slt"} => arith.cmpi(y, x) {predicate = "sgt"}',
        'arith.cmpi(x, y) {predicate = "sgt"} => arith.cmpi(y, x) {predicate = "slt"}',
    ),
    "widen": rules(
        "arith.extsi(x) -> T => arith.extui(x) -> T", "arith.extui(x) -> T => arith.extsi(x) -> T"
    ),
    "floats": rules(
        f"arith.mulf(x, {const(2.0)}) -> T => arith.addf(x, x)",
        f"arith.addf(x, x) -> T => arith.mulf(x, {const(2.0)} -> T)",
    ),
    "both operands": rules(
        "toy.f(toy.p(x), y) -> T => toy.g(toy.p(x) -> T, y)",
        "toy.g(x, toy.q(y)) -> T => toy.f(x, toy.q(y) -> T)",
    ),
    "through a user": rules("toy.g(x) => toy.h(x)", "toy.f(toy.h(x)) -> T => toy.f(toy.g(x) -> T)"),
    "through a fold": rules(
        f"arith.muli(x, y) -> T => arith.addi(arith.muli(x, y), {const(0)} -> T)",
        f"arith.addi(x, {const(0)}) => x",
    ),
    "wound up again": rules(counting("n > 0", "n - 1"), counting("n == 0", "20")),
    "new region": rules(
        "math.exp(x) -> T => toy.box() -> T ^() { toy.yield(math.exp(x)) }",
        "toy.box() ^() { toy.yield(math.exp(x)) } => math.exp(x)",
    ),
    "loop": rules(
        "toy.repeat(x, n: index) -> T => scf.for(n, n, n, x) ^(_, y) { scf.yield(math.exp(y)) }",
        "scf.for(n, _, _, x) -> T ^(_, y) { scf.yield(math.exp(y)) } => toy.repeat(x, n)",
    ),
    "narrow and negative": rules(
        negating("subi", "addi", "T == i16 and c < -300"), negating("addi", "subi")
    ),
    "vectors": rules(TO_SUM, TO_PRODUCT.replace("=>", "\n where T == `vector<4xi32>` =>")),
    "powers of two": rules(
        negating("subi", "addi", "c > 4 and c & (c - 1) == 0"), negating("addi", "subi")
    ),
    "two constants": rules(f"arith.addi({C}, x) -> T => arith.addi(x, {C} -> T)"),
    "select": rules("arith.select(p, x, y) => arith.select(p, y, x)"),
    "matmul": rules("linalg.matmul(x, y, z) -> T => linalg.matmul(x, y, z) -> T"),
    "PDL": """
pdl.pattern @a : benefit(1) {
  %t = pdl.type
  %x = pdl.operand
  %y = pdl.operand
  %op = pdl.operation "arith.addi"(%x, %y : !pdl.value, !pdl.value) -> (%t : !pdl.type)
  pdl.rewrite %op {
    %new = pdl.operation "arith.addi"(%y, %x : !pdl.value, !pdl.value) -> (%t : !pdl.type)
    pdl.replace %op with %new
  }
}""",
}

NO_CYCLES = {
    "guards": rules(negating("subi", "addi", "c > 1"), negating("addi", "subi", "c > 1")),
    "countdown": rules(counting("n > 0", "n - 1")),
    "long countdown": rules("toy.start(x) => toy.count(x) {n = 3000}", counting("n > 0", "n - 1")),
    "long way up": rules(counting("0 <= n < 3000", "n + 1")),
    "up to zero": rules(
        f"arith.addi(x, {C}) -> T\n where c < 0 => arith.addi(x, {const('c + 1')} -> T)"
    ),
    "claim": rules("math.exp(x) -> T => toy.tap(op) -> T"),
    "priority": rules(TO_SUM, TO_PRODUCT, "arith.addi(x, x) => toy.twice(x)"),
    "phases": f"phase one {{\n{rules(TO_SUM)}}}\nphase two {{\n"
    + rules(TO_PRODUCT).replace("pattern a", "pattern b")
    + "}\n",
    "one way": rules("arith.addi(arith.addi(x, y), z) => arith.addi(x, arith.addi(y, z))"),
}


def cycles(patterns):
    return [one for one in pdlpy.check(patterns).findings if one.kind == "cycle"]


@pytest.mark.slow
@pytest.mark.parametrize("name", CYCLES)
def test_a_cycle_is_reported_once_with_a_valid_witness_that_does_not_settle(name):
    patterns = pdlpy.parse_patterns(CYCLES[name])
    (finding,) = cycles(patterns)
    assert {finding.pattern, *finding.by} == set(patterns.names)
    run("mlir-opt-22", "--allow-unregistered-dialect", text=finding.witness)
    assert not pdlpy.apply(patterns, pdlpy.parse_ir(finding.witness)).settled


@pytest.mark.slow
@pytest.mark.parametrize("name", NO_CYCLES)
def test_rules_that_only_look_circular_get_no_warning(name):
    assert not cycles(pdlpy.parse_patterns(NO_CYCLES[name]))


def test_a_witness_has_tensors_where_its_op_needs_them():
    (finding,) = cycles(pdlpy.parse_patterns(rules(SWAP.replace("arith.addi", "stablehlo.add"))))
    run("iree-opt", text=finding.witness)


@pytest.mark.slow
def test_a_cycle_is_found_past_a_rule_that_breaks_it_for_small_constants():
    breaker = f"arith.addi(x, {C})\n where c < 500 => toy.small(x)"
    text = rules(negating("subi", "addi"), negating("addi", "subi"), breaker)
    (finding,) = cycles(pdlpy.parse_patterns(text))
    assert (finding.pattern, finding.by) == ("a", ("b",))


@pytest.mark.slow
def test_the_warning_passes_and_names_the_parameters_under_which_apply_fails(tmp_path):
    file, witness = tmp_path / "r.pdl", tmp_path / "w.mlir"
    guarded = SWAP.replace("=>", '\n where mode != "off" =>')
    file.write_text('param mode in ("off", "on", "more") = "off"\n' + rules(guarded))
    done = cli("check", file, "--format", "json")
    (finding,) = json.loads(done.stdout)["findings"]
    assert (done.returncode, finding["kind"], finding["params"]) == (0, "cycle", {"mode": "on"})
    witness.write_text(finding["witness"])
    assert cli("apply", file, witness, "-D", "mode=on").returncode == 1


@pytest.mark.parametrize("library", ["rocm", "mfma", "wmma", "fusions"])
def test_op_names_alone_clear_the_shipped_libraries(library):
    for phase in pdlpy.load_patterns(library).by_phase:
        assert not renewable([rule for rule in phase.rules if not rule.switched_off])
