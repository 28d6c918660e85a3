"""One definition is all that a built-in needs."""

import pkgutil
import random
from importlib import import_module

import pytest

import pdlpy
from pdlpy.analysis.sizes.intervals import Size
from pdlpy.matcher.compiler import evaluate
from pdlpy.rules import builtins as fn
from pdlpy.rules.model import Builtin, Reach, Unproved
from pdlpy.rules.sorts import INT, OP, STR
from pdlpy.rules.terms import ROOT, make_term
from tests.proofs.check.random_terms import zoo_ops
from tests.proofs.check.test_models import disagreements, varied_ops

MODULES = [found.name for found in pkgutil.walk_packages(fn.__path__, f"{fn.__name__}.")]


@pytest.mark.parametrize("module", MODULES)
def test_each_definition_is_registered_and_no_other_name_hides_it(module):
    for name, value in vars(import_module(module)).items():
        if isinstance(value, Builtin):
            assert getattr(fn, name) is value
            assert (value in fn.TABLE) == (value not in (fn.OUTLINE, *fn.PLAIN_REWRITES))


def test_no_two_have_one_name():
    """The prover's uninterpreted functions are named after them."""
    assert len({builtin.name for builtin in fn.TABLE}) == len(fn.TABLE)


def test_one_with_only_the_defaults_can_be_called_by_its_name(monkeypatch):
    title = Builtin("title", [STR], STR, str.title, reach=Reach.ARGUMENTS)
    monkeypatch.setattr(fn, "TABLE", (*fn.TABLE, title))
    rules = pdlpy.parse_patterns(
        'pattern p priority 1 { o = t.op() where title(name(o)) == "T.Op"  annotate o { seen } }'
    )
    module = pdlpy.parse_ir('"t.op"() : () -> ()')
    pdlpy.apply(rules, module)
    assert "seen" in str(module)


def test_the_default_model_allows_an_absent_unproved_or_dynamic_result():
    rows = make_term(fn.OPERAND_SIZE, ROOT, 0, 0)
    found = {op: evaluate(rows, env) for op, env in zoo_ops()}
    assert set(map(type, found.values())) == {int, Size, Unproved, type(None)}
    call = make_term(Builtin("rows", [OP], INT, found.get, reach=Reach.FACTS), ROOT)
    assert disagreements(call, varied_ops(call, random.Random(0))) == []


def test_reach_has_no_default():
    with pytest.raises(TypeError, match="reach"):
        Builtin("title", [STR], STR, str.title)
