"""The matchers that hold an example, and those that follow producers, judged by IREE."""

import random

import pytest

import pdlpy
from tests.against_iree.iree_tools import reprinted
from tests.frontend.importers import specs
from tests.frontend.importers.example_graphs import Graph, dag, regions
from tests.frontend.importers.specs import (
    OP,
    PARAM,
    VALUE,
    by_iree,
    choices,
    contraction,
    named,
    spec,
)
from tests.frontend.importers.test_refusals import refused
from tests.frontend.importers.test_tuning_specs import shapes_of
from tests.support import rewrite


def agreed(text, payload, folder):
    """What IREE gives each op, which every form of the spec must give in each form of the IR."""
    expected = by_iree(text, payload, folder)
    patterns = pdlpy.parse_patterns(text)
    output, result = rewrite(patterns, payload)
    assert choices(output) == expected and not result.refused and not result.ties
    others = reprinted(text, generic=True), reprinted(text, generic=False), pdlpy.convert(patterns)
    taken = where(result)
    for other in others:
        assert where(rewrite(other, payload)[1]) == taken
    for other in patterns, others[0]:
        assert where(rewrite(other, reprinted(payload, generic=True))[1]) == taken
    return expected


def where(result):
    return [(one.pattern, one.op.name, str(function_of(one.op))) for one in result.applied]


def function_of(op):
    while op.parent and op.name != "func.func":
        op = op.parent
    return op.attributes.get("sym_name")


def functions(graphs):
    return "".join(graph.function(f"f{number}") for number, graph in enumerate(graphs))


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(16))
def test_a_dag_and_its_near_misses(seed, tmp_path):
    graph = Graph(seed)
    example = Graph(seed, dynamic=seed % 3 == 0)
    text = spec({"dag": [dag(example.signature(), example.text())]})
    graphs = [graph, *graph.near_misses()]
    try:
        taken = agreed(text, functions(graphs), tmp_path)
    except pdlpy.PdlError as error:
        assert "IREE matches no op" in error.message
        assert by_iree(text, functions(graphs), tmp_path) == []
    else:
        assert taken[0][0] == '"f0"' and len(taken) < len(graphs)


def test_the_bodies_of_random_graphs(tmp_path):
    graphs = [Graph(seed) for seed in range(100, 130)]
    matchers = {}
    for number, graph in enumerate(graphs):
        example = graph.lines[-1]
        if "linalg." in example and ", %zero" not in example:
            outer = [name for name in ("%fill", "%mm", "%e0") if name in example.partition("=")[2]]
            signature = ", ".join([graph.signature(), *(f"{one}: {graph.type}" for one in outer)])
            matchers[f"entry_{number}"] = [regions(signature, example.replace("#1", "#0"))]
    graphs += [other for graph in graphs[:6] for other in graph.near_misses()]
    taken = agreed(spec(matchers), functions(graphs), tmp_path)
    assert len({config for _, _, config in taken}) > 8 and len(taken) > len(graphs) / 2


def named_op(name, inputs, output, extra=""):
    types = [one if one[0] in "fi" else f"tensor<{one}>" for one in (*inputs, output)]
    names = [f"%v{number}" for number in range(len(types))]
    operands = (
        f"ins({', '.join(names[:-1])} : {', '.join(types[:-1])}) outs({names[-1]} : {types[-1]})"
    )
    signature = ", ".join(map("{}: {}".format, names, types))
    return signature, f"%0 = linalg.{name} {operands} {extra or '-> ' + types[-1]}"


