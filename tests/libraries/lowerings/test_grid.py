"""The example compiler, from its .td file to a run, beside NumPy."""

import numpy as np
import pytest

import pdlpy
from tests.rewrite.imperative import printed
from tests.support import REPOSITORY

pytestmark = [pytest.mark.llvm, pytest.mark.mlir_headers]
FOLDER = REPOSITORY / "examples" / "grid"
ANY = "tensor<*xf32>"


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    dialect = tmp_path_factory.mktemp("grid") / "grid.dialect"
    dialect.write_text(pdlpy.dialect(FOLDER / "Grid.td").text)
    patterns = pdlpy.load_patterns(FOLDER / "compiler.pdl", dialects=dialect)
    assert not patterns.warnings
    return lambda text: pdlpy.apply_to_text(patterns, text, dialects=dialect)


def literal(name, array):
    sizes = "".join(f"{size}x" for size in array.shape)
    return f"{name} = grid.literal dense<{array.tolist()}> : tensor<{sizes}f32> -> {ANY}"


def test_the_program_prints_its_numbers(compiled):
    outcome = compiled((FOLDER / "program.mlir").read_text())
    assert printed(str(outcome)) == ["17.5", "29.25", "45", "6125"]


@pytest.mark.parametrize("shape", [(3,), (2, 1, 3), (2, 3, 2, 4)])
def test_any_rank(compiled, shape):
    a, b = np.random.default_rng(0).integers(-9, 9, (2, *shape)).astype(float)
    outcome = compiled(f"""func.func @main() {{
      {literal("%a", a)}
      {literal("%b", b)}
      %p = grid.times %a, %b : {ANY}
      %s = grid.plus %p, %a : {ANY}
      %f = grid.flip %s : {ANY} -> {ANY}
      %t = grid.total %f : {ANY} -> {ANY}
      grid.show %t : {ANY}
      return
    }}""")
    assert list(map(float, printed(str(outcome)))) == list((a * b + a).T.sum(-1).flat)


def test_shapes_that_do_not_fit_are_an_error(compiled):
    text = (FOLDER / "program.mlir").read_text().replace("%columns, %offset", "%matrix, %offset")
    outcome = compiled(text)
    assert not outcome.settled and "grid.plus is illegal" in str(outcome.left)


def test_a_buffer_outlives_the_function_that_returns_it(compiled):
    outcome = compiled("""func.func @make() -> tensor<2xf32> attributes {no_inline} {
      %a = grid.literal dense<[1.0, 2.0]> : tensor<2xf32> -> tensor<2xf32>
      return %a : tensor<2xf32>
    }
    func.func @main() {
      %r = call @make() : () -> tensor<2xf32>
      grid.show %r : tensor<2xf32>
      return
    }""")
    assert printed(str(outcome)) == ["1", "2"]
