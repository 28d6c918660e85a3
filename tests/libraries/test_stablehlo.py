"""The stablehlo library: its proofs, spoilt patterns, and random programs in the interpreter."""

import re
from pathlib import Path
from random import Random

import pytest

import pdlpy
from tests.proofs.verify.tensors.interpreter import interpreted
from tests.support import REPOSITORY

LIBRARY = REPOSITORY / "patterns" / "stablehlo"


@pytest.mark.slow
def test_each_pattern_is_proved_with_nothing_assumed():
    report = pdlpy.verify(pdlpy.load_patterns("stablehlo"), timeout=300, jobs=2)
    assert len(report.patterns) >= 300
    assert [one for one in report.patterns if one.verdict != "proved" or one.assumes] == []


def test_the_rules_for_real_numbers_are_wrong_for_floats():
    patterns = pdlpy.load_patterns("stablehlo", params={"real_numbers": True})
    names = [name for name in patterns.names if name.startswith("real_")]
    assert [pdlpy.verify(patterns, pattern=name).patterns[0].verdict for name in names] == [
        "wrong"
    ] * 3


SPOILT = [
    ("broadcast_of_broadcast", "[int(second[i]) for i in first]", "first"),
    ("transpose_of_transpose", "[int(first[i]) for i in second]", "[int(second[i]) for i in first]"),
    ("transpose_of_iota", "index_of(int(d), ints(p))", "int(p[d])"),
    ("broadcast_of_iota", "where dim(count, d) == dim(T, dims[d])", ""),
    ("plain_transpose", ", is_rising(ints(p))", ""),
    ("plain_reverse", "is_static(T), each_is([dim(x, i) for i in d], 1)", "each_is([dim(x, i) for i in d], 2)"),
    ("slice_of_slice", ", each_is(ints(first_by), 1)", ""),
    ("slice_into_reverse", "dim(x, i) - to[i]", "dim(x, i) - from[i] - 1"),
    ("dynamic_slice_into_transpose", "starts[i] for i in inverse(p)", "starts[i] for i in p"),
    ("transpose_that_reshapes", "if dim(T, i) == 1]", "if dim(T, i) <= 2]"),
    ("fold_divide", "-(abs(a) / abs(b))", "-((abs(a) + abs(b) - 1) / abs(b))"),
    ("pad_of_pad", "n >= 0", "n >= -1"),
    ("slice_in_padding", "to[i] <= low[i]", "from[i] <= low[i]"),
    ("slice_inside_pad", "gaps[i] == 0 and low[i] <= from", "low[i] <= from"),
    ("slices_rejoin", "where each_is(ints(by), 1), ", "where "),
    ("filled_end_is_padding", "none, with_item(none, d, dim(end, d)), none", "with_item(none, d, dim(end, d)), none, none"),
    ("constant_starts", "max(0, min(int(v), whole - size))", "max(0, min(int(v) + 1, whole - size))"),
    ("reduce_of_transpose", ", keeps_order(p, ints(d))", ""),
    ("dot_of_left_transpose", ', keeps_order(p, listed(d, "lhs"))', ""),
    ("subtract_of_transposes", "stablehlo.${kind}(x, y) -> type(x)", "stablehlo.${kind}(y, x) -> type(x)"),
    ("fold_slice", "replace op with constant(sliced(v, ints(from),", "replace op with constant(sliced(v, repeat(0, rank(T)),"),
]  # fmt: skip


@pytest.mark.slow
@pytest.mark.parametrize(("name", "old", "new"), SPOILT, ids=[name for name, _, _ in SPOILT])
def test_a_spoilt_pattern_is_refuted(name, old, new):
    text = "".join(
        path.read_text() for path in sorted(LIBRARY.iterdir(), key=lambda one: one.stem != "common")
    )
    assert text.count(old) == 1
    patterns = pdlpy.parse_patterns("param real_numbers = false\n" + text.replace(old, new))
    assert pdlpy.verify(patterns, pattern=name, timeout=300).patterns[0].verdict == "wrong"