UNSIGNED = "{cast = #linalg.type_fn<cast_unsigned>}"
CONDITIONAL = "%c: i1"
STORE = "%one = arith.constant 1.0 : f32\n%m = memref.alloc() : memref<f32>\nmemref.store %one, %m[] : memref<f32>"
BODIES = [
    *(
        named_op(name, [f"4x4x{lhs}", f"4x4x{rhs}"], f"4x4x{out}")
        for name in ("matmul", f"matmul {UNSIGNED}")
        for lhs, rhs, out in [
            ("i8", "i8", "i32"),
            ("i8", "f16", "f32"),
            ("f32", "f32", "f16"),
            ("i32", "i64", "i8"),
            ("i1", "i1", "i1"),
            ("f32", "f32", "i32"),
        ]
    ),
    named_op("conv_1d", ["4xf16", "2xf16"], "3xf32"),
    named_op("quantized_matmul", ["4x4xi8", "4x4xi8", "i32", "i32"], "4x4xi32"),
    named_op("pooling_nwc_max", ["1x4x1xf32", "2xf32"], "1x3x1xf32"),
    named_op("pooling_nwc_sum", ["1x4x1xi8", "2xi8"], "1x3x1xi32"),
    named_op("fill", ["f32"], "4xf32"),
    named_op("copy", ["4xf16"], "4xf32"),
    named_op("transpose", ["4x4xi8"], "4x4xi8", "permutation = [1, 0]"),
    named_op("reduce { arith.addf }", ["4x4xf32"], "4xf32", "dimensions = [1]"),
    named_op("map { math.exp }", ["4xf32"], "4xf32", " "),
    (CONDITIONAL, f"scf.if %c {{\n{STORE}\n}}"),
    (CONDITIONAL, f"scf.if %c {{\n{STORE}\n}} else {{\n}}"),
    (CONDITIONAL, f"scf.if %c {{\n%d = arith.constant true\nscf.if %d {{\n{STORE}\n}}\n}}"),
]


def test_implied_bodies_and_terminators(tmp_path):
    text = spec({f"entry_{n}": [regions(*one)] for n, one in enumerate(BODIES)})
    payload = "".join(
        f"func.func @f{n}({signature}) {{\n{op}\nreturn\n}}\n"
        for n, (signature, op) in enumerate(BODIES)
    )
    assert len(agreed(text, payload, tmp_path)) == len(BODIES)


def producer(name, handle, position):
    return f"%{name} = transform.get_producer_of_operand %{handle}[{position}] : ({OP}) -> {OP}"


def found(handle, filters, predicate, number):
    """As a sequence to include, since `structured.match` cannot stand in a matcher."""
    return f"""
transform.named_sequence @{handle}(%op: {OP} {{transform.readonly}}) {{
  %found = transform.structured.match {filters} in %op : ({OP}) -> {OP}
  %count = transform.num_associations %found : ({OP}) -> !transform.param<i64>
  %number = transform.param.constant {number} : i64 -> !transform.param<i64>
  transform.match.param.cmpi {predicate} %count, %number : !transform.param<i64>
  transform.yield
}}"""


ZERO = dag("", "%0 = arith.constant 0.0 : f32", "%zero")
ANY_FILL = """%0 = arith.constant {"match.operation_name_only"} 7.0 : f32
%1 = linalg.fill ins(%0 : f32) outs(%t : tensor<?x?xf32>) -> tensor<?x?xf32>"""
LINALG = named("linalg.generic", "linalg.matmul", "linalg.contract", "linalg.map")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lines", "helpers"),
    [
        ([producer("p", "op", 2)], ""),
        ([producer("fill", "op", 2), producer("zero", "fill", 0), ZERO], ""),
        ([dag("%t: tensor<?x?xf32>", ANY_FILL)], ""),
        (
            [
                dag("%t: tensor<?x?xf32>", ANY_FILL),
                f"transform.iree.match.dim_bounds %ins[0], umin = 8, none : {VALUE}",
                f"transform.iree.match.cast_compatible_type %outs = tensor<?x8xf32> : {VALUE}",
            ],
            "",
        ),
        *(
            (
                [LINALG, f"transform.include @has failures(propagate) (%op) : ({OP}) -> ()"],
                found("has", *search),
            )
            for search in [
                ("attributes {k = 1}", "eq", 0),
                ('ops{["arith.extf", "linalg.matmul"]}', "eq", 3),
                ("attributes {fastmath = #arith.fastmath<none>}", "ge", 2),
                ("", "lt", 5),
            ]
        ),
    ],
)
def test_producers_and_searches(lines, helpers, tmp_path):
    payload = functions(Graph(seed) for seed in range(40))
    text = spec({"only": lines}, helpers=helpers)
    assert 2 < len(agreed(text, payload, tmp_path)) < payload.count(" = linalg.") - 2


