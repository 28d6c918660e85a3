"""Rules and loaded specs take the ops that IREE's own matchers take."""

import random
import re

import pytest
from attrs import evolve

import pdlpy
from pdlpy.rules.meanings import computed_by
from tests.against_iree.iree_tools import built_in_text
from tests.frontend.importers import specs
from tests.rules.meanings import structured_ops as ops
from tests.support import cli, rewrite

PARAM = "!transform.param<i64>"
DYNAMIC = -(2**63)
CONVOLUTION_LISTS = 8


def matcher(kind, types, maps, count):
    listed = ", ".join(f"{name}_type = {dtype}" for name, dtype in types.items())
    given = f", indexing_maps = {maps}" if maps else ""
    return f"%d:{count} = transform.iree.match.{kind} %op, {listed}{given} : {specs.OP} -> {PARAM}"


def convolution(maps="", output="f32"):
    return matcher("convolution", {"lhs": "f16", "rhs": "f16", "output": output}, maps, 8)


def attention(maps, is_online, output="f32"):
    types = {"query": "f16", "key": "f16", "value": "f16"}
    if is_online:
        types |= {"scale": "f16", "output": output, "max": "f32", "sum": "f32"}
    return matcher("online_" * is_online + "attention", {**types, "output": output}, maps, 5)


def dims_equal(index, numbers):
    return f"transform.iree.match.dims_equal %d#{index}, {list(numbers)} : {PARAM}"


def found_in(case):
    (found,) = filter(None, map(computed_by, pdlpy.parse_ir(case.text).walk()))
    return found


def lists_of(case):
    """What pdlpy takes each of the matcher's results to be."""
    found = found_in(case)
    loops = map(found.form.loops_of, found.form.ROLES)
    firsts = [[found.along(loop)[0] for loop in one] for one in loops]
    sizes = [[value.type.shape[dim] or DYNAMIC for value, dim in one] for one in firsts]
    return [*sizes, *(found.sliding or ())[:2]]


def agreed(matchers, cases, folder):
    """The names of the functions whose op both take, with the same entry."""
    spec = specs.spec({f"entry{n}": lines for n, lines in enumerate(matchers)})
    payload = "".join(case.text for case in cases)
    theirs = specs.by_iree(spec, payload, folder)
    assert specs.choices(rewrite(spec, payload)[0]) == theirs
    return {name.strip('"') for name, *_ in theirs}


def is_whole(case):
    """IREE knows no convolution with a window that has lost a loop."""
    return not re.search(r"\(\w\)", str(found_in(case).form))


def test_a_named_convolution_means_what_iree_generalizes_it_to():
    for named, twin in ops.named_convolutions():
        assert evolve(found_in(named), values=(), bias=None) == evolve(
            found_in(twin), values=(), bias=None
        ), named.text
    assert len(ops.named_convolutions()) == 2 * 22


@pytest.mark.slow
@pytest.mark.parametrize("with_maps", [True, False])
def test_every_list_of_a_convolution_is_iree_s(with_maps, tmp_path):
    cases = ops.convolutions()
    entries = [
        [
            convolution(case.maps * with_maps),
            *(dims_equal(*pair) for pair in enumerate(lists_of(case))),
        ]
        for case in cases
    ]
    taken = agreed(entries, cases, tmp_path)
    assert taken == {case.name for case in cases if is_whole(case)} != {case.name for case in cases}


def test_convolutions_that_differ_in_one_thing(tmp_path):
    chooser, cases = random.Random(0), ops.convolutions()
    entries = [[convolution(output="f16")]]
    for case in chooser.sample(cases, 60):
        index = chooser.randrange(CONVOLUTION_LISTS)
        numbers = [chooser.choice((n, n, -1, 2)) for n in lists_of(case)[index]]
        entries.append([convolution(case.maps), dims_equal(index, numbers)])
    entries += [[convolution(), dims_equal(6, [2, -1])], [convolution(), dims_equal(5, [-1])]]
    assert 40 < len(agreed(entries, cases, tmp_path)) < len(cases) - 20


def test_pooling_and_other_bodies_are_left_alone_though_iree_takes_them(tmp_path):
    spec, payload = (
        specs.spec({"any": [convolution()]}),
        "".join(one.text for one in ops.other_windows()),
    )
    assert len(specs.by_iree(spec, payload, tmp_path)) > 10
    assert not rewrite(spec, payload)[1].applied
    assert not rewrite("pattern p priority 1 { c = convolution _ (_, _) erase c }", payload)[
        1
    ].applied


def rule_for(number, case):
    """It asks for all that the case's maps say."""
    found = found_in(case)
    layout = str(found.form).partition(" ")[0] + f" loops {found.order or found.form.letters}"
    if found.sliding:
        match = f'convolution "{layout}" (_, _, _)'
        where = f"strides(o) == {list(found.sliding.strides)}, dilations(o) == {list(found.sliding.dilations)}"
    else:
        match, where = f'attention "{layout}" (_, _, _)', f"{'not ' * (not found.masked)}masked(o)"
    action = f"annotate o {{compilation_info = `{specs.config(number)}`, tuned}}"
    return f"pattern p{number} priority {1000 - number} {{ o = {match} where {where} {action} }}\n"


