"""The steps that say what kind of op a case's root is."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from pdlpy.export.converted import UnsayableError
from pdlpy.export.tuning_spec.case import SpecCase
from pdlpy.export.tuning_spec.notes import ONLY_IREES_ATTENTION, ONLY_LINALG
from pdlpy.export.tuning_spec.splitting import names_dtypes, operands
from pdlpy.export.tuning_spec.steps import (
    ALWAYS,
    NEVER,
    Alternatives,
    Counted,
    FindsOps,
    HasEntry,
    HasMeaning,
    HasName,
    HasType,
    Includes,
    LoopsAre,
    Step,
    all_of,
)
from pdlpy.frontend.importers.tuning_spec import body_check
from pdlpy.ir.literals.parse import parse_attribute
from pdlpy.ir.types import Type, is_float, is_signless
from pdlpy.rules.meanings.attention import iree
from pdlpy.rules.meanings.convolution.layout import ConvolutionLayout
from pdlpy.rules.meanings.multiply_add import CAST_KINDS
from pdlpy.rules.meanings.nest import loops_in
from pdlpy.rules.terms import ROOT

_OTHER_SIGN = {"signed": "unsigned", "unsigned": "signed"}


def root_steps(case: SpecCase, note: Callable[[str], None]) -> Alternatives:
    if case.meaning is None:
        found = ALWAYS
    elif names_dtypes(case):
        found = list(_of_linalg(case))
        if not case.meaning.functions.has_results:
            note(ONLY_LINALG)
        if case.meaning.kind == "convolution" and "layout" not in case.chosen:
            note("a spec takes no op with a window that has lost a loop, as a strided 1x1 has")
        if max((*case.chosen.get("strides", ()), *case.chosen.get("dilations", ()), 1)) > 1:
            note(
                "a spec takes a window written as IREE writes it, d1 * 2 + d4, but not d4 + d1 * 2"
            )
    else:
        found = list(_of_attention(case, note))
    tensors = tuple(
        HasType(value, Type.shaped("tensor", [None] * case.ranks[value], case.dtypes[value]))
        for value in case.chosen.get("tensors", ())
    )
    return all_of([found, [tensors]])


def body_steps(case: SpecCase) -> Alternatives:
    """These take longest, so they come last."""
    if not names_dtypes(case):
        return ALWAYS
    total = case.dtypes[operands(3)[-1]]
    if total.text == "i1":
        return NEVER
    if not (is_float(total) or is_signless(total)):
        raise UnsayableError(f"a spec cannot check the body of an op on {total}")
    steps: list[Step] = [
        Includes(body_check.FOR_FLOATS if is_float(total) else body_check.FOR_INTEGERS)
    ]
    widened = [dtype for dtype in map(case.dtypes.get, operands(2)) if dtype and dtype != total]
    if not all(map(is_float, widened)):
        # One cast each. A chain of them can change an integer, as `extui` of `extsi` does.
        steps.append(FindsOps(ROOT, len(widened), tuple(CAST_KINDS)))
    if other_sign := _OTHER_SIGN.get(case.chosen.get("cast", "")):
        ruled_out = tuple(name for name, kind in CAST_KINDS.items() if kind == other_sign)
        steps.append(FindsOps(ROOT, 0, ruled_out))
    return [tuple(steps)]


def _of_linalg(case: SpecCase) -> Iterator[tuple[Step, ...]]:
    assert case.meaning is not None
    dtypes, roles = tuple(case.dtypes[value] for value in operands(3)), case.meaning.layout.ROLES
    counts = dict(case.chosen.get("loop_count", ()))
    if unknown := [role for role in counts if role not in roles]:
        raise UnsayableError(f'IREE\'s matcher has no list of "{unknown[0]}" loops')
    if form := case.chosen.get("layout"):
        # Indexing maps do not say which loops are reduced.
        counts = {role: len(form.loops_of(role)) for role in roles if form.loops_of(role)}
    counted = tuple(LoopsAre(roles.index(role), (-1,) * count) for role, count in counts.items())
    for maps in _linalg_maps(case):
        yield HasMeaning(case.meaning.keyword, dtypes, maps), *counted


def _linalg_maps(case: SpecCase) -> Sequence[str | None]:
    form = case.chosen.get("layout")
    if not isinstance(form, ConvolutionLayout):
        return [form.affine_maps() if form else None]
    orders = [
        order for order in form.orders if case.chosen.get("loop_order", order.order) == order.order
    ]
    return [order.maps_with(case.chosen["strides"], case.chosen["dilations"]) for order in orders]


def _of_attention(case: SpecCase, note: Callable[[str], None]) -> Iterator[tuple[Step, ...]]:
    """IREE's matchers for attention must be told up to seven element types, so it goes by name."""
    form, masked = case.chosen.get("layout"), case.chosen.get("masked")
    note(ONLY_IREES_ATTENTION)
    if masked:
        note("a spec takes an op with a mask, but not one whose body masks the scores")
    for name, outputs in iree.OUTPUTS.items():
        named: tuple[Step, ...] = (HasName(ROOT, (name,)),)
        # The op and its yield, so that the body leaves the scores alone.
        plain = (FindsOps(ROOT, 2),) if masked is False else ()
        if form is None:
            count = iree.UNMASKED_INPUTS + bool(masked) + outputs
            yield *named, *[Counted(ROOT, "operand", count)] * (masked is not None), *plain
            continue
        for maps in _attention_maps(form, masked, outputs, note):
            yield *named, HasEntry(ROOT, "indexing_maps", parse_attribute(maps)), *plain


def _attention_maps(
    form: Any, masked: bool | None, outputs: int, note: Callable[[str], None]
) -> Iterator[str]:
    batch, m, keys = map(form.loops_of, ("batch", "m", "k2"))
    masks: list[list[list[int]]] = [] if masked else [[]]
    if masked is not False:
        shapes = dict.fromkeys(tuple(kept + m + keys) for kept in (batch, batch[:1], batch[:0]))
        masks += [[list(loops)] for loops in shapes]
        spelt = (f'"{"".join(form.letters[loop] for loop in loops)}"' for loops in shapes)
        note(f"a spec must name the layout of a mask, so it takes only {', '.join(spelt)}")
    in_result = [loop for loop in form.maps[3] if loop in batch + m]
    for rows in dict.fromkeys(map(tuple, (batch + m, in_result))):
        for mask in masks:
            parts = [*form.maps[:3], [], *mask, form.maps[3], *[rows] * (outputs - 1)]
            maps = (form.affine_map(f"d{loop}" for loop in loops_in(part)) for part in parts)
            yield f"[{', '.join(maps)}]"