@pytest.mark.slow
def test_comparisons_of_parameters(tmp_path):
    chance, kind = random.Random(0), "!transform.param<i64>"
    layouts = "mk,kn->mn", "mak,knb->manb", "bmk,bkn->bmn"
    matchers, ops = {}, []
    for number in range(90):
        dtype = f"i{number + 2}"  # so that each entry has ops of its own
        maps = f", indexing_maps = {specs.maps(layouts[number % 3])}" * (number % 2)
        predicate = ("eq", "ne", "lt", "le", "gt", "ge")[number // 15]
        sides = chance.choice([["%m", "%c"], ["%c", "%n"], ["%m", "%n"], ["%batch", "%k"]])
        matchers[f"entry_{number}"] = [
            f"%batch, %m, %n, %k = transform.iree.match.contraction %op, lhs_type = {dtype},"
            f" rhs_type = {dtype}, output_type = {dtype}{maps} : {OP} -> {kind}",
            f"%c = transform.param.constant {chance.choice([0, 4, 4, -(2**63)])} : i64 -> {kind}",
            f"transform.match.param.cmpi {predicate} {', '.join(sides)} : {kind}",
        ]
        for copy in range(6):
            layout = layouts[number % 3] if copy else chance.choice(layouts)
            sizes = {letter: chance.choice([2, 4, 8, "?"]) for letter in "mnkab"}
            ops.append(
                contraction(f"f{number}_{copy}", layout, [dtype] * 3, shapes_of(layout, sizes))
            )
    assert 100 < len(agreed(spec(matchers), "".join(ops), tmp_path)) < 400


def constants(predicate, first, second):
    return [
        f"%x = transform.param.constant {first} -> {PARAM}",
        f"%y = transform.param.constant {second} -> {PARAM}",
        f"transform.match.param.cmpi {predicate} %x, %y : {PARAM}",
    ]


@pytest.mark.slow
def test_constants_are_compared_as_signed(tmp_path):
    pairs = [("1 : i8", "255 : i8"), ("false", "true"), ("1 : ui8", "255 : ui8"), ("-1", "1")]
    for pair in pairs:
        text = spec({one: [LINALG, *constants(one, *pair)] for one in ("lt", "gt")})
        assert agreed(text, Graph(0).function("f"), tmp_path)


T = "tensor<4xf32>"
EXP_OF_ABS = dag(f"%x: {T}", f"%abs = math.absf %x : {T}\n%0 = math.exp %abs : {T}")
CHAIN = f"func.func @f(%x: {T}) {{\n%0 = math.absf %x : {T}\n%1 = math.exp %0 : {T}\nreturn\n}}"


def test_an_entry_for_a_producer_must_come_first(tmp_path):
    entries = {"abs": [named("math.absf")], "both": [EXP_OF_ABS], "other": [named("math.exp")]}
    assert len(agreed(spec(entries), CHAIN, tmp_path)) == 2
    message, line = refused(spec(dict(reversed(entries.items()))))
    assert "list it before both" in message and "@abs" in line


def clamped(bound, ins="%fill", outs="%fill"):
    return f"""%zero = arith.constant 0.0 : f32
%other = arith.constant 0.0 : f32
%fill = linalg.fill ins(%zero : f32) outs(%x : {T}) -> {T}
%first = linalg.map ins(%x : {T}) outs(%x : {T}) (%in: f32, %out: f32) {{
  %0 = arith.maximumf %in, {bound} : f32
  linalg.yield %0 : f32
}}
%second = linalg.map ins({ins} : {T}) outs({outs} : {T}) (%in: f32, %out: f32) {{
  %0 = arith.minimumf %in, {bound} : f32
  linalg.yield %0 : f32
}}"""


@pytest.mark.parametrize(
    ("ins", "outs", "matches"),
    [("%fill", "%first", True), ("%first", "%fill", False), ("%x", "%x", False)],
)
def test_a_body_may_use_what_is_reached_later(ins, outs, matches, tmp_path):
    text = spec({"only": [dag(f"%x: {T}", clamped("%zero", ins, outs))]})
    payload = "".join(
        f"func.func @{name}(%x: {T}) {{\n{clamped('%' + name, ins, outs)}\nreturn\n}}\n"
        for name in ("zero", "other")
    )
    if matches:
        assert [name for name, _, _ in agreed(text, payload, tmp_path)] == ['"zero"']
    else:
        assert by_iree(text, payload, tmp_path) == [] and "uses %zero" in refused(text)[0]


def annotating_the_producer(entries):
    text = spec(entries)
    return text.replace("transform.yield %op, %config", "transform.yield %p, %config", 1)


def test_an_action_may_annotate_a_producer(tmp_path):
    first = {"fused": [EXP_OF_ABS, producer("p", "op", 0)]}
    taken = agreed(annotating_the_producer(first), CHAIN, tmp_path)
    assert [name for _, name, _ in taken] == ["math.absf"]
    message, _ = refused(annotating_the_producer(first | {"abs": [named("math.absf")]}))
    assert "list it before fused" in message
    tuned = dag(f"%x: {T}", f"%0 = math.absf %x {{tuned}} : {T}")
    text = spec({"marked": [tuned], **first})
    head, _, tail = text.rpartition("transform.yield %op, %config")
    assert "does not come back" in refused(f"{head}transform.yield %p, %config{tail}")[0]


GENERIC = f"""linalg.map ins(%x : {T}) outs(%x : {T}) (%in: f32, %out: f32) {{
  linalg.yield %s : f32
}}"""


@pytest.mark.parametrize(
    ("lines", "reason", "shown"),
    [
        ([regions(f"%x: {T}, %s: f32", f"%0 = {GENERIC}")], "its body uses %s", "linalg.map"),
        ([regions(f"%x: {T}", f"%0 = math.exp %x : {T}")], "which has a region", "match.regions"),
        ([dag(f"%x: {T}", "%0 = odd.form %x")], "odd.form is not supported", "odd.form"),
        ([dag(f"%x: {T}", "")], "holds no op", "dag_from_root"),
        ([producer("p", "op", -1)], "cannot be negative", "get_producer"),
        (constants("eq", "1 : i32", "1 : i64"), "an i32 with an i64", "cmpi"),
        (constants("eq", '"a"', '"a"'), "that hold integers", "cmpi"),
        (
            [f"%f = transform.structured.match interface{{LinalgOp}} in %op : ({OP}) -> {OP}"],
            "by interface is not supported",
            "structured.match",
        ),
        (
            [
                dag(f"%x: {T}, %y: {T}", f"%0 = arith.addf %x, %y : {T}"),
                f"transform.iree.match.cast_compatible_type %ins = {T} : {VALUE}",
            ],
            "can hold several",
            "cast_compatible_type",
        ),
    ],
)
def test_what_is_refused(lines, reason, shown):
    message, line = refused(spec({"odd": lines}))
    assert reason in message and shown in line


def test_an_entry_for_an_op_in_a_body_must_come_first(tmp_path):
    mapped = f"""%0 = linalg.map ins(%x : {T}) outs(%x : {T}) (%in: f32, %out: f32) {{
      %1 = math.exp %in : f32
      linalg.yield %1 : f32
    }}"""
    entries = {"inner": [named("math.exp")], "outer": [regions(f"%x: {T}", mapped)]}
    taken = agreed(spec(entries), f"func.func @f(%x: {T}) {{\n{mapped}\nreturn\n}}", tmp_path)
    assert [name for _, name, _ in taken] == ["math.exp"]
    assert "list it before outer" in refused(spec(dict(reversed(entries.items()))))[0]


def test_an_entry_that_could_take_its_own_producer_is_refused():
    twice = dag(f"%x: {T}", f"%0 = math.exp %x : {T}\n%1 = math.exp %0 : {T}")
    assert "comes to the producer first" in refused(spec({"twice": [twice]}))[0]