def test_a_convolution_rule_takes_what_its_maps_take_in_iree(tmp_path):
    def is_spelt_as_usual(case):
        found = found_in(case)
        exact = found.form.renumbered(list(map(found.form.letters.index, found.order)))
        (op,) = pdlpy.parse_ir(
            f'"t.t"() {{a = {case.maps}, b = {exact.maps_with(*found.sliding[:2])}}} : () -> ()'
        ).walk()
        return op.attributes["a"] == op.attributes["b"]

    cases = [case for case in ops.convolutions() if is_whole(case) and is_spelt_as_usual(case)]
    chosen, payload = cases[::3], "".join(case.text for case in cases)
    spec = specs.spec({f"entry{n}": [convolution(case.maps)] for n, case in enumerate(chosen)})
    rules = "".join(rule_for(*pair) for pair in enumerate(chosen))
    theirs = specs.by_iree(spec, payload, tmp_path)
    assert specs.choices(rewrite(rules, payload)[0]) == theirs
    assert len(chosen) < len(theirs) < len(cases)


@pytest.mark.parametrize("is_online", [False, True])
def test_every_list_of_an_attention_op_is_iree_s(is_online, tmp_path):
    cases = ops.attentions(is_online)
    entries = [
        [
            attention(case.maps, is_online),
            *(dims_equal(*pair) for pair in enumerate(lists_of(case))),
        ]
        for case in cases
    ]
    taken = agreed(entries, [*ops.attentions(False), *ops.attentions(True)], tmp_path)
    in_f32 = {case.name for case in cases if str(found_in(case).values[3].type.dtype) == "f32"}
    masked = {case.name for case in cases if is_online and found_in(case).masked}
    assert taken == in_f32 - masked and 10 < len(taken) < 30


def test_an_attention_rule_takes_what_its_maps_take_in_iree(tmp_path):
    cases = [case for case in ops.attentions(False) if not found_in(case).masked]
    chosen, payload = cases[::2], "".join(case.text for case in ops.attentions(False))
    entries = {
        f"e{n}_{out}": [attention(case.maps, False, out)]
        for n, case in enumerate(chosen)
        for out in ("f16", "f32")
    }
    theirs = specs.by_iree(specs.spec(entries), payload, tmp_path)
    ours = specs.choices(
        rewrite("".join(rule_for(*pair) for pair in enumerate(chosen)), payload)[0]
    )
    assert [one[:2] for one in ours] == [one[:2] for one in theirs]
    assert len(chosen) < len(theirs) < len(ops.attentions(False))


def test_iree_s_default_spec_loads_whole_and_takes_what_iree_takes(tmp_path):
    spec = built_in_text(b"@iree_default_tuning_spec_gfx942")
    loops = "bhmnds"
    operands = ["bhmd", "bhsd", "bhns", "", "bhmn", "bhm", "bhm"]
    payload = ""
    for rows in 4096, 4000:
        sizes = dict(zip(loops, (2, 10, rows, 64, 64, 64)))
        types = [
            specs.tensor(map(sizes.get, one), "f16" if n < 4 else "f32")
            for n, one in enumerate(operands)
        ]
        types[3] = "f16"
        op = (
            f"iree_linalg_ext.online_attention <indexing_maps = {ops.affine_maps(loops, operands)}>"
            f" {ops.ins_outs(types, 3)} {{\n^bb0(%s: f32):\niree_linalg_ext.yield %s : f32\n}} -> {', '.join(types[4:])}"
        )
        payload += ops.function(f"rows{rows}", types, op, 3)
    spec = spec.replace("__tuning_spec_applied__", "tuned")
    theirs = specs.by_iree(spec, payload, tmp_path)
    assert specs.choices(rewrite(spec, payload)[0]) == theirs
    assert [name for name, *_ in theirs] == ['"rows4096"']


def converted(text, folder):
    (folder / "rules.mlir").write_text(text)
    done = cli("convert", folder / "rules.mlir")
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
def test_a_converted_spec_takes_the_same_ops(tmp_path):
    convolutions, entries = ops.convolutions()[::4], []
    for case in convolutions:
        entries.append(
            [
                convolution(case.maps * (len(entries) % 3 > 0)),
                dims_equal(3, lists_of(case)[3]),
                dims_equal(6, lists_of(case)[6]),
            ]
        )
    for is_online in False, True:
        for case in ops.attentions(is_online)[:10]:
            entries.append([attention(case.maps, is_online), dims_equal(4, lists_of(case)[4])])
    spec = specs.spec({f"entry{n}": lines for n, lines in enumerate(entries)})
    cases = *ops.convolutions(), *ops.attentions(False), *ops.attentions(True)
    payload = "".join(case.text for case in cases)
    rules = converted(spec, tmp_path)
    assert 'convolution "' in rules and 'attention "' in rules
    assert rewrite(rules, payload)[0] == rewrite(spec, payload)[0] != payload


def test_match_contraction_takes_five_types_for_a_scaled_contraction(tmp_path):
    rule = f"""pdl.pattern @scaled : benefit(1) {{
      %operands = pdl.operands
      %types = pdl.types
      %op = pdl.operation (%operands : !pdl.range<value>) -> (%types : !pdl.range<type>)
      %dtypes = pdl.attribute = [f4E2M1FN, f4E2M1FN, f8E8M0FNU, f8E8M0FNU, f32]
      %maps = pdl.attribute = {ops.scaled().maps}
      pdl.apply_native_constraint "matchContraction"(%op, %dtypes, %maps : !pdl.operation, !pdl.attribute, !pdl.attribute)
      pdl.rewrite %op {{
        %key = pdl.attribute = "hit"
        pdl.apply_native_rewrite "annotateOperation"(%op, %key, %key : !pdl.operation, !pdl.attribute, !pdl.attribute)
      }}
    }}"""
    cases = ops.scaled(), ops.scaled("other", "mkb,kbn,mk,kn->mn"), ops.several()
    for rules in rule, converted(rule, tmp_path):
        assert [bool(rewrite(rules, case.text)[1].applied) for case in cases] == [
            True,
            False,
            False,
        ]