class Program:
    """A chain of random ops on small tensors of f32."""

    def __init__(self, seed):
        self.random, self.lines, self.values = Random(seed), [], [("%a", (2, 3, 2)), ("%b", (3, 3))]
        steps = [getattr(self, name) for name in dir(self) if name.startswith("make_")]
        while len(self.lines) < 25:
            x = self.random.choice(self.values[-3:])
            if 0 < len(x[1]) < 4 and max(x[1]) < 7:
                self.random.choice(steps)(x, list(x[1]), self.random.randrange(len(x[1])))
            else:
                self.values.append(self.random.choice(self.values[:2]))
        names, types = zip(*((name, self.type(shape)) for name, shape in self.values[2::3]))
        head = f"func.func @main(%a: tensor<2x3x2xf32>, %b: tensor<3x3xf32>) -> ({', '.join(types)}) {{"
        self.text = "\n".join(
            [head, *self.lines, f"return {', '.join(names)} : {', '.join(types)}", "}"]
        )

    def type(self, shape):
        return f"tensor<{''.join(f'{n}x' for n in shape)}f32>"

    def add(self, op, operands, shape, rest=""):
        name, types = f"%{len(self.lines)}", ", ".join(self.type(one[1]) for one in operands)
        taken = ", ".join(one[0] for one in operands)
        self.lines.append(
            f'{name} = "stablehlo.{op}"({taken}) {rest} : ({types}) -> {self.type(shape)}'
        )
        self.values += [(name, tuple(shape))] * bool(shape and operands)
        return name, tuple(shape)

    def arrays(self, **lists):
        texts = (
            f"{key} = array<i64{': ' * bool(ns)}{', '.join(map(str, ns))}>"
            for key, ns in lists.items()
        )
        return f"{{{', '.join(texts)}}}"

    def number(self):
        return self.add(
            "constant",
            [],
            (),
            f"{{value = dense<{self.random.choice([0.0, -0.0, 1.0, 2.0])}> : tensor<f32>}}",
        )

    def make_transpose(self, x, shape, axis):
        order = self.random.sample(range(len(shape)), len(shape))
        self.add("transpose", [x], [shape[n] for n in order], self.arrays(permutation=order))

    def make_reverse(self, x, shape, axis):
        self.add("reverse", [x], shape, self.arrays(dimensions=[axis]))

    def make_reshape(self, x, shape, axis):
        self.add("reshape", [x], self.random.sample(shape, len(shape)))

    def make_broadcast(self, x, shape, axis):
        dims = [n + (n >= axis) for n in range(len(shape))]
        self.add(
            "broadcast_in_dim",
            [x],
            [*shape[:axis], 2, *shape[axis:]],
            self.arrays(broadcast_dimensions=dims),
        )

    def make_slice(self, x, shape, axis):
        starts = [self.random.randrange(n) for n in shape]
        limits = [self.random.randint(start + 1, n) for start, n in zip(starts, shape)]
        lists = self.arrays(start_indices=starts, limit_indices=limits, strides=[1] * len(shape))
        self.add("slice", [x], [limit - start for start, limit in zip(starts, limits)], lists)

    def make_pad(self, x, shape, axis):
        low, high = ([self.random.randint(-(n > 2), 1) for n in shape] for _ in range(2))
        lists = self.arrays(
            edge_padding_low=low, edge_padding_high=high, interior_padding=[0] * len(shape)
        )
        self.add("pad", [x, self.number()], list(map(sum, zip(low, shape, high))), lists)

    def make_concatenate(self, x, shape, axis):
        shape[axis] *= 2
        self.add(
            "concatenate",
            [x, self.add("negate", [x], x[1])],
            shape,
            f"{{dimension = {axis} : i64}}",
        )

    def make_parts(self, x, shape, axis):
        parts = [x, self.add("abs", [x], x[1]), x]
        shape[axis] *= 3
        joined = self.add("concatenate", parts, shape, f"{{dimension = {axis} : i64}}")
        self.make_slice(joined, shape, axis)

    def make_unary(self, x, shape, axis):
        self.add(self.random.choice(["negate", "abs", "floor"]), [x], shape)

    def make_binary(self, x, shape, axis):
        filled = self.add(
            "broadcast_in_dim", [self.number()], shape, self.arrays(broadcast_dimensions=[])
        )
        op = self.random.choice(["add", "subtract", "multiply", "maximum"])
        self.add(op, self.random.sample([x, filled], 2), shape)

    def make_dot(self, x, shape, axis):
        if shape[axis] == 3:
            numbers = f"#stablehlo.dot<lhs_contracting_dimensions = [{axis}], rhs_contracting_dimensions = [0]>"
            sizes = [*shape[:axis], *shape[axis + 1 :], 3]
            self.add(
                "dot_general", [x, self.values[1]], sizes, f"{{dot_dimension_numbers = {numbers}}}"
            )


ARGUMENTS = [
    "dense<[[[1.0, -0.0], [3.0, 4.0], [-5.0, 6.0]], [[7.0, 0.0], [9.0, -1.0], [2.0, 8.0]]]> : tensor<2x3x2xf32>",
    "dense<[[1.0, 2.0, 0.0], [-1.0, 4.0, 3.0], [5.0, -2.0, -0.0]]> : tensor<3x3xf32>",
]


@pytest.mark.parametrize("seeds", [range(10), pytest.param(range(10, 300), marks=pytest.mark.slow)])
def test_random_programs_keep_their_values(seeds):
    patterns, texts = pdlpy.load_patterns("stablehlo"), [Program(seed).text for seed in seeds]
    outputs = []
    for text in texts:
        module = pdlpy.parse_ir(text)
        assert pdlpy.apply(patterns, module).settled
        outputs.append(str(module))
    before, after = (interpreted([(text, ARGUMENTS) for text in side]) for side in (texts, outputs))
    assert None not in before and before == after
    counts = [len(re.findall("stablehlo\\.", "".join(side))) for side in (texts, outputs)]
    assert counts[1] < counts[0] * 0.8


def test_the_examples_fire_their_patterns_and_keep_their_values():
    path = Path(__file__).parent / "stablehlo.mlir"
    report = pdlpy.test(pdlpy.load_patterns("stablehlo"), path)
    assert report.passed, str(report)
    before, after = (
        interpreted([(text, []) for text in file.read_text().split("// -----")])
        for file in (path, path.with_suffix(".expected.mlir"))
    )
    assert None not in before and before == after


def test_the_rules_of_tensorright_load():
    assert len(pdlpy.load_patterns(REPOSITORY / "benchmarks/tensorright/all.pdl").names) == 119
