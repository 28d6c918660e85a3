"""IREE's matchers for contractions, convolutions and attention."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from attrs import evolve

from pdlpy.frontend.importers.iree_natives import has_meaning, has_name, has_value
from pdlpy.frontend.importers.rule_ops import required
from pdlpy.frontend.importers.tuning_spec.loops import Loops
from pdlpy.ir.attributes import Attribute
from pdlpy.ir.literals.cursor import MalformedError
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.nodes import Op
from pdlpy.rules import build
from pdlpy.rules import builtins as fn
from pdlpy.rules.meanings.attention import ATTENTION, iree
from pdlpy.rules.meanings.contraction import CONTRACTION
from pdlpy.rules.meanings.contraction.layout import layout_of_maps
from pdlpy.rules.meanings.convolution import CONVOLUTION, WINDOWS, in_just_this_order
from pdlpy.rules.meanings.convolution.layout import indexing_of_maps
from pdlpy.rules.meanings.meaning import Meaning
from pdlpy.rules.meanings.nest import Nest
from pdlpy.rules.model import Term
from pdlpy.rules.terms import literal, make_term

_MAPS = "indexing_maps"
_LINALG_OPERANDS = {0: "lhs", 1: "rhs", 2: "output"}
_Form = TypeVar("_Form")


class Matched(NamedTuple):
    """What one matcher asks of an op, and its results."""

    tests: list[Term]
    results: Sequence[Loops]


def _form(
    matcher: Op, meaning: Meaning, of_maps: Callable[[Attribute], _Form | None]
) -> _Form | None:
    """None if the matcher gives no maps."""
    maps = matcher.attribute(_MAPS)
    form = of_maps(maps) if maps else None
    if maps and form is None:
        raise MalformedError(f"these indexing maps are not those of {meaning.noun}")
    return form


def _matched(
    matcher: Op, target: Term, meaning: Meaning, form: Nest | None, operands: Mapping[int, str]
) -> Matched:
    dtypes = {
        at: literal(required(matcher, f"{name}_type", "type")) for at, name in operands.items()
    }
    loops = [Loops(target, role, form, meaning.functions) for role in meaning.layout.ROLES]
    return Matched(has_meaning(target, meaning, form, dtypes), loops)


def _contraction(matcher: Op, target: Term) -> Matched:
    layout = _form(matcher, CONTRACTION, layout_of_maps)
    return _matched(matcher, target, CONTRACTION, layout, _LINALG_OPERANDS)


def _convolution(matcher: Op, target: Term) -> Matched:
    indexing = _form(matcher, CONVOLUTION, indexing_of_maps)
    layout = indexing.layout.shared if indexing else None
    tests, loops = _matched(matcher, target, CONVOLUTION, layout, _LINALG_OPERANDS)
    image = Loops(target, "image", layout, CONVOLUTION.functions)
    moves = [make_term(builtin, target) for builtin in (WINDOWS.strides, WINDOWS.dilations)]
    if indexing:
        strides, dilations = (numbers or () for numbers in indexing.sliding[:2])
        tests += map(build.equals, moves, map(literal, (strides, dilations)))
        tests += in_just_this_order(target, indexing.layout)
        # IREE tells `d1 * 2 + d4` from `d4 + d1 * 2`. A named op implies the first.
        implied = parse_attribute(indexing.layout.maps_with(strides, dilations))
        maps = matcher.attribute(_MAPS)
        options = [has_value(target, _MAPS, maps)]
        options += [build.negate(build.has(target, _MAPS))] * (maps == implied)
        if maps != implied or max(*strides, *dilations) > 1:
            tests.append(build.any_of(options))
    # To IREE, an op with a window that has lost one of its two loops is no convolution.
    if layout is None or any(None in window for window in layout.windows):
        whole = evolve(image, role="sliding").length
        tests += [
            make_term(fn.EQ, loop.length, whole) for loop in (image, evolve(image, role="filter"))
        ]
    return Matched(tests, [*loops, *(evolve(image, numbers=numbers) for numbers in moves)])


def _attention(name: str, matcher: Op, target: Term) -> Matched:
    maps = literal(matcher.attribute(_MAPS) or required(matcher, _MAPS, "array"))
    layout = _form(matcher, ATTENTION, lambda given: iree.layout_of_maps(given, name))
    output = len(maps.value.value) - iree.OUTPUTS[name]
    operands = {0: "query", 1: "key", 2: "value", output: "output"}
    if name == iree.ONLINE:
        operands |= {3: "scale", output + 1: "max", output + 2: "sum"}
    tests, loops = _matched(matcher, target, ATTENTION, layout, operands)
    if name == iree.ONLINE:  # IREE's matcher takes none that has a mask
        count = iree.UNMASKED_INPUTS + iree.OUTPUTS[name]
        tests.append(make_term(fn.EQ, make_term(fn.OPERAND_COUNT, target), count))
    return Matched([has_name(target, name), *tests, has_value(target, _MAPS, maps)], loops)


MATCHERS: dict[str, Callable[[Op, Term], Matched]] = {
    "iree.match.contraction": _contraction,
    "iree.match.convolution": _convolution,
    "iree.match.attention": partial(_attention, iree.PLAIN),
    "iree.match.online_attention": partial(_attention, iree.ONLINE),
}
