"""pdlpy proves of a dynamic size all that IREE proves, and nothing false."""

from random import Random

import pytest

from tests.against_iree.iree_tools import by_iree, by_pdlpy, library, reprinted
from tests.against_iree.matmuls import TILED
from tests.against_iree.size_routes import DEAD_ENDS, ROUTES, function
from tests.analysis.index_programs import ARGUMENTS, program
from tests.analysis.probes import index_facts

ENOUGH = "<umin = 1024, udiv = 256>"
FORMS = {
    "as_written": lambda text: text,
    "custom": lambda text: reprinted(text, generic=False),
    "generic": lambda text: reprinted(text, generic=True),
}


def module_of(routes, assumption):
    return "".join(function(name, route, assumption) for name, route in routes.items())


def chosen(found):
    return {name for name, attributes in found.items() if attributes}


def proved(text):
    return chosen(by_pdlpy(text, library("rocm", "gfx942")))


@pytest.mark.parametrize("form", FORMS)
def test_every_route_carries_the_facts_and_no_dead_end_does(form):
    assert proved(FORMS[form](module_of(ROUTES | DEAD_ENDS, ENOUGH))) == set(ROUTES)


@pytest.mark.parametrize("assumption", ["<umin = 768, udiv = 256>", "<umin = 1024, udiv = 128>"])
def test_no_route_invents_a_fact(assumption):
    assert proved(module_of(ROUTES, assumption)) == set()


def test_iree_agrees_on_the_routes_that_it_follows():
    # IREE 3.14 aborts on a tensor that an affine.for carries.
    routes = {name: route for name, route in (ROUTES | DEAD_ENDS).items() if name != "affine_for"}
    text = module_of(routes, ENOUGH)
    expected, found = by_iree(text, "gfx942"), by_pdlpy(text, library("rocm", "gfx942"))
    followed = chosen(expected)
    assert len(followed) > 75
    assert {name: found[name] for name in followed} == {name: expected[name] for name in followed}


def at_least_four(name, steps, expression):
    """A function that gets a kernel if the expression of the program's last value is 4 or more."""
    size = f"%n = affine.apply affine_map<()[v] -> ({expression})>()[%v{len(steps.steps) - 1}]"
    text = TILED["large_f16"]._replace(k="").function(name).replace("(%any)", "(%n)")
    return text.replace("(%any: index)", f"({ARGUMENTS})").replace(
        "{\n", f"{{\n{steps.text}\n{size}\n", 1
    )


def test_iree_finds_no_tighter_bound_for_random_arithmetic():
    probes, far = [], 10**6
    for seed in range(400):
        steps = program(Random(seed), 4)
        # IREE takes maxui to be at least each operand, which is false if one is negative.
        if "maxui" not in steps.text:
            low, high, _ = index_facts(steps.text, ARGUMENTS)(f"%v{len(steps.steps) - 1}")
            probes.append(at_least_four(f"above{seed}", steps, f"v - ({max(low, -far)}) + 3"))
            probes.append(at_least_four(f"below{seed}", steps, f"{min(high, far)} - v + 3"))
    control = at_least_four("control", program(Random(0), 0), "v mod 2 + 4")
    assert chosen(by_iree("".join([control, *probes]), "gfx942")) == {"control"}
